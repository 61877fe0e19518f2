import { isFailure, type Run, type Scenario } from '../../model/index.js';
import { type CriticalAlert, criticalAlertsOf, judgeScenario } from '../scenario-health.js';
import type { Thresholds } from '../thresholds.js';
import { percentText } from '../words.js';
import { gateFindingOf } from './answer.js';
import type { RuleName } from './rules.js';

export type RuleFinding = ReturnType<typeof gateFindingOf<RuleName>>;

const EXPLANATION_LENGTH = 200;

export function percentOf(ratio: number): string {
  return percentText(ratio, 2);
}

function alertText(alert: CriticalAlert, { unmute = {} }: Scenario, limits: Thresholds): string {
  switch (alert) {
    case 'TestrunUnmuteIncorrect':
      return `The alarm sounded in only ${percentOf(unmute.correctRatio ?? 0)} of the frames that called for it, under ${percentOf(limits.unmute_correct)}`;
    case 'TestrunUnmuteSlow':
      return `The alarm took up to ${unmute.worstLagSeconds} s to sound, over ${limits.unmute_lag_seconds} s`;
    case 'TestrunUnmuteNever':
      return `The alarm should have sounded and never did in ${unmute.neverReactedClips} of the clips`;
  }
}

function scenarioFindings(scenario: Scenario, limits: Thresholds): RuleFinding[] {
  const { name, trusted, counterDrift, banners } = judgeScenario(scenario);
  if (trusted === false)
    return [
      gateFindingOf(
        'untrusted_scenario',
        `A scenario cannot be trusted (${banners.join(', ') || 'no clip was graded'})`,
        [name],
      ),
    ];
  const drift = counterDrift ? '; looks like the known counter drift' : '';
  return criticalAlertsOf(scenario, limits).map((alert) =>
    gateFindingOf('critical_scenario', `${alertText(alert, scenario, limits)} (${alert}${drift})`, [name]),
  );
}

/** A run's own outcome is set only for what its tests do not show, though a writer may just repeat theirs. */
function cutShortFindings({
  stoppedEarly,
  completion,
  pendingTests,
  outcome,
  explanation,
  tests,
}: Run): RuleFinding[] {
  const detail = [stoppedEarly, explanation?.slice(0, EXPLANATION_LENGTH)].filter(
    (text) => text !== undefined,
  );
  if (
    stoppedEarly !== undefined ||
    completion === 'partial' ||
    pendingTests?.length ||
    outcome === 'incomplete'
  )
    return [gateFindingOf('cut_short', 'The run was cut short', detail)];
  const repeatsTests =
    outcome === 'failed' && explanation === undefined && tests.some((test) => isFailure(test.outcome));
  return outcome && (isFailure(outcome) || outcome === 'blocked') && !repeatsTests
    ? [gateFindingOf('cut_short', 'The run failed outside its tests', detail)]
    : [];
}

/** What is wrong with a run, whatever its baseline. */
export function runFindingsOf(run: Run, limits: Thresholds): RuleFinding[] {
  const scenarios = (run.groups ?? []).flatMap(({ scenario }) => scenario ?? []);
  return [...cutShortFindings(run), ...scenarios.flatMap((scenario) => scenarioFindings(scenario, limits))];
}
