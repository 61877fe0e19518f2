import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Settings } from 'luxon';
import { describe, expect, it, onTestFinished } from 'vitest';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite, STAMP_MS, surefireClass } from '../support/junit.js';
import { readFiles, readPath } from '../support/read.js';

const read = (content, options) => readFiles({ 'results.xml': content }, options);
const readRun = (content, options) => read(content, options).runs[0];
const readCases = (cases, suite) => readRun(junitReport(junitSuite(cases, suite))).tests;
const readCase = (attributes, body) => readCases(junitCase('adds', attributes, body))[0];

describe('recognition', () => {
  it('goes by the root element, whatever the file is called or begins with', () => {
    const suite = junitSuite(junitCase('adds'));
    const { runs, problems } = readFiles({
      'a.txt': suite,
      'b.xml': `\n<?xml version="1.0"?><!-- ${'<long> '.repeat(2000)} -->${suite}`,
      'c.xml': '<j:testsuite xmlns:j="urn:junit"><j:testcase name="adds"/></j:testsuite>',
    });
    expect(problems).toEqual([]);
    expect(runs.map(({ format, tests }) => [format, tests.length])).toEqual(Array(3).fill(['junit', 1]));
  });

  it('passes over other XML in silence, broken or not', () => {
    const result = readFiles({
      'phpunit.xml': '<phpunit><testsuites><testsuite name="unit"/></testsuites></phpunit>',
      'coverage.xml': '<coverage><cut',
      'junit.html': '<!doctype html><html><br>',
    });
    expect(result).toEqual({ runs: [], problems: [] });
  });
});

