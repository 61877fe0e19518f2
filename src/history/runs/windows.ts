import type { Ledger, RunRecord, RunSummary, Scope } from '../../ledger/index.js';
import { partialRunsAmong, USUAL_OVER } from './partial-runs.js';
import type { RunCache } from './run-cache.js';
import type { RunDigest } from './run-digest.js';

export interface WindowSizes {
  recent: number;
  baseline: number;
  /** How many of a test's own executions its figures cover. */
  test: number;
}

export const WINDOWS = ['last', 'recent', 'baseline'] as const;
export type WindowName = (typeof WINDOWS)[number];

export interface ClosedRun {
  record: RunRecord;
  summary: RunSummary;
  /** It stopped early, or ran under half the usual tests of its kind, so it counts for those tests only. */
  isPartial: boolean;
}

export interface PastRun extends ClosedRun {
  digest: RunDigest;
}

/** A scope's last closed runs, newest first by when they ran. */
export interface History {
  ledger: Ledger;
  cache: RunCache;
  scope: Scope;
  /** Runs that ended later are left out. */
  until: number;
  runs: readonly PastRun[];
  /** Full runs only. */
  windows: Record<WindowName, readonly PastRun[]>;
  sizes: WindowSizes;
  /** How many kinds of run take turns, as when each benchmark, model or platform has runs of its own. Usually 1. */
  rotation: number;
}

/** How many runs further back to look, past partial runs and those of other kinds. */
const LOOK_BACK = 500;

/** Splits a list that is newest first. `last` is part of `recent`; `baseline` comes before it. */
export function windowsOf<T>(items: readonly T[], sizes: WindowSizes): Record<WindowName, T[]> {
  return {
    last: items.slice(0, 1),
    recent: items.slice(0, sizes.recent),
    baseline: items.slice(sizes.recent, sizes.recent + sizes.baseline),
  };
}

/** Newest first. The ledger is asked for more than `wanted` runs only if the caller reads on. */
function* closedRuns(ledger: Ledger, scope: Scope, until: number, wanted: number): Generator<ClosedRun> {
  let given = 0;
  for (const limit of [wanted, wanted + LOOK_BACK]) {
    const closed = ledger.runs
      .closedIn(scope.id, until, limit + USUAL_OVER)
      .flatMap((record) => (record.summary ? [{ record, summary: record.summary }] : []));
    const isPartial = partialRunsAmong(
      ledger,
      closed.map(({ record }) => record),
    );
    for (const { record, summary } of closed.slice(given, limit))
      yield { record, summary, isPartial: isPartial(given++) };
    if (closed.length <= limit) return;
  }
}

/** A scope's last closed runs, newest first, without reading their tests. */
export function lastRunsOf(ledger: Ledger, scope: Scope, until: number, count: number): ClosedRun[] {
  const runs: ClosedRun[] = [];
  for (const run of closedRuns(ledger, scope, until, count)) if (runs.push(run) === count) break;
  return runs;
}

export async function loadHistory(
  cache: RunCache,
  scope: Scope,
  sizes: WindowSizes,
  until: number,
): Promise<History> {
  // The tests' states are also worked out as they stood before the recent runs.
  const wanted = sizes.recent + Math.max(sizes.baseline, sizes.test);
  const runs: PastRun[] = [];
  const full: PastRun[] = [];
  const variants = new Set<string>();
  let rotation = 1;
  for (const candidate of closedRuns(cache.ledger, scope, until, wanted)) {
    const run = { digest: await cache.digestOf(candidate.record), ...candidate };
    runs.push(run);
    if (run.isPartial) continue;
    full.push(run);
    if (full.length <= wanted) {
      const benchmark = run.record.header.benchmark?.name ?? '';
      const own = [...run.digest.variants].map((variant) => `${benchmark}\n${variant}`);
      if (variants.size > 0 && own.length > 0 && !own.some((variant) => variants.has(variant))) rotation++;
      for (const variant of own) variants.add(variant);
    }
    if (full.length >= wanted * rotation) break;
  }
  return {
    ledger: cache.ledger,
    cache,
    scope,
    until,
    runs,
    windows: windowsOf(full, sizes),
    sizes,
    rotation,
  };
}
