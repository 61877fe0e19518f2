import { statfsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf } from '../model/index.js';

export const STATE_FILE = 'ledger.db';
/** SQLite needs about this much for its side files. */
const LEAST_FREE_BYTES = 64 * 1024;

/** The state cannot be used. The message says why and what to do. */
export class StateError extends Error {}
export class StateDamagedError extends StateError {}

/** Whether the disk or the file is at fault, and not what was to be stored. */
export function isStorageError(error: unknown): boolean {
  return /^SQLITE_(?!CONSTRAINT|TOOBIG|MISMATCH|RANGE)/.test(codeOf(error) ?? '');
}

/** Another process, such as an `admin` action, is writing. */
export function isBusyError(error: unknown): boolean {
  return codeOf(error)?.startsWith('SQLITE_BUSY') ?? false;
}

/** SQLite does not notice damage inside a value. */
export function damagedValueError(message: string): Error {
  return new Sqlite.SqliteError(message, 'SQLITE_CORRUPT');
}

/** Parses a JSON column. */
export function parseStored(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damagedValueError('a stored value is not JSON');
  }
}

/** The room on the disk that holds a folder, where the system tells. */
export function diskOf(directory: string): { freeBytes: number; sizeBytes: number } | undefined {
  try {
    const { blocks, bavail, bsize } = statfsSync(directory);
    return blocks > 0 ? { freeBytes: bavail * bsize, sizeBytes: blocks * bsize } : undefined;
  } catch {
    return undefined;
  }
}

/** A full disk also shows as a file that cannot be opened or mapped. */
function isFull(directory: string): boolean {
  return (diskOf(directory)?.freeBytes ?? Infinity) < LEAST_FREE_BYTES;
}

/** Says what a storage error means for the user. */
export function explainStateError(error: unknown, directory: string): StateError {
  if (error instanceof StateError) return error;
  const code = codeOf(error) ?? '';
  if (isBusyError(error))
    return new StateError(
      `Another process is writing to the state in ${directory}. Try again when it has finished.`,
    );
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) {
    return new StateDamagedError(
      `${join(directory, STATE_FILE)} is damaged (${messageOf(error)}). Put a backup in its place with ` +
        '"admin restore", or move it away to record again what is still in the watched folders.',
    );
  }
  if (/^(SQLITE_FULL|ENOSPC)/.test(code) || (/^SQLITE_(IOERR|CANTOPEN)/.test(code) && isFull(directory)))
    return new StateError(`The disk that holds ${directory} is full.`);
  return new StateError(
    `The state in ${directory} cannot be written (${messageOf(error)}). Check the folder's owner, permissions and free space.`,
  );
}
