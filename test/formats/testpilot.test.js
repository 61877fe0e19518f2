import { describe, expect, it } from 'vitest';
import { readFiles } from '../support/read.js';
import { pilotReport, pilotTest, resultFiles, T0 } from '../support/testpilot.js';

const readReport = (tests, options) => readFiles({ 'report.json': pilotReport('r', tests) }, options);
const readTest = (fields, options) => readReport([pilotTest('a', fields)], options).runs[0].tests[0];

describe('recognition', () => {
  it('goes by content, whatever the file is called', () => {
    const { runs } = readFiles({ 'nightly.out': pilotReport('r', [pilotTest('a')]) });
    expect(runs).toMatchObject([
      { format: 'testpilot', completion: 'complete', tests: [{ name: 'Test a' }] },
    ]);
  });

  it('passes over unrelated files in silence, broken or not', () => {
    const result = readFiles({
      'package.json': { name: 'shop', tests: [{ id: 1 }] },
      'report.json': { coverage: 91 },
      'settings.json': '{ "cut": ',
      'index.html': '<html></html>',
      'notes.txt': '',
    });
    expect(result).toEqual({ runs: [], problems: [] });
  });

  it('takes results.json as part of a run, whether it holds a test or a report of one', () => {
    const report = pilotReport('r', [pilotTest('a')]);
    const [path] = Object.keys(resultFiles('out', report));
    const whole = readFiles({ 'out/report.json': report }).runs[0];
    for (const content of [report.tests[0], report]) {
      const [part] = readFiles({ [path]: content }).runs;
      expect(part).toMatchObject({
        completion: 'partial',
        key: whole.key,
        tests: [{ key: whole.tests[0].key }],
      });
    }
  });
});

