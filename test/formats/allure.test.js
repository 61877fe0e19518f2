import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { decidingErrorOf } from '../../src/history/explain/deciding-error.js';
import { groupBy } from '../../src/model/index.js';
import { ALLURE_START, allureContainer, allureFiles, allureResult as result } from '../support/allure.js';
import { readFiles } from '../support/read.js';
import { ALLURE } from './support/written.js';

const FAILED = { status: 'failed' };
const RETRY = { parameters: [{ name: 'Retry', value: '1', excluded: true }] };
const step = (name, at, fields) => ({
  name,
  status: 'passed',
  start: ALLURE_START + at,
  stop: ALLURE_START + at + 5,
  ...fields,
});

/** Each file gives a part of its run, which the ledger would join. */
function read(files) {
  const { runs, problems } = readFiles(Array.isArray(files) ? allureFiles(files) : files);
  const joined = [...groupBy(runs, ({ key }) => key).values()].map((parts) => {
    const tests = parts.flatMap((part) => [...part.tests, ...(part.pendingTests ?? [])]);
    const distinct = [...new Map(tests.map((test) => [test.key, test])).values()];
    return { ...parts[0], tests: distinct.sort((a, b) => a.startTime - b.startTime) };
  });
  return { runs: joined.sort((a, b) => a.startTime - b.startTime), problems };
}

const testOf = (...items) => read(items).runs[0].tests[0];
const story = (items) =>
  read(items).runs.map(({ tests }) =>
    tests.map((test) => `${test.name.slice(7)} ${test.flaky ? 'flaky' : test.outcome}`).join(', '),
  );

describe('results that allure-playwright wrote', () => {
  const run = () => read(ALLURE).runs[0];

  it('are one run, with retries folded', () => {
    expect(read(ALLURE)).toMatchObject({ runs: [{ format: 'allure' }], problems: [] });
    expect(run().tests).toMatchObject([
      {
        name: 'cart.spec.js › cart › adds an item',
        outcome: 'passed',
        platform: 'desktop',
        owner: 'payments',
      },
      { outcome: 'passed', flaky: true, attempts: 2, otherAttempts: [{ outcome: 'failed' }] },
      { outcome: 'failed', reason: 'assertion', attempts: 2 },
      { outcome: 'skipped' },
    ]);
  });

  it('keep nested steps at their times, links and tags, and no hidden or masked value', () => {
    const [adds] = run().tests;
    expect(adds.steps.map(({ type }) => type)).toEqual(['hook', 'step', 'step', 'hook']);
    expect(adds.steps[1].steps).toMatchObject([
      { name: 'Send [redacted]', startTime: adds.startTime + 131, durationMs: 24 },
    ]);
    expect(adds.artifacts).toEqual([{ kind: 'issue', url: 'https://issues.example.com/SHOP-12' }]);
    expect(adds.attributes).toEqual({ 'testrun.test.issues': ['SHOP-12'], 'testrun.test.tags': ['smoke'] });
    expect(JSON.stringify(run())).not.toMatch(/hidden-phrase|masked-voucher/);
  });

  it('name the step that failed, and its cause', () => {
    const totals = run().tests[2];
    expect(decidingErrorOf(totals).step).toBe('Expect "toBe"');
    expect(causeOf(totals, 'allure').message).toMatch(
      /^expect\(received\).toBe\(expected\) · Expected: 42 · Received: 41/,
    );
  });
});

it.each([
  ['broken', 'errored', 'error'],
  ['failed', 'failed', 'assertion'],
  ['skipped', 'skipped', undefined],
  ['unknown', 'incomplete', 'no_status'],
  [undefined, 'incomplete', 'no_status'],
])('the status %s is %s', (status, outcome, reason) => {
  expect(read([result('a', 0, { status })])).toMatchObject({
    runs: [{ tests: [{ outcome, reason }] }],
    problems: [],
  });
});

it('tells the rows of a test apart, and hides even a plain word that is masked', () => {
  const parameters = [
    { name: 'user', value: "'ann'" },
    { name: 'word', value: "'marmalade'", mode: 'masked' },
    { name: 'password', value: 'Tr0ub4dor-3' },
  ];
  const test = testOf(
    result('signs in[marmalade]', 0, {
      parameters,
      status: 'broken',
      statusDetails: { message: 'marmalade and Tr0ub4dor-3 were refused' },
    }),
  );
  expect(test.name).toBe('Cart › signs in[[redacted]] [user=ann]');
  expect(test.explanation).toBe('[redacted] and [redacted] were refused');
});

