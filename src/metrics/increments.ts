import type { Metric } from './metric.js';

/** One of a test's spans, by its place in `flattenTest`, and when it ended. */
export interface SpanOfTest {
  index: number;
  time: number;
}

/**
 * What some tests would add to the totals, as plain data, so that it can be worked out on another thread before it
 * is known which of them are new. Each entry of `numbers` is the index of a series and an amount. A negative index
 * `~i` means that the two figures of a `SpanOfTest` follow.
 */
export interface IncrementList {
  series: { metric: string; labelValues: readonly string[] }[];
  numbers: Float64Array;
}

/** The key of a series among those of its metric. */
export function keyOfLabelValues(labelValues: readonly string[]): string {
  return labelValues.length <= 1 ? (labelValues[0] ?? '') : labelValues.join('\0');
}

/** Writes an `IncrementList`. */
export class Increments {
  readonly list: IncrementList = { series: [], numbers: new Float64Array(256) };
  /** How many numbers are written. */
  length = 0;
  private readonly indexes = new Map<Metric, Map<string, number>>();

  /** Adds to a counter, or observes in a histogram. Adding 0 starts a series; adding `undefined` does nothing. */
  add(
    metric: Metric,
    labelValues: readonly string[],
    amount: number | undefined,
    example?: SpanOfTest,
  ): void {
    if (amount === undefined) return;
    const index = this.indexOf(metric, labelValues);
    this.write(example ? ~index : index, amount);
    if (example) this.write(example.index, example.time);
  }

  /** Drops the room that was not used. */
  finish(): void {
    this.list.numbers = this.list.numbers.slice(0, this.length);
  }

  private write(first: number, second: number): void {
    const { list } = this;
    if (this.length === list.numbers.length) {
      const larger = new Float64Array(4 * this.length);
      larger.set(list.numbers);
      list.numbers = larger;
    }
    list.numbers[this.length++] = first;
    list.numbers[this.length++] = second;
  }

  private indexOf(metric: Metric, labelValues: readonly string[]): number {
    let indexes = this.indexes.get(metric);
    if (!indexes) this.indexes.set(metric, (indexes = new Map<string, number>()));
    const key = keyOfLabelValues(labelValues);
    let index = indexes.get(key);
    if (index === undefined)
      indexes.set(key, (index = this.list.series.push({ metric: metric.name, labelValues }) - 1));
    return index;
  }
}
