// Exact counts over a range of time. docs/dashboards.md explains the method and its limits.
import type { Metric } from '../../../src/metrics/index.js';
import { AGE_LABEL, AGES, RESULTS, SPLIT_BY_AGE } from '../../../src/metrics/results/catalogue.js';
import { counterLabelOf } from '../../../src/metrics/resumptions.js';
import type { Query } from './panels.js';
import { AHEAD, type Match, narrowed, partOf, ratio, series, sumBy } from './promql.js';

/** How far back to look for a counter's value at the start, as when the exporter was down then. */
const LOOK_BACK = '7d';

interface Period {
  /** Range selectors, for the samples within the period and before it. */
  within: string;
  before: string;
  /** In epoch seconds. */
  start: string;
  /** The range selector for what the exporter says of its results' times. */
  atEnd: string;
  /** The ages whose first sample can count, as a selector. */
  ages: string;
  /** Leaves a growth out, or makes it zero, where the newest result of its age ran well before the period. */
  ifRecent: (growth: string, ignoring: string, newest: string) => string;
}

const RANGE: Period = {
  within: '[$__range]',
  before: `[${LOOK_BACK}] offset $__range`,
  start: 'time()-$__range_s',
  // Prometheus decodes every sample in a selector's range. An hour outlasts a restart.
  atEnd: '[1h]',
  ages: '',
  ifRecent: (growth, ignoring, newest) => `${growth}\nunless ${ignoring} ${newest} < time()-$__range_s-3600`,
};

const BAR: Period = {
  within: `[$__interval]${AHEAD}`,
  before: `[${LOOK_BACK}]`,
  start: 'time()',
  // The newest bar ends in the future.
  atEnd: `[$__interval]${AHEAD}`,
  ages: `{${AGE_LABEL}=~".*h.*"}`,
  // With a day's grace, since results that always arrive hours late would otherwise be in no bar at all.
  ifRecent: (growth, ignoring, newest) =>
    `(${growth})\n* ${ignoring} group_left() (${newest} >= bool time()-86400)`,
};

export interface Counted {
  by?: readonly string[];
  match?: Match;
  /** Which series of a histogram. */
  part?: 'sum' | 'count';
}

function nameOf(metric: Metric, { part }: Counted): string {
  return (part ? partOf(metric, part) : metric).name;
}

function selectorOf(metric: Metric, counted: Counted): string {
  return series({ name: nameOf(metric, counted) }, counted.match);
}

const last = (selector: string, range: string): string => `last_over_time(${selector}${range})`;

/** Joins a counter's series to those of its scope, which lack the counter's own labels. */
function toScope(metric: Metric): string {
  return `ignoring(${metric.labels.map(({ name }) => name).join()})`;
}

/**
 * Each series' value at the end less its value at the start. That is its last sample before the period, or else the
 * value that it resumed from, or else `otherwise`.
 */
function difference(
  counter: Metric,
  counted: Counted,
  { within, before }: Period,
  otherwise: string,
): string {
  const resumed = `${RESULTS.resumed.name}{counter="${counterLabelOf(counter)}"}`;
  const atStart = [
    last(nameOf(counter, counted), before),
    ...(counted.part ? [] : [`min without(counter) (min_over_time(${resumed}${within}))`]),
    otherwise,
  ];
  return `${last(selectorOf(counter, counted), within)}\n- (${atStart.join('\nor ')})`;
}

/**
 * A series starts at zero if every result of its age ran within the period, or if its age was scraped before.
 * Otherwise its first sample holds older results, and the count starts there.
 */
function growthByAge(whole: Metric, counter: Metric, counted: Counted, period: Period): string {
  const { within, before, start, atEnd, ages } = period;
  const oldest = AGES.oldest.name + ages;
  const isNew = `${last(oldest, atEnd)} >= ${start} or ${last(oldest, before)}`;
  const zero = `0*${last(counter.name + ages, atEnd)} and ${toScope(whole)} (${isNew})`;
  const first = `min_over_time(${narrowed(counter, counted.match)}${within})`;
  const growth = difference(counter, counted, period, `${zero}\nor ${first}`);
  return period.ifRecent(growth, toScope(whole), last(AGES.newest.name, atEnd));
}

/**
 * With no ages, a series starts at its first sample only if that came in its scope's first scrape, and the scope has
 * results from before the period. It then has as many samples as a counter that every scope has from its start.
 */
function growthOfWhole(counter: Metric, counted: Counted, period: Period): string {
  const { within, before, start, atEnd } = period;
  const samples = (name: string, range: string): string => `count_over_time(${name}${range})`;
  const isAllNew = `min without(${AGE_LABEL}) (${last(AGES.oldest.name, atEnd)}) >= ${start}`;
  const ofScope = `Inf*(${samples(RESULTS.revised.name, before)} or ${isAllNew})\nor ${samples(RESULTS.revised.name, within)}`;
  const name = nameOf(counter, counted);
  const isOld = `${samples(name, within)} >= bool ${toScope(counter)} group_left()\n(${ofScope})`;
  return difference(counter, counted, period, `min_over_time(${name}${within}) * (${isOld})`);
}

/** What a counter counted within a period, summed over suites and exporters. */
function countIn(period: Period, metric: Metric, counted: Counted = {}): string {
  const by = counted.by ?? [];
  const byAge = SPLIT_BY_AGE.get(metric.name);
  if (!byAge) return sumBy(by, growthOfWhole(metric, counted, period));
  const count = sumBy(by, growthByAge(metric, byAge, counted, period));
  // An age has series only for what it has counted, so a total of zero comes from the whole counter.
  return by.length > 0
    ? count
    : `${count}\nor 0*sum(${last(`${metric.name}{suite=~"$suite"}`, period.atEnd)})`;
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
