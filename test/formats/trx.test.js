import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { PROJECT } from '../support/files.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { readFiles, readPath } from '../support/read.js';
import { TRX_START, trxReport, trxResult } from '../support/trx.js';

const read = (results, options) => readFiles({ 'a.trx': trxReport(results, options) });
const testsOf = (results, options) => read(results, options).runs[0].tests;
const timesOf = (...results) =>
  testsOf(results).map(({ startTime, durationMs, timeEstimated }) => [
    startTime - TRX_START,
    durationMs,
    timeEstimated,
  ]);

it("reads what VSTest's own logger wrote", () => {
  const input = join(PROJECT, 'test/golden/fixtures/trx/input');
  const { runs, problems } = readPath(input);
  expect(problems).toEqual([]);
  expect(runs[0].tests.map(({ name, outcome, reason }) => [name, outcome, reason])).toEqual([
    ['Shop.Tests.CartTests › AddsAnItem', 'passed', undefined],
    ['Shop.Tests.CartTests › ChargesTheCard', 'failed', 'error'],
    ['Shop.Tests.CartTests › AppliesACoupon', 'skipped', undefined],
    ['Shop.Tests.CartTests › Totals (1,10)', 'passed', undefined],
    ['Shop.Tests.CartTests › Totals (3,30)', 'failed', 'assertion'],
  ]);
  const [adds, charges] = runs[0].tests;
  expect(adds).toMatchObject({ owner: 'team-cart', attributes: { 'testrun.test.tags': ['smoke'] } });
  expect(charges.artifacts[0].path).toMatch(/input\/_ci_[\d_-]+\/In\/[\da-f-]{36}\/ci\/cart\.png$/);
  expect(JSON.stringify(runs)).not.toContain('plum-Tree-42');
});

it.each([
  ['Timeout', 'failed'],
  ['Error', 'errored'],
  [undefined, 'errored'],
  ['NotRunnable', 'errored'],
  ['Inconclusive', 'skipped'],
  ['Aborted', 'incomplete'],
  ['Splendid', 'incomplete'],
])('the outcome %s is %s', (outcome, expected) => {
  const { runs, problems } = read([trxResult('A', { outcome })]);
  expect(runs[0].tests[0].outcome).toBe(expected);
  expect(problems).toHaveLength(outcome === 'Splendid' ? 1 : 0);
});

describe('a test runs', () => {
  it('from its start to its end', () => {
    expect(timesOf(trxResult('A', { from: 1.25, to: 2 }))).toEqual([[1250, 750, undefined]]);
  });

  it('up to the moment of its report, where that is all that xUnit gives', () => {
    expect(timesOf(trxResult('A', { from: 3.25, to: 3.25 }))).toEqual([[2750, 500, undefined]]);
  });

  it('for its own duration, where rows share their times or the times are whole seconds', () => {
    const shared = { from: 1.25, to: 4 };
    expect(
      timesOf(trxResult('A (1)', shared), trxResult('A (2)', shared), trxResult('B', { from: 5, to: 6 })),
    ).toEqual([
      [1250, 500, true],
      [1250, 500, true],
      [5000, 500, true],
    ]);
  });
});

describe('a data-driven test', () => {
  it('counts itself only for a failure that no row shows', () => {
    const tests = testsOf([
      trxResult('Totals', { message: 'Cleanup failed', rows: [trxResult('Totals (1)', { from: 2.5 })] }),
    ]);
    expect(tests.map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
  });

  it('has rows of one name told apart by when they ran, in whatever order they are written', () => {
    const rows = [trxResult('Totals', { from: 1.5 }), trxResult('Totals', { from: 2.5, message: 'No' })];
    const tests = testsOf(rows);
    expect(new Set(tests.flatMap(({ id, key }) => [id, key])).size).toBe(4);
    expect(testsOf(rows.toReversed())).toEqual(tests);
  });
});

it('follows a test apart for each target framework, and whether or not its name has the class', () => {
  const [eight] = testsOf([trxResult('Totals')]);
  const [old] = testsOf([trxResult('Shop.CartTests.Totals')], { framework: 'net48' });
  expect([eight.platform, old.platform, old.id]).toEqual(['net8.0', 'net48', eight.id]);
});

it('is not green when the test host crashed, or the summary alone shows a failure', () => {
  const error = 'The active test run was aborted. Reason: Test host process crashed';
  expect(read([trxResult('A')], { outcome: 'Failed', error }).runs[0]).toMatchObject({
    outcome: 'incomplete',
    stoppedEarly: 'interrupted',
    explanation: error,
  });
  expect(read([trxResult('A')], { outcome: 'Failed', error: 'Fixture failed' }).runs[0]).toMatchObject({
    outcome: 'failed',
    explanation: 'Fixture failed',
  });
});

it('gives tests that met one exception one cause, and each assertion its own', () => {
  const frame = (name, file) => `   at Shop.${name}() in C:\\ci\\${file}.cs:line 9\n`;
  const thrown = (name) =>
    trxResult(name, {
      message: `Test method Shop.CartTests.${name} threw exception: \nSystem.InvalidOperationException: Closed.`,
      stack: frame('Gateway.Charge', 'Gateway') + frame(`CartTests.${name}`, 'CartTests'),
    });
  const asserted = (name) =>
    trxResult(name, { message: 'Assert.IsTrue failed.', stack: frame(`CartTests.${name}`, 'CartTests') });
  const causes = testsOf([thrown('A'), thrown('B'), asserted('C'), asserted('D')]).map((test) =>
    causeOf(test, 'trx'),
  );
  expect(causes.map(({ id }) => causes.findIndex((cause) => cause.id === id))).toEqual([0, 0, 2, 3]);
  expect(causes[0].message).toBe('System.InvalidOperationException: Closed. (Charge in Gateway.cs)');
});

describe('beside a JUnit file', () => {
  const report = trxReport([
    trxResult('Adds up(count: 2)', { to: 3 }),
    trxResult('Pays', { from: 4.5, rows: [trxResult('Pays (1)', { from: 4.5 })] }),
  ]);
  const junit = (timestamp) =>
    junitReport(
      junitSuite(
        ['Totals(count: 2)', 'Pays', 'Pays (1)'].map((name) => junitCase(name, { time: '0.5000000' })),
        { timestamp },
      ),
    );
  const formatsOf = (files) => readFiles(files).runs.map(({ format }) => format);

  it.each(['a.trx', 'a.xml'])('%s stands for the same run', (name) => {
    expect(formatsOf({ [name]: report, 'TestResults.xml': junit('2026-11-02T02:00:01') })).toEqual(['trx']);
  });

  it('and not for another', () => {
    expect(formatsOf({ 'a.trx': report, 'TestResults.xml': junit('2026-11-02T03:00:01') })).toEqual([
      'trx',
      'junit',
    ]);
  });
});

it.each([
  ['truncated', trxReport([trxResult('A')]).slice(0, 400)],
  ['truncated', '<?xml version="1.0"'],
  ['empty', ''],
  ['invalid', '<TestRun/>'],
  ['invalid', '<html><body>Not found</body></html>'],
])('names a file that is %s', (reason, text) => {
  expect(readFiles({ 'a.trx': text })).toMatchObject({ runs: [], problems: [{ reason }] });
});

it("passes over another tool's TestRun", () => {
  expect(readFiles({ 'a.xml': '<TestRun><Case/></TestRun>' })).toEqual({ runs: [], problems: [] });
});
