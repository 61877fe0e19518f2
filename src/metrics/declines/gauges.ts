import type { Decline, RunMark, ScopeReport } from '../../history/index.js';
import { type Gauges, seconds, UNSPECIFIED } from '../metric.js';
import { spanLabelsOf } from '../trends/series-labels.js';
import { DECLINES } from './catalogue.js';

function startLabelsOf({ key, commit = '' }: RunMark): string[] {
  return [key, commit];
}

function setDecline(gauges: Gauges, decline: Decline): void {
  const { kind, benchmark = '', model, configuration, evidence, firstRun, culprit } = decline;
  const absent = kind === 'score' ? UNSPECIFIED : '';
  const labels = [kind, benchmark, model ?? absent, configuration ?? absent];
  const inUnits = (level: number): number | undefined => (kind === 'latency' ? seconds(level) : level);
  gauges.set(DECLINES.level, [...labels, 'baseline'], inUnits(decline.before));
  gauges.set(DECLINES.level, [...labels, 'recent'], inUnits(decline.now));
  if (evidence.added === undefined) {
    gauges.set(DECLINES.size, labels, evidence.size);
    gauges.set(DECLINES.zScore, labels, evidence.zScore);
  } else {
    gauges.set(DECLINES.size, labels, Number((1 + evidence.size).toFixed(6)));
    gauges.set(DECLINES.added, labels, evidence.added);
    gauges.set(DECLINES.baselineRuns, labels, decline.baselineRuns);
  }
  const names = [culprit?.cause, culprit?.test.description.name, culprit?.step].map((name) => name ?? '');
  gauges.set(
    DECLINES.start,
    [...labels, ...startLabelsOf(firstRun), ...names, ...spanLabelsOf(decline.span)],
    seconds(firstRun.ranAt),
  );
}

export function setDeclineGauges(gauges: Gauges, { declines, lostStepGroups }: ScopeReport): void {
  for (const decline of declines) setDecline(gauges, decline);
  for (const { step, reason = UNSPECIFIED, firstRun, tests } of lostStepGroups)
    gauges.set(DECLINES.lostStep, [step, reason, ...startLabelsOf(firstRun)], tests);
}
