import { lazyPackage } from '../../model/index.js';

/** What is used of the package, which has no types of its own. */
interface JStat {
  studentt: { inv(probability: number, degrees: number): number };
  normal: {
    inv(probability: number, mean: number, deviation: number): number;
    cdf(value: number, mean: number, deviation: number): number;
  };
  binomial: { cdf(successes: number, trials: number, chance: number): number };
  stdev(values: readonly number[], isSample: boolean): number;
}

export const jStat = lazyPackage<JStat>('jstat');
