import { SCENARIO_CHECK_NAMES } from '../../history/index.js';
import {
  BA_EVENTS,
  CLIP_VERDICTS,
  type MuteDirection,
  OBJECT_CLASSES,
  VALIDITY_BANNERS,
} from '../../model/index.js';
import { capped, closed, counter, gauge, type Label, label, type Metric, type Section } from '../metric.js';
import { SINCE } from '../trends/catalogue.js';

const VERDICT = closed('verdict', CLIP_VERDICTS);
const EVENT = closed('event', BA_EVENTS);
const CLASS = closed('class', OBJECT_CLASSES);

function scenarioGauge(name: string, help: string, ...labels: Label[]): Metric {
  return gauge(`scenario_${name}`, help, label('scenario'), ...labels);
}

export const SAFETY = {
  clips: counter('clips_total', 'Safety clips, by verdict.', capped('scenario'), VERDICT),
  lastRun: scenarioGauge('last_run_timestamp_seconds', "When the scenario's newest run ended."),
  trace: scenarioGauge(
    'trace_info',
    "Always 1. The labels give the span of the scenario's newest run.",
    label('trace_id'),
    label('span_id'),
  ),
  info: scenarioGauge(
    'info',
    'Always 1. The labels say how the run was graded. Match figures with different scoring cannot be compared.',
    closed('scoring', ['scored_frames', 'all_frames']),
    closed('mode', ['2d', '3d']),
  ),
  trusted: scenarioGauge(
    'trusted',
    '0 if perception or the Safety Core feed was dead, ground truth was frozen or no clip was graded; else 1.',
  ),
  banner: scenarioGauge(
    'banner',
    '1 if the report shows this validity banner.',
    closed('banner', VALIDITY_BANNERS),
  ),
  counterDrift: scenarioGauge(
    'drift_signature',
    '1 where the clips show the signature of the known counter drift.',
  ),
  verdicts: scenarioGauge('clips', 'Clips, by verdict.', VERDICT),
  pass: scenarioGauge('pass_ratio', 'PASS clips as a share of graded clips. Never from an untrusted run.'),
  matchMean: scenarioGauge(
    'match_mean_ratio',
    "The mean match of the clips. A clip's match is the share of frames with the alarm in the right state.",
  ),
  matchMedian: scenarioGauge('match_median_ratio', 'The median match of the clips.'),
  matchMin: scenarioGauge('match_min_ratio', 'The match of the worst clip.'),
  rawMatchMean: scenarioGauge(
    'raw_match_mean_ratio',
    'The mean match of the clips over every frame, scored or not.',
  ),
  overMute: scenarioGauge(
    'over_mute_frames',
    'Frames with the alarm silent when it should sound. This is the dangerous error.',
  ),
  underMute: scenarioGauge('under_mute_frames', 'Frames with the alarm sounding when it should be silent.'),
  missedIntervals: scenarioGauge(
    'missed_intervals',
    'Intervals in which the expected state was never reached.',
  ),
};

export const VERDICTS = {
  time: gauge(
    'safety_verdict_timestamp_seconds',
    "When the scenario's newest trusted run ended. The labels give its commit and span.",
    ...['scenario', 'commit', 'trace_id', 'span_id'].map(label),
  ),
  worstClip: gauge(
    'safety_worst_clip_rank',
    'The rank of a clip among the worst for a figure, where 1 is the worst. Lists up to three if it is unhealthy, else one.',
    label('scenario'),
    closed('scenario_figure', SCENARIO_CHECK_NAMES),
    ...['test_key', 'trace_id', 'span_id'].map(label),
    ...SINCE,
  ),
};

type DirectionMetrics = Record<'correct' | 'frames' | 'targeted' | 'worstLag' | 'neverReacted', Metric>;

function directionMetrics(direction: MuteDirection): DirectionMetrics {
  return {
    correct: scenarioGauge(
      `${direction}_correct_ratio`,
      `Of the frames in which the system should ${direction}, the share in which it did.`,
    ),
    frames: scenarioGauge(
      `${direction}_expected_frames`,
      `Scored frames in which the system should ${direction}. Under 500, the ratio is weak evidence.`,
    ),
    targeted: scenarioGauge(
      `${direction}_targeted`,
      `0 where the scenario was not designed to test ${direction}, which the report shows as n/a.`,
    ),
    worstLag: scenarioGauge(
      `${direction}_worst_lag_seconds`,
      `The longest that the system took to ${direction}, leaving out clips in which it never did.`,
    ),
    neverReacted: scenarioGauge(
      `${direction}_never_reacted_clips`,
      `Clips in which the system should have ${direction}d and never did.`,
    ),
  };
}

