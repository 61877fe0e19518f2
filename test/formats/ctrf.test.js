import { describe, expect, it } from 'vitest';
import { ctrfReport, T0 } from '../support/playwright.js';
import { readFiles } from '../support/read.js';
import { timed } from './support/misreads.js';

const passed = (fields) => ({ name: 'adds', status: 'passed', duration: 1.5, ...fields });
const read = (tests, fields, options) => readFiles({ 'out.json': ctrfReport(tests, fields) }, options);
const readTest = (fields, report) => read([passed(fields)], report).runs[0].tests[0];
const fromPlaywright = { results: { tool: { name: 'playwright' } } };

describe('recognition', () => {
  it('needs no version marker', () => {
    const { results } = ctrfReport([passed()]);
    expect(readFiles({ 'old.txt': { results } }).runs).toMatchObject([
      { format: 'ctrf', startTime: T0, durationMs: 9000, tests: [{ durationMs: 1.5 }] },
    ]);
  });

  it('names a report that follows other output', () => {
    const { problems } = readFiles({ 'out.json': `Done.\n${JSON.stringify(ctrfReport([passed()]))}` });
    expect(problems).toMatchObject([{ reason: 'malformed' }]);
  });

  it('sums up the problems of a file that has very many', () => {
    const { problems } = read(Array(500).fill(passed({ status: 'odd' })));
    expect([problems.length, problems.at(-1).message]).toEqual([21, 'and 480 more problems']);
  });

  it('passes over other JSON in silence', () => {
    expect(readFiles({ 'a.json': { results: { tests: [] } }, 'b.json': '{"results": [' })).toEqual({
      runs: [],
      problems: [],
    });
  });

  it('names the cause for a report that is cut or has no list', () => {
    const { problems } = readFiles({
      'a.json': JSON.stringify(ctrfReport([passed()])).slice(0, -9),
      'b.json': ctrfReport('none'),
    });
    expect(problems).toMatchObject([
      { reason: 'truncated' },
      { reason: 'invalid', message: '"results.tests" is not a list' },
    ]);
  });

  it('keeps the neighbours of a bad test, and does not call the run green', () => {
    const { runs, problems } = read([null, passed(), passed({ name: 'odd', status: 'exploded' })]);
    expect(runs).toMatchObject([
      { outcome: 'incomplete', tests: [{ outcome: 'passed' }, { outcome: 'incomplete' }] },
    ]);
    expect(problems.map(({ message }) => message.slice(0, 6))).toEqual(['test 1', 'test 3']);
  });
});

describe('tests', () => {
  it.each(['skipped', 'pending', 'other'])('counts %s as skipped', (status) => {
    expect(readTest({ status }).outcome).toBe('skipped');
  });

  it.each([
    [{ flaky: true }, true],
    [{ retries: 1 }, true],
    [{ retryAttempts: [{ status: 'failed' }] }, true],
    [{ flaky: true, retries: 1, retryAttempts: [{ status: 'passed' }] }, false],
    [{ status: 'failed', flaky: true, retries: 1 }, false],
  ])('reads %j as flaky: %s', (fields, flaky) => {
    expect(readTest(fields).flaky).toBe(flaky);
  });

  it('counts the final attempt once, whether or not it is listed', () => {
    const first = { attempt: 1, status: 'failed', duration: 4, start: T0 };
    const final = { attempt: 2, status: 'failed', duration: 5, start: T0 + 4 };
    const expected = { attempts: 2, durationMs: 5, startTime: T0 + 4, otherAttempts: [{ durationMs: 4 }] };
    expect(
      readTest({ status: 'failed', retries: 1, duration: 9, start: T0, retryAttempts: [first, final] }),
    ).toMatchObject(expected);
    expect(
      readTest({ status: 'failed', retries: 1, duration: 5, start: T0 + 4, retryAttempts: [first] }),
    ).toMatchObject(expected);
  });

  it('reads a start in seconds, as an estimate', () => {
    expect(readTest({ start: T0 / 1000 })).toMatchObject({ startTime: T0, timeEstimated: true });
    expect(readTest({ start: T0 })).toMatchObject({ startTime: T0, timeEstimated: undefined });
  });

  it.each([
    [{ suite: ['Cart', 'Totals'] }, 'Cart › Totals › adds'],
    [{ suite: ['Cart'], name: '' }, 'Cart › unnamed test'],
    [{ suite: 'a.test.ts > cart > adds' }, 'a.test.ts › cart › adds'],
    [{ suite: 'a.test.ts > cart', name: 'cart adds' }, 'a.test.ts › cart adds'],
  ])('names %j', (fields, name) => {
    expect(readTest(fields).name).toBe(name);
  });

  it("takes Playwright's project as the platform, and its timeout as the reason", () => {
    const fields = {
      suite: 'phone > a.spec.ts > cart',
      filePath: 'C:\\ci\\a.spec.ts',
      status: 'failed',
      rawStatus: 'timedOut',
    };
    expect(readTest(fields, fromPlaywright)).toMatchObject({
      name: 'a.spec.ts › cart › adds',
      platform: 'phone',
      reason: 'timeout',
    });
  });

  it('prefers a stable id, and keeps tests of one name apart', () => {
    const { tests } = read([passed({ testId: 'cart-1', id: 'x' }), passed(), passed()]).runs[0];
    expect(tests[0].id).toBe('cart-1');
    expect(new Set(tests.flatMap(({ id, key }) => [id, key])).size).toBe(6);
  });

  it('keeps steps, and leaves out output, parameters and typed values', () => {
    const test = readTest({
      steps: [{ name: 'Fill "123" locator(cvc)', status: 'failed' }],
      stdout: ['private'],
      parameters: { a: 'private' },
      extra: { a: 'private' },
    });
    expect(test.steps).toMatchObject([{ name: 'Fill locator(cvc)', outcome: 'failed' }]);
    expect(JSON.stringify(test)).not.toContain('private');
  });
});

