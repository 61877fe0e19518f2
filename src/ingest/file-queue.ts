import { join } from 'node:path';
import type { Format, Reading } from '../formats/format.js';
import { asUnreadable, readFile } from '../formats/read-file.js';
import { FORMATS } from '../formats/registry.js';
import { DiskFolder, viewOf } from '../formats/support/disk-folder.js';
import type { Problem, Run } from '../model/index.js';
import type { CrashGuard } from './crash-guard.js';
import { type FileFilter, fileFilterOf, relativeTo } from './file-filter.js';
import { startHintOf } from './start-hint.js';
import { type FileOrigin, type Submission, submissionOf } from './submission.js';
import type { ReadOptions, WatchEntry } from './watch-entry.js';

export interface QueuedFile {
  /** Relative to the watched folder. */
  path: string;
  signature: string;
  changedAt: number;
  notBefore: number;
  /** Set once it has given way to richer files: when its run began and ended. */
  heldRun?: { start: number; end: number };
}

/** What came of reading one file. */
export interface FileResult {
  /** The file, and the queued ones that its reading accounts for. */
  files: QueuedFile[];
  /** Every absolute path that this reading has the last word on. */
  covered: string[];
  submissions: Submission[];
  problems: Problem[];
}

/** How willing a reading is to wait for richer files that may be on their way. */
export const PATIENCE = {
  live: { graceMs: 300, waivedMs: 0 },
  restart: { graceMs: 0, waivedMs: 0 },
  /** What was just copied in is history. Only a run that is still going on is waited for. */
  firstStart: { graceMs: 0, waivedMs: 10_000 },
  once: { graceMs: 0, waivedMs: Infinity },
} satisfies Record<string, Patience>;

export interface Patience {
  /** After a file changes: the reports of one run are written within moments of each other. */
  graceMs: number;
  /** A wait that a format asks for is skipped if it would end within this. */
  waivedMs: number;
}

/** A result dated in the future must not be held until then. */
const LONGEST_HOLD_MS = 2 * 3_600_000;
const IO_RETRY_MS = 30_000;
const OUT_OF_REACH_RETRY_MS = 1000;
/** A large file that is still growing may take this share of the time, and no more. */
const REREAD_SHARE = 0.1;

/** The files of one watched folder that are waiting to be read. */
export class FileQueue {
  readonly filter: FileFilter;
  private readonly formats: readonly Format[];
  private readonly files = new Map<string, QueuedFile>();
  private readonly restUntil = new Map<string, number>();
  private readonly namedFiles: DiskFolder | undefined;
  private folder: DiskFolder | undefined;

  constructor(
    readonly entry: WatchEntry,
    private readonly options: ReadOptions,
    private readonly now: () => number,
    private readonly guard?: Pick<CrashGuard, 'enter' | 'isFatal'>,
  ) {
    this.filter = fileFilterOf(entry, options.excluded);
    this.formats = FORMATS.filter(({ name }) => entry.formats?.includes(name) ?? true);
    if (entry.onlyFile !== undefined)
      this.namedFiles = viewOf(entry.namedPaths ?? [], entry.path, options.maxFileBytes);
  }

  get size(): number {
    return this.files.size;
  }

  /** The folder's real path, while it exists. */
  get root(): string | undefined {
    return this.folder?.root;
  }

  setRoot(root: string | undefined): void {
    const isHidden = (path: string): boolean =>
      (this.guard?.isFatal(path) ?? false) ||
      (this.entry.ignore.length > 0 && this.filter.isHidden(relativeTo(root ?? '', path)));
    this.folder = root === undefined ? undefined : new DiskFolder(root, this.options.maxFileBytes, isHidden);
  }

  add(path: string, signature: string, changedAt: number): void {
    this.files.set(path, { path, signature, changedAt, notBefore: this.restUntil.get(path) ?? 0 });
  }

  remove(path: string): void {
    this.files.delete(path);
    this.restUntil.delete(path);
  }

  /** For files whose results could not be stored. */
  putBack(files: readonly QueuedFile[]): void {
    for (const file of files) {
      if (!this.files.has(file.path)) this.files.set(file.path, file);
    }
  }

  /** When the next file may be read. */
  nextDue(): number {
    let due = Infinity;
    for (const file of this.files.values()) due = Math.min(due, file.notBefore);
    return due;
  }

