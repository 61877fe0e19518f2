/** What each safety alert looks at: whether a run is outside the healthy range, and how much each clip adds to that. */
import type { BaEvent, MuteDirection, Scenario, Test } from '../../model/index.js';
import { type FigureName, isOutOfRange } from '../scenario-health.js';

export interface ScenarioCheck {
  /** `undefined` where the run does not tell. */
  isUnhealthy(scenario: Scenario): boolean | undefined;
  /** Higher for a worse clip, and not above 0 for one that plays no part. */
  blame(clip: Test): number;
}

function figureOf({ attributes }: Test, name: string): number {
  return Number(attributes?.[`testrun.clip.${name}`] ?? NaN);
}

function check(figure: FigureName, blame: ScenarioCheck['blame']): ScenarioCheck {
  return { isUnhealthy: (scenario) => isOutOfRange(scenario, figure), blame };
}

const by = (name: string) => (clip: Test) => figureOf(clip, name);
const mismatch = (clip: Test): number => 1 - figureOf(clip, 'match_ratio');
const undetected = (event: BaEvent) => (clip: Test) =>
  figureOf(clip, `ba.${event}.total`) - figureOf(clip, `ba.${event}.detected`);

function never(direction: MuteDirection, wrongFrames: string): ScenarioCheck {
  return {
    isUnhealthy: (scenario) => {
      const { neverReactedClips, frames } = scenario[direction] ?? {};
      return neverReactedClips ? true : frames ? false : undefined;
    },
    blame: (clip) => figureOf(clip, `${direction}.never_reacted`) * (1 + (figureOf(clip, wrongFrames) || 0)),
  };
}

/** A needless alarm is no fault in a scenario that was not designed to test silence. A missing one always is. */
function ifMuteIsTargeted(inner: ScenarioCheck): ScenarioCheck {
  return {
    ...inner,
    isUnhealthy: (scenario) => (scenario.mute?.targeted === false ? undefined : inner.isUnhealthy(scenario)),
  };
}

export const SCENARIO_CHECKS = {
  unmute_correct: check('unmuteCorrectRatio', by('over_mute_frames')),
  unmute_lag: check('unmuteWorstLagSeconds', by('unmute.lag_max_seconds')),
  unmute_never: never('unmute', 'over_mute_frames'),
  mute_correct: ifMuteIsTargeted(check('muteCorrectRatio', by('under_mute_frames'))),
  mute_lag: ifMuteIsTargeted(check('muteWorstLagSeconds', by('mute.lag_max_seconds'))),
  mute_never: ifMuteIsTargeted(never('mute', 'under_mute_frames')),
  match_mean: check('matchMeanRatio', mismatch),
  match_median: check('matchMedianRatio', mismatch),
  pass_ratio: check('passRatio', (clip) => (clip.outcome === 'passed' ? 0 : mismatch(clip))),
  missed_intervals: check('missedIntervals', by('missed_intervals')),
  roi_detection: check('roiDetectionRatio', undetected('roi')),
  tw_in_detection: check('twInDetectionRatio', undetected('tw_in')),
  tw_out_detection: check('twOutDetectionRatio', undetected('tw_out')),
} satisfies Record<string, ScenarioCheck>;

export type ScenarioCheckName = keyof typeof SCENARIO_CHECKS;

export const SCENARIO_CHECK_NAMES = Object.keys(SCENARIO_CHECKS) as ScenarioCheckName[];