describe('outcomes', () => {
  it.each([
    [{}, '<skipped/><failure/><error/>', 'errored'],
    [{}, '<skipped/><failure/>', 'failed'],
    [{}, '<skipped/>', 'skipped'],
    [{ status: 'disabled' }, '', 'skipped'],
    [{ status: 'notrun' }, '', 'skipped'],
    [{ status: 'run' }, '<system-err>error</system-err>', 'passed'],
  ])('reads %j with %j as %s', (attributes, body, outcome) => {
    expect(readCase(attributes, body).outcome).toBe(outcome);
  });

  it('counts cases at any depth, and not the totals', () => {
    const nested = junitSuite([junitCase('a'), junitSuite(junitCase('b'))], { tests: 0, skipped: 2 });
    const run = readRun(junitReport(nested, { tests: 9 }));
    expect(run.tests.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
    expect(run.outcome).toBeUndefined();
  });

  it("folds pytest's failure and teardown error into one errored test", () => {
    const tests = readCases([
      junitCase('a', {}, '<failure message="assert 1 == 2"/>'),
      junitCase('a', {}, '<error message="failed on teardown with boom"/>'),
      junitCase('b', {}, '<error message="failed on teardown with boom"/>'),
    ]);
    expect(tests).toMatchObject([
      { outcome: 'errored', explanation: 'assert 1 == 2\n\nfailed on teardown with boom' },
      { outcome: 'errored' },
    ]);
  });

  it('explains a failure from its message, body or stack trace, and from each of several', () => {
    const body = '<failure message="">one</failure><failure><stackTrace>two</stackTrace></failure>';
    expect(readCase({}, `${body}<failure message="three">at Cart</failure>`).explanation).toBe(
      'one\n\ntwo\n\nthree\nat Cart',
    );
  });

  it('puts flaky attempts before the test and reruns after it', () => {
    const [flaky, failed] = readCases([
      junitCase('a', {}, '<flakyError message="first" time="2"/>'),
      junitCase('b', {}, '<failure/><rerunFailure time="1"/><rerunFailure time="1"/>'),
    ]);
    expect(flaky).toMatchObject({ flaky: true, attempts: 2, startTime: STAMP_MS + 2000, durationMs: 500 });
    expect(flaky.otherAttempts).toMatchObject([
      { outcome: 'errored', explanation: 'first', startTime: STAMP_MS },
    ]);
    expect(failed).toMatchObject({ outcome: 'failed', flaky: false, attempts: 3 });
    expect(failed.otherAttempts.map(({ startTime }) => startTime - failed.startTime)).toEqual([500, 1500]);
  });

  it.each([
    ['an error outside any case', junitSuite('<error message="No class Cart"/>'), 'No class Cart'],
    ['totals with no case', junitSuite([], { errors: 1 }), 'outside any test'],
    [
      "pytest's collection failure",
      junitSuite(junitCase('m', {}, '<error message="collection failure"/>')),
      'did not load',
    ],
    ["Go's build failure", junitSuite(junitCase('[build failed]', {}, '<error/>')), 'did not load'],
  ])('fails the run for %s, beside suites that passed', (_, suite, explanation) => {
    const run = readRun(junitReport([junitSuite(junitCase('fine'), { name: 'other' }), suite]));
    expect(run).toMatchObject({ outcome: 'failed', explanation: expect.stringContaining(explanation) });
  });

  it('gives a file with no cases no verdict', () => {
    expect(readRun('<testsuites tests="0"/>')).toMatchObject({ tests: [], outcome: undefined });
  });
});

describe('identity', () => {
  const keysOf = (content, options) => readRun(content, options).tests.map(({ key }) => key);

  it('numbers tests of one name, and keeps their ids from run to run', () => {
    const [first, second] = ['2026-03-02T10:00:00Z', '2026-03-03T10:00:00Z'].map((timestamp) =>
      readCases([junitCase('same'), junitCase('same')], { timestamp }),
    );
    expect(first.map(({ id }) => id)).toEqual(second.map(({ id }) => id));
    expect(new Set(first.map(({ id }) => id)).size).toBe(2);
    expect(new Set([...first, ...second].map(({ key }) => key)).size).toBe(4);
  });

  it('gives a test the same key in a merged file, and under another zone setting', () => {
    const [a, b] = ['A', 'B'].map((name) =>
      junitSuite(junitCase('adds'), { name, timestamp: '2026-03-02T10:00:00' }),
    );
    expect(keysOf(junitReport([b, a]), { timezone: 'Asia/Tokyo' })).toEqual([...keysOf(b), ...keysOf(a)]);
  });

  it('tells the runs of a file without times apart by when it was written', () => {
    const root = writeTree(tempDir(), { 'TEST-Cart.xml': surefireClass('Cart') });
    const [before] = readPath(root).runs;
    expect(readPath(root).runs[0].key).toBe(before.key);
    utimesSync(join(root, 'TEST-Cart.xml'), 1e9, 1e9);
    const [after] = readPath(root).runs;
    expect(after.key).not.toBe(before.key);
    expect(after.tests[0].key).not.toBe(before.tests[0].key);
    expect(after.tests[0].id).toBe(before.tests[0].id);
  });

  it('does not let the place of the checkout into an id', () => {
    const [one, two] = ['/ci/1/phpunit.xml', '/ci/2/phpunit.xml'].map(
      (name) => readCases(junitSuite(junitCase('a')), { name })[0],
    );
    expect(one.id).toBe(two.id);
  });

  it("tells Cypress's specs apart, and waits for the next one", () => {
    const [cart, search] = ['cart', 'search'].map((name) =>
      readRun(
        junitReport([
          junitSuite([], { name: 'Root Suite', file: `e2e/${name}.cy.ts` }),
          junitSuite(junitCase('page loads', { classname: 'loads' }), { name: 'page' }),
        ]),
      ),
    );
    expect(cart).toMatchObject({ timeoutMs: undefined, tests: [{ name: 'page loads' }] });
    expect(cart.tests[0].id).not.toBe(search.tests[0].id);
  });

  it("takes Playwright's hostname as the project, and no other writer's", () => {
    const suite = junitSuite(junitCase('[phone] adds', { classname: 'a.spec.ts' }), {
      name: 'a.spec.ts',
      hostname: 'phone',
    });
    expect(readRun(junitReport(suite, { id: '', name: '', skipped: 0 })).tests).toMatchObject([
      { name: 'a.spec.ts › adds', platform: 'phone' },
    ]);
    expect(readRun(junitReport(suite)).tests[0].platform).toBeUndefined();
  });

  it("needs no batch for nextest's run id", () => {
    expect(readRun(junitReport(junitSuite(junitCase('a')), { uuid: 'u-1' }))).toMatchObject({
      id: 'u-1',
      batch: undefined,
    });
  });
});

describe('times', () => {
  const startOf = (timestamp, { suite, root, ...options } = {}) =>
    readRun(junitReport(junitSuite(junitCase('a'), { timestamp, ...suite }), root), options).startTime;

  it.each([
    '2026-03-02T10:00:00',
    '2026-03-02 10:00:00.000',
    '2026-03-02T05:00:00-05:00',
    '2026-03-02T11:00:00+0100',
    '2026-03-02T10:00:00 UTC',
    '2026-03-02T11:00:00 CET',
    '2026-03-02T02:00:00 PST',
    '2026-03-02T15:30:00 GMT+05:30',
    '2026-03-02T11:00+01:00[Europe/Paris]',
    'Mon, 02 Mar 2026 10:00:00 GMT',
  ])('reads the timestamp %s', (timestamp) => {
    expect(startOf(timestamp)).toBe(STAMP_MS);
  });

  it('applies the zone setting only where the zone is in doubt', () => {
    const timezone = 'America/New_York';
    expect(startOf('2026-03-02T05:00:00', { timezone })).toBe(STAMP_MS);
    expect(startOf('2026-07-02T06:00:00', { timezone })).toBe(Date.UTC(2026, 6, 2, 10));
    expect(startOf('2026-03-02T10:00:00Z', { timezone })).toBe(STAMP_MS);
    expect(startOf('2026-03-02T10:00:00', { timezone, root: { name: 'jest tests' } })).toBe(STAMP_MS);
  });

  it('reads a zone name that has several meanings by the setting, and no other', () => {
    const timezone = 'Asia/Kolkata';
    expect(startOf('2026-03-02T15:30:00 IST', { timezone })).toBe(STAMP_MS);
    expect(startOf('2026-03-02T19:00:00 JST', { timezone })).toBe(STAMP_MS);
  });

  it("takes a suite's time for the run's only where no test is outside it", () => {
    const suite = junitSuite(junitCase('a'), { time: 2 });
    expect(readRun(junitReport(suite)).durationMs).toBe(2000);
    expect(readRun(junitReport([junitCase('slow', { time: 60 }), suite])).durationMs).toBeUndefined();
  });

  it("reads only local writers' timestamps in the machine's zone", () => {
    const { TZ } = process.env;
    onTestFinished(() => void (TZ === undefined ? delete process.env.TZ : (process.env.TZ = TZ)));
    process.env.TZ = 'Asia/Tokyo';
    Settings.resetCaches();
    expect(startOf('2026-03-02T19:00:00', { suite: { name: 'pytest' } })).toBe(STAMP_MS);
    expect(startOf('2026-03-02T10:00:00')).toBe(STAMP_MS);
  });

  it.each(['0001-01-01T00:00:00Z', '1969-12-31T19:00:00.000'])('takes %s for no time', (timestamp) => {
    expect(read(junitSuite(junitCase('a'), { timestamp }))).toMatchObject({
      runs: [{ startTime: undefined }],
      problems: [],
    });
  });

  it("takes Vitest's timestamp as the end", () => {
    expect(startOf('2026-03-02T10:00:03Z', { root: { name: 'vitest tests' }, suite: { time: 3 } })).toBe(
      STAMP_MS,
    );
  });

  it("marks inferred starts, and keeps a case's own", () => {
    const tests = readCases([
      junitCase('a'),
      junitCase('b'),
      junitCase('c', { timestamp: '2026-03-02T10:00:07Z' }),
    ]);
    expect(tests.map((test) => [test.startTime - STAMP_MS, test.timeEstimated])).toEqual([
      [0, true],
      [500, true],
      [7000, undefined],
    ]);
  });

  it('keeps tests that ran in parallel within their suite', () => {
    const tests = readCases(
      ['a', 'b', 'c', 'd'].map((name) => junitCase(name, { time: 3 })),
      { time: 4 },
    );
    expect(Math.max(...tests.map((test) => test.startTime + test.durationMs))).toBe(STAMP_MS + 4000);
  });

  it.each([
    ['1,234.5', 1_234_500],
    ['1.234,5', 1_234_500],
    ['1 234,5', 1_234_500],
    ['0,5', 500],
    ['0,125', 125],
    ['1,234', 1234],
    ['1.5E-3', 1.5],
    ['', undefined],
    ['NaN', undefined],
    ['-1', undefined],
  ])('reads the time "%s"', (time, durationMs) => {
    expect(read(junitSuite(junitCase('a', { time })))).toMatchObject({
      runs: [{ tests: [{ durationMs }] }],
      problems: [],
    });
  });

  it('reads 1,234 as thousands in a file whose other times have a decimal point', () => {
    expect(readCases([junitCase('a', { time: '1,234' }), junitCase('b')])[0].durationMs).toBe(1_234_000);
  });

  it('reports a time that it cannot read, and keeps the test', () => {
    const { runs, problems } = read(
      junitSuite(junitCase('a', { time: 'soon' }), { timestamp: '03/02/2026' }),
    );
    expect(runs[0].tests).toHaveLength(1);
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringMatching(/a timestamp is not .* at line 1/),
      expect.stringMatching(/a time is not .* at line 1/),
    ]);
  });
});

