import type { Ledger } from '../../ledger/index.js';
import { METRICS } from '../catalogue.js';
import { OPENMETRICS_END, writeHeader, writeLabels, writeSample } from '../exposition.js';
import type { Metric } from '../metric.js';
import { type Activity, slotOf } from './cadence.js';
import { replayGauges, type ReplayOptions, replayTotals } from './replay.js';
import { type SampleChange, Spool, type SpooledSeries } from './spool.js';

export interface BackfillOptions extends ReplayOptions {
  /** Added to every series: the labels that the scrape adds to the live ones. */
  labels: Record<string, string>;
}

interface ReplayedScope {
  commonLabels: string;
  activity: Activity;
  /** It is on the live page at `until`, so its history runs up to that moment. */
  isLive: boolean;
}

const CHUNK_CHARACTERS = 65_536;

/** One series with times rising: a zero for a counter, then its changes, with the value repeated between. */
function* pointsOf(
  metric: Metric,
  series: SpooledSeries,
  changes: Iterable<SampleChange>,
  { activity, isLive }: ReplayedScope,
  { since, until }: ReplayOptions,
): Generator<SampleChange> {
  function* repeat({ time, values }: SampleChange, before: number): Generator<SampleChange> {
    if (time < since && since < before) yield { time: since, values };
    for (const beat of activity.beats(Math.max(time, since), before, series.beatMs))
      yield { time: beat, values };
  }
  let last: SampleChange | undefined;
  for (const change of changes) {
    if (!last && metric.type !== 'gauge') {
      last = { time: (slotOf(change.time, series.slotMs) - 1) * series.slotMs, values: [] };
      yield last;
    }
    if (last?.values) yield* repeat(last, change.time);
    yield (last = change);
  }
  if (!last?.values) return;
  yield* repeat(last, until);
  if (isLive && last.time < until) yield { time: until, values: last.values };
}

function* linesOf(
  spool: Spool,
  scopes: ReadonlyMap<number, ReplayedScope>,
  options: ReplayOptions,
): Generator<string> {
  for (const metric of METRICS.values()) {
    let header = writeHeader(metric, 'openmetrics');
    for (const series of spool.seriesOf(metric)) {
      const scope = scopes.get(series.scopeId) as ReplayedScope;
      const { commonLabels } = scope;
      for (const { time, values } of pointsOf(metric, series, spool.changesOf(series), scope, options)) {
        if (!values || time < options.since) continue;
        yield header + writeSample({ metric, labels: series.labels, values }, { commonLabels, time });
        header = '';
      }
    }
  }
}

/** The ledger's history as OpenMetrics text, in pieces. */
export async function* writeHistory(ledger: Ledger, options: BackfillOptions): AsyncGenerator<string> {
  const spool = new Spool();
  try {
    const scopes = new Map<number, ReplayedScope>();
    for (const scope of ledger.totals.scopes()) {
      const { suite, format, ref_kind, ...custom } = scope.labels;
      scopes.set(scope.id, {
        commonLabels: writeLabels({ suite, format, ref_kind, ...custom, ...options.labels }),
        activity: replayTotals(ledger, scope, spool, options),
        isLive: options.until - scope.recordedAt <= options.gauges.idleAfterMs,
      });
      await replayGauges(ledger, scope, spool, options);
    }
    let chunk = '';
    for (const lines of linesOf(spool, scopes, options)) {
      chunk += lines;
      if (chunk.length < CHUNK_CHARACTERS) continue;
      yield chunk;
      chunk = '';
    }
    yield chunk + OPENMETRICS_END;
  } finally {
    spool.close();
  }
}
