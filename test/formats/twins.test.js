/** One run that two writers reported counts once, whichever comes first. */
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ALLURE_START, allureFiles, allureResult } from '../support/allure.js';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite, surefireClass } from '../support/junit.js';
import { robotOutput, robotSuite, robotTest } from '../support/robot.js';
import { HOUR, manualClock, MINUTE, startService } from '../support/service.js';
import { trxReport, trxResult } from '../support/trx.js';
import { ALLURE, ALLURE_COPIES, counted, CUCUMBER_COPIES, MESSAGES, only } from './support/written.js';

const JUNIT_OF_CUCUMBER = only(CUCUMBER_COPIES, 'junit.xml');
const JUNIT_OF_PAYS = {
  'junit.xml': junitReport(
    junitSuite(junitCase('Pays', { time: 0.5 }), { time: 10, timestamp: '2026-11-02T02:00:00Z' }),
  ),
};
const ROBOT = { 'output.xml': robotOutput(robotSuite('Cart', robotTest('Pays', [], { took: 0.5 }))) };
const under = (directory, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${directory}/${path}`, text]));

async function settled(service) {
  await service.advance(MINUTE);
  await service.advance(HOUR);
  return counted(service, 'format');
}

describe.each([
  ['allure', 'junit', ALLURE, only(ALLURE_COPIES, 'junit.xml'), 4],
  ['allure', 'ctrf', ALLURE, only(ALLURE_COPIES, 'ctrf.json'), 4],
  ['allure', 'playwright', ALLURE, only(ALLURE_COPIES, 'playwright.json'), 4],
  ['cucumber', 'junit', MESSAGES, JUNIT_OF_CUCUMBER, 5],
  ['cucumber', 'junit', only(CUCUMBER_COPIES, 'cucumber.json'), JUNIT_OF_CUCUMBER, 5],
  ['cucumber', 'cucumber', MESSAGES, only(CUCUMBER_COPIES, 'cucumber.json'), 5],
  ['robot', 'junit', ROBOT, JUNIT_OF_PAYS, 1],
  ['trx', 'junit', { 'a.trx': trxReport([trxResult('Pays')]) }, JUNIT_OF_PAYS, 1],
])('%s and its %s copy (%#)', (richFormat, poorFormat, rich, poor, tests) => {
  const once = (format) => ({ runs: { [format]: 1 }, tests: { [format]: tests } });
  const start = (options) =>
    startService({
      clock: manualClock(Date.now() + 5000),
      ...options,
      watch: { timezone: 'UTC', ...options?.watch },
    });

  it('count as the richer when they come together', async () => {
    const service = await start();
    await service.land({ ...poor, ...rich });
    expect(await settled(service)).toEqual(once(richFormat));
  });

  it('count once when the richer comes late, or the poorer lies elsewhere', async () => {
    for (const [first, second, format] of [
      [poor, rich, poorFormat],
      [rich, poor, richFormat],
    ]) {
      const service = await start();
      await service.land(under('a/b/c', first));
      await service.land(under('d/e/f', second));
      expect(await settled(service)).toEqual(once(format));
    }
  });

  if (poorFormat === richFormat) return;

  it.each(['stays', 'has gone'])(
    'do not count again when the richer begins to be read and the poorer %s',
    async (fate) => {
      const before = await start({ files: { ...poor, ...rich }, watch: { formats: [poorFormat] } });
      expect(await settled(before)).toEqual(once(poorFormat));
      if (fate === 'has gone') rmSync(join(before.dir, Object.keys(poor)[0]));
      const after = await before.restart({ watch: { timezone: 'UTC' } });
      expect(await settled(after)).toEqual(once(poorFormat));
      await after.land(under('x/y/z', rich));
      expect(await settled(after)).toEqual(once(poorFormat));
    },
  );
});

describe('a JUnit run that was recorded', () => {
  const timestamp = new Date(ALLURE_START).toISOString();
  const junitOf = (cases, attributes) =>
    junitReport(junitSuite(cases, { timestamp, time: 3, ...attributes }));
  const junit = { 'junit.xml': junitOf([junitCase('test_adds[1-2]'), junitCase('test_pays')]) };
  const resultsAt = (at) => [
    allureResult('Adds an item', at, { fullName: 'tests.test_cart#test_adds' }),
    allureResult('test_pays', at + 100),
  ];

  async function after(files, results, watch) {
    const service = await startService({ files, watch });
    await service.land(results);
    return (await settled(service)).tests;
  }

  it('stands for tests that have titles of their own', async () => {
    expect(await after(junit, allureFiles(resultsAt(500)))).toEqual({ junit: 2 });
  });

  it('does not stand for the next run, for other tests, or for a failure that it lacks', async () => {
    expect(await after(junit, allureFiles(resultsAt(6000)))).toEqual({ junit: 2, allure: 2 });
    expect(await after(junit, allureFiles([allureResult('searches', 0)]))).toEqual({ junit: 2, allure: 1 });
    expect(await after(junit, allureFiles([allureResult('test_pays', 0, { status: 'failed' })]))).toEqual({
      junit: 2,
      allure: 1,
    });
  });

  it('does not stand for a job with other labels', async () => {
    const results = allureFiles(resultsAt(500), 'mac');
    expect(await after(under('linux', junit), results, { path_pattern: '{os}' })).toEqual({
      junit: 2,
      allure: 2,
    });
  });

  it('is found by when it was written, if its time has no zone', async () => {
    const home = tempDir();
    const local = { 'junit.xml': junitOf([junitCase('test_pays')], { timestamp: '2026-11-02T07:30:00' }) };
    const writtenAt = new Date(ALLURE_START + 3100);
    utimesSync(join(writeTree(join(home, 'results'), local), 'junit.xml'), writtenAt, writtenAt);
    const service = await startService({ home, watch: { timezone: 'UTC' } });
    await service.land(allureFiles([allureResult('test_pays', 500)]));
    expect((await settled(service)).tests).toEqual({ junit: 1 });
  });

  it('with no time stands for one run that came with it, and not for the next', async () => {
    const service = await startService({ files: { 'TEST-Cart.xml': surefireClass('Cart') } });
    await service.land(allureFiles([allureResult('works', 0)]));
    await service.land(allureFiles([allureResult('works', HOUR)]));
    expect((await settled(service)).tests).toEqual({ junit: 1, allure: 1 });
  });
});
