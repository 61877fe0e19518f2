import { describe, expect, it } from 'vitest';
import { judge } from '../../src/history/tests/test-state.js';
import { verdictsOf } from '../../src/history/tests/verdicts.js';
import { seededRandom } from '../metrics/trends-support.js';
import { times } from '../support/lists.js';
import { DAY, manualClock, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';
import { describeTrial } from '../support/trials.js';
import { fail, pass, runFile, statesOn, story } from './support.js';

const metricsOf = async (files, config) => (await startService({ files, config })).metrics();
const runs = (count, testsOf, fieldsOf) =>
  Object.assign({}, ...times(count, (hour) => runFile(hour, testsOf(hour), fieldsOf?.(hour))));

describe('a test is flaky only with evidence of chance', () => {
  it.each([
    ['✓✓✓✓✓✗✗✓', 'fixed'],
    ['✓✓✓✗✗✓✓✓✗✗✗✓', 'fixed'],
    ['✓✓✓✓✓✓✓✗✗✗', 'newly_broken'],
    ['✓✓✓✓✓' + '✗'.repeat(25), 'failing'],
    ['✓✗✓✓✗✓✗✗✓✓', 'flaky'],
  ])('%s is %s', async (marks, state) => {
    expect(statesOn(await metricsOf(story({ pay: marks }))).pay).toBe(state);
  });

  it('such as a failure that passes on a re-run of its commit', async () => {
    const files = story({ pay: '✓✓✓✓✗✓✓✓✓✓' }, (hour) => (hour === 5 ? { commit: 'c4' } : {}));
    expect(statesOn(await metricsOf(files)).pay).toBe('flaky');
  });

  it('which an outage is not, though it passes on a re-run', async () => {
    const outage = 'Error: connect ECONNREFUSED 127.0.0.1:5432';
    const testsOf = (hour) =>
      times(40, (test) => (hour % 3 === 1 && test < 10 ? fail(`t${test}`, outage) : pass(`t${test}`)));
    const metrics = await metricsOf(runs(9, testsOf, (hour) => ({ commit: `c${Math.floor(hour / 3)}` })));
    expect([metrics.sum('tests_in_state', { state: 'flaky' }), metrics.sum('tests_in_state')]).toEqual([
      0, 40,
    ]);
  });

  it('nor a run that was cancelled', async () => {
    const metrics = await metricsOf(
      runs(
        3,
        (hour) => [pass('pay', hour === 1 ? { outcome: 'incomplete' } : {})],
        () => ({ commit: 'same' }),
      ),
    );
    expect(statesOn(metrics).pay).not.toBe('flaky');
  });

  it.each(['✓✓✓✓✓✗✗✗', '✗✗✗✓✓✓✓✓'])('and trials %s are one verdict of 5 in 8', async (marks) => {
    const metrics = await metricsOf(
      runFile(
        0,
        [...marks].map((mark, trial) =>
          mark === '✓' ? pass('pay', { trial }) : fail('pay', 'No', { trial }),
        ),
      ),
    );
    expect([
      statesOn(metrics).pay,
      metrics.sum('test_pass_ratio'),
      metrics.sum('test_failure_streak'),
    ]).toEqual(['flaky', 5 / 8, 0]);
    expect(metrics.sum('tests_total')).toBe(8);
  });

  it('and a case of one benchmark says nothing of its namesake in another', async () => {
    const fieldsOf = (hour) => ({ benchmark: { name: hour % 2 ? 'hard' : 'easy' } });
    const metrics = await metricsOf(
      runs(9, (hour) => [hour % 2 ? fail('case 1') : pass('case 1')], fieldsOf),
    );
    expect([statesOn(metrics)['case 1'], metrics.all('broken_tests')]).toEqual(['failing', []]);
  });

  it('and a version that fails beside one that passes is broken, whichever ran last', async () => {
    const testsOf = (hour) => {
      const agent = { name: 'support', version: hour > 1 && hour % 2 === 1 ? '8' : '7' };
      return [agent.version === '8' ? fail('refund', 'No', { agent }) : pass('refund', { agent })];
    };
    for (const count of [8, 9])
      expect(statesOn(await metricsOf(runs(count, testsOf))).refund).toBe('newly_broken');
  });
});

describeTrial('on seeded histories of 20 runs', () => {
  const stateOf = (failures) => {
    const executions = failures.map((hasFailed, runId) => ({
      runId,
      outcome: hasFailed ? 'failed' : 'passed',
      commit: `c${runId}`,
      setting: '',
    }));
    return judge(verdictsOf(executions), 20).state;
  };

  it.each([0.3, 0.4, 0.5, 0.6])(
    'at least 85 in 100 tests that fail by a chance of %f are flaky',
    (chance) => {
      const random = seededRandom(`flaky ${chance}`);
      const states = times(4000, () => stateOf(times(20, () => random() < chance)));
      const share = states.filter((state) => state === 'flaky').length / states.length;
      expect(share).toBeGreaterThanOrEqual(0.85);
    },
  );

  it('none is that was broken once or twice, wherever that fell', () => {
    const states = new Set();
    for (let a = 0; a <= 20; a++)
      for (let b = a; b <= 20; b++)
        for (let c = b; c <= 20; c++)
          for (let d = c; d <= 20; d++)
            states.add(stateOf(times(20, (run) => (run >= a && run < b) || (run >= c && run < d))));
    expect([...states].sort()).toEqual(['failing', 'fixed', 'newly_broken', 'passing']);
  });
});

describe('branches', () => {
  const branchOf = (hour) => (hour < 4 ? 'main' : ['breaks-pay', 'harmless'][hour % 2]);
  const files = (count) =>
    runs(
      count,
      (hour) => [branchOf(hour) === 'breaks-pay' ? fail('pay') : pass('pay')],
      (hour) => ({ branch: branchOf(hour) }),
    );

  it.each([
    [13, 'newly_broken'],
    [14, 'passing'],
  ])('are each judged against the default branch, and never pooled (%i runs)', async (count, state) => {
    const metrics = await metricsOf(files(count));
    expect([statesOn(metrics).pay, statesOn(metrics, { ref_kind: 'other' }).pay]).toEqual(['passing', state]);
    expect(metrics.all('broken_tests', { ref_kind: 'default' })).toEqual([]);
  });
});

describe('broken tests', () => {
  const brokenOn = (metrics) =>
    metrics
      .all('broken_failure_streak')
      .map(({ labels, value }) => [labels.tests, labels.first_commit, value]);

  it('stay a finding long after their last pass has left the windows, and across a restart', async () => {
    const files = Object.entries(story({ pay: '✓✓✓✓✓' + '✗'.repeat(45), never: '✗'.repeat(50) }));
    const service = await startService({ files: Object.fromEntries(files.slice(0, 48)) });
    for (const file of files.slice(48)) await service.land(Object.fromEntries([file]));
    expect(brokenOn(await service.metrics())).toEqual([['"pay"', 'c5', 45]]);
    expect(brokenOn(await (await service.restart()).metrics())).toEqual([['"pay"', 'c5', 45]]);
  });

  it('are grouped by cause and owner, and keep their cause through an outage', async () => {
    const outage = 'Error: connect ECONNREFUSED 127.0.0.1:5432';
    const button =
      "TimeoutError: locator.click: Timeout 500ms exceeded.\nCall log:\n  - waiting for getByRole('button', { name: 'Pay' })";
    const testsOf = (hour) =>
      times(12, (test) => {
        const fields = { owner: test < 2 ? 'payments' : 'web' };
        if (hour >= 5) return fail(`t${test}`, outage, fields);
        return hour >= 3 && test < 3 ? fail(`t${test}`, button, fields) : pass(`t${test}`, fields);
      });
    const service = await startService({ files: runs(5, testsOf) });
    const groups = async () =>
      (await service.metrics())
        .all('broken_tests')
        .map(({ labels, value }) => `${labels.cause} ${labels.owner} ${value}`);
    const before = await groups();
    expect(before.map((group) => group.slice(13)).sort()).toEqual(['payments 2', 'web 1']);
    await service.land({ ...runFile(5, testsOf(5)), ...runFile(6, testsOf(6)) });
    expect(await groups()).toEqual([...before, expect.stringMatching(/ web 9$/)]);
  });

  it('past the cap fold by owner, and the oldest keep their places', async () => {
    const metrics = await metricsOf(story({ old: '✓✓✗✗✗✗', newer: '✓✓✓✗✗✗', newest: '✓✓✓✓✗✗' }), {
      metrics: { label_value_limit: 1 },
    });
    expect(brokenOn(metrics)).toEqual([
      ['"old"', 'c2', 4],
      ['"newer", "newest"', 'c3', 3],
    ]);
    expect(metrics.sum('broken_tests', { cause: '__other__' })).toBe(2);
  });

  it('are no finding while they are quarantined, and one again afterwards', async () => {
    const quarantine = [{ pattern: 'pay', reason: 'The gateway is being moved', until: iso(T0 + 2 * DAY) }];
    const service = await startService({
      files: story({ pay: '✓✓✓✗✗' }),
      config: { quarantine },
      clock: manualClock(T0 + DAY),
    });
    expect([
      brokenOn(await service.metrics()),
      (await service.metrics()).sum('tests_total', { outcome: 'failed' }),
    ]).toEqual([[], 2]);
    await service.advance(DAY);
    expect(brokenOn(await service.metrics())).toEqual([['"pay"', 'c3', 2]]);
  });

  it("leave a user's own label of the same name as it is", async () => {
    const service = await startService({ files: story({ pay: '✓✓✗✗' }), watch: { labels: { owner: 'qa' } } });
    expect((await service.metrics()).all('broken_tests')).toMatchObject([
      { labels: { owner: 'qa', exported_owner: 'unspecified' } },
    ]);
  });
});

describe('a broken test keeps its alert', () => {
  const brokenOn = async (files) => {
    const { url } = await startService({ files });
    const [{ findings }] = (await (await fetch(`${url}/api/v1/suites`)).json()).suites;
    return findings.filter(({ alert }) => alert === 'TestrunTestNewlyBroken').length;
  };

  it('while its failures push the clean runs out of its window', async () => {
    const testAt = (hour) => (hour < 20 ? pass('pay', { flaky: hour >= 15 }) : fail('pay'));
    expect(await brokenOn(runs(35, (hour) => [testAt(hour)]))).toBe(1);
  });

  it('beside another version of it that is flaky', async () => {
    const testsAt = (hour) => [
      pass('pay', { agent: { name: 'pilot', version: '7' }, flaky: hour % 10 === 0 }),
      { ...(hour < 5 ? pass('pay') : fail('pay')), agent: { name: 'pilot', version: '8' } },
    ];
    expect(await brokenOn(runs(28, testsAt))).toBe(1);
  });

  it('when the other of two shards is run again and again on its commit', async () => {
    const [own, other] = ['own', 'other'].map((shard) => times(10, (index) => pass(`${shard} ${index}`)));
    const testsAt = (hour) =>
      hour >= 8 ? other : [...own, ...other].with(0, hour < 5 ? own[0] : fail('own 0'));
    expect(await brokenOn(runs(11, testsAt, (hour) => ({ commit: `c${Math.min(hour, 7)}` })))).toBe(1);
  });
});
