import { join } from 'node:path';
import type { FormatName, Problem } from '../../model/index.js';
import { relativeTo } from '../file-filter.js';
import type { CrashGuard } from './crash-guard.js';
import type { FileQueue, QueuedFile } from './file-queue.js';
import type { FileReading, FolderReader, ReadRequest, RoundOfReading } from './file-reader.js';
import { type Glance, NO_GLANCE } from './glance.js';
import { type Fetched, ReadAhead } from './read-ahead.js';

/** What came of reading one file. */
export interface FileResult<Report> {
  /** The file, and the queued ones that its reading accounts for. */
  files: [QueuedFile, ...QueuedFile[]];
  /** Every absolute path that this reading has the last word on. */
  covered: string[];
  reports: Report[];
  problems: Problem[];
  format?: FormatName;
  seconds: number;
}

/** How long a file waits for richer ones that may be on their way. */
export interface HoldPolicy {
  /** After a file changes: the reports of one run are written within moments of each other. */
  graceMs: number;
  /** A wait that a format asks for is skipped if it would end within this. */
  waivedMs: number;
}

export const HOLD_POLICIES = {
  live: { graceMs: 300, waivedMs: 0 },
  restart: { graceMs: 0, waivedMs: 0 },
  /** What was just copied in is history. Only a run that is still going on is waited for. */
  firstStart: { graceMs: 0, waivedMs: 10_000 },
  once: { graceMs: 0, waivedMs: Infinity },
} satisfies Record<string, HoldPolicy>;

export interface RoundContext<Report> {
  queue: FileQueue;
  reader: FolderReader<Report>;
  now: () => number;
  guard?: Pick<CrashGuard, 'fatalPaths' | 'refusalOf' | 'blame'>;
}

const OUT_OF_REACH_RETRY_MS = 1000;
const GLANCES_PER_REQUEST = 1000;
/** Results are handed over in groups: one sync to disk serves a group, and a push waits for one at most. */
const GROUP = { bytes: 3 * 1024 * 1024, files: 100, secondsToRead: 0.2 };
/** The first is small, so that storing starts soon. */
const FIRST_SECONDS_TO_READ = 0.05;

let rounds = 0;

function glanceOf(file: QueuedFile): Glance {
  return file.glance ?? NO_GLANCE;
}

/**
 * Reads the files that are due in the order that they ran, since a failure's span says what was known when it was
 * recorded. One that gives way to richer files is read after the rest of its run.
 */
export class Round<Report> {
  private readonly number = ++rounds;
  private readonly root: string | undefined;
  /** Those that a result has accounted for. */
  private readonly taken = new Set<QueuedFile>();
  private held: QueuedFile[] = [];
  /** With files of one kind alone, none has a richer one among them to give way to. */
  private isOfOneKind = false;
  private group: FileResult<Report>[] = [];
  private groupBytes = 0;
  private secondsToRead = FIRST_SECONDS_TO_READ;

  constructor(
    private readonly context: RoundContext<Report>,
    private readonly policy: HoldPolicy,
  ) {
    this.root = context.queue.root;
  }

  /** The files stay in the queue, for the caller to finish once it has stored their results. */
  async *groups(): AsyncGenerator<FileResult<Report>[]> {
    const due = this.context.queue.all().filter((file) => this.isDue(file));
    if (due.length === 0) return;
    this.held = due.filter((file) => file.heldRun);
    try {
      yield* this.readInOrder(await this.oldestFirst(due.filter((file) => !file.heldRun)));
      yield* this.readHeld(() => true);
      if (this.group.length > 0) yield this.group;
    } finally {
      this.context.reader.rest();
    }
  }

  private async *readInOrder(files: readonly QueuedFile[]): AsyncGenerator<FileResult<Report>[]> {
    const bytesOf = (file: QueuedFile): number => glanceOf(file).bytes;
    const isWanted = (file: QueuedFile): boolean => this.isDue(file) && !this.refusalOf(file);
    const fetch = (batch: readonly QueuedFile[]): Promise<Fetched<Report>[]> =>
      this.fetch(batch, true).catch(() => []);
    const ahead = new ReadAhead(files, { bytesOf, isWanted, fetch });
    for (const file of files) {
      ahead.fill(this.groupBytes);
      if (!this.hasRoomFor(file)) {
        yield this.group;
        [this.group, this.groupBytes, this.secondsToRead] = [[], 0, GROUP.secondsToRead];
        ahead.fill(0);
      }
      const early = await ahead.take(file);
      if (!this.isDue(file)) continue;
      const { reading, version } = early?.reading ? early : await this.fetchNow(file);
      if (reading?.kind !== 'read') {
        this.postpone(file, reading);
        continue;
      }
      const { start = -Infinity } = reading;
      if (!file.heldRun && this.held.length > 0) yield* this.readHeld(({ end }) => end < start);
      if (this.isDue(file)) this.add(file, reading, version);
    }
  }

