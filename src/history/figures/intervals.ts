import { jStat } from './jstat.js';
import { sum } from './statistics.js';

/** A value with its confidence interval. What cannot be told is NaN. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
  /** How many independent cases it rests on. */
  cases: number;
}

export const CONFIDENCE = 0.95;

/** How many imagined cases of the widest spread join the real ones, so that a few that agree do not look certain. */
const DOUBTING_CASES = 2;

const UPPER_TAIL = (1 + CONFIDENCE) / 2;

/** Wilson's score interval for a proportion. Unlike the normal one, it has a width when all cases pass or all fail. */
export function wilson(successes: number, cases: number): Estimate {
  const value = successes / cases;
  const z = jStat().normal.inv(UPPER_TAIL, 0, 1);
  const pull = z ** 2 / cases;
  const centre = (value + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  return { value, low: value === 0 ? 0 : centre - margin, high: value === 1 ? 1 : centre + margin, cases };
}

/** Trials of a case go together, so each case is given once, as the mean of its trials. */
function spreadOf(cases: readonly number[]): { means: number[]; mean: number; squares: number } {
  const means = cases.filter((mean) => !Number.isNaN(mean));
  const mean = sum(means) / means.length;
  return { means, mean, squares: sum(means.map((value) => (value - mean) ** 2)) };
}

/** The mean over cases with Student's t interval, for figures on any scale, such as paired differences. */
export function meanOverCases(cases: readonly number[]): Estimate {
  const { means, mean, squares } = spreadOf(cases);
  const degrees = means.length - 1;
  const margin =
    degrees < 1
      ? NaN
      : jStat().studentt.inv(UPPER_TAIL, degrees) * Math.sqrt(squares / degrees / means.length);
  return { value: mean, low: mean - margin, high: mean + margin, cases: means.length };
}

/**
 * The mean score over cases. From 0 to 1 it has Wilson's interval, for the number of pass-or-fail cases that would be
 * as precise: graded scores vary less than those, and so tell more. Scores on another scale get the t interval.
 */
export function scoreOverCases(cases: readonly number[]): Estimate {
  const { means, mean, squares } = spreadOf(cases);
  if (means.some((value) => value < 0 || value > 1)) return meanOverCases(means);
  const widest = mean * (1 - mean);
  const shareOfWidest =
    widest > 0 ? (squares / widest + DOUBTING_CASES) / (means.length + DOUBTING_CASES) : 1;
  const effectiveCases = means.length / shareOfWidest;
  return { ...wilson(mean * effectiveCases, effectiveCases), value: mean, cases: means.length };
}
