import { countCacheStep, emptyCacheCounts } from '../../history/index.js';
import type { RunRecord } from '../../ledger/index.js';
import {
  type Action,
  allSteps,
  cacheStatusOf,
  CUT_SHORT,
  didRun,
  type Step,
  type Test,
  type TreeNode,
} from '../../model/index.js';
import { countEvaluation, countRunEvaluation } from '../evaluation/count.js';
import type { Increments, SpanOfTest } from '../increments.js';
import { seconds, UNSPECIFIED } from '../metric.js';
import { SAFETY } from '../safety/catalogue.js';
import { NO_LABELS, type Tally } from '../tally.js';
import { ACTIONS, CACHE, LLM, RESULTS, RUNS, STEPS, TESTS } from './catalogue.js';

const WAIT = /^(wait|sleep|pause)/i;

export interface CountedTest {
  test: Test;
  nodes: readonly TreeNode[];
  durationLimitMs?: number;
}

function countActions(increments: Increments, actions: readonly Action[]): void {
  for (const action of actions) {
    const type = action.type ?? action.name;
    const labels = [type];
    const duration = seconds(action.durationMs);
    increments.add(ACTIONS.actions, labels, 1);
    increments.add(ACTIONS.duration, labels, duration);
    increments.add(ACTIONS.repeated, labels, action.repeated ? 1 : 0);
    if (WAIT.test(type)) {
      increments.add(ACTIONS.waits, NO_LABELS, 1);
      increments.add(ACTIONS.waitSeconds, NO_LABELS, duration);
    }
    if (type === 'tool_call' && !action.toolCalls) increments.add(ACTIONS.toolCalls, [action.name], 1);
    for (const call of action.toolCalls ?? []) increments.add(ACTIONS.toolCalls, [call.name], 1);
  }
}

function countStep(increments: Increments, step: Step, failure: SpanOfTest | undefined): void {
  const type = step.type ?? UNSPECIFIED;
  const typeAndMode = [type, step.executionMode ?? UNSPECIFIED];
  increments.add(STEPS.steps, [step.outcome, type], 1, failure);
  if (step.executionMode !== undefined) increments.add(STEPS.byMode, [step.executionMode], 1);
  if (!didRun(step)) return;
  increments.add(STEPS.duration, typeAndMode, seconds(step.durationMs));
  increments.add(STEPS.llmSeconds, typeAndMode, seconds(step.llmMs));
  increments.add(STEPS.toolSeconds, typeAndMode, seconds(step.toolMs));
  if (step.attempts !== undefined) {
    increments.add(STEPS.attempts, [type], step.attempts);
    increments.add(STEPS.retried, [type], step.attempts > 1 ? 1 : 0);
  }
  if (failure) increments.add(STEPS.notPassed, [step.outcome, type, step.reason ?? UNSPECIFIED], 1, failure);
}

function countCache(increments: Increments, test: Test, steps: readonly Step[]): void {
  const counts = emptyCacheCounts();
  for (const step of steps) {
    if (!step.cache) continue;
    countCacheStep(counts, step.cache, didRun(step));
    increments.add(CACHE.byStatus, [cacheStatusOf(step.cache)], 1);
  }
  if (counts.steps === 0) return;
  for (const term of ['eligible', 'used', 'fallback', 'reached', 'replayed'] as const) {
    increments.add(CACHE[term], NO_LABELS, counts[term]);
  }
  increments.add(CACHE.sourcedTests, NO_LABELS, test.cacheSource === undefined ? 0 : 1);
}

function countUsage(increments: Increments, test: Test): void {
  for (const { model, inputTokens, outputTokens, cachedInputTokens, costUsd } of test.usage ?? []) {
    increments.add(LLM.tokens, ['input'], inputTokens);
    increments.add(LLM.tokens, ['output'], outputTokens);
    increments.add(LLM.cachedTokens, NO_LABELS, cachedInputTokens);
    increments.add(LLM.cost, NO_LABELS, costUsd);
    if (model === undefined) continue;
    increments.add(LLM.modelTokens, [model, 'input'], inputTokens);
    increments.add(LLM.modelTokens, [model, 'output'], outputTokens);
    increments.add(LLM.modelCost, [model], costUsd);
  }
}

