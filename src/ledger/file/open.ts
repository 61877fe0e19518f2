import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { CHECKPOINT_PAGES, Database } from '../database.js';
import { explainStateError, STATE_FILE, StateError } from '../errors.js';
import { migrate, type MigrationListener } from '../migrations/index.js';
import { STATE_VERSION } from '../schema.js';
import { checkIntegrity, createDatabase, versionOf, withConnection } from './identity.js';
import { inUseError, type Lock, recover, recoverIfIdle, tryLock } from './lock.js';
import { replaceState } from './replace.js';

/** How long a write waits for another process's. The exporter has scrapes to answer, and tries again later. */
const WAIT_MS = { exporter: 100, admin: 60_000 };

function noStateError(directory: string): StateError {
  const path = join(directory, STATE_FILE);
  return new StateError(
    `There is no readable state at ${path}. Give the --config or --state-dir that "serve" runs with.`,
  );
}

function storedVersion(directory: string): number {
  const path = join(directory, STATE_FILE);
  return existsSync(path) ? withConnection(new Sqlite(path), versionOf) : 0;
}

/** Builds the present version beside the old one, which stays as it is until the new one is whole. */
function upgrade(directory: string, version: number, listener?: MigrationListener): void {
  replaceState(directory, (path) => {
    const db = createDatabase(path);
    try {
      if (version > 0) migrate(join(directory, STATE_FILE), db, listener);
    } finally {
      db.close();
    }
  });
}

function connect(directory: string, waitMs: number, lock: Lock | undefined): Database {
  const connection = new Sqlite(join(directory, STATE_FILE), { timeout: WAIT_MS.admin });
  try {
    connection.pragma('journal_mode = WAL');
    connection.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    // 4 MB, since the system caches the file too. With 16 MB the process kept 60 MB more after a catch-up.
    connection.pragma('cache_size = -4000');
    // A value that was scraped or a push that was answered must survive a power cut.
    connection.pragma('synchronous = FULL');
    connection.pragma('journal_size_limit = 67108864');
    const db = new Database(connection, lock);
    // Finds a read-only file now and not at the first result, and sets this file apart from earlier copies of it.
    db.advanceStamp();
    connection.pragma('wal_checkpoint(PASSIVE)');
    connection.pragma(`busy_timeout = ${waitMs}`);
    return db;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** Runs `open` with the lock, if it is free. A lock that it does not hand on is released. */
function opening<T>(directory: string, open: (lock: Lock | undefined) => T): T {
  let lock: Lock | undefined;
  try {
    lock = tryLock(directory);
    if (lock) recover(directory);
    return open(lock);
  } catch (error) {
    lock?.close();
    throw explainStateError(error, directory);
  }
}

/** Creates or upgrades the state, and locks it against a second exporter. */
export function openDatabase(directory: string, listener?: MigrationListener): Database {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw explainStateError(error, directory);
  }
  return opening(directory, (lock) => {
    if (!lock) throw inUseError(directory, 'Stop it, or give this one its own --state-dir.');
    const version = storedVersion(directory);
    if (version < STATE_VERSION) upgrade(directory, version, listener);
    return connect(directory, WAIT_MS.exporter, lock);
  });
}

export interface AdminDatabase {
  db: Database;
  /** An exporter is using the state. */
  isShared: boolean;
}

/** Works beside a running exporter. For a dry run, an old state is upgraded in a copy that is thrown away. */
export function openDatabaseToAdminister(
  directory: string,
  isDryRun: boolean,
  listener?: MigrationListener,
): AdminDatabase {
  if (!existsSync(join(directory, STATE_FILE))) throw noStateError(directory);
  return opening(directory, (lock) => {
    const version = storedVersion(directory);
    if (version === 0) throw noStateError(directory);
    if (version < STATE_VERSION && isDryRun) {
      const db = createDatabase();
      migrate(join(directory, STATE_FILE), db, listener);
      lock?.close();
      return { db, isShared: false };
    }
    if (version < STATE_VERSION) {
      if (!lock) throw inUseError(directory, 'That one is older than this one. Upgrade it first.');
      upgrade(directory, version, listener);
    }
    const db = isDryRun
      ? new Database(new Sqlite(join(directory, STATE_FILE), { timeout: WAIT_MS.admin }), lock)
      : connect(directory, WAIT_MS.admin, lock);
    return { db, isShared: !lock };
  });
}

/** A state of any version. Works beside a running exporter. */
export function connectToRead(directory: string): Sqlite.Database {
  if (!existsSync(join(directory, STATE_FILE))) throw noStateError(directory);
  recoverIfIdle(directory);
  try {
    return new Sqlite(join(directory, STATE_FILE), { readonly: true, fileMustExist: true });
  } catch {
    throw noStateError(directory);
  }
}

export function openDatabaseToRead(directory: string): Database {
  const connection = connectToRead(directory);
  try {
    if (versionOf(connection) < STATE_VERSION)
      throw new StateError(`${connection.name} is from an older version. Start "serve" once to upgrade it.`);
    return new Database(connection);
  } catch (error) {
    connection.close();
    throw explainStateError(error, directory);
  }
}

/** Throws `StateError` unless the state is whole and of a version that can be used. */
export function checkState(directory: string): void {
  try {
    withConnection(connectToRead(directory), (connection) => {
      versionOf(connection);
      checkIntegrity(connection);
    });
  } catch (error) {
    throw explainStateError(error, directory);
  }
}
