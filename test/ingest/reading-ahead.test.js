/** Files are read before their turn, and stored later still. Much can happen in between. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { FileQueue } from '../../src/ingest/reading/file-queue.js';
import { FileReader } from '../../src/ingest/reading/file-reader.js';
import { HOLD_POLICIES, Round } from '../../src/ingest/reading/round.js';
import { tempDir, writeTree } from '../support/files.js';
import { HOUR, manualClock, MINUTE, startService } from '../support/service.js';
import { iso, pilotReport, pilotTest, T0 } from '../support/testpilot.js';

/** Holds back the first answer of the reader that `isAwaited`, until `meanwhile` is done. */
function afterReading(isAwaited, meanwhile) {
  const real = FileReader.prototype.read;
  let isSpent = false;
  const spy = vi.spyOn(FileReader.prototype, 'read').mockImplementation(async function (...given) {
    const readings = await real.apply(this, given);
    if (isSpent || !readings.some(isAwaited)) return readings;
    isSpent = true;
    await meanwhile();
    return readings;
  });
  onTestFinished(() => spy.mockRestore());
  return () => isSpent;
}

const notice = (service) => service.pipeline.sources[0].watcher.sweep();
const testsIn = async (service) => (await service.metrics()).sum('tests_total');

it('reads again a file that changes after it was read', async () => {
  const service = await startService();
  const report = (...names) => ({
    'run/report.json': pilotReport(
      'run',
      names.map((name) => pilotTest(name)),
    ),
  });
  const wasHeld = afterReading(
    (reading) => reading?.reports?.length > 0,
    () => notice(service, writeTree(service.dir, report('a', 'b'))),
  );
  await service.land(report('a'));
  expect([wasHeld(), await testsIn(service)]).toEqual([true, 2]);
});

it("leaves a file in the queue that changes after another's reading has accounted for it", async () => {
  const queue = Object.assign(new FileQueue(), { root: '/results' });
  for (const path of ['report', 'kept', 'changed']) queue.add(path, 'first', 0);
  const claims = ['/results/kept', '/results/changed'];
  const reader = {
    glance: async () => [],
    async read() {
      queue.add('changed', 'second', 0);
      return [{ kind: 'read', path: '/results/report', claims, problems: [], reports: [] }];
    },
    rest() {},
  };
  for await (const [{ files }] of new Round({ queue, reader, now: () => 0 }, HOLD_POLICIES.once).groups())
    queue.finish(files);
  expect(queue.all()).toMatchObject([{ path: 'changed', signature: 'second' }]);
});

it('does not report a broken file that has gone since it was read', async () => {
  const service = await startService({ dir: tempDir() });
  const wasHeld = afterReading(
    (reading) => reading?.problems?.length > 0,
    () => notice(service, rmSync(join(service.dir, 'TEST-cut.xml'))),
  );
  await service.land({ 'TEST-cut.xml': '<testsuite><testcase' });
  await service.advance(HOUR);
  expect([wasHeld(), service.warnings()]).toEqual([true, []]);
});

it('stores and shows a push while files are being read', async () => {
  const service = await startService({
    clock: manualClock(T0 + MINUTE),
    env: { TESTRUN_PUSH_TOKEN: 'token-1' },
  });
  let shown;
  afterReading(Boolean, async () => {
    await fetch(`${service.url}/api/v1/runs?suite=pushed`, {
      method: 'POST',
      headers: { authorization: 'Bearer token-1' },
      body: JSON.stringify({ testrun: 1, tests: [{ name: 'pays', outcome: 'passed', startTime: iso(T0) }] }),
    });
    shown = (await service.metrics()).by('suite', 'tests_total');
  });
  await service.land({ 'run/report.json': pilotReport('run', [pilotTest('a')]) });
  expect(shown).toEqual({ pushed: 1 });
  expect(await testsIn(service)).toBe(2);
});
