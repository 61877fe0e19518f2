import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runAt, startReading } from '../server/api-client.js';
import { writeTree } from '../support/files.js';
import { manualClock, SECOND } from '../support/service.js';

const TOKEN = 'push-token-1';
const test = (name, outcome = 'passed') => ({ name, outcome, key: name });
const shard = (name, tests, fields) =>
  runAt(0, tests, { id: undefined, runId: '7', shard: { name }, ...fields });
const outcomesOn = async (service) => (await service.api('runs')).runs.map(({ outcome }) => outcome);

async function landOld(service, name, document) {
  writeTree(service.dir, { [name]: document });
  utimesSync(join(service.dir, name), 1e9, 1e9);
  await service.land({});
}

describe('a closed run that passed', () => {
  it.each([
    [
      'errored',
      'its report is rewritten with an error',
      { 'run.json': shard('1', [test('a')], { outcome: 'errored' }) },
    ],
    ['errored', 'a shard with no tests errs', { 'late.json': shard('2', [], { outcome: 'errored' }) }],
    [
      'incomplete',
      'a shard has only running tests',
      { 'late.json': shard('2', [], { completion: 'partial', pendingTests: [test('b', 'incomplete')] }) },
    ],
  ])('is %s once %s', async (outcome, _, files) => {
    const service = await startReading({ files: { 'run.json': shard('1', [test('a')]) } });
    expect(await outcomesOn(service)).toEqual(['passed']);
    await service.land(files);
    expect(await outcomesOn(service)).toEqual([outcome]);
  });
});

describe('a closed run that went wrong', () => {
  it('takes in a fuller report that has no run id, whose other tests passed', async () => {
    const service = await startReading({ files: { 'run.json': shard('1', [test('a', 'failed')]) } });
    await service.land({ 'merged.json': runAt(0, [test('a', 'failed'), test('b')]) });
    expect(await outcomesOn(service)).toEqual(['failed']);
    expect((await service.newest()).tests).toHaveLength(2);
  });

  it('keeps its error when an old copy lacks it, and loses it when its report is corrected', async () => {
    const service = await startReading({
      files: { 'run.json': runAt(0, [test('a')], { outcome: 'errored' }) },
    });
    await landOld(service, 'old.json', runAt(0, [test('a')]));
    expect(await outcomesOn(service)).toEqual(['errored']);
    await service.land({ 'run.json': runAt(0, [test('a')]) });
    expect(await outcomesOn(service)).toEqual(['passed']);
  });
});

describe('a pushed failure', () => {
  const passing = runAt(0, [test('a')]);

  async function pushedOnto(files) {
    const service = await startReading({ files, clock: manualClock(), env: { TESTRUN_PUSH_TOKEN: TOKEN } });
    const body = JSON.stringify(runAt(0, [test('a', 'failed')]));
    await service.get('/api/v1/runs?suite=shop', {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body,
    });
    await service.advance(SECOND);
    expect(await outcomesOn(service)).toEqual(['failed']);
    return service;
  }

  it('is not undone when the file that it corrected is written again', async () => {
    const service = await pushedOnto({ 'run.json': passing });
    await service.land({ 'run.json': `${JSON.stringify(passing)}\n` });
    expect(await outcomesOn(service)).toEqual(['failed']);
  });

  it('is not undone by an older file', async () => {
    const service = await pushedOnto({});
    await landOld(service, 'old.json', passing);
    expect(await outcomesOn(service)).toEqual(['failed']);
  });
});
