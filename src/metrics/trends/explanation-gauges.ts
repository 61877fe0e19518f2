import { type ScopeReport, utcText } from '../../history/index.js';
import { spanIn } from '../../model/index.js';
import { type Gauges, OTHER, UNSPECIFIED } from '../metric.js';
import { BREAKAGES, SPENDING } from './catalogue.js';
import { failingStepOf, spanLabelsOf, testLabelsOf, testNamesOf } from './series-labels.js';

export function setBreakageGauges(gauges: Gauges, { broken }: ScopeReport): void {
  for (const group of broken) {
    const { cause, owner = UNSPECIFIED, overflow, examples, lastPass, firstFailure } = group;
    const [example] = examples;
    if (!example) continue;
    const labels = [overflow ? OTHER : (cause?.id ?? UNSPECIFIED), overflow === 'owners' ? OTHER : owner];
    gauges.set(BREAKAGES.tests, labels, group.count);
    const facts = [
      cause?.message,
      testNamesOf(examples, group.count),
      failingStepOf(example),
      firstFailure && utcText(firstFailure.run.startTime),
      firstFailure?.run.commit,
      lastPass?.run.commit,
      group.commitsUrl,
    ];
    const span = spanLabelsOf(spanIn(example, example.figures.failingSpan));
    gauges.set(
      BREAKAGES.streak,
      [...labels, ...facts.map((fact) => fact ?? ''), example.key, ...span],
      group.streak,
    );
  }
}

export function setSpendingGauges(gauges: Gauges, { spending }: ScopeReport): void {
  for (const { test, totalMs } of spending.longestTests)
    gauges.set(SPENDING.testSeconds, testLabelsOf(test), totalMs / 1000);
  for (const { test, totalCostUsd } of spending.dearestTests)
    gauges.set(SPENDING.testCost, testLabelsOf(test), totalCostUsd);
  for (const { name, totalMs } of spending.longestSteps)
    gauges.set(SPENDING.stepSeconds, [name], totalMs / 1000);
  for (const { name, totalCostUsd } of spending.dearestSteps)
    gauges.set(SPENDING.stepCost, [name], totalCostUsd);
  for (const { test, step = '', sinceCommit = '', nowMs, beforeMs } of [
    ...spending.slowerTests,
    ...spending.slowerSteps,
  ])
    gauges.set(SPENDING.slowdown, [...testLabelsOf(test), step, sinceCommit], (nowMs - beforeMs) / 1000);
}
