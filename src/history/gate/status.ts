import { sumOf } from '../figures/statistics.js';
import { countLeading, isPass } from '../tests/verdicts.js';
import { jStat } from '../figures/jstat.js';
import { counted } from '../words.js';
import type { GateFailure } from './answer.js';
import type { Past } from './baseline.js';

/** The trials of a case in the run that is judged. */
export interface Trials {
  count: number;
  /** One for each that failed; see `failureKindOf`. */
  failureKinds: string[];
}

/** As when history calls a flaky test broken. */
const BEYOND_CHANCE = 0.01;

type Status = Pick<GateFailure, 'status' | 'why'>;

/** Whether so many trials would hardly fail, at the rate at which they did before. */
function isBeyondChance({ count, failureKinds }: Trials, { verdicts }: Past): boolean {
  const trials = sumOf(verdicts, (verdict) => verdict.trials) ?? 0;
  const passes = sumOf(verdicts, (verdict) => verdict.passes) ?? 0;
  // Laplace's rule, so that a short clean record does not make a failure impossible.
  const passRate = (passes + 1) / (trials + 2);
  return count > 1 && jStat().binomial.cdf(count - failureKinds.length, count, passRate) < BEYOND_CHANCE;
}

/** Says whether the baseline explains a case's failures. */
export function statusOf(trials: Trials, past: Past | undefined): Status {
  if (!past) return { status: 'new', why: 'not in the baseline' };
  const { state, verdicts } = past;
  const { count, failureKinds } = trials;
  const passes = count - failureKinds.length;
  const isSeenIn = (some: Past['verdicts']): boolean => {
    const kinds = new Set(some.flatMap((verdict) => past.kindsOf(verdict)));
    return failureKinds.every((kind) => kinds.has(kind));
  };
  const streak = countLeading(verdicts, (verdict) => !isPass(verdict));
  if (streak > 0 && state !== 'flaky')
    return isSeenIn(verdicts.slice(0, streak))
      ? {
          status: 'known',
          why: `failed in the baseline's last ${streak > 1 ? counted(streak, 'run') : 'run'}`,
        }
      : { status: 'new', why: 'fails in the baseline for another cause' };
  if (passes === 0 && state !== 'flaky') return { status: 'new', why: 'passes in the baseline' };
  const tally = `passed ${passes} of ${count} trials`;
  if (isBeyondChance(trials, past)) return { status: 'new', why: `${tally}, far fewer than in the baseline` };
  if (passes > 0) return { status: 'flaky', why: tally };
  // A pass on retry keeps no cause to compare with.
  return verdicts.some(({ passedOnRetry }) => passedOnRetry) || isSeenIn(verdicts)
    ? { status: 'flaky', why: 'flaky in the baseline' }
    : { status: 'new', why: 'flaky in the baseline, but for another cause' };
}
