import { describe, expect, it } from 'vitest';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { DAY, HOUR, manualClock } from '../support/service.js';
import { runAt, startReading } from './api-client.js';

const alertsOf = ({ findings }) => findings.map(({ alert, severity }) => `${severity} ${alert}`);
const runOf = (hour, outcome, fields) => runAt(hour, [{ name: 'pay', outcome }], fields);

describe('findings', () => {
  it('rank the suites before they are paged', async () => {
    const healthy = Array.from({ length: 52 }, (_, index) => [`a${index}/1.json`, runOf(1, 'passed')]);
    const broken = ['passed', 'failed', 'failed'].map((outcome, hour) => [
      `z/${hour}.json`,
      runOf(hour, outcome),
    ]);
    const { api, text } = await startReading({
      files: Object.fromEntries([...healthy, ...broken]),
      watch: { path_pattern: '{suite}/**' },
    });
    const { total, suites } = await api('suites');
    expect([total, suites[0].suite, alertsOf(suites[1])]).toEqual([53, 'z', []]);
    expect(await text('/')).toMatch(
      /Overview z testrun .{0,40} warning &quot;pay&quot; is broken, with 2 failures in a row/,
    );
  });

  it('call a suite overdue as time passes, until it runs again', async () => {
    const service = await startReading({
      files: { 'a.json': runOf(99, 'passed') },
      watch: { expected_interval: '2h' },
    });
    const alerts = async () => alertsOf((await service.api('suites')).suites[0]);
    expect(await alerts()).toEqual([]);
    await service.advance(3 * HOUR);
    expect(await alerts()).toEqual(['warning TestrunRunsOverdue']);
    expect(await service.text('/')).toContain('the next was expected by 2026-03-06 07:01 UTC');
    await service.land({ 'b.json': runOf(102, 'passed') });
    expect(await alerts()).toEqual([]);
  });

  it('judge unmute, the unsafe direction, also where the scenario does not target it', async () => {
    const { api, text } = await startReading({
      files: sweepFiles({ 'empty-1min': [{ inRoi: 0, expectedMute: 0, over: 240 }] }),
      clock: manualClock(SWEEP_START + DAY),
    });
    expect(alertsOf((await api('suites')).suites[0])[0]).toBe('critical TestrunUnmuteIncorrect');
    expect(await text('/')).toContain('Unmute correct unsafe direction 60% ✕ under 95%');
  });

  it("name the step that lost its cache on the suite's page, though every test passes", async () => {
    const testsAt = (hour) =>
      Array.from({ length: 10 }, (_, index) => ({
        name: `t${index}`,
        outcome: 'passed',
        steps: ['Sign in', 'a', 'b', 'c', 'd', 'e'].map((name) => ({
          name,
          outcome: 'passed',
          cache:
            name === 'Sign in' && hour >= 10
              ? { result: 'unused', status: 'unused_element_is_missing' }
              : { result: 'replayed' },
        })),
      }));
    const files = Object.fromEntries(
      Array.from({ length: 15 }, (_, hour) => [`${hour}.json`, runAt(hour, testsAt(hour))]),
    );
    const page = await (await startReading({ files })).text('/suites/shop');
    expect(page).toMatch(/Findings warning The replay ratio went from 100% to 83.3%.*TestrunCacheHitDecline/);
    expect(page).toMatch(
      /Steps that lost their cache .* Sign in t.* 10 element is missing 2026-03-02 12:00 UTC/,
    );
  });
});