describe('fixtures', () => {
  const adds = result('adds', 100, { steps: [step('add', 110)] });

  it('surround the steps, from containers at any depth', () => {
    const inner = allureContainer([adds], { befores: [step('cart', 50)], afters: [step('empty', 210)] });
    const outer = allureContainer([inner], { befores: [step('browser', 10)] });
    expect(testOf(adds, inner, outer).steps.map(({ name, type }) => `${type} ${name}`)).toEqual([
      'fixture browser',
      'fixture cart',
      'step add',
      'fixture empty',
    ]);
  });

  it('that break make the run errored, though the test passed', () => {
    const { runs } = read([
      adds,
      allureContainer([adds], { afters: [step('empty', 210, { status: 'broken' })] }),
    ]);
    expect(runs).toMatchObject([{ outcome: 'errored', tests: [{ outcome: 'passed' }] }]);
  });
});

it('an error outside any test makes the run errored', () => {
  const errors = [{ message: 'cart.spec.js did not load', timestamp: ALLURE_START }];
  const globals = { 'allure-results/0f8b1c1e-0000-4000-8000-000000000001-globals.json': { errors } };
  expect(read({ ...globals, ...allureFiles([result('a', 50)]) }).runs).toMatchObject([
    { outcome: 'errored', explanation: 'cart.spec.js did not load' },
  ]);
});

it.each([
  [
    'a retry',
    [
      ['a', 0, FAILED],
      ['a', 1100],
    ],
    ['a flaky'],
  ],
  [
    'a retry at the end',
    [
      ['a', 0, FAILED],
      ['b', 100],
      ['a', 5000],
    ],
    ['b passed, a flaky'],
  ],
  [
    'a marked retry of a whole group',
    [
      ['a', 0],
      ['b', 100, FAILED],
      ['a', 2000, RETRY],
      ['b', 2100, RETRY],
    ],
    ['a passed, b flaky'],
  ],
  [
    'the next night',
    [
      ['a', 0, FAILED],
      ['b', 86_400_000],
    ],
    ['a failed', 'b passed'],
  ],
  [
    'a fix two minutes later',
    [
      ['a', 0, FAILED],
      ['a', 120_000],
    ],
    ['a failed', 'a passed'],
  ],
  [
    'a run straight after',
    [
      ['a', 0, FAILED],
      ['b', 100],
      ['a', 3000],
      ['b', 3100],
    ],
    ['a failed, b passed', 'a passed, b passed'],
  ],
  [
    'a run after the last retry',
    [
      ['a', 0, FAILED],
      ['a', 1000, { ...FAILED, ...RETRY }],
      ['a', 5000],
    ],
    ['a failed', 'a passed'],
  ],
  [
    'two of one title',
    [
      ['a', 0],
      ['b', 100],
      ['a', 200],
    ],
    ['b passed, a passed'],
  ],
  [
    'two side by side',
    [
      ['a', 0, { ...FAILED, ms: 5000 }],
      ['a', 20],
    ],
    ['a failed'],
  ],
  [
    'a slow setup',
    [
      ['a', 0],
      ['b', 300_000],
    ],
    ['a passed, b passed'],
  ],
  [
    'no historyId',
    [
      ['a', 0, { ...FAILED, historyId: undefined }],
      ['a', 200, { historyId: undefined }],
    ],
    ['a failed, a passed'],
  ],
])('a folder with %s has the right runs', (_, results, expected) => {
  expect(story(results.map((each) => result(...each)))).toEqual(expected);
});

describe('other files', () => {
  it('a result is recognised whatever it is called', () => {
    expect(read({ 'one.json': result('a', 0), 'two.txt': result('b', 100) }).runs).toMatchObject([
      { tests: [{}, {}] },
    ]);
  });

  it('attachments, categories and a generated report are passed over', () => {
    const files = {
      '0f8b1c1e-0000-4000-8000-000000000001-attachment.xml': '<testsuite><testcase name="a"/></testsuite>',
      '.allure-write-0f8b1c1e.tmp': result('a', 0),
      'categories.json': [{ name: 'Ignored', matchedStatuses: ['skipped'] }],
      'data/test-cases/1.json': { uid: '1', name: 'a', historyId: 'h', status: 'passed', labels: [] },
      'scan-result.json': { status: 'passed' },
    };
    expect(read(files)).toEqual({ runs: [], problems: [] });
  });

  it('a result that is cut is named, and leaves its run incomplete', () => {
    const [[path, cut]] = Object.entries(allureFiles([result('b', 100)]));
    const { runs, problems } = read({
      ...allureFiles([result('a', 0)]),
      [path]: JSON.stringify(cut).slice(0, -30),
    });
    expect(runs).toMatchObject([{ outcome: 'incomplete', tests: [{ outcome: 'passed' }] }]);
    expect(problems).toMatchObject([{ path: expect.stringContaining(path), reason: 'truncated' }]);
  });

  it('a result whose steps nest too deep keeps its verdict', () => {
    const steps = Array.from({ length: 70 }).reduce((inner) => [step('again', 0, { steps: inner })], []);
    expect(read([result('a', 0, { ...FAILED, steps })])).toMatchObject({
      runs: [{ tests: [{ outcome: 'failed' }] }],
      problems: [{ reason: 'too_large' }],
    });
  });
});
