import Sqlite from 'better-sqlite3';
import type { Database } from '../database.js';
import { checkIntegrity, withConnection } from '../file/identity.js';
import { Ledger } from '../ledger.js';
import { STATE_VERSION } from '../schema.js';
import { copyVersion1 } from './from-version-1.js';

export interface MigrationProgress {
  from: number;
  to: number;
  /** In stored results. */
  done: number;
  total: number;
}

export type MigrationListener = (progress: MigrationProgress) => void;

/** Fills an empty database from the state of an earlier version, which it only reads. */
export function migrate(path: string, db: Database, listener?: MigrationListener): void {
  withConnection(new Sqlite(path), checkIntegrity);
  db.connection.pragma('cache_size = -64000');
  db.connection.prepare('ATTACH ? AS old').run(path);
  copyVersion1(new Ledger(db), (done, total) => listener?.({ from: 1, to: STATE_VERSION, done, total }));
  db.connection.exec('DETACH old');
}
