import { describe, expect, it } from 'vitest';
import { DAY, startService } from '../support/service.js';
import { ASSERTION, FALLBACK, MISSED, pilotReport, pilotTest, T0 } from '../support/testpilot.js';
import { nights } from './trends-support.js';

const REPLAY = { cache: { result: 'replayed' }, durationMs: 1000 };
const MISS = { cache: { result: 'unused', status: 'miss' }, durationMs: 9000 };
const UNRUN = { cache: { result: 'unused' }, outcome: 'skipped' };

const metricsOf = async (files, metrics = {}) =>
  (await startService({ files, config: { metrics } })).metrics();

function testWith(name, steps, fields = {}) {
  const named = steps.map((step, index) => ({ name: `Step ${index + 1}`, outcome: 'passed', ...step }));
  return { id: name, name: `Test ${name}`, outcome: 'passed', steps: named, ...fields };
}

describe('cache trends', () => {
  it('shows replays turning into fallbacks, which the hit ratio hides', async () => {
    const reportOf = (night) => {
      const steps = [{ title: 'Open' }, { title: 'Pay', ...(night < 4 ? {} : FALLBACK) }, MISSED, ASSERTION];
      const at = T0 + night * DAY;
      return pilotReport(`n${night}`, [pilotTest('a', { at, steps }), pilotTest('b', { at, steps: [{}] })]);
    };
    const files = Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((n) => [`n${n}/report.json`, reportOf(n)]));
    const page = await metricsOf(files);
    expect(page.by('window', 'cache_hit_ratio')).toEqual({ last: 0.75, recent: 0.75, baseline: 0.75 });
    expect(page.by('window', 'cache_replay_ratio')).toEqual({ last: 0.5, recent: 0.5, baseline: 0.75 });
    expect(page.by('window', 'cache_error_ratio')).toEqual({ last: 0.2, recent: 0.2, baseline: 0 });
    expect(page.by('window', 'window_cache_reached_steps')).toEqual({ last: 4, recent: 12, baseline: 16 });
    expect(page.by('reason', 'cache_unused_ratio', { window: 'baseline' })).toEqual({ miss: 0.25 });
    expect(page.by('reason', 'cache_unused_growth_ratio')).toEqual({ unused_element_is_missing: 0.25 });
    expect(page.sum('cache_expected_replay_ratio')).toBe(0.75);
    expect([page.sum('cache_lost_tests'), page.sum('cache_lost_steps')]).toEqual([1, 1]);
    expect(page.by('test', 'test_cache_lost_steps')).toEqual({ 'Test a': 1 });
    expect(page.by('step', 'step_cache_lost_ratio', { reason: 'unused_element_is_missing' })).toEqual({
      Pay: 1,
    });
  });

  it('expects no replays of the steps that a failure left unrun', async () => {
    const broken = [MISS, { ...MISS, outcome: 'failed' }, UNRUN, UNRUN];
    const testsOf = (night) => [
      night < 3
        ? testWith('a', [MISS, REPLAY, REPLAY, REPLAY])
        : testWith('a', broken, { outcome: 'failed' }),
    ];
    const page = await metricsOf(nights(6, testsOf));
    expect(page.by('window', 'cache_replay_ratio')).toEqual({ last: 0, recent: 0, baseline: 0.75 });
    expect(page.sum('cache_expected_replay_ratio')).toBe(0);
    expect(page.sum('cache_lost_steps')).toBe(0);
  });

  it("estimates the time saved from each step's own live time, or else the suite's", async () => {
    const slowMiss = { ...MISS, durationMs: 21_000 };
    const testsOf = (night) => [
      testWith('a', night === 0 ? [MISS, slowMiss, REPLAY] : [REPLAY, slowMiss, REPLAY]),
    ];
    const page = await metricsOf(nights(2, testsOf));
    const [own, fromSuite] = [9 - 1, (9 + 21 + 21) / 3 - 1];
    expect(page.by('window', 'cache_saved_seconds')).toEqual({
      last: own + fromSuite,
      recent: own / 2 + fromSuite,
    });
  });

  it('gives the time saved in one run on a branch too', async () => {
    const testsOf = (night) => [testWith('a', [night === 0 ? MISS : REPLAY])];
    const page = await metricsOf(
      nights(8, testsOf, (night) => ({
        ci: { branch: night < 7 ? 'main' : 'fix', onDefaultBranch: night < 7 },
      })),
    );
    expect(page.by('window', 'cache_saved_seconds', { ref_kind: 'other' })).toEqual({ last: 8, recent: 8 });
  });

  it('gives no estimate where no step was ever seen live', async () => {
    const page = await metricsOf(nights(2, () => [testWith('a', [REPLAY])]));
    expect(page.sum('cache_hit_ratio', { window: 'last' })).toBe(1);
    expect(page.all('cache_saved_seconds')).toEqual([]);
  });

  it('counts the uses of each cache source', async () => {
    const sources = { login: undefined, b: 'login', c: 'login', d: 'elsewhere' };
    const tests = Object.entries(sources).map(([name, cacheSource]) =>
      testWith(name, [REPLAY], { cacheSource }),
    );
    const page = await metricsOf(nights(5, () => tests));
    expect(page.by('test_id', 'cache_source_uses')).toEqual({ login: 10, elsewhere: 5 });
    expect(page.sum('cache_source_uses', { test: 'Test login' })).toBe(10);
  });

  it('folds the rarest reasons past the cap', async () => {
    const steps = ['a', 'a', 'b', 'c'].map((status) => ({ cache: { result: 'unused', status } }));
    const page = await metricsOf(
      nights(1, () => [testWith('a', steps)]),
      { label_value_limit: 1 },
    );
    expect(page.by('reason', 'cache_unused_ratio', { window: 'last' })).toEqual({ a: 0.5, __other__: 0.5 });
  });
});
