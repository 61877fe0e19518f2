import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startReading } from '../server/api-client.js';
import { runCommand } from '../support/command.js';
import { HOUR, manualClock, SECOND } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';

const done = (name, second, outcome = 'passed') => ({
  name,
  outcome,
  startTime: iso(T0 + second * SECOND),
  durationMs: 100,
});
const running = (name, second) => ({
  name,
  outcome: 'incomplete',
  startTime: second && iso(T0 + second * SECOND),
});
const report = (tests, pendingTests) => ({
  testrun: 1,
  id: 'nightly',
  startTime: iso(T0),
  completion: pendingTests ? 'partial' : 'complete',
  tests,
  pendingTests,
});
const start = (first) => startReading({ clock: manualClock(T0 + 10 * SECOND), files: { 'run.json': first } });

async function countsOn(service) {
  const metrics = await service.metrics();
  const outcomes = Object.entries(metrics.by('outcome', 'tests_total')).filter(([, count]) => count > 0);
  return { ...Object.fromEntries(outcomes), revised: metrics.sum('results_revised_total') };
}

async function abandoned(first) {
  const service = await start(first);
  await service.advance(24 * HOUR);
  return service;
}

describe('a result that comes after its test was abandoned', () => {
  const cutShort = report([done('one', 0)], [running('two')]);
  const finished = (outcome) => report([done('one', 0), done('two', 1, outcome)]);

  it('is counted once, however often it is read, copied or corrected', async () => {
    const service = await abandoned(cutShort);
    await service.land({ 'run.json': finished() });
    await service.land({ 'run.json': { ...finished(), name: 'again' }, 'copy.json': finished() });
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 1, revised: 1 });

    await service.land({ 'run.json': finished('failed') });
    await service.land({ 'other-copy.json': finished('failed') });
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 1, revised: 2 });
    const { run, tests } = await service.newest();
    expect([run.outcome, tests.length]).toEqual(['failed', 2]);
  });

  it('stays forgotten with its run', async () => {
    const service = await abandoned(cutShort);
    await service.land({ 'run.json': finished() });
    const { run } = await service.newest();
    await runCommand(['admin', 'forget-run', run.key, '--state-dir', join(service.home, 'state')]);
    await service.land({ 'merged.json': { ...finished(), key: 'merged' } });
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 1, revised: 1 });
    expect(service.warnings()).toEqual([]);
  });

  it('is not taken by the same test of another shard', async () => {
    const shard = (name, ...tests) => ({
      ...report(...tests),
      id: undefined,
      runId: '7',
      shard: { name, total: 2 },
    });
    const service = await start(shard('1', [done('one', 0)], [running('two', 1)]));
    await service.land({ 'second.json': shard('2', [done('three', 0)], []) });
    await service.advance(24 * HOUR);
    await service.land({ 'second.json': shard('2', [done('three', 0), done('two', 9, 'failed')]) });
    await service.land({ 'run.json': shard('1', [done('one', 0), done('two', 1)]) });
    expect(await countsOn(service)).toEqual({ passed: 2, incomplete: 1, failed: 1, revised: 1 });
    expect((await service.newest()).run.outcome).toBe('failed');
  });

  it('may come in a merged report', async () => {
    const ofRun = (document, shard) => ({ ...document, id: undefined, runId: '7', shard });
    const service = await abandoned(ofRun(cutShort, { name: '1' }));
    await service.land({ 'merged.json': ofRun(finished()) });
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 1, revised: 1 });
    expect((await service.newest()).run.outcome).toBe('passed');
  });

  it('leaves one run when its suite is joined with the one that has the test cut short', async () => {
    const before = await abandoned(cutShort);
    await before.stop();
    const service = await before.restart({
      watch: { suite: 'store' },
      files: { 'run.json': finished('failed') },
    });
    await runCommand(['admin', 'rename-suite', 'shop', 'store', '--state-dir', join(service.home, 'state')]);
    await service.advance(SECOND);
    expect(service.ledger.runs.all().map(({ outcome }) => outcome)).toEqual(['failed']);
  });

  it('corrects it once, and a further trial is a result of its own', async () => {
    const service = await abandoned(cutShort);
    await service.land({ 'run.json': report([done('one', 0), done('two', 1), done('two', 2, 'failed')]) });
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 1, failed: 1, revised: 1 });
    expect((await service.newest()).tests).toHaveLength(3);
  });
});

describe('trials that are still running', () => {
  it('are each abandoned, also beside a trial that has finished', async () => {
    const service = await abandoned(
      report([done('one', 0)], [running('one', 1), running('two', 2), running('two', 3)]),
    );
    expect(await countsOn(service)).toEqual({ passed: 1, incomplete: 3, revised: 0 });
  });

  it('give way to their results one by one', async () => {
    const service = await start(report([], [running('one'), running('one'), running('one')]));
    await service.land({ 'run.json': report([done('one', 1)], [running('one', 2), running('one')]) });
    await service.land({ 'run.json': report([done('one', 1), done('one', 2)], [running('one', 3)]) });
    await service.advance(24 * HOUR);
    expect(await countsOn(service)).toEqual({ passed: 2, incomplete: 1, revised: 0 });
  });

  it('are not a finished test that the report still lists as running', async () => {
    const service = await abandoned(
      report([done('one', 1), done('two', 2)], [running('one', 1), running('two')]),
    );
    expect(await countsOn(service)).toEqual({ passed: 2, revised: 0 });
  });

  it('leave nothing behind once all have finished', async () => {
    const service = await start(report([], [running('one'), running('one')]));
    await service.land({ 'run.json': report([done('one', 1), done('one', 2)]) });
    expect(await countsOn(service)).toEqual({ passed: 2, revised: 0 });
    expect((await service.newest()).run.outcome).toBe('passed');
  });
});

it('finds a result whose own key has half a surrogate pair', async () => {
  const service = await start(report([{ ...done('one', 0), key: 'k\ud83d' }]));
  const { tests } = await service.newest();
  expect((await service.get(`/tests/${tests[0].key}`)).status).toBe(200);
});