describe('values', () => {
  it.each([
    ['45.123s', 45_123],
    ['1m30.5s', 90_500],
    ['1h2m3s', 3_723_000],
    ['850ms', 850],
    ['120µs', 0.12],
    ['2.5 s', 2500],
    ['2.5\u00a0s', 2500],
    ['0s', 0],
  ])('reads the duration %s', (duration, ms) => {
    expect(readTest({ duration }).durationMs).toBe(ms);
  });

  it('reads protobuf spellings as the plain ones', () => {
    const plain = readTest({ steps: [{ executionMode: 3 }], llmMetrics: { promptTokens: 12 } });
    const snakeCased = JSON.stringify(pilotReport('r', [pilotTest('a', { steps: [{}] })]))
      .replace('"executionMode":2', '"executionMode":"EXECUTION_MODE_CACHE_FALLBACK_TO_CUA"')
      .replace('"status":2', '"status":"STATUS_SUCCEEDED","llmMetrics":{"promptTokens":"12"}')
      .replace(/"(\w+)":/g, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
    expect(readFiles({ 'report.json': snakeCased }).runs[0].tests[0]).toEqual(plain);
  });

  it('tells an absent enum from one that is not known', () => {
    const { steps } = readTest({
      steps: [{ executionMode: undefined }, { executionMode: 12, cacheStatus: 42 }],
    });
    expect(steps.map((step) => step.executionMode)).toEqual(['unspecified', 'unknown']);
    expect(steps[1].cache.status).toBe('unknown');
  });

  it.each([
    [2, 'passed'],
    [3, 'failed'],
    [4, 'incomplete'],
    [0, 'incomplete'],
    [9, 'incomplete'],
  ])('takes status %i as %s', (status, outcome) => {
    expect(readTest({ status }).outcome).toBe(outcome);
  });

  it('finds assertions by type or by title, even where redaction then changes the title', () => {
    const { steps } = readTest({
      steps: [
        { title: 'EXPECT a total', actions: [{ text: 'EXPECT' }] },
        { stepType: 3 },
        { title: 'Do verify' },
      ],
    });
    expect(steps.map((step) => step.cache.eligible)).toEqual([false, false, true]);
  });

  it('marks the steps that a failure left unrun', () => {
    const unrun = { duration: undefined, actions: [] };
    const { steps } = readTest({
      status: 3,
      steps: [{ status: 3 }, { status: 4, ...unrun }, { status: 1, ...unrun }],
    });
    expect(steps.map(({ outcome, ran }) => [outcome, ran])).toEqual([
      ['failed', undefined],
      ['incomplete', false],
      ['skipped', false],
    ]);
  });

  it('marks an action that repeats the one before it', () => {
    const click = (xCoordinate) => ({ type: 'click', xCoordinate });
    const { steps } = readTest({ steps: [{ actions: [click(1), click(1), click(2)] }] });
    expect(steps[0].actions.map((action) => action.repeated)).toEqual([undefined, true, undefined]);
  });
});

describe('identity', () => {
  it('separates viewports and start times, and ignores the report id', () => {
    const { key } = readTest({});
    expect(readTest({ viewport: { width: 390, height: 844 } }).key).not.toBe(key);
    expect(readTest({ at: T0 + 1 }).key).not.toBe(key);
    expect(readFiles({ 'a.json': pilotReport('merged', [pilotTest('a')]) }).runs[0].tests[0].key).toBe(key);
  });

  it('falls back on the report id where there is no start time', () => {
    const keyIn = (name) =>
      readFiles({ 'a.json': pilotReport(name, [pilotTest('a', { startTime: undefined })]) }).runs[0].tests[0]
        .key;
    expect(keyIn('monday')).not.toBe(keyIn('tuesday'));
  });

  it("can follow a test by the author's case id, without changing its execution key", () => {
    const byCase = readTest({ testCaseId: 'basket' }, { trackTestsBy: 'test_case_id' });
    expect(byCase).toMatchObject({ id: 'basket', key: readTest({}).key });
  });
});

describe('bad input', () => {
  it('keeps the neighbours of a bad test', () => {
    const { runs, problems } = readReport([pilotTest('a'), 7, { status: 2 }, pilotTest('b')]);
    expect(runs[0].tests.map((test) => test.name)).toEqual(['Test a', 'Test b']);
    expect(runs[0].outcome).toBe('incomplete');
    expect(problems.map((problem) => problem.message)).toEqual([
      'test 2: it is not an object, and was left out',
      'test 3: it has no id, and was left out',
    ]);
  });

  it('reports a duration that it cannot read, and leaves it out rather than take it as zero', () => {
    const { runs, problems } = readReport([pilotTest('a', { duration: 'soon' })]);
    expect(runs[0].tests[0].durationMs).toBeUndefined();
    expect(problems).toMatchObject([
      { reason: 'invalid', message: expect.stringContaining('test 1: duration') },
    ]);
  });

  it.each([
    ['', 'empty', 'the file is empty'],
    ['{"id": "tpreport_1",\n "token": "s3cret-tok', 'truncated', 'the JSON ends early, at line 2, column 22'],
    [
      '{"id": "tpreport_1",\n "token": s3cret-token, "a": 1}',
      'malformed',
      'not valid JSON at line 2, column 11',
    ],
  ])('names the cause and position for %j', (text, reason, message) => {
    expect(readFiles({ 'report.json': text }).problems).toMatchObject([{ reason, message }]);
  });

  it.each([
    ['a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('reads a report saved with %s', (_name, save) => {
    const report = pilotReport('r', [pilotTest('café')]);
    expect(readFiles({ 'report.json': save(JSON.stringify(report)) })).toEqual(
      readFiles({ 'report.json': report }),
    );
  });
});

it("does not take another tool's suite that failed to load for a copy of its report", () => {
  const { runs } = readFiles({
    'report.json': pilotReport('r', [pilotTest('a')]),
    'unit.xml': '<testsuite name="unit" tests="0" errors="1"><error message="cannot load"/></testsuite>',
  });
  expect(runs.find(({ format }) => format === 'junit')).toMatchObject({ outcome: 'failed' });
});

it('names 20 faults of a report, and counts the rest', () => {
  const { problems } = readReport(
    Array.from({ length: 50 }, (_, n) => pilotTest(`t${n}`, { duration: 'soon' })),
  );
  expect([problems.length, problems.at(-1).message]).toEqual([21, 'and 30 more problems']);
});
