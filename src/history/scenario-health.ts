import * as z from 'zod';
import {
  type BaEvent,
  countSchema,
  type DirectionFigures,
  type MuteDirection,
  ratioOf,
  type Scenario,
  VALIDITY_BANNERS,
} from '../model/index.js';
import { THRESHOLDS, type Thresholds } from './thresholds.js';

/** PASS clips as a share of graded clips. A dead rig can pass them all, so an untrusted run has none. */
export function clipPassRatioOf({ clips, trusted }: Scenario): number | undefined {
  return trusted === false ? undefined : clips && ratioOf(clips.pass, clips.pass + clips.near + clips.fail);
}

export function detectionRatioOf({ detections }: Scenario, event: BaEvent): number | undefined {
  return ratioOf(detections?.[event]?.detected ?? 0, detections?.[event]?.total ?? 0);
}

/** A ratio over no frames says nothing. */
export function directionOf(scenario: Scenario, direction: MuteDirection): DirectionFigures {
  const figures = scenario[direction] ?? {};
  return figures.frames === 0 ? { ...figures, correctRatio: undefined, frames: undefined } : figures;
}

interface FigureValue extends Pick<DirectionFigures, 'frames' | 'neverReactedClips' | 'targeted'> {
  value: number | undefined;
}

interface FigureSource {
  read: (scenario: Scenario) => FigureValue;
  healthy: { min?: number; max?: number };
}

function plain(valueOf: (scenario: Scenario) => number | undefined): FigureSource['read'] {
  return (scenario) => ({ value: valueOf(scenario) });
}

function correctRatio(direction: MuteDirection): FigureSource['read'] {
  return (scenario) => {
    const { correctRatio: value, frames, targeted } = directionOf(scenario, direction);
    return { value, frames, targeted };
  };
}

function worstLag(direction: MuteDirection): FigureSource['read'] {
  return (scenario) => {
    const { worstLagSeconds: value, neverReactedClips, targeted } = directionOf(scenario, direction);
    return { value, neverReactedClips, targeted };
  };
}

/** The healthy ranges that the Halos guide to its reports gives. */
const FIGURES = {
  passRatio: { read: plain(clipPassRatioOf), healthy: { min: THRESHOLDS.clip_pass_ratio } },
  matchMeanRatio: { read: plain((each) => each.matchMeanRatio), healthy: { min: THRESHOLDS.match_mean } },
  matchMedianRatio: {
    read: plain((each) => each.matchMedianRatio),
    healthy: { min: THRESHOLDS.match_median },
  },
  unmuteCorrectRatio: { read: correctRatio('unmute'), healthy: { min: THRESHOLDS.unmute_correct } },
  muteCorrectRatio: { read: correctRatio('mute'), healthy: { min: THRESHOLDS.mute_correct } },
  unmuteWorstLagSeconds: { read: worstLag('unmute'), healthy: { max: THRESHOLDS.unmute_lag_seconds } },
  muteWorstLagSeconds: { read: worstLag('mute'), healthy: { max: THRESHOLDS.mute_lag_seconds } },
  missedIntervals: {
    read: plain((each) => each.missedIntervals),
    healthy: { max: THRESHOLDS.missed_intervals },
  },
  roiDetectionRatio: {
    read: plain((each) => detectionRatioOf(each, 'roi')),
    healthy: { min: THRESHOLDS.roi_detection },
  },
  twInDetectionRatio: {
    read: plain((each) => detectionRatioOf(each, 'tw_in')),
    healthy: { min: THRESHOLDS.tripwire_detection },
  },
  twOutDetectionRatio: {
    read: plain((each) => detectionRatioOf(each, 'tw_out')),
    healthy: { min: THRESHOLDS.tripwire_detection },
  },
} satisfies Record<string, FigureSource>;

export type FigureName = keyof typeof FIGURES;

const FIGURE_NAMES = Object.keys(FIGURES) as FigureName[];

