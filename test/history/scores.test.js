import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { nights, outcomeOf, runFile } from '../metrics/trends-support.js';
import { startReading } from '../server/api-client.js';
import { CORPUS, describeShared } from '../support/files.js';
import { times } from '../support/lists.js';
import { DAY, manualClock } from '../support/service.js';
import { T0 } from '../support/testpilot.js';

const PASSED = { score: 'pass_ratio' };

/** `passes` of `count` cases pass, the first ones. */
const cases = (passes, count, fields = {}, prefix = 'Case') =>
  times(count, (index) => ({
    name: `${prefix} ${index}`,
    ...outcomeOf(index < passes ? 'P' : 'F'),
    ...fields,
  }));
const trials = (name, letters, fields) =>
  [...letters].map((letter) => ({ name, ...outcomeOf(letter), ...fields }));
const on = (model, name, fields) => ({ model, benchmark: { name, ...fields } });
const costing = (costUsd) => ({ usage: [{ costUsd }] });
const skipped = (tests, from) =>
  tests.map((test, index) => (index < from ? test : { ...test, outcome: 'skipped' }));

async function read(options) {
  const service = await startReading({ clock: manualClock(T0 + 30 * DAY), ...options });
  const [suite] = (await service.api('suites')).suites;
  return { page: await service.metrics(), suite };
}

/** What must hold of each kind of suite. */
const CHECKS = {
  twobench({ page, suite }) {
    const of = (benchmark) => page.by('model', 'benchmark_score', { ...PASSED, benchmark });
    expect(of('hard')).toEqual({ A: 0.4, B: 0.6 });
    expect(of('easy')).toEqual({ A: 0.9, B: 1 });
    expect(page.by('model', 'configuration_score_ratio', { window: 'last' })).toEqual({ A: 0.65, B: 0.8 });
    expect(
      suite.scores.map(({ benchmark, model, passRatio }) => [benchmark.name, model, passRatio.value]),
    ).toEqual([
      ['hard', 'B', 0.6],
      ['easy', 'A', 0.9],
      ['easy', 'B', 1],
      ['hard', 'A', 0.4],
    ]);
  },
  ab({ page, suite }) {
    const [b, a] = suite.scores;
    expect(a.passRatio).toEqual({
      value: 0.75,
      low: expect.closeTo(0.598, 3),
      high: expect.closeTo(0.858, 3),
      cases: 40,
    });
    expect(b.passRatio).toEqual({
      value: 0.8,
      low: expect.closeTo(0.652, 3),
      high: expect.closeTo(0.895, 3),
      cases: 40,
    });
    expect(b.costPerSuccessUsd / a.costPerSuccessUsd).toBeCloseTo(2.8125, 9);
    expect(page.by('model', 'benchmark_cost_per_success_usd')).toEqual({
      A: a.costPerSuccessUsd,
      B: b.costPerSuccessUsd,
    });
    expect(page.by('score_bound', 'benchmark_score_bound', { model: 'A' })).toEqual({
      low: a.passRatio.low,
      high: a.passRatio.high,
    });
    expect(a.overTrials).toEqual([]);
  },
  stopped({ page, suite }) {
    for (const name of ['pass_ratio', 'configuration_score_ratio'])
      expect(page.by('window', name)).toEqual({ last: 0.6, recent: 0.6, baseline: 0.6 });
    expect(page.by('score', 'benchmark_score')).toEqual({ pass_ratio: 0.6, pass_ratio_change: 0 });
    expect(suite.trend.map(({ partial }) => partial)).toEqual([...times(6, () => false), true]);
  },
  instance({ page }) {
    expect(page.by('benchmark_instance', 'benchmark_score', PASSED)).toEqual({ shared: 1, disposable: 0.6 });
    expect(page.by('benchmark_instance', 'benchmark_score', { score: 'pass_ratio_change' })).toEqual({
      shared: 0,
    });
    expect(page.by('window', 'configuration_score_ratio')).toEqual({ last: 0.6, recent: 0.6 });
  },
  onesuite({ page }) {
    expect(page.sum('last_run_partial')).toBe(0);
    expect(page.by('model', 'configuration_score_ratio', { window: 'last' })).toEqual({ A: 1, B: 1 });
    expect(page.by('model', 'benchmark_scored_cases', PASSED)).toEqual({ A: 40, B: 18 });
  },
  'trials-id'({ page, suite }) {
    const [score] = suite.scores;
    expect(score).toMatchObject({ trials: 24, passRatio: { value: 5 / 8, cases: 3 } });
    expect(score.overTrials.map(({ k }) => k)).toEqual([2, 3, 4, 5, 6, 7, 8]);
    expect(score.overTrials[0].anyPass.value).toBeCloseTo(1 - 3 / 28, 9);
    expect(score.overTrials[0].allPass.value).toBeCloseTo(10 / 28, 9);
    expect(page.by('score', 'benchmark_score')).toEqual({ pass_ratio: 5 / 8, 'pass@8': 1, 'pass^8': 0 });
    expect(page.all('test_pass_ratio').map(({ value }) => value)).toEqual(times(3, () => 5 / 8));
    expect(page.by('state', 'tests_in_state')).toMatchObject({ newly_broken: 0, fixed: 0, failing: 0 });
  },
  trials({ page, suite }) {
    expect(suite.scores).toMatchObject([{ trials: 32, passRatio: { value: 23 / 32, cases: 4 } }]);
    expect(page.by('score', 'benchmark_score')).toMatchObject({ 'pass@8': 1, 'pass^8': 0.25 });
    expect(page.by('state', 'tests_in_state')).toMatchObject({ newly_broken: 0, fixed: 0, failing: 0 });
  },
  conv({ page, suite }) {
    const means = page.by('window', 'configuration_mean_score');
    expect(means).toMatchObject({ last: expect.closeTo(0.9), baseline: expect.closeTo(0.7) });
    expect(page.by('window', 'configuration_scored_tests')).toEqual({ last: 5, recent: 15, baseline: 60 });
    expect(suite.scores[0].namedScores).toMatchObject([
      { name: 'helpfulness', value: expect.closeTo(0.9), cases: 5 },
    ]);
  },
};