  /** Reads the files that are due in the order that they ran. One that gives way is read after the rest of its run. */
  *read(patience: Patience): Generator<FileResult | undefined> {
    const due = [...this.files.values()].filter((file) => !file.heldRun && this.isDue(file));
    let held = [...this.files.values()].filter((file) => file.heldRun);
    for (const file of yield* this.oldestFirst(due)) {
      if (!this.isDue(file)) continue;
      const result = this.readOne(file, patience);
      const waiting = this.files.get(file.path);
      if (waiting?.heldRun) held.push(waiting);
      const start = result?.submissions[0]?.run.startTime;
      const earlier = start === undefined ? [] : held.filter((each) => this.isOverBefore(each, start));
      if (!result || earlier.length === 0) {
        yield result;
        continue;
      }
      // The caller may stop at any yield, so the file goes back in the queue while older runs go first.
      this.putBack(result.files);
      yield* this.readHeld(earlier, patience);
      held = held.filter((each) => this.files.get(each.path) === each);
      if (this.isDue(file)) yield this.readOne(file, patience);
    }
    yield* this.readHeld(
      [...this.files.values()].filter((file) => file.heldRun),
      patience,
    );
    this.folder?.forget();
  }

  private isOverBefore(file: QueuedFile, time: number): boolean {
    return file.heldRun !== undefined && file.heldRun.end < time && this.isDue(file);
  }

  private *readHeld(files: QueuedFile[], patience: Patience): Generator<FileResult | undefined> {
    for (const file of files.sort((a, b) => (a.heldRun?.start ?? 0) - (b.heldRun?.start ?? 0))) {
      if (this.isDue(file)) yield this.readOne(file, patience);
    }
  }

  private *oldestFirst(files: QueuedFile[]): Generator<undefined, QueuedFile[]> {
    const { folder } = this;
    if (!folder || files.length < 2) return files;
    const hinted: { queued: QueuedFile; start: number }[] = [];
    for (const queued of files) {
      const file = folder.file(join(folder.root, queued.path));
      hinted.push({ queued, start: file ? startHintOf(file) : 0 });
      if (file) folder.release(file);
      yield;
    }
    return hinted.sort((a, b) => a.start - b.start).map(({ queued }) => queued);
  }

  private isDue(file: QueuedFile): boolean {
    return this.files.get(file.path) === file && file.notBefore <= this.now();
  }

  private readOne(queued: QueuedFile, patience: Patience): FileResult | undefined {
    const { folder, entry } = this;
    const startedAt = this.now();
    this.remove(queued.path);
    const refusal = folder && this.guard?.enter(join(folder.root, queued.path), queued.signature);
    if (refusal) return { files: [queued], covered: [refusal.path], submissions: [], problems: [refusal] };
    const file = folder?.file(join(folder.root, queued.path));
    if (!folder || !file) {
      // If it is gone, the watcher will say so. If it is only out of reach, it will come back unchanged.
      this.putBack([{ ...queued, notBefore: startedAt + OUT_OF_REACH_RETRY_MS }]);
      return undefined;
    }
    const context = { folder, options: entry };
    const reading: Reading = readFile(file, this.formats, context, this.namedFiles) ?? { runs: [] };
    folder.release(file);
    if (reading.holdUntil !== undefined && !queued.heldRun) {
      const asked = Math.min(reading.holdUntil, queued.changedAt + LONGEST_HOLD_MS);
      const until = asked <= startedAt + patience.waivedMs ? 0 : asked;
      const grace = queued.changedAt + patience.graceMs;
      const [run] = reading.runs;
      const start = run?.startTime ?? run?.tests[0]?.startTime ?? file.mtimeMs;
      const heldRun = { start, end: start + (run?.durationMs ?? 0) };
      this.files.set(queued.path, { ...queued, notBefore: Math.max(grace, until), heldRun });
      return undefined;
    }
    const { problems = [], claims = [] } = reading;
    const claimed = claims.flatMap((claim) => this.files.get(relativeTo(folder.root, claim)) ?? []);
    for (const { path } of claimed) this.remove(path);
    const origin = {
      root: folder.root,
      path: file.path,
      relativePath: queued.path,
      mtimeMs: file.mtimeMs,
      writtenAt: claims.reduce((time, path) => Math.max(time, folder.file(path)?.mtimeMs ?? 0), file.mtimeMs),
      changedAt: queued.changedAt,
    };
    const submissions = reading.runs.flatMap((run) => this.prepare(run, origin, problems));
    submissions.sort((a, b) => (a.run.startTime ?? 0) - (b.run.startTime ?? 0));
    if (problems.length > 0) this.planRetry(queued, problems, startedAt);
    return { files: [queued, ...claimed], covered: [file.path, ...claims], submissions, problems };
  }

  private prepare(run: Run, origin: FileOrigin, problems: Problem[]): Submission[] {
    try {
      return [submissionOf(run, origin, this.entry, this.options)];
    } catch (error) {
      const { reason, message } = asUnreadable(error, run.format);
      problems.push({ path: origin.path, reason, message });
      return [];
    }
  }

  private planRetry(queued: QueuedFile, problems: readonly Problem[], startedAt: number): void {
    const now = this.now();
    this.restUntil.set(queued.path, now + (now - startedAt) / REREAD_SHARE);
    // The system may refuse a read for a while without the file ever changing.
    if (problems.some(({ reason }) => reason === 'io_error'))
      this.putBack([{ ...queued, notBefore: now + IO_RETRY_MS }]);
  }
}
