import { HEALTH, type Metric } from '../../../src/metrics/index.js';
import { isFailure, isJudged, type Outcome, OUTCOMES } from '../../../src/model/index.js';

/** A list matches any of its values. One value that starts with `$` is a variable, which may hold several. After `!` comes a pattern that must not match. */
export type Match = Record<string, string | readonly string[]>;

const TARGET = 'job=~"$job",instance=~"$instance"';
const SCOPE = `${TARGET},suite=~"$suite",ref_kind=~"$ref_kind"`;

export const JUDGED: Outcome[] = OUTCOMES.filter(isJudged);
export const FAILURES: Outcome[] = OUTCOMES.filter(isFailure);

function matcher([name, value]: [string, Match[string]]): string {
  if (typeof value !== 'string') return `${name}=~"${value.join('|')}"`;
  if (value.startsWith('!')) return `${name}!~"${value.slice(1)}"`;
  if (!value.startsWith('$')) return `${name}="${value}"`;
  // Grafana's own escaping leaves a double quote as it is, and test names often have one. A raw string takes it.
  return `${name}=~\`\${${value.slice(1)}:regex}\``;
}

/** The series of a result metric that the dashboard's variables select. */
export function series({ name }: Pick<Metric, 'name'>, match: Match = {}): string {
  return `${name}{${[SCOPE, ...Object.entries(match).map(matcher)].join()}}`;
}

/** The series that match in every suite. It is shorter, for a term that is joined to `series`. */
export function narrowed({ name }: Metric, match: Match = {}): string {
  const matchers = Object.entries(match).map(matcher);
  return matchers.length > 0 ? `${name}{${matchers.join()}}` : name;
}

/** The series of one of the exporter's own metrics. */
export function own({ name }: Pick<Metric, 'name'>): string {
  return `${name}{${TARGET}}`;
}

/** A gauge as a table column. Rows merge on their labels, so the name and the labels picked here must go. */
export function column(metric: Metric, picked: Record<string, string> = {}, match: Match = {}): string {
  return `max without (${Object.keys(picked).join(', ')}) (${series(metric, { ...picked, ...match })})`;
}

/**
 * Grafana rounds a graph's end down to a whole interval. Each point therefore stands for the interval that it
 * starts, or the newest hours would be in no graph.
 */
export const AHEAD = ' offset -$__interval';

function last(selector: string, range = '$__rate_interval'): string {
  return `last_over_time(${selector}[${range}]${AHEAD})`;
}

/** One of the exporter's own gauges, for a graph. Samples may be further apart than the data source says. */
export function ownTrend(metric: Pick<Metric, 'name'>): string {
  return `(${last(own(metric))} or ${own(metric)})`;
}

/** A counter's running total, for a graph. */
export function runningTotal(metric: Metric, by: string, match: Match): string {
  return sumBy([by], last(series(metric, match)));
}

/** The rate of one of the exporter's own counters, which needs two samples. */
export function ownRate(metric: Pick<Metric, 'name'>, rate: 'rate' | 'irate' = 'rate'): string {
  return `(${rate}(${own(metric)}[$__rate_interval]${AHEAD}) or ${rate}(${own(metric)}[5m]))`;
}

/** One kind of a histogram's series. */
export function partOf({ name }: Metric, part: 'bucket' | 'sum' | 'count'): Pick<Metric, 'name'> {
  return { name: `${name}_${part}` };
}

/** An estimate from a histogram's buckets. The comparison drops the NaN of a time with no observations. */
export function quantile(share: number, buckets: string): string {
  return `histogram_quantile(${share}, ${buckets}) >= 0`;
}

/** A backfill repeats an unchanged gauge once a day. */
const BACKFILL_GAP = '25h';

/** A gauge for a graph. Where the exporter was not scraped, the samples are a backfill's and far apart. */
export function trend(metric: Pick<Metric, 'name'>, match?: Match): string {
  const gauge = series(metric, match);
  return `(${last(gauge)}
or ${last(gauge, BACKFILL_GAP)} unless on(job,instance) ${last(HEALTH.build.name, BACKFILL_GAP)})`;
}

export function sumBy(labels: readonly string[], expression: string): string {
  return labels.length > 0 ? `sum by (${labels.join(', ')}) (${expression})` : `sum(${expression})`;
}

/** Nothing over nothing has no value, and is not drawn as NaN. */
export function ratio(part: string, whole: string): string {
  return `(${part})\n/\n((${whole}) > 0)`;
}

/** How many of the series in `some` there are, which is 0 and not absent while `all` has any. */
export function howMany(some: string, all: string): string {
  return `count(${some}) or count(${all}) * 0`;
}

/** Grafana's time units take milliseconds. */
export function asTime(seconds: string): string {
  return `${seconds} * 1000`;
}