export const DIRECTIONS = { mute: directionMetrics('mute'), unmute: directionMetrics('unmute') };

export const BA = {
  detection: scenarioGauge(
    'ba_detection_ratio',
    'The share of ground-truth events that were detected.',
    EVENT,
  ),
  expected: scenarioGauge('ba_expected_events', 'Ground-truth events.', EVENT),
  detected: scenarioGauge('ba_detected_events', 'Ground-truth events that were detected.', EVENT),
  delayMedian: scenarioGauge(
    'ba_delay_median_seconds',
    'Median delay of a detection. A negative delay is an early detection.',
    EVENT,
  ),
  delayP95: scenarioGauge(
    'ba_delay_p95_seconds',
    '95th percentile of the delay of a detection. Early detections count as negative.',
    EVENT,
  ),
  trailingMedian: scenarioGauge(
    'roi_trailing_median_seconds',
    'Median time for which a person was still reported after leaving the work zone.',
  ),
  trailingMax: scenarioGauge(
    'roi_trailing_max_seconds',
    'Longest time for which a person was still reported after leaving the work zone.',
  ),
};

export const PERCEPTION = {
  detectFail: scenarioGauge(
    'detect_fail_ratio',
    "The share of frames in which the object was in the sensors' coverage and was not detected.",
    CLASS,
  ),
  trackingLoss: scenarioGauge(
    'tracking_loss_ratio',
    'The share of detected frames in which the object was not on its main track.',
    CLASS,
  ),
  precision: scenarioGauge('precision_ratio', 'Detection precision.', CLASS),
  recall: scenarioGauge('recall_ratio', "Detection recall, for objects in the sensors' coverage.", CLASS),
  f1: scenarioGauge('f1_ratio', 'The harmonic mean of precision and recall.', CLASS),
  positionMedian: scenarioGauge(
    'position_median_meters',
    'Median distance from ground truth to detection.',
    CLASS,
  ),
  positionP95: scenarioGauge(
    'position_p95_meters',
    '95th percentile of the distance from ground truth to detection, in the worst clip.',
    CLASS,
  ),
  idSwitches: scenarioGauge('id_switches', 'Changes of track id, summed over the clips.', CLASS),
  maxTrackIds: scenarioGauge('max_track_ids', 'The most track ids that the class had in one clip.', CLASS),
  boundaryRecall: scenarioGauge(
    'boundary_recall_ratio',
    'Recall around the trailer boundary; forklift only.',
    CLASS,
  ),
  boundaryFrames: scenarioGauge(
    'boundary_frames',
    'How many frames testrun_scenario_boundary_recall_ratio is worked out from.',
    CLASS,
  ),
  splitFrames: scenarioGauge(
    'split_frames_ratio',
    'The share of frames in which an object of either class had two tracks.',
  ),
  classSplitFrames: scenarioGauge(
    'class_split_frames_ratio',
    'The share of frames in which an object of this class had two tracks. Needs a current log of each clip in clip_logs.',
    CLASS,
  ),
  degenerateCoverage: scenarioGauge(
    'degenerate_coverage_clips',
    'Clips whose detections cover too little ground for recall to be reliable.',
  ),
};

export const SAFETY_SECTIONS: Section[] = [
  {
    title: 'Safety scenarios',
    intro:
      'These come from [Halos](formats/halos.md) reports, and that page maps each to its figure in the report. ' +
      "The time, span, trust and banners describe a scenario's newest run. " +
      'Every other `testrun_scenario_` gauge describes its newest trusted run, if it has one.',
    metrics: SAFETY,
  },
  { title: 'Safety scenarios: the newest trusted run', metrics: VERDICTS },
  { title: 'Safety scenarios: sounding the alarm', metrics: DIRECTIONS.unmute },
  { title: 'Safety scenarios: silencing the alarm', metrics: DIRECTIONS.mute },
  { title: 'Safety scenarios: behaviour analytics', metrics: BA },
  { title: 'Safety scenarios: 3D perception', metrics: PERCEPTION },
];
