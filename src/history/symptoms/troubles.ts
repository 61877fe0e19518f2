/** The shares that alert by their level alone, without the quarantined tests. */
import type { RunRecord, RunSummary } from '../../ledger/index.js';
import { countOutcomes } from '../../model/index.js';
import type { Unquarantined } from '../quarantined.js';
import type { History } from '../runs/windows.js';

export const TROUBLES = ['blocked', 'cache_unused', 'cache_fallback'] as const;
export type TroubleName = (typeof TROUBLES)[number];

export interface Trouble {
  name: TroubleName;
  /** In the recent runs. */
  share: number;
}

const TERMS: Record<TroubleName, (summary: RunSummary) => [part: number, whole: number]> = {
  blocked: ({ tests }) => [tests.blocked, countOutcomes(tests) - tests.skipped],
  cache_unused: ({ cache }) => (cache ? [cache.reached - cache.replayed, cache.reached] : [0, 0]),
  cache_fallback: ({ cache }) => (cache ? [cache.fallback, cache.steps] : [0, 0]),
};

/** NaN where the runs have nothing to count. */
export function shareIn(name: TroubleName, runs: readonly RunRecord[]): number {
  const terms = runs.flatMap(({ summary }) => (summary ? [TERMS[name](summary)] : []));
  return terms.reduce((sum, [part]) => sum + part, 0) / terms.reduce((sum, [, whole]) => sum + whole, 0);
}

/** Only those that quarantine has lowered. The windows give the others. */
export function troublesOf({ scope, windows }: History, unquarantined: Unquarantined): Trouble[] {
  if (scope.labels.format === 'halos') return [];
  const whole = windows.recent.map(({ record }) => record);
  return TROUBLES.flatMap((name) => {
    const share = shareIn(name, whole.map(unquarantined.run)) || 0;
    return share < shareIn(name, whole) ? { name, share } : [];
  });
}
