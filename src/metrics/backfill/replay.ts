import { type HistoryOptions, reportOn, RunCache } from '../../history/index.js';
import { type Ledger, roundTotal, type Scope, type SeriesRecord } from '../../ledger/index.js';
import { METRICS, ownLabelsOf } from '../catalogue.js';
import type { Metric } from '../metric.js';
import { AGES } from '../results/catalogue.js';
import { gaugesOf } from '../scope-gauges.js';
import { timeOfIncrement } from '../tally.js';
import { Activity, cadenceOf, coarseSlotMs, type Density, slotOf } from './cadence.js';
import type { Spool, SpooledSeries } from './spool.js';

export interface ReplayOptions extends Density {
  gauges: HistoryOptions;
  /** Whole epoch milliseconds. Both ends are included. */
  since: number;
  until: number;
}

interface Total {
  metric: Metric;
  stored: SeriesRecord;
  values: number[];
  spooled?: SpooledSeries;
}

/** Applies one change, and says whether the value is new. */
function apply({ metric, stored, values, spooled }: Total, pairs: readonly number[], time: number): boolean {
  // These two were stored as differences in the order of recording, which is not the order of this replay.
  if (metric === AGES.newest || (metric === AGES.oldest && !spooled)) values[0] = time / 1000;
  if (metric.type === 'gauge') return metric === AGES.newest || !spooled;
  for (let at = 0; at < pairs.length; at += 2) {
    const index = pairs[at] ?? 0;
    const sum = roundTotal((values[index] ?? 0) + (pairs[at + 1] ?? 0));
    // Summed in another order, fractions can end a hair above the live value, which would read as a reset.
    values[index] = Math.min(sum, stored.totals[index] ?? sum);
  }
  return pairs.length > 0 || !spooled;
}

/** Spools a scope's counters and histograms by when their results ran. */
export function replayTotals(ledger: Ledger, scope: Scope, spool: Spool, options: ReplayOptions): Activity {
  const totals = new Map<number | undefined, Total>();
  for (const stored of ledger.totals.seriesOf(scope.id)) {
    const metric = METRICS.get(stored.metric);
    if (metric) totals.set(stored.id, { metric, stored, values: stored.totals.map(() => 0) });
  }
  const activity = new Activity(options.gauges.idleAfterMs);
  for (const { happenedAt, recordedAt, changes } of ledger.totals.incrementsOf(scope.id)) {
    const time = timeOfIncrement(happenedAt, recordedAt);
    if (time > options.until) break;
    // A query looks only so far back for the value before a change, and an idle scope has no samples.
    if (activity.isIdleAt(time)) {
      for (const { spooled, stored, values } of totals.values()) {
        if (spooled && (stored.retiredAt ?? Infinity) > time)
          spool.put(spooled, { time: time - spooled.slotMs, values });
      }
    }
    activity.noteChange(time);
    for (const [seriesId, ...pairs] of changes) {
      const total = totals.get(seriesId);
      if (!total || !apply(total, pairs, time)) continue;
      const { metric, stored } = total;
      const staysZero = stored.totals.every((value) => value === 0);
      const cadence = cadenceOf(metric, staysZero, options);
      total.spooled ??= spool.series(
        scope.id,
        { metric, labels: ownLabelsOf(stored, scope.labels) },
        cadence,
      );
      spool.put(total.spooled, { time, values: total.values });
    }
  }
  for (const { stored, spooled } of totals.values()) {
    if (!spooled || stored.retiredAt === null || stored.retiredAt > options.until) continue;
    // In a slot of its own, so that its last value stays.
    spool.put(spooled, {
      time: Math.max(Math.ceil(stored.retiredAt), stored.happenedAt + spooled.slotMs),
      values: null,
    });
  }
  return activity;
}

/** The end of the last run in each slot, each `admin accept`, and then `until`. Of those before `since`, only the last matters. */
function gaugeMoments(ledger: Ledger, scope: Scope, options: ReplayOptions): number[] {
  const { since, until } = options;
  const lastInSlot = new Map<number, number>();
  for (const endTime of ledger.runs.endTimesIn(scope.id, until)) {
    const time = Math.ceil(endTime);
    lastInSlot.set(time < since ? -1 : slotOf(time, coarseSlotMs(options)), time);
  }
  const accepted = ledger.declines
    .acceptancesOf(scope)
    .map(({ acceptedAt }) => Math.ceil(acceptedAt))
    .filter((time) => time >= since && time < until);
  return [...lastInSlot.values(), ...accepted, until].sort((a, b) => a - b);
}

/** Spools a scope's gauges as they would have stood after its runs. */
export async function replayGauges(
  ledger: Ledger,
  scope: Scope,
  spool: Spool,
  options: ReplayOptions,
): Promise<void> {
  const runs = new RunCache(ledger);
  let previous = new Map<string, { spooled: SpooledSeries; value: number | undefined }>();
  for (const time of gaugeMoments(ledger, scope, options)) {
    const current: typeof previous = new Map();
    const report = await reportOn(runs, scope, options.gauges, { until: time });
    for (const sample of gaugesOf(report, options.gauges)) {
      const key = sample.metric.name + JSON.stringify(sample.labels);
      const known = previous.get(key);
      const [value] = sample.values;
      const spooled =
        known?.spooled ?? spool.series(scope.id, sample, cadenceOf(sample.metric, false, options));
      if (known?.value !== value) spool.put(spooled, { time, values: sample.values });
      current.set(key, { spooled, value });
    }
    for (const [key, { spooled }] of previous)
      if (!current.has(key)) spool.put(spooled, { time, values: null });
    previous = current;
  }
}
