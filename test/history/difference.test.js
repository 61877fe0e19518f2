import { expect, it } from 'vitest';
import { alignedStepSchema, differenceOf } from '../../src/history/explain/difference.js';
import { trial } from '../support/trials.js';
import { result, step } from './results.js';

/** `b!` failed, and `b-` was left unrun. */
const stepsOf = (text) =>
  text
    .split(' ')
    .map((word) => step(word.replace(/[!-]$/, ''), { '!': 'failed', '-': 'skipped' }[word.at(-1)]));
const compare = (steps, before) =>
  differenceOf(result('failed', { steps }), result('passed', { steps: before }));
const changed = ({ steps }) =>
  steps.flatMap(({ name, differences }) => differences.map(({ kind }) => `${name} ${kind}`));
const action = (name, fields) => ({ name, ...fields });
const SERVER_ERROR = { name: 'server_error', kind: 'site', message: 'POST /api/pay returned 500' };

it.each([
  ['a b!', 'a b c d', ['b outcome']],
  ['a b! c- d-', 'a b c d', ['b outcome']],
  ['a b! d', 'a b c d', ['b outcome']],
  ['a x b c!', 'a b c', ['x added', 'c outcome']],
  ['a c!', 'a b c d', ['b removed', 'c outcome']],
  ['a x!', 'a b c', ['x added']],
  ['a b- c!', 'a b c', ['b outcome', 'c outcome']],
  ['a b a!', 'a b a b a', ['a outcome']],
  ['a b', 'a b c', []],
  ['order_17 pay_9f3a77c1!', 'order_4 pay_0be2d915 done', ['pay_9f3a77c1 outcome']],
  ['turn_1 turn_3!', 'turn_1 turn_2 turn_3', ['turn_2 removed', 'turn_3 outcome']],
])('aligns %s with %s', (now, before, expected) => {
  const difference = compare(stepsOf(now), stepsOf(before));
  expect(changed(difference)).toEqual(expected);
  const first = difference.firstDifference;
  expect(first && `${first.step} ${first.kind}`).toBe(expected[0]);
  for (const row of difference.steps) alignedStepSchema.parse(row);
});

it('names the inner step of the deciding attempt, and gives both sides', () => {
  const execution = result('failed', {
    startTime: 2,
    steps: [step('Buy', 'failed', { steps: stepsOf('Pay!') })],
    otherAttempts: [{ outcome: 'failed', startTime: 1, steps: stepsOf('Open!') }],
  });
  const { steps, firstDifference } = differenceOf(
    execution,
    result('passed', { steps: [step('Buy', 'passed', { steps: stepsOf('Pay Thank') })] }),
  );
  expect(firstDifference).toEqual({ step: 'Pay', kind: 'outcome', span: 5 });
  expect(steps.slice(1)).toEqual([
    {
      name: 'Pay',
      depth: 1,
      execution: { span: 5, outcome: 'failed' },
      lastPass: { span: 2, outcome: 'passed' },
      differences: [{ kind: 'outcome', note: 'Outcome: failed, was passed.' }],
    },
    { name: 'Thank', depth: 1, lastPass: { span: 3, outcome: 'passed' }, differences: [], unreached: true },
  ]);
});

it.each([
  [
    'actions',
    'handoff, in place of refund.',
    { actions: [action('handoff')] },
    { actions: [action('refund')] },
  ],
  [
    'actions',
    'Privacy: blocked, was passed.',
    { actions: [action('Privacy', { type: 'guardrail', outcome: 'blocked' })] },
    { actions: [action('Privacy')] },
  ],
  [
    'cache',
    'Cache: fallback (miss), was replayed.',
    { cache: { result: 'fallback' }, actions: [action('look')] },
    { cache: { result: 'replayed' } },
  ],
  ['event', 'New server error: POST /api/pay returned 500', { events: [SERVER_ERROR] }, {}],
  [
    'event',
    'New server error: POST /api/pay returned 500',
    { outcome: 'failed', events: [SERVER_ERROR] },
    {},
  ],
  [
    'outcome',
    'Outcome: failed, was passed.',
    { outcome: 'failed', actions: [action('scroll')] },
    { actions: [action('click')] },
  ],
])('finds a difference of %s: %s', (kind, note, now, before) => {
  const { steps, firstDifference } = compare(
    [step('Turn 1', 'passed', now), step('Turn 2', 'failed')],
    [step('Turn 1', 'passed', before), step('Turn 2')],
  );
  expect(firstDifference).toEqual({ step: 'Turn 1', kind, span: 1 });
  expect(steps[0].differences[0]).toEqual({ kind, note });
});