  private async *readHeld(isEarly: (run: { end: number }) => boolean): AsyncGenerator<FileResult<Report>[]> {
    const due = new Set(
      this.held.filter((file) => file.heldRun && isEarly(file.heldRun) && this.isDue(file)),
    );
    if (due.size === 0) return;
    this.held = this.held.filter((file) => !due.has(file));
    yield* this.readInOrder([...due].sort((a, b) => (a.heldRun?.start ?? 0) - (b.heldRun?.start ?? 0)));
  }

  private async oldestFirst(files: QueuedFile[]): Promise<QueuedFile[]> {
    if (files.length < 2) return files;
    for (let from = 0; from < files.length; from += GLANCES_PER_REQUEST) {
      const some = files.slice(from, from + GLANCES_PER_REQUEST);
      const glances = await this.context.reader.glance(
        this.description(),
        some.map(({ path }) => path),
      );
      for (const [index, file] of some.entries()) file.glance = glances[index];
    }
    const known = files.map(glanceOf).filter(({ kind }) => kind !== undefined);
    this.isOfOneKind =
      this.held.length === 0 &&
      known.every(({ kind, isStartStated }) => kind && kind === known[0]?.kind && isStartStated);
    return files.sort((a, b) => glanceOf(a).start - glanceOf(b).start);
  }

  private async fetch(files: readonly QueuedFile[], isAhead: boolean): Promise<Fetched<Report>[]> {
    const { queue, reader, now } = this.context;
    const { version } = queue;
    const { graceMs, waivedMs } = this.policy;
    const requests = files.map(({ path, signature, changedAt, heldRun }): ReadRequest => {
      const mayGoAtOnce = this.isOfOneKind && changedAt + graceMs <= now();
      const holdAfter = heldRun ? undefined : mayGoAtOnce ? now() + waivedMs : -Infinity;
      return { path, signature, changedAt, holdAfter, isAhead };
    });
    return (await reader.read(this.description(), requests)).map((reading) => ({ reading, version }));
  }

  /** Where the reader dies, the guard finds the file that it died of, which may be another. */
  private async fetchNow(file: QueuedFile): Promise<Fetched<Report>> {
    for (;;) {
      const refusal = this.refusalOf(file);
      if (refusal) {
        const nothing = { claims: [], reports: [], start: undefined, format: undefined, seconds: 0 };
        return { reading: { kind: 'read', path: refusal.path, problems: [refusal], ...nothing }, version: 0 };
      }
      try {
        return (await this.fetch([file], false))[0] as Fetched<Report>;
      } catch (error) {
        if (!this.context.guard?.blame(error)) throw error;
      }
    }
  }

  private postpone(
    file: QueuedFile,
    reading: Exclude<FileReading<Report>, { kind: 'read' }> | undefined,
  ): void {
    const now = this.context.now();
    const { graceMs, waivedMs } = this.policy;
    // If it is gone, the watcher will say so. If it is only out of reach, it will come back unchanged.
    if (reading?.kind !== 'held') {
      file.notBefore = now + OUT_OF_REACH_RETRY_MS;
      return;
    }
    file.notBefore = Math.max(file.changedAt + graceMs, reading.until <= now + waivedMs ? 0 : reading.until);
    file.heldRun = reading.run;
    this.held.push(file);
  }

  private add(
    file: QueuedFile,
    reading: Extract<FileReading<Report>, { kind: 'read' }>,
    version: number,
  ): void {
    const { path, claims, reports, problems, format, seconds } = reading;
    const claimed = claims
      .flatMap((claim) => this.context.queue.get(relativeTo(this.root ?? '', claim)) ?? [])
      .filter((each) => each.version <= version && each !== file);
    const files: FileResult<Report>['files'] = [file, ...claimed];
    for (const each of files) {
      this.taken.add(each);
      this.groupBytes += glanceOf(each).bytes;
    }
    this.group.push({ files, covered: [path, ...claims], reports, problems, format, seconds });
  }

  private hasRoomFor(file: QueuedFile): boolean {
    const { group } = this;
    if (group.length === 0) return true;
    const seconds = group.reduce((sum, each) => sum + each.seconds, 0);
    return (
      group.length < GROUP.files &&
      seconds < this.secondsToRead &&
      this.groupBytes + glanceOf(file).bytes <= GROUP.bytes
    );
  }

  private isDue(file: QueuedFile): boolean {
    const { queue, now } = this.context;
    const isThere = this.root !== undefined && queue.root === this.root && queue.has(file);
    return isThere && !this.taken.has(file) && file.notBefore <= now();
  }

  private refusalOf({ path, signature }: QueuedFile): Problem | undefined {
    return this.context.guard?.refusalOf(join(this.root ?? '', path), signature);
  }

  private description(): RoundOfReading {
    return { number: this.number, root: this.root ?? '', fatalPaths: this.context.guard?.fatalPaths() ?? [] };
  }
}