const figureSchema = z.object({
  name: z.enum(FIGURE_NAMES),
  value: z.number().optional(),
  healthy: z.object({ min: z.number().optional(), max: z.number().optional() }),
  status: z
    .enum(['healthy', 'unhealthy', 'never', 'untrusted', 'not_targeted', 'few_frames', 'no_data'])
    .describe(
      'Only healthy and unhealthy compare the value with its range. With never, a clip had no reaction.',
    ),
  frames: countSchema.optional().describe('The frames behind a ratio.'),
  neverReactedClips: countSchema.optional().describe('Clips that a worst lag leaves out.'),
});

export const scenarioHealthSchema = z
  .object({
    name: z.string(),
    trusted: z.boolean().optional().describe('False where a fault of the rig voids the figures.'),
    banners: z.array(z.enum(VALIDITY_BANNERS)).describe('The validity banners that are raised.'),
    counterDrift: z.boolean().optional().describe('Shows the signature of the known counter drift.'),
    scoring: z.string().optional().describe('scored_frames or all_frames, which cannot be compared.'),
    figures: z.array(figureSchema),
  })
  .meta({ id: 'ScenarioHealth' });

export type Figure = z.infer<typeof figureSchema>;
export type ScenarioHealth = z.infer<typeof scenarioHealthSchema>;

function isWithin(value: number, { min = value, max = value }: FigureSource['healthy']): boolean {
  return value >= min && value <= max;
}

/** However few frames are behind the figure. `undefined` where the run lacks it. */
export function isOutOfRange(scenario: Scenario, name: FigureName): boolean | undefined {
  const { read, healthy }: FigureSource = FIGURES[name];
  const { value } = read(scenario);
  return value === undefined ? undefined : !isWithin(value, healthy);
}

function judgeFigure(scenario: Scenario, name: FigureName): Figure {
  const { read, healthy }: FigureSource = FIGURES[name];
  const { value, frames, neverReactedClips, targeted } = read(scenario);
  const statusOf = (): Figure['status'] => {
    if (scenario.trusted === false) return 'untrusted';
    // As in the alerts, a missing alarm counts even where the scenario was not designed to test it.
    if (targeted === false && !name.startsWith('unmute')) return 'not_targeted';
    if (neverReactedClips) return 'never';
    if (value === undefined) return 'no_data';
    if (frames !== undefined && frames < THRESHOLDS.few_frames) return 'few_frames';
    return isWithin(value, healthy) ? 'healthy' : 'unhealthy';
  };
  return { name, value, healthy, status: statusOf(), frames, neverReactedClips };
}

/** One run of a scenario against its healthy ranges. */
export function judgeScenario(scenario: Scenario): ScenarioHealth {
  const { name, trusted, counterDrift, scoring, banners } = scenario;
  return {
    ...{ name, trusted, counterDrift, scoring },
    banners: VALIDITY_BANNERS.filter((banner) => banners?.[banner]),
    figures: FIGURE_NAMES.map((figure) => judgeFigure(scenario, figure)),
  };
}

export const CRITICAL_ALERTS = ['TestrunUnmuteIncorrect', 'TestrunUnmuteSlow', 'TestrunUnmuteNever'] as const;
export type CriticalAlert = (typeof CRITICAL_ALERTS)[number];

/** The critical rules of config/prometheus/safety.rules.yml. They hold even where unmuting was not targeted. */
export function criticalAlertsOf(
  scenario: Scenario,
  limits: Pick<Thresholds, 'unmute_correct' | 'unmute_lag_seconds' | 'few_frames'> = THRESHOLDS,
): CriticalAlert[] {
  if (scenario.trusted === false) return [];
  const { correctRatio = 1, frames = Infinity, ...reaction } = directionOf(scenario, 'unmute');
  const fires: Record<CriticalAlert, boolean> = {
    TestrunUnmuteIncorrect: correctRatio < limits.unmute_correct && frames >= limits.few_frames,
    TestrunUnmuteSlow: (reaction.worstLagSeconds ?? 0) > limits.unmute_lag_seconds,
    TestrunUnmuteNever: (reaction.neverReactedClips ?? 0) > 0,
  };
  return CRITICAL_ALERTS.filter((alert) => fires[alert]);
}
