/** A start shows each suite's stored report, where reading its runs again could take many seconds. */
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { RunCache } from '../../src/history/runs/run-cache.js';
import { runCli } from '../support/cli.js';
import { PROJECT } from '../support/files.js';
import { DAY, HOUR, manualClock, startService } from '../support/service.js';
import { pilotReport, pilotTest, T0 } from '../support/testpilot.js';

/** Its test passes at hour 0, and fails from then on. */
const runAt = (hour) => ({
  [`run-${hour}/report.json`]: pilotReport(`r${hour}`, [
    pilotTest('pays', { at: T0 + hour * HOUR, status: hour > 0 ? 3 : 2 }),
  ]),
});
const start = (options) =>
  startService({
    clock: manualClock(T0 + DAY),
    files: { ...runAt(0), ...runAt(1), ...runAt(2) },
    ...options,
  });
const reportsOf = (service) => service.pipeline.context.reports.all();
const brokenIn = async (service) => (await service.metrics()).sum('broken_tests') ?? 0;

function watchReads() {
  const spy = vi.spyOn(RunCache.prototype, 'digestOf');
  onTestFinished(() => spy.mockRestore());
  return spy;
}

it('is the same after a restart, for every kind of suite, and no run is read', async () => {
  const service = await startService({
    dir: join(PROJECT, 'examples'),
    watch: { path_pattern: '{suite}/**' },
  });
  const before = reportsOf(service);
  const reads = watchReads();
  expect(before.length).toBeGreaterThan(3);
  expect(reportsOf(await service.restart())).toStrictEqual(before);
  expect(reads).not.toHaveBeenCalled();
});

it('is not used once a run has been stored after it, as before a crash', async () => {
  const service = await start();
  vi.spyOn(service.pipeline.context.reports, 'store').mockResolvedValue();
  await service.land(runAt(3));
  expect(reportsOf(await service.restart())[0].runs).toHaveLength(4);
});

it('is not used with other settings, or once its quarantine has ended', async () => {
  const config = { quarantine: [{ pattern: 'Test pays', until: '2026-03-05', reason: 'being mended' }] };
  let service = await start();
  expect(await brokenIn(service)).toBe(1);
  service = await service.restart({ config });
  expect(await brokenIn(service)).toBe(0);
  await service.stop();
  service.clock.advance(4 * DAY);
  expect(await brokenIn(await service.restart())).toBe(1);
});

it('is dropped by an admin action, which may have removed what it quotes', async () => {
  const service = await start();
  await service.stop();
  expect((await runCli(['admin', 'redact', '--state-dir', join(service.home, 'state')])).code).toBe(0);
  const reads = watchReads();
  await service.restart();
  expect(reads).toHaveBeenCalled();
});
