import type { CaseLine, Ledger, Scope, Suite } from '../../ledger/index.js';
import { caseKeyOf, entryOf, giveWay, isFailure, type Run, type Test } from '../../model/index.js';
import { defaultScopeOf } from '../tests/branches.js';
import { CaseReader } from '../tests/case-reader.js';
import { judge, type TestState } from '../tests/test-state.js';
import { type JudgedExecution, lineOf, settingOf, type Verdict } from '../tests/verdicts.js';

/** A run that is to be judged. It may or may not have been recorded. */
export interface Candidate {
  run: Run;
  suite: string;
  labels: Record<string, string>;
}

export interface BaselineSource {
  ledger: Ledger;
  /** Set where the ledger holds nothing but a baseline. Otherwise it is an exporter's. */
  folder?: {
    /** Its suite, where it has only one. That then stands for any. */
    onlySuite: string | undefined;
    /** It is the very files that are judged. */
    isItself: boolean;
  };
}

/** A case on the default branch. */
export interface Past {
  state: TestState;
  /** Newest first, and cut to the window. */
  verdicts: readonly Verdict[];
  /** What the failures of one of those verdicts failed of; see `failureKindOf`. */
  kindsOf(verdict: Verdict): string[];
}

/** Failures that say nothing of why can be told apart only by their outcome. */
export function failureKindOf(outcome: string, cause: { id: string } | undefined): string {
  return cause?.id ?? outcome;
}

/** A candidate's own executions, where they have been pushed, by their keys. */
type OwnExecutions = Map<string, { id: number; runId: number }>;

/** The history that one run is judged against, which is the same before and after that run is pushed. */
export class Baseline {
  private readonly ledger: Ledger;
  private readonly reader: CaseReader;
  private readonly scope: Scope | undefined;
  private readonly ownIds: Set<number>;
  private readonly commitFirstRan: number;

  private constructor(
    private readonly source: BaselineSource,
    private readonly candidate: Candidate,
    private readonly window: number,
    private readonly suite: Suite | undefined,
    private readonly own: OwnExecutions,
  ) {
    this.ledger = source.ledger;
    this.reader = new CaseReader(source.ledger);
    this.ownIds = new Set([...own.values()].map(({ id }) => id));
    this.scope = this.findScope();
    const clause = 'WHERE scope_id = ? AND commit_id = ? ORDER BY start_time LIMIT 1';
    const [first] = source.ledger.runs.select(clause, this.scope?.id ?? -1, candidate.run.ci?.commit ?? null);
    this.commitFirstRan = first?.startTime ?? Infinity;
  }

  static async of(source: BaselineSource, candidate: Candidate, window: number): Promise<Baseline> {
    const { ledger, folder } = source;
    const suite = ledger.suites.find(folder?.onlySuite ?? candidate.suite);
    const own: OwnExecutions = new Map();
    for (const { key } of folder ? [] : candidate.run.tests) {
      const known = suite && ledger.results.find(suite, key);
      if (typeof known === 'object') own.set(key, known);
      await giveWay();
    }
    return new Baseline(source, candidate, window, suite, own);
  }

  get exists(): boolean {
    return this.scope !== undefined;
  }

  /** The ledger's id for one of the candidate's own executions. */
  recordIdOf({ key }: Test): number | undefined {
    return this.own.get(key)?.id;
  }

  /** Whether the default branch has judged this case. Far cheaper than `pastOf`. */
  knows(test: Test): boolean {
    const line = this.lineOf(test);
    if (!line) return false;
    const executions = this.ledger.executions.newestJudged(line, 1);
    const counts = executions.some(({ id, ...execution }) => this.counts({ recordId: id, ...execution }));
    return counts || (executions.length > 0 && this.pastOf(test) !== undefined);
  }

  pastOf(test: Test): Past | undefined {
    const { ledger, window } = this;
    const own = this.lineOf(test);
    if (!own) return undefined;
    const failures = new Map<string, Set<number>>();
    const all = this.reader.verdicts([own], window, undefined, (execution) => {
      const { runId, setting, outcome, recordId } = execution;
      if (!this.counts(execution)) return false;
      if (isFailure(outcome)) entryOf(failures, `${runId} ${setting}`, () => new Set()).add(recordId);
      return true;
    });
    if (all.length === 0) return undefined;
    const { state, line } = judge(
      lineOf(all, settingOf({ header: this.candidate.run }, test.agent?.version)),
      window,
    );
    return {
      state,
      verdicts: line.slice(0, window),
      kindsOf: ({ runId, setting }) =>
        [...(failures.get(`${runId} ${setting}`) ?? [])]
          .map((id) => ledger.tests.byId(id))
          .map(({ outcome, figures }) => failureKindOf(outcome, figures.cause)),
    };
  }

  private lineOf(test: Test): CaseLine | undefined {
    const caseId = this.suite && this.ledger.cases.idOf(this.suite.id, caseKeyOf(test));
    return caseId === undefined || !this.scope ? undefined : { caseId, scopeId: this.scope.id };
  }

  /**
   * On the default branch, a job answers for what its own commit broke. Its other shards, an earlier attempt and
   * the runs that came after its first attempt must not make that known.
   */
  private counts({
    recordId,
    runId,
    outcome,
    commit,
  }: Pick<JudgedExecution, 'recordId' | 'runId' | 'outcome' | 'commit'>): boolean {
    const { run } = this.candidate;
    if (this.ownIds.has(recordId)) return false;
    const { folder } = this.source;
    if (folder?.isItself || run.ci?.onDefaultBranch === false) return true;
    const isOwnCommit = run.ci?.onDefaultBranch === true && commit === run.ci.commit;
    if (isOwnCommit && isFailure(outcome)) return false;
    // The times in a folder may be those of its download.
    if (folder) return true;
    const other = this.reader.run(runId);
    if (run.runId !== undefined && other.header.runId === run.runId) return false;
    if (run.ci?.onDefaultBranch === undefined) return true;
    return (
      other.startTime <= Math.min(run.startTime ?? Infinity, isOwnCommit ? Infinity : this.commitFirstRan)
    );
  }

  private findScope(): Scope | undefined {
    const { ledger, suite } = this;
    if (!suite) return undefined;
    const { run, labels } = this.candidate;
    const ownRuns = new Set([...this.own.values()].map(({ runId }) => runId));
    // A first push under new labels makes a scope that has no past.
    const hasPast = ({ id }: Scope): boolean => ledger.runs.idsIn(id).some((runId) => !ownRuns.has(runId));
    const asBranch = { ...labels, suite: suite.name, format: run.format, ref_kind: 'other' };
    return defaultScopeOf(ledger, { id: -1, labels: asBranch, recordedAt: 0, formerLabels: [] }, hasPast);
  }
}
