import type { RunDocument } from '../ledger/index.js';
import {
  type Attributes,
  type Check,
  isOverruled,
  passRatioOf,
  type Score,
  type Step,
  type Test,
} from '../model/index.js';
import { GEN_AI } from './gen-ai.js';
import { setAttribute, setSeconds, type Span } from './span.js';

function addEvent(
  span: Span,
  name: string,
  values: Record<string, Attributes[string] | undefined>,
  time = span.endTime,
): void {
  const attributes: Attributes = {};
  for (const [key, value] of Object.entries(values)) setAttribute(attributes, key, value);
  (span.events ??= []).push({ name, time, attributes });
}

function addScore(span: Span, { name, value, label, explanation }: Score): void {
  addEvent(span, GEN_AI.evaluationEvent, {
    [GEN_AI.evaluationName]: name,
    [GEN_AI.scoreValue]: value,
    [GEN_AI.scoreLabel]: label,
    [GEN_AI.evaluationExplanation]: explanation,
  });
}

function addJudgements(span: Span, { checks, scores }: { checks?: Check[]; scores?: Score[] }): void {
  for (const check of checks ?? []) {
    addEvent(span, 'testrun.check', {
      'testrun.check.name': check.name,
      'testrun.check.type': check.type,
      'testrun.check.priority': check.priority ?? 'normal',
      'testrun.check.unplaced': check.unplaced,
      'testrun.outcome': check.outcome,
      'testrun.explanation': check.explanation,
    });
  }
  for (const score of scores ?? []) addScore(span, score);
}

export function describeTestEvaluation(span: Span, test: Test): void {
  const { attributes } = span;
  setAttribute(attributes, 'testrun.test.model', test.model);
  setAttribute(attributes, 'testrun.test.configuration', test.configuration);
  setAttribute(attributes, 'testrun.test.expected_outcome', test.expectedOutcome);
  setAttribute(attributes, 'testrun.test.turns', test.turns);
  setAttribute(attributes, 'testrun.test.datasets', test.datasets);
  setAttribute(attributes, 'testrun.test.category', test.category);
  setAttribute(attributes, 'testrun.test.regression', test.regression);
  setAttribute(attributes, GEN_AI.agentName, test.agent?.name);
  setAttribute(attributes, GEN_AI.agentVersion, test.agent?.version);
  addJudgements(span, test);
}

export function describeStepEvaluation(span: Span, step: Step): void {
  const { attributes } = span;
  setSeconds(attributes, 'testrun.step.waited_seconds', step.waitedMs);
  setAttribute(attributes, 'testrun.step.prompt', step.prompt);
  setAttribute(attributes, 'testrun.step.reply', step.reply);
  setAttribute(attributes, 'testrun.claim.outcome', step.claim?.outcome);
  setAttribute(attributes, 'testrun.claim.explanation', step.claim?.explanation);
  if (step.judge) {
    attributes['testrun.judge.verdict'] = step.judge.verdict;
    attributes['testrun.claim.overruled'] = isOverruled(step);
    setAttribute(attributes, 'testrun.judge.explanation', step.judge.explanation);
  }
  addJudgements(span, step);
}

export function describeRunEvaluation(span: Span, { benchmark, summary }: RunDocument): void {
  if (!benchmark) return;
  const { attributes } = span;
  attributes['testrun.benchmark.name'] = benchmark.name;
  setAttribute(attributes, 'testrun.benchmark.suite', benchmark.suite);
  setAttribute(attributes, 'testrun.benchmark.environment', benchmark.environment);
  setAttribute(attributes, 'testrun.benchmark.instance', benchmark.instance);
  setAttribute(attributes, 'testrun.benchmark.read_only', benchmark.readOnly);
  // A continuation has no summary, and must not repeat what happened to the run.
  if (!summary) return;
  setAttribute(attributes, 'testrun.benchmark.score', passRatioOf(summary.tests));
  for (const check of benchmark.healthChecks ?? []) {
    const values = {
      'testrun.check.type': check.type,
      'testrun.outcome': check.outcome,
      'testrun.attempts': check.attempts,
      'testrun.explanation': check.explanation,
      'testrun.time.estimated': check.time === undefined || undefined,
    };
    addEvent(span, 'testrun.health_check', values, check.time ?? span.startTime);
  }
}
