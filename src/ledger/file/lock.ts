import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { isBusyError, STATE_FILE, StateDamagedError, StateError } from '../errors.js';
import { finishReplacement } from './replace.js';
import { hasForeignLog } from './stamp.js';

const LOCK_FILE = 'ledger.lock';

export interface Lock {
  close(): void;
}

/** `undefined` where another process has it. The system drops it when a process dies, so a crash leaves nothing. */
export function tryLock(directory: string): Lock | undefined {
  const lock = new Sqlite(join(directory, LOCK_FILE), { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (isBusyError(error)) return undefined;
    throw error;
  }
}

export function inUseError(directory: string, advice: string): StateError {
  return new StateError(`The state in ${directory} is in use by another testrun-exporter. ${advice}`);
}

/** Deals with what a crash has left, before SQLite may see it. The caller holds the lock. */
export function recover(directory: string): void {
  finishReplacement(directory);
  const path = join(directory, STATE_FILE);
  if (!hasForeignLog(path)) return;
  throw new StateDamagedError(
    `${path} has been replaced, and ${STATE_FILE}-wal beside it belongs to the file that was there before. Opening ` +
      `them together would damage the state, so nothing was changed. To use the new file, delete ${STATE_FILE}-wal and ` +
      `${STATE_FILE}-shm, or run "testrun-exporter admin restore FILE".`,
  );
}

/** Recovers, unless a running exporter has done so. A reader may have no right to the lock, and can do no harm. */
export function recoverIfIdle(directory: string): void {
  let lock: Lock | undefined;
  try {
    lock = tryLock(directory);
  } catch {
    return;
  }
  try {
    if (lock) recover(directory);
  } finally {
    lock?.close();
  }
}