const UNSTEADY = [...trials('a', 'PPPPPFFF'), ...trials('b', 'FFFPPPPP'), ...trials('c', 'PFPPFPFP')];
const OWN_FILES = {
  twobench: {
    ...runFile(0, cases(8, 20), on('A', 'hard')),
    ...runFile(1, cases(20, 20), on('B', 'easy')),
    ...runFile(2, cases(18, 20), on('A', 'easy')),
    ...runFile(3, cases(12, 20), on('B', 'hard')),
  },
  ab: {
    ...runFile(0, cases(30, 40, costing(0.1)), on('A', 'stock')),
    ...runFile(1, cases(32, 40, costing(0.3)), on('B', 'stock')),
  },
  stopped: {
    ...nights(6, () => cases(6, 10)),
    ...runFile(6, skipped(cases(6, 10), 6), { stoppedEarly: 'timeout' }),
  },
  instance: nights(
    9,
    (night) => skipped(cases(6, 10), night < 6 ? 4 : 10),
    (night) => on('A', 'stock', { instance: night < 6 ? 'shared' : 'disposable' }),
  ),
  onesuite: nights(4, (night) => (night < 3 ? cases(40, 40, { model: 'A' }) : cases(18, 18, { model: 'B' }))),
  'trials-id': runFile(
    0,
    UNSTEADY.map((test) => ({ ...test, id: test.name })),
  ),
  trials: runFile(0, [...UNSTEADY, ...trials('d', 'PPPPPPPP')]),
  conv: nights(9, (night) =>
    cases(10, 10).map((test, index) => ({
      ...test,
      scores: [{ name: 'helpfulness', value: index >= 5 ? 0.9 : night < 6 ? 0.5 : undefined }],
    })),
  ),
};

