import type { Exemplar } from '../ledger/index.js';

export const PREFIX = 'testrun_';
/** Where the values of a label go once it has reached its cap. */
export const OTHER = '__other__';
/** The value of a label for which the result says nothing. */
export const UNSPECIFIED = 'unspecified';

export interface Label {
  name: string;
  /** Counters start at zero for all of these together. */
  values?: readonly string[];
  /** It takes text from a file, so the number of its values is limited. */
  capped?: boolean;
  /** Its values follow one another and do not return, so one is idle once later results have gone without it. */
  isVersion?: boolean;
}

export interface Metric {
  /** In full, with the prefix and any `_total`. */
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  labels: readonly Label[];
  /** Both keep their name, type and labels. An experimental one may still be worked out or capped another way. */
  stability: 'stable' | 'experimental';
  /** Upper bounds. Stored totals are counted against them, so they cannot change. */
  buckets?: readonly number[];
}

/** A part of the catalogue, as one table of the reference. */
export interface Section {
  title: string;
  intro?: string;
  metrics: Record<string, Metric>;
}

export interface Sample {
  metric: Metric;
  labels: Record<string, string>;
  /** The value; or a histogram's sum, then each bucket's own count. */
  values: readonly number[];
  exemplars?: Record<number, Exemplar>;
}

export function closed(name: string, values: readonly string[]): Label {
  return { name, values };
}

export function capped(name: string): Label {
  return { name, capped: true };
}

/** A label that is bounded some other way: by a fixed vocabulary, or by a cap on the gauge's series. */
export function label(name: string): Label {
  return { name };
}

export function counter(name: string, help: string, ...labels: Label[]): Metric {
  return { name: PREFIX + name, type: 'counter', help, labels, stability: 'stable' };
}

export function gauge(name: string, help: string, ...labels: Label[]): Metric {
  return { name: PREFIX + name, type: 'gauge', help, labels, stability: 'stable' };
}

export function histogram(
  name: string,
  help: string,
  buckets: readonly number[],
  ...labels: Label[]
): Metric {
  return { name: PREFIX + name, type: 'histogram', help, labels, buckets, stability: 'stable' };
}

/** Marks a group of metrics as experimental. None may be one that was released as stable, or that an alert reads. */
export function experimental<Group extends Record<string, Metric>>(group: Group): Group {
  for (const metric of Object.values(group)) metric.stability = 'experimental';
  return group;
}

/** How many numbers one series holds. */
export function sizeOf(metric: Metric): number {
  return metric.buckets ? metric.buckets.length + 2 : 1;
}

export function namedLabels(metric: Metric, values: readonly string[]): Record<string, string> {
  const labels: Record<string, string> = {};
  let index = 0;
  for (const { name } of metric.labels) labels[name] = values[index++] ?? '';
  return labels;
}

export function seconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / 1000;
}

/** Gathers gauge values. No data means no series, so an absent or undefined figure is passed over. */
export class Gauges {
  readonly samples: Sample[] = [];

  /** `labelValues` are in the order that the metric declares its labels. */
  set(metric: Metric, labelValues: readonly string[], value: number | boolean | null | undefined): void {
    if (value === undefined || value === null || !Number.isFinite(Number(value))) return;
    this.samples.push({ metric, labels: namedLabels(metric, labelValues), values: [Number(value)] });
  }
}
