import { join } from 'node:path';
import {
  type Artifact,
  type Attributes,
  BA_EVENTS,
  type ClipVerdict,
  keyOf,
  MUTE_DIRECTIONS,
  type Outcome,
  roundToMicroseconds,
  type Test,
} from '../../model/index.js';
import { someOf } from '../support/values.js';
import type { ErrorClip } from './analysis-errors.js';
import type { GradedClip, Window } from './clip-report.js';
import { clipEvents, clockOf } from './clip-timeline.js';
import { prefixed, rounded } from './figures.js';
import { mismatchSteps } from './mismatch-steps.js';

/** What the clips of one scenario have in common. */
export interface ClipContext {
  label: string;
  scenario: string;
  groupKey: string;
  reports: string;
  /** Where the videos are or will be: they arrive after the first reports. */
  videos: string;
  isOnlyClip: boolean;
}

const PREFIX = 'testrun.clip';
const OUTCOME_BY_VERDICT: Record<ClipVerdict, Outcome> = {
  pass: 'passed',
  near: 'near',
  fail: 'failed',
  error: 'blocked',
};

function testOf(name: string, verdict: ClipVerdict, window: Window | undefined, context: ClipContext): Test {
  return {
    key: keyOf('halos', 'clip', context.label, name, window ? Math.floor(window.start) : context.groupKey),
    id: `${context.label}/${name}`,
    name,
    outcome: OUTCOME_BY_VERDICT[verdict],
    flaky: false,
    group: context.label,
    clip: { scenario: context.scenario, verdict },
    startTime: window?.start,
    durationMs: window && roundToMicroseconds(window.end - window.start),
  };
}

function videoOf(name: string, { videos }: ClipContext): Artifact & { path: string } {
  return { kind: 'video', path: join(videos, `${name}.mp4`) };
}

function attributesOfClip(clip: GradedClip): Attributes {
  const { perception } = clip;
  const attributes = prefixed(PREFIX, {
    // The reporter mentions its feed only where there are gaps.
    'observed.feed_coverage_ratio': clip.checksRig ? 1 : undefined,
    ...clip.figures,
    'ground_truth.forklift_side': clip.forkliftSide,
    'ground_truth.frozen': clip.checksRig ? clip.isGroundTruthFrozen : undefined,
    'mute.never_reacted': clip.neverReacted.mute,
    'unmute.never_reacted': clip.neverReacted.unmute,
    mismatch_windows: clip.mismatches.length,
    missed_intervals: clip.missedIntervals?.length,
  });
  for (const event of BA_EVENTS) {
    Object.assign(attributes, prefixed(`${PREFIX}.ba.${event}`, clip.detections[event].figures));
  }
  const { person, forklift } = perception?.classes ?? {};
  return { ...attributes, ...perception?.attributes, ...person?.attributes, ...forklift?.attributes };
}

function explanationOf({ figures, neverReacted }: GradedClip): string {
  const { match_ratio: match, over_mute_frames: over, under_mute_frames: under } = figures;
  return [
    match === undefined ? '' : `Match ${rounded(match * 100)}%.`,
    over ? `Over-mute (alarm silenced) in ${over} frames.` : '',
    under ? `Under-mute (false alarm) in ${under} frames.` : '',
    ...MUTE_DIRECTIONS.map((direction) => (neverReacted[direction] ? `It never ${direction}d.` : '')),
  ]
    .filter((sentence) => sentence !== '')
    .join(' ');
}

function reasonOf({ figures }: GradedClip): string {
  return (figures.over_mute_frames ?? 0) >= (figures.under_mute_frames ?? 0) ? 'over_mute' : 'under_mute';
}

export function gradedTest(clip: GradedClip, previous: GradedClip | undefined, context: ClipContext): Test {
  const clock = clockOf(clip, context.isOnlyClip);
  const video = videoOf(clip.name, context);
  return {
    ...testOf(clip.name, clip.verdict, clip, context),
    ...(clip.verdict !== 'pass' && { reason: reasonOf(clip), explanation: explanationOf(clip) }),
    attributes: attributesOfClip(clip),
    artifacts: [{ kind: 'report', path: join(context.reports, `${clip.name}.md`) }, video],
    events: someOf(clipEvents(clip, clock)),
    steps: someOf(mismatchSteps(clip, previous, clock, video.path)),
  };
}

export function errorTest({ clip, window, message }: ErrorClip, context: ClipContext): Test {
  return {
    ...testOf(clip, 'error', window, context),
    reason: 'analyze_error',
    explanation: message ?? 'The clip was recorded but not graded.',
    artifacts: [videoOf(clip, context)],
  };
}
