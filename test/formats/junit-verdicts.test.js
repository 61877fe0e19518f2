import { describe, expect, it } from 'vitest';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { readFiles } from '../support/read.js';
import { casesIn, FAILURE, goSuite, MISREADS, pytestReport } from './support/misreads.js';

const readRun = (content, options) => readFiles({ 'results.xml': content }, options).runs[0];
const readCase = (attributes, body, totals) =>
  readRun(junitSuite(junitCase('a', attributes, body), totals)).tests[0];
const storyOf = (content, options) =>
  readRun(content, options)
    .tests.map(({ name, outcome, flaky, attempts }) =>
      [name, flaky ? 'flaky' : outcome, attempts].filter(Boolean).join(' '),
    )
    .join(', ');

describe('repeated cases', () => {
  it.each([
    ['a:. a:. b:. c:. c:. c:F', { tests: 3, failures: 1 }, 'a flaky 2, b passed, c failed 3'],
    ['a:. b:. a:. b:s', { tests: 2, failures: 0 }, 'a flaky 2, b skipped 2'],
    ['a:. a:. b:.', { tests: 7, failures: 0 }, 'a flaky 2, b passed'],
    ['a:. b:F a:. b:F', { tests: 4, failures: 2 }, 'a passed, b failed, a passed, b failed'],
    ['a:. a:.', { tests: 2, failures: 0 }, 'a passed, a passed'],
  ])('of pytest: %s with %j', (cases, totals, story) => {
    expect(storyOf(pytestReport(casesIn(cases), totals))).toBe(story);
  });

  it('are folded where the suite of pytest has another name', () => {
    const header = 'name="shop" errors="0" failures="0" skipped="0" tests="1" time="1"';
    const report = `<testsuite ${header} timestamp="2026-03-02T10:00:00" hostname="ci">${casesIn('a:. a:.').join('')}</testsuite>`;
    expect(storyOf(report)).toBe('a flaky 2');
  });

  it('leave failed a run whose forgiven try pytest counted as an error', () => {
    expect(readRun(pytestReport(casesIn('a:E a:.'), { tests: 1, errors: 1 })).outcome).toBe('failed');
  });

  it.each([
    ['TestA:F TestB:F TestB:F TestC:. TestA:.', 'TestA flaky 2, TestB failed 2, TestC passed'],
    ['TestA:. TestA:. TestA:.', 'TestA passed, TestA passed, TestA passed'],
    ['TestA:F TestA:. TestA:.', 'TestA failed, TestA passed, TestA passed'],
    ['TestA:F TestB:. TestA:. TestB:.', 'TestA failed, TestB passed, TestA passed, TestB passed'],
    ['T/a:F T/b:F T:F T/a:. T:. T/b:. T:.', 'T/a flaky 2, T/b flaky 2, T flaky 3'],
    ['T/a:F T/b:F T:F T/b:F T:F T/a:. T:.', 'T/a flaky 2, T/b failed 2, T failed 3'],
  ])('of gotestsum: %s', (cases, story) => {
    expect(storyOf(junitReport(goSuite(cases)))).toBe(story);
  });

  it('are not folded in one Go package where another shows -count', () => {
    const suites = [goSuite('TestA:F TestA:.'), goSuite('TestB:. TestB:.', { name: 'other' })];
    expect(readRun(junitReport(suites)).tests).toHaveLength(4);
  });

  it.each([
    ['a:F b:. a:.', 'a flaky 2, b passed'],
    ['a:F a:E a:F', 'a failed 3'],
    ['a:F a:s', 'a failed 2'],
    ['a:s a:s a:.', 'a passed 3'],
    ['a:. a:F', 'a passed, a failed'],
    ['a:s a:s', 'a skipped, a skipped'],
  ])('of other writers are separate tests, unless folding is asked for: %s', (cases, story) => {
    const report = junitSuite(casesIn(cases));
    expect(new Set(readRun(report).tests.map(({ id }) => id)).size).toBe(casesIn(cases).length);
    expect(storyOf(report, { foldRepeats: true })).toBe(story);
  });

  it('keep the time and failure of each try, under the id of a test that needs no retry', () => {
    const [test] = readRun(junitSuite(casesIn('a:F a:.')), { foldRepeats: true }).tests;
    const [{ id, startTime }] = readRun(junitSuite(casesIn('a:.'))).tests;
    expect(test).toMatchObject({ id, startTime: startTime + 100, durationMs: 200, explanation: undefined });
    expect(test.otherAttempts).toEqual([
      { outcome: 'failed', startTime, timeEstimated: true, durationMs: 100, explanation: 'assert 0' },
    ]);
  });

  it("share an id as Playwright's trials, whatever is asked for", () => {
    const report = junitReport(junitSuite(casesIn('a:F a:.'), { name: 'a.spec.ts' }), {
      id: '',
      name: '',
      skipped: 0,
    });
    const [first, second] = readRun(report, { foldRepeats: true }).tests;
    expect([first.id === second.id, first.key === second.key]).toEqual([true, false]);
  });
});

