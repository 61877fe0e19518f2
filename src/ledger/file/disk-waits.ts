/** SQLite waits for the disk on the thread that calls it. These do the same on others, so that scrapes go on. */
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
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

/** Moves the log into the state's file. If this fails, the next commit does it. */
export async function checkpoint(statePath: string): Promise<void> {
  const worker = new Worker(builtFile('ledger/checkpoint-worker'), { workerData: statePath });
  await once(worker, 'exit').catch(() => undefined);
}
