import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { decidingErrorOf } from '../../src/history/explain/deciding-error.js';
import { cucumberJson, cucumberMessages, jsonStep, ndjson } from '../support/cucumber.js';
import { readFiles } from '../support/read.js';
import { HOUR, manualClock, startService } from '../support/service.js';
import { counted, CUCUMBER_COPIES, MESSAGES, only } from './support/written.js';

const TEXT = MESSAGES['messages.ndjson'];
const JSON_REPORT = only(CUCUMBER_COPIES, 'cucumber.json');
const runOf = (files) => readFiles(files).runs[0];
const ofMessages = (...given) => runOf({ report: ndjson(cucumberMessages(...given)) });

describe.each([
  ['messages', MESSAGES],
  ['JSON', JSON_REPORT],
])('the %s that cucumber-js wrote', (_, files) => {
  it('give each scenario and example its outcome, steps and hooks', () => {
    const { runs, problems } = readFiles(files);
    const [{ tests }] = runs;
    expect(problems).toEqual([]);
    expect(tests.map(({ outcome }) => outcome)).toEqual(['passed', 'passed', 'passed', 'failed', 'errored']);
    expect(new Set(tests.map(({ name }) => name)).size).toBe(5);
    expect(tests[0]).toMatchObject({
      name: 'Cart › Signs in',
      owner: 'payments',
      attributes: { 'testrun.test.issues': ['SHOP-12'] },
    });
    expect(tests[3].steps.map(({ type, outcome }) => `${type} ${outcome}`)).toEqual([
      'hook passed',
      'step passed',
      'step passed',
      'step failed',
      'step skipped',
      'hook passed',
    ]);
    expect(JSON.stringify(runs)).not.toMatch(/gherkin-phrase|Example Street|closing/);
  });

  it('name the step that went wrong, and its cause', () => {
    const [, , , wrong, undefinedStep] = runOf(files).tests;
    expect(decidingErrorOf(wrong)).toMatchObject({ step: 'Then the total is 41', reason: 'assertion' });
    expect(causeOf(wrong, 'cucumber').message).toContain('40 !== 41');
    expect(causeOf(undefinedStep, 'cucumber').message).toBe(
      'No definition matches the step: When I ask for wrapping',
    );
  });
});

describe('messages', () => {
  it('give real times and retries', () => {
    const run = runOf(MESSAGES);
    expect(run).toMatchObject({
      completion: 'complete',
      startTime: Date.parse('2026-11-19T13:48:23.719Z'),
      durationMs: 212,
    });
    expect(run.tests[1]).toMatchObject({
      flaky: true,
      attempts: 2,
      startTime: run.startTime + 93,
      durationMs: 28,
    });
    expect(run.tests[1].otherAttempts[0].steps[2]).toMatchObject({ outcome: 'failed', durationMs: 16.572 });
    expect(run.tests[1].steps[0]).toMatchObject({
      name: 'Before: open the shop',
      startTime: expect.any(Number),
    });
  });

  it.each([
    ['SKIPPED', 'skipped', undefined],
    ['PENDING', 'incomplete', 'pending_step'],
    ['AMBIGUOUS', 'errored', 'ambiguous_step'],
    ['UNKNOWN', 'incomplete', undefined],
  ])('a step that is %s leaves its scenario %s', (status, outcome, reason) => {
    expect(ofMessages([{ name: 'a', statuses: [status] }]).tests).toMatchObject([{ outcome, reason }]);
  });

  it('make a run errored that failed outside its scenarios', () => {
    expect(ofMessages([{ name: 'a' }], { success: false }).outcome).toBe('errored');
    const report = ndjson([
      { meta: { protocolVersion: '32' } },
      { parseError: { message: '(3:1): expected: #EOF' } },
    ]);
    expect(runOf({ report })).toMatchObject({
      completion: 'complete',
      outcome: 'errored',
      explanation: '(3:1): expected: #EOF',
    });
  });

  it('give the branch and commit', () => {
    const ci = { name: 'GitLab', git: { branch: 'fix', revision: 'abc123' } };
    expect(ofMessages([{ name: 'a' }], { ci }).ci).toMatchObject({
      branch: 'fix',
      commit: 'abc123',
      onDefaultBranch: false,
    });
  });

  it('hide what a step gives as a secret', () => {
    const rows = [
      ['user', 'password'],
      ['ann', 'Tr0ub4dor-3'],
    ].map((cells) => ({ cells: cells.map((value) => ({ value })) }));
    const { tests } = ofMessages([
      { name: 'a', text: 'I type "marmalade" into the "Password" field' },
      { name: 'b', text: 'I am ann, with Tr0ub4dor-3', argument: { dataTable: { rows } } },
    ]);
    expect(tests.map(({ steps }) => steps[0].name)).toEqual([
      'When I type "[redacted]" into the "Password" field',
      'When I am ann, with [redacted]',
    ]);
  });

  it('may hold several runs, and lines that a step printed', () => {
    const [first, second] = [0, HOUR].map((after) =>
      ndjson(cucumberMessages([{ name: 'a' }], { from: Date.UTC(2026, 10) + after })),
    );
    const { runs, problems } = readFiles({ 'out.ndjson': `> shop test\n${first}hello\n${second}` });
    expect(problems).toEqual([]);
    expect(new Set(runs.map(({ tests }) => tests[0].key)).size).toBe(2);
  });

  it('with a damaged line name it, and are no pass', () => {
    const report = ndjson(cucumberMessages([{ name: 'a', statuses: ['FAILED'] }, { name: 'b' }])).replace(
      '"testCaseStarted":',
      '"testCaseStarted"',
    );
    expect(readFiles({ report })).toMatchObject({
      runs: [{ outcome: 'incomplete', tests: [{ name: 'Cart › b' }] }],
      problems: [{ reason: 'malformed', message: 'line 8 was left out: not a JSON object' }],
    });
  });

  const start = () => startService({ clock: manualClock(Date.parse('2026-11-19T13:48:30Z')) });

  it('count each scenario once as they grow', async () => {
    const service = await start();
    for (let length = 100; length < TEXT.length; length += 1900)
      await service.land({ 'out.ndjson': TEXT.slice(0, length) });
    await service.land({ 'out.ndjson': TEXT });
    expect(await counted(service)).toEqual({
      runs: { failed: 1 },
      tests: { passed: 3, failed: 1, errored: 1 },
    });
  });

  it('that stop are a run cut short', async () => {
    const service = await start();
    await service.land({
      'out.ndjson': ndjson(cucumberMessages([{ name: 'a' }, { name: 'b' }]).slice(0, -3)),
    });
    await service.advance(HOUR);
    expect(await counted(service)).toEqual({ runs: { incomplete: 1 }, tests: { passed: 1, incomplete: 1 } });
  });
});

