import type { Occurrence, ProblemStart, ScopeReport } from '../../history/index.js';
import type { Gauges } from '../metric.js';
import { SYMPTOMS } from './catalogue.js';
import { failingStepOf, sinceLabelsOf, spanLabelsOf, testLabelsOf, testNamesOf } from './series-labels.js';

function occurrenceLabelsOf({ test, span, since }: Occurrence): string[] {
  return [test.key, ...spanLabelsOf(span), ...sinceLabelsOf(since)];
}

export function setProblemGauge(gauges: Gauges, { name, scenario = '', since, example }: ProblemStart): void {
  const { tests = [], count = 0, step = '', cause = '', span = { traceId: '', spanId: '' } } = example ?? {};
  const where = [testNamesOf(tests, count), step, cause, tests[0]?.key ?? '', ...spanLabelsOf(span)];
  gauges.set(
    SYMPTOMS.problem,
    [name, scenario, ...where, ...sinceLabelsOf(since)],
    since.first.startTime / 1000,
  );
}

export function setSymptomGauges(gauges: Gauges, { symptoms }: ScopeReport): void {
  const { judge, promotedFailures, siteErrors, troubles } = symptoms;
  for (const { name, share } of troubles) gauges.set(SYMPTOMS.trouble, [name], share);
  if (judge) {
    const { occurrence, unanswered, asked } = judge;
    const labels = occurrence ? [occurrence.test.description.name, ...occurrenceLabelsOf(occurrence)] : [];
    gauges.set(SYMPTOMS.judge, labels, unanswered / asked);
  }
  for (const failure of promotedFailures) {
    const { description, figures } = failure.test;
    const step = failingStepOf(failure.test);
    const labels = [...testLabelsOf(failure.test), description.owner ?? '', step, figures.reason ?? ''];
    gauges.set(SYMPTOMS.promoted, [...labels, ...occurrenceLabelsOf(failure)], failure.streak);
  }
  for (const rise of siteErrors) {
    const example = [rise.test.description.name, ...occurrenceLabelsOf(rise)];
    gauges.set(SYMPTOMS.siteErrors, [rise.event, 'last', ...example], rise.level);
    gauges.set(SYMPTOMS.siteErrors, [rise.event, 'baseline'], rise.before);
  }
}
