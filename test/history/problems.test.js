import { describe, expect, it } from 'vitest';
import { startReading } from '../server/api-client.js';
import { SWEEP_START } from '../support/halos.js';
import { times } from '../support/lists.js';
import { DAY, HOUR, manualClock } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';
import { HEALTHY_CLIPS, sweepOn } from './stories.js';
import { fail, pass, runFile, story } from './support.js';

const runs = (count, make) => Object.assign({}, ...times(count, make));
const since = (first, lastGood) => ({ first_commit: first, last_good_commit: lastGood });

async function startsIn(service, problem) {
  const all = (await service.metrics()).all('problem_start_timestamp_seconds', { problem });
  return all.map(({ labels, value }) => ({ last_good_commit: undefined, ...labels, value }));
}

const startsAfter = async (problem, files, config) =>
  startsIn(await startReading({ files, config }), problem);

describe('newly flaky tests', () => {
  it('date from the first failure of the oldest, and leave out those that were flaky before', async () => {
    const files = story({ old: '✗✓✗✓✗✓✓✓✓✓✓✓', map: '✓✓✓✓✓✓✗✓✗✓✗✓', pay: '✓✓✓✓✓✓✓✗✓✗✓✗' });
    expect(await startsAfter('flaky_tests', files)).toMatchObject([
      {
        ...since('c6', 'c5'),
        tests: '"map", "pay"',
        main_cause: expect.stringContaining('map is wrong'),
        value: (T0 + 6 * HOUR) / 1000,
      },
    ]);
  });

  it('date from a retry and not from an earlier breakage, and name the step of the failed attempt', async () => {
    const retried = (hour) => {
      const explanation = 'Error: the map is empty';
      const steps = [{ name: 'See the map', outcome: 'failed', explanation }];
      const attempt = { outcome: 'failed', startTime: iso(T0 + hour * HOUR - 100), explanation, steps };
      return pass('map', { flaky: true, otherAttempts: [attempt] });
    };
    const testOf = (hour) => (hour >= 8 ? retried(hour) : hour === 2 ? fail('map') : pass('map'));
    const service = await startReading({ files: runs(10, (hour) => runFile(hour, [testOf(hour)])) });
    const [start] = await startsIn(service, 'flaky_tests');
    expect(start).toMatchObject({ ...since('c8', 'c7'), step: 'See the map' });
    expect(start.main_cause).toContain('the map is empty');
    expect(service.spans().find(({ spanId }) => spanId === start.span_id).name).toMatch(/attempt 1/i);
  });

  it('are not those that are quarantined', async () => {
    const quarantine = [{ pattern: 'map', reason: 'known', until: '2099-01-01' }];
    expect(await startsAfter('flaky_tests', story({ map: '✓✓✓✓✓✓✗✓✗✓✗✓' }), { quarantine })).toEqual([]);
  });
});

it.each([
  ['..x.xxx', [since('c4', 'c3')]],
  ['xx', [since('c0', undefined)]],
  ['.xx.', []],
])('runs that stop early as in %s date from the first in a row', async (marks, expected) => {
  const fieldsOf = (hour) => (marks[hour] === 'x' ? { stoppedEarly: 'health_check' } : {});
  const files = runs(marks.length, (hour) => runFile(hour, [pass('pay')], fieldsOf(hour)));
  expect(await startsAfter('stopped_early', files)).toMatchObject(expected);
});

describe('a high share', () => {
  const windows = { metrics: { windows: { recent: 2, baseline: 3 } } };
  const blockedRuns = (counts) =>
    runs(counts.length, (hour) =>
      runFile(
        hour,
        times(10, (index) =>
          pass(
            `t${index}`,
            index < counts[hour] && { outcome: 'blocked', reason: index ? 'captcha' : 'login' },
          ),
        ),
      ),
    );

  it.each([
    ['its rise, also once that has left the windows', [0, 0, 5, 5, 5, 5, 5, 5, 5], since('c2', 'c1')],
    ['where it began to alert, if it rose by little', [2, 2, 3, 3, 3], since('c2', 'c1')],
    ['the first run, if it was always so', [5, 5, 5], since('c0', undefined)],
  ])('of blocked tests dates from %s', async (_, counts, expected) => {
    expect(await startsAfter('blocked', blockedRuns(counts), windows)).toMatchObject([
      { ...expected, main_cause: 'captcha', tests: '"t1"' },
    ]);
  });

  it('of fallbacks names the step that has most', async () => {
    const step = (name, result) => ({ name, outcome: 'passed', cache: { result } });
    const tests = times(4, (index) =>
      pass(`t${index}`, {
        steps: [
          step('Open', index ? 'unused' : 'fallback'),
          step('Sign in', index < 3 ? 'fallback' : 'replayed'),
        ],
      }),
    );
    const service = await startReading({ files: runs(2, (hour) => runFile(hour, tests)) });
    expect(await startsIn(service, 'cache_fallback')).toMatchObject([
      { step: 'Sign in', first_commit: 'c0' },
    ]);
    expect(await startsIn(service, 'cache_unused')).toMatchObject([{ step: 'Open' }]);
  });
});

it.each([
  ['.d.dd', [since('c0de003', 'c0de002')], []],
  ['.gdg', [], [since('c0de001', 'c0de000')]],
  ['dg.', [], []],
])('a rig that is dead or has gaps as in %s dates from the first in a row', async (marks, dead, gaps) => {
  const files = runs(marks.length, (night) =>
    sweepOn(night, HEALTHY_CLIPS, { isDead: marks[night] === 'd', hasGaps: marks[night] === 'g' }),
  );
  const service = await startReading({ files, clock: manualClock(SWEEP_START + 10 * DAY) });
  const inFast = (starts) => starts.map((start) => ({ ...start, scenario: 'fast' }));
  expect(await startsIn(service, 'scenario_untrusted')).toMatchObject(inFast(dead));
  expect(await startsIn(service, 'scenario_degraded')).toMatchObject(inFast(gaps));
});