it("ignores other sites' errors, a fault that the pass had too, and actions never reached", () => {
  const now = [
    step('a', 'passed', { events: [{ name: 'script_error', kind: 'third_party' }] }),
    step('b', 'failed', { events: [SERVER_ERROR], actions: [action('fill', { outcome: 'failed' })] }),
  ];
  const before = [
    step('a', 'passed', { events: [SERVER_ERROR] }),
    step('b', 'passed', { actions: [action('fill'), action('click')] }),
  ];
  expect(changed(compare(now, before))).toEqual(['b outcome']);
});

it('aligns the actions of a test without steps, and places its events by time', () => {
  const actions = [
    action('Open', { startTime: 1 }),
    action('Pay', { startTime: 5 }),
    action('Check', { startTime: 9 }),
  ];
  const execution = result('failed', {
    actions: actions.with(2, { ...actions[2], outcome: 'failed' }),
    events: [{ ...SERVER_ERROR, time: 6 }],
  });
  expect(changed(differenceOf(execution, result('passed', { actions })))).toEqual([
    'Pay event',
    'Check outcome',
  ]);
});

it('compares only the steps where just the failure kept a trace', () => {
  const hook = (name) => step(name, 'passed', { type: 'hook' });
  const traced = [
    hook('Before Hooks'),
    step('a', 'passed', { actions: [action('Click')] }),
    step('b', 'failed'),
    hook('After Hooks'),
  ];
  expect(changed(compare(traced, stepsOf('a b c')))).toEqual(['b outcome']);
});

it('claims no difference from a pass whose steps are gone', () => {
  const difference = compare(stepsOf('a b!'), undefined);
  expect(difference.steps).toHaveLength(2);
  expect(difference.firstDifference).toBeUndefined();
  expect(changed(difference)).toEqual([]);
});

it('marks a step that got much slower, which is no difference', () => {
  const timed = (...times) => times.map((durationMs) => step('a', 'passed', { durationMs }));
  const { steps, firstDifference } = compare(timed(4000, 300, 62_000), timed(500, 10, 60_000));
  expect(steps.map(({ slower }) => slower)).toEqual([true, undefined, undefined]);
  expect(firstDifference).toBeUndefined();
});

trial('aligns 100,000 steps with thousands of edits', () => {
  const before = Array.from({ length: 100_000 }, (_, at) => step('abcdefg'[at % 7]));
  const { steps, firstDifference } = compare(
    before.filter((_, at) => at % 50 !== 10),
    before,
  );
  expect(firstDifference).toEqual({ step: 'd', kind: 'removed' });
  expect(steps.filter(({ execution, lastPass }) => execution && lastPass)).toHaveLength(98_000);
});

it("passes over what Playwright runs once for each worker, but not over a test's own hooks", () => {
  const fixture = (outcome) =>
    step('Fixture "browser"', outcome, { type: 'fixture', actions: [action('Launch')] });
  const hook = (name, steps) => step(name, 'passed', { type: 'hook', steps });
  const setUp = (inner, outcome) => [hook('Before Hooks', inner), step('Sign in', outcome)];
  const firstOf = (now, then) => compare(setUp(now, 'failed'), setUp(then, 'passed')).firstDifference;
  const ofWorker = [hook('beforeAll hook'), fixture('passed')];
  expect(firstOf(ofWorker, [])).toMatchObject({ step: 'Sign in', kind: 'outcome' });
  expect(firstOf([], ofWorker)).toMatchObject({ step: 'Sign in', kind: 'outcome' });
  expect(firstOf([], [hook('beforeEach hook')])).toMatchObject({ step: 'beforeEach hook', kind: 'removed' });
  expect(firstOf([fixture('failed')], [])).toMatchObject({ step: 'Fixture "browser"', kind: 'added' });
});
