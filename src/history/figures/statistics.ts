/** A mean that is NaN until it has a value. */
export class Mean {
  sum = 0;
  count = 0;

  add(value: number | boolean | undefined): void {
    if (value === undefined || Number.isNaN(value)) return;
    this.sum += Number(value);
    this.count++;
  }

  merge(other: Mean): void {
    this.sum += other.sum;
    this.count += other.count;
  }

  get value(): number {
    return this.sum / this.count;
  }
}

export function meanOf<T>(items: Iterable<T>, figure: (item: T) => number | boolean | undefined): number {
  const mean = new Mean();
  for (const item of items) mean.add(figure(item));
  return mean.value;
}

export function countUpTo(sorted: Float64Array, limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The value with `rank` others below it. Bisects on the value, since merging millions would hold up scrapes. */
function valueAtRank(lists: readonly Float64Array[], rank: number): number {
  if (lists.length === 1) return lists[0]?.[rank] ?? 0;
  let [low, high] = [-1, Math.max(...lists.map((list) => list.at(-1) ?? 0))];
  for (let round = 0; round < 64; round++) {
    const middle = (low + high) / 2;
    if (lists.reduce((sum, list) => sum + countUpTo(list, middle), 0) > rank) high = middle;
    else low = middle;
  }
  return Math.max(...lists.map((list) => list[countUpTo(list, high) - 1] ?? 0));
}

/** A quantile over sorted lists of durations, interpolated as Prometheus's `quantile` does. */
export function quantileOf(lists: readonly Float64Array[], quantile: number): number {
  const count = lists.reduce((sum, list) => sum + list.length, 0);
  if (count === 0) return NaN;
  const rank = quantile * (count - 1);
  const below = valueAtRank(lists, Math.floor(rank));
  return below + (valueAtRank(lists, Math.ceil(rank)) - below) * (rank % 1);
}

/** Negative where `a` ranks higher. */
function compareRanks(a: readonly number[], b: readonly number[]): number {
  for (let index = 0; index < a.length; index++) {
    const difference = ((b[index] ?? 0) || 0) - ((a[index] ?? 0) || 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** Keeps the items that rank highest. Ranks compare figure by figure, and NaN counts as 0. */
export class Top<T> {
  private readonly kept: { item: T; rank: number[] }[] = [];
  /** From then on, the first `limit` of those kept are in order. */
  private wasTrimmed = false;

  constructor(private readonly limit: number) {}

  add(item: T, ...rank: number[]): void {
    const least = this.kept[this.limit - 1];
    if (this.wasTrimmed && least && compareRanks(least.rank, rank) <= 0) return;
    this.kept.push({ item, rank });
    if (this.kept.length > 2 * this.limit) this.trim();
  }

  /** Highest first; of equals, the one added first. */
  items(): T[] {
    this.trim();
    return this.kept.map(({ item }) => item);
  }

  private trim(): void {
    this.kept.sort((a, b) => compareRanks(a.rank, b.rank));
    this.kept.splice(this.limit);
    this.wasTrimmed = this.kept.length === this.limit;
  }
}

/** `undefined` where no item has the figure, which is not the same as a sum of zero. */
export function sumOf<T>(items: Iterable<T>, figure: (item: T) => number | undefined): number | undefined {
  let sum: number | undefined;
  for (const item of items) {
    const value = figure(item);
    if (value !== undefined) sum = (sum ?? 0) + value;
  }
  return sum;
}

/** A figure that is NaN for want of data, as `undefined`. */
export function ifKnown(figure: number): number | undefined {
  return Number.isFinite(figure) ? figure : undefined;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
