import {
  type ScopeReport,
  unusedSharesOf,
  type WindowFigures,
  type WindowName,
} from '../../history/index.js';
import { type Gauges, OTHER, seconds } from '../metric.js';
import { CACHE_TRENDS } from './catalogue.js';
import { eachWindow } from './series-labels.js';

function setWindow(
  gauges: Gauges,
  window: WindowName,
  { cache, cacheRatios }: WindowFigures,
  reasonLimit: number,
): void {
  if (!cache) return;
  gauges.set(CACHE_TRENDS.hitRatio, [window], cacheRatios.hit);
  gauges.set(CACHE_TRENDS.replayRatio, [window], cacheRatios.replay);
  gauges.set(CACHE_TRENDS.errorRatio, [window], cacheRatios.error);
  for (const term of ['eligible', 'used', 'reached', 'replayed', 'steps', 'fallback'] as const)
    gauges.set(CACHE_TRENDS[term], [window], cache[term]);
  const shares = new Map<string, number>();
  for (const [index, [reason, share]] of unusedSharesOf(cache).entries()) {
    const name = index < reasonLimit ? reason : OTHER;
    shares.set(name, (shares.get(name) ?? 0) + share);
  }
  for (const [reason, share] of shares) gauges.set(CACHE_TRENDS.unusedRatio, [window, reason], share);
}

export function setCacheGauges(gauges: Gauges, { windows, cache }: ScopeReport, reasonLimit: number): void {
  for (const [window, figures] of eachWindow(windows)) {
    setWindow(gauges, window, figures, reasonLimit);
    if (figures.cache) gauges.set(CACHE_TRENDS.saved, [window], seconds(cache.savedMs[window]));
  }
  const { expectedReplayRatio, lostTests, lostSteps, grownReason } = cache.comparison ?? {};
  gauges.set(CACHE_TRENDS.expectedReplayRatio, [], expectedReplayRatio);
  gauges.set(CACHE_TRENDS.lostTests, [], lostTests);
  gauges.set(CACHE_TRENDS.lostSteps, [], lostSteps);
  if (grownReason) gauges.set(CACHE_TRENDS.unusedGrowth, [grownReason.reason], grownReason.growth);
  for (const { testId, name = '', uses } of cache.mostUsedSources)
    gauges.set(CACHE_TRENDS.sourceUses, [testId, name], uses);
}
