import type { Metric } from '../../../src/metrics/index.js';
import { BA, DIRECTIONS, PERCEPTION, SAFETY, VERDICTS } from '../../../src/metrics/safety/catalogue.js';
import type { MuteDirection, ObjectClass } from '../../../src/model/index.js';
import { board, labelVariable } from '../parts/board.js';
import { countInBar } from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import {
  AGO,
  atLeast,
  atMost,
  COUNT,
  type Look,
  METRES,
  NONE_IS_BEST,
  NONE_IS_GOOD,
  SECONDS,
  SHARE,
  VERDICT_COLOURS,
  yesOrNo,
} from '../parts/looks.js';
import { bars, exemplarGraph, lines, type Panel, stat } from '../parts/panels.js';
import { asTime, column, howMany, runningTotal, series, sumBy, trend } from '../parts/promql.js';
import { breakdown, type Column, table } from '../parts/table.js';
import { BOTH } from './shared.js';

const CHOSEN = { scenario: '$scenario' };
const MATCH = atLeast(SHARE, LIMITS.clipMatch, LIMITS.poorClipMatch);
const CLIP_PASS_RATIO = atLeast(SHARE, LIMITS.clipPassRatio);
const CORRECT = { unmute: atLeast(SHARE, LIMITS.unmuteCorrect), mute: atLeast(SHARE, LIMITS.muteCorrect) };
const LAG = {
  unmute: atMost(SECONDS, LIMITS.unmuteLagSeconds),
  mute: atMost(SECONDS, LIMITS.muteLagSeconds),
};
const FRAMES: Look = {
  ...COUNT,
  thresholds: [
    { value: null, color: 'orange' },
    { value: LIMITS.fewFrames, color: 'text' },
  ],
};

const chosen = (metric: Metric): string => series(metric, CHOSEN);

/** The figures of a scenario that has had no trusted run say nothing of the system, so they stay out of the headlines. */
const ofTrusted = (metric: Metric): string =>
  `${chosen(metric)} and ignoring (commit, trace_id, span_id) ${chosen(VERDICTS.time)}`;

const now = [
  stat(
    'Lowest unmute correct',
    'Of the frames in which the alarm should sound, the share in which it did, in the worst trusted scenario. This is the safety-critical direction.',
    CORRECT.unmute,
    `min(${ofTrusted(DIRECTIONS.unmute.correct)})`,
  ),
  stat(
    'Worst unmute lag',
    'The longest that the alarm took to sound in a trusted scenario, where it did.',
    LAG.unmute,
    `max(${ofTrusted(DIRECTIONS.unmute.worstLag)})`,
  ),
  stat(
    'Clips that never unmuted',
    'Clips of trusted scenarios in which the alarm should have sounded and never did.',
    NONE_IS_GOOD,
    sumBy([], ofTrusted(DIRECTIONS.unmute.neverReacted)),
  ),
  stat(
    'Untrusted scenarios',
    'Scenarios with dead perception, a dead Safety Core feed, frozen ground truth or no graded clip. The figures beside this are from their last trusted runs.',
    NONE_IS_GOOD,
    howMany(`${chosen(SAFETY.trusted)} == 0`, chosen(SAFETY.trusted)),
  ),
  stat(
    'Lowest mute correct',
    'Of the frames in which the alarm should be silent, the share in which it was, in the worst trusted scenario that is designed to test it.',
    CORRECT.mute,
    `min(${ofTrusted(DIRECTIONS.mute.correct)} unless (${chosen(DIRECTIONS.mute.targeted)} == 0))`,
  ),
  stat(
    'Lowest clip pass ratio',
    'PASS clips as a share of graded clips, in the worst trusted scenario.',
    CLIP_PASS_RATIO,
    `min(${ofTrusted(SAFETY.pass)})`,
  ),
];

function figure(title: string, metric: Metric, look?: Look, picked?: Record<string, string>): Column {
  return { title, expr: column(metric, picked), look };
}

const scenarioSpans = column(SAFETY.trace, {}, CHOSEN);

/** A row for each chosen scenario that has `required`. */
function scenarioTable(title: string, description: string, columns: Column[], required?: Metric): Panel {
  const having = required ? ` and ignoring (class, trace_id, span_id) ${series(required)}` : '';
  return table(
    title,
    `${description} From each scenario's newest trusted run, if it has one. The link opens its newest run.`,
    {
      labels: ['suite', 'scenario'],
      spans: { expr: scenarioSpans + having },
      columns,
    },
  );
}

const scenarios = scenarioTable('Scenarios', 'Whether each can be trusted, and the verdicts on its clips.', [
  { title: 'Ended', expr: asTime(column(SAFETY.lastRun)), look: AGO },
  figure('Trusted', SAFETY.trusted, yesOrNo('green', 'red')),
  {
    title: 'Last trusted',
    expr: asTime(`max without (commit, trace_id, span_id) (${series(VERDICTS.time)})`),
    look: AGO,
  },
  figure('Unmute correct', DIRECTIONS.unmute.correct, CORRECT.unmute),
  figure('PASS', SAFETY.verdicts, COUNT, { verdict: 'pass' }),
  figure('NEAR', SAFETY.verdicts, NONE_IS_BEST, { verdict: 'near' }),
  figure('FAIL', SAFETY.verdicts, NONE_IS_GOOD, { verdict: 'fail' }),
  figure('Not analysed', SAFETY.verdicts, NONE_IS_BEST, { verdict: 'error' }),
  figure('Pass ratio', SAFETY.pass, CLIP_PASS_RATIO),
]).height(7);

