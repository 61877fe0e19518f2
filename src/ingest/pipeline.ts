import { setImmediate as nextTurn } from 'node:timers/promises';
import { updateStoredCauses } from '../history/index.js';
import {
  acknowledgeAdminActions,
  explainStateError,
  isBusyError,
  isStorageError,
  type RetentionOptions,
} from '../ledger/index.js';
import { messageOf } from '../model/index.js';
import type { WatchFunction } from '../watch/index.js';
import { type CommitContext, Committer } from './committer.js';
import { CrashGuard, FATAL_FILES } from './crash-guard.js';
import { entryWarnings, followLabelChanges } from './entry-changes.js';
import { PATIENCE, type Patience } from './file-queue.js';
import { ProblemTracker, type UnreadableFile } from './problems.js';
import type { Receipt, RecorderOptions } from './recorder.js';
import { RunTimeouts } from './run-timeouts.js';
import { type FolderStatus, Source } from './source.js';
import { StateHealth } from './state-health.js';
import type { Submission } from './submission.js';
import { slicesOf, Turns } from './turns.js';
import { Upkeep } from './upkeep.js';
import type { ReadOptions, WatchEntry } from './watch-entry.js';

export interface PipelineOptions {
  entries: readonly WatchEntry[];
  read: ReadOptions;
  recording: RecorderOptions;
  stateDirectory: string;
  /** How long a file must stay unchanged before it is called broken, or its run may time out. */
  settleMs: number;
  retention: RetentionOptions;
}

export interface PipelineContext extends CommitContext {
  watchFunction?: WatchFunction;
}

export interface IngestStatus {
  isReady: boolean;
  /** Why results cannot be stored just now. */
  storageError?: string;
  folders: FolderStatus[];
  unreadable: UnreadableFile[];
}

/** Files are committed in slices: one sync to disk serves many, and a scrape waits for one slice at most. */
const SLICE_MS = 7;
const IDLE_TICK_MS = 1000;
const PUBLISH_EVERY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;
const RUNS_PER_COMMIT = 20;
/** While work keeps failing, trying it again may take this share of the time, and no more. */
const RETRY_SHARE = 0.1;

/** Drives results from the watched folders into the ledger, and publishes them. Does one thing at a time. */
export class Pipeline {
  private readonly sources: Source[];
  private readonly problems: ProblemTracker;
  private readonly committer: Committer;
  private readonly timeouts: RunTimeouts;
  private readonly health: StateHealth;
  private readonly guard: CrashGuard;
  private readonly upkeep: Upkeep;
  private readonly turns = new Turns();
  private lastBug: string | undefined;
  private phase: 'scanning' | 'catching-up' | 'ready' | 'stopped' = 'scanning';

  constructor(
    private readonly options: PipelineOptions,
    private readonly context: PipelineContext,
  ) {
    const { ledger, log } = context;
    this.problems = new ProblemTracker(options.settleMs, log);
    this.committer = new Committer(options.recording, this.problems, context);
    this.timeouts = new RunTimeouts(ledger, this.problems);
    this.health = new StateHealth(options.stateDirectory, log);
    this.upkeep = new Upkeep(options.retention, context);
    this.guard = new CrashGuard(ledger, options.stateDirectory);
    const wake = (): void => this.schedule(0);
    this.sources = options.entries.map(
      (entry) =>
        new Source(entry, options.read, { ...context, problems: this.problems, guard: this.guard, wake }),
    );
  }

  /** On a very first start the page stays empty, so that old history cannot fire alerts as it loads. */
  async publishStored(): Promise<void> {
    await this.startingUp(async () => {
      const { ledger, log, now } = this.context;
      const { entries, recording } = this.options;
      this.upkeep.checkClock();
      updateStoredCauses(ledger);
      for (const note of followLabelChanges(ledger, entries)) log.info(note);
      for (const warning of entryWarnings(ledger, entries, now() - recording.idleAfterMs)) log.warn(warning);
      if (ledger.hasCaughtUp()) await this.turns.take(() => this.publish());
    });
  }

  /** Resolves once the files found at the start have been read. */
  async start(): Promise<void> {
    const trialOf = (path: string): ReturnType<Source['trialOf']> =>
      this.sources.map((source) => source.trialOf(path)).find(Boolean);
    await this.turns.take(() => this.startingUp(() => this.guard.start(trialOf)));
    for (const source of this.sources) {
      if (!this.isStopped()) await this.startingUp(() => source.start());
    }
    if (!this.isStopped()) this.phase = 'catching-up';
    await this.tick();
  }

  async stop(): Promise<void> {
    this.phase = 'stopped';
    for (const source of this.sources) source.watcher.stop();
    await this.turns.finish();
    this.guard.stop();
  }

  status(): IngestStatus {
    const folders = this.sources.map((source) => source.status());
    return {
      isReady: this.phase === 'ready',
      storageError: this.health.error,
      folders,
      unreadable: this.problems.confirmed(),
    };
  }

  /** Stores reports that did not come from a folder. Rejects unless all of them are stored. */
  submit(submissions: readonly Submission[]): Promise<Receipt[]> {
    return this.turns.take(async () => {
      let receipts: Receipt[];
      try {
        this.upkeep.checkClock();
        receipts = this.committer.submit(submissions);
      } catch (error) {
        if (isStorageError(error) && !isBusyError(error)) this.health.failed(error);
        throw error;
      }
      // They are stored, whatever becomes of the page.
      if (this.phase === 'ready') await this.publish().catch((error: unknown) => this.noteFailure(error));
      return receipts;
    });
  }

