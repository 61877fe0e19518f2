/**
 * The alarm should be muted while the forklift is in the trailer and nobody is near. So a missed TW IN can only
 * cause under-mute, and a missed TW OUT or ROI entry only over-mute, each for as long as that state lasts.
 */
import { BA_EVENTS, type BaEvent } from '../../model/index.js';
import type { ClipReport, Mismatch } from './clip-report.js';
import { rounded } from './figures.js';
import { crossingsDuring, presencesDuring, type ZoneEvent } from './zone-history.js';

interface Verdict {
  cause: 'perception' | 'detection_timing' | 'feed_gap' | 'safety_core' | 'unclear';
  text: string;
}

export interface Blame extends Verdict {
  /** The kinds of missed event that can cause the window. */
  missed: BaEvent[];
}

/** What bears on one window. */
interface Evidence {
  /** Missed events whose state may last into it. */
  misses: ZoneEvent[];
  /** One of them holds from its start, and nothing that was reported should have made up for it. */
  isMissEnough: boolean;
  /** What was reported, and should have given the right state. */
  input?: ZoneEvent;
  /** What else may have caused it. */
  doubt?: string;
}

/** How far a window's edges may lie from the event behind them. */
const SLACK_SECONDS = 0.5;
const NO_MISS = 'Behaviour analytics missed no event that could cause it.';
const NO_FEED =
  "The Safety Core's feed has a gap for the whole clip, which scores as unmuted. What the alarm did is unknown.";

const EVENT_NAMES: Record<ZoneEvent['kind'], string> = {
  roi: 'ROI entry',
  roi_exit: 'ROI exit',
  tw_in: 'TW IN',
  tw_out: 'TW OUT',
};

function describe({ kind, at }: ZoneEvent): string {
  return `the ${EVENT_NAMES[kind]} ${at < 0 ? 'in the previous clip' : `at ${rounded(at)} s`}`;
}

function holdsFromStart(event: ZoneEvent, window: Mismatch): boolean {
  return event.at <= window.at + SLACK_SECONDS;
}

function underMuteEvidence(window: Mismatch, clip: ClipReport, history: readonly ZoneEvent[]): Evidence {
  const entries = crossingsDuring(history, window.at, window.until).filter(({ kind }) => kind === 'tw_in');
  // To have muted since, the Safety Core must have learned of the forklift after all.
  const hasMutedSince = ({ at }: ZoneEvent): boolean =>
    clip.mismatches.some(
      (other) =>
        other.direction === 'over_mute' && other.until <= window.at && other.until > at + SLACK_SECONDS,
    );
  const misses = entries.filter((entry) => entry.missed && !hasMutedSince(entry));
  const seesNobodyThere =
    clip.figures['ground_truth.person_in_roi_ratio'] === 0 && clip.detections.roi.figures.extra_events;
  return {
    misses,
    isMissEnough: misses.some((miss) => holdsFromStart(miss, window)),
    input: entries.find((entry) => !entry.missed && holdsFromStart(entry, window)),
    doubt: seesNobodyThere
      ? 'behaviour analytics reported a person while the work zone was empty'
      : undefined,
  };
}

function overMuteEvidence(window: Mismatch, clip: ClipReport, history: readonly ZoneEvent[]): Evidence {
  const exits = crossingsDuring(history, window.at, window.until).filter(({ kind }) => kind === 'tw_out');
  const presences = presencesDuring(history, window.at, window.until);
  const certain = [...exits, ...presences.filter(({ isCertain }) => isCertain).map(({ entry }) => entry)];
  const atStart = certain.filter((event) => holdsFromStart(event, window));
  const input = atStart.find(({ missed }) => !missed);
  return {
    misses: [...exits, ...presences.map(({ entry }) => entry)].filter(({ missed }) => missed),
    isMissEnough: atStart.length > 0 && !input,
    input,
    doubt:
      !input && clip.figures['ground_truth.person_in_trailer_ratio']
        ? 'a person was in the trailer during the clip, and the report does not say whether that was detected'
        : undefined,
  };
}

