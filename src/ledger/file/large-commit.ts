import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import type Sqlite from 'better-sqlite3';
import { builtFile } from '../../model/index.js';

/** SQLite keeps no lock on the log, so closing it here drops none. */
async function syncLog(path: string): Promise<void> {
  const log = await open(`${path}-wal`, 'r+');
  await log.datasync().finally(() => log.close());
}

/** Commits, with the two waits for the disk on other threads. If those fail, SQLite does their work itself. */
export async function commitLarge(connection: Sqlite.Database): Promise<void> {
  const ignore = (): void => undefined;
  await syncLog(connection.name).catch(ignore);
  const pages = connection.pragma('wal_autocheckpoint', { simple: true }) as number;
  connection.pragma('wal_autocheckpoint = 0');
  try {
    connection.exec('COMMIT');
  } finally {
    connection.pragma(`wal_autocheckpoint = ${pages}`);
  }
  await once(
    new Worker(builtFile('ledger/checkpoint-worker'), { workerData: connection.name }),
    'exit',
  ).catch(ignore);
}
