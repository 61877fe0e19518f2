import type { CacheCounts, RunSummary } from '../../ledger/index.js';
import {
  countOutcomes,
  noOutcomes,
  type OutcomeCounts,
  OUTCOMES,
  passRatioOf,
  ratioOf,
} from '../../model/index.js';
import { type CacheRatios, cacheRatiosOf, sumCacheCounts } from '../figures/cache-counts.js';
import { ifKnown, Mean, meanOf, quantileOf } from '../figures/statistics.js';
import { trustedCountsOf } from '../figures/summaries.js';
import { type History, type PastRun, type WindowName, WINDOWS } from './windows.js';

export interface Ratios {
  passRatio?: number;
  cacheRatios: CacheRatios;
}

/** A figure with no data is absent. */
export interface WindowFigures extends Ratios {
  runs: number;
  tests: OutcomeCounts;
  blockedRatio?: number;
  medianRunMs?: number;
  testMs: { mean?: number; median?: number; p95?: number };
  /** Means over the runs that report them. */
  perRun: { inputTokens?: number; outputTokens?: number; costUsd?: number };
  cache?: CacheCounts;
}

/** A window with no runs is absent. */
export type Windows<Figures> = Partial<Record<WindowName, Figures>>;

export function ratiosOf(summary: Pick<RunSummary, 'tests' | 'untrusted' | 'cache'>): Ratios {
  return { passRatio: passRatioOf(trustedCountsOf(summary)), cacheRatios: cacheRatiosOf(summary.cache) };
}

export function mapWindows<Item, Figures>(
  windows: Record<WindowName, readonly Item[]>,
  figuresOf: (items: readonly Item[], window: WindowName) => Figures,
): Windows<Figures> {
  const filled = WINDOWS.filter((window) => windows[window].length > 0);
  return Object.fromEntries(filled.map((window) => [window, figuresOf(windows[window], window)]));
}

function testDurationsOf(runs: readonly PastRun[]): WindowFigures['testMs'] {
  const mean = new Mean();
  for (const { digest } of runs) mean.merge(digest.meanDurationMs);
  const lists = runs.map(({ digest }) => digest.durations);
  return {
    mean: ifKnown(mean.value),
    median: ifKnown(quantileOf(lists, 0.5)),
    p95: ifKnown(quantileOf(lists, 0.95)),
  };
}

function figuresOf(runs: readonly PastRun[]): WindowFigures {
  const summaries = runs.map(({ summary }) => summary);
  const tests = noOutcomes();
  for (const counts of summaries.map(trustedCountsOf))
    for (const outcome of OUTCOMES) tests[outcome] += counts[outcome];
  const cacheCounts = sumCacheCounts(summaries.map((summary) => summary.cache));
  const cache = cacheCounts.steps > 0 ? cacheCounts : undefined;
  const runDurations = Float64Array.from(summaries.flatMap(({ durationMs }) => durationMs ?? [])).sort();
  const mean = (figure: keyof WindowFigures['perRun']): number | undefined =>
    ifKnown(meanOf(summaries, (summary) => summary[figure]));
  return {
    runs: runs.length,
    tests,
    cache,
    ...ratiosOf({ tests, cache }),
    blockedRatio: ratioOf(tests.blocked, countOutcomes(tests) - tests.skipped),
    medianRunMs: ifKnown(quantileOf([runDurations], 0.5)),
    testMs: testDurationsOf(runs),
    perRun: {
      inputTokens: mean('inputTokens'),
      outputTokens: mean('outputTokens'),
      costUsd: mean('costUsd'),
    },
  };
}

export function windowFiguresOf({ windows }: History): Windows<WindowFigures> {
  return mapWindows(windows, figuresOf);
}
