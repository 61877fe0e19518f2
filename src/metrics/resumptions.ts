import type { Scope, SeriesRecord, TotalsStore } from '../ledger/index.js';
import { METRICS, ownLabelsOf } from './catalogue.js';
import { type Metric, PREFIX, type Sample } from './metric.js';
import { AGE_LABEL, RESULTS, YOUNGEST_AGE } from './results/catalogue.js';

/** Long enough to be scraped, even by a Prometheus that is down for a night. */
const RETURN_SHOWN_MS = 86_400_000;
/** Short, since a Prometheus that first scrapes within this time takes the series for a new one. */
const START_SHOWN_MS = 3_600_000;

interface Known {
  value: number;
  /** When its scope had last recorded something. */
  at: number;
  isRetired: boolean;
  resumed?: { value: number; shownUntil: number };
}

export function counterLabelOf({ name }: Metric): string {
  return name.slice(PREFIX.length).replace(/_total$/, '');
}

/**
 * A counter comes to the page with the results that brought it there already counted, so the value that it rose from
 * is published beside it. For one that returns, the last sample may be further back than a query should look. For a
 * new one, a query could tell only by reading the whole range again that its first sample holds no old results.
 */
export class Resumptions {
  private readonly known = new Map<SeriesRecord['id'], Known>();
  /** By scope, when the first of the samples last given ends. */
  private readonly lapsesAt = new Map<number, number>();

  /** Made before anything is recorded, since a suite may have returned while the exporter was stopped. */
  constructor(
    private readonly totals: TotalsStore,
    private readonly idleAfterMs: number,
    private readonly now: () => number,
  ) {
    for (const scope of totals.scopes())
      for (const series of totals.seriesOf(scope.id)) this.note(series, scope);
  }

  /** Notes a scope's counters as they are now, and gives a sample for each that has lately started or returned. */
  observe(scope: Scope): Sample[] {
    const samples: Sample[] = [];
    let lapsesAt = Infinity;
    for (const series of this.totals.seriesOf(scope.id)) {
      const metric = METRICS.get(series.metric);
      if (metric?.type !== 'counter') continue;
      const resumed = this.resumptionOf(series, scope);
      this.note(series, scope, resumed);
      if (!resumed || series.retiredAt !== null || this.now() >= resumed.shownUntil) continue;
      const labels = ownLabelsOf(
        { labels: { counter: counterLabelOf(metric), ...series.labels } },
        scope.labels,
      );
      samples.push({ metric: RESULTS.resumed, labels, values: [resumed.value] });
      lapsesAt = Math.min(lapsesAt, resumed.shownUntil);
    }
    this.lapsesAt.set(scope.id, lapsesAt);
    return samples;
  }

  /** Whether a sample that `observe` last gave has been shown for long enough. */
  hasLapsed(scope: Scope): boolean {
    return this.now() >= (this.lapsesAt.get(scope.id) ?? Infinity);
  }

  private resumptionOf(series: SeriesRecord, { recordedAt }: Scope): Known['resumed'] {
    const last = this.known.get(series.id);
    if (last && (last.isRetired || recordedAt - last.at > this.idleAfterMs))
      return { value: last.value, shownUntil: recordedAt + RETURN_SHOWN_MS };
    const isYoungest = series.labels[AGE_LABEL] === YOUNGEST_AGE;
    return (
      last?.resumed ?? (isYoungest ? { value: 0, shownUntil: series.startedAt + START_SHOWN_MS } : undefined)
    );
  }

  private note({ id, totals, retiredAt }: SeriesRecord, scope: Scope, resumed?: Known['resumed']): void {
    this.known.set(id, {
      value: totals[0] ?? 0,
      at: scope.recordedAt,
      isRetired: retiredAt !== null,
      resumed,
    });
  }
}
