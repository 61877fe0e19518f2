/** Since when many tests have been blocked, or many steps not replayed, and the commonest step or reason. */
import type { RunRecord, TestRecord } from '../../ledger/index.js';
import { entryOf, spanIn } from '../../model/index.js';
import { unusedReasonOf } from '../figures/cache-counts.js';
import type { Unquarantined } from '../quarantined.js';
import type { ExecutionRow } from '../runs/execution-table.js';
import { type History, lastRunsOf, type PastRun } from '../runs/windows.js';
import { shareIn, type TroubleName, TROUBLES } from '../symptoms/troubles.js';
import { FINDING_THRESHOLDS } from '../thresholds.js';
import { LOOK_BACK, type ProblemStart, type ProblemExample } from './problem.js';

/** The shares above which they alert by default. */
const ALERTING: Record<TroubleName, number> = {
  blocked: FINDING_THRESHOLDS.blocked_ratio,
  cache_unused: 1 - FINDING_THRESHOLDS.cache_floor,
  cache_fallback: FINDING_THRESHOLDS.cache_error_ratio,
};
/** The commonest step or reason is taken from this many of a run's tests. */
const SAMPLE = 200;

interface TroubleExample {
  test: TestRecord;
  span?: number;
  step?: string;
  cause?: string;
}

/** It began after the last run whose share was `good` or less. `runs` are newest first. */
function startAmong(
  name: TroubleName,
  runs: readonly RunRecord[],
  good: number,
): ProblemStart['since'] | undefined {
  const isGood = runs.map((run) => shareIn(name, [run]) <= good);
  const at = isGood.indexOf(true, isGood.indexOf(false));
  const first = runs[at - 1];
  return first && { first, lastGood: runs[at] };
}

/** A run that is half as bad at most marks a start best. Failing that, one that would not alert; or it was always so. */
function startOf(
  name: TroubleName,
  share: number,
  { ledger, scope, until, windows }: History,
  unquarantined: Unquarantined,
): ProblemStart['since'] | undefined {
  const telling = (runs: readonly { record: RunRecord }[]): RunRecord[] =>
    runs.map(({ record }) => unquarantined.run(record)).filter((run) => !Number.isNaN(shareIn(name, [run])));
  const near = startAmong(name, telling([...windows.recent, ...windows.baseline]), share / 2);
  if (near || share <= ALERTING[name]) return near;
  const all = telling(lastRunsOf(ledger, scope, until, LOOK_BACK).filter(({ isPartial }) => !isPartial));
  const oldest = all.at(-1);
  return (
    startAmong(name, all, share / 2) ?? startAmong(name, all, ALERTING[name]) ?? (oldest && { first: oldest })
  );
}

function mayShow(name: TroubleName, { outcome, steps }: ExecutionRow): boolean {
  return name === 'blocked' ? outcome === 'blocked' : steps.some(({ ran, cache }) => ran && cache === 'live');
}

function examplesIn(name: TroubleName, test: TestRecord): TroubleExample[] {
  const { reason, failingSpan, steps = [] } = test.figures;
  if (name === 'blocked') return [{ test, span: failingSpan, cause: reason }];
  return steps.flatMap(({ name: step, span, ran, cache }) => {
    if (!cache || ran === false || cache.eligible === false || cache.result === 'replayed') return [];
    if (name === 'cache_fallback' && cache.result !== 'fallback') return [];
    return { test, span, step, cause: unusedReasonOf(cache) };
  });
}

function exampleOf(
  name: TroubleName,
  { ledger }: History,
  { digest }: PastRun,
  leftOut: ReadonlySet<number>,
): ProblemExample | undefined {
  const alike = new Map<string | undefined, TroubleExample[]>();
  let read = 0;
  for (const table of digest.tables) {
    for (let row = 0; row < table.caseIds.length && read < SAMPLE; row++) {
      const execution = table.at(row);
      if (leftOut.has(table.caseIds[row] ?? 0) || !mayShow(name, execution)) continue;
      read++;
      for (const sighting of examplesIn(name, ledger.tests.byId(execution.recordId)))
        entryOf(alike, sighting.step ?? sighting.cause, () => []).push(sighting);
    }
  }
  const [[commonest] = []] = [...alike.values()].sort((a, b) => b.length - a.length);
  if (!commonest) return undefined;
  const { test, span, step, cause } = commonest;
  return {
    tests: [test],
    count: 1,
    step,
    cause,
    span: spanIn(test, span),
  };
}

/** Those above half of what alerts by default, which leaves room for a lowered threshold. */
export function troubleStartsOf(history: History, unquarantined: Unquarantined): ProblemStart[] {
  if (history.scope.labels.format === 'halos') return [];
  const { recent } = history.windows;
  const records = recent.map(({ record }) => unquarantined.run(record));
  return TROUBLES.flatMap((name) => {
    const share = shareIn(name, records);
    const since = share > ALERTING[name] / 2 && startOf(name, share, history, unquarantined);
    const run = recent[records.findIndex((record) => shareIn(name, [record]) >= share / 2)];
    if (!since || !run) return [];
    return { name, since, example: exampleOf(name, history, run, new Set(unquarantined.leftOutCases)) };
  });
}
