import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { decidingErrorOf } from '../../src/history/explain/deciding-error.js';
import { differenceOf } from '../../src/history/explain/difference.js';
import { allSteps } from '../../src/model/index.js';
import { junitCase, junitSuite } from '../support/junit.js';
import { readFiles } from '../support/read.js';
import {
  asLegacy,
  element,
  keyword,
  logged,
  ROBOT_START,
  robotOutput,
  robotSuite,
  robotTest,
  status,
} from '../support/robot.js';
import { DAY, manualClock, MINUTE, startService } from '../support/service.js';

const read = (output, options) => readFiles({ 'output.xml': output }, { timezone: 'UTC', ...options });
const outputOf = (body, options) => robotOutput(robotSuite('Cart', body), options);
const testsOf = (body, options) => read(outputOf(body, options)).runs[0].tests;
const REBOT = { generator: 'Rebot 7.1 (Python 3.12.3 on linux)' };

const failing = (name, message, options) =>
  keyword(name, { status: 'FAIL', message, body: logged(message, { level: 'FAIL' }), ...options });
const failedTest = (name, message, body = failing('Check', message), options = {}) =>
  robotTest(name, body, { status: 'FAIL', message, ...options });
const outline = (steps) =>
  steps?.map(({ name, outcome, steps: inner }) =>
    inner ? [name, outcome, outline(inner)] : [name, outcome],
  );

const NO_BUTTON = "Button with locator 'id:pay' not found.";
const pays = (isBroken) =>
  robotTest(
    'Pays',
    [
      keyword('Open Shop', { type: 'SETUP', at: 1, took: 0.25 }),
      keyword('Check Out', {
        at: 2,
        took: 3,
        ...(isBroken && { status: 'FAIL', message: NO_BUTTON }),
        body: [
          keyword('Go To', { at: 2.125 }),
          isBroken
            ? failing('Click Button', NO_BUTTON, { at: 4, args: ['id:pay'] })
            : keyword('Click Button', { at: 4 }),
        ],
      }),
      keyword('See Receipt', { at: 5, took: 0, status: isBroken ? 'NOT RUN' : 'PASS' }),
    ],
    {
      at: 1,
      took: 4,
      tags: ['smoke', 'owner:payments'],
      ...(isBroken && { status: 'FAIL', message: NO_BUTTON }),
    },
  );

