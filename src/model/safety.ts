import * as z from 'zod';
import { countSchema } from './fields.js';

export const CLIP_VERDICTS = ['pass', 'near', 'fail', 'error'] as const;
/** The two decisions of the safety system: to silence the alarm, and to sound it. */
export const MUTE_DIRECTIONS = ['mute', 'unmute'] as const;
/** What behaviour analytics (BA) should report: a person enters the work zone, a forklift crosses a tripwire. */
export const BA_EVENTS = ['roi', 'tw_in', 'tw_out'] as const;
export const OBJECT_CLASSES = ['person', 'forklift'] as const;
export const VALIDITY_BANNERS = [
  'perception_likely_dead',
  'ba_event_mismatch',
  'psf_feed_dead',
  'psf_feed_gaps',
  'gt_frozen',
  'analyze_errors',
] as const;

const ratio = z.number().min(0).max(1).optional();
const count = countSchema.optional();
const magnitude = z.number().min(0).optional();
const scenarioName = z.string().describe('The name that stays the same from sweep to sweep.');

export const clipSchema = z.object({ scenario: scenarioName, verdict: z.enum(CLIP_VERDICTS) });

const directionSchema = z.object({
  correctRatio: ratio.describe('Of the frames that called for this state, the share that had it.'),
  frames: count.describe('The frames behind correctRatio.'),
  targeted: z.boolean().optional().describe('False where the scenario was not designed to test it.'),
  worstLagSeconds: magnitude.describe('Among the clips that reacted.'),
  neverReactedClips: count,
});

const detectionSchema = z.object({
  detected: countSchema,
  total: countSchema,
  delayMedianSeconds: z.number().optional().describe('Negative where the detection came early.'),
  delayP95Seconds: z.number().optional(),
});

const objectClassSchema = z.object({
  detectFailRatio: ratio,
  trackingLossRatio: ratio,
  precision: ratio,
  recall: ratio,
  f1: ratio,
  positionMedianMeters: magnitude,
  positionP95Meters: magnitude.describe('That of the worst clip.'),
  idSwitches: count,
  splitFramesRatio: ratio.describe('Frames in which an object of the class had two tracks.'),
  maxTrackIds: count.describe('The most track ids that the class had in one clip.'),
  boundaryRecall: ratio.describe('Recall around the trailer boundary.'),
  boundaryFrames: count.describe('The frames behind boundaryRecall.'),
});

const perceptionSchema = z.object({
  classes: z.partialRecord(z.enum(OBJECT_CLASSES), objectClassSchema),
  splitFramesRatio: ratio.describe('Frames in which one object had two tracks, over all classes.'),
  degenerateCoverageClips: count.describe('Clips whose detections cover too little ground to judge recall.'),
});

export const scenarioSchema = z.object({
  name: scenarioName,
  scoring: z
    .enum(['scored_frames', 'all_frames'])
    .optional()
    .describe('Which frames count towards match. Figures of the two kinds cannot be compared.'),
  trusted: z.boolean().optional().describe('False where a fault of the rig voids the verdicts.'),
  banners: z.partialRecord(z.enum(VALIDITY_BANNERS), z.boolean()).optional(),
  counterDrift: z.boolean().optional().describe('Shows the signature of the known counter drift.'),
  clips: z.record(z.enum(CLIP_VERDICTS), countSchema).optional(),
  matchMeanRatio: ratio,
  matchMedianRatio: ratio,
  matchMinRatio: ratio,
  rawMatchMeanRatio: ratio,
  mute: directionSchema.optional(),
  unmute: directionSchema.optional(),
  overMuteFrames: count.describe('The alarm was silent when it should have sounded.'),
  underMuteFrames: count.describe('The alarm sounded when it should have been silent.'),
  missedIntervals: count,
  detections: z.partialRecord(z.enum(BA_EVENTS), detectionSchema).optional(),
  roiTrailingMedianSeconds: magnitude,
  roiTrailingMaxSeconds: magnitude,
  perception: perceptionSchema.optional().describe('Only for a run with 3D detections.'),
});

export type ClipVerdict = (typeof CLIP_VERDICTS)[number];
export type MuteDirection = (typeof MUTE_DIRECTIONS)[number];
export type BaEvent = (typeof BA_EVENTS)[number];
export type ObjectClass = (typeof OBJECT_CLASSES)[number];
export type ValidityBanner = (typeof VALIDITY_BANNERS)[number];
export type DirectionFigures = z.infer<typeof directionSchema>;
export type DetectionFigures = z.infer<typeof detectionSchema>;
export type ClassFigures = z.infer<typeof objectClassSchema>;
export type Perception = z.infer<typeof perceptionSchema>;
export type Scenario = z.infer<typeof scenarioSchema>;
