import type { RunRecord } from '../../ledger/index.js';
import {
  didRun,
  isFailure,
  isOverruled,
  type Outcome,
  type ResultNode,
  type Step,
  type Test,
} from '../../model/index.js';
import type { Increments } from '../increments.js';
import { UNSPECIFIED } from '../metric.js';
import { RUNS } from '../results/catalogue.js';
import { NO_LABELS, type Tally } from '../tally.js';
import { EVALUATION } from './catalogue.js';

/** A guardrail that crashed or never ran decided nothing. */
const GUARDRAIL_RESULTS: Partial<Record<Outcome, string>> = {
  passed: 'allowed',
  blocked: 'blocked',
  failed: 'blocked',
};

function countConfiguration(increments: Increments, test: Test, steps: readonly Step[]): void {
  if (test.model === undefined && test.configuration === undefined) return;
  const labels = [test.model ?? UNSPECIFIED, test.configuration ?? UNSPECIFIED];
  increments.add(EVALUATION.tests, [...labels, test.outcome], 1);
  if (test.group !== undefined)
    increments.add(EVALUATION.groupTests, [...labels, test.group, test.outcome], 1);
  if (isFailure(test.outcome))
    increments.add(EVALUATION.failures, [...labels, test.reason ?? UNSPECIFIED], 1);
  for (const step of steps) {
    if (step.durationMs === undefined || !didRun(step)) continue;
    increments.add(EVALUATION.steps, labels, 1);
    increments.add(EVALUATION.stepSeconds, labels, step.durationMs / 1000);
  }
}

function countProperties(
  increments: Increments,
  { outcome, regression, agent, category, datasets, turns }: Test,
): void {
  if (regression) increments.add(EVALUATION.regressionTests, [outcome], 1);
  if (agent) increments.add(EVALUATION.agentTests, [agent.name, agent.version ?? UNSPECIFIED, outcome], 1);
  if (category !== undefined) increments.add(EVALUATION.categoryTests, [category, outcome], 1);
  for (const dataset of new Set(datasets)) increments.add(EVALUATION.datasetTests, [dataset, outcome], 1);
  if (outcome !== 'skipped') increments.add(EVALUATION.turns, NO_LABELS, turns);
}

function countEvents(increments: Increments | Tally, { events }: ResultNode): void {
  for (const { name, kind } of events ?? [])
    increments.add(EVALUATION.events, [name, kind ?? UNSPECIFIED], 1);
}

function countContents(increments: Increments, holder: Test | Step): void {
  countEvents(increments, holder);
  for (const { type, priority, outcome, unplaced } of holder.checks ?? []) {
    if (outcome === 'skipped') continue;
    increments.add(EVALUATION.checks, [type, priority ?? 'normal', outcome], 1);
    increments.add(EVALUATION.unplacedChecks, NO_LABELS, unplaced ? 1 : 0);
  }
  for (const action of holder.actions ?? []) {
    countEvents(increments, action);
    for (const call of action.toolCalls ?? []) countEvents(increments, call);
    const result = action.type === 'guardrail' ? GUARDRAIL_RESULTS[action.outcome ?? 'passed'] : undefined;
    if (result) increments.add(EVALUATION.guardrails, [result], 1);
  }
}

/** `steps` are all of the test's, nested ones included. */
export function countEvaluation(increments: Increments, test: Test, steps: readonly Step[]): void {
  countConfiguration(increments, test, steps);
  countProperties(increments, test);
  countContents(increments, test);
  for (const step of steps) {
    countContents(increments, step);
    if (step.waitedMs !== undefined) increments.add(EVALUATION.checkWait, NO_LABELS, step.waitedMs / 1000);
    if (!step.judge) continue;
    increments.add(EVALUATION.verdicts, [step.judge.verdict], 1);
    increments.add(EVALUATION.overruled, NO_LABELS, isOverruled(step) ? 1 : 0);
  }
}

export function countRunEvaluation(tally: Tally, { header, outcome }: RunRecord): void {
  countEvents(tally, header);
  if (!header.benchmark) return;
  const { name, environment = UNSPECIFIED, instance = UNSPECIFIED, healthChecks = [] } = header.benchmark;
  tally.add(RUNS.stoppedEarly, [UNSPECIFIED], 0);
  tally.add(EVALUATION.benchmarkRuns, [name, environment, instance, outcome ?? 'incomplete'], 1);
  for (const check of healthChecks) tally.add(EVALUATION.healthChecks, [check.type, check.outcome], 1);
}
