/** What makes an SQLite file a state of ours. */
import Sqlite from 'better-sqlite3';
import { Database } from '../database.js';
import { StateError } from '../errors.js';
import { SCHEMA, STATE_VERSION } from '../schema.js';
import { firstStamp } from './stamp.js';

/** "trex", which tells our file from any other SQLite database. */
const APPLICATION_ID = 0x74726578;

/** 0 for a file with nothing in it. Throws `StateError` for one that cannot be used. */
export function versionOf(connection: Sqlite.Database): number {
  const version = connection.pragma('user_version', { simple: true }) as number;
  const isOurs = connection.pragma('application_id', { simple: true }) === APPLICATION_ID;
  if (!isOurs && connection.prepare('SELECT 1 FROM sqlite_schema').get()) {
    throw new StateError(`${connection.name} is another program's database. Choose another state folder.`);
  }
  if (version > STATE_VERSION) {
    throw new StateError(
      `${connection.name} was written by a newer testrun-exporter (state version ${version}; this one reads up to ` +
        `${STATE_VERSION}). Upgrade, or choose another state folder. The file was not changed.`,
    );
  }
  return version;
}

/** Reads the whole file, and throws where it is damaged. */
export function checkIntegrity(connection: Sqlite.Database): void {
  const verdict = connection.pragma('quick_check(1)', { simple: true }) as string;
  if (verdict !== 'ok') throw new Sqlite.SqliteError(verdict.replace(/\s+/g, ' '), 'SQLITE_CORRUPT');
}

/** An empty state that is not yet safe against crashes. With no path, the system removes it on closing. */
export function createDatabase(path = ''): Database {
  const connection = new Sqlite(path);
  // A result is several kilobytes, and each page costs system calls.
  connection.pragma('page_size = 16384');
  connection.pragma('auto_vacuum = INCREMENTAL');
  connection.pragma('synchronous = OFF');
  connection.pragma('journal_mode = MEMORY');
  connection.exec(`BEGIN; ${SCHEMA}
    PRAGMA user_version = ${STATE_VERSION}; PRAGMA application_id = ${APPLICATION_ID};
    INSERT INTO stamp VALUES ('${firstStamp()}'); COMMIT`);
  return new Database(connection);
}

export function withConnection<T>(connection: Sqlite.Database, use: (connection: Sqlite.Database) => T): T {
  try {
    return use(connection);
  } finally {
    connection.close();
  }
}
