import { CacheEffects } from '../cache/cache-effects.js';
import { Top } from '../figures/statistics.js';
import { LIST_LENGTH } from '../runs/run-digest.js';
import type { History } from '../runs/windows.js';
import { Breakages, isBroken } from './breakages.js';
import { Spending } from './spending.js';
import { runsByStep, type StepTrend } from './step-trend.js';
import { forEachTest } from './test-histories.js';
import { TEST_STATES, type TestState } from './test-state.js';
import { type FirstFlake, type TestTrend, TestTrends } from './test-trend.js';

export type StepOfTest = readonly [TestTrend, StepTrend];

export interface RollupOptions {
  listedTests: number;
  isQuarantined(recordId: number): boolean;
}

const NAMED_FLAKES = 5;

function perState<Value>(create: () => Value): Record<TestState, Value> {
  return Object.fromEntries(TEST_STATES.map((state) => [state, create()])) as Record<TestState, Value>;
}

/** One pass over a suite's tests: counts of them all, and the worst of them. */
export class TestRollup {
  /** By case. */
  readonly states = new Map<number, TestState>();
  readonly inState = perState(() => 0);
  flakyBefore = 0;
  /** Tests that are flaky and were not before the recent runs, and those of them that showed it first. */
  newlyFlaky = 0;
  readonly newFlakes = new Top<FirstFlake>(NAMED_FLAKES);
  lostTests = 0;
  lostSteps = 0;
  readonly cache = new CacheEffects();
  readonly breakages = new Breakages();
  readonly spending = new Spending();
  readonly worstTests: Top<TestTrend>;
  readonly worstInState = perState(() => new Top<TestTrend>(LIST_LENGTH));
  readonly slowestSteps = new Top<StepOfTest>(LIST_LENGTH);
  readonly failingSteps = new Top<StepOfTest>(LIST_LENGTH);
  readonly lostCacheSteps = new Top<StepOfTest>(LIST_LENGTH);

  /** Off the default branch, `windows` has that branch's runs too. */
  private constructor(
    readonly windows: History['windows'],
    private readonly options: RollupOptions,
  ) {
    this.worstTests = new Top(options.listedTests);
  }

  /** `ownRuns` is as for `forEachTest`. */
  static async of(history: History, options: RollupOptions, ownRuns?: number): Promise<TestRollup> {
    const rollup = new TestRollup(history.windows, options);
    const trends = new TestTrends(history);
    await forEachTest(
      history,
      (executions, caseId) => {
        const stepRuns = runsByStep(executions);
        for (const runs of stepRuns.values()) rollup.cache.add(runs);
        const test = trends.of(caseId, executions, stepRuns);
        rollup.spending.add(executions, stepRuns);
        rollup.count(test);
        rollup.rank(test);
      },
      ownRuns,
    );
    return rollup;
  }

  private count(test: TestTrend): void {
    const { caseId, state, wasFlakyBefore, firstFlake, lostSteps } = test;
    const isQuarantined =
      (state === 'flaky' || isBroken(test)) && this.options.isQuarantined(test.newest.recordId);
    if (isBroken(test) && !isQuarantined) this.breakages.add(test);
    this.states.set(caseId, state);
    this.inState[state]++;
    // A quarantined test is known to be flaky, and so is no increase.
    if (wasFlakyBefore || (isQuarantined && state === 'flaky')) this.flakyBefore++;
    else if (firstFlake) {
      this.newlyFlaky++;
      this.newFlakes.add(firstFlake, firstFlake.execution.age, test.newest.facts.rank);
    }
    this.lostSteps += lostSteps;
    if (lostSteps > 0) this.lostTests++;
  }

  private rank(test: TestTrend): void {
    const { state, passRatio = NaN, lostSteps, durationMs } = test;
    const { rank } = test.newest.facts;
    const brokenFor = isBroken(test) ? test.streak : 0;
    const figures = [brokenFor, 1 - passRatio, Number(state === 'flaky'), lostSteps, durationMs.recent, rank];
    this.worstTests.add(test, ...figures);
    if (state !== 'passing' && state !== 'unjudged') this.worstInState[state].add(test, ...figures);
    for (const step of test.steps) {
      const { meanDurationMs, failureRatio, lostCache } = step;
      if (meanDurationMs > 0) this.slowestSteps.add([test, step], meanDurationMs, rank);
      if (failureRatio > 0) this.failingSteps.add([test, step], failureRatio, rank);
      if (lostCache) this.lostCacheSteps.add([test, step], lostCache.drop, rank);
    }
  }
}
