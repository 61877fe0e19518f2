/** A thread that moves the write-ahead log into the state's file, and ends. */
import { workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';

const connection = new Sqlite(workerData as string, { fileMustExist: true, timeout: 0 });
try {
  connection.pragma('synchronous = FULL');
  connection.pragma('wal_checkpoint(PASSIVE)');
} finally {
  connection.close();
}
