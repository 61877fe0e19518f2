import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../model/index.js';
import { explainStateError, StateError } from '../errors.js';
import { checkIntegrity, versionOf, withConnection } from './identity.js';
import { inUseError, tryLock } from './lock.js';
import { connectToRead } from './open.js';
import { replaceState, syncToDisk } from './replace.js';
import { firstStamp } from './stamp.js';

export interface StateOverview {
  version: number;
  runs: number;
  bytes: number;
}

function overviewOf(connection: Sqlite.Database): StateOverview {
  const version = versionOf(connection);
  if (version === 0) throw new StateError(`${connection.name} holds no state.`);
  const runs = connection.prepare('SELECT count(*) FROM runs').pluck().get() as number;
  return { version, runs, bytes: statSync(connection.name).size };
}

/** One file with no log and no unused bytes, of a lineage of its own. */
function copy(source: Sqlite.Database, path: string): StateOverview {
  source.prepare('VACUUM INTO ?').run(path);
  chmodSync(path, 0o600);
  return withConnection(new Sqlite(path), (connection) => {
    if (versionOf(connection) > 1) connection.prepare('UPDATE stamp SET text = ?').run(firstStamp());
    return overviewOf(connection);
  });
}

/** Copies the state as it is at one moment, in the version that it has. */
export function backUpState(directory: string, path: string, isDryRun: boolean): StateOverview {
  if (existsSync(path)) throw new StateError(`${path} exists already. Choose another name, or remove it.`);
  const draft = `${path}.${process.pid}.draft`;
  return withConnection(connectToRead(directory), (source) => {
    try {
      if (isDryRun) return overviewOf(source);
      const overview = copy(source, draft);
      syncToDisk(draft);
      renameSync(draft, path);
      return overview;
    } catch (error) {
      rmSync(draft, { force: true });
      if (error instanceof StateError) throw error;
      throw new StateError(`Cannot copy ${source.name} to ${path}: ${messageOf(error)}.`);
    }
  });
}

function openBackup(path: string): Sqlite.Database {
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(path, { readonly: true, fileMustExist: true });
    overviewOf(connection);
    checkIntegrity(connection);
    return connection;
  } catch (error) {
    connection?.close();
    const cause = existsSync(path) ? messageOf(error).replace(/\.$/, '') : 'there is no such file';
    throw new StateError(`Cannot restore ${path}: ${cause}. The state was not changed.`);
  }
}

/** Puts a backup in the place of the state, whatever condition that is in. */
export function restoreState(directory: string, path: string, isDryRun: boolean): StateOverview {
  return withConnection(openBackup(path), (backup) => {
    const overview = overviewOf(backup);
    if (isDryRun && !existsSync(directory)) return overview;
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      const lock = tryLock(directory);
      if (!lock) throw inUseError(directory, 'Stop it before you restore.');
      try {
        if (!isDryRun) replaceState(directory, (draft) => copy(backup, draft));
      } finally {
        lock.close();
      }
      return overview;
    } catch (error) {
      throw explainStateError(error, directory);
    }
  });
}
