/** How one figure of one line of runs moves, run by run, between normal and declined. */
import { byStep, lostUnitsOf, startOfLoss } from '../cache/lost-steps.js';
import type { WindowSizes } from '../runs/windows.js';
import { runsInDecline, compareWithLevel, measureChange, referenceOf } from './comparison.js';
import { ALERT_SIZES, type Evidence, isWorthHolding, peakOf, wouldAlert } from './evidence.js';
import { type Reference, rowOf, type LevelComparison } from './levels.js';
import type { TrackIdentity, Reading, RunMark, ReadingWindow } from './readings.js';

export interface Held {
  firstRun: RunMark;
  /** The worst that it has been. Alerts judge this, so that they do not come and go with the noise. */
  peak: Evidence;
  baselineRuns: number;
  /** When the oldest run of the reference ran. */
  basedOn: number;
  /** When cache steps were lost, by `nameOfStep`, for when that lies before the window. */
  lostSince?: Record<number, RunMark>;
}

/** Stored, and never changed in place: a new object is a change. */
export interface Track extends TrackIdentity {
  /** Earlier runs were low, or were given up by `admin accept`, and are in no baseline. */
  normalFrom?: number;
  /** The level before the decline. It also serves after a recovery, until there is a new baseline. */
  reference?: Reference;
  held?: Held;
}

export type Sizes = Pick<WindowSizes, 'recent' | 'baseline'>;

/** The runs after a recovery that make a baseline. */
const NEW_BASELINE = 10;
/** A recovery that the noise hides in the recent runs is judged over this many times as many. */
const LONG_LOOK = 3;
/** `admin accept` also covers a dip that is not held, if it is this many standard errors. */
const ACCEPTED_Z_SCORE = 2;

function normalPartOf(track: Track, window: ReadingWindow): ReadingWindow | undefined {
  const [newest, ...rest] = window.filter(({ run }) => run.ranAt >= (track.normalFrom ?? -Infinity));
  return newest && [newest, ...rest];
}

/** The recent runs against those before them, or against the level to which they have just recovered. */
export function compareRolling(
  track: Track,
  window: ReadingWindow,
  { recent }: Sizes,
): LevelComparison | undefined {
  const normal = normalPartOf(track, window);
  if (normal && track.reference && !track.held) return compareWithLevel(track.reference, normal, recent);
  if (!normal || normal.length <= recent) return undefined;
  return compareWithLevel(referenceOf(normal[0], normal.slice(recent)), normal, recent);
}

/** Where sets of cases take turns, runs of the others say nothing of a decline, and must not pass for its end. */
export function heldPartOf({ reference, held }: Track, window: ReadingWindow): ReadingWindow {
  if (!reference || !held) return window;
  const sharesCases = (reading: Reading): boolean =>
    rowOf(reference.units, reading).some((value) => value >= 0);
  const [newest, ...rest] = window.filter(sharesCases);
  return newest && newest.run.ranAt >= held.firstRun.ranAt ? [newest, ...rest] : window;
}

export function compareHeld(
  { reference, held }: Track,
  window: ReadingWindow,
  { recent }: Sizes,
): LevelComparison | undefined {
  const isHeld = reference && held && window[0].run.ranAt >= held.firstRun.ranAt;
  return isHeld ? compareWithLevel(reference, window, recent, true) : undefined;
}

/** The runs that alerts count as a baseline. An acceptance does not make a suite new again. */
export function baselineRunsOf(
  { reference }: LevelComparison,
  window: ReadingWindow,
  { recent }: Sizes,
): number {
  return Math.max(reference.runs, window.length - recent);
}

function hold(track: Track, window: ReadingWindow, rolling: LevelComparison, sizes: Sizes): Track {
  const age = runsInDecline(track.kind, rolling, sizes.recent);
  const before = window.slice(age, Math.min(rolling.rows.length, age + sizes.baseline));
  const reference = (!track.held && track.reference) || referenceOf(window[0], before);
  const firstRun = (window[age - 1] as Reading).run;
  return {
    ...track,
    reference: { ...reference, units: Array.from(reference.units) },
    held: {
      firstRun,
      peak: rolling.evidence,
      baselineRuns: baselineRunsOf(rolling, window, sizes),
      basedOn: (before.at(-1)?.run ?? firstRun).ranAt,
    },
  };
}

