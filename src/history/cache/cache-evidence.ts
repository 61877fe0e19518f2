/**
 * Real declines are particular steps that stay lost, and real noise comes a whole test or run at a time. So the
 * cache has declined if steps stay lost, if single steps miss more often, or if every recent run is low.
 */
import { type Evidence, strongestOf } from '../declines/evidence.js';
import {
  type Level,
  levelOf,
  type Reference,
  residualsOf,
  type Row,
  rowOf,
  shiftOf,
  type LevelChange,
} from '../declines/levels.js';
import { caseOfStep } from '../declines/readings.js';
import { Mean } from '../figures/statistics.js';

/** Fewer steps than this often miss together by chance. */
const WHOLE_TEST_STEPS = 3;
/** A step that was replayed less often than this had no cache to lose. */
const USUALLY_REPLAYED = 0.5;
/** With this many times the lost steps that chance would give, all of them count. */
const FAR_BEYOND_CHANCE = 4;

function hasReplay(row: Row | undefined, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if ((row?.[at] ?? 0) > 0) return true;
  return false;
}

/** Whether these steps all missed, though some were replayed in the run before. */
function isPassingMiss(row: Row, previous: Row | undefined, start = 0, end = row.length): boolean {
  return !hasReplay(row, start, end) && (!previous || hasReplay(previous, start, end));
}

/** Where each test's steps end among the units. */
function testEndsOf(units: ArrayLike<number>): number[] {
  const ends: number[] = [];
  for (let at = 1; at <= units.length; at++)
    if (at === units.length || caseOfStep(units[at] ?? 0) !== caseOfStep(units[at - 1] ?? 0)) ends.push(at);
  return ends;
}

/** Leaves out a whole test or run that missed, unless it did so the time before too. */
function steadyRowsOf(units: ArrayLike<number>, rows: readonly Row[], before?: Row): Row[] {
  const ends = testEndsOf(units);
  return rows.map((row, age) => {
    const previous = rows[age + 1] ?? before;
    if (isPassingMiss(row, previous)) return row.slice().fill(NaN);
    let [steady, start] = [row, 0];
    for (const end of ends) {
      if (end - start >= WHOLE_TEST_STEPS && isPassingMiss(row, previous, start, end))
        steady = (steady === row ? row.slice() : steady).fill(NaN, start, end);
      start = end;
    }
    return steady;
  });
}

export function cacheReferenceOf(units: ArrayLike<number>, rows: readonly Row[]): Reference {
  const cached = rows.filter((row, age) => !isPassingMiss(row, rows[age + 1]));
  const steadyRows = steadyRowsOf(units, rows);
  const level = levelOf(units.length, cached);
  const isSteady = steadyRows.every((row, age) => row === rows[age]);
  return {
    units,
    runs: rows.length,
    level,
    steady: isSteady ? undefined : levelOf(units.length, steadyRows),
  };
}

/** A new or reworded step of a known test is expected to do as that test's other steps did. */
export function withNewSteps(reference: Reference, newest: Float64Array): Reference {
  const old = reference.units;
  const isSame =
    old === newest || (old.length === newest.length && newest.every((unit, at) => unit === old[at]));
  if (isSame && !reference.level.counts.includes(0)) return { ...reference, units: newest };
  const units = isSame ? newest : Float64Array.from(new Set([...Array.from(old), ...newest])).sort();
  const places = rowOf(units, {
    units: Float64Array.from(old),
    values: Float32Array.from(old, (_, at) => at),
  });
  const ends = testEndsOf(units);
  const widen = (level: Level): Level => {
    const means = Array.from(places, (place) => level.means[place] ?? 0);
    const counts = Array.from(places, (place) => level.counts[place] ?? 0);
    ends.forEach((end, test) => {
      const [start, mean, count] = [ends[test - 1] ?? 0, new Mean(), new Mean()];
      for (let at = start; at < end; at++) {
        if (!counts[at]) continue;
        mean.add(means[at]);
        count.add(counts[at]);
      }
      for (let at = start; at < end && mean.count > 0; at++)
        if (!counts[at]) [means[at], counts[at]] = [mean.value, count.value];
    });
    return { ...level, means, counts };
  };
  return {
    ...reference,
    units,
    level: widen(reference.level),
    steady: reference.steady && widen(reference.steady),
  };
}

