import type { CacheCounts } from '../../ledger/index.js';
import { giveWay } from '../../model/index.js';
import { ifKnown, Top } from '../figures/statistics.js';
import { LIST_LENGTH } from '../runs/run-digest.js';
import { mapWindows, type WindowFigures, type Windows } from '../runs/window-figures.js';
import type { History } from '../runs/windows.js';
import type { TestRollup } from '../tests/test-rollup.js';

/** The recent runs against the baseline. */
export interface CacheComparison {
  /** The recent replay ratio, had each step been replayed as often as in the baseline. */
  expectedReplayRatio?: number;
  lostTests: number;
  lostSteps: number;
  /** The reason for not replaying whose share grew most. */
  grownReason?: { reason: string; growth: number };
}

export interface CacheSource {
  testId: string;
  /** Absent for a source that the newest full run lacks, such as a test of another suite. */
  name?: string;
  uses: number;
}

export interface CacheReport {
  /** An estimate of the time that replays save in one run. */
  savedMs: Windows<number | undefined>;
  comparison?: CacheComparison;
  mostUsedSources: CacheSource[];
}

/** Each reason's share of the steps that ran, the largest first. */
export function unusedSharesOf({ unused, reached }: CacheCounts): [reason: string, share: number][] {
  return Object.entries(unused)
    .sort(([reasonA, a], [reasonB, b]) => b - a || (reasonA < reasonB ? -1 : 1))
    .map(([reason, count]) => [reason, count / reached]);
}

function compareCacheUse(
  { recent, baseline }: Windows<WindowFigures>,
  rollup: TestRollup,
): CacheComparison | undefined {
  const usual = baseline?.cacheRatios.replay;
  if (!recent?.cache?.reached || !baseline?.cache || usual === undefined) return undefined;
  const before = new Map(unusedSharesOf(baseline.cache));
  const [grown] = unusedSharesOf(recent.cache)
    .map(([reason, share]) => ({ reason, growth: share - (before.get(reason) ?? 0) }))
    .sort((a, b) => b.growth - a.growth);
  return {
    expectedReplayRatio: ifKnown(rollup.cache.expectedReplayRatio(usual)),
    lostTests: rollup.lostTests,
    lostSteps: rollup.lostSteps,
    grownReason: grown && grown.growth > 0 ? grown : undefined,
  };
}

function nameOf({ windows, ledger }: History, testId: string): string | undefined {
  for (const table of windows.last[0]?.digest.tables ?? []) {
    const row = table.facts.findIndex((facts) => facts.testId === testId);
    if (row >= 0) return ledger.tests.byId(table.at(row).recordId).description.name;
  }
  return undefined;
}

async function mostUsedSourcesOf(history: History): Promise<CacheSource[]> {
  const { windows } = history;
  const uses = new Map<string, number>();
  for (const { digest } of [...windows.recent, ...windows.baseline]) {
    for (const [id, count] of digest.cacheSources) uses.set(id, (uses.get(id) ?? 0) + count);
    await giveWay();
  }
  const mostUsed = new Top<[string, number]>(LIST_LENGTH);
  for (const source of uses) {
    mostUsed.add(source, source[1]);
    await giveWay();
  }
  return mostUsed.items().map(([testId, count]) => ({ testId, name: nameOf(history, testId), uses: count }));
}

export async function cacheReportOf(
  history: History,
  windows: Windows<WindowFigures>,
  rollup: TestRollup,
): Promise<CacheReport> {
  return {
    savedMs: mapWindows(history.windows, (_, window) =>
      ifKnown(rollup.cache.savedMs(window) / rollup.windows[window].length),
    ),
    comparison: compareCacheUse(windows, rollup),
    mostUsedSources: await mostUsedSourcesOf(history),
  };
}