describe('a case', () => {
  it.each([
    [{ status: 'FAILED' }, 'failed'],
    [{ result: 'Fail' }, 'failed'],
    [{ status: 'run', result: 'failure' }, 'failed'],
    [{ status: 'Error' }, 'errored'],
    [{ status: 'timed_out' }, 'failed'],
    [{ status: 'Cancelled' }, 'incomplete'],
    [{ status: 'SKIPPED' }, 'skipped'],
    [{ status: 'untested' }, 'skipped'],
    [{ result: 'Ignored' }, 'skipped'],
    [{ status: 'Disabled' }, 'skipped'],
    [{ status: 'NOT_RUN' }, 'skipped'],
    [{ status: 'run', result: 'skipped' }, 'skipped'],
    [{ status: 'PASSED' }, 'passed'],
    [{ status: 'run', result: 'completed' }, 'passed'],
  ])('with only %j is %s', (attributes, outcome) => {
    expect(readCase(attributes).outcome).toBe(outcome);
  });

  it.each([
    [{}, '<skipped type="todo"/>', { failures: 1 }, { outcome: 'skipped', reason: 'todo' }],
    [{}, '<skipped/>', { failures: 0 }, { outcome: 'skipped', reason: 'expected_failure' }],
    [{}, '<skipped type="pytest.skip"/>', { failures: 1 }, { outcome: 'failed' }],
    [{}, '<skipped/>', {}, { outcome: 'failed' }],
    [{ status: 'passed' }, '', { failures: 0 }, { outcome: 'failed' }],
    [{ flaky: 'true' }, '', { failures: 0 }, { outcome: 'passed', flaky: true, attempts: 2 }],
    [{ flaky: 'true' }, '', { failures: 1 }, { outcome: 'failed', flaky: false }],
  ])('with a failure beside %j %s, and the totals %j', (attributes, body, totals, expected) => {
    expect(readCase(attributes, body + FAILURE, totals)).toMatchObject(expected);
  });

  it('is tolerated beside a real failure that accounts for the totals', () => {
    const cases = [junitCase('a', {}, `<skipped/>${FAILURE}`), junitCase('b', {}, FAILURE)];
    const { tests } = readRun(junitSuite(cases, { failures: 1 }));
    expect(tests.map(({ outcome }) => outcome)).toEqual(['skipped', 'failed']);
  });

  it('is flaky by its mark alone', () => {
    expect(readCase({ flaky: 'true' })).toMatchObject({ outcome: 'passed', flaky: true });
  });

  it('counts under any element, with the id that it has in a suite of that name', () => {
    const [stray, proper] = ['undefined', 'testsuite'].map(
      (tag) => readRun(junitReport(`<${tag} name="cart">${junitCase('a', {}, FAILURE)}</${tag}>`)).tests,
    );
    expect(stray).toMatchObject([{ outcome: 'failed', id: proper[0].id }]);
    expect(storyOf(junitReport(`<a><b>${junitSuite(casesIn('a:F'))}</b></a>`))).toBe('a failed');
  });

  it.each([
    ['<failure message="TypeError: no len()"/>', 'error'],
    ['<failure message="assert \'TypeError\' in []"/>', 'assertion'],
    ['<failure type="AssertionError" message="Timed out retrying"/>', 'assertion'],
    ['<failure type="org.opentest4j.AssertionFailedError"/>', 'assertion'],
    ['<failure type="PHPUnit\\Framework\\ExpectationFailedException"/>', 'assertion'],
    ['<error type="java.lang.NullPointerException"/>', 'error'],
    ['<error type="org.junit.runners.model.TestTimedOutException"/>', 'timeout'],
    ['<failure type="failure" message="System.InvalidOperationException : No"/>', 'error'],
    ['<failure>Error: expect(received).toThrow(TypeError)\n\nTypeError: no</failure>', 'assertion'],
    ['<failure>TypeError: x is not a function\n    at expect.js:1</failure>', 'error'],
    ['<failure>Error: thrown: "Exceeded timeout of 5000 ms for a test.</failure>', 'timeout'],
    ['<failure type="Error" message="Test timed out in 5000ms."/>', 'timeout'],
    ['<failure type="testTimeoutFailure" message="test timed out after 5ms"/>', 'timeout'],
    [
      '<failure type="testCodeFailure" message="1 == 2">[Error [ERR_TEST_FAILURE]: 1 == 2] {\n  cause: AssertionError [ERR_ASSERTION]: 1 == 2</failure>',
      'assertion',
    ],
    ['<failure message="Failed">=== RUN TestA\npanic: nil map</failure>', 'error'],
    ['<failure type="org.spockframework.runtime.ConditionNotSatisfiedError"/>', 'assertion'],
    ['<failure>: Timeout - Async callback was not invoked within the 5 ms timeout</failure>', 'timeout'],
    ['<error message="boom"/>', 'error'],
    ['<failure message="too heavy"/>', undefined],
  ])('with %s has the reason %s', (body, reason) => {
    expect(readCase({}, body).reason).toBe(reason);
  });

  it('keeps the type of its failure in the explanation, once', () => {
    const explanationOf = (text) =>
      readCase({}, `<error type="java.io.IOException" message="full">${text}</error>`).explanation;
    expect(explanationOf('at Cart.add')).toBe('java.io.IOException: full\nat Cart.add');
    expect(explanationOf('java.io.IOException: full')).toBe('java.io.IOException: full');
  });
});

