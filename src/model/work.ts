import { setImmediate as nextTurn } from 'node:timers/promises';

/** A computation that yields wherever it may be paused. */
export type Work<Result = void> = Generator<undefined, Result, undefined>;

/** A scrape or a probe waits for one turn. */
const TURN_MS = 10;

let turnEndsAt = 0;

function isTurnOver(): boolean {
  return performance.now() >= turnEndsAt;
}

function startTurn(): void {
  turnEndsAt = performance.now() + TURN_MS;
}

/** Await it between the steps of a long computation. Now and then it lets the event loop run. */
export function giveWay(): Promise<void> | undefined {
  return isTurnOver() ? nextTurn().then(startTurn) : undefined;
}

export function runAtOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Lets the event loop run between short turns of the work. `pause` takes the place of that wait. */
export async function runInTurns<Result>(
  work: Work<Result>,
  pause: () => Promise<void> = nextTurn,
): Promise<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    if (isTurnOver()) await pause().then(startTurn);
  }
}

/** Runs tasks one at a time, in the order that they were given. */
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    const result = this.last.then(task);
    this.last = result.catch(() => undefined);
    return result;
  }

  /** Resolves once the tasks given so far are done. */
  async drained(): Promise<void> {
    await this.last;
  }
}
