/** What the safety alerts say of one scenario. */
import type { BaEvent, MuteDirection, Scenario } from '../../model/index.js';
import type { AlertFinding, Severity } from '../alert-finding.js';
import { clipPassRatioOf, detectionRatioOf } from '../scenario-health.js';
import { THRESHOLDS } from '../thresholds.js';
import { counted, percentText } from '../words.js';
import type { ScenarioCheckName } from './scenario-checks.js';
import type { ScenarioReport } from './scenario-reports.js';

type AlertText = [alert: string, severity: Severity, words: string];

const percent = (ratio = 0): string => percentText(ratio, 2);
const lag = (scenario: Scenario, direction: MuteDirection): string =>
  `${Number((scenario[direction]?.worstLagSeconds ?? 0).toFixed(3))} s`;
const never = (scenario: Scenario, direction: MuteDirection): string =>
  counted(scenario[direction]?.neverReactedClips ?? 0, 'clip');

function hasFewFrames(scenario: Scenario, direction: MuteDirection): boolean {
  return (scenario[direction]?.frames ?? Infinity) < THRESHOLDS.few_frames;
}

function undetected(event: BaEvent, name: string): (scenario: Scenario) => AlertText {
  return (each) => [
    'TestrunEventDetectionLow',
    'warning',
    `only ${percent(detectionRatioOf(each, event))} of ${name} events were detected`,
  ];
}

const ALERT_TEXTS: Record<ScenarioCheckName, (scenario: Scenario) => AlertText> = {
  unmute_correct: (each) => [
    'TestrunUnmuteIncorrect',
    hasFewFrames(each, 'unmute') ? 'warning' : 'critical',
    `the alarm sounded in only ${percent(each.unmute?.correctRatio)} of the frames that called for it`,
  ],
  unmute_lag: (each) => [
    'TestrunUnmuteSlow',
    'critical',
    `the alarm took up to ${lag(each, 'unmute')} to sound`,
  ],
  unmute_never: (each) => [
    'TestrunUnmuteNever',
    'critical',
    `the alarm never sounded in ${never(each, 'unmute')}`,
  ],
  mute_correct: (each) => [
    'TestrunMuteIncorrect',
    hasFewFrames(each, 'mute') ? 'info' : 'warning',
    `the alarm was silent in only ${percent(each.mute?.correctRatio)} of the frames that called for silence`,
  ],
  mute_lag: (each) => [
    'TestrunMuteSlow',
    'warning',
    `the alarm took up to ${lag(each, 'mute')} to fall silent`,
  ],
  mute_never: (each) => [
    'TestrunMuteNever',
    'warning',
    `the alarm never fell silent in ${never(each, 'mute')}`,
  ],
  match_mean: (each) => [
    'TestrunMatchMeanLow',
    'warning',
    `the mean match is ${percent(each.matchMeanRatio)}`,
  ],
  match_median: (each) => [
    'TestrunMatchMedianLow',
    'warning',
    `the median match is ${percent(each.matchMedianRatio)}`,
  ],
  pass_ratio: (each) => [
    'TestrunClipPassRatioLow',
    'warning',
    `only ${percent(clipPassRatioOf(each))} of clips pass`,
  ],
  missed_intervals: (each) => [
    'TestrunMissedIntervals',
    'info',
    `the expected state was never reached in ${counted(each.missedIntervals ?? 0, 'interval')}`,
  ],
  roi_detection: undetected('roi', 'ROI'),
  tw_in_detection: undetected('tw_in', 'TW IN'),
  tw_out_detection: undetected('tw_out', 'TW OUT'),
};

function validityOf({ trusted, banners = {} }: Scenario): AlertText | undefined {
  const raised = Object.entries(banners)
    .flatMap(([banner, isRaised]) => (isRaised ? banner.replaceAll('_', ' ') : []))
    .join(', ');
  if (trusted === false)
    return [
      'TestrunScenarioUntrusted',
      'warning',
      `the newest run cannot be trusted: ${raised || 'no clip was graded'}`,
    ];
  return raised
    ? ['TestrunScenarioDegraded', 'info', `the verdicts stand, but the report warns of ${raised}`]
    : undefined;
}

/** The rig is judged by the newest run, and the figures by the newest that can be trusted. */
export function scenarioFindingsOf({ newest, verdict }: ScenarioReport): AlertFinding[] {
  const { scenario } = newest.group;
  if (!scenario) return [];
  const findingOf = ([alert, severity, words]: AlertText): AlertFinding => ({
    ...{ alert, severity, scenario: scenario.name },
    message: `In scenario ${scenario.name}, ${words}.`,
  });
  const validity = validityOf(scenario);
  const judged = verdict?.stored.group.scenario;
  const figures = (verdict?.findings ?? []).flatMap(({ check, since, worstClips }) =>
    since && judged
      ? { ...findingOf(ALERT_TEXTS[check](judged)), testKey: worstClips[0]?.key, runKey: verdict.run.key }
      : [],
  );
  return [...(validity ? [findingOf(validity)] : []), ...figures];
}
