import { strToU8, zipSync } from 'fflate';
import { junitCase, junitReport, junitSuite } from './junit.js';
import { iso } from './testpilot.js';

export const T0 = Date.UTC(2026, 2, 2, 10);

export function attempt(status, fields = {}) {
  return { status, startTime: iso(T0 + 1000), duration: 2000, errors: [], attachments: [], ...fields };
}

export function spec(title, status = 'expected', results = [attempt('passed')], fields = {}) {
  const test = {
    projectName: 'desktop',
    expectedStatus: 'passed',
    annotations: [],
    status,
    results,
    ...fields,
  };
  return { title, file: 'cart.spec.ts', line: 4, tests: [test] };
}

export function playwrightReport(specs, { config, ...fields } = {}) {
  return {
    config: { configFile: '/ci/shop/playwright.config.ts', forbidOnly: true, version: '1.60.0', ...config },
    suites: specs.length > 0 ? [{ title: 'cart.spec.ts', specs }] : [],
    errors: [],
    stats: { startTime: iso(T0), duration: 9000 },
    ...fields,
  };
}

export function ctrfReport(tests, { results, ...fields } = {}) {
  return {
    reportFormat: 'CTRF',
    specVersion: '0.0.0',
    ...fields,
    results: { tool: { name: 'jest' }, summary: { start: T0, stop: T0 + 9000 }, tests, ...results },
  };
}

/** The two lines of a call. Times are on the stream's own clock. */
export function call(callId, startTime, endTime, before, after = {}) {
  return [
    { type: 'before', callId, startTime, class: 'Test', params: {}, ...before },
    { type: 'after', callId, endTime, ...after },
  ];
}

/** A stream whose own clock reads 0 at `wallTime`. */
export function stream(lines, header = {}) {
  return [
    { version: 10, type: 'context-options', wallTime: T0 + 1000, monotonicTime: 0, ...header },
    ...lines,
  ];
}

/** Zips members given as text or as lists of JSON lines. */
export function traceZip(members) {
  const text = (lines) =>
    typeof lines === 'string'
      ? lines
      : lines
          .flat()
          .map((line) => JSON.stringify(line))
          .join('\n');
  const entries = Object.entries(members).map(([name, lines]) => [name, strToU8(text(lines))]);
  return zipSync(Object.fromEntries(entries), { mtime: T0 });
}

/** A runner's trace of a test that types a password in one step. */
export function runnerTrace({ title = 'signs in', start = T0 + 1000, lines = [], annotations = [] } = {}) {
  const fill = {
    method: 'pw:api',
    title: 'Fill "hunter-two"',
    subtitle: "getByLabel('Password')",
    parentId: 's',
  };
  return traceZip({
    'test.trace': stream(
      [
        call('s', 100, 1900, { method: 'test.step', title: 'Enter the password' }),
        call('f', 200, 700, fill),
        ...lines,
      ],
      { wallTime: start, annotations },
    ),
    '0-trace.trace': stream(
      [call('f', 210, 690, { class: 'Frame', method: 'fill', params: { value: 'hunter-two' } })],
      {
        wallTime: start,
        browserName: 'chromium',
        title: `cart.spec.ts:4 › ${title}`,
      },
    ),
  });
}

/** Everything that the reporters write for one run of one traced test, with the paths of a CI machine. */
export function reportedRun(start = T0) {
  const trace = 'test-results/cart-signs-in-desktop/trace.zip';
  const attachments = [{ name: 'trace', contentType: 'application/zip', path: `/ci/shop/${trace}` }];
  const results = [attempt('passed', { startTime: iso(start + 1000), attachments })];
  const testcase = junitCase(
    'signs in',
    { classname: 'cart.spec.ts', time: 2 },
    `<system-out>\n[[ATTACHMENT|../${trace}]]\n</system-out>`,
  );
  const suite = junitSuite(testcase, {
    name: 'cart.spec.ts',
    hostname: 'desktop',
    timestamp: iso(start + 400),
  });
  const ctrfTest = {
    name: 'signs in',
    status: 'passed',
    duration: 2000,
    start: Math.floor(start / 1000) + 1,
    suite: 'desktop > cart.spec.ts',
    filePath: '/ci/shop/e2e/cart.spec.ts',
    attachments,
  };
  return {
    json: {
      'out/results.json': playwrightReport([spec('signs in', 'expected', results)], {
        stats: { startTime: iso(start), duration: 4000 },
      }),
    },
    junit: { 'out/junit.xml': junitReport(suite, { id: '', name: '', skipped: 0, time: 4 }) },
    ctrf: {
      'ctrf/ctrf-report.json': ctrfReport([ctrfTest], {
        results: { tool: { name: 'playwright' }, summary: { start: start + 400, stop: start + 4000 } },
      }),
    },
    trace: { [trace]: runnerTrace({ start: start + 1000 }) },
  };
}
