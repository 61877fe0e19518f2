/** Allure's files name no run, and a retry looks like the same test in the next run. Pauses tell them apart. */
import { groupBy, isFailure, worstOutcome } from '../../model/index.js';
import type { Period } from '../support/outline.js';
import type { Globals, Result } from './entry.js';

/** The attempts of one test in one run, oldest first. */
export type Execution = [Result, ...Result[]];

export interface FolderRun {
  first: Result | Globals;
  /** The result by which it was told from the run before. Those before it may have been taken for that run's. */
  revealer: Result | Globals;
  period: Period;
  longestMs: number;
  writtenAt: number;
  executions: Execution[];
  hasFailure: boolean;
  globals: Globals[];
  previous: FolderRun | undefined;
  isOver: boolean;
}

/** A pause of this length ends any run. */
export const RUN_GAP_MS = 10 * 60_000;
/** After this long, a test that comes again is not being retried. */
const RETRY_GAP_MS = 60_000;
/** No runner ends and starts again in less. */
const RESTART_MS = 250;
/** Where a process has the id of the last, as in a container, only a longer pause shows that it is another. */
const SAME_WORKER_RESTART_MS = 10_000;

function isNextRun(earlier: Result, repeat: Result, pauseMs: number): boolean {
  if (repeat.isRetry) return false;
  if (pauseMs >= RETRY_GAP_MS) return true;
  const neededNoRetry =
    earlier.outcome === 'passed' || (earlier.outcome === 'skipped' && repeat.outcome === 'skipped');
  const isSameWorker = repeat.worker !== undefined && repeat.worker === earlier.worker;
  return (
    (neededNoRetry || earlier.isRetry) && pauseMs >= (isSameWorker ? SAME_WORKER_RESTART_MS : RESTART_MS)
  );
}

interface Cut {
  index: number;
  revealer: Result | Globals;
}

/** Where each run begins. A repeated test shows that one has, at the longest pause since that test last ran. */
function cutsIn(sorted: readonly (Result | Globals)[]): Cut[] {
  const cuts: Cut[] = [];
  const lastSeen = new Map<string, { result: Result; index: number }>();
  /** Each is longer than all that came after it. */
  const pauses: { index: number; ms: number }[] = [];
  let busyUntil = -Infinity;
  for (const [index, entry] of sorted.entries()) {
    const pause = { index, ms: entry.start - busyUntil };
    while ((pauses.at(-1)?.ms ?? NaN) <= pause.ms) pauses.pop();
    pauses.push(pause);
    busyUntil = Math.max(busyUntil, entry.end);
    if (pause.ms > RUN_GAP_MS) cuts.push({ index, revealer: entry });
    if (entry.kind !== 'result' || entry.historyId === undefined) continue;
    const earlier = lastSeen.get(entry.historyId);
    lastSeen.set(entry.historyId, { result: entry, index });
    if (!earlier || earlier.index < (cuts.at(-1)?.index ?? 0)) continue;
    const longest = pauses.find((each) => each.index > earlier.index) ?? pause;
    if (isNextRun(earlier.result, entry, longest.ms)) cuts.push({ index: longest.index, revealer: entry });
  }
  return cuts;
}

/** The last attempt decides. Some that ran side by side, as on two browsers, were no retries, and the worst does. */
export function decidingOf(execution: Execution): Result {
  const last = execution.at(-1) ?? execution[0];
  if (execution.length === 1 || last.isRetry) return last;
  const together = execution.filter((result) => result === last || result.end > last.start + RESTART_MS);
  const worst = worstOutcome(together.map(({ outcome }) => outcome));
  return together.findLast(({ outcome }) => outcome === worst) ?? last;
}

/** Whether no file that is still to come is likely to change a test's result. */
export function isSettled(execution: Execution): boolean {
  const deciding = decidingOf(execution);
  if (deciding.historyId === undefined) return true;
  const before = execution.at(-2);
  // A pass that follows a pause may yet prove to be the beginning of the next run.
  return (
    deciding.outcome === 'passed' && (!before || deciding.isRetry || deciding.start - before.end < RESTART_MS)
  );
}

function byTime(a: Result | Globals, b: Result | Globals): number {
  return a.start - b.start || a.end - b.end || (a.path < b.path ? -1 : 1);
}

/** Oldest first. */
export function runsOf(entries: readonly (Result | Globals)[]): FolderRun[] {
  const sorted = entries.toSorted(byTime);
  const cuts = cutsIn(sorted);
  let previous: FolderRun | undefined;
  return cuts.map(({ index, revealer }, number) => {
    const members = sorted.slice(index, cuts[number + 1]?.index);
    const [first = revealer] = members;
    const results = members.filter((member) => member.kind === 'result');
    const executions = [
      ...groupBy(results, ({ historyId, path }) => historyId ?? path).values(),
    ] as Execution[];
    return (previous = {
      first,
      revealer,
      period: { start: first.start, end: members.reduce((latest, { end }) => Math.max(latest, end), 0) },
      longestMs: results.reduce((longest, { start, end }) => Math.max(longest, end - start), 0),
      writtenAt: results.reduce((latest, { writtenAt }) => Math.max(latest, writtenAt), 0),
      executions,
      hasFailure: executions.some((execution) => isFailure(decidingOf(execution).outcome)),
      globals: members.filter((member) => member.kind === 'globals'),
      previous,
      isOver: number < cuts.length - 1,
    });
  });
}