/** An event reported late leaves the old state in place, and one reported early brings on the new. */
function mistimedEventOf(window: Mismatch, history: readonly ZoneEvent[]): ZoneEvent | undefined {
  return history.find(({ kind, at, delaySeconds = 0 }) => {
    const allowsMute = kind === 'tw_in' || kind === 'roi_exit';
    const direction = allowsMute === delaySeconds > 0 ? 'under_mute' : 'over_mute';
    const [from, until] = [Math.min(at, at + delaySeconds), Math.max(at, at + delaySeconds)];
    const overlap = Math.min(until, window.until) - Math.max(from, window.at);
    const rest = window.until - window.at - overlap;
    return direction === window.direction && rest <= Math.min(SLACK_SECONDS, overlap);
  });
}

/** Frames with no state from the Safety Core are scored as unmuted. The report gives their share, and no times. */
function feedCoverageOf({ direction }: Mismatch, { figures }: ClipReport): number {
  return direction === 'under_mute' ? (figures['observed.feed_coverage_ratio'] ?? 1) : 1;
}

function judge(window: Mismatch, evidence: Evidence, history: readonly ZoneEvent[]): Verdict {
  const { misses, isMissEnough, input, doubt } = evidence;
  if (isMissEnough)
    return { cause: 'perception', text: `${missesText(misses)}, which points to perception.` };
  const mistimed = mistimedEventOf(window, history);
  if (mistimed) {
    const { delaySeconds = 0 } = mistimed;
    const offset = `${Math.abs(delaySeconds).toFixed(1)} s ${delaySeconds > 0 ? 'late' : 'early'}`;
    return {
      cause: 'detection_timing',
      text: `Behaviour analytics was ${offset} with ${describe(mistimed)}, which covers the window.`,
    };
  }
  if (misses.length > 0) {
    const caveat = input
      ? `but it reported ${describe(input)}, which should have been enough`
      : 'which may not explain all of it';
    return { cause: 'unclear', text: `The cause is unclear. ${missesText(misses)}, ${caveat}.` };
  }
  if (input && !doubt)
    return {
      cause: 'safety_core',
      text: `${NO_MISS} It reported ${describe(input)}, which points to the Safety Core.`,
    };
  const reason = doubt ?? 'the report shows no event that called for this state';
  return { cause: 'unclear', text: `${NO_MISS} The cause is unclear: ${reason}.` };
}

function missesText(misses: readonly ZoneEvent[]): string {
  return `Behaviour analytics missed ${[...new Set(misses.map(describe))].join(' and ')}`;
}

/** What can have caused a mismatch window. */
export function blameOf(window: Mismatch, clip: ClipReport, history: readonly ZoneEvent[]): Blame {
  if (clip.isGroundTruthFrozen)
    return {
      cause: 'unclear',
      text: 'The cause is unclear: the ground truth was frozen, so the expected state may be wrong.',
      missed: [],
    };
  const evidence = (window.direction === 'over_mute' ? overMuteEvidence : underMuteEvidence)(
    window,
    clip,
    history,
  );
  const { misses } = evidence;
  const missed = BA_EVENTS.filter((event) => misses.some(({ kind }) => kind === event));
  const coverage = feedCoverageOf(window, clip);
  if (coverage >= 1) return { ...judge(window, evidence, history), missed };
  const alsoMissed = misses.length > 0 ? ` ${missesText(misses)} too.` : '';
  if (coverage === 0) return { cause: 'feed_gap', text: NO_FEED + alsoMissed, missed };
  const gaps = `The Safety Core's feed has gaps (${rounded(coverage * 100)}% coverage), which score as unmuted`;
  const gapSeconds = (1 - coverage) * (clip.figures.graded_seconds ?? Infinity);
  if (gapSeconds >= (window.until - window.at) / 2)
    return { cause: 'unclear', text: `The cause is unclear. ${gaps}.${alsoMissed}`, missed };
  const { cause, text } = judge(window, evidence, history);
  return { cause, text: `${text} ${gaps}, but they are too short to explain it.`, missed };
}
