import { describe, expect, it } from 'vitest';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { ctrfReport, playwrightReport, reportedRun, runnerTrace, T0 } from '../support/playwright.js';
import { readFiles } from '../support/read.js';

const { json, junit, ctrf, trace } = reportedRun();
const nextRun = reportedRun(T0 + 60_000);
const contentOf = (files) => Object.values(files)[0];
const formatsIn = (files) =>
  readFiles(files)
    .runs.map(({ format }) => format)
    .sort();

describe('one Playwright run in several files', () => {
  it.each([
    ['playwright', { ...json, ...ctrf, ...junit, ...trace }],
    ['ctrf', { ...ctrf, ...junit, ...trace }],
    ['junit', { ...junit, ...trace }],
    ['playwright-trace', trace],
  ])('is counted once, as %s, with the detail of its trace', (format, files) => {
    const test = {
      name: 'cart.spec.ts › signs in',
      startTime: T0 + 1000,
      steps: [{ startTime: T0 + 1100, actions: [{ type: 'fill' }] }],
    };
    expect(readFiles(files)).toMatchObject({ runs: [{ format, tests: [test] }], problems: [] });
  });

  it.each([
    ['a test', '<testcase name="adds" time="0.003"><failure message="boom"/></testcase>'],
    ['a suite', '<testcase name="adds" time="0.003"/><error message="afterAll failed"/>'],
  ])('is not joined by a file in which %s failed, where its own tests all passed', (_, content) => {
    const xml = (inner) =>
      `<testsuite name="cart" timestamp="${new Date(T0).toISOString()}">${inner}</testsuite>`;
    const tests = [{ name: 'adds', status: 'passed', duration: 3 }];
    const summary = { tests: 1, passed: 1, start: T0, stop: T0 + 1000 };
    const report = { reportFormat: 'CTRF', results: { tool: { name: 'jest' }, summary, tests } };
    const beside = (inner) => formatsIn({ 'ctrf.json': report, 'junit.xml': xml(inner) });
    expect(beside('<testcase name="adds" time="0.003"/>')).toEqual(['ctrf']);
    expect(beside(content)).toEqual(['ctrf', 'junit']);
  });

  it("does not count the HTML report's copy of a trace", () => {
    expect(formatsIn({ ...json, 'playwright-report/data/0a1b.zip': contentOf(trace) })).toEqual([
      'playwright',
    ]);
  });

  it('does not count the archives of a test that is still running', () => {
    expect(formatsIn({ 'test-results/.playwright-artifacts-0/0a1b.zip': contentOf(trace) })).toEqual([]);
  });

  it('keeps the key of a test whether or not its trace is there', () => {
    const [withTrace, without] = [{ ...json, ...trace }, json].map(
      (files) => readFiles(files).runs[0].tests[0],
    );
    expect(withTrace.key).toBe(without.key);
  });

  it('reports a broken trace, and keeps the report', () => {
    const cut = { [Object.keys(trace)[0]]: contentOf(trace).subarray(0, 200) };
    expect(readFiles({ ...json, ...cut })).toMatchObject({
      runs: [{ format: 'playwright' }],
      problems: [{ reason: 'truncated' }],
    });
  });

  it('counts a load failure once, as failed', () => {
    const { runs } = readFiles({
      'results.json': playwrightReport([], { errors: [{ message: 'Cannot find module' }] }),
      'junit.xml': junitReport([], { id: '', name: '', skipped: 0, time: 9 }),
    });
    expect(runs).toMatchObject([{ format: 'playwright', outcome: 'failed' }]);
  });
});

describe('files that only lie together', () => {
  it("counts the next run's files beside a stale report", () => {
    expect(formatsIn({ ...json, ...nextRun.junit })).toEqual(['junit', 'playwright']);
    expect(formatsIn({ ...json, ...nextRun.ctrf })).toEqual(['ctrf', 'playwright']);
    const { runs } = readFiles({ ...json, ...nextRun.trace });
    expect(runs).toMatchObject([
      { format: 'playwright', tests: [{ steps: undefined }] },
      { format: 'playwright-trace' },
    ]);
  });

  it('counts other tests that ran at the same time', () => {
    const other = {
      'out/unit.xml': junitSuite(junitCase('adds', { time: 2 })),
      'out/other.zip': runnerTrace({ title: 'pays' }),
    };
    expect(formatsIn({ ...json, ...other })).toEqual(['junit', 'playwright', 'playwright-trace']);
  });

  it('counts the same tests from a parallel job, which took their own time', () => {
    expect(
      formatsIn({ ...json, 'out/linux.xml': contentOf(junit).replace('time="2"', 'time="2.1"') }),
    ).toEqual(['junit', 'playwright']);
  });
});

describe('CTRF beside JUnit', () => {
  const report = ctrfReport([{ name: 'cart adds', status: 'passed', duration: 500 }]);
  const adds = junitCase('adds', { classname: 'cart' });

  it('stands for the JUnit file of the same run', () => {
    expect(formatsIn({ 'ctrf/report.json': report, 'junit.xml': junitSuite(adds) })).toEqual(['ctrf']);
  });

  it('does not stand for a file that holds more', () => {
    expect(
      formatsIn({ 'ctrf/report.json': report, 'junit.xml': junitSuite([adds, junitCase('pays')]) }),
    ).toEqual(['ctrf', 'junit']);
  });
});
