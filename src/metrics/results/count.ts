import { countCacheStep, emptyCacheCounts } from '../../history/index.js';
import type { RunRecord } from '../../ledger/index.js';
import {
  type Action,
  allSteps,
  cacheStatusOf,
  CUT_SHORT,
  didRun,
  spanIdOf,
  type Step,
  type Test,
  type TreeNode,
} from '../../model/index.js';
import { countEvaluation, countRunEvaluation } from '../evaluation/count.js';
import { seconds, UNSPECIFIED } from '../metric.js';
import { SAFETY } from '../safety/catalogue.js';
import { type Example, NO_LABELS, type Tally } from '../tally.js';
import { ACTIONS, CACHE, LLM, RESULTS, RUNS, STEPS, TESTS } from './catalogue.js';

const WAIT = /^(wait|sleep|pause)/i;

/** A test as it is recorded: its spans, and where they go. */
export interface CountedTest {
  test: Test;
  nodes: readonly TreeNode[];
  key: string;
  traceId: string;
  durationLimitMs?: number;
}

function countActions(tally: Tally, actions: readonly Action[]): void {
  for (const action of actions) {
    const type = action.type ?? action.name;
    const labels = [type];
    const duration = seconds(action.durationMs);
    tally.add(ACTIONS.actions, labels, 1);
    tally.observe(ACTIONS.duration, labels, duration);
    tally.add(ACTIONS.repeated, labels, action.repeated ? 1 : 0);
    if (WAIT.test(type)) {
      tally.add(ACTIONS.waits, NO_LABELS, 1);
      tally.add(ACTIONS.waitSeconds, NO_LABELS, duration);
    }
    if (type === 'tool_call' && !action.toolCalls) tally.add(ACTIONS.toolCalls, [action.name], 1);
    for (const call of action.toolCalls ?? []) tally.add(ACTIONS.toolCalls, [call.name], 1);
  }
}

function countStep(tally: Tally, step: Step, failure: Example | undefined): void {
  const type = step.type ?? UNSPECIFIED;
  const typeAndMode = [type, step.executionMode ?? UNSPECIFIED];
  tally.add(STEPS.steps, [step.outcome, type], 1, failure);
  if (step.executionMode !== undefined) tally.add(STEPS.byMode, [step.executionMode], 1);
  if (!didRun(step)) return;
  tally.observe(STEPS.duration, typeAndMode, seconds(step.durationMs));
  tally.add(STEPS.llmSeconds, typeAndMode, seconds(step.llmMs));
  tally.add(STEPS.toolSeconds, typeAndMode, seconds(step.toolMs));
  if (step.attempts !== undefined) {
    tally.add(STEPS.attempts, [type], step.attempts);
    tally.add(STEPS.retried, [type], step.attempts > 1 ? 1 : 0);
  }
  if (failure) tally.add(STEPS.notPassed, [step.outcome, type, step.reason ?? UNSPECIFIED], 1, failure);
}

function countCache(tally: Tally, test: Test, steps: readonly Step[]): void {
  const counts = emptyCacheCounts();
  for (const step of steps) {
    if (!step.cache) continue;
    countCacheStep(counts, step.cache, didRun(step));
    tally.add(CACHE.byStatus, [cacheStatusOf(step.cache)], 1);
  }
  if (counts.steps === 0) return;
  for (const term of ['eligible', 'used', 'fallback', 'reached', 'replayed'] as const) {
    tally.add(CACHE[term], NO_LABELS, counts[term]);
  }
  tally.add(CACHE.sourcedTests, NO_LABELS, test.cacheSource === undefined ? 0 : 1);
}

function countUsage(tally: Tally, test: Test): void {
  for (const { model, inputTokens, outputTokens, cachedInputTokens, costUsd } of test.usage ?? []) {
    tally.add(LLM.tokens, ['input'], inputTokens);
    tally.add(LLM.tokens, ['output'], outputTokens);
    tally.add(LLM.cachedTokens, NO_LABELS, cachedInputTokens);
    tally.add(LLM.cost, NO_LABELS, costUsd);
    if (model === undefined) continue;
    tally.add(LLM.modelTokens, [model, 'input'], inputTokens);
    tally.add(LLM.modelTokens, [model, 'output'], outputTokens);
    tally.add(LLM.modelCost, [model], costUsd);
  }
}

function countOutcome(
  tally: Tally,
  { test, durationLimitMs }: CountedTest,
  example: Example | undefined,
): void {
  const { outcome, platform } = test;
  tally.add(TESTS.tests, [outcome], 1, example);
  tally.add(TESTS.passedOnRetry, NO_LABELS, test.flaky ? 1 : 0);
  if (outcome !== 'passed') tally.add(TESTS.notPassed, [outcome, test.reason ?? UNSPECIFIED], 1, example);
  if (platform !== undefined) tally.add(TESTS.byPlatform, [platform, outcome], 1);
  // A skipped test's 0 s would pull every latency figure down.
  if (outcome === 'skipped') return;
  const duration = seconds(test.durationMs);
  tally.observe(TESTS.duration, NO_LABELS, duration, example);
  if (platform !== undefined) tally.add(TESTS.platformSeconds, [platform], duration);
  if (durationLimitMs !== undefined) {
    const isOver = (test.durationMs ?? 0) > durationLimitMs;
    tally.add(TESTS.overLimit, NO_LABELS, isOver ? 1 : 0, isOver ? example : undefined);
  }
  tally.add(TESTS.attempts, NO_LABELS, Math.max(test.attempts ?? 0, 1 + (test.otherAttempts?.length ?? 0)));
  tally.add(TESTS.llmSeconds, NO_LABELS, seconds(test.llmMs));
  tally.add(TESTS.toolSeconds, NO_LABELS, seconds(test.toolMs));
}

export function countTest(tally: Tally, counted: CountedTest): void {
  const { test, nodes, key, traceId } = counted;
  const exampleAt = (index: number): Example => ({
    traceId,
    spanId: spanIdOf(key, index),
    time: nodes[index]?.endTime ?? 0,
  });
  countOutcome(tally, counted, exampleAt(0));
  if (test.clip) {
    // Its steps are mismatch windows and its events are detections, which have metrics of their own.
    tally.add(SAFETY.clips, [test.clip.scenario, test.clip.verdict], 1, exampleAt(0));
    return;
  }
  const steps = allSteps(test.steps);
  const failures = new Map<unknown, Example>();
  for (const [index, node] of nodes.entries()) {
    if (node.kind === 'step' && node.value.outcome !== 'passed') failures.set(node.value, exampleAt(index));
  }
  for (const step of steps) countStep(tally, step, failures.get(step));
  for (const { actions } of [test, ...steps]) {
    if (!actions) continue;
    countActions(tally, actions);
    tally.add(ACTIONS.waits, NO_LABELS, 0);
    tally.add(ACTIONS.waitSeconds, NO_LABELS, 0);
  }
  countCache(tally, test, steps);
  countUsage(tally, test);
  countEvaluation(tally, test, steps);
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
  tally.observe(RUNS.duration, NO_LABELS, seconds(run.summary?.durationMs), example);
  if (run.header.stoppedEarly !== undefined && run.header.stoppedEarly !== CUT_SHORT)
    tally.add(RUNS.stoppedEarly, [run.header.stoppedEarly], 1, example);
  countRunEvaluation(tally, run);
}
