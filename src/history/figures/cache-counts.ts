import type { CacheCounts, TestFigures } from '../../ledger/index.js';
import { cacheStatusOf, ratioOf, type StepCache } from '../../model/index.js';

export function emptyCacheCounts(): CacheCounts {
  return { steps: 0, eligible: 0, used: 0, reached: 0, replayed: 0, fallback: 0, unused: {} };
}

function addUnused({ unused }: CacheCounts, status: string, count: number): void {
  // The status is text from a file, and may be "constructor".
  unused[status] = (Object.hasOwn(unused, status) ? (unused[status] ?? 0) : 0) + count;
}

/** The one place that defines the terms of the cache ratios. */
export function countCacheStep(counts: CacheCounts, cache: StepCache, ran: boolean): void {
  counts.steps++;
  if (cache.result === 'fallback') counts.fallback++;
  if (cache.eligible === false) return;
  counts.eligible++;
  if (cache.result !== 'unused') counts.used++;
  if (!ran) return;
  counts.reached++;
  if (cache.result === 'replayed') counts.replayed++;
  else addUnused(counts, unusedReasonOf(cache), 1);
}

export function countStoredSteps(counts: CacheCounts, { steps = [] }: TestFigures): void {
  for (const { cache, ran } of steps) if (cache) countCacheStep(counts, cache, ran !== false);
}

/** Why a step was not replayed. A fallback may report a hit, since an entry was found before it failed. */
export function unusedReasonOf(cache: StepCache): string {
  const status = cacheStatusOf(cache);
  const saysNothing = cache.status === undefined || status === 'hit' || status === 'unspecified';
  return cache.result === 'fallback' && saysNothing ? 'fallback' : status;
}

export function sumCacheCounts(all: Iterable<CacheCounts | undefined>): CacheCounts {
  const sum = emptyCacheCounts();
  for (const counts of all) {
    if (!counts) continue;
    for (const term of ['steps', 'eligible', 'used', 'reached', 'replayed', 'fallback'] as const)
      sum[term] += counts[term];
    for (const [status, count] of Object.entries(counts.unused)) addUnused(sum, status, count);
  }
  return sum;
}

export interface CacheRatios {
  /** TestPilot's own figure, which counts a fallback as a hit. */
  hit?: number;
  replay?: number;
  error?: number;
}

export function cacheRatiosOf(counts: CacheCounts | undefined): CacheRatios {
  if (!counts) return {};
  const { used, eligible, replayed, reached, fallback, steps } = counts;
  return {
    hit: ratioOf(used, eligible),
    replay: ratioOf(replayed, reached),
    error: ratioOf(fallback, steps),
  };
}
