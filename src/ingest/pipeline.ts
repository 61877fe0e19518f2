import { updateStoredCauses } from '../history/index.js';
import { explainStateError, isBusyError, isStorageError, type RetentionOptions } from '../ledger/index.js';
import { messageOf, Mutex } from '../model/index.js';
import type { WatchFunction } from '../watch/index.js';
import { type CommitContext, Committer } from './committer.js';
import { entryWarnings, followLabelChanges } from './entry-changes.js';
import type { PackedSubmission } from './packed-submission.js';
import { ProblemTracker, type UnreadableFile } from './problems.js';
import { Publisher } from './publisher.js';
import { CrashGuard, FATAL_FILES } from './reading/crash-guard.js';
import type { Readers } from './reading/readers.js';
import { HOLD_POLICIES, type HoldPolicy } from './reading/round.js';
import type { Receipt, RecorderOptions } from './recorder.js';
import { RunTimeouts } from './run-timeouts.js';
import { type FolderStatus, Source } from './source.js';
import { StateHealth } from './state-health.js';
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
  readers: Readers;
  watchFunction?: WatchFunction;
}

export interface IngestStatus {
  isReady: boolean;
  /** Why results cannot be stored just now. */
  storageError?: string;
  folders: FolderStatus[];
  unreadable: UnreadableFile[];
}

const IDLE_TICK_MS = 1000;
const LONGEST_RETRY_MS = 30_000;
const RUNS_PER_COMMIT = 20;
/** While work keeps failing, trying it again may take this share of the time, and no more. */
const RETRY_SHARE = 0.1;

/** Drives results from the watched folders into the ledger, and publishes them. */
export class Pipeline {
  private readonly sources: Source[];
  private readonly problems: ProblemTracker;
  private readonly committer: Committer;
  private readonly timeouts: RunTimeouts;
  private readonly health: StateHealth;
  private readonly publisher: Publisher;
  private readonly guard: CrashGuard;
  private readonly upkeep: Upkeep;
  private readonly ticks = new Mutex();
  /** Held to write to the ledger, or to read it at length. A tick takes it for each step, so pushes get in between. */
  private readonly ledgerLock = new Mutex();
  private timer: NodeJS.Timeout | undefined;
  private lastBug: string | undefined;
  private phase: 'scanning' | 'catching-up' | 'ready' | 'stopped' = 'scanning';

