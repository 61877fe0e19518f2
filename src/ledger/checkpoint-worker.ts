/** The thread behind `checkpoint`. */
import Sqlite from 'better-sqlite3';

export default function checkpoint(statePath: string): void {
  const connection = new Sqlite(statePath, { fileMustExist: true, timeout: 0 });
  try {
    connection.pragma('synchronous = FULL');
    connection.pragma('wal_checkpoint(PASSIVE)');
  } finally {
    connection.close();
  }
}
