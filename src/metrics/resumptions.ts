import type { Scope, SeriesRecord, TotalsStore } from '../ledger/index.js';
import { METRICS, ownLabelsOf } from './catalogue.js';
import { type Metric, PREFIX, type Sample } from './metric.js';
import { RESULTS } from './results/catalogue.js';

/** Long enough to be scraped, even by a Prometheus that is down for a night. */
const SHOWN_FOR_MS = 86_400_000;

/** A counter's value, and when its scope had last recorded something. */
interface CounterValue {
  value: number;
  at: number;
}

export function counterLabelOf({ name }: Metric): string {
  return name.slice(PREFIX.length).replace(/_total$/, '');
}

/**
 * A counter returns to the page with the results that brought it back already counted. Its last sample may be months
 * old by then, and further back than a query should look, so the value that it left with is published beside it.
 */
export class Resumptions {
  private readonly last = new Map<
    SeriesRecord['id'],
    CounterValue & { isRetired: boolean; resumed?: CounterValue }
  >();

  /** Made before anything is recorded, since a suite may have returned while the exporter was stopped. */
  constructor(
    private readonly totals: TotalsStore,
    private readonly idleAfterMs: number,
  ) {
    for (const scope of totals.scopes()) this.observe(scope);
  }

  /** Notes a scope's counters as they are now, and gives a sample for each that has lately returned. */
  observe(scope: Scope): Sample[] {
    const at = scope.recordedAt;
    const samples: Sample[] = [];
    for (const series of this.totals.seriesOf(scope.id)) {
      const metric = METRICS.get(series.metric);
      if (metric?.type !== 'counter') continue;
      const last = this.last.get(series.id);
      const isRetired = series.retiredAt !== null;
      const wasAway = last && (last.isRetired || at - last.at > this.idleAfterMs);
      const resumed = wasAway ? { value: last.value, at } : last?.resumed;
      this.last.set(series.id, { value: series.totals[0] ?? 0, at, isRetired, resumed });
      if (!resumed || isRetired || at - resumed.at > SHOWN_FOR_MS) continue;
      const labels = ownLabelsOf(
        { labels: { counter: counterLabelOf(metric), ...series.labels } },
        scope.labels,
      );
      samples.push({ metric: RESULTS.resumed, labels, values: [resumed.value] });
    }
    return samples;
  }
}
