import type { Exemplar, Scope, SeriesRecord, TotalsStore } from '../ledger/index.js';
import { entryOf, parseDuration, spanIdOf, type SpanReference } from '../model/index.js';
import { METRICS } from './catalogue.js';
import type { IncrementList } from './increments.js';
import { AGE_LABEL, AGES, RESULTS, SPLIT_BY_AGE } from './results/catalogue.js';
import { type Metric, sizeOf } from './metric.js';
import { type LabelCap, SeriesFinder, type SeriesListener } from './series-finder.js';

interface Cell {
  labelValues: readonly string[];
  buckets: readonly number[] | undefined;
  amounts: number[];
  exemplars?: Record<number, Exemplar>;
}

/** A span that shows a count or a measurement, and when it ended. */
export interface Example extends SpanReference {
  time: number;
}

export interface LabelLimits {
  /** How many values one label may take in a scope. */
  labelValueLimit: number;
  idleAfterMs: number;
}

export const NO_LABELS: readonly string[] = [];

/** The increments of one commit, before they are added to the totals. */
export class Tally {
  private readonly cells = new Map<Metric, Map<string, Cell>>();
  private readonly cellsOfLists = new Map<IncrementList, Cell[]>();

  /** Adds to a counter, or observes in a histogram. Adding 0 starts a series; adding `undefined` does nothing. */
  add(metric: Metric, labelValues: readonly string[], amount: number | undefined, example?: Example): void {
    if (amount === undefined) return;
    const cell = this.cell(metric, labelValues);
    const slot = addTo(cell, amount);
    if (example) keepNewest(cell, slot, [example.traceId, example.spanId, amount, example.time]);
  }

  /** Adds one test's part of a list. `key` and `traceId` are those that it was recorded with. */
  addTest(list: IncrementList, from: number, to: number, key: string, traceId: string): void {
    const { numbers, series } = list;
    const cells = entryOf(this.cellsOfLists, list, () => []);
    for (let at = from; at < to;) {
      const code = numbers[at++] as number;
      const amount = numbers[at++] as number;
      const index = code < 0 ? ~code : code;
      const { metric, labelValues } = series[index] as IncrementList['series'][number];
      const cell = (cells[index] ??= this.cell(METRICS.get(metric) as Metric, labelValues));
      const slot = addTo(cell, amount);
      if (code >= 0) continue;
      const spanId = spanIdOf(key, numbers[at++]);
      keepNewest(cell, slot, [traceId, spanId, amount, numbers[at++] as number]);
    }
  }

  /** Adds everything to a scope's totals. Returns the labels of which some value was folded into `__other__`. */
  commit(totals: TotalsStore, scope: Scope, limits: LabelLimits, happenedAt: number, now: number): string[] {
    const amounts: [SeriesRecord, number[]][] = [];
    const folds = new Tally();
    const listener: SeriesListener = {
      started: (series) => amounts.push([series, []]),
      folded: (label) => folds.add(RESULTS.folded, [label], 1),
    };
    const time = timeOfIncrement(happenedAt, now);
    const cap: LabelCap = {
      valueLimit: limits.labelValueLimit,
      // A backlog is recorded in moments, so for a version the results' own times count too.
      isIdle: (series, { isVersion }) =>
        Math.max(now - series.recordedAt, isVersion ? time - series.happenedAt : 0) > limits.idleAfterMs,
    };
    const take = (tally: Tally): void => {
      for (const [metric, cells] of tally.cells) {
        const finder = new SeriesFinder(totals, { scopeId: scope.id, metric, now }, cap, listener);
        const found = [...cells.values()].map((cell) => [cell, finder.findShown(cell.labelValues)] as const);
        for (const [cell, shown] of found) {
          const series = shown ?? finder.start(cell.labelValues);
          amounts.push([series, cell.amounts]);
          for (const [index, exemplar] of Object.entries(cell.exemplars ?? {})) {
            // Prometheus refuses an exemplar older than the last, so one from the future would block the rest.
            exemplar[3] = Math.min(exemplar[3], now);
            keepNewest(series, Number(index), exemplar);
          }
        }
      }
    };
    take(this);
    take(folds);
    take(tallyByAge(totals, scope, amounts, time, now));
    totals.increase(scope, amounts, happenedAt, now);
    return [...(folds.cells.get(RESULTS.folded)?.keys() ?? [])];
  }

  private cell(metric: Metric, labelValues: readonly string[]): Cell {
    let cells = this.cells.get(metric);
    if (!cells) this.cells.set(metric, (cells = new Map<string, Cell>()));
    const key = labelValues.join('\0');
    let cell = cells.get(key);
    if (cell) return cell;
    cell = { labelValues, buckets: metric.buckets, amounts: new Array<number>(sizeOf(metric)).fill(0) };
    cells.set(key, cell);
    return cell;
  }
}

/** Returns the place of its exemplar: 0 for a counter, and else the bucket's. */
function addTo({ amounts, buckets }: Cell, amount: number): number {
  amounts[0] = (amounts[0] ?? 0) + amount;
  if (!buckets) return 0;
  let slot = 1;
  while (slot <= buckets.length && amount > (buckets[slot - 1] ?? Infinity)) slot++;
  amounts[slot] = (amounts[slot] ?? 0) + 1;
  return slot;
}

/** When an increment counts as having happened, in whole milliseconds. A runner's clock may be ahead of ours. */
export function timeOfIncrement(happenedAt: number, recordedAt: number): number {
  return Math.ceil(Math.min(happenedAt, recordedAt));
}

/** They fall on Grafana's usual ranges, so that each age lies wholly inside such a range or outside it. */
const AGE_BOUNDS = ['1h', '6h', '1d', '2d', '3d', '4d', '5d', '6d', '7d', '14d', '30d', '90d'];

function ageOf(ms: number): string {
  let from = '0';
  for (const bound of AGE_BOUNDS) {
    if (ms <= (parseDuration(bound) ?? 0)) return `${from}-${bound}`;
    from = bound;
  }
  return `${from}+`;
}

/** Counts a commit's headline amounts again under its age, and widens that age's span of time. */
function tallyByAge(
  totals: TotalsStore,
  scope: Scope,
  amounts: readonly [SeriesRecord, number[]][],
  time: number,
  now: number,
): Tally {
  const tally = new Tally();
  const age = ageOf(now - time);
  for (const [series, [amount]] of amounts) {
    const metric = SPLIT_BY_AGE.get(series.metric);
    if (metric && amount) tally.add(metric, [age, ...Object.values(series.labels)], amount);
  }
  // Stored with the counters, so that they reach a scrape together. Totals move only by differences.
  const widen = (metric: Metric, pick: (a: number, b: number) => number): void => {
    const stored = totals.findSeries(scope.id, metric.name, { [AGE_LABEL]: age })?.totals[0];
    tally.add(metric, [age], stored === undefined ? time / 1000 : pick(stored, time / 1000) - stored);
  };
  widen(AGES.oldest, Math.min);
  widen(AGES.newest, Math.max);
  return tally;
}

function keepNewest(holder: Pick<Cell, 'exemplars'>, index: number, exemplar: Exemplar): void {
  if (exemplar[3] > (holder.exemplars?.[index]?.[3] ?? 0)) (holder.exemplars ??= {})[index] = exemplar;
}
