import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ALLURE_START, allureContainer, allureFiles, allureResult as result } from '../support/allure.js';
import { HOUR, manualClock, MINUTE, SECOND, startService } from '../support/service.js';
import { casesToTry } from '../support/trials.js';
import { ALLURE, counted } from './support/written.js';

const FAILED = { status: 'failed' };
const start = (options) => startService({ clock: manualClock(ALLURE_START + 5 * SECOND), ...options });
const flakyIn = (service) => service.ledger.runs.all().map(({ summary }) => summary.flaky);
const failedSpansIn = (service) =>
  service.spans().filter(({ attributes }) => attributes['test.case.result.status'] === 'fail');

async function landEach(service, results) {
  for (const each of results) await service.land(allureFiles([each]));
}

it('a retry that lands after its failure is one flaky pass, also across a restart', async () => {
  let service = await start();
  await landEach(service, [result('a', 0), result('b', 100, FAILED)]);
  expect(await counted(service)).toEqual({ runs: {}, tests: { passed: 1 } });
  service = await service.restart();
  await landEach(service, [result('b', 1500)]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { passed: 1 }, tests: { passed: 2 } });
  expect(flakyIn(service)).toEqual([1]);
});

it('a failure that is never retried is recorded, with its attachment, when its run closes', async () => {
  const service = await start({ watch: { run_timeout: '5s' } });
  const attachments = [{ source: 'shot-attachment.png' }];
  await landEach(service, [result('a', 0), result('b', 100, { ...FAILED, attachments })]);
  await service.advance(MINUTE);
  expect(await counted(service)).toEqual({ runs: { failed: 1 }, tests: { passed: 1, failed: 1 } });
  const failure = service.ledger.tests.select('').at(-1);
  expect(failure).toMatchObject({ root: service.dir, figures: { reason: 'assertion' } });
  expect(failedSpansIn(service)).toMatchObject([{ attributes: { 'testrun.test.state': 'failing' } }]);
});

it('a failure or a retry that comes after the run has closed counts once', async () => {
  const service = await start({ watch: { run_timeout: '5s' } });
  await landEach(service, [result('a', 0, FAILED)]);
  await service.advance(MINUTE);
  await landEach(service, [result('a', 150), result('b', 300, FAILED)]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { failed: 1 }, tests: { failed: 2 } });
  expect(failedSpansIn(service)).toHaveLength(2);
  expect(service.ledger.runs.all()).toMatchObject([
    { summary: { flaky: 1, tests: { passed: 1, failed: 1 } } },
  ]);
});

it('a pass that fails when its group is retried fails the run', async () => {
  const service = await start();
  const parameters = [{ name: 'Retry', value: '1', excluded: true }];
  await landEach(service, [result('a', 0), result('a', 2000, { ...FAILED, parameters })]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { failed: 1 }, tests: { passed: 1 } });
});

it('the next run is not taken for a retry, nor its failure for the last run', async () => {
  const service = await start({ clock: manualClock(ALLURE_START + MINUTE) });
  await landEach(service, [result('a', 0, FAILED), result('b', 100)]);
  await landEach(service, [result('a', 20_000), result('new', 20_100, FAILED), result('b', 20_200)]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { failed: 2 }, tests: { passed: 3, failed: 2 } });
  expect(flakyIn(service)).toEqual([0, 0]);
});

it('a folder that is emptied before the next run holds no retry', async () => {
  const service = await start({ clock: manualClock(ALLURE_START + MINUTE) });
  await landEach(service, [result('a', 0, FAILED)]);
  rmSync(join(service.dir, 'allure-results'), { recursive: true });
  await landEach(service, [result('a', 20_000)]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { failed: 1, passed: 1 }, tests: { passed: 1, failed: 1 } });
});

it('a teardown that breaks after its tests were recorded is no pass', async () => {
  const service = await start();
  const results = Array.from({ length: 10 }, (_, n) => result(`t${n}`, n * 100));
  await service.land(allureFiles(results));
  await landEach(service, [allureContainer(results, { afters: [{ name: 'database', status: 'broken' }] })]);
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { errored: 1 }, tests: { passed: 10 } });
});

it('a result that grows is read when it is whole', async () => {
  const service = await start();
  const [[path, whole]] = Object.entries(allureFiles([result('b', 100)]));
  await service.land({ ...allureFiles([result('a', 0)]), [path]: JSON.stringify(whole).slice(0, 60) });
  await service.land({ [path]: whole });
  await service.advance(HOUR);
  expect(await counted(service)).toEqual({ runs: { passed: 1 }, tests: { passed: 2 } });
  expect(service.pipeline.status().unreadable).toEqual([]);
});

it('a folder of many runs counts each once, when it is copied and when its oldest files go', async () => {
  const results = [0, 1, 2].flatMap((night) => [
    result('a', night * 24 * HOUR),
    result('b', night * 24 * HOUR + 100, night === 1 ? FAILED : {}),
  ]);
  const service = await start({ files: allureFiles(results), clock: manualClock(ALLURE_START + 72 * HOUR) });
  const expected = { runs: { passed: 2, failed: 1 }, tests: { passed: 5, failed: 1 } };
  expect(await counted(service)).toEqual(expected);
  await service.land({ ...allureFiles(results, 'copy'), ...allureFiles(results.slice(3), 'trimmed') });
  await service.advance(HOUR);
  expect(await counted(service)).toEqual(expected);
});

it('the files of a run give the same counts in any order', async () => {
  const entries = Object.entries(ALLURE);
  for (const order of fc.sample(fc.shuffledSubarray(entries, { minLength: entries.length }), {
    seed: 3,
    numRuns: casesToTry(8),
  })) {
    const service = await start({ clock: manualClock(Date.parse('2026-11-19T13:48:30Z')) });
    for (const entry of order) await service.land(Object.fromEntries([entry]));
    await service.advance(HOUR);
    expect(await counted(service)).toEqual({
      runs: { failed: 1 },
      tests: { passed: 2, failed: 1, skipped: 1 },
    });
    expect(flakyIn(service)).toEqual([1]);
    await service.stop();
  }
}, 60_000);
