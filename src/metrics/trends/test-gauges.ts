import {
  type NamedStep,
  type ScopeReport,
  type StepReport,
  TEST_STATES,
  type TestReport,
} from '../../history/index.js';
import { type Gauges, seconds, UNSPECIFIED } from '../metric.js';
import { STEP_TRENDS, TEST_TRENDS } from './catalogue.js';
import { spanLabelsOf, testLabelsOf } from './series-labels.js';

function setTest(gauges: Gauges, test: TestReport): void {
  const { newest } = test;
  const labels = testLabelsOf(newest);
  gauges.set(TEST_TRENDS.info, [...labels, test.state, newest.outcome, ...spanLabelsOf(newest)], 1);
  for (const window of ['recent', 'baseline'] as const)
    gauges.set(TEST_TRENDS.duration, [...labels, window], seconds(test.meanDurationMs[window]));
  if (test.lostSteps > 0) gauges.set(TEST_TRENDS.lostSteps, labels, test.lostSteps);
  if (test.judged === 0) return;
  gauges.set(TEST_TRENDS.passRatio, labels, test.passRatio);
  gauges.set(TEST_TRENDS.executions, labels, test.judged);
  gauges.set(TEST_TRENDS.flaky, labels, test.state === 'flaky');
  gauges.set(TEST_TRENDS.streak, labels, test.streak);
}

function stepLabelsOf({ test, number, name }: NamedStep): string[] {
  return [...testLabelsOf(test), String(number), name];
}

function setStep(gauges: Gauges, step: StepReport): void {
  const labels = stepLabelsOf(step);
  gauges.set(STEP_TRENDS.info, [...labels, step.outcome, ...spanLabelsOf(step.span)], 1);
  gauges.set(STEP_TRENDS.duration, labels, seconds(step.meanDurationMs));
  gauges.set(STEP_TRENDS.failureRatio, labels, step.failureRatio);
  gauges.set(STEP_TRENDS.replayRatio, labels, step.replayRatio);
}

export function setTestGauges(
  gauges: Gauges,
  { tests, windows }: ScopeReport,
  testSeriesLimit: number,
): void {
  if (tests.states.size === 0) return;
  for (const state of TEST_STATES) gauges.set(TEST_TRENDS.inState, [state], tests.inState[state]);
  if (windows.baseline) gauges.set(TEST_TRENDS.baselineFlaky, [], tests.flakyBefore);
  gauges.set(TEST_TRENDS.unlisted, [], tests.states.size - tests.worst.length);
  if (testSeriesLimit === 0) return;
  for (const test of tests.worst) setTest(gauges, test);
  for (const step of tests.steps) setStep(gauges, step);
  for (const step of tests.lostSteps) {
    const labels = [...stepLabelsOf(step), step.reason ?? UNSPECIFIED, ...spanLabelsOf(step.span)];
    gauges.set(STEP_TRENDS.lostCache, labels, step.drop);
  }
}
