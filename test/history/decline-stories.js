/** Synthetic nightly runs for stories of declines. Night N has the commit cN. */
import { runFile } from '../metrics/trends-support.js';

const STEPS = ['Open', 'Sign in', 'Search', 'Pick', 'Pay', 'Leave'];
const LOST = { result: 'fallback', status: 'unused_element_is_missing' };

/** 20 tests of 6 steps. Two in three never cache "Search", which gives 89%; `lost` names steps that 19 tests lose. */
export function cachedTests({ lost = [], failsAt } = {}) {
  return Array.from({ length: 20 }, (_, test) => ({
    name: `Test ${test}`,
    outcome: failsAt ? 'failed' : 'passed',
    steps: STEPS.map((name, step) => {
      const left = failsAt ? STEPS.indexOf(failsAt) - step : 1;
      if (left <= 0) return { name, outcome: left === 0 ? 'failed' : 'skipped', cache: { result: 'unused' } };
      const usual = { result: name === 'Search' && test < 13 ? 'unused' : 'replayed' };
      return { name, outcome: 'passed', cache: lost.includes(name) && test < 19 ? LOST : usual };
    }),
  }));
}

/** 40 tests, of which the first `failing` fail for one cause. `change` gives further fields by index. */
export function plainTests({ failing = 0, count = 40, change = () => ({}) } = {}) {
  return Array.from({ length: count }, (_, index) => ({
    name: `Test ${index}`,
    outcome: index < failing ? 'failed' : 'passed',
    ...(index < failing ? { explanation: 'The basket is empty' } : {}),
    durationMs: 2000,
    usage: [{ inputTokens: 500 }],
    ...change(index),
  }));
}

/** The files of the nights from `from` up to, but without, `to`. */
export function span(from, to, tests, fields = {}) {
  const files = Array.from({ length: to - from }, (_, index) => {
    const night = from + index;
    const ci = { branch: 'main', commit: `c${night}` };
    return runFile(night, typeof tests === 'function' ? tests(night) : tests, { ci, ...fields });
  });
  return Object.assign({}, ...files);
}