function countOutcome(
  increments: Increments,
  { test, durationLimitMs }: CountedTest,
  example: SpanOfTest | undefined,
): void {
  const { outcome, platform } = test;
  increments.add(TESTS.tests, [outcome], 1, example);
  increments.add(TESTS.passedOnRetry, NO_LABELS, test.flaky ? 1 : 0);
  if (outcome !== 'passed')
    increments.add(TESTS.notPassed, [outcome, test.reason ?? UNSPECIFIED], 1, example);
  if (platform !== undefined) increments.add(TESTS.byPlatform, [platform, outcome], 1);
  // A skipped test's 0 s would pull every latency figure down.
  if (outcome === 'skipped') return;
  const duration = seconds(test.durationMs);
  increments.add(TESTS.duration, NO_LABELS, duration, example);
  if (platform !== undefined) increments.add(TESTS.platformSeconds, [platform], duration);
  if (durationLimitMs !== undefined) {
    const isOver = (test.durationMs ?? 0) > durationLimitMs;
    increments.add(TESTS.overLimit, NO_LABELS, isOver ? 1 : 0, isOver ? example : undefined);
  }
  increments.add(
    TESTS.attempts,
    NO_LABELS,
    Math.max(test.attempts ?? 0, 1 + (test.otherAttempts?.length ?? 0)),
  );
  increments.add(TESTS.llmSeconds, NO_LABELS, seconds(test.llmMs));
  increments.add(TESTS.toolSeconds, NO_LABELS, seconds(test.toolMs));
}

export function countTest(increments: Increments, counted: CountedTest): void {
  const { test, nodes } = counted;
  const exampleAt = (index: number): SpanOfTest => ({
    index,
    time: nodes[index]?.endTime ?? 0,
  });
  countOutcome(increments, counted, exampleAt(0));
  if (test.clip) {
    // Its steps are mismatch windows and its events are detections, which have metrics of their own.
    increments.add(SAFETY.clips, [test.clip.scenario, test.clip.verdict], 1, exampleAt(0));
    return;
  }
  const steps = allSteps(test.steps);
  const failures = new Map<unknown, SpanOfTest>();
  for (const [index, node] of nodes.entries()) {
    if (node.kind === 'step' && node.value.outcome !== 'passed') failures.set(node.value, exampleAt(index));
  }
  for (const step of steps) countStep(increments, step, failures.get(step));
  for (const { actions } of [test, ...steps]) {
    if (!actions) continue;
    countActions(increments, actions);
    increments.add(ACTIONS.waits, NO_LABELS, 0);
    increments.add(ACTIONS.waitSeconds, NO_LABELS, 0);
  }
  countCache(increments, test, steps);
  countUsage(increments, test);
  countEvaluation(increments, test, steps);
}

/** Starts the counters that every scope has, so that their first increase is seen as one. */
export function countNothing(tally: Tally): void {
  tally.add(RUNS.runs, ['passed'], 0);
  tally.add(TESTS.tests, ['passed'], 0);
  tally.add(RESULTS.revised, NO_LABELS, 0);
}

export function countRevision(tally: Tally): void {
  tally.add(RESULTS.revised, NO_LABELS, 1);
}

export function countFoldedScope(tally: Tally): void {
  tally.add(RESULTS.folded, ['suite'], 1);
}

export function countClosedRun(tally: Tally, run: RunRecord): void {
  const example = { traceId: run.trace.traceId, spanId: run.trace.spanId, time: run.endTime };
  tally.add(RUNS.runs, [run.outcome ?? 'incomplete'], 1, example);
  tally.add(RUNS.duration, NO_LABELS, seconds(run.summary?.durationMs), example);
  if (run.header.stoppedEarly !== undefined && run.header.stoppedEarly !== CUT_SHORT)
    tally.add(RUNS.stoppedEarly, [run.header.stoppedEarly], 1, example);
  countRunEvaluation(tally, run);
}
