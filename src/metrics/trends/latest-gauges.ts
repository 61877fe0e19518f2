import { type ClosedRun, LIST_LENGTH, ratiosOf, type ScopeReport } from '../../history/index.js';
import { countOutcomes, CUT_SHORT, spanIn } from '../../model/index.js';
import { type Gauges, seconds, UNSPECIFIED } from '../metric.js';
import { LATEST } from './catalogue.js';
import { failingStepOf, spanLabelsOf, testLabelsOf } from './series-labels.js';

function runLabelsOf({ record: { trace, branch, commit, outcome } }: ClosedRun): string[] {
  return [trace.traceId, trace.spanId, branch ?? '', commit ?? '', outcome ?? 'incomplete'];
}

function setNewestRun(gauges: Gauges, run: ClosedRun): void {
  const reason =
    run.record.header.stoppedEarly ?? (run.summary.cutShort === undefined ? undefined : CUT_SHORT);
  gauges.set(LATEST.lastRunInfo, runLabelsOf(run), 1);
  gauges.set(LATEST.stoppedEarly, [reason ?? ''], reason !== undefined);
  gauges.set(LATEST.partial, [], run.isPartial);
}

function setListedRun(gauges: Gauges, run: ClosedRun): void {
  const { record, summary } = run;
  const labels = runLabelsOf(run);
  const { passRatio, cacheRatios } = ratiosOf(summary);
  gauges.set(LATEST.runEnd, labels, record.endTime / 1000);
  gauges.set(LATEST.runDuration, labels, seconds(summary.durationMs));
  gauges.set(LATEST.runTests, labels, countOutcomes(summary.tests));
  gauges.set(LATEST.runPassRatio, labels, passRatio);
  gauges.set(LATEST.runHitRatio, labels, cacheRatios.hit);
  gauges.set(LATEST.runReplayRatio, labels, cacheRatios.replay);
}

export function setLatestGauges(gauges: Gauges, { runs, lastRunEnd, failures }: ScopeReport): void {
  gauges.set(LATEST.lastRun, [], seconds(lastRunEnd));
  if (runs[0]) setNewestRun(gauges, runs[0]);
  for (const run of runs.slice(0, LIST_LENGTH)) setListedRun(gauges, run);
  for (const record of failures) {
    const { failingSpan, reason = UNSPECIFIED } = record.figures;
    const step = failingStepOf(record);
    const span = spanLabelsOf(spanIn(record, failingSpan));
    gauges.set(
      LATEST.failure,
      [...testLabelsOf(record), step, record.outcome, reason, ...span],
      record.endTime / 1000,
    );
  }
}
