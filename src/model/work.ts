import { setImmediate as nextTurn } from 'node:timers/promises';

/** A computation that yields wherever it may be paused. */
export type Work<Result = void> = Generator<undefined, Result, undefined>;

/** A scrape or a probe waits for one turn. */
const TURN_MS = 10;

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
  for (let endsAt = performance.now() + TURN_MS; ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < endsAt) continue;
    await pause();
    endsAt = performance.now() + TURN_MS;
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
