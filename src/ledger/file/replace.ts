/** Puts a new file in the state's place, such that a crash at any moment leaves the old state or the new one. */
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FILE } from '../errors.js';

const DRAFT_FILE = `${STATE_FILE}.draft`;
/** Whole and synced. Once it has this name, it is the state. */
const NEXT_FILE = `${STATE_FILE}.next`;

export function syncToDisk(path: string): void {
  const file = openSync(path, 'r');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function removeLogsOf(path: string): void {
  for (const suffix of ['-wal', '-shm', '-journal']) rmSync(path + suffix, { force: true });
}

/** Completes or discards a replacement that a crash has left. The caller holds the lock. */
export function finishReplacement(directory: string): void {
  removeLogsOf(join(directory, DRAFT_FILE));
  rmSync(join(directory, DRAFT_FILE), { force: true });
  if (!existsSync(join(directory, NEXT_FILE))) return;
  removeLogsOf(join(directory, STATE_FILE));
  syncToDisk(directory);
  renameSync(join(directory, NEXT_FILE), join(directory, STATE_FILE));
  syncToDisk(directory);
}

/** `write` makes the new state at the path that it is given, and closes it. The caller holds the lock. */
export function replaceState(directory: string, write: (path: string) => void): void {
  finishReplacement(directory);
  try {
    write(join(directory, DRAFT_FILE));
    syncToDisk(join(directory, DRAFT_FILE));
    renameSync(join(directory, DRAFT_FILE), join(directory, NEXT_FILE));
  } finally {
    finishReplacement(directory);
  }
}
