import { describe, expect, it } from 'vitest';
import { startService } from '../support/service.js';
import { trial } from '../support/trials.js';
import { histories, nights, outcomeOf, passing, runFile } from './trends-support.js';

const metricsOf = async (files, metrics = {}) =>
  (await startService({ files, config: { metrics } })).metrics();
const labelOf = (samples, name) => samples.map(({ labels }) => labels[name]);

describe("a test's state", () => {
  const CASES = [
    ['PPPPPPPPPPPPPPPPPPPP', 'passing'],
    ['PPPPPPPPPFPPPPPPPPPP', 'passing'],
    ['FPPPPPPPPPPPPPPPPPPP', 'passing'],
    ['                PFFP', 'fixed'],
    ['PFPFPFPFPFPFPFPFPFPF', 'flaky'],
    ['PPFPPPPFPPPPFPPPPFPP', 'flaky'],
    ['            PPPPPFFP', 'fixed'],
    ['PPPFFPPPPPPFFFPPPPPP', 'fixed'],
    ['          PFPPFPFFPP', 'flaky'],
    ['          PPPFFPPPFF', 'newly_broken'],
    ['FFFFPFFFFPFFFFPFFFFP', 'flaky'],
    ['               PPFPP', 'fixed'],
    ['PPPPPPPPPPPPPPRPPPPP', 'flaky'],
    ['PPPPPPPPPPPPPPRPPPPF', 'flaky'],
    ['PPPPPPPPPPPPPPPPPPPF', 'newly_broken'],
    ['PPPPPPPPPPPPPPFFFEFF', 'newly_broken'],
    ['PPPPPFPPPPPPPPPPFFFF', 'newly_broken'],
    ['PPPPPRPPPPPPPPPPFFFF', 'newly_broken'],
    ['PPPPPPPPPPPPPPFBFSFB', 'newly_broken'],
    ['FFFFFFFFFFPPPPPPPPPP', 'fixed'],
    ['PPPPPPPPPPFFFFFPPPPP', 'fixed'],
    ['FFFFFFFFFFFFFFFFFFFF', 'failing'],
    ['FFFFFFFFFPFFFFFFFFFF', 'failing'],
    ['SSSSSSSSSSBBBBBBBBBB', 'unjudged'],
  ];

  it('tells flaky tests from newly broken and fixed ones, and counts each', async () => {
    const page = await metricsOf(histories(Object.fromEntries(CASES.map(([letters]) => [letters, letters]))));
    for (const [letters, state] of CASES) {
      const test = { test_id: letters };
      const judged = letters.replace(/[ BS]/g, '');
      const ifJudged = (value) => (judged === '' ? undefined : value);
      expect([letters, ...labelOf(page.all('test_info', test), 'state')]).toEqual([letters, state]);
      expect(page.sum('test_flaky', test)).toBe(ifJudged(state === 'flaky' ? 1 : 0));
      expect(page.sum('test_pass_ratio', test)).toBe(
        ifJudged(judged.replace(/[FE]/g, '').length / judged.length),
      );
      expect(page.sum('test_failure_streak', test)).toBe(ifJudged(/[FE]*$/.exec(judged)[0].length));
    }
    const counts = { passing: 3, flaky: 6, newly_broken: 6, fixed: 6, failing: 2, unjudged: 1 };
    expect(page.by('state', 'tests_in_state')).toEqual(counts);
  });

  it('covers only the configured number of executions', async () => {
    const page = await metricsOf(histories({ a: 'FFFFFPPPF' }), { windows: { test: 4 } });
    expect(page.sum('test_pass_ratio')).toBe(0.75);
    expect(page.sum('test_judged_executions')).toBe(4);
  });

  it('says how many tests were flaky before the recent runs', async () => {
    const page = await metricsOf(histories({ old: 'PFPFPFPFPF', fresh: 'PPPPPPPPRP', calm: 'PPPPPPPPPP' }));
    expect(page.sum('tests_in_state', { state: 'flaky' })).toBe(2);
    expect(page.sum('baseline_flaky_tests')).toBe(1);
  });
});

