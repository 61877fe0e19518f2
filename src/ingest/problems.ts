import type { Logger } from 'pino';
import { groupBy, type Problem } from '../model/index.js';

/** One file or folder with everything that is wrong with it. */
export interface UnreadableFile extends Problem {
  /** When it last changed. */
  since: number;
}

interface Tracked extends UnreadableFile {
  isConfirmed: boolean;
}

const MESSAGES_SHOWN = 5;

const FOLDER_FAULTS: Record<string, string> = {
  ENOENT: 'There is no such folder. Check the path, and that any volume is mounted.',
  EACCES: "The exporter's user may not read it, or a folder above it.",
  EPERM: "The exporter's user may not read it, or a folder above it.",
  ENOTDIR: 'This path, or a part of it, is a file and not a folder.',
  ELOOP: 'Its links form a loop.',
  ESTALE: 'Its network mount has gone stale.',
  EIO: 'Its disk or mount gave an error.',
};

export function folderFaultOf(code: string): string {
  return `${FOLDER_FAULTS[code] ?? 'It cannot be read.'} (${code})`;
}

export function blockedFolderProblem(path: string, code: string | undefined): Problem {
  const message =
    code === 'ENOENT'
      ? 'there is no such file or folder'
      : `the folder cannot be listed (${code ?? 'unknown error'})`;
  return { path, reason: 'io_error', message };
}

function joinMessages(problems: readonly Problem[]): string {
  const shown = problems.slice(0, MESSAGES_SHOWN).map(({ message }) => message);
  const rest = problems.length - shown.length;
  return shown.join('; ') + (rest > 0 ? `; and ${rest} more` : '');
}

/** Tells a file that is broken from one that is still being written: only the first stays the same. */
export class ProblemTracker {
  private readonly files = new Map<string, Tracked>();

  constructor(
    private readonly settleMs: number,
    private readonly log: Logger,
  ) {}

  /** Replaces what is known of the `covered` paths. */
  update(covered: readonly string[], problems: readonly Problem[], changedAt: number): void {
    const byPath = groupBy(problems, ({ path }) => path);
    for (const path of covered) {
      if (byPath.has(path)) continue;
      if (this.files.get(path)?.isConfirmed) this.log.info({ path }, 'Readable again');
      this.files.delete(path);
    }
    for (const [path, found] of byPath) {
      const message = joinMessages(found);
      const known = this.files.get(path);
      if (known?.message === message) continue;
      const since = Math.max(changedAt, known?.since ?? 0);
      this.files.set(path, {
        path,
        reason: found[0]?.reason ?? 'invalid',
        message,
        since,
        isConfirmed: false,
      });
    }
  }

  noteChange(path: string, changedAt: number): void {
    const known = this.files.get(path);
    if (known) known.since = changedAt;
  }

  forget(path: string): void {
    this.files.delete(path);
  }

  /** Logs, once, each problem that has outlasted the wait. */
  confirm(now: number): void {
    for (const file of this.files.values()) {
      if (file.isConfirmed || now - file.since < this.settleMs) continue;
      file.isConfirmed = true;
      this.log.warn({ path: file.path, reason: file.reason }, `Cannot read ${file.path}: ${file.message}`);
    }
  }

  /** The paths of files that are unfinished and have changed after a time. */
  growing(since: number): string[] {
    return [...this.files.values()]
      .filter((file) => file.since > since && (file.reason === 'truncated' || file.reason === 'empty'))
      .map(({ path }) => path);
  }

  confirmed(): UnreadableFile[] {
    return [...this.files.values()]
      .filter((file) => file.isConfirmed)
      .map(({ isConfirmed, ...file }) => file);
  }
}
