import { entryOf } from '../model/index.js';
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

/** The series whose label values lead here, and those with more. Joining the values to one key is slower. */
interface Branch {
  index: number | undefined;
  byValue: Map<string, Branch>;
}

function newBranch(): Branch {
  return { index: undefined, byValue: new Map() };
}

/** Writes an `IncrementList`. */
export class Increments {
  readonly list: IncrementList = { series: [], numbers: new Float64Array(256) };
  /** How many numbers are written. */
  length = 0;
  private readonly indexes = new Map<Metric, Branch>();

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
    let branch = entryOf(this.indexes, metric, newBranch);
    for (const value of labelValues) branch = entryOf(branch.byValue, value, newBranch);
    return (branch.index ??= this.list.series.push({ metric: metric.name, labelValues }) - 1);
  }
}