describe('the JSON report', () => {
  it("of the JVM has backgrounds, hooks and start times apart from a scenario's steps", () => {
    const report = cucumberJson([
      { type: 'background', steps: [jsonStep('the shop is open')] },
      {
        name: 'a',
        start_timestamp: '2026-11-02T02:00:00.000Z',
        steps: [jsonStep('I pay')],
        after: [{ result: { status: 'failed', error_message: 'no browser' } }],
      },
    ]);
    expect(runOf({ report }).tests).toMatchObject([
      {
        outcome: 'failed',
        startTime: Date.parse('2026-11-02T02:00:00Z'),
        steps: [
          { name: 'When the shop is open', durationMs: 1.235 },
          { name: 'When I pay' },
          { name: 'After', type: 'hook' },
        ],
      },
    ]);
  });

  it('of behave has seconds, and no result for a step that did not run', () => {
    const steps = [jsonStep('I pay', 'failed', 1.5), { keyword: 'Then', name: 'I am done' }];
    const report = cucumberJson([{ name: 'a', steps }], { location: 'features/cart.feature:1' });
    expect(runOf({ report }).tests).toMatchObject([
      { durationMs: 1500, steps: [{ outcome: 'failed' }, { outcome: 'skipped' }] },
    ]);
  });

  describe.each(['failed', 'hook_error'])('of behave, where a hook shows only as the status %s', (status) => {
    const location = 'features/cart.feature:1';
    const featureOf = (...steps) => {
      const scenarios = steps.map((step, index) => ({ name: `s${index}`, line: index + 2, steps: [step] }));
      return { ...cucumberJson(scenarios, { location })[0], name: 'Cart', status };
    };

    it('fails a scenario whose steps passed or never ran', () => {
      const feature = featureOf(jsonStep('I pay'), { keyword: 'Given', name: 'I pay' }, jsonStep('I pay'));
      for (const element of feature.elements.slice(0, 2)) element.status = status;
      const failed = { outcome: 'failed', reason: 'error', explanation: 'A hook of the scenario failed.' };
      const run = runOf({ report: [feature] });
      expect(run.tests).toMatchObject([failed, failed, { outcome: 'passed' }]);
      expect(run.outcome).toBeUndefined();
    });

    it('makes the run errored for a feature, also one that lists no scenario', () => {
      const errored = { outcome: 'errored', explanation: 'A hook of the feature "Cart" failed.' };
      const { elements, ...unopened } = featureOf();
      expect(runOf({ report: [featureOf(jsonStep('I pay'))] })).toMatchObject(errored);
      expect(runOf({ report: [unopened] })).toMatchObject({ ...errored, tests: [] });
      expect(runOf({ report: [featureOf(jsonStep('I pay', 'failed'))] }).outcome).toBeUndefined();
    });
  });

  it('folds a scenario that is repeated after it failed', () => {
    const report = cucumberJson([
      { name: 'a', line: 3, steps: [jsonStep('I pay', 'failed')] },
      { name: 'a', line: 3 },
      { name: 'a', line: 9 },
    ]);
    expect(runOf({ report }).tests).toMatchObject([{ flaky: true, attempts: 2 }, { flaky: false }]);
  });

  it("does not take pytest-bdd's next example, which has the same line, for a retry", () => {
    const report = cucumberJson([
      { name: 'a', line: 3, steps: [jsonStep('I pay', 'failed')] },
      { name: 'a', line: 3 },
    ]);
    for (const [index, element] of report[0].elements.entries()) element.id = `test_a[${index}]`;
    expect(runOf({ report }).tests).toMatchObject([
      { outcome: 'failed' },
      { outcome: 'passed', flaky: false },
    ]);
  });

  it('keeps its keys when it is copied, and an example its id when it is run alone', () => {
    const [feature] = JSON.parse(JSON_REPORT['cucumber.json']);
    const { tests } = runOf(JSON_REPORT);
    expect(runOf({ copy: [feature] }).tests.map(({ key }) => key)).toEqual(tests.map(({ key }) => key));
    expect(runOf({ rerun: [{ ...feature, elements: [feature.elements[3]] }] }).tests[0].id).toBe(tests[3].id);
  });

  it('is named when it is cut, and other lists are passed over', () => {
    const files = {
      cut: JSON_REPORT['cucumber.json'].slice(0, 900),
      'list.json': [{ name: 'a', elements: [] }],
    };
    expect(readFiles(files)).toMatchObject({ runs: [], problems: [{ reason: 'truncated' }] });
  });
});
