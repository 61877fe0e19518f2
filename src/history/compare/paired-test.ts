import { CONFIDENCE, meanOverCases } from '../figures/intervals.js';
import { jStat } from '../figures/jstat.js';
import { sum } from '../figures/statistics.js';

export interface PairedTest {
  /** The mean difference over cases, and its interval, which leaves out 0 exactly when there is a winner. */
  value: number;
  low: number;
  high: number;
  isSignificant: boolean;
}

/** Past this many differing cases, the normal curve stands in for counting. */
const MOST_COUNTED = 200;
/** Differences are counted in this many parts, which is exact for up to 6 trials, and for 8 and 10. */
const PARTS = 120;
/** An imagined win and loss join the cases, as in Bonett and Price's interval for paired proportions. */
const DOUBTING_CASES = [1, -1];

/** Five cases all go one way by chance once in 16 times, which is more than 5%. */
export const FEWEST_DECIDING = 6;

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** The chance of a total this far from 0, were each difference as likely to have the other sign. */
export function signFlipChance(differences: readonly number[]): number {
  const moved = differences.filter((difference) => difference !== 0);
  const parts = moved.map((difference) => Math.max(1, Math.round(Math.abs(difference) * PARTS)));
  const unit = parts.reduce(commonDivisor, 0);
  const sizes = parts.map((size) => size / unit);
  const total = sum(sizes);
  const gained = sum(sizes.filter((_, at) => (moved[at] ?? 0) > 0));
  const lesser = Math.min(gained, total - gained);
  if (sizes.length > MOST_COUNTED) {
    const spread = Math.sqrt(sum(sizes.map((size) => size ** 2))) / 2;
    return Math.min(1, 2 * jStat().normal.cdf(lesser + 0.5, total / 2, spread));
  }
  const chances = new Float64Array(lesser + 1).fill(1, 0, 1);
  for (const size of sizes) {
    for (let at = lesser; at >= 0; at--)
      chances[at] = ((chances[at] ?? 0) + (at < size ? 0 : (chances[at - size] ?? 0))) / 2;
  }
  return Math.min(1, 2 * sum([...chances]));
}

/** How many standard errors the mean difference is from 0. */
export function zScoreOf(differences: readonly number[]): number {
  const values = [...differences, ...DOUBTING_CASES];
  return sum(values) / values.length / (jStat().stdev(values, true) / Math.sqrt(values.length));
}

/**
 * `differences` has one number for each case, however many trials it had. The sign-flip test is exact only where both
 * sides have as many trials: one trial against eight gives many small gains and rare large losses, and only the
 * interval allows for those. A winner therefore needs both.
 */
export function pairedTest(differences: readonly number[]): PairedTest {
  const value = sum(differences) / differences.length;
  const { low, high } = meanOverCases([...differences, ...DOUBTING_CASES]);
  const isSignificant = (low > 0 || high < 0) && signFlipChance(differences) <= 1 - CONFIDENCE;
  const covered = isSignificant ? value : 0;
  return {
    value,
    low: Math.max(-1, Math.min(low, value, covered)),
    high: Math.min(1, Math.max(high, value, covered)),
    isSignificant,
  };
}
