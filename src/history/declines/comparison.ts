import { cacheReferenceOf, measureCache, withNewSteps } from '../cache/cache-evidence.js';
import { commonAgeOf, lostUnitsOf } from '../cache/lost-steps.js';
import { type DeclineKind, isCost, rounded } from './evidence.js';
import {
  countSinceRise,
  levelOf,
  type Reference,
  residualsOf,
  type Row,
  rowOf,
  shiftOf,
  type LevelChange,
  type LevelComparison,
} from './levels.js';
import { caseOfStep, type Reading, type ReadingWindow } from './readings.js';

/** Runs that never vary would give an infinite one. */
const HIGHEST_Z_SCORE = 100;

export function referenceOf({ kind, units }: Reading, baseline: readonly Reading[]): Reference {
  const rows = baseline.map((reading) => rowOf(units, reading));
  return kind === 'cache'
    ? cacheReferenceOf(units, rows)
    : { units, runs: rows.length, level: levelOf(units.length, rows) };
}

/** A case that is blocked, or fails before a step, has not recovered: its last figure stands. */
function carryForward(units: ArrayLike<number>, window: ReadingWindow, rows: Row[]): void {
  for (let age = rows.length - 2; age >= 0; age--) {
    const { kind, unsure } = window[age] as Reading;
    if (unsure.size === 0) continue;
    rows[age] = (rows[age] as Row).map((value, at) => {
      const unit = units[at] ?? 0;
      const isUnsure = Number.isNaN(value) && unsure.has(kind === 'cache' ? caseOfStep(unit) : unit);
      return isUnsure ? (rows[age + 1]?.[at] ?? NaN) : value;
    });
  }
}

/** The two-proportion z-test. */
function measureOutcomes({ level }: Reference, rows: readonly Row[]): LevelChange {
  const { before, now, beforeCount, nowCount } = shiftOf(level, rows);
  const pooled = (before * beforeCount + now * nowCount) / (beforeCount + nowCount);
  const size = before - now;
  const zScore = size / Math.sqrt(pooled * (1 - pooled) * (1 / beforeCount + 1 / nowCount));
  return { evidence: { size, zScore }, remaining: size, error: Math.sqrt(level.noise / rows.length) };
}

function measureCost(kind: DeclineKind, { level, runs }: Reference, rows: readonly Row[]): LevelChange {
  const { before, now, nowCount } = shiftOf(level, rows);
  // From no tokens, or no measurable time, a rise is counted from one.
  const base = Math.max(before, 1);
  const size = (now - before) / base;
  const zScore = (now - before) / Math.sqrt(level.noise * (1 / rows.length + 1 / runs));
  const added = ((now - before) * nowCount) / rows.length / (kind === 'latency' ? 1000 : 1);
  return {
    evidence: { size, zScore, added },
    remaining: size,
    error: Math.sqrt(level.noise / rows.length) / base,
  };
}

/** Judges the `count` newest rows. With nothing to compare, every figure is 0. */
export function measureChange(
  kind: DeclineKind,
  reference: Reference,
  rows: readonly Row[],
  count: number,
): LevelChange {
  const recent = rows.slice(0, count);
  const { evidence, remaining, error } =
    kind === 'cache'
      ? measureCache(reference, recent, rows[count])
      : isCost(kind)
        ? measureCost(kind, reference, recent)
        : measureOutcomes(reference, recent);
  const { size, zScore, added } = evidence;
  return {
    evidence: {
      size: rounded(size || 0),
      zScore: rounded(Math.min(zScore || 0, HIGHEST_Z_SCORE)),
      added: added === undefined ? undefined : rounded(added || 0),
    },
    remaining: rounded(remaining || 0),
    error: error || 0,
  };
}

export function compareWithLevel(
  given: Reference,
  window: ReadingWindow,
  recent: number,
  isHeld = false,
): LevelComparison {
  const [{ kind, units }] = window;
  const reference = kind === 'cache' ? withNewSteps(given, units) : given;
  const rows = window.map((reading) => rowOf(reference.units, reading));
  if (isHeld) carryForward(reference.units, window, rows);
  return { reference, rows, ...measureChange(kind, reference, rows, recent) };
}

/** How many of the newest runs belong to the decline. */
export function runsInDecline(kind: DeclineKind, comparison: LevelComparison, recent: number): number {
  const { reference, rows, evidence } = comparison;
  if (kind === 'cache') {
    // Steps that stay lost date a decline better than the noisy ratio does.
    const lost = lostUnitsOf(comparison, recent).filter(({ misses }) => misses >= recent);
    const isMain = lost.length > 0 && lost.length >= (evidence.size * reference.units.length) / 2;
    if (isMain) return Math.max(1, Math.min(commonAgeOf(lost), rows.length - 1));
  }
  const residuals = residualsOf(reference.level, rows);
  return countSinceRise(isCost(kind) ? residuals : residuals.map((each) => -each));
}
