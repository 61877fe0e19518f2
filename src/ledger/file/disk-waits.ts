/** SQLite waits for the disk on the thread that calls it. These do the same on others, so that scrapes go on. */
import { open } from 'node:fs/promises';
import Sqlite from 'better-sqlite3';
import type { Piscina } from 'piscina';
import { builtFile, messageOf } from '../../model/index.js';

/** What `synchronous = FULL` adds to a commit. SQLite keeps no lock on the log, so closing it here drops none. */
export async function syncLog(statePath: string): Promise<void> {
  try {
    const log = await open(`${statePath}-wal`, 'r+');
    await log.datasync().finally(() => log.close());
  } catch (error) {
    throw new Sqlite.SqliteError(messageOf(error), 'SQLITE_IOERR_FSYNC');
  }
}

/** The thread stays for so long, since a backlog needs a checkpoint every second or so. */
const IDLE_MS = 5000;

let checkpoints: Piscina<string, void> | undefined;

/** Moves the log into the state's file. If this fails, a later commit does it. */
export async function checkpoint(statePath: string): Promise<void> {
  const { Piscina } = await import('piscina');
  checkpoints ??= new Piscina<string, void>({
    filename: builtFile('ledger/checkpoint-worker').href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_MS,
    recordTiming: false,
  }).on('error', () => undefined);
  await checkpoints.run(statePath).catch(() => undefined);
}
