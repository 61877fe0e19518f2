import type { Ledger, RunSummary, StepSummary, TestFigures } from '../../ledger/index.js';
import {
  allSteps,
  didRun,
  type FormatName,
  isFailure,
  noOutcomes,
  type OutcomeCounts,
  type Test,
  type TreeNode,
  type Work,
} from '../../model/index.js';
import { causeOf } from '../explain/cause.js';
import { decidingErrorOf } from '../explain/deciding-error.js';
import { countStoredSteps, emptyCacheCounts } from './cache-counts.js';
import { sumOf } from './statistics.js';
import { stepCostsOf } from './step-costs.js';
import { sumSymptoms, symptomsOf } from './symptoms.js';

const EXPLANATION_LENGTH = 300;

function isInNamesake(name: string, parent: number, nodes: readonly TreeNode[]): boolean {
  const node = nodes[parent];
  return node?.kind === 'step' && (node.value.name === name || isInNamesake(name, node.parent, nodes));
}

function summariseSteps(test: Test, nodes: readonly TreeNode[]): StepSummary[] {
  const deciding = new Set(allSteps(test.steps));
  const costOf = stepCostsOf(test);
  const steps: StepSummary[] = [];
  for (const [span, node] of nodes.entries()) {
    if (node.kind !== 'step' || !deciding.has(node.value)) continue;
    const { name, outcome, durationMs, cache } = node.value;
    steps.push({
      name,
      outcome,
      span,
      ran: didRun(node.value) ? undefined : false,
      isInNamesake: isInNamesake(name, node.parent, nodes) || undefined,
      durationMs,
      costUsd: costOf(node.value),
      cache: cache && {
        result: cache.result,
        eligible: cache.eligible === false ? false : undefined,
        status: cache.status,
      },
    });
  }
  return steps;
}

/** The figures that say what went wrong. A safety clip has no history, and so no cause. */
export function summariseFailure(
  test: Test,
  nodes: readonly TreeNode[],
  format: FormatName,
): Pick<TestFigures, 'explanation' | 'failingSpan' | 'cause'> {
  if (test.outcome === 'passed') return {};
  const error = decidingErrorOf(test, nodes);
  return {
    explanation: (error?.message ?? test.explanation)?.slice(0, EXPLANATION_LENGTH),
    failingSpan: error?.span === 0 ? undefined : error?.span,
    cause: isFailure(test.outcome) && !test.clip ? causeOf(test, format, nodes) : undefined,
  };
}

export function summariseTest(test: Test, nodes: readonly TreeNode[], format: FormatName): TestFigures {
  const steps = test.steps ? summariseSteps(test, nodes) : [];
  const scores = (test.scores ?? []).flatMap(({ name, value }) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const usage = test.usage ?? [];
  return {
    reason: test.reason,
    ...summariseFailure(test, nodes, format),
    cacheSource: test.cacheSource,
    scores: scores.length > 0 ? Object.fromEntries(scores) : undefined,
    inputTokens: sumOf(usage, (entry) => entry.inputTokens),
    outputTokens: sumOf(usage, (entry) => entry.outputTokens),
    costUsd: sumOf(usage, (entry) => entry.costUsd),
    steps: steps.length > 0 && !test.clip ? steps : undefined,
    ...symptomsOf(test, nodes),
  };
}

export function countTestsOf({ tests }: Ledger, runId: number): Pick<RunSummary, 'tests' | 'flaky'> {
  const counts = { tests: noOutcomes(), flaky: 0 };
  for (const { outcome, count, flaky } of tests.countByOutcome(runId)) {
    counts.tests[outcome] = count;
    counts.flaky += flaky;
  }
  return counts;
}

/** What the tests of a run add up to, so far. */
export function* summariseRun(ledger: Ledger, runId: number): Work<RunSummary> {
  const { tests, groups } = ledger;
  const summary = countTestsOf(ledger, runId);
  const figures: TestFigures[] = [];
  const cache = emptyCacheCounts();
  for (const each of tests.figuresOf(runId)) {
    countStoredSteps(cache, each);
    each.steps &&= undefined;
    figures.push(each);
    yield;
  }
  return {
    ...summary,
    ...sumSymptoms(figures),
    untrusted: groups.untrustedClipsIn(runId),
    cache: cache.steps > 0 ? cache : undefined,
    inputTokens: sumOf(figures, ({ inputTokens }) => inputTokens),
    outputTokens: sumOf(figures, ({ outputTokens }) => outputTokens),
    costUsd: sumOf(figures, ({ costUsd }) => costUsd),
  };
}

/** A run's tests as ratios take them. A clip from a broken rig says nothing, whatever its verdict, so it is blocked. */
export function trustedCountsOf({
  tests,
  untrusted,
}: Pick<RunSummary, 'tests' | 'untrusted'>): OutcomeCounts {
  if (!untrusted) return tests;
  const counts = { ...tests };
  for (const outcome of ['passed', 'near', 'failed'] as const) {
    const voided = Math.min(untrusted[outcome], tests[outcome]);
    counts[outcome] -= voided;
    counts.blocked += voided;
  }
  return counts;
}