  /** Looks at every folder now, without waiting for an event or the next sweep. */
  async sweep(): Promise<void> {
    await this.sweepFolders();
    await this.tick();
  }

  /** Does all that is due. Timers call it; so may a test that has moved the clock. */
  tick(): Promise<void> {
    return this.turns.take(async () => {
      if (this.isStopped()) return;
      this.turns.clearTimer();
      const startedAt = performance.now();
      try {
        await this.work();
        const due = Math.min(...this.sources.map(({ queue }) => queue.nextDue())) - this.context.now();
        this.schedule(this.upkeep.hasMoreToDo ? 0 : Math.min(due, IDLE_TICK_MS));
      } catch (error) {
        this.noteFailure(error);
        // What was stored before the failure still counts.
        if (this.phase === 'ready') await this.publish().catch((cause: unknown) => this.noteFailure(cause));
        this.schedule(
          Math.min(Math.max(IDLE_TICK_MS, (performance.now() - startedAt) / RETRY_SHARE), LONGEST_RETRY_MS),
        );
      }
    });
  }

  private async work(): Promise<void> {
    const { ledger, now } = this.context;
    ledger.catchUp();
    this.upkeep.checkClock();
    const isFirstStart = !ledger.hasCaughtUp();
    // What is there at a very first start is history, however recently it was copied in.
    const settleMs = isFirstStart ? -Infinity : this.options.settleMs;
    // Files that change from here on may be left for the next tick, so timeouts are judged as of now.
    const asOf = now();
    // Before a run is called cut short, look for the rest of it where no event would have shown it.
    if (this.phase === 'ready' && this.timeouts.due(asOf, settleMs).some(({ isBatch }) => !isBatch))
      await this.sweepFolders();
    const atStart = isFirstStart ? PATIENCE.firstStart : PATIENCE.restart;
    for (const source of this.sources)
      await this.drain(source, this.phase === 'ready' ? PATIENCE.live : atStart);
    this.guard.leave();
    await this.closeDueRuns(isFirstStart ? now() : asOf, settleMs);
    if (this.isStopped()) return;
    this.problems.confirm(now());
    if (isFirstStart) ledger.markCaughtUp();
    await this.publish();
    if (this.phase === 'catching-up') {
      this.phase = 'ready';
      this.committer.runLogLevel = 'info';
      ledger.files.keepOnly([FATAL_FILES, ...this.sources.map(({ id }) => id)]);
    }
    await this.tidy();
    if (this.health.error === undefined) return;
    // Having had nothing to write is no sign that the state can be written.
    ledger.probe();
    this.health.recovered();
  }

  private async tidy(): Promise<void> {
    const { ledger } = this.context;
    const { epoch } = ledger;
    for (const source of this.sources) source.forgetRemoved();
    await this.upkeep.expire();
    if (ledger.epoch !== epoch) await this.publish();
  }

  private async drain(source: Source, patience: Patience): Promise<void> {
    if (this.isStopped()) return;
    let publishedAt = performance.now();
    for (const slice of slicesOf(source.queue.read(patience), SLICE_MS)) {
      if (slice.length > 0) this.committer.storeFiles(source, slice);
      if (this.phase === 'ready' && performance.now() - publishedAt > PUBLISH_EVERY_MS) {
        await this.publish();
        publishedAt = performance.now();
      }
      await nextTurn();
      if (this.isStopped()) return;
    }
  }

  private async closeDueRuns(asOf: number, settleMs: number): Promise<void> {
    const due = this.timeouts.due(asOf, settleMs).map(({ id }) => id);
    while (due.length > 0 && !this.isStopped()) {
      this.timeouts.giveUp(this.committer.closeRuns(due.splice(0, RUNS_PER_COMMIT)));
      await nextTurn();
    }
  }

  private async sweepFolders(): Promise<void> {
    for (const source of this.sources) await source.watcher.sweep();
  }

  private async publish(): Promise<void> {
    const { ledger, reports, page } = this.context;
    await acknowledgeAdminActions(ledger, async () => {
      ledger.catchUp();
      if (this.health.error === undefined) this.committer.summariseChanged();
      await reports.refresh();
      await page.refresh();
    });
  }

  /** Nothing here ends the process: the same files and state would end it again at every start. */
  private noteFailure(error: unknown): void {
    // An admin action has the state just now, or has changed it in the middle of a computation.
    if (isBusyError(error) || this.context.ledger.isBehind()) return;
    if (isStorageError(error)) this.health.failed(error);
    else if (messageOf(error) !== this.lastBug) {
      this.lastBug = messageOf(error);
      this.context.log.error(
        { err: error },
        'Results could not be processed; this is a bug in testrun-exporter',
      );
    }
  }

  /** A state that cannot be read at the start is an error for the user. */
  private async startingUp(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      throw isStorageError(error) ? explainStateError(error, this.options.stateDirectory) : error;
    }
  }

  private schedule(delayMs: number): void {
    if (this.phase === 'scanning' || this.isStopped()) return;
    this.turns.setTimer(() => void this.tick(), delayMs);
  }

  private isStopped(): boolean {
    return this.phase === 'stopped';
  }
}
