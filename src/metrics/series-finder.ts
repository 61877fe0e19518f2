import type { SeriesRecord, TotalsStore } from '../ledger/index.js';
import { groupBy } from '../model/index.js';
import { type Label, namedLabels, type Metric, OTHER, sizeOf } from './metric.js';

/** Several capped labels on one metric must not multiply without bound. */
const SERIES_PER_VALUE = 10;

export interface LabelCap {
  valueLimit: number;
  /** Whether a series has stood still for so long that it may give up its place. */
  isIdle(series: SeriesRecord, label: Label): boolean;
}

export interface SeriesListener {
  started(series: SeriesRecord): void;
  folded(label: string): void;
}

/** Finds or starts the series of one metric in one scope, for one commit. */
export class SeriesFinder {
  private shown: SeriesRecord[] | undefined;
  /** Those that this commit adds to, which are not idle whatever their times still say. */
  private readonly used = new Set<SeriesRecord>();

  constructor(
    private readonly totals: TotalsStore,
    private readonly place: { scopeId: number; metric: Metric; now: number },
    private readonly cap: LabelCap,
    private readonly listener: SeriesListener,
  ) {}

  /** The series with just these values, if it is on the page. */
  findShown(labelValues: readonly string[]): SeriesRecord | undefined {
    const { scopeId, metric } = this.place;
    const series = this.totals.findSeries(scopeId, metric.name, namedLabels(metric, labelValues));
    if (series?.retiredAt !== null) return undefined;
    this.used.add(series);
    return series;
  }

  /** Starts the series, or else folds the values for which there is no room. */
  start(labelValues: readonly string[]): SeriesRecord {
    const labels = namedLabels(this.place.metric, labelValues);
    this.fold(labels);
    let siblings = [labels];
    for (const { name, values } of this.place.metric.labels) {
      if (values) siblings = siblings.flatMap((set) => values.map((value) => ({ ...set, [name]: value })));
    }
    for (const sibling of siblings) this.ensure(sibling);
    return this.ensure(labels);
  }

  private fold(labels: Record<string, string>): void {
    const { valueLimit } = this.cap;
    for (const label of this.place.metric.labels) {
      const { name, capped, values = [] } = label;
      const value = labels[name] ?? '';
      if (!capped || values.includes(value)) continue;
      const hasRoom = (): boolean => {
        const seen = new Set(this.series().map((series) => series.labels[name]));
        seen.delete(OTHER);
        return (
          (seen.has(value) || seen.size < valueLimit) && this.series().length < valueLimit * SERIES_PER_VALUE
        );
      };
      let fits = hasRoom();
      while (!fits && this.retireIdleValue(label, [value, OTHER, ...values])) fits = hasRoom();
      if (fits) continue;
      labels[name] = OTHER;
      this.listener.folded(name);
    }
  }

  /** Takes the value that has been idle for longest off the page. Its totals go on from there if it returns. */
  private retireIdleValue(label: Label, spared: readonly string[]): boolean {
    const isIdle = (series: SeriesRecord): boolean =>
      !this.used.has(series) && this.cap.isIdle(series, label);
    if (!this.series().some(isIdle)) return false;
    const lastUse = (all: SeriesRecord[]): number => Math.max(...all.map(({ happenedAt }) => happenedAt));
    const [oldest] = [...groupBy(this.series(), (series) => series.labels[label.name] ?? '')]
      .flatMap(([value, all]) => (!spared.includes(value) && all.every(isIdle) ? [all] : []))
      .sort((a, b) => lastUse(a) - lastUse(b));
    for (const series of oldest ?? []) this.totals.changeSeries(series, { retiredAt: this.place.now });
    this.shown = undefined;
    return oldest !== undefined;
  }

  private ensure(labels: Record<string, string>): SeriesRecord {
    const { scopeId, metric } = this.place;
    const found = this.totals.findSeries(scopeId, metric.name, labels);
    if (found?.retiredAt === null) {
      this.used.add(found);
      return found;
    }
    const shown = this.series();
    const series =
      found ?? this.totals.addSeries(scopeId, metric.name, labels, sizeOf(metric), this.place.now);
    if (found) this.totals.changeSeries(found, { retiredAt: null });
    shown.push(series);
    this.used.add(series);
    this.listener.started(series);
    return series;
  }

  private series(): SeriesRecord[] {
    const { scopeId, metric } = this.place;
    return (this.shown ??= [...this.totals.seriesOf(scopeId)].filter(
      (series) => series.metric === metric.name && series.retiredAt === null,
    ));
  }
}