describe('which tests are listed', () => {
  it('keeps the worst under the cap, and still counts them all', async () => {
    const letters = { calm: 'PPPPPP', flakyA: 'FPFPFP', flakyB: 'PPRPFP', broke: 'PPPPFF', dead: 'FFFFFF' };
    const page = await metricsOf(histories(letters), { test_series_limit: 3 });
    expect(labelOf(page.all('test_pass_ratio'), 'test')).toEqual(['broke', 'dead', 'flakyA']);
    expect(page.sum('tests_in_state', { state: 'flaky' })).toBe(2);
    expect(page.sum('unlisted_tests')).toBe(2);
  });

  it('drops a test that the recent runs lack, but not one that missed a run', async () => {
    const page = await metricsOf(histories({ a: 'PPPPPP', b: 'PPPPPP', gone: 'FFF   ', late: 'PPPPP ' }));
    expect(labelOf(page.all('test_info'), 'test').sort()).toEqual(['a', 'b', 'late']);
  });

  it('counts a partial run for its own tests only', async () => {
    const page = await metricsOf(histories({ a: 'PPPFFFF', b: 'PPP    ', c: 'PPP    ' }));
    expect(page.by('test', 'test_pass_ratio')).toEqual({ a: 3 / 7, b: 1, c: 1 });
    expect(page.by('window', 'pass_ratio')).toEqual({ last: 1, recent: 1 });
    expect(page.sum('last_run_partial')).toBe(1);
  });

  it('keeps a history for each platform, also when they take turns', async () => {
    const testsOf = (night) => [
      { name: 'a', platform: `os${night % 5}`, ...outcomeOf(night % 5 ? 'P' : 'F') },
    ];
    const page = await metricsOf(nights(110, testsOf));
    expect(page.by('platform', 'test_pass_ratio')).toEqual({ os0: 0, os1: 1, os2: 1, os3: 1, os4: 1 });
    expect(page.all('test_judged_executions').map(({ value }) => value)).toEqual([20, 20, 20, 20, 20]);
  });

  it('never gives two samples the same labels', async () => {
    const steps = ['Click', 'Click'].map((name) => ({ name, outcome: 'failed', durationMs: 5 }));
    const twins = [
      { id: 'a' },
      { id: 'a' },
      { id: 'a', platform: '' },
      { id: 'a', viewport: '800x600' },
      { id: 'a', model: 'unspecified' },
      { id: 'a', configuration: 'unspecified' },
      { id: 'b\ud800' },
      { id: 'b\ud801' },
    ].map((fields, index) => ({ key: `k${index}`, name: 'Twin', outcome: 'failed', steps, ...fields }));
    const page = await metricsOf(runFile(0, twins));
    const series = page.samples.map(({ name, labels }) => name + JSON.stringify(labels));
    expect(page.all('test_info').length).toBeGreaterThan(3);
    expect(new Set(series).size).toBe(series.length);
  });

  trial('keeps a large suite within a few thousand series', async () => {
    const cache = { result: 'replayed' };
    const steps = Array.from({ length: 8 }, (_, index) => ({ name: `Step ${index}`, durationMs: 9, cache }));
    const page = await metricsOf(nights(4, () => passing(600, { steps, durationMs: 80 })));
    expect(page.sum('tests_in_state', { state: 'passing' })).toBe(600);
    expect(page.all('test_info')).toHaveLength(200);
    expect(page.results().length).toBeLessThan(4500);
  });
});

describe('durations, steps and spans', () => {
  const checkout = (night) => {
    const pay = night === 1 || night === 3 ? 'failed' : 'passed';
    const steps = [
      ...(night >= 4 ? [{ name: 'Accept cookies', outcome: 'passed', durationMs: 100 }] : []),
      { name: 'Open', outcome: 'passed', durationMs: 1000 * (night + 1) },
      { name: 'Pay', outcome: pay, durationMs: 500 },
      pay === 'passed'
        ? { name: 'Leave', outcome: pay, durationMs: 200 }
        : { name: 'Leave', outcome: 'skipped' },
    ];
    const reason = pay === 'failed' ? 'declined' : undefined;
    return [{ name: 'Checkout', outcome: pay, reason, durationMs: night < 2 ? 4000 : 9000, steps }];
  };

  it('compares a test with its own baseline, and follows a step that moves', async () => {
    const page = await metricsOf(nights(5, checkout));
    expect(page.by('window', 'test_mean_duration_seconds')).toEqual({ recent: 9, baseline: 4 });
    const seconds = { 'Accept cookies': 0.1, Open: 3, Pay: 0.5, Leave: 0.2 };
    expect(page.by('step', 'step_mean_duration_seconds')).toEqual(seconds);
    expect(page.by('step_number', 'step_failure_ratio')).toEqual({ 1: 0, 2: 0, 3: 0.4, 4: 0 });
  });

  it('points every row at a span that is sent, and a failure at its step', async () => {
    const service = await startService({ files: nights(5, checkout) });
    const [page, spans] = [await service.metrics(), service.spans()];
    const nameOf = ({ labels }) =>
      spans.find(({ traceId, spanId }) => traceId === labels.trace_id && spanId === labels.span_id)?.name;
    expect(page.samples.filter(({ labels }) => labels.span_id).map(nameOf)).not.toContain(undefined);
    for (const row of page.all('step_info')) expect(nameOf(row)).toContain(row.labels.step);
    expect(labelOf(page.all('step_info', { step: 'Pay' }), 'outcome')).toEqual(['failed']);
    const failures = page.all('recent_failure_timestamp_seconds', { step: 'Pay', reason: 'declined' });
    expect(failures.map(nameOf)).toEqual([expect.stringContaining('Pay'), expect.stringContaining('Pay')]);
  });

  it('lists the slowest and most failing steps of tests that are not listed', async () => {
    const test = (name, letter, step) => ({ name, ...outcomeOf(letter), steps: [{ name, ...step }] });
    const testsOf = (night) => [
      { name: 'dead', outcome: 'failed' },
      test('slow', 'P', { outcome: 'passed', durationMs: 60_000 }),
      test('shaky', night === 0 ? 'F' : 'P', { outcome: night === 0 ? 'failed' : 'passed' }),
      test('plain', 'P', { outcome: 'passed' }),
    ];
    const page = await metricsOf(nights(2, testsOf), { test_series_limit: 1 });
    expect(labelOf(page.all('test_info'), 'test')).toEqual(['dead']);
    expect(labelOf(page.all('step_info'), 'step')).toEqual(['slow', 'shaky']);
  });
});
