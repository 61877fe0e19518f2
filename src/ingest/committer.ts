import type { Logger } from 'pino';
import type { LiveReports } from '../history/index.js';
import { isStorageError, type Ledger, msAhead, type RunRecord } from '../ledger/index.js';
import type { MetricsPage } from '../metrics/index.js';
import { describeFold, formatDuration, formatTime } from '../model/index.js';
import type { FileResult } from './file-queue.js';
import type { ProblemTracker } from './problems.js';
import { type Receipt, Recorder, type RecorderOptions } from './recorder.js';
import type { Source } from './source.js';
import type { Submission } from './submission.js';

export interface CommitContext {
  ledger: Ledger;
  reports: LiveReports;
  page: MetricsPage;
  log: Logger;
  now: () => number;
  /** Called after each commit, which may have queued spans. */
  onCommit: () => void;
}

/** Paths and pushes can name any number of suites. */
const MOST_FOLDS_LOGGED = 1000;

/**
 * Puts results into the ledger, many to a transaction. A storage error is thrown, with nothing lost; any other
 * error costs only the file or the run that caused it.
 */
export class Committer {
  /** Runs found at the start are not news. */
  runLogLevel: 'debug' | 'info' = 'debug';
  private readonly recorder: Recorder;
  private closedRuns: RunRecord[] = [];
  private readonly loggedFolds = new Set<string>();

  constructor(
    options: RecorderOptions,
    private readonly problems: ProblemTracker,
    private readonly context: CommitContext,
  ) {
    const { ledger, reports, page, now } = context;
    this.recorder = new Recorder(ledger, options, now, {
      changed: (run, change) => {
        page.noteNewTotals(run.scopeId);
        if (change === 'history') reports.noteChange(run);
      },
      closed: (run) => this.closedRuns.push(run),
    });
  }

  /** Stores all of them, or throws. */
  submit(submissions: readonly Submission[]): Receipt[] {
    const { runs } = this.context.ledger;
    return this.commit(() => {
      const receipts = submissions.map((submission) => this.record(submission));
      this.recorder.summariseChanged();
      return receipts.map((receipt) => ({ ...receipt, run: receipt.run && runs.byId(receipt.run.id) }));
    });
  }

  summariseChanged(): void {
    if (this.context.ledger.runs.stale().length > 0) this.commit(() => this.recorder.summariseChanged());
  }

  storeFiles(source: Source, results: readonly FileResult[]): void {
    const waiting = new Set(results);
    try {
      this.commitEach(
        results,
        (result) => {
          for (const submission of result.submissions) this.record(submission);
          source.remember(result);
        },
        (result, error) => {
          waiting.delete(result);
          if (error === undefined)
            this.problems.update(result.covered, result.problems, result.files[0]?.changedAt ?? 0);
          else this.blameFile(result, error);
        },
      );
    } finally {
      source.queue.putBack([...waiting].flatMap(({ files }) => files));
    }
  }

  /** Returns the ids of the runs that could not be closed. */
  closeRuns(ids: readonly number[]): number[] {
    const { ledger, log } = this.context;
    const failed: number[] = [];
    this.commitEach(
      ids,
      (id) => {
        const run = ledger.runs.find(id);
        if (run) this.recorder.close(run);
      },
      (id, err) => {
        if (err === undefined) return;
        failed.push(id);
        log.error({ err }, 'A run could not be closed; this is a bug in testrun-exporter');
      },
    );
    return failed;
  }

  private record(submission: Submission): Receipt {
    const receipt = this.recorder.record(submission);
    const { suite, labels } = submission;
    for (const label of receipt.folded) {
      const fold = JSON.stringify([suite, label]);
      if (this.loggedFolds.size >= MOST_FOLDS_LOGGED || this.loggedFolds.has(fold)) continue;
      this.loggedFolds.add(fold);
      this.context.log.warn({ suite, labels }, describeFold(suite, label));
    }
    return receipt;
  }

  /** Commits the items together or, where that fails, one by one. `settled` hears how each one fared. */
  private commitEach<Item>(
    items: readonly Item[],
    work: (item: Item) => void,
    settled: (item: Item, error?: unknown) => void,
  ): void {
    let failure: unknown;
    try {
      this.commit(() => items.forEach(work));
    } catch (error) {
      if (isStorageError(error)) throw error;
      failure = error;
    }
    for (const item of items) {
      if (failure === undefined || items.length === 1) settled(item, failure);
      else this.commitEach([item], work, settled);
    }
  }

  private blameFile({ covered: [path = ''] }: FileResult, err: unknown): void {
    this.context.log.error(
      { path, err },
      'A result could not be recorded; this is a bug in testrun-exporter',
    );
    const message = 'it could not be recorded; see the log';
    this.problems.update([path], [{ path, reason: 'invalid', message }], 0);
  }

  private commit<T>(work: () => T): T {
    this.closedRuns = [];
    const result = this.context.ledger.transaction(work);
    for (const run of this.closedRuns) this.announce(run);
    this.context.onCommit();
    return result;
  }

  private announce(run: RunRecord): void {
    const { ledger, log } = this.context;
    const { scopeId, outcome, summary, trace, startTime } = run;
    const { suite } = ledger.totals.scope(scopeId).labels;
    const tests = Object.fromEntries(Object.entries(summary?.tests ?? {}).filter(([, count]) => count > 0));
    log[this.runLogLevel]({ suite, outcome, tests, trace_id: trace.traceId }, 'Recorded a run');
    if (msAhead(run) === 0) return;
    log.warn(
      { suite, trace_id: trace.traceId },
      `A run is dated ${formatTime(startTime)}, ${formatDuration(msAhead(run))} in the future, so gauges take it to have ended just now. ` +
        'Check the clocks of this machine and of the one that ran it.',
    );
  }
}
