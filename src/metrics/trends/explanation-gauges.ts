import type { BrokenTests, ScopeReport } from '../../history/index.js';
import { spanIdOf } from '../../model/index.js';
import { type Gauges, OTHER, UNSPECIFIED } from '../metric.js';
import { BREAKAGES, SPENDING } from './catalogue.js';
import { failingStepOf, testLabelsOf } from './series-labels.js';

const NAMES_LENGTH = 400;

/** As many names as fit in a label. */
function namesOf({ examples, count }: BrokenTests): string {
  const names: string[] = [];
  for (const { description } of examples) {
    const name = `"${description.name}"${description.platform === undefined ? '' : ` on ${description.platform}`}`;
    if (names.length === 0 || [...names, name].join(', ').length <= NAMES_LENGTH) names.push(name);
  }
  return names.join(', ') + (count > names.length ? ` and ${count - names.length} more` : '');
}

export function setBreakageGauges(gauges: Gauges, { broken }: ScopeReport): void {
  for (const group of broken) {
    const { cause, owner = UNSPECIFIED, overflow, examples, lastPass, firstFailure } = group;
    const [example] = examples;
    if (!example) continue;
    const labels = [overflow ? OTHER : (cause?.id ?? UNSPECIFIED), overflow === 'owners' ? OTHER : owner];
    gauges.set(BREAKAGES.tests, labels, group.count);
    const facts = [
      cause?.message,
      namesOf(group),
      failingStepOf(example),
      firstFailure?.run.commit,
      lastPass?.run.commit,
      group.commitsUrl,
    ];
    const span = [example.traceId, spanIdOf(example.key, example.figures.failingSpan)];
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
  for (const { test, step = '', sinceCommit = '', nowMs, beforeMs } of [
    ...spending.slowerTests,
    ...spending.slowerSteps,
  ])
    gauges.set(SPENDING.slowdown, [...testLabelsOf(test), step, sinceCommit], (nowMs - beforeMs) / 1000);
}
