import { isFailure } from '../../model/index.js';
import { meanOf } from '../figures/statistics.js';
import type { OldBreakages } from '../runs/run-cache.js';
import { type History, windowsOf } from '../runs/windows.js';
import { linesOf } from './branches.js';
import { CaseReader } from './case-reader.js';
import { type StepRun, type StepTrend, stepTrendsOf } from './step-trend.js';
import type { PastExecution } from './test-histories.js';
import { firstSignOfChance, isClean, judge, passRatioOver, type TestState } from './test-state.js';
import { type Breakage, breakageOf, lineOf, type Verdict, verdictsOf } from './verdicts.js';

/** Where a flaky test first showed it, within its window. */
export interface FirstFlake {
  execution: PastExecution;
  lastGoodRunId?: number;
}

export interface TestTrend extends Breakage {
  caseId: number;
  /** Its newest execution that was not skipped, if it has one. */
  newest: PastExecution;
  /** The failure that speaks for those with which its history ends. */
  failure?: PastExecution;
  state: TestState;
  wasFlakyBefore: boolean;
  firstFlake?: FirstFlake;
  /** How many executions `passRatio` covers. */
  judged: number;
  passRatio: number | undefined;
  durationMs: { recent: number; baseline: number };
  steps: StepTrend[];
  lostSteps: number;
}

/** The newest whose cause held for two runs, or else the first. One odd run must not make a breakage another one. */
function lastingFailureOf(
  executions: readonly PastExecution[],
  streak: readonly Verdict[],
): PastExecution | undefined {
  if (streak.length === 0) return undefined;
  const byId = new Map(executions.map((execution) => [execution.recordId, execution]));
  const failures = streak.flatMap(({ failureId = 0 }) => byId.get(failureId) ?? []);
  const own = failures.filter(({ isIncident }) => !isIncident);
  // An outage on top of a breakage is not what broke the test.
  const telling = failures.at(-1)?.isIncident === false ? own : failures;
  const lasting =
    telling.find(({ cause }, at) => at + 1 < telling.length && cause === telling[at + 1]?.cause) ??
    telling.at(-1);
  return telling.find(({ cause }) => cause === lasting?.cause);
}

function firstFlakeOf(
  executions: readonly PastExecution[],
  line: readonly Verdict[],
  window: number,
): FirstFlake | undefined {
  const sign = firstSignOfChance(line.slice(0, window));
  const execution = executions.find(
    ({ runId, setting, outcome, passedOnRetry }) =>
      runId === sign?.runId && setting === sign.setting && (passedOnRetry || isFailure(outcome)),
  );
  return (
    sign && execution && { execution, lastGoodRunId: line.slice(line.indexOf(sign)).find(isClean)?.runId }
  );
}

/** Works out each test's figures from its executions in a history. */
export class TestTrends {
  /** The age of the newest baseline run. */
  private readonly baselineAge: number;
  private readonly oldBreakages: OldBreakages | undefined;
  private readonly reader: CaseReader;

  constructor(private readonly history: History) {
    const { runs, windows, cache, ledger, scope } = history;
    this.baselineAge = runs.findIndex((run) => run === windows.baseline[0]);
    this.oldBreakages =
      runs[0] && scope.labels.ref_kind === 'default' ? cache.breakagesUpTo(runs[0].record) : undefined;
    this.reader = new CaseReader(ledger);
  }

  of(
    caseId: number,
    executions: readonly PastExecution[],
    stepRuns: ReadonlyMap<number, StepRun[]>,
  ): TestTrend {
    const { sizes } = this.history;
    const ran = executions.filter(({ outcome }) => outcome !== 'skipped');
    const { state, line } = judge(verdictsOf(ran), sizes.test);
    const counted = line.slice(0, sizes.test);
    const steps = stepRuns.size === 0 ? [] : stepTrendsOf(ran.slice(0, sizes.test), stepRuns);
    const own = windowsOf(ran, sizes);
    const breakage = this.breakageOf(caseId, line);
    const isSpotless = ran.every(({ outcome, passedOnRetry }) => outcome === 'passed' && !passedOnRetry);
    const before = isSpotless ? [] : ran.filter(({ age }) => age >= this.baselineAge);
    return {
      caseId,
      newest: ran[0] ?? (executions[0] as PastExecution),
      failure: lastingFailureOf(ran, line.slice(0, breakage.streak)),
      state,
      wasFlakyBefore: before.length > 0 && judge(verdictsOf(before), sizes.test).state === 'flaky',
      firstFlake: state === 'flaky' ? firstFlakeOf(ran, line, sizes.test) : undefined,
      judged: counted.reduce((sum, { trials }) => sum + trials, 0),
      passRatio: passRatioOver(counted),
      durationMs: {
        recent: meanOf(own.recent, ({ durationMs }) => durationMs),
        baseline: meanOf(own.baseline, ({ durationMs }) => durationMs),
      },
      steps,
      lostSteps: steps.filter(({ lostCache }) => lostCache).length,
      ...breakage,
    };
  }

  /** A streak that fills the windows is followed back through the ledger, once. */
  private breakageOf(caseId: number, line: readonly Verdict[]): Breakage {
    const breakage = breakageOf(line);
    const [newest] = line;
    if (!newest || breakage.lastPassId !== undefined) {
      this.oldBreakages?.delete(caseId);
      return breakage;
    }
    const known = this.oldBreakages?.get(caseId);
    const since = line.findIndex(({ runId }) => runId === known?.runId);
    const whole =
      known && since >= 0 ? { ...known, streak: known.streak + since } : this.readBreakage(caseId, newest);
    this.oldBreakages?.set(caseId, { ...whole, runId: newest.runId });
    return { streak: whole.streak, firstFailureId: whole.firstFailureId, lastPassId: whole.lastPassId };
  }

  private readBreakage(caseId: number, newest: Verdict): Breakage {
    const { ledger, until, sizes } = this.history;
    const lines = linesOf(ledger, caseId, this.reader.run(newest.runId), until);
    return breakageOf(lineOf(this.reader.verdicts(lines, sizes.test, newest.runId), newest.setting));
  }
}
