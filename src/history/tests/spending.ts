/** Where a suite's time and money go, and what has got slower. */
import type { TestRecord } from '../../ledger/index.js';
import { entryOf, type SpanReference } from '../../model/index.js';
import { isMuchSlower } from '../explain/difference.js';
import { quantileOf, Top } from '../figures/statistics.js';
import { LIST_LENGTH } from '../runs/run-digest.js';
import type { Records } from './records.js';
import type { StepRun } from './step-trend.js';
import type { PastExecution } from './test-histories.js';

/** Over the recent and baseline runs. */
export interface TestSpending {
  test: TestRecord;
  executions: number;
  totalMs: number;
  totalCostUsd?: number;
}

/** A step of one name, in all the tests that have it. */
export interface StepSpending {
  name: string;
  tests: number;
  executions: number;
  totalMs: number;
  totalCostUsd?: number;
}

export interface Slowdown {
  /** The newest execution that shows it. For a step, of the test that lost most. */
  test: TestRecord;
  span: SpanReference;
  /** Absent for a whole test. */
  step?: string;
  /** How many tests have the step slower. */
  tests: number;
  /** Medians of the passes before and since. */
  beforeMs: number;
  nowMs: number;
  /** The commit of the first slow run. */
  sinceCommit?: string;
  sinceRunId: number;
}

export interface SpendingReport {
  longestTests: TestSpending[];
  dearestTests: TestSpending[];
  longestSteps: StepSpending[];
  dearestSteps: StepSpending[];
  slowerTests: Slowdown[];
  slowerSteps: Slowdown[];
}

type Spent = Omit<TestSpending, 'test'> & { recordId: number };
type StepSpent = Omit<StepSpending, 'name'> & { example: StepRun };

interface Slowed<Pass> {
  newest: Pass;
  first: Pass;
  beforeMs: number;
  nowMs: number;
}

/** With fewer, what is usual is not known. */
const PASSES_BEFORE = 2;

function medianOf(durations: readonly number[]): number {
  return quantileOf([new Float64Array(durations).sort()], 0.5);
}

/** `passes` are newest first. One slow pass counts only where no earlier one came near it. */
function slowdownOf<Pass>(
  passes: readonly Pass[],
  durationOf: (pass: Pass) => number,
): Slowed<Pass> | undefined {
  const [newest] = passes;
  if (!newest || passes.length <= PASSES_BEFORE || !isMuchSlower(durationOf(newest), 0)) return undefined;
  const durations = passes.map(durationOf);
  const usual = medianOf(durations.slice(-Math.max(PASSES_BEFORE, Math.floor(durations.length / 3))));
  const longest = durations.findIndex((duration) => !isMuchSlower(duration, usual));
  // A drift before a jump blurs the longest row of slow passes, and a shorter one still shows the jump.
  for (let count = Math.min(longest, durations.length - PASSES_BEFORE); count >= 1; count--) {
    const [slow, before] = [durations.slice(0, count), durations.slice(count)];
    const [nowMs, beforeMs] = [medianOf(slow), medianOf(before)];
    if (!isMuchSlower(nowMs, count < 3 ? Math.max(...before) : beforeMs)) continue;
    // A hiccup just before the slowdown must not take the blame for it.
    const first = passes[slow.findLastIndex((duration) => duration >= (nowMs + beforeMs) / 2)] ?? newest;
    return { newest, first, beforeMs, nowMs };
  }
  return undefined;
}

function gainOf({ nowMs, beforeMs }: Slowed<unknown>): number {
  return nowMs - beforeMs;
}

function addTo(total: Spent | StepSpent, { durationMs, costUsd }: PastExecution | StepRun['step']): void {
  total.executions++;
  total.totalMs += durationMs || 0;
  if (costUsd !== undefined) total.totalCostUsd = (total.totalCostUsd ?? 0) + costUsd;
}

/** Gathered a test at a time. */
export class Spending {
  private readonly longestTests = new Top<Spent>(LIST_LENGTH);
  private readonly dearestTests = new Top<Spent>(LIST_LENGTH);
  private readonly slowerTests = new Top<Slowed<PastExecution>>(LIST_LENGTH);
  /** By the step's name. */
  private readonly steps = new Map<number, StepSpent>();
  /** By the step's identity. */
  private readonly slowerSteps = new Map<number, { worst: Slowed<StepRun>; tests: number; gainMs: number }>();