describe('runs', () => {
  const environment = { buildId: 'b-7', branchName: 'refs/heads/trunk', commit: 'abc', shardId: 'two' };

  it('reads the run id, the shard and the build', () => {
    expect(read([passed()], { runId: 'r-1', results: { environment } }).runs[0]).toMatchObject({
      runId: 'r-1',
      shard: { name: 'two' },
      ci: { pipelineId: 'b-7', branch: 'trunk', commit: 'abc', onDefaultBranch: false },
    });
  });

  it('follows the default branch setting', () => {
    expect(
      read([passed()], { results: { environment } }, { defaultBranch: 'trunk' }).runs[0].ci.onDefaultBranch,
    ).toBe(true);
  });

  it('gives the next run new keys', () => {
    const next = { results: { summary: { start: T0 + 60_000 } } };
    expect(readTest({}).key).toBe(readTest({}).key);
    expect(readTest({}, next).key).not.toBe(readTest({}).key);
  });

  it('fails a run that counts failures and lists no test', () => {
    expect(read([], { results: { summary: { failed: 1 } } }).runs[0].outcome).toBe('failed');
  });
});

describe('a CTRF report', () => {
  const runOf = (report) => readFiles({ 'ctrf.json': report }).runs[0];
  const durationsOf = (...tests) => runOf(ctrfReport(tests)).tests.map(({ durationMs }) => durationMs);

  it('has durations in seconds where stop - start shows it', () => {
    const untimed = { name: 'c', status: 'passed', duration: 0.5 };
    expect(durationsOf(timed('a', 12, 12.1), timed('b', 0.002, 3), untimed)).toEqual([12_000, 2, 500]);
    expect(durationsOf(timed('a', 12_000, 12.1), timed('b', 2, 30), untimed)).toEqual([12_000, 2, 0.5]);
  });

  it('keeps milliseconds where whole seconds only round the time up', () => {
    expect(durationsOf(timed('a', 1, 1, 1772445600), timed('b', 0.5, 0, 1772445600))).toEqual([1, 0.5]);
  });

  it("gives a failure's reason, and pytest's spelling of the file", () => {
    const test = { name: 'a', status: 'failed', message: 'TypeError: no', file_path: 'test_a.py' };
    expect(runOf(ctrfReport([test])).tests).toMatchObject([
      { reason: 'error', attributes: { 'code.file.path': 'test_a.py' } },
    ]);
  });

  it.each([
    ['jest', {}, 'failed'],
    ['jest', { retries: 1 }, undefined],
    ['playwright', {}, undefined],
  ])('of %s whose summary counts a failure beside a pass with %j', (name, fields, outcome) => {
    const tests = [{ name: 'a', status: 'passed', ...fields }];
    expect(runOf({ results: { tool: { name }, summary: { failed: 1 }, tests } }).outcome).toBe(outcome);
  });
});