describe('a run whose tests all passed', () => {
  const passed = junitCase('a');
  const comments = (fail, cancelled) => `<!-- pass 1 --><!-- fail ${fail} --><!-- cancelled ${cancelled} -->`;
  const qt = '<properties><property name="QTestVersion" value="5.15.2"/></properties>';

  it.each([
    ["the root's errors", junitReport(junitSuite(passed), { errors: 3 }), 'failed'],
    ["a suite's failures", junitReport(junitSuite(passed, { failures: 1 })), 'failed'],
    ["Node's count of failures", junitReport([passed, comments(1, 0)]), 'failed'],
    ["Node's count of cancelled tests", junitReport([passed, comments(0, 1)]), 'failed'],
    ['a nameless case', MISREADS['pytest interrupted'], 'incomplete'],
    ["Node's zeros, after a diagnostic", junitReport(['<!-- fail 2 -->', passed, comments(0, 0)]), undefined],
    [
      "Qt's count of log lines",
      junitReport(junitSuite([qt, passed], { errors: 4 }), { errors: 4 }),
      undefined,
    ],
    [
      'totals that count attempts',
      junitSuite(junitCase('a', {}, '<flakyFailure/>'), { failures: 1 }),
      undefined,
    ],
    ['totals that count reruns', junitReport(goSuite('TestA:F TestA:.', { failures: 1 })), undefined],
  ])('with %s', (_, report, outcome) => {
    expect(readRun(report)).toMatchObject({ outcome, tests: [{ outcome: 'passed' }] });
  });
});