/** It is back within half of what it takes to alert, or to be held, and not by a lucky run. */
function hasRecovered(
  { kind }: Track,
  held: Held,
  window: ReadingWindow,
  comparison: LevelComparison,
  { recent }: Sizes,
): boolean {
  const { remaining, error, reference, rows } = comparison;
  const limit = ALERT_SIZES[kind] / (held.peak.size >= ALERT_SIZES[kind] ? 2 : 4);
  if (remaining >= limit) return false;
  // With only a part of the recent runs in the decline, its size is still diluted.
  if (window[recent - 1] && (window[recent - 1] as Reading).run.ranAt < held.firstRun.ranAt) return false;
  return (
    remaining + error < limit ||
    remaining <= 0 ||
    measureChange(kind, reference, rows, LONG_LOOK * recent).remaining < limit
  );
}

function withLostSince(
  held: Held,
  window: ReadingWindow,
  comparison: LevelComparison,
  { recent }: Sizes,
): Held {
  const lasting = lostUnitsOf(comparison, recent).filter(({ misses }) => misses >= 2 * recent);
  const changes = byStep(lasting, recent).flatMap(([name, steps]): [number, RunMark][] => {
    const run = startOfLoss(steps, window, held.firstRun);
    return run && run.key !== held.lostSince?.[name]?.key ? [[name, run]] : [];
  });
  return changes.length > 0
    ? { ...held, lostSince: { ...held.lostSince, ...Object.fromEntries(changes) } }
    : held;
}

function advanceHeld(
  track: Track,
  held: Held,
  window: ReadingWindow,
  comparison: LevelComparison,
  sizes: Sizes,
): Track {
  const { kind } = track;
  if (hasRecovered(track, held, window, comparison, sizes)) {
    const recent = window.slice(0, sizes.recent);
    return { ...track, held: undefined, normalFrom: recent.at(-1)?.run.ranAt };
  }
  const { evidence } = comparison;
  const peak = isWorthHolding(kind, evidence, held.baselineRuns) ? peakOf(held.peak, evidence) : held.peak;
  const dated = kind === 'cache' ? withLostSince(held, window, comparison, sizes) : held;
  return peak === held.peak && dated === held ? track : { ...track, held: { ...dated, peak } };
}

/** The track after the window's newest run. The same object if nothing changed. */
export function advance(track: Track, window: ReadingWindow, sizes: Sizes): Track {
  const own = heldPartOf(track, window);
  const comparison = compareHeld(track, own, sizes);
  if (track.held && comparison) {
    // A sudden drop in the course of a small decline is one of its own, with its own start and level.
    const isSmall = !wouldAlert(track.kind, track.held.peak, track.held.baselineRuns);
    const rolling = isSmall ? compareRolling(track, window, sizes) : undefined;
    const isSudden =
      rolling && wouldAlert(track.kind, rolling.evidence, baselineRunsOf(rolling, window, sizes));
    return isSudden
      ? hold(track, window, rolling, sizes)
      : advanceHeld(track, track.held, own, comparison, sizes);
  }
  const normalRuns = normalPartOf(track, window)?.length ?? 0;
  const hasBaseline = normalRuns >= sizes.recent + Math.min(sizes.baseline, NEW_BASELINE);
  const current = track.reference && hasBaseline ? { ...track, reference: undefined } : track;
  const rolling = compareRolling(current, window, sizes);
  const isDecline =
    rolling && isWorthHolding(track.kind, rolling.evidence, baselineRunsOf(rolling, window, sizes));
  return isDecline ? hold(current, window, rolling, sizes) : current;
}

/** Makes the level of the newest low runs the normal one. */
export function accept(track: Track, window: ReadingWindow | undefined, sizes: Sizes): Track {
  let firstRun = track.held?.firstRun;
  if (!firstRun && window) {
    const rolling = compareRolling(track, window, sizes);
    if (rolling && rolling.evidence.zScore >= ACCEPTED_Z_SCORE)
      firstRun = window[runsInDecline(track.kind, rolling, sizes.recent) - 1]?.run;
  }
  if (!firstRun) return track;
  const oldestRecent = window?.slice(0, sizes.recent).at(-1)?.run ?? firstRun;
  return {
    ...track,
    held: undefined,
    reference: undefined,
    normalFrom: Math.max(firstRun.ranAt, oldestRecent.ranAt),
  };
}