describe('a Robot Framework output', () => {
  it('gives nested keywords at their times', () => {
    const [test] = testsOf(pays(true));
    expect(test).toMatchObject({
      name: 'Cart › Pays',
      outcome: 'failed',
      owner: 'payments',
      durationMs: 4000,
    });
    expect(
      allSteps(test.steps).map((step) => [
        step.name,
        step.type,
        step.outcome,
        step.startTime - ROBOT_START,
        step.durationMs,
      ]),
    ).toEqual([
      ['Open Shop', 'hook', 'passed', 1000, 250],
      ['Check Out', 'step', 'failed', 2000, 3000],
      ['Go To', 'step', 'passed', 2125, 1000],
      ['Click Button', 'step', 'failed', 4000, 1000],
      ['See Receipt', 'step', 'skipped', 5000, 0],
    ]);
    expect(test.steps[2].ran).toBe(false);
  });

  it('reads the same from versions 4 to 6 as from 7', () => {
    const output = outputOf(pays(true));
    expect(asLegacy(output)).toContain('starttime="20261102 02:00:02.125"');
    expect(read(asLegacy(output)).runs).toEqual(read(output).runs);
  });

  it('is in the configured zone, which moves no key', () => {
    const [utc, tokyo] = ['UTC', 'Asia/Tokyo'].map(
      (timezone) => read(outputOf(pays()), { timezone }).runs[0],
    );
    expect(utc.startTime - tokyo.startTime).toBe(9 * 3_600_000);
    expect([tokyo.key, tokyo.tests[0].key]).toEqual([utc.key, utc.tests[0].key]);
  });

  it('names control structures without their values, and leaves out branches not taken', () => {
    const round = (value) =>
      element('iter', {}, keyword('Add'), element('var', { name: '${x}' }, value), status());
    const branch = (type, result) =>
      element('branch', { type, condition: '$x == 7' }, keyword('Log', result), status(result));
    const [test] = testsOf(
      robotTest('Loops', [
        element('for', { flavor: 'IN' }, round('pear'), round('plum'), status()),
        element('if', {}, branch('IF', { status: 'NOT RUN' }), branch('ELSE'), status()),
        element('try', {}, branch('TRY', { status: 'FAIL' }), branch('EXCEPT'), status()),
        element('variable', { name: '${total}' }, '<var>12</var>', status()),
      ]),
    );
    const [add, log] = [[['Add', 'passed']], [['Log', 'passed']]];
    expect(outline(test.steps)).toEqual([
      [
        'FOR',
        'passed',
        [
          ['Iteration 1', 'passed', add],
          ['Iteration 2', 'passed', add],
        ],
      ],
      ['ELSE', 'passed', log],
      [
        'TRY/EXCEPT',
        'passed',
        [
          ['TRY', 'failed', [['Log', 'failed']]],
          ['EXCEPT', 'passed', log],
        ],
      ],
      ['VAR ${total}', 'passed'],
    ]);
    expect(test.outcome).toBe('passed');
  });

  it('keeps a test whose keyword calls itself hundreds of times', () => {
    let body = failing('Again', 'Recursive execution stopped.');
    for (let level = 0; level < 300; level++) body = keyword('Again', { status: 'FAIL', body });
    const { runs, problems } = read(outputOf(failedTest('Recurses', 'Recursive execution stopped.', body)));
    expect(problems).toEqual([]);
    expect(runs[0].tests[0].steps[0].explanation).toBe('Recursive execution stopped.');
  });

  it('keeps the failure at the end of a very long loop', () => {
    const rounds = Array(12_000).fill(keyword('Poll'));
    const loop = keyword('Wait', { status: 'FAIL', body: [...rounds, failing('Poll', 'Gave up')] });
    const [test] = testsOf(failedTest('Waits', 'Gave up', loop));
    expect(test.attributes['testrun.robot.omitted_keywords']).toBe(2000);
    expect(test.steps[0].steps.at(-1)).toMatchObject({ outcome: 'failed', explanation: 'Gave up' });
  });

  it('does not blame the tests that a stopped run never started', () => {
    const stopped = (first, rest) =>
      read(outputOf([failedTest('A', first), failedTest('B', rest, [])])).runs[0];
    expect(stopped('No', 'Failure occurred and exit-on-failure mode is in use.')).toMatchObject({
      outcome: 'failed',
      stoppedEarly: 'max_failures',
      tests: [{ outcome: 'failed' }, { outcome: 'blocked', reason: 'not_run' }],
    });
    expect(
      stopped('Execution terminated by signal', 'Test execution stopped due to a fatal error.'),
    ).toMatchObject({
      outcome: 'incomplete',
      tests: [{ outcome: 'incomplete' }, { outcome: 'blocked' }],
    });
  });

  it('is not green against its own statistics, nor with a test that has no status', () => {
    expect(read(outputOf(robotTest('A'), { failed: 1 })).runs[0].outcome).toBe('failed');
    const { runs, problems } = read(outputOf('<test name="A"/>'));
    expect(runs[0].tests[0].outcome).toBe('incomplete');
    expect(problems[0].message).toBe('the test at line 2 has no status of PASS, FAIL or SKIP');
  });

  it("is told from a robot's description in URDF", () => {
    expect(read('<robot name="arm"><link name="base"/></robot>')).toEqual({ runs: [], problems: [] });
  });
});

