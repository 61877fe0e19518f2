import { join } from 'node:path';
import type { Logger } from 'pino';
import { FORMATS } from '../formats/registry.js';
import { isInside } from '../formats/support/disk-folder.js';
import type { Ledger } from '../ledger/index.js';
import { keyOf } from '../model/index.js';
import { FolderWatcher, type WatchFunction, type WatchListener } from '../watch/index.js';
import { fileFilterOf, realOrSame, relativeTo } from './file-filter.js';
import type { PackedSubmission } from './packed-submission.js';
import { blockedFolderProblem, folderFaultOf, type ProblemTracker } from './problems.js';
import type { CrashGuard } from './reading/crash-guard.js';
import { FileQueue } from './reading/file-queue.js';
import type { FolderReader } from './reading/file-reader.js';
import { type FileResult, type HoldPolicy, Round } from './reading/round.js';
import type { TrialRead } from './reading/trial-read.js';
import type { ReadOptions, WatchEntry } from './watch-entry.js';

export interface SourceContext {
  ledger: Ledger;
  problems: ProblemTracker;
  guard: CrashGuard;
  reader: FolderReader<PackedSubmission>;
  log: Logger;
  now: () => number;
  /** Called when there is a file to read. */
  wake: () => void;
  watchFunction?: WatchFunction;
}

export interface FolderStatus {
  path: string;
  suite: string;
  exists: boolean;
  /** Why it cannot be read. */
  error?: { code: string; message: string };
  filesPending: number;
  /** False once the system has refused a watch, so that only sweeps find changes. */
  hasEvents: boolean;
}

export type ReadFile = FileResult<PackedSubmission>;

const IO_RETRY_MS = 30_000;
/** A large file that is still growing may take this share of the time, and no more. */
const REREAD_SHARE = 0.1;

/** One watched folder: its watcher feeds its queue, less the files that an earlier process has read. */
export class Source implements WatchListener {
  /** Changes with whatever makes the same files give other results, so that they are read again. */
  readonly id: string;
  readonly queue = new FileQueue();
  readonly watcher: FolderWatcher;
  /** What was read before this start and has not been seen since. */
  private alreadyRead: Map<string, string> | undefined;
  private readonly removedPaths = new Set<string>();
  private roundStartedAt = 0;
  private isStarting = true;
  private isRestart = false;
  /** The system's codes for why the folder cannot be found, and cannot be listed. */
  private rootFault: string | undefined;
  private listingFault: string | undefined;
  private hasEvents = true;

  constructor(
    private readonly entry: WatchEntry,
    private readonly options: ReadOptions,
    private readonly context: SourceContext,
  ) {
    const formats = entry.formats ?? FORMATS.map(({ name }) => name);
    const settings = entry.foldRepeats ? [...formats, 'fold_repeats'] : formats;
    this.id = keyOf(entry.path, entry.suite, entry.pathPattern?.names.includes('suite'), ...settings).slice(
      0,
      12,
    );
    const { sweepIntervalMs } = entry;
    this.watcher = new FolderWatcher(
      entry.path,
      { ...fileFilterOf(entry, options.excluded), sweepIntervalMs, watchFunction: context.watchFunction },
      this,
    );
  }

  async start(): Promise<void> {
    this.alreadyRead = this.context.ledger.files.signatures(this.id);
    this.isRestart = this.context.ledger.hasCaughtUp();
    await this.watcher.start();
    this.isStarting = false;
    // A folder that is missing may be a mount that is late, with all its files still to come.
    if (this.queue.root === undefined) return;
    for (const path of this.alreadyRead.keys()) this.removedPaths.add(path);
    this.alreadyRead = undefined;
  }

  /** How another process can read a file just as this folder would, if it is in it. */
  trialOf(path: string): TrialRead | undefined {
    const root = realOrSame(this.entry.path);
    if (!isInside(root, path)) return undefined;
    const [entry, options] = [
      { ...this.entry, pathPattern: undefined },
      { ...this.options, ownerOf: undefined },
    ];
    return { entry, options, root, path: relativeTo(root, path) };
  }

