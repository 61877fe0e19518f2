// Exact counts over a range of time. docs/dashboards.md explains the method and its limits.
import type { Metric } from '../../../src/metrics/index.js';
import { AGE_LABEL, AGES, RESULTS, SPLIT_BY_AGE } from '../../../src/metrics/results/catalogue.js';
import { counterLabelOf } from '../../../src/metrics/resumptions.js';
import type { Query } from './panels.js';
import { AHEAD, type Match, ratio, series, sumBy } from './promql.js';

/** How far back to look for a counter's value at the start, as when the exporter was down then. */
const LOOK_BACK = '7d';

interface Period {
  /** Range selectors, for the samples within the period and before it. */
  within: string;
  before: string;
  /** In epoch seconds. */
  start: string;
  /** A result that ran up to this long before the period, and was first scraped within it, still counts. */
  graceSeconds: number;
}

const RANGE: Period = {
  within: '[$__range]',
  before: `[${LOOK_BACK}] offset $__range`,
  start: 'time()-$__range_s',
  graceSeconds: 3600,
};

const BAR: Period = {
  within: `[$__interval]${AHEAD}`,
  before: `[${LOOK_BACK}]`,
  start: 'time()',
  // Results that always arrive hours late would otherwise be in no bar at all.
  graceSeconds: 86_400,
};

export interface Counted {
  by?: readonly string[];
  match?: Match;
  /** Which series of a histogram. */
  part?: 'bucket' | 'sum' | 'count';
}

function nameOf(metric: Metric, { part }: Counted): string {
  return part ? `${metric.name}_${part}` : metric.name;
}

function selectorOf(metric: Metric, counted: Counted): string {
  return series({ name: nameOf(metric, counted) }, counted.match);
}

/** Joins a counter's series to those of its scope, which lack the counter's own labels. */
function toScope(metric: Metric): string {
  return `ignoring(${metric.labels.map(({ name }) => name).join()}) group_left()`;
}

/**
 * How many samples a series has in the period if it came in the same first scrape as results from before the period.
 * Infinite where there was no such scrape.
 */
function samplesSinceOldResults(isByAge: boolean, { within, before, start }: Period): string {
  const oldest = AGES.oldest.name;
  const ofAges = (pick: string, ages: string): string =>
    isByAge ? `(${ages})` : `${pick} without(${AGE_LABEL}) (${ages})`;
  const samples = `count_over_time(${oldest}${before})*Inf or count_over_time(${oldest}${within})`;
  return `${ofAges('max', samples)}\n/ (${ofAges('min', `last_over_time(${oldest}${within})`)} < bool ${start})`;
}

/**
 * Each series' value at the end less its value at the start. With no sample before the start, that is the value that
 * it resumed from, or its first sample if that holds older results, or else zero.
 * The variables narrow the first term alone, and the joins do the rest, which keeps the query short.
 */
function growthOf(metric: Metric, counted: Counted, period: Period): string {
  const { within, before, start, graceSeconds } = period;
  const byAge = SPLIT_BY_AGE.get(metric.name);
  const counter = byAge ?? metric;
  const name = nameOf(counter, counted);
  const join = toScope(metric);
  const resumed = `${RESULTS.resumed.name}{counter="${counterLabelOf(counter)}"}`;
  // Buckets come and go with their count, which is far less to read.
  const [witness, toWitness] =
    counted.part === 'bucket'
      ? [nameOf(counter, { part: 'count' }), 'ignoring(le) group_left() ']
      : [name, ''];
  const isOld = `count_over_time(${witness}${within}) >= bool ${join}\n(${samplesSinceOldResults(byAge !== undefined, period)})`;
  const atStart = [
    `last_over_time(${name}${before})`,
    ...(counted.part ? [] : [`min without(counter) (min_over_time(${resumed}${within}))`]),
    `min_over_time(${name}${within}) * ${toWitness}(${isOld})`,
  ];
  const growth = `last_over_time(${selectorOf(counter, counted)}${within})\n- (${atStart.join('\nor ')})`;
  if (!byAge) return growth;
  return `(${growth})\n* ${join} (last_over_time(${AGES.newest.name}${within}) >= bool ${start}-${graceSeconds})`;
}

/** What a counter counted within a period, summed over suites and exporters. */
function countIn(period: Period, metric: Metric, counted: Counted = {}): string {
  const by = counted.by ?? [];
  const count = sumBy(by, growthOf(metric, counted, period));
  // An age has series only for what it has counted, so a total of zero comes from the whole counter.
  const needsZero = by.length === 0 && SPLIT_BY_AGE.has(metric.name);
  return needsZero ? `${count}\nor 0*sum(${metric.name}{suite=~"$suite"})` : count;
}

/** Everything that a counter holds, whenever it ran. */
export function countEver(metric: Metric, counted: Counted = {}): string {
  return sumBy(counted.by ?? [], selectorOf(metric, counted));
}

export type Count = typeof countEver;

export const countInRange: Count = (metric, counted) => countIn(RANGE, metric, counted);
export const countInBar: Count = (metric, counted) => countIn(BAR, metric, counted);

/** A figure for the range, and beside it the same over all results, which needs no history in Prometheus. */
export function inRangeAndEver(figure: (count: Count) => string): Query[] {
  return [
    { title: 'In range', expr: figure(countInRange) },
    { title: 'All recorded', expr: figure(countEver) },
  ];
}

/** The same for one count over another. Both in one query would be too long, so Grafana divides. */
export function ratioInRangeAndEver(
  part: (count: Count) => string,
  whole: (count: Count) => string,
): Query[] {
  return [
    { title: 'In range', expr: part(countInRange), over: `(${whole(countInRange)}) > 0` },
    { title: 'All recorded', expr: ratio(part(countEver), whole(countEver)) },
  ];
}

/** An estimate from the buckets. The comparison drops the NaN of a period with no observations. */
export function quantile(share: number, count: Count, histogram: Metric, by: readonly string[] = []): string {
  return `histogram_quantile(${share}, ${count(histogram, { by: [...by, 'le'], part: 'bucket' })}) >= 0`;
}
