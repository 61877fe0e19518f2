import { describe, expect, it } from 'vitest';
import { filesOf } from '../support/files.js';
import { runEnding } from '../support/grafana-runs.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';

const NOW = Date.parse('2026-06-01T12:00:00Z');
const AGE = 'age_when_recorded';

const start = (...runs) => startService({ clock: manualClock(NOW), files: filesOf(runs) });

describe('counts by age when recorded', () => {
  it('split the headline counters, and say when the results of each age ran', async () => {
    const service = await start(
      runEnding('a', NOW - MINUTE, { failed: 1 }),
      runEnding('b', NOW - 20 * DAY, { failed: 2 }),
      runEnding('c', NOW - 25 * DAY),
      runEnding('d', NOW - 400 * DAY, { tests: 5 }),
    );
    const page = await service.metrics();
    expect(page.by(AGE, 'runs_by_age_total')).toEqual({ '0-1h': 1, '14d-30d': 2, '90d+': 1 });
    expect(page.by(AGE, 'tests_not_passed_by_age_total', { reason: 'timeout' })).toEqual({
      '0-1h': 1,
      '14d-30d': 2,
    });
    expect(page.sum('tests_by_age_total')).toBe(page.sum('tests_total'));
    expect(page.by('token_type', 'llm_tokens_by_age_total')).toEqual(
      page.by('token_type', 'llm_tokens_total'),
    );
    expect(page.sum('oldest_result_timestamp_seconds', { [AGE]: '14d-30d' })).toBe((NOW - 25 * DAY) / 1000);
    expect(page.sum('newest_result_timestamp_seconds', { [AGE]: '14d-30d' })).toBe((NOW - 20 * DAY) / 1000);
  });

  it('keep their age as time passes, and across a restart', async () => {
    const first = await start(runEnding('a', NOW - MINUTE));
    await first.advance(2 * DAY);
    const service = await first.restart();
    await service.land(runEnding('b', service.clock.now()).files);
    const page = await service.metrics();
    expect(page.by(AGE, 'runs_by_age_total')).toEqual({ '0-1h': 2 });
    expect(page.sum('oldest_result_timestamp_seconds')).toBe((NOW - MINUTE) / 1000);
    expect(page.sum('newest_result_timestamp_seconds')).toBe((NOW + 2 * DAY) / 1000);
  });

  it('take a result from a clock that runs ahead as ending when it was recorded', async () => {
    const page = await (await start(runEnding('a', NOW + 5 * HOUR))).metrics();
    expect(page.by(AGE, 'newest_result_timestamp_seconds')).toEqual({ '0-1h': NOW / 1000 });
  });

  it('follow a label that was folded, without folding it again', async () => {
    const runs = ['one', 'two', 'three'].map((reason, index) =>
      runEnding(reason, NOW - index * DAY, { failed: 1, reason }),
    );
    const config = { metrics: { label_value_limit: 2 } };
    const page = await (
      await startService({ clock: manualClock(NOW), files: filesOf(runs), config })
    ).metrics();
    expect(page.by('reason', 'tests_not_passed_by_age_total')).toEqual(
      page.by('reason', 'tests_not_passed_total'),
    );
    expect(page.sum('tests_not_passed_by_age_total', { reason: '__other__' })).toBe(1);
  });
});

describe('a new series', () => {
  const started = async (service) =>
    (await service.metrics()).by('outcome', 'resumed_from', { counter: 'tests_by_age' });

  it('says for an hour that it rose from zero, if its results are fresh', async () => {
    const service = await start(runEnding('a', NOW - MINUTE), runEnding('b', NOW - DAY, { failed: 1 }));
    expect(await started(service)).toEqual({ passed: 0 });
    await service.advance(2 * HOUR);
    expect(await started(service)).toEqual({});
    await service.land(runEnding('c', service.clock.now(), { failed: 1 }).files);
    expect(await started(service)).toEqual({ failed: 0 });
  });

  it('says so for the same hour across a restart', async () => {
    const first = await start(runEnding('a', NOW - MINUTE));
    await first.advance(50 * MINUTE);
    const second = await first.restart();
    expect(await started(second)).toEqual({ passed: 0 });
    await second.advance(11 * MINUTE);
    expect(await started(second)).toEqual({});
  });
});

describe('a suite that returns after it was idle', () => {
  const resumed = async (service) =>
    (await service.metrics()).by('outcome', 'resumed_from', { counter: 'tests' });

  it('says for a day what its counters held when it left', async () => {
    const service = await start(runEnding('a', NOW - MINUTE, { failed: 1 }));
    const runAfter = async (name, ms) => {
      await service.advance(ms);
      await service.land(runEnding(name, service.clock.now()).files);
      return resumed(service);
    };
    expect(await runAfter('b', 29 * DAY)).toEqual({});
    expect(await runAfter('c', 45 * DAY)).toMatchObject({ passed: 7, failed: 1 });
    expect(await runAfter('d', HOUR)).toMatchObject({ passed: 7, failed: 1 });
    expect(await runAfter('e', DAY)).toEqual({});
  });

  it('says so too if it returned while the exporter was stopped', async () => {
    const first = await start(runEnding('a', NOW - MINUTE));
    await first.stop();
    first.clock.advance(45 * DAY);
    const service = await first.restart({ files: runEnding('b', first.clock.now()).files });
    expect(await resumed(service)).toMatchObject({ passed: 4 });
  });
});