describe('bad input', () => {
  const report = (name = 'café – 1', message = 'not\nequal') =>
    junitReport(junitSuite(junitCase(name, {}, `<failure><![CDATA[${message}]]></failure>`)));
  const testsOf = (content) => readRun(content).tests;
  const utf16 = Buffer.from(`\ufeff${report().replace('UTF-8', 'UTF-16')}`, 'utf16le');

  it.each([
    ['a byte-order mark', `\ufeff${report()}`],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['a legacy encoding', Buffer.from(report('café \x96 1').replace('UTF-8', 'windows-1252'), 'latin1')],
    ["Python's name for one", Buffer.from(report('café &#8211; 1').replace('UTF-8', 'latin-1'), 'latin1')],
    ["Java's name for one", Buffer.from(report('café &#8211; 1').replace('UTF-8', 'ISO8859_1'), 'latin1')],
    ['a legacy encoding that it does not declare', Buffer.from(report('café \x96 1'), 'latin1')],
    ['CRLF', report().replaceAll('\n', '\r\n')],
    ['ANSI codes', report('\x1b[1mcafé&#27;[0m – &#x1B;[32m1', '#x1B[38:5:196mnot\x1b[0m\nequal')],
    ['control characters', report('caf\x00é&#0; – &#x8;1', 'n\x07ot\nequal\uffff')],
  ])('reads a file with %s as the clean one', (_, content) => {
    expect(testsOf(content)).toEqual(testsOf(report()));
  });

  it('reads a code page by its number', () => {
    const bytes = Buffer.from(report('\x95\x5c').replace('UTF-8', 'cp932'), 'latin1');
    expect(testsOf(bytes)[0].name).toBe('shop.CartTest › 表');
  });

  it('keeps to UTF-8 where only some bytes are not', () => {
    const bytes = Buffer.from(report('café', '~'));
    bytes[bytes.indexOf('~')] = 0xff;
    expect(testsOf(bytes)).toMatchObject([{ name: 'shop.CartTest › café', explanation: '\ufffd' }]);
  });

  it('takes the end of a CDATA section in plain text as text', () => {
    expect(readCase({}, '<failure>a[b[0]]> 1</failure>').explanation).toBe('a[b[0]]> 1');
  });

  it('joins a surrogate pair that is written as two references', () => {
    expect(testsOf(report('&#55357;&#56832; &#60;&#38;'))[0].name).toBe('shop.CartTest › 😀 <&');
  });

  it('never expands an entity from a DTD', () => {
    const root = writeTree(tempDir(), { 'note.txt': 'from a file' });
    const dtd = `<!DOCTYPE testsuite [<!ENTITY a "grown"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "${root}/note.txt">]>`;
    const [test] = testsOf(dtd + junitSuite(junitCase('&b;', {}, '<failure>&c;</failure>')));
    expect(test).toMatchObject({ name: 'shop.CartTest › &b;', explanation: '&c;' });
  });

  it.each([
    [
      'results.xml',
      '<testsuites>\n<testsuite name="private',
      'truncated',
      /ends early, at line 2, column \d+$/,
    ],
    [
      'results.xml',
      '<testsuite>\n<private></testsuite>',
      'malformed',
      /^not valid XML at line 2, column \d+$/,
    ],
    ['results.xml', '<testsuite>'.repeat(100), 'too_large', /nest deeper/],
    ['results.xml', '<testsuite>\n<testcase name="a & b"/></testsuite>', 'malformed', /line 2, column 19$/],
    ['results.xml', '> shop@1.0.0 test\n<testsuites></testsuites>', 'malformed', /before the XML/],
    ['TEST-Cart.xml', '', 'empty', /empty/],
    ['junit.xml', '<?xml version="1.0"?>', 'truncated', /ends early/],
  ])('names the cause for a broken %s (%#)', (name, content, reason, message) => {
    expect(readFiles({ [name]: content })).toMatchObject({
      runs: [],
      problems: [{ reason, message: expect.stringMatching(message) }],
    });
  });
});

describe('secrets', () => {
  it('keeps properties, output and quoted source out of the result', () => {
    const failure =
      '<failure message="assert 0">password = "in-source"\nE   assert 0\n\ntest_cart.py:4: AssertionError</failure>';
    const properties = '<properties><property name="token" value="in-property"/></properties>';
    const run = readRun(
      junitSuite([
        properties,
        junitCase('a', {}, `${properties}${failure}<system-out>in-output</system-out>`),
      ]),
    );
    expect(JSON.stringify(run)).not.toMatch(/in-(source|property|output)/);
    expect(run.tests[0].explanation).toBe('E   assert 0\ntest_cart.py:4: AssertionError');
  });
});
