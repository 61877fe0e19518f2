import type { Logger } from 'pino';
import type { LiveReports } from '../history/index.js';
import { isStorageError, type Ledger, msAhead, type RunRecord } from '../ledger/index.js';
import type { MetricsPage, Timings } from '../metrics/index.js';
import { describeFold, formatDuration, formatTime, type Work } from '../model/index.js';
import type { PackedSubmission } from './packed-submission.js';
import { type Receipt, Recorder, type RecorderOptions } from './recorder.js';
import type { ReadFile, Source } from './source.js';

export interface CommitContext {
  ledger: Ledger;
  reports: LiveReports;
  page: MetricsPage;
  timings: Timings;
  log: Logger;
  now: () => number;
  /** Called after each commit, which may have queued spans. */
  onCommit: () => void;
}

/** Paths and pushes can name any number of suites. */
const MOST_FOLDS_LOGGED = 1000;

/**
 * Puts results into the ledger, many to a transaction. A storage error is thrown, with nothing lost; any other
 * error costs only the file or the run that caused it. Its methods must be called one at a time.
 */
export class Committer {
  /** Runs found at the start are not news. */
  runLogLevel: 'debug' | 'info' = 'debug';
  private current: { recorder: Recorder; epoch: number } | undefined;
  private closedRuns: RunRecord[] = [];
  private readonly loggedFolds = new Set<string>();

  constructor(
    private readonly options: RecorderOptions,
    private readonly context: CommitContext,
  ) {}

  /** Stores all of them, or throws. `place` may change them first, by what the ledger holds. */
  submit(submissions: readonly PackedSubmission[], place: () => void): Promise<Receipt[]> {
    return this.commit((recorder) => this.recordAll(recorder, submissions, place));
  }

  async summariseChanged(): Promise<void> {
    if (this.context.ledger.runs.hasStale()) await this.commit((recorder) => recorder.summariseChanged());
  }

  storeFiles(source: Source, files: readonly ReadFile[]): Promise<void> {
    return this.commitEach(
      files,
      (recorder, file) => this.recordFile(recorder, source, file),
      (file, err) => {
        if (err === undefined) {
          source.settle(file);
          return;
        }
        const [path = ''] = file.covered;
        this.context.log.error(
          { path, err },
          'A result could not be recorded; this is a bug in testrun-exporter',
        );
        const message = 'it could not be recorded; see the log';
        // It is no file that is still being written, so it is reported at once.
        source.settle({ ...file, covered: [path], problems: [{ path, reason: 'invalid', message }] }, 0);
      },
    );
  }

  /** Returns the ids of the runs that could not be closed. */
  async closeRuns(ids: readonly number[]): Promise<number[]> {
    const { ledger, log } = this.context;
    const failed: number[] = [];
    await this.commitEach(
      ids,
      function* (recorder, id) {
        const run = ledger.runs.find(id);
        if (run) yield* recorder.close(run);
      },
      (id, err) => {
        if (err === undefined) return;
        failed.push(id);
        log.error({ err }, 'A run could not be closed; this is a bug in testrun-exporter');
      },
    );
    return failed;
  }

  /** Lets go of what the recorder remembers. */
  rest(): void {
    this.current = undefined;
  }

  private *recordAll(
    recorder: Recorder,
    submissions: readonly PackedSubmission[],
    place: () => void,
  ): Work<Receipt[]> {
    const { runs } = this.context.ledger;
    const receipts: Receipt[] = [];
    place();
    for (const submission of submissions) receipts.push(yield* this.record(recorder, submission));
    yield* recorder.summariseChanged();
    return receipts.map((receipt) => ({ ...receipt, run: receipt.run && runs.byId(receipt.run.id) }));
  }

  private *recordFile(recorder: Recorder, source: Source, file: ReadFile): Work {
    for (const submission of file.reports) yield* this.record(recorder, submission);
    source.remember(file);
    yield;
  }

  private *record(recorder: Recorder, submission: PackedSubmission): Work<Receipt> {
    const receipt = yield* recorder.record(submission);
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
  private async commitEach<Item>(
    items: readonly Item[],
    work: (recorder: Recorder, item: Item) => Work,
    settled: (item: Item, error?: unknown) => void,
  ): Promise<void> {
    let failure: unknown;
    try {
      await this.commit(function* (recorder) {
        for (const item of items) yield* work(recorder, item);
      });
    } catch (error) {
      if (isStorageError(error)) throw error;
      failure = error;
    }
    for (const item of items) {
      if (failure === undefined || items.length === 1) settled(item, failure);
      else await this.commitEach([item], work, settled);
    }
  }

  private async commit<T>(work: (recorder: Recorder) => Work<T>): Promise<T> {
    const { ledger, timings, onCommit } = this.context;
    const startedAt = performance.now();
    this.closedRuns = [];
    const result = await ledger.transactionInTurns(this.withRecorder(work)).catch((error: unknown) => {
      this.rest();
      throw error;
    });
    timings.committed((performance.now() - startedAt) / 1000);
    for (const run of this.closedRuns) this.announce(run);
    onCommit();
    return result;
  }

  /** The last commit's recorder serves again, unless what it remembers may be void. */
  private *withRecorder<T>(work: (recorder: Recorder) => Work<T>): Work<T> {
    const { ledger, reports, page, now } = this.context;
    const { epoch } = ledger;
    if (this.current?.epoch !== epoch) {
      const recorder = new Recorder(ledger, this.options, now, {
        changed: (run, change) => {
          page.noteNewTotals(run.scopeId);
          if (change === 'history') reports.noteChange(run);
        },
        closed: (run) => this.closedRuns.push(run),
      });
      this.current = { recorder, epoch };
    }
    return yield* work(this.current.recorder);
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