describe('a suite teardown', () => {
  const tests = [robotTest('A'), failedTest('B', 'Wrong total'), robotTest('C', [], { status: 'SKIP' })];
  const tornDown = (teardown, options) =>
    read(
      robotOutput(
        robotSuite('Shop', [
          robotSuite('Outer', [robotSuite('Cart', tests), teardown]),
          robotSuite('Other', robotTest('D')),
        ]),
        options,
      ),
    ).runs[0].tests;
  const failure = failing('Close Shop', 'The shop should be closed', { type: 'TEARDOWN' });

  it('that fails, fails the tests below it but for the skipped', () => {
    const [a, b, c, d] = tornDown(failure);
    expect([a, b, c, d].map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'skipped', 'passed']);
    expect(a).toMatchObject({
      reason: 'teardown_failed',
      explanation: 'Parent suite teardown failed:\nThe shop should be closed',
    });
    expect(b.explanation).toMatch(/^Wrong total\n\nAlso parent suite teardown failed:/);
  });

  it('that skips, skips them', () => {
    const skip = keyword('Skip', { type: 'TEARDOWN', status: 'SKIP', message: 'Closed' });
    expect(tornDown(skip).map(({ outcome }) => outcome)).toEqual(['skipped', 'skipped', 'skipped', 'passed']);
  });

  it('is not applied again to what Rebot wrote, where a rerun may have passed', () => {
    expect(tornDown(failure, REBOT)[0].outcome).toBe('passed');
  });

  it('is one cause for its tests, and does not change the cause of one that had failed', () => {
    const causes = testsOf([robotTest('A'), robotTest('E'), tests[1], failure]).map(
      (test) => causeOf(test, 'robot').id,
    );
    expect(causes).toEqual([causes[0], causes[0], causeOf(testsOf(tests[1])[0], 'robot').id]);
  });
});

describe('a failure', () => {
  it('is laid to its innermost keyword, and not to one that was caught', () => {
    const caught = keyword('Run Keyword And Ignore Error', { body: failing('Close Banner', 'No banner') });
    const [test] = testsOf(
      failedTest('Pays', NO_BUTTON, [
        caught,
        keyword('Pay', { status: 'FAIL', body: failing('Click Button', NO_BUTTON) }),
      ]),
    );
    expect(decidingErrorOf(test)).toMatchObject({ step: 'Click Button', message: NO_BUTTON });
  });

  it('first differs from the last pass at that keyword', () => {
    const { firstDifference } = differenceOf(testsOf(pays(true))[0], testsOf(pays())[0]);
    expect(firstDifference).toMatchObject({ step: 'Click Button', kind: 'outcome' });
  });

  it('shares a cause by its locator, and not by a bare comparison', () => {
    const messages = [NO_BUTTON, NO_BUTTON, NO_BUTTON.replace('pay', 'search'), '1 != 2', '3 != 4'];
    const ids = testsOf(messages.map((message, at) => failedTest(`T${at}`, message))).map(
      (test) => causeOf(test, 'robot').id,
    );
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4]);
  });
});

describe('redaction', () => {
  it('leaves no argument and no log message, nor their repeats in a failure', () => {
    const values = ['swordfish', 'marmalade', 'tangerine', 'k7Qx92mZ', 'porcupine', 'artichoke', 'blueberry'];
    const message = `Refused: ${values.join(', ')} at id:pay`;
    const output = outputOf([
      keyword('Connect', { type: 'SETUP', args: ['password=blueberry'] }),
      failedTest('Signs in', message, [
        keyword('Input Password', { args: ['id:pw', 'swordfish'] }),
        keyword('Input Text', {
          args: ['id:q', '${WORD}'],
          body: logged("Typing text 'marmalade' into text field 'id:q'."),
        }),
        keyword('Given the password is tangerine', { template: 'the password is ${word}' }),
        keyword('Call', { args: ['k7Qx92mZ', 'an ordinary argument'], body: logged('an ordinary log line') }),
        keyword('Get Secret', { body: logged('${token} = porcupine') }),
        keyword('Login', { args: ['artichoke'] }),
        failing('Click Button', message, { args: ['id:pay'] }),
      ]),
    ]);
    const [run] = read(output).runs;
    for (const value of [...values, 'ordinary']) expect(JSON.stringify(run)).not.toContain(value);
    expect(run.tests[0].explanation).toMatch(/^Refused: .* at id:pay$/);
    expect(run.tests[0].steps[2].name).toBe('the password is ${word}');
  });
});

