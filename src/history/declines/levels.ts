/** Compares each case or step with itself, so that a change in which of them run is no change of level. */
import type { Evidence } from './evidence.js';
import type { Reading } from './readings.js';

/** A run's figures in the order of some list of units. NaN where it has none. */
export type Row = Float32Array;

/** How each unit did in some runs. */
export interface Level {
  /** 0 where the count is. */
  means: number[];
  counts: number[];
  /** The variance of a run's mean about the level. */
  noise: number;
}

/** The level that later runs are held against. Plain data, since it is stored. */
export interface Reference {
  units: ArrayLike<number>;
  runs: number;
  level: Level;
  /** For the cache: the level without passing misses of a whole test. */
  steady?: Level;
}

/** Some runs against a level, over the figures that both have. */
export interface Shift {
  before: number;
  now: number;
  /** How many figures each side rests on. */
  beforeCount: number;
  nowCount: number;
}

export function rowOf(units: ArrayLike<number>, reading: Pick<Reading, 'units' | 'values'>): Row {
  if (reading.units === units) return reading.values;
  const row = new Float32Array(units.length).fill(NaN);
  for (let at = 0, from = 0; at < units.length; at++) {
    const unit = units[at] ?? 0;
    while (from < reading.units.length && (reading.units[from] ?? 0) < unit) from++;
    if (reading.units[from] === unit) row[at] = reading.values[from] ?? NaN;
  }
  return row;
}

export function shiftOf({ means, counts }: Pick<Level, 'means' | 'counts'>, rows: readonly Row[]): Shift {
  let [before, now, beforeCount, nowCount] = [0, 0, 0, 0];
  for (let at = 0; at < means.length; at++) {
    if (!counts[at]) continue;
    const countSoFar = nowCount;
    for (const row of rows) {
      const value = row[at] ?? NaN;
      if (Number.isNaN(value)) continue;
      before += means[at] ?? 0;
      now += value;
      nowCount++;
    }
    if (nowCount > countSoFar) beforeCount += counts[at] ?? 0;
  }
  return { before: before / nowCount, now: now / nowCount, beforeCount, nowCount };
}

/** How far each run's mean lies above the level. NaN for a run with nothing to compare. */
export function residualsOf(
  { means, counts }: Pick<Level, 'means' | 'counts'>,
  rows: readonly Row[],
): number[] {
  return rows.map((row) => {
    let [sum, count] = [0, 0];
    for (let at = 0; at < row.length; at++) {
      const value = row[at] ?? NaN;
      if (Number.isNaN(value) || !counts[at]) continue;
      sum += value - (means[at] ?? 0);
      count++;
    }
    return sum / count;
  });
}

export function levelOf(size: number, rows: readonly Row[]): Level {
  const [sums, counts] = [new Float64Array(size), new Array<number>(size).fill(0)];
  for (const row of rows) {
    for (let at = 0; at < size; at++) {
      const value = row[at] ?? NaN;
      if (Number.isNaN(value)) continue;
      sums[at] = (sums[at] ?? 0) + value;
      counts[at] = (counts[at] ?? 0) + 1;
    }
  }
  const means = counts.map((count, at) => (sums[at] ?? 0) / (count || 1));
  // From the differences between neighbours, so that a slide does not pass for noise.
  const residuals = residualsOf({ means, counts }, rows).filter(Number.isFinite);
  const squares = residuals.slice(1).reduce((sum, each, at) => sum + (each - (residuals[at] ?? 0)) ** 2, 0);
  return { means, counts, noise: squares / (2 * Math.max(1, residuals.length - 1)) };
}

/** How many of the newest figures, which come first, lie furthest above the rest. */
export function countSinceRise(figures: readonly number[]): number {
  const known = figures.map((figure) => figure || 0);
  const total = known.reduce((sum, figure) => sum + figure, 0);
  let [best, bestGap, sum] = [1, -Infinity, 0];
  for (let count = 1; count < known.length; count++) {
    sum += known[count - 1] ?? 0;
    const rest = known.length - count;
    const gap = (sum / count - (total - sum) / rest) * Math.sqrt(count * rest);
    if (gap > bestGap) [best, bestGap] = [count, gap];
  }
  return best;
}

export interface LevelChange {
  evidence: Evidence;
  /** The size that is left by any way of measuring it, whether or not chance could explain it. */
  remaining: number;
  /** The standard error of that, from how the runs of the reference varied. */
  error: number;
}

export interface LevelComparison extends LevelChange {
  reference: Reference;
  /** The window, in the order of the reference's units. */
  rows: Row[];
}
