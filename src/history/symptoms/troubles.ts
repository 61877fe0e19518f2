/** The shares that alert by their level alone, without the quarantined tests, and since when they have been high. */
import type { RunRecord, RunSummary } from '../../ledger/index.js';
import { countOutcomes } from '../../model/index.js';
import type { Unquarantined } from '../quarantined.js';
import type { History } from '../runs/windows.js';
import type { Occurrence } from './example.js';

export const TROUBLES = ['blocked', 'cache_unused', 'cache_fallback'] as const;
type TroubleName = (typeof TROUBLES)[number];

export interface Trouble {
  name: TroubleName;
  /** In the recent runs. */
  share: number;
  since?: Occurrence['since'];
}

const TERMS: Record<TroubleName, (summary: RunSummary) => [part: number, whole: number]> = {
  blocked: ({ tests }) => [tests.blocked, countOutcomes(tests) - tests.skipped],
  cache_unused: ({ cache }) => (cache ? [cache.reached - cache.replayed, cache.reached] : [0, 0]),
  cache_fallback: ({ cache }) => (cache ? [cache.fallback, cache.steps] : [0, 0]),
};

/** NaN where the runs have nothing to count. */
function shareIn(name: TroubleName, runs: readonly RunRecord[]): number {
  const terms = runs.flatMap(({ summary }) => (summary ? [TERMS[name](summary)] : []));
  return terms.reduce((sum, [part]) => sum + part, 0) / terms.reduce((sum, [, whole]) => sum + whole, 0);
}

/** It began after the last run that was not half as bad. `line` is newest first. */
function sinceOf(name: TroubleName, share: number, line: readonly RunRecord[]): Trouble['since'] {
  const telling = line.filter((run) => !Number.isNaN(shareIn(name, [run])));
  const isGood = telling.map((run) => shareIn(name, [run]) < share / 2);
  const good = isGood.indexOf(true, isGood.indexOf(false));
  const first = telling[good - 1];
  return first && { first, lastGood: telling[good] };
}

/** Only those that say more than the windows do: a start, or a share that quarantine has lowered. */
export function troublesOf({ scope, windows }: History, unquarantined: Unquarantined): Trouble[] {
  if (scope.labels.format === 'halos') return [];
  const whole = [...windows.recent, ...windows.baseline].map(({ record }) => record);
  const line = whole.map(unquarantined.run);
  return TROUBLES.flatMap((name) => {
    const share = shareIn(name, line.slice(0, windows.recent.length)) || 0;
    const since = share > 0 ? sinceOf(name, share, line) : undefined;
    return since || share < shareIn(name, whole.slice(0, windows.recent.length))
      ? { name, share, since }
      : [];
  });
}