describe('scores', () => {
  it.each(Object.keys(CHECKS))('are right for a suite like %s', async (name) => {
    CHECKS[name](await read({ files: OWN_FILES[name] }));
  });

  it('leave out a rerun of a few cases, but not a run of one suite of the benchmark', async () => {
    const { page } = await read({
      files: {
        ...nights(
          3,
          () => cases(30, 40),
          () => on('A', 'stock'),
        ),
        ...runFile(3, cases(4, 8), on('A', 'stock', { suite: 'Writes' })),
        ...runFile(4, cases(2, 2), on('A', 'stock')),
      },
    });
    expect(
      page
        .all('benchmark_score', PASSED)
        .map(({ labels, value }) => [labels.test_group, value])
        .sort(),
    ).toEqual([
      [undefined, 0.75],
      ['Writes', 0.5],
    ]);
  });

  it('change with the cases that were there before, and not with new ones', async () => {
    const changeAfter = async (tests) =>
      (await read({ files: nights(8, (night) => (night < 5 ? cases(20, 20) : tests)) })).suite.scores[0]
        .change;
    expect(await changeAfter(cases(20, 35))).toMatchObject({ value: 0, cases: 20 });
    expect(await changeAfter(cases(15, 35))).toMatchObject({ value: -0.25, cases: 20 });
  });

  it('do not fall when the harder of two benchmarks has had fewer runs', async () => {
    const isHard = (night) => night > 12 && night % 2 === 1;
    const windowsAfter = async (count) => {
      const files = nights(
        count,
        (night) => cases(isHard(night) ? 2 : 10, 10),
        (night) => on('A', isHard(night) ? 'hard' : 'easy'),
      );
      return (await read({ files })).page.by('window', 'configuration_score_ratio');
    };
    expect(await windowsAfter(18)).toEqual({ last: 0.6, recent: 0.6 });
    expect(await windowsAfter(20)).toEqual({ last: 0.6, recent: 0.6, baseline: 0.6 });
  });

  it('count each case once where trials are uneven, and give no cost for no success', async () => {
    const { suite } = await read({
      files: runFile(0, [
        ...trials('a', 'PPPPPP', { model: 'A' }),
        ...trials('b', 'FFB', { model: 'A' }),
        ...trials('a', 'F', { model: 'B', ...costing(1) }),
        ...trials('a', 'B', { model: 'C' }),
      ]),
    });
    const { A, B, C } = Object.fromEntries(suite.scores.map((score) => [score.model, score]));
    expect(A).toMatchObject({ trials: 8, passRatio: { value: 0.5, cases: 2 }, overTrials: [{ k: 2 }] });
    expect([B.costPerSuccessUsd, C.passRatio]).toEqual([undefined, undefined]);
  });

  it("are on the suite's page, with each benchmark's best first", async () => {
    const service = await startReading({ files: OWN_FILES.twobench });
    expect(await service.text('/suites/shop')).toMatch(
      /easy B 100% 83\.9% to 100% ?, 20 cases easy A 90%.* hard B 60%.* hard A 40%/,
    );
  });

  it('are capped, and keep those that ran last', async () => {
    const files = nights(
      5,
      () => cases(1, 2),
      (night) => on('A', `b${night}`),
    );
    const { page } = await read({ files, config: { metrics: { label_value_limit: 2 } } });
    expect(page.by('benchmark', 'benchmark_score')).toEqual({ b3: 0.5, b4: 0.5 });
  });
});

describeShared('the scores of the corpus', () => {
  it.each(Object.keys(CHECKS))('are right for %s', async (name) => {
    const clock = manualClock(Date.parse('2026-12-26T00:00:00Z'));
    CHECKS[name](await read({ dir: join(CORPUS, 'evaluations', name), clock }));
  });
});