  status(): FolderStatus {
    const { path, suite } = this.entry;
    const code = this.rootFault ?? this.listingFault;
    return {
      path,
      suite,
      exists: this.queue.root !== undefined && this.listingFault === undefined,
      error: code === undefined ? undefined : { code, message: folderFaultOf(code) },
      filesPending: this.queue.size,
      hasEvents: this.hasEvents,
    };
  }

  /** Reads the files that are due. They stay due until they are `settle`d. */
  read(policy: HoldPolicy): AsyncGenerator<ReadFile[]> {
    this.roundStartedAt = this.context.now();
    return new Round({ ...this.context, queue: this.queue }, policy).groups();
  }

  /** Stores that these files were read. One with a problem is left out, so that a restart finds it again. */
  remember({ files, problems }: ReadFile): void {
    const store = this.context.ledger.files;
    const broken = new Set(problems.map(({ path }) => relativeTo(this.queue.root ?? '', path)));
    for (const { path, signature } of files) store.remember(this.id, path, signature);
    for (const path of broken) store.forget(this.id, path);
  }

  /** Takes files out of the queue once they are stored. They may have changed or gone since they were read. */
  settle({ files, covered, problems, seconds }: ReadFile, since = files[0].changedAt): void {
    const { queue, context } = this;
    const [file] = files;
    const now = context.now();
    const isRefusedForNow = problems.some(({ reason }) => reason === 'io_error') && queue.has(file);
    queue.finish(files);
    const inside = (path: string): string => relativeTo(queue.root ?? '', path);
    const standing = problems.filter(({ path }) => !this.removedPaths.has(inside(path)));
    context.problems.update(covered, standing, since);
    for (const { path } of standing) {
      const changed = queue.get(inside(path));
      if (changed) context.problems.noteChange(path, changed.changedAt);
    }
    if (standing.length === 0) return;
    // The system may refuse a read for a while without the file ever changing.
    if (isRefusedForNow) queue.putBack(file, now + IO_RETRY_MS);
    queue.rest(file.path, now + Math.min(1000 * seconds, now - this.roundStartedAt) / REREAD_SHARE);
  }

  forgetRemoved(): void {
    if (this.removedPaths.size === 0) return;
    const { ledger } = this.context;
    ledger.transaction(() => {
      for (const path of this.removedPaths) ledger.files.forget(this.id, path);
    });
    this.removedPaths.clear();
  }

  changed(path: string, signature: string, mtimeMs: number, ctimeMs: number): void {
    this.removedPaths.delete(path);
    const known = this.alreadyRead?.get(path);
    this.alreadyRead?.delete(path);
    if (known === signature) return;
    const now = this.context.now();
    // A copy keeps its old mtime, and one that began while the exporter was down may still be going on.
    const changedAt = this.isStarting ? Math.min(this.isRestart ? ctimeMs : mtimeMs, now) : now;
    this.queue.add(path, signature, changedAt);
    this.context.problems.noteChange(this.absolute(path), changedAt);
    this.context.wake();
  }

  removed(path: string): void {
    this.queue.remove(path);
    this.removedPaths.add(path);
    this.context.problems.forget(this.absolute(path));
  }

  blocked(directory: string, code: string | undefined): void {
    if (directory === '') this.listingFault = code;
    const path = this.absolute(directory);
    this.context.problems.update(
      [path],
      code === undefined ? [] : [blockedFolderProblem(path, code)],
      this.context.now(),
    );
  }

  rootChanged(root: string | undefined, code?: string): void {
    const { path } = this.entry;
    this.queue.root = root;
    this.rootFault = code;
    if (root === undefined) {
      const cause =
        code === 'ENOENT'
          ? 'does not exist'
          : `is not a folder that can be read (${code ?? 'unknown error'})`;
      this.context.log.warn({ path }, `${path} ${cause}; it will be picked up when it appears`);
    } else if (!this.isStarting) this.context.log.info({ path }, `${path} has appeared`);
  }

  eventsFailed(code: string): void {
    if (!this.hasEvents) return;
    this.hasEvents = false;
    const advice = code === 'ENOSPC' ? ' Raise fs.inotify.max_user_watches to find them sooner.' : '';
    this.context.log.warn(
      { path: this.entry.path },
      `File events are not available (${code}), so sweeps will find new results.${advice}`,
    );
  }

  private absolute(path: string): string {
    return join(this.queue.root ?? this.entry.path, path);
  }
}