  constructor(
    private readonly options: PipelineOptions,
    private readonly context: PipelineContext,
  ) {
    const { ledger, log } = context;
    this.problems = new ProblemTracker(options.settleMs, log);
    this.committer = new Committer(options.recording, context);
    this.timeouts = new RunTimeouts(ledger, this.problems);
    this.health = new StateHealth(options.stateDirectory, log);
    this.publisher = new Publisher(context, this.committer, this.health);
    this.upkeep = new Upkeep(options.retention, context);
    this.guard = new CrashGuard(ledger, options.stateDirectory);
    const wake = (): void => this.schedule(0);
    const { problems, guard } = this;
    this.sources = options.entries.map((entry, index) => {
      const reader = context.readers.forFolder(index, () => ({
        suspect: guard.suspect,
        hasRoomForSpans: ledger.outbox.encoded.hasRoom,
      }));
      return new Source(entry, options.read, { ...context, problems, guard, reader, wake });
    });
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
      if (ledger.hasCaughtUp()) await this.ledgerLock.run(() => this.publisher.publish());
    });
  }

  /** Resolves once the files found at the start have been read. */
  async start(): Promise<void> {
    const trialOf = (path: string): ReturnType<Source['trialOf']> =>
      this.sources.map((source) => source.trialOf(path)).find(Boolean);
    await this.ledgerLock.run(() => this.startingUp(() => this.guard.start(trialOf)));
    for (const source of this.sources) {
      if (!this.isStopped()) await this.startingUp(() => source.start());
    }
    if (!this.isStopped()) this.phase = 'catching-up';
    await this.tick();
  }

  async stop(): Promise<void> {
    this.phase = 'stopped';
    for (const source of this.sources) source.watcher.stop();
    clearTimeout(this.timer);
    await this.context.readers.close();
    await this.ticks.drained();
    await this.ledgerLock.drained();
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
  submit(submissions: readonly PackedSubmission[], place: () => void): Promise<Receipt[]> {
    return this.ledgerLock.run(async () => {
      let receipts: Receipt[];
      try {
        this.upkeep.checkClock();
        receipts = await this.committer.submit(submissions, place);
      } catch (error) {
        if (isStorageError(error) && !isBusyError(error)) this.health.failed(error);
        throw error;
      }
      // They are stored, whatever becomes of the page.
      if (this.phase === 'ready')
        await this.publisher.publish().catch((error: unknown) => this.noteFailure(error));
      return receipts;
    });
  }

  /** Runs a long read of the ledger, during which nothing is recorded. */
  whilePaused<Result>(read: () => Promise<Result>): Promise<Result> {
    return this.ledgerLock.run(read);
  }

  /** Looks at every folder now, so that a test need not wait for an event or the next sweep. */
  async sweep(): Promise<void> {
    await this.sweepFolders();
    await this.tick();
  }

  /** Does all that is due. Timers call it; so may a test that has moved the clock. */
  tick(): Promise<void> {
    return this.ticks.run(async () => {
      if (this.isStopped()) return;
      clearTimeout(this.timer);
      const startedAt = performance.now();
      try {
        await this.work();
        const due = Math.min(...this.sources.map(({ queue }) => queue.nextDue())) - this.context.now();
        this.schedule(this.upkeep.hasMoreToDo ? 0 : Math.min(due, IDLE_TICK_MS));
      } catch (error) {
        if (this.isStopped()) return;
        this.noteFailure(error);
        // What was stored before the failure still counts.
        if (this.phase === 'ready')
          await this.ledgerLock
            .run(() => this.publisher.publish())
            .catch((cause: unknown) => this.noteFailure(cause));
        this.schedule(
          Math.min(Math.max(IDLE_TICK_MS, (performance.now() - startedAt) / RETRY_SHARE), LONGEST_RETRY_MS),
        );
      }
    });
  }

  private async work(): Promise<void> {
    const { ledger, now } = this.context;
    await this.ledgerLock.run(() => {
      ledger.catchUp();
      this.upkeep.checkClock();
    });
    const isFirstStart = !ledger.hasCaughtUp();
    // What is there at a very first start is history, however recently it was copied in.
    const settleMs = isFirstStart ? -Infinity : this.options.settleMs;
    // Files that change from here on may be left for the next tick, so timeouts are judged as of now.
    const asOf = now();
    // Before a run is called cut short, look for the rest of it where no event would have shown it.
    if (this.phase === 'ready' && this.timeouts.due(asOf, settleMs).some(({ isBatch }) => !isBatch))
      await this.sweepFolders();
    const atStart = isFirstStart ? HOLD_POLICIES.firstStart : HOLD_POLICIES.restart;
    for (const source of this.sources)
      await this.drain(source, this.phase === 'ready' ? HOLD_POLICIES.live : atStart);
    await this.closeDueRuns(isFirstStart ? now() : asOf, settleMs);
    await this.ledgerLock.run(() => (this.isStopped() ? undefined : this.finishTick(isFirstStart)));
  }

  private async finishTick(isFirstStart: boolean): Promise<void> {
    const { ledger, now } = this.context;
    this.guard.leave();
    this.committer.rest();
    this.problems.confirm(now());
    if (isFirstStart) ledger.markCaughtUp();
    await this.publisher.publish();
    if (this.phase === 'catching-up') {
      this.phase = 'ready';
      this.committer.runLogLevel = 'info';
      ledger.files.keepOnly([FATAL_FILES, ...this.sources.map(({ id }) => id)]);
    }
    await this.tidy();
    if (this.health.error !== undefined) {
      // Having had nothing to write is no sign that the state can be written.
      ledger.probe();
      this.health.recovered();
    }
    await this.context.reports.store();
  }

  private async tidy(): Promise<void> {
    const { ledger } = this.context;
    const { epoch } = ledger;
    for (const source of this.sources) source.forgetRemoved();
    await this.upkeep.expire();
    if (ledger.epoch !== epoch) await this.publisher.publish();
  }

  private async drain(source: Source, policy: HoldPolicy): Promise<void> {
    if (this.isStopped()) return;
    this.publisher.startBacklog();
    for await (const files of source.read(policy)) {
      if (this.isStopped()) return;
      for (const { format, seconds } of files) if (format) this.context.timings.read(format, seconds);
      await this.ledgerLock.run(() => this.committer.storeFiles(source, files));
      await this.ledgerLock.run(() => this.publisher.keepUp(this.phase === 'ready'));
    }
  }

  private async closeDueRuns(asOf: number, settleMs: number): Promise<void> {
    // A push may add to a run between two commits, so each asks anew which are due.
    const closeSome = async (): Promise<boolean> => {
      const due = this.timeouts.due(asOf, settleMs).map(({ id }) => id);
      if (due.length > 0) this.timeouts.giveUp(await this.committer.closeRuns(due.slice(0, RUNS_PER_COMMIT)));
      return due.length > RUNS_PER_COMMIT;
    };
    while (!this.isStopped() && (await this.ledgerLock.run(closeSome)));
  }

  private async sweepFolders(): Promise<void> {
    for (const source of this.sources) await source.watcher.sweep();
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
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.tick(), Math.max(0, delayMs));
  }

  private isStopped(): boolean {
    return this.phase === 'stopped';
  }
}