  add(executions: readonly PastExecution[], stepRuns: ReadonlyMap<number, readonly StepRun[]>): void {
    const [newest] = executions;
    if (!newest) return;
    const { rank } = newest.facts;
    const spent: Spent = { recordId: newest.recordId, executions: 0, totalMs: 0 };
    for (const execution of executions)
      if (execution.window && execution.outcome !== 'skipped') addTo(spent, execution);
    if (spent.totalMs > 0) this.longestTests.add(spent, spent.totalMs, rank);
    if (spent.totalCostUsd) this.dearestTests.add(spent, spent.totalCostUsd, rank);
    // A failure's time is that of its timeout, or of the steps that it got to.
    const passes = executions.filter(({ outcome, durationMs }) => outcome === 'passed' && durationMs >= 0);
    const slowed = slowdownOf(passes, ({ durationMs }) => durationMs);
    if (slowed) this.slowerTests.add(slowed, gainOf(slowed), rank);
    this.addStepTotals(stepRuns.values());
    for (const [identity, runs] of stepRuns) this.addStepSlowdown(identity, runs);
  }

  report(records: Records): SpendingReport {
    const named = (top: Top<Spent>): TestSpending[] =>
      top.items().map(({ recordId, ...spent }) => ({ ...spent, test: records.test(recordId) }));
    const since = ({ commit, runId }: PastExecution): Pick<Slowdown, 'sinceCommit' | 'sinceRunId'> => ({
      sinceCommit: commit ?? undefined,
      sinceRunId: runId,
    });
    const topSteps = (figureOf: (step: StepSpent) => number | undefined): StepSpending[] => {
      const top = new Top<StepSpent>(LIST_LENGTH);
      for (const [nameId, step] of this.steps) {
        const figure = figureOf(step);
        if (figure) top.add(step, figure, nameId);
      }
      return top
        .items()
        .map(({ example, ...step }) => ({ ...step, name: records.step(example).summary.name }));
    };
    const slowerSteps = [...this.slowerSteps.values()]
      .sort((a, b) => b.gainMs - a.gainMs)
      .slice(0, LIST_LENGTH);
    return {
      longestTests: named(this.longestTests),
      dearestTests: named(this.dearestTests),
      longestSteps: topSteps(({ totalMs }) => totalMs),
      dearestSteps: topSteps(({ totalCostUsd }) => totalCostUsd),
      slowerTests: this.slowerTests.items().map(({ newest, first, beforeMs, nowMs }) => {
        const test = records.test(newest.recordId);
        return { test, span: test, tests: 1, beforeMs, nowMs, ...since(first) };
      }),
      slowerSteps: slowerSteps.map(({ worst: { newest, first, beforeMs, nowMs }, tests }) => {
        const { summary, span } = records.step(newest);
        return {
          test: records.test(newest.execution.recordId),
          span,
          step: summary.name,
          tests,
          beforeMs,
          nowMs,
          ...since(first.execution),
        };
      }),
    };
  }

  /** Takes the steps of one test. */
  private addStepTotals(steps: Iterable<readonly StepRun[]>): void {
    const counted = new Set<StepSpent>();
    for (const runs of steps) {
      const [example] = runs;
      if (!example) continue;
      const create = (): StepSpent => ({ example, tests: 0, executions: 0, totalMs: 0 });
      const total = entryOf(this.steps, example.step.nameId, create);
      if (counted.size < counted.add(total).size) total.tests++;
      for (const { step, execution } of runs) if (execution.window && !step.isInNamesake) addTo(total, step);
    }
  }

  private addStepSlowdown(identity: number, runs: readonly StepRun[]): void {
    const slowed = slowdownOf(
      runs.filter(({ step }) => step.outcome === 'passed' && step.durationMs >= 0),
      ({ step }) => step.durationMs,
    );
    if (!slowed) return;
    const slower = entryOf(this.slowerSteps, identity, () => ({ worst: slowed, tests: 0, gainMs: 0 }));
    slower.tests++;
    slower.gainMs += gainOf(slowed);
    if (gainOf(slowed) > gainOf(slower.worst)) slower.worst = slowed;
  }
}
