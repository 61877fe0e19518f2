import { fork } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import type { Ledger } from '../../ledger/index.js';
import { builtFile, codeOf, type Problem } from '../../model/index.js';
import { type Mark, ReadingMark } from './reading-mark.js';
import type { TrialRead } from './trial-read.js';

const TRIAL_READ = builtFile('ingest/reading/trial-read');
/** What such files are listed under, among those that were read. */
export const FATAL_FILES = 'fatal';
/** A large file that reads well alone may still not fit beside all else that the exporter holds. */
const REPEATED = { deaths: 3, bytes: 4 * 1024 * 1024 };

async function diesReading(trial: TrialRead): Promise<boolean> {
  const child = fork(TRIAL_READ, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  child.send(trial);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  // A stop signal from the terminal reaches both processes. 134 is how V8 aborts where there are no signals.
  return code === 134 || (signal !== null && signal !== 'SIGINT' && signal !== 'SIGTERM');
}

/**
 * Running out of memory ends the reading thread or the whole process, and the same file would do so again. So the
 * reader marks each file on disk. A mark found at a start may also be from a `kill -9`, so another process tries the file.
 */
export class CrashGuard {
  /** The file that was being read when the process last ended. */
  suspect: Mark | undefined;
  private readonly mark: ReadingMark;
  private fatal = new Map<string, string>();
  /** Files that were fatal, have changed since, and are still listed so in the ledger. */
  private pardoned: string[] = [];

  constructor(
    private readonly ledger: Ledger,
    directory: string,
  ) {
    this.mark = new ReadingMark(directory);
  }

  /** `trialOf` says how a file would be read, if it is still watched. */
  async start(trialOf: (path: string) => TrialRead | undefined): Promise<void> {
    const mark = this.mark.read();
    const trial = mark && trialOf(mark.path);
    if (mark && trial) {
      this.suspect = { ...mark, deaths: mark.deaths + 1 };
      const size = statSync(mark.path, { throwIfNoEntry: false })?.size ?? 0;
      const isRepeated = this.suspect.deaths >= REPEATED.deaths && size >= REPEATED.bytes;
      if (isRepeated || (await diesReading(trial)))
        this.ledger.files.remember(FATAL_FILES, mark.path, mark.signature);
    }
    this.fatal = this.ledger.files.signatures(FATAL_FILES);
  }

  /** No other file's reader may open them either. */
  fatalPaths(): string[] {
    return [...this.fatal.keys()];
  }

  /** Why a file must not be read, if so. */
  refusalOf(path: string, signature: string): Problem | undefined {
    if (this.fatal.get(path) === signature) {
      const message =
        'reading it ended the exporter or its reading thread, most likely for want of memory, so it is skipped ' +
        'until it changes. Split it, or give the exporter more memory and touch it';
      return { path, reason: 'too_large', message };
    }
    if (this.fatal.delete(path)) this.pardoned.push(path);
    return undefined;
  }

  /** Returns whether the reader failed for want of memory, on a file that will now be refused. */
  blame(error: unknown): boolean {
    const mark = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? this.mark.read() : undefined;
    if (!mark || this.fatal.get(mark.path) === mark.signature) return false;
    this.fatal.set(mark.path, mark.signature);
    return true;
  }

  /** Says that all that was read is recorded. */
  leave(): void {
    if (this.mark.read()) this.mark.write(undefined);
    for (const path of this.pardoned) this.ledger.files.forget(FATAL_FILES, path);
    this.pardoned = [];
  }

  stop(): void {
    this.mark.write(undefined);
    this.mark.close();
  }
}
