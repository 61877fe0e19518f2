import { entryOf, isFailure, isJudged } from '../../model/index.js';
import { Mean, meanOf } from '../figures/statistics.js';
import type { StepExecution } from '../runs/execution-table.js';
import type { PastExecution } from './test-histories.js';

/** One time that a step ran. */
export interface StepRun {
  step: StepExecution;
  execution: PastExecution;
}

export interface StepTrend {
  /** Its place in the test's newest execution, from 1. */
  number: number;
  /** When it last failed, or else when it last ran. */
  example: StepRun;
  meanDurationMs: number;
  failureRatio: number;
  replayRatio: number;
  lostCache?: { drop: number; newest: StepRun };
}

/** A fall in one step's replay ratio that is more than a stray miss. */
const LOST_CACHE_DROP = 0.5;

/** The times that each step of a test ran, newest first. */
export function runsByStep(executions: readonly PastExecution[]): Map<number, StepRun[]> {
  const runs = new Map<number, StepRun[]>();
  for (const execution of executions) {
    for (const step of execution.steps) {
      if (step.ran) entryOf(runs, step.identity, () => []).push({ step, execution });
    }
  }
  return runs;
}

export function wasReplayed({ step }: StepRun): boolean | undefined {
  return step.cache === 'none' ? undefined : step.cache === 'replayed';
}

/** Whether a step that missed when it last passed has lost its cache, by its replay ratios. */
export function isCacheLost(usual: number, recent: number): boolean {
  return usual - recent >= LOST_CACHE_DROP || usual === 1;
}

/** A step that failed could not have been replayed, so only those that passed speak of the cache. */
function lostCacheOf(runs: readonly StepRun[]): StepTrend['lostCache'] {
  const passed = runs.filter(({ step, execution }) => step.outcome === 'passed' && execution.window);
  const [newest] = passed;
  if (newest?.execution.window !== 'recent' || wasReplayed(newest) !== false) return undefined;
  const ratios = { recent: new Mean(), baseline: new Mean() };
  for (const run of passed) ratios[run.execution.window ?? 'baseline'].add(wasReplayed(run));
  const drop = ratios.baseline.value - ratios.recent.value;
  return isCacheLost(ratios.baseline.value, ratios.recent.value) ? { drop, newest } : undefined;
}

/** The steps of the test's newest execution, over `executions`, which are its last ones. */
export function stepTrendsOf(
  executions: readonly PastExecution[],
  allRuns: ReadonlyMap<number, readonly StepRun[]>,
): StepTrend[] {
  const execution = executions.find(({ steps }) => steps.length > 0);
  if (!execution) return [];
  const counted = new Set(executions);
  return execution.steps.map((step) => {
    const all = allRuns.get(step.identity) ?? [];
    const runs = all.filter((run) => counted.has(run.execution));
    return {
      number: step.index + 1,
      example: runs.find((run) => isFailure(run.step.outcome)) ?? runs[0] ?? { step, execution },
      meanDurationMs: meanOf(runs, (run) => run.step.durationMs),
      failureRatio: meanOf(runs, ({ step: { outcome } }) =>
        isJudged(outcome) ? isFailure(outcome) : undefined,
      ),
      replayRatio: meanOf(runs, wasReplayed),
      lostCache: lostCacheOf(all),
    };
  });
}
