/** Turns files into reports. All that goes in and out is plain data, so that it can run on another thread. */
import { join } from 'node:path';
import type { Format, Reading } from '../../formats/format.js';
import { asUnreadable, readFile } from '../../formats/read-file.js';
import { FORMATS } from '../../formats/registry.js';
import { DiskFolder, viewOf } from '../../formats/support/disk-folder.js';
import type { SourceFile } from '../../formats/support/source-file.js';
import type { FormatName, Problem } from '../../model/index.js';
import { fileFilterOf, relativeTo } from '../file-filter.js';
import { type Submission, submissionOf } from '../submission.js';
import type { ReadOptions, WatchEntry } from '../watch-entry.js';
import { type Glance, glanceAt, NO_GLANCE } from './glance.js';

/** One pass over the files that are due in a watched folder. */
export interface RoundOfReading {
  number: number;
  /** The folder's real path. */
  root: string;
  /** Files that no format may open, even as a neighbour. */
  fatalPaths: readonly string[];
}

export interface ReadRequest {
  /** Relative to the watched folder. */
  path: string;
  signature: string;
  changedAt: number;
  /** Set for a first reading. A file that would wait for richer ones until later than this is held, and not read. */
  holdAfter?: number;
  /** It is read before its turn, and may be passed over if another file's reading has accounted for it. */
  isAhead?: boolean;
}

export type FileReading<Report> =
  | { kind: 'missing' }
  | { kind: 'held'; until: number; run: { start: number; end: number } }
  | {
      kind: 'read';
      /** Absolute, as the claims are. */
      path: string;
      claims: string[];
      problems: Problem[];
      reports: Report[];
      /** When the first of them began. */
      start: number | undefined;
      format: FormatName | undefined;
      seconds: number;
    };

/** What reads one watched folder, on this thread or another. */
export interface FolderReader<Report> {
  glance(round: RoundOfReading, paths: readonly string[]): Promise<Glance[]>;
  /** `undefined` for a file that was passed over. */
  read(round: RoundOfReading, requests: readonly ReadRequest[]): Promise<(FileReading<Report> | undefined)[]>;
  /** Says that a round is over, so that its files need not be kept. */
  rest(): void;
}

export interface ReaderHooks<Report> {
  /** Makes a report of a submission, which it may change. */
  finish(submission: Submission): Report;
  /** Is told of each file before it is opened. */
  entering?(path: string, signature: string): void;
}

/** A result dated in the future must not be held until then. */
const LONGEST_HOLD_MS = 2 * 3_600_000;

export class FileReader<Report> implements FolderReader<Report> {
  private readonly formats: readonly Format[];
  private readonly namedFiles: DiskFolder | undefined;
  private readonly claimed = new Set<string>();
  private round: RoundOfReading | undefined;
  private folder: DiskFolder | undefined;

  constructor(
    private readonly entry: WatchEntry,
    private readonly options: ReadOptions,
    private readonly hooks: ReaderHooks<Report>,
  ) {
    this.formats = FORMATS.filter(({ name }) => entry.formats?.includes(name) ?? true);
    if (entry.onlyFile !== undefined)
      this.namedFiles = viewOf(entry.namedPaths ?? [], entry.path, options.maxFileBytes);
  }

  /** Whether it has learnt of so many neighbouring files that it would be slow to learn of them again. */
  get knowsMuch(): boolean {
    return this.folder?.isCrowded ?? false;
  }

  glance(round: RoundOfReading, paths: readonly string[]): Promise<Glance[]> {
    const folder = this.folderFor(round);
    const glances = paths.map((path) => {
      const file = folder.file(join(round.root, path));
      if (!file) return NO_GLANCE;
      folder.release(file);
      return glanceAt(file, this.formats);
    });
    return Promise.resolve(glances);
  }

  read(
    round: RoundOfReading,
    requests: readonly ReadRequest[],
  ): Promise<(FileReading<Report> | undefined)[]> {
    const folder = this.folderFor(round);
    return Promise.resolve(requests.map((request) => this.readOne(folder, request)));
  }

  rest(): void {
    this.folder?.forget();
    this.claimed.clear();
  }

  private folderFor(round: RoundOfReading): DiskFolder {
    const { entry, options } = this;
    if (round.number !== this.round?.number) this.rest();
    this.round = round;
    if (this.folder?.root === round.root) return this.folder;
    const filter = fileFilterOf(entry, options.excluded);
    const isHidden = (path: string): boolean =>
      (this.round?.fatalPaths.includes(path) ?? false) ||
      (entry.ignore.length > 0 && filter.isHidden(relativeTo(round.root, path)));
    return (this.folder = new DiskFolder(round.root, options.maxFileBytes, isHidden));
  }

  private readOne(folder: DiskFolder, request: ReadRequest): FileReading<Report> | undefined {
    const startedAt = performance.now();
    const path = join(folder.root, request.path);
    if (request.isAhead && this.claimed.has(path)) return undefined;
    this.hooks.entering?.(path, request.signature);
    const file = folder.file(path);
    if (!file) return { kind: 'missing' };
    const reading = readFile(file, this.formats, { folder, options: this.entry }, this.namedFiles) ?? {
      runs: [],
    };
    folder.release(file);
    const hold = holdOf(reading, file, request);
    if (hold) return hold;
    const { runs, problems = [], claims = [] } = reading;
    for (const claim of claims) this.claimed.add(claim);
    const origin = {
      root: folder.root,
      path: file.path,
      relativePath: request.path,
      mtimeMs: file.mtimeMs,
      writtenAt: claims.reduce((time, each) => Math.max(time, folder.file(each)?.mtimeMs ?? 0), file.mtimeMs),
      changedAt: request.changedAt,
    };
    const made = runs.flatMap((run) => {
      try {
        const report = this.hooks.finish(submissionOf(run, origin, this.entry, this.options));
        return { report, start: run.startTime ?? 0 };
      } catch (error) {
        const { reason, message } = asUnreadable(error, run.format);
        problems.push({ path: file.path, reason, message });
        return [];
      }
    });
    made.sort((a, b) => a.start - b.start);
    return {
      kind: 'read',
      path: file.path,
      claims,
      problems,
      reports: made.map(({ report }) => report),
      start: made[0]?.start,
      format: runs[0]?.format,
      seconds: (performance.now() - startedAt) / 1000,
    };
  }
}

function holdOf(
  { holdUntil, runs: [run] }: Reading,
  file: SourceFile,
  { holdAfter, changedAt }: ReadRequest,
): FileReading<never> | undefined {
  if (holdUntil === undefined || holdAfter === undefined) return undefined;
  const until = Math.min(holdUntil, changedAt + LONGEST_HOLD_MS);
  if (run && until <= holdAfter) return undefined;
  const start = run?.startTime ?? run?.tests[0]?.startTime ?? file.mtimeMs;
  return { kind: 'held', until, run: { start, end: start + (run?.durationMs ?? 0) } };
}
