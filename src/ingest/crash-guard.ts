import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, ftruncateSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Ledger } from '../ledger/index.js';
import type { Problem } from '../model/index.js';
import type { TrialRead } from './trial-read.js';

/** The same from src/ and from dist/: another process can only run the built file. */
const TRIAL_READ = new URL('../../dist/ingest/trial-read.js', import.meta.url);
const MARK_FILE = 'reading';
/** What such files are listed under, among those that were read. */
export const FATAL_FILES = 'fatal';
/** A large file that reads well alone may still not fit beside all else that the exporter holds. */
const REPEATED = { deaths: 3, bytes: 4 * 1024 * 1024 };

interface Mark {
  path: string;
  signature: string;
  /** How often in a row the process had already ended on it. */
  deaths: number;
}

async function diesReading(trial: TrialRead): Promise<boolean> {
  const child = fork(TRIAL_READ, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  child.send(trial);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  // A stop signal from the terminal reaches both processes. 134 is how V8 aborts where there are no signals.
  return code === 134 || (signal !== null && signal !== 'SIGINT' && signal !== 'SIGTERM');
}

/**
 * Running out of memory ends the process, and the same file would end it at every start. So the file being read
 * is marked on disk. A mark that is found at a start may also be from a `kill -9`, so another process tries the file.
 */
export class CrashGuard {
  private fatal = new Map<string, string>();
  private file: number | undefined;
  private suspect: Mark | undefined;
  private isMarked = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly directory: string,
  ) {}

  /** `trialOf` says how a file would be read, if it is still watched. */
  async start(trialOf: (path: string) => TrialRead | undefined): Promise<void> {
    this.file = openSync(join(this.directory, MARK_FILE), constants.O_RDWR | constants.O_CREAT);
    const mark = this.readMark();
    const trial = mark && trialOf(mark.path);
    if (mark && trial) {
      this.suspect = { ...mark, deaths: mark.deaths + 1 };
      const size = statSync(mark.path, { throwIfNoEntry: false })?.size ?? 0;
      const isRepeated = this.suspect.deaths >= REPEATED.deaths && size >= REPEATED.bytes;
      if (isRepeated || (await diesReading(trial)))
        this.ledger.files.remember(FATAL_FILES, mark.path, mark.signature);
    }
    this.fatal = this.ledger.files.signatures(FATAL_FILES);
    this.isMarked = mark !== undefined;
  }

  /** No other file's reader may open it either. */
  isFatal(path: string): boolean {
    return this.fatal.has(path);
  }

  /** Marks a file as being read, or else says why it must not be. */
  enter(path: string, signature: string): Problem | undefined {
    if (this.fatal.get(path) === signature) {
      const message =
        'reading it ended the exporter, most likely for want of memory, so it is skipped until it changes. ' +
        'Split it, or give the exporter more memory and touch it';
      return { path, reason: 'too_large', message };
    }
    if (this.fatal.delete(path)) this.ledger.files.forget(FATAL_FILES, path);
    const deaths =
      this.suspect?.path === path && this.suspect.signature === signature ? this.suspect.deaths : 0;
    this.write(`${JSON.stringify({ path, signature, deaths })}\n`);
    return undefined;
  }

  /** Says that all that was read is recorded. */
  leave(): void {
    if (this.isMarked) this.write('');
  }

  stop(): void {
    this.leave();
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private readMark(): Mark | undefined {
    try {
      return JSON.parse(
        readFileSync(join(this.directory, MARK_FILE), 'utf8').split('\n', 1)[0] ?? '',
      ) as Mark;
    } catch {
      return undefined;
    }
  }

  private write(text: string): void {
    this.isMarked = text !== '';
    try {
      if (this.file === undefined) return;
      if (text === '') ftruncateSync(this.file);
      else writeSync(this.file, text, 0);
    } catch {
      // A full disk is reported when results cannot be stored.
    }
  }
}
