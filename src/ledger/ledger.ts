import type { Group, Run, Work } from '../model/index.js';
import { CaseStore } from './cases.js';
import type { Database } from './database.js';
import { DeclineStore } from './declines.js';
import { explainStateError } from './errors.js';
import { ExecutionStore } from './executions.js';
import { FailureStore } from './failures.js';
import { FileStore } from './files.js';
import { GroupStore } from './groups.js';
import { Outbox } from './outbox.js';
import { MoveStore } from './moves.js';
import { PartStore } from './parts.js';
import { PendingStore } from './pending.js';
import type { RunRecord } from './records.js';
import { ReportStore } from './reports.js';
import { ResultStore } from './results.js';
import { RunStore } from './runs.js';
import { SuiteStore } from './suites.js';
import { TestStore } from './tests.js';
import { TotalsStore } from './totals.js';

const PROBE_BYTES = 256 * 1024;

/** What was recorded, exactly once, with the totals and the spans that follow from it. */
export class Ledger {
  readonly cases: CaseStore;
  readonly declines: DeclineStore;
  readonly executions: ExecutionStore;
  readonly failures: FailureStore;
  readonly files: FileStore;
  readonly groups: GroupStore;
  readonly outbox: Outbox;
  readonly parts: PartStore;
  readonly moves: MoveStore;
  readonly pending: PendingStore;
  readonly reports: ReportStore;
  readonly results: ResultStore;
  readonly runs: RunStore;
  readonly suites: SuiteStore;
  readonly tests: TestStore;
  readonly totals: TotalsStore;
  /** Rises whenever anything may have changed, as after an `admin` action. What was worked out before is then void. */
  epoch = 0;
  private dataVersion: number;
  /** The totals in memory may differ from the stored ones. */
  private isOutOfStep = false;

  constructor(readonly db: Database) {
    this.dataVersion = db.dataVersion();
    this.cases = new CaseStore(db);
    this.declines = new DeclineStore(db);
    this.executions = new ExecutionStore(db);
    this.failures = new FailureStore(db);
    this.files = new FileStore(db);
    this.groups = new GroupStore(db);
    this.parts = new PartStore(db);
    this.moves = new MoveStore(db);
    this.reports = new ReportStore(db);
    this.results = new ResultStore(db, this.cases);
    this.runs = new RunStore(db);
    this.suites = new SuiteStore(db);
    this.tests = new TestStore(db);
    this.pending = new PendingStore(db, this.tests);
    this.totals = new TotalsStore(db);
    this.outbox = new Outbox(db, (scopeId) => this.totals.scope(scopeId).labels);
  }

  /** Closes the database and throws `StateError` where it cannot be read. */
  static over(db: Database, directory: string): Ledger {
    try {
      const ledger = new Ledger(db);
      ledger.outbox.check();
      return ledger;
    } catch (error) {
      db.close();
      throw explainStateError(error, directory);
    }
  }

  /** All of `work` is stored or none of it, in memory as on disk. */
  transaction<T>(work: () => T): T {
    let mark: ReturnType<Outbox['mark']> | undefined;
    try {
      return this.db.transaction(() => {
        this.catchUp();
        mark = this.outbox.mark();
        const result = work();
        this.totals.flush();
        this.outbox.flush();
        return result;
      });
    } catch (error) {
      if (!mark) throw error;
      this.rollBack(mark);
      throw error;
    }
  }

  /** The same for long work; see `Database.transactionInTurns`. The span queue shows none of it until it is stored. */
  transactionInTurns<T>(work: Work<T>): Promise<T> {
    const { outbox, totals } = this;
    let mark: ReturnType<Outbox['mark']> | undefined;
    const begin = (): void => {
      this.catchUp();
      outbox.committedEnd = mark = outbox.mark();
    };
    function* whole(): Work<T> {
      begin();
      const result = yield* work;
      totals.flush();
      outbox.flush();
      return result;
    }
    return this.db.transactionInTurns(whole(), (isCommitted) => {
      outbox.committedEnd = undefined;
      if (mark && !isCommitted) this.rollBack(mark);
    });
  }

  /**
   * Reads the totals again after a failed transaction, or another process's commit. That can fail too, so call it
   * before showing them.
   */
  catchUp(): void {
    const dataVersion = this.db.dataVersion();
    if (dataVersion !== this.dataVersion) {
      this.outbox.load();
      this.dataVersion = dataVersion;
      this.invalidate();
    }
    if (!this.isOutOfStep) return;
    this.totals.load();
    this.isOutOfStep = false;
  }

  /** Whether another process has committed since `catchUp`. */
  isBehind(): boolean {
    try {
      return this.db.dataVersion() !== this.dataVersion;
    } catch {
      return false;
    }
  }

  /** Says that stored rows were changed behind the stores' backs. */
  invalidate(): void {
    this.epoch++;
    this.outbox.encoded.clear();
    this.isOutOfStep = true;
  }

  /** Throws unless a small result could be stored now. */
  probe(): void {
    this.db.run('INSERT OR REPLACE INTO meta VALUES (?, randomblob(?))', 'probe', PROBE_BYTES);
    this.db.run('DELETE FROM meta WHERE key = ?', 'probe');
  }

  /** Whether the files found at the very first start have all been recorded. */
  hasCaughtUp(): boolean {
    return this.db.meta('caught_up') === 1;
  }

  markCaughtUp(): void {
    this.db.setMeta('caught_up', 1);
  }

  /** A run as the model again, with all its shards and the newest revision of each result. */
  readRun(record: RunRecord): Run {
    const groups: Group[] = this.groups.ofRun(record.id).map(({ group }) => group);
    const pendingTests = this.pending.ofRun(record.id).map(({ test }) => test);
    return {
      ...record.header,
      startTime: record.startTime,
      durationMs: record.summary?.durationMs,
      outcome: record.outcome ?? record.header.outcome,
      groups: groups.length > 0 ? groups : undefined,
      tests: this.tests.idsOf(record.id).map((id) => this.tests.read(id)),
      pendingTests: pendingTests.length > 0 ? pendingTests : undefined,
    };
  }

  close(): void {
    this.db.close();
  }

  private rollBack(mark: ReturnType<Outbox['mark']>): void {
    this.isOutOfStep = true;
    this.outbox.rollBack(mark);
    this.catchUp();
  }
}
