import { counted } from '../words.js';
import { concluded, FAILURE_STATUSES, type GateFinding, gateFindingOf, type GateAnswer } from './answer.js';
import { Baseline, type BaselineSource, type Candidate } from './baseline.js';
import { type CaseSettings, gateCases, type GatedCase } from './cases.js';
import { type GateRules, type RuleName, withDefaults } from './rules.js';
import { percentOf, type RuleFinding, runFindingsOf } from './run-findings.js';
import { type ScoreDrop, scoreDropsOf } from './score-drops.js';

export interface GateSettings extends CaseSettings {
  rules: GateRules;
  /** How many of a case's last runs decide its state. */
  window: number;
}

const CASE_RULES: [RuleName, (count: number) => string, (each: GatedCase) => boolean][] = [
  ['new_failure', (count) => counted(count, 'new failure'), ({ failure }) => failure?.status === 'new'],
  ['known_failure', (count) => counted(count, 'known failure'), ({ failure }) => failure?.status === 'known'],
  ['flaky_failure', (count) => counted(count, 'flaky test'), ({ failure }) => failure?.status === 'flaky'],
  [
    'critical_check',
    (count) => `A critical check failed in ${counted(count, 'case')}`,
    (each) => each.failsCriticalCheck,
  ],
  ['promoted_case', (count) => `${counted(count, 'promoted case')} failed`, (each) => each.isFailedPromotion],
];

function caseFindingsOf(cases: readonly GatedCase[]): RuleFinding[] {
  return CASE_RULES.flatMap(([rule, messageOf, matches]) => {
    const names = cases.filter(matches).map(({ test }) => test.name);
    return names.length > 0 ? gateFindingOf(rule, messageOf(names.length), names) : [];
  });
}

function dropFindingOf({ name, before, after, cases }: ScoreDrop): RuleFinding {
  const message = `The score fell from ${percentOf(before)} to ${percentOf(after)} over ${counted(cases, 'case')}`;
  return gateFindingOf('score_drop', message, name === '' ? [] : [name]);
}

/** Decides whether a job with these runs goes ahead. Each run is judged by itself. Nothing may be recorded until it resolves. */
export async function judgeRuns(
  candidates: readonly Candidate[],
  source: BaselineSource | undefined,
  settings: GateSettings,
): Promise<GateAnswer> {
  const { actions, limits } = withDefaults(settings.rules);
  const casesByRun: GatedCase[][] = [];
  const ofRuns: RuleFinding[] = [];
  let hasBaseline = false;
  for (const candidate of candidates) {
    const baseline = source && (await Baseline.of(source, candidate, settings.window));
    const cases = await gateCases(candidate, baseline, settings);
    casesByRun.push(cases);
    hasBaseline ||= baseline?.exists === true;
    ofRuns.push(...runFindingsOf(candidate.run, limits));
    if (baseline && actions.score_drop !== 'allow')
      ofRuns.push(...(await scoreDropsOf(cases, baseline, limits)).map(dropFindingOf));
  }
  const cases = casesByRun.flat();
  const scenarios = candidates.flatMap(({ run }) => run.groups ?? []).filter(({ scenario }) => scenario);
  const findings = [...ofRuns, ...caseFindingsOf(cases)].flatMap((finding): GateFinding[] => {
    const action = actions[finding.rule];
    return action === 'allow' ? [] : [{ ...finding, action }];
  });
  if (cases.length + scenarios.length === 0)
    findings.push({ ...gateFindingOf('nothing_judged', 'No test passed or failed'), action: 'block' });
  const failures = cases.flatMap(({ failure }) => failure ?? []);
  const blocked = candidates
    .flatMap(({ run }) => run.tests)
    .filter(({ outcome, clip }) => outcome === 'blocked' && !clip);
  return concluded({
    failures: FAILURE_STATUSES.flatMap((status) => failures.filter((failure) => failure.status === status)),
    findings,
    judged: { cases: cases.length, scenarios: scenarios.length },
    hasBaseline,
    notes: [
      !hasBaseline &&
        failures.some(({ status }) => status === 'new') &&
        'There is no baseline, so every failure is new.',
      blocked.length > 0 && `${counted(blocked.length, 'test')} could not run, and went unjudged.`,
    ].filter((note) => note !== false),
  });
}