const matches = scenarioTable('Match by scenario', 'How well the alarm matched the ground truth.', [
  figure('Mean match', SAFETY.matchMean, atLeast(SHARE, LIMITS.meanMatch)),
  figure('Median match', SAFETY.matchMedian, atLeast(SHARE, LIMITS.medianMatch)),
  figure('Worst match', SAFETY.matchMin, MATCH),
  figure('Missed intervals', SAFETY.missedIntervals),
  figure('Counter drift', SAFETY.counterDrift, yesOrNo('orange', 'text')),
]).height(7);

function directionLines(direction: MuteDirection, meaning: string, wrongFrames: Metric): Panel[][] {
  const { correct, frames, targeted, worstLag, neverReacted } = DIRECTIONS[direction];
  const name = direction === 'mute' ? 'Mute' : 'Unmute';
  return [
    scenarioTable(`${name} by scenario`, `${meaning} Few frames are weak evidence.`, [
      figure('Correct', correct, CORRECT[direction]),
      figure('Frames', frames, FRAMES),
      figure('Wrong frames', wrongFrames),
      figure('Worst lag', worstLag, LAG[direction]),
      figure('Never', neverReacted, NONE_IS_GOOD),
      figure('Designed for it', targeted, yesOrNo('text', 'text')),
    ]).height(7),
    lines(
      `${name} correct over time`,
      `${meaning} An untrusted run is drawn only until there is a trusted one.`,
      CORRECT[direction],
      [{ title: '{{suite}} {{scenario}}', expr: `min by (suite, scenario) (${trend(correct, CHOSEN)})` }],
    ),
  ].map((panel) => [panel]);
}

const TRIPWIRE = atLeast(SHARE, LIMITS.tripwireDetection);

const analytics = scenarioTable(
  'Behaviour analytics',
  'Events that were detected, and their median delay. A tripwire is expected to fire late on entry and early on exit.',
  [
    figure('ROI', BA.detection, atLeast(SHARE, LIMITS.roiDetection), { event: 'roi' }),
    figure('TW in', BA.detection, TRIPWIRE, { event: 'tw_in' }),
    figure('TW out', BA.detection, TRIPWIRE, { event: 'tw_out' }),
    figure('ROI delay', BA.delayMedian, SECONDS, { event: 'roi' }),
    figure('TW in offset', BA.delayMedian, SECONDS, { event: 'tw_in' }),
    figure('TW out offset', BA.delayMedian, SECONDS, { event: 'tw_out' }),
  ],
);

const raisedBanners = `(${chosen(SAFETY.banner)} == 1) * ignoring (banner, trace_id, span_id) group_left (trace_id, span_id) ${SAFETY.trace.name}`;

const banners = table(
  'Validity banners',
  "Warnings that a scenario's newest run raised about its own data. The link opens that run.",
  {
    labels: ['suite', 'scenario', 'banner'],
    spans: {
      expr: `${raisedBanners}\nor ignoring (banner) label_replace(${scenarioSpans}, "banner", "none", "", "")`,
    },
    columns: [],
  },
);

function perception(objectClass: ObjectClass): Panel {
  const picked = { class: objectClass };
  const boundary = figure('Boundary recall', PERCEPTION.boundaryRecall, SHARE, picked);
  return scenarioTable(
    `Perception: ${objectClass}`,
    'Only 3D runs have these. The median position is an offset of geometry; p95 is the jitter.',
    [
      figure('Not detected', PERCEPTION.detectFail, SHARE, picked),
      figure('Tracking loss', PERCEPTION.trackingLoss, SHARE, picked),
      figure('Precision', PERCEPTION.precision, SHARE, picked),
      figure('Recall', PERCEPTION.recall, SHARE, picked),
      figure('F1', PERCEPTION.f1, SHARE, picked),
      figure('Position median', PERCEPTION.positionMedian, METRES, picked),
      figure('Position p95', PERCEPTION.positionP95, METRES, picked),
      figure('Id switches', PERCEPTION.idSwitches, COUNT, picked),
      ...(objectClass === 'forklift' ? [boundary] : []),
    ],
    PERCEPTION.detectFail,
  ).height(7);
}

const clips = [
  bars(
    'Clips by verdict',
    'Clips graded in each interval.',
    COUNT,
    [
      {
        title: '{{verdict}}',
        expr: countInBar(SAFETY.clips, { by: ['verdict'], match: CHOSEN }),
      },
    ],
    { colours: VERDICT_COLOURS },
  ),
  exemplarGraph(
    'Clips so far',
    'The running total. Each dot at the foot is an exemplar, which opens the trace of a clip.',
    { title: '{{verdict}}', expr: runningTotal(SAFETY.clips, 'verdict', CHOSEN) },
    VERDICT_COLOURS,
  ),
  breakdown(
    'Clips in all runs',
    `Clips of the chosen scenarios, by verdict. ${BOTH}`,
    SAFETY.clips,
    ['verdict'],
    { match: CHOSEN },
  ),
];

export const safety = board('safety', {
  description: 'Whether the alarm sounds when it should, for each Halos scenario.',
  variables: [labelVariable('scenario', 'Scenario', series(SAFETY.clips))],
  rows: {
    'Does the alarm sound when it should?': [
      now,
      [scenarios],
      [matches],
      ...directionLines(
        'unmute',
        'Of the frames in which the alarm should sound, the share in which it did.',
        SAFETY.overMute,
      ),
    ],
    'Is it silent when it should be?': [
      ...directionLines(
        'mute',
        'Of the frames in which the alarm should be silent, the share in which it was.',
        SAFETY.underMute,
      ),
    ],
    'Can the inputs be trusted?': [[analytics], [banners], [perception('person')], [perception('forklift')]],
    'What was graded?': [clips],
  },
});
