import { describe, expect, it } from 'vitest';
import { meanOverCases, scoreOverCases, wilson } from '../../src/history/figures/intervals.js';
import { times } from '../support/lists.js';

const near = (value, low, high, cases) => ({
  value: expect.closeTo(value, 4),
  low: expect.closeTo(low, 4),
  high: expect.closeTo(high, 4),
  cases,
});

describe('wilson', () => {
  it.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
    [29, 29, 0.883, 1],
  ])('bounds %i of %i', (successes, cases, low, high) => {
    expect(wilson(successes, cases)).toEqual(near(successes / cases, low, high, cases));
  });

  it('tells nothing of no cases', () => {
    expect(wilson(0, 0)).toEqual({ value: NaN, low: NaN, high: NaN, cases: 0 });
  });
});

describe('meanOverCases', () => {
  it('gives the t interval', () => {
    expect(meanOverCases([1, 2, 3, 4, 5])).toEqual(near(3, 1.03676, 4.96324, 5));
  });

  it('leaves out a case that has no figure', () => {
    expect(meanOverCases([1, 2, 3, 4, NaN, 5])).toEqual(meanOverCases([1, 2, 3, 4, 5]));
  });

  it('has no interval for one case', () => {
    expect(meanOverCases([1.5])).toEqual({ value: 1.5, low: NaN, high: NaN, cases: 1 });
  });
});

describe('scoreOverCases', () => {
  it.each([0, 15, 20])(
    'is Wilson’s interval when %i of 20 cases pass every trial and the rest none',
    (passes) => {
      const { value, low, high } = wilson(passes, 20);
      const cases = times(20, (index) => Number(index < passes));
      expect(scoreOverCases(cases)).toEqual(near(value, low, high, 20));
    },
  );

  it('is narrower for graded scores that agree, but never a point', () => {
    const { low, high } = scoreOverCases(times(20, () => 0.7));
    expect(high - low).toBeGreaterThan(0.1);
    expect(high - low).toBeLessThan((wilson(14, 20).high - wilson(14, 20).low) / 2);
  });

  it('gives the t interval on another scale', () => {
    expect(scoreOverCases([1, 2, 3, 4, 5])).toEqual(meanOverCases([1, 2, 3, 4, 5]));
  });

  it.each([5, 20, 100])('covers the true score of %i cases whose trials go together', (count) => {
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const covered = times(2000, () => {
      // The cube root of a uniform number has the mean 0.75.
      const chances = times(count, () => Math.cbrt(random()));
      const { low, high } = scoreOverCases(
        chances.map((chance) => times(8, () => random() < chance).filter(Boolean).length / 8),
      );
      return low <= 0.75 && 0.75 <= high;
    });
    expect(covered.filter(Boolean).length / 2000).toBeGreaterThan(0.94);
  });
});
