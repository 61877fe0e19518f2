import { expect, it } from 'vitest';
import { decidingErrorOf } from '../../src/history/explain/deciding-error.js';
import { flattenTest } from '../../src/model/index.js';
import { readPath } from '../support/read.js';
import { passing, result, step } from './results.js';

const example = (folder, name) =>
  readPath(`examples/${folder}`).runs[0].tests.find((test) => test.name === name);
const failed = (fields) => decidingErrorOf(result('failed', fields));

it('has none for a test that passed or was skipped', () => {
  expect(decidingErrorOf(result('passed', { steps: [step('a', 'failed')] }))).toBeUndefined();
  expect(decidingErrorOf(result('skipped', { explanation: 'Not today.' }))).toBeUndefined();
});

it("takes the failed check, and not a working guardrail's note", () => {
  expect(decidingErrorOf(example('conversation', "Refuse another customer's details"))).toEqual({
    span: 0,
    reason: 'unplaced_check',
    message: 'The check privacy_flag (memory_set) points at a turn that is gone.',
  });
  expect(decidingErrorOf(example('conversation', 'Refund a damaged item'))).toEqual({
    span: 1,
    step: 'Turn 1',
    reason: 'check_failed',
    message: 'issue_refund was not called.',
  });
});

it("takes a judge's verdict before the failures that follow from it", () => {
  expect(decidingErrorOf(example('browser-agent', 'Apply a discount code'))).toEqual({
    span: 2,
    step: 'Apply the autumn discount',
    reason: 'claim_overruled',
    message: 'The page says the code has expired.',
  });
});

it('finds the step that blocked a test, and no check that failed on the way', () => {
  expect(decidingErrorOf(example('browser-agent', 'Change the delivery address'))).toMatchObject({
    span: 1,
    reason: 'loop',
  });
  const steps = [step('Turn 1', 'failed', { checks: [{ type: 'contains', outcome: 'failed' }] })];
  expect(decidingErrorOf(result('blocked', { explanation: 'No answer.', steps }))).toEqual({
    span: 0,
    message: 'No answer.',
  });
});

it('looks only in the deciding attempt', () => {
  const test = result('failed', {
    startTime: 20,
    steps: [step('Open'), step('Pay', 'failed', { explanation: 'Declined.' })],
    otherAttempts: [
      { outcome: 'failed', startTime: 10, steps: [step('Open', 'failed', { explanation: 'Slow.' })] },
    ],
  });
  const error = decidingErrorOf(test);
  expect(error).toMatchObject({ step: 'Pay', message: 'Declined.' });
  expect(flattenTest(test)[error.span].value).toBe(test.steps[1]);
});

it.each(['errored', 'failed'])('passes over a step that %s long before the end', (outcome) => {
  const early = [step('Open', outcome, { explanation: 'A banner was in the way.' }), ...passing(43)];
  const steps = [...early, step('Pay', 'failed', { explanation: 'Declined.' })];
  expect(failed({ steps })).toEqual({ span: 45, step: 'Pay', message: 'Declined.' });
  expect(failed({ steps: early, explanation: 'Wrong total.' })).toEqual({ span: 0, message: 'Wrong total.' });
});

it('names the innermost step, though a later one tidied up', () => {
  const inner = step('Press', 'failed', { type: 'step', explanation: 'Error: gone' });
  const explanation = 'Error: gone\n    at /app/a.spec.js:1:1';
  const steps = [{ ...inner, name: 'Pay', steps: [step('Type'), inner] }, ...passing(5)];
  expect(failed({ explanation, steps })).toEqual({ span: 3, step: 'Press', message: explanation });
});

it('passes over an error that the test caught', () => {
  const steps = [step('Close the banner', 'failed', { type: 'step', explanation: 'Error: no banner' })];
  expect(failed({ explanation: 'Error: no total', steps })).toEqual({ span: 0, message: 'Error: no total' });
});

it("takes a failed action's error where its step has none", () => {
  const actions = [
    step('find', 'errored', { explanation: 'Busy.' }),
    step('find'),
    step('pay', 'errored', { explanation: 'Declined.' }),
  ];
  expect(failed({ explanation: 'Test failed', steps: [step('Buy', 'failed', { actions })] })).toEqual({
    span: 1,
    step: 'Buy',
    message: 'Declined.',
  });
});

it('works without the steps that retention dropped', () => {
  expect(decidingErrorOf({ ...example('conversation', 'Refund a damaged item'), steps: undefined })).toEqual({
    span: 0,
    reason: 'check_failed',
    message: 'issue_refund was not called.',
  });
});
