/** Gives the few tests and steps that are listed their names and spans. */
import type { TestRecord } from '../../ledger/index.js';
import { giveWay, type Outcome, type SpanReference } from '../../model/index.js';
import { unusedReasonOf } from '../figures/cache-counts.js';
import { ifKnown } from '../figures/statistics.js';
import type { Records } from './records.js';
import type { StepTrend } from './step-trend.js';
import type { StepOfTest, TestRollup } from './test-rollup.js';
import { TEST_STATES, type TestState } from './test-state.js';
import type { TestTrend } from './test-trend.js';

export interface TestReport extends Pick<
  TestTrend,
  'state' | 'judged' | 'passRatio' | 'streak' | 'lostSteps'
> {
  /** Its newest execution that was not skipped, if it has one. */
  newest: TestRecord;
  meanDurationMs: { recent?: number; baseline?: number };
}

export interface NamedStep {
  test: TestRecord;
  /** Its place in the test's newest execution, from 1. */
  number: number;
  name: string;
  span: SpanReference;
}

/** Its span and outcome are from when it last failed, or else from when it last ran. */
export interface StepReport extends NamedStep {
  outcome: Outcome;
  meanDurationMs?: number;
  failureRatio?: number;
  replayRatio?: number;
}

export interface LostStep extends NamedStep {
  /** How far its replay ratio fell. */
  drop: number;
  reason?: string;
}

export interface TestsReport {
  /** Of every test that is still in the suite, by case. */
  states: ReadonlyMap<number, TestState>;
  inState: Record<TestState, number>;
  /** How many were flaky before the recent runs. */
  flakyBefore: number;
  /** As many as were asked for, worst first. */
  worst: TestReport[];
  /** The worst of each state that needs a look, however few were asked for above. */
  worstInState: Record<TestState, TestReport[]>;
  /** Those of the worst tests, and the slowest and most failing of any. */
  steps: StepReport[];
  lostSteps: LostStep[];
}

/** Steps have this many places for each place of a test, and the worst tests fill them. */
const STEPS_PER_PLACE = 3;
const STEPS_OF_ONE_TEST = 50;

function testReportOf(records: Records, test: TestTrend): TestReport {
  const { state, judged, passRatio, streak, lostSteps, durationMs } = test;
  const meanDurationMs = { recent: ifKnown(durationMs.recent), baseline: ifKnown(durationMs.baseline) };
  return {
    state,
    judged,
    passRatio,
    streak,
    lostSteps,
    meanDurationMs,
    newest: records.test(test.newest.recordId),
  };
}

function stepReportOf(records: Records, [test, step]: StepOfTest): StepReport {
  const { summary, span } = records.step(step.example);
  return {
    test: records.test(test.newest.recordId),
    number: step.number,
    name: summary.name,
    span,
    outcome: summary.outcome,
    meanDurationMs: ifKnown(step.meanDurationMs),
    failureRatio: ifKnown(step.failureRatio),
    replayRatio: ifKnown(step.replayRatio),
  };
}

function lostStepsOf(records: Records, rollup: TestRollup): LostStep[] {
  return rollup.lostCacheSteps.items().flatMap(([test, { number, lostCache }]) => {
    if (!lostCache) return [];
    const { summary, span } = records.step(lostCache.newest);
    const reason = summary.cache && unusedReasonOf(summary.cache);
    return {
      test: records.test(test.newest.recordId),
      number,
      name: summary.name,
      span,
      drop: lostCache.drop,
      reason,
    };
  });
}

function listedSteps(rollup: TestRollup, listedTests: number): StepOfTest[] {
  const listed = new Map<StepTrend, TestTrend>();
  let places = listedTests * STEPS_PER_PLACE;
  for (const test of rollup.worstTests.items()) {
    if (places <= 0) break;
    for (const step of test.steps.slice(0, STEPS_OF_ONE_TEST)) {
      listed.set(step, test);
      places--;
    }
  }
  for (const [test, step] of [...rollup.slowestSteps.items(), ...rollup.failingSteps.items()])
    listed.set(step, test);
  return [...listed].map(([step, test]) => [test, step]);
}

export async function testsReportOf(
  records: Records,
  rollup: TestRollup,
  listedTests: number,
): Promise<TestsReport> {
  const paced = async <Item, Report>(
    items: Item[],
    reportOf: (records: Records, item: Item) => Report,
  ): Promise<Report[]> => {
    const reports: Report[] = [];
    for (const item of items) {
      reports.push(reportOf(records, item));
      await giveWay();
    }
    return reports;
  };
  const worstInState = {} as TestsReport['worstInState'];
  for (const state of TEST_STATES)
    worstInState[state] = await paced(rollup.worstInState[state].items(), testReportOf);
  const { states, inState, flakyBefore } = rollup;
  return {
    ...{ states, inState, flakyBefore, worstInState },
    worst: await paced(rollup.worstTests.items(), testReportOf),
    steps: await paced(listedSteps(rollup, listedTests), stepReportOf),
    lostSteps: lostStepsOf(records, rollup),
  };
}