/** How many times more the runs varied than they would if steps missed one by one. At least 1. */
function dispersionOf({ means, counts, noise }: Level): number {
  const steps = counts.filter((count) => count > 0).length;
  const variance = means.reduce((sum, mean) => sum + mean * (1 - mean), 0) / steps ** 2;
  return Math.max(1, noise / variance || 1);
}

/** One term of a likelihood-ratio statistic, which unlike the z-test stays right for small counts. */
function deviance(count: number, expected: number): number {
  return 2 * ((count > 0 ? count * Math.log(count / expected) : 0) - count + expected);
}

function fallOf(level: Level, rows: readonly Row[]): Evidence {
  const { before, now, beforeCount, nowCount } = shiftOf(level, rows);
  // Half a step is given back, since counts are whole.
  const corrected = Math.min(before, now + 0.5 / nowCount);
  const pooled = (before * beforeCount + corrected * nowCount) / (beforeCount + nowCount);
  const side = (ratio: number, count: number): number =>
    deviance(ratio * count, pooled * count) + deviance((1 - ratio) * count, (1 - pooled) * count);
  const statistic = side(before, beforeCount) + side(corrected, nowCount);
  return { size: before - now || 0, zScore: Math.sqrt(statistic / dispersionOf(level)) || 0 };
}

/** The fall of the best recent run. It sees whole tests that miss in turn. */
function lastingFallOf({ level, runs }: Reference, rows: readonly Row[]): Evidence {
  const residuals = residualsOf(level, rows);
  const size = -Math.max(...residuals) || 0;
  const best = rows[residuals.indexOf(-size)];
  if (!best || size <= 0) return { size, zScore: 0 };
  const byRuns = size / Math.sqrt(level.noise * (1 / rows.length + 1 / runs));
  return {
    size,
    zScore: Math.min(
      byRuns,
      fallOf(
        level,
        rows.map(() => best),
      ).zScore,
    ),
  };
}

/** The share of steps that were usually replayed and missed in every recent run. */
function lostShareOf({ level }: Reference, rows: readonly Row[]): Evidence & { beyondChance: number } {
  let [steps, lost, expected] = [0, 0, 0];
  level.means.forEach((mean, at) => {
    const count = level.counts[at] ?? 0;
    if (count === 0 || rows.some((row) => Number.isNaN(row[at]))) return;
    steps++;
    if (mean < USUALLY_REPLAYED) return;
    if (rows.every((row) => row[at] === 0)) lost++;
    // The chance of so many misses in a row, given that its own ratio is known only roughly.
    expected += rows.reduce(
      (chance, _, miss) => (chance * ((1 - mean) * count + 0.5 + miss)) / (count + 1 + miss),
      1,
    );
  });
  const beyondChance = (lost - expected) / steps || 0;
  const isMore = lost - 0.5 > expected;
  return {
    size: lost > 0 && lost >= FAR_BEYOND_CHANCE * expected ? lost / steps : beyondChance,
    zScore: isMore ? Math.sqrt(deviance(lost - 0.5, expected) / dispersionOf(level)) : 0,
    beyondChance,
  };
}

/** `rows` are the recent runs, and `before` is the one before them. */
export function measureCache(
  reference: Reference,
  rows: readonly Row[],
  before: Row | undefined,
): LevelChange {
  const steady = reference.steady ?? reference.level;
  const fall = fallOf(steady, steadyRowsOf(reference.units, rows, before));
  const lastingFall = lastingFallOf(reference, rows);
  const lost = lostShareOf(reference, rows);
  return {
    evidence: strongestOf(fall, lastingFall, lost),
    remaining: Math.max(fall.size, lastingFall.size, lost.beyondChance),
    error: Math.sqrt(steady.noise / rows.length),
  };
}
