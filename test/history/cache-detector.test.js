import { describe, expect, it } from 'vitest';
import { catches, DECLINES, falseAlerts, plainZTest, STEADY } from '../../bench/cache-detector-trials.js';
import { trial } from '../support/trials.js';

const TRIALS = 20;

function caughtBy(limit, name, options) {
  const trials = catches(DECLINES[name], TRIALS, { runs: limit, ...options });
  return trials.filter(({ run }) => run <= limit).length;
}

// A short form of bench/cache-detector.js.
describe('the cache detector on seeded runs', () => {
  trial.each(Object.keys(STEADY))('alerts at most once in 1,000 runs: %s', (name) => {
    expect(falseAlerts(STEADY[name], 1000)).toBeLessThanOrEqual(name === 'Steady' ? 0 : 1);
  });

  trial.each([
    ['12 steps lose their cache for good', 0.95],
    ['4 of 18 steps do', 0.9],
  ])('is on by the third run, and stays on, when %s', (name, share) => {
    const trials = catches(DECLINES[name], TRIALS, { runs: 36 });
    expect(trials.filter(({ run }) => run <= 3).length).toBeGreaterThanOrEqual(share * TRIALS);
    expect(trials.filter(({ hasEnded }) => hasEnded)).toEqual([]);
  });

  it.each([
    ['All fall by 20 points', 2],
    ['A drift of 1 point a run', 14],
  ])('is as quick as a plain z-test: %s', (name, runs) => {
    const plain = caughtBy(runs, name, { create: plainZTest });
    expect(plain).toBeGreaterThan(TRIALS / 2);
    expect(caughtBy(runs, name)).toBeGreaterThanOrEqual(plain);
  });
});
