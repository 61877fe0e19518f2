import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pairedTest, signFlipChance } from '../../src/history/compare/paired-test.js';
import { DESIGNS, winnerRates } from '../support/seeded-cases.js';
import { trial } from '../support/trials.js';

const casesOf = (wins, losses, ties = 0) => [
  ...Array(wins).fill(1),
  ...Array(losses).fill(-1),
  ...Array(ties).fill(0),
];

it.each([
  [7, 5, 3172 / 4096],
  [5, 0, 2 / 32],
  [0, 6, 2 / 64],
  [8, 1, 20 / 512],
  [0, 0, 1],
])("is McNemar's exact test for %i wins and %i losses", (wins, losses, chance) => {
  expect(signFlipChance(casesOf(wins, losses, 20))).toBeCloseTo(chance, 12);
});

it('agrees with trying every choice of signs', () => {
  const eighths = fc.array(fc.integer({ min: -8, max: 8 }), { maxLength: 10 });
  const totalsOf = (values) =>
    values.reduce((totals, value) => totals.flatMap((total) => [total + value, total - value]), [0]);
  fc.assert(
    fc.property(eighths, (values) => {
      const totals = totalsOf(values);
      const asFar = totals.filter((total) => Math.abs(total) >= Math.abs(totals[0]));
      expect(signFlipChance(values.map((value) => value / 8))).toBeCloseTo(asFar.length / totals.length, 12);
    }),
  );
});

it('has no step where counting gives way to the normal curve', () => {
  expect(signFlipChance(casesOf(115, 85))).toBeCloseTo(0.04, 3);
  expect(signFlipChance(casesOf(116, 85))).toBeCloseTo(0.034, 3);
});

it('gives an interval that holds the difference, and leaves out 0 exactly when there is a winner', () => {
  const count = fc.nat(30);
  fc.assert(
    fc.property(count, count, count, (wins, losses, ties) => {
      const { value, low, high, isSignificant } = pairedTest(casesOf(wins, losses, ties + 1));
      expect(low <= value && value <= high).toBe(true);
      expect(low > 0 || high < 0).toBe(isSignificant);
    }),
  );
});

trial.each(Object.keys(DESIGNS))('names a winner among equals in at most 5% of comparisons: %s', (name) => {
  for (const cases of [10, 40, 100]) {
    const { better, worse } = winnerRates({ ...DESIGNS[name], cases }, 2000);
    expect(better + worse).toBeLessThanOrEqual(0.05);
  }
});

it('finds a real gain, within its interval', () => {
  const { better, worse, covered } = winnerRates({ ...DESIGNS['1 trial'], cases: 100, gain: 0.2 }, 1000);
  expect(better).toBeGreaterThan(0.8);
  expect(worse).toBe(0);
  expect(covered).toBeGreaterThan(0.94);
});
