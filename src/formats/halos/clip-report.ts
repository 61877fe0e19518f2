import {
  BA_EVENTS,
  type BaEvent,
  type ClipVerdict,
  MUTE_DIRECTIONS,
  type MuteDirection,
  UnreadableError,
} from '../../model/index.js';
import { asTime } from '../support/values.js';
import { type Detections, readDetections, readRoiExits, type RoiExit } from './clip-detections.js';
import { type ClipPerception, readClipPerception } from './clip-perception.js';
import { figureReader, numberIn, recordOf } from './figures.js';
import { Markdown } from './markdown.js';

/** Epoch milliseconds. */
export interface Window {
  start: number;
  end: number;
}

/** `at` is in seconds of clip time, here and below. */
export interface Mismatch {
  at: number;
  until: number;
  direction: 'over_mute' | 'under_mute';
}

export interface MissedInterval {
  at: number;
  seconds: number;
  direction: string;
}

export type GradedVerdict = Exclude<ClipVerdict, 'error'>;

export interface ClipReport extends Window {
  verdict: GradedVerdict;
  figures: ReturnType<typeof readFigures>;
  forkliftSide?: string;
  isGroundTruthFrozen: boolean;
  /** The oldest reporter looks at neither the Safety Core's feed nor frozen ground truth. */
  checksRig: boolean;
  linksOldVideoFolder: boolean;
  neverReacted: Record<MuteDirection, boolean>;
  mismatches: Mismatch[];
  missedIntervals?: MissedInterval[];
  detections: Record<BaEvent, Detections>;
  roiExits: RoiExit[];
  perception?: ClipPerception;
}

export interface GradedClip extends ClipReport {
  name: string;
}

const VERDICTS: Record<string, GradedVerdict> = { PASS: 'pass', NEAR: 'near', FAIL: 'fail' };

const readFigures = figureReader(
  'Verdict: … match {match_ratio}%',
  '- Duration: {graded_seconds}s · rows: {frames} · sample rate: {sample_rate_hertz} Hz',
  '- any character in ROI: {ground_truth.person_in_roi_ratio}%',
  '- any character in trailer…: {ground_truth.person_in_trailer_ratio}%',
  '- forklift in trailer…: {ground_truth.forklift_in_trailer_ratio}%',
  '- expected MUTE…: {ground_truth.expected_mute_ratio}%',
  '- …PSF feed coverage: {observed.feed_coverage_ratio}%',
  '- actual MUTE: {observed.mute_ratio}%',
  '- UNMUTE+Alarm command: {observed.alarm_command_ratio}%',
  '- No-Op command: {observed.no_op_command_ratio}%',
  '- raw match rate…: {raw_match_ratio}%',
  '- not scored: {not_scored.edge_frames} frames … within {not_scored.edge_band_meters} m of the ROI edge, {not_scored.settle_frames} frames within {not_scored.settle_seconds} s',
  '- mismatched …frames: {mismatched_frames}',
  '- over-mute (…): {over_mute_frames} frames ({over_mute_ratio}%)',
  '- under-mute (…): {under_mute_frames} frames ({under_mute_ratio}%)',
  '- UNMUTE lag …: median {unmute.lag_median_seconds} ms · p95 {unmute.lag_p95_seconds} ms · max {unmute.lag_max_seconds} ms (n={unmute.transitions})',
  '- MUTE lag …: median {mute.lag_median_seconds} ms · p95 {mute.lag_p95_seconds} ms · max {mute.lag_max_seconds} ms (n={mute.transitions})',
  '- not timed: {untimed_intervals}',
  '- total events: {ba.events}',
  '- ROI … Person: {ba.roi.raw_events} raw / {ba.roi.deduplicated_events} deduped',
  '- TW … Forklift: {ba.tw.events} (Right={ba.tw.right_events}, Left={ba.tw.left_events}, no-direction={ba.tw.undirected_events})',
  '- trailing fire: median {ba.roi.trailing_median_seconds} ms · max {ba.roi.trailing_max_seconds} ms',
);

function readMismatches(report: Markdown): Mismatch[] {
  return (report.section('Mismatch windows').table('direction') ?? []).flatMap((row) => {
    const [at, until] = [numberIn(row.start), numberIn(row.end)];
    const kind = /^(over|under)-mute/.exec(row.direction ?? '')?.[1];
    if (at === undefined || until === undefined || until < at || !kind) return [];
    return [{ at, until, direction: kind === 'over' ? 'over_mute' : 'under_mute' }];
  });
}

function readMissedIntervals(report: Markdown): MissedInterval[] | undefined {
  const [list] = report.find(/^- missed expected-state intervals[^:]*: (.*)/) ?? [];
  if (list === undefined) return undefined;
  return Array.from(
    list.matchAll(/(MUTE|UNMUTE) at (\d+(?:\.\d+)?)s for (\d+(?:\.\d+)?)s/g),
    ([, state = '', at, seconds]) => ({
      at: Number(at),
      seconds: Number(seconds),
      direction: state.toLowerCase(),
    }),
  );
}

/** Throws `UnreadableError` for a report that ends before its last section of Phase 1 does. */
export function parseClipReport(text: string): ClipReport {
  const report = Markdown.parse(text);
  if (report.isEmpty) throw new UnreadableError('empty', 'the clip report is empty');
  const detections = recordOf(BA_EVENTS, (event) => readDetections(report, event));
  if (!detections.tw_out.isWhole) {
    throw new UnreadableError('truncated', 'the clip report ends before its "TW OUT" section is complete');
  }
  const verdict = VERDICTS[report.find(/^Verdict: .*?\b(PASS|NEAR|FAIL)\b/)?.[0] ?? ''];
  if (!verdict) throw new UnreadableError('invalid', 'the clip report has no "Verdict" line');
  const [start, end] = report.find(/^- Window: (.+?) → (.+)/)?.map(asTime) ?? [];
  if (start === undefined || end === undefined || end < start) {
    throw new UnreadableError('invalid', 'the clip report has no "Window" line with a start and an end');
  }
  return {
    start,
    end,
    verdict,
    figures: readFigures(report),
    forkliftSide: report.find(/^- Run: .* forklift_side: (\w+)/)?.[0],
    isGroundTruthFrozen: report.has(/^- \W*GT_FROZEN/),
    checksRig: !report.has(/^- forklift in trailer \(x ?>/),
    linksOldVideoFolder: report.has(/^- Video: .*videos\/scenes\//),
    neverReacted: recordOf(MUTE_DIRECTIONS, (direction) =>
      report.has(new RegExp(`^- ${direction.toUpperCase()} lag[^:]*: ∞`)),
    ),
    mismatches: readMismatches(report),
    missedIntervals: readMissedIntervals(report),
    detections,
    roiExits: readRoiExits(report),
    perception: readClipPerception(report),
  };
}