describe('counting once', () => {
  const formatsOf = (files, options) => readFiles(files, options).runs.map(({ format }) => format);
  const xunit = (timestamp) =>
    junitSuite(junitCase('Pays', { classname: 'Cart', time: '4.000' }), {
      name: 'Cart',
      time: '10.000',
      timestamp,
    });

  it.each([
    ['with a time', '2026-11-02T02:00:00.000000', {}],
    ['with a time, in another zone', '2026-11-02T02:00:00.000000', { timezone: 'Asia/Tokyo' }],
    ['with none, as from version 4', undefined, {}],
  ])('an output stands for its xUnit file %s', (_, timestamp, options) => {
    expect(formatsOf({ 'output.xml': outputOf(pays()), 'xunit.xml': xunit(timestamp) }, options)).toEqual([
      'robot',
    ]);
  });

  it("but not for another day's", () => {
    expect(formatsOf({ 'output.xml': outputOf(pays()), 'xunit.xml': xunit('2026-11-01T02:00:00') })).toEqual([
      'robot',
      'junit',
    ]);
  });

  const result = (age, word, message) =>
    `<span class="${age}-status">${age === 'new' ? 'New' : 'Old'} status:</span> <span class="x">${word}</span><br>` +
    (message ? `<span class="old-message">Old message:</span> ${message}<br>` : '');
  const mergeNote = `*HTML* <span class="merge">Test has been re-executed and results merged.</span><hr>${result('new', 'PASS')}<hr>${result('old', 'FAIL', '1 &lt; 2')}`;
  const files = {
    'first.xml': outputOf([robotTest('A'), failedTest('B', '1 < 2')]),
    'rerun.xml': robotOutput(robotSuite('Cart', robotTest('B', [], { at: 30 }), { at: 30 })),
    'output.xml': outputOf([robotTest('A'), robotTest('B', [], { at: 30, message: mergeNote })], REBOT),
  };

  it('a merged rerun is one run with a flaky test', () => {
    const { runs } = readFiles(files);
    expect(runs).toHaveLength(1);
    expect(runs[0].tests[1]).toMatchObject({
      outcome: 'passed',
      flaky: true,
      attempts: 2,
      otherAttempts: [{ outcome: 'failed', explanation: '1 < 2' }],
    });
  });

  it("Pabot's parts and their merge are one run, and a growing output waits until it is whole", async () => {
    const [a, b] = [robotSuite('Cart', robotTest('A')), robotSuite('Search', robotTest('B'))];
    const service = await startService({
      clock: manualClock(ROBOT_START + MINUTE),
      watch: { timezone: 'UTC' },
    });
    const second = robotOutput(robotSuite('Shop', b));
    await service.land({
      'pabot_results/0/output.xml': robotOutput(robotSuite('Shop', a)),
      'pabot_results/1/output.xml': second.slice(0, second.indexOf('</suite>')),
    });
    expect((await service.metrics()).by('outcome', 'tests_total').passed).toBe(1);
    await service.land({ 'pabot_results/1/output.xml': second });
    await service.land({ 'output.xml': robotOutput(robotSuite('Shop', [a, b]), REBOT) });
    await service.advance(DAY);
    const metrics = await service.metrics();
    expect(metrics.by('outcome', 'tests_total').passed).toBe(2);
    expect(metrics.by('outcome', 'runs_total').passed).toBe(1);
  });
});

it('names a file that was cut short', () => {
  const { runs, problems } = read(outputOf(pays()).slice(0, 600));
  expect(runs).toEqual([]);
  expect(problems).toMatchObject([{ reason: 'truncated' }]);
});
