import type { CaseExecution, CaseLine, Ledger, RunRecord, TestRecord } from '../../ledger/index.js';
import { entryOf } from '../../model/index.js';
import { countTestsOf } from '../figures/summaries.js';
import { CaseFactsCache } from '../runs/case-facts.js';
import { linesOf } from './branches.js';
import { isIncident, isPass, type JudgedExecution, settingOf, type Verdict, verdictsOf } from './verdicts.js';

const FIRST_LIMIT = 32;
/** Runs further back than this are only searched for the last pass, and their settings and causes are not read. */
const JUDGED_EXECUTIONS = 2000;
const MOST_RUNS = 2 * JUDGED_EXECUTIONS;

/** Reads single cases from the ledger's index. It remembers runs, so it must be told of each that changes. */
export class CaseReader {
  private readonly runs = new Map<number, RunRecord>();
  private readonly incidents = new Map<number, Map<string, boolean>>();
  private readonly cases: CaseFactsCache;

  constructor(readonly ledger: Ledger) {
    this.cases = new CaseFactsCache(ledger);
  }

  run(id: number): RunRecord {
    if (this.runs.size > MOST_RUNS) for (const cache of [this.runs, this.incidents]) cache.clear();
    return entryOf(this.runs, id, () => this.ledger.runs.byId(id));
  }

  forget(runId: number): void {
    this.runs.delete(runId);
    this.incidents.delete(runId);
  }

  /** Newest first, from a run on: at least `window` verdicts, and as many more as it takes to reach a pass. */
  verdicts(
    lines: readonly CaseLine[],
    window: number,
    fromRunId?: number,
    counts: (execution: JudgedExecution) => boolean = () => true,
  ): Verdict[] {
    for (let limit = Math.max(FIRST_LIMIT, Math.ceil(1.5 * window)); ; limit *= 8) {
      const judged: JudgedExecution[] = [];
      for (const line of lines) {
        const executions =
          judged.length < limit ? this.ledger.executions.newestJudged(line, limit - judged.length) : [];
        for (const each of executions) judged.push(this.judged(line, each, judged));
      }
      const start = fromRunId === undefined ? 0 : judged.findIndex(({ runId }) => runId === fromRunId);
      const verdicts = verdictsOf(judged.slice(Math.max(0, start)).filter(counts));
      if (judged.length < limit) return verdicts;
      // The oldest run may have more trials than were read.
      verdicts.pop();
      if (start >= 0 && verdicts.length >= window && verdicts.some(isPass)) return verdicts;
    }
  }

  /** The case of an execution, as it stood when that execution's run had ended. */
  verdictsUpTo(
    { caseId, runId, endTime }: Pick<TestRecord, 'caseId' | 'runId' | 'endTime'>,
    window: number,
  ): Verdict[] {
    const run = this.run(runId);
    return this.verdicts(linesOf(this.ledger, caseId, run, Math.max(run.endTime, endTime)), window, runId);
  }

  isIncident(cause: string | null | undefined, run: RunRecord): boolean {
    if (!cause) return false;
    const byCause = entryOf(this.incidents, run.id, () => new Map<string, boolean>());
    return entryOf(byCause, cause, () => {
      const tests = this.ledger.failures.count(run.id, cause);
      if (tests < 2) return false;
      run.summary ??= countTestsOf(this.ledger, run.id);
      return isIncident(tests, run);
    });
  }

  private judged(
    { caseId }: CaseLine,
    execution: CaseExecution,
    newer: readonly JudgedExecution[],
  ): JudgedExecution {
    const { id: recordId, runId, outcome, flaky: passedOnRetry, commit, cause, descriptionId } = execution;
    const run = newer.length < JUDGED_EXECUTIONS ? this.run(runId) : undefined;
    const setting = run
      ? settingOf(run, this.cases.of({ caseId, descriptionId }).agentVersion)
      : newer.at(-1)?.setting;
    const isIncident = run !== undefined && this.isIncident(cause, run);
    return { recordId, runId, outcome, passedOnRetry, commit, setting: setting ?? '', isIncident };
  }
}
