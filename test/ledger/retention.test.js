import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { countersOn, fail, pass, runFile, statesOn } from '../history/support.js';
import { startReading } from '../server/api-client.js';
import { tempDir } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';
import { T0 } from '../support/testpilot.js';
import { trial } from '../support/trials.js';

const steps = (outcome) => [{ name: 'Pay', outcome, explanation: 'x'.repeat(2000) }];
const testsOf = (day, others = 0) => [
  day < 3 ? pass('pay', { steps: steps('passed') }) : fail('pay', undefined, { steps: steps('failed') }),
  ...Array.from({ length: others }, (_, index) => pass(`t${index}`, { steps: steps('passed') })),
];
const days = (count, others) =>
  Object.assign({}, ...Array.from({ length: count }, (_, day) => runFile(24 * day, testsOf(day, others))));
const idle = { metrics: { idle_after: '999d' } };

async function finishRetention(service) {
  await service.advance(HOUR);
  await expect.poll(() => service.ledger.db.count('pragma_freelist_count WHERE freelist_count > 0')).toBe(0);
}

it("retention keeps each case's last pass in full, until it passes again", async () => {
  const service = await startReading({ files: days(5), clock: manualClock(T0 + 5 * DAY), config: idle });
  const withSteps = () =>
    service.ledger.runs
      .all()
      .filter((run) => service.ledger.readRun(run).tests[0].steps)
      .map(({ commit }) => commit);
  await service.advance(31 * DAY);
  expect(withSteps()).toEqual(['c48']);
  await service.land(runFile(24 * 35, testsOf(35)));
  expect(
    (await service.api(`tests/${(await service.newest()).tests[0].key}/diff`)).firstDifference,
  ).toMatchObject({ step: 'Pay' });
  await service.land(runFile(24 * 35 + 1, testsOf(0)));
  await service.advance(HOUR);
  expect(withSteps()).toEqual(['c840', 'c841']);
});

describe('history_retention', () => {
  trial(
    'frees disk, keeps totals and since when a test has failed, and lets no file count again',
    async () => {
      const first = await startService({ files: days(20, 100), clock: manualClock(T0 + 20 * DAY) });
      const before = await first.metrics();
      await first.stop();
      const size = () => statSync(join(first.home, 'state', 'ledger.db')).size;
      const full = size();

      const service = await startReading({
        home: first.home,
        clock: first.clock,
        config: { history_retention: '3d' },
      });
      await expect.poll(async () => (await service.api('runs')).total).toBe(3);
      await finishRetention(service);
      await expect.poll(size).toBeLessThan(full / 3);
      const after = await service.metrics();
      expect(countersOn(after)).toEqual(countersOn(before));
      expect(after.all('broken_failure_streak')).toMatchObject([
        { labels: { first_commit: 'c72', last_pass_commit: 'c48' } },
      ]);

      const restarted = await service.restart({ watch: { formats: ['testrun'] } });
      await restarted.land({ 'copy.json': days(1, 100)['run-0.json'] });
      expect(countersOn(await restarted.metrics())).toEqual(countersOn(before));
      expect(restarted.ledger.runs.all()).toHaveLength(2);
    },
  );

  it('keeps the newest run of a suite that has stopped, so that it stays overdue', async () => {
    const service = await startService({
      files: days(3),
      clock: manualClock(T0 + 90 * DAY),
      config: { history_retention: '3d' },
    });
    await service.advance(HOUR);
    expect(service.ledger.runs.all().map(({ commit }) => commit)).toEqual(['c48']);
    expect((await service.metrics()).sum('last_run_timestamp_seconds')).toBeCloseTo((T0 + 2 * DAY) / 1000, 0);
  });

  it('waits for spans that have yet to be sent', async () => {
    const receiver = await startReceiver({ answer: () => ({ status: 503 }) });
    const service = await startService({
      files: days(3),
      env: receiver.env,
      clock: manualClock(T0 + 90 * DAY),
      config: { history_retention: '3d' },
    });
    await service.advance(HOUR);
    expect(service.ledger.runs.all()).toHaveLength(3);
  });
});

describe('a wrong clock', () => {
  const lastOf = async (service) => {
    const metrics = await service.metrics();
    return [
      metrics.all('last_run_info')[0].labels.commit,
      (metrics.sum('last_run_timestamp_seconds') * 1000 - T0) / HOUR,
    ];
  };

  it("of the exporter's own, once it is put right, leaves no run the last and stops no retention", async () => {
    const service = await startService({
      files: runFile(0, testsOf(0)),
      clock: manualClock(T0 + HOUR),
      config: idle,
    });
    service.clock.advance(365 * DAY);
    await service.land(runFile(365 * 24, testsOf(5)));
    await service.advance(-365 * DAY);
    expect(service.warnings()).toEqual([expect.stringContaining('clock has gone back')]);
    expect(await lastOf(service)).toEqual(['c8760', expect.closeTo(1, 1)]);

    await service.advance(2 * HOUR);
    await service.land(runFile(2, testsOf(5)));
    expect(await lastOf(service)).toEqual(['c2', expect.closeTo(2, 1)]);
    await service.advance(31 * DAY);
    expect(service.ledger.db.count('details')).toBe(1);
    expect(
      (await service.metrics()).sum('newest_result_timestamp_seconds', { age_when_recorded: '0-1h' }),
    ).toBeLessThan((T0 + DAY) / 1000);
  });

  it('of a runner that is 20 hours ahead is warned of, and its run is the last only until the next', async () => {
    const service = await startService({ dir: tempDir(), clock: manualClock(T0) });
    await service.land(runFile(20, [fail('pay')]));
    expect(service.warnings()).toEqual([expect.stringMatching(/20 h 0 min in the future/)]);
    await service.advance(HOUR + MINUTE);
    await service.land(runFile(1, [pass('pay')]));
    expect([(await lastOf(service))[0], statesOn(await service.metrics())]).toEqual(['c1', { pay: 'fixed' }]);
  });
});
