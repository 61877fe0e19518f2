import { createDatabase } from './file/identity.js';
import { openDatabase, openDatabaseToRead } from './file/open.js';
import { Ledger } from './ledger.js';
import type { MigrationListener } from './migrations/index.js';

/** Creates or upgrades the state, and locks it against a second exporter. Throws `StateError`. */
export function openLedger(directory: string, listener?: MigrationListener): Ledger {
  return Ledger.over(openDatabase(directory, listener), directory);
}

/** A view that stays as it was when opened, whatever a running exporter records meanwhile. */
export function openLedgerToRead(directory: string): Ledger {
  const db = openDatabaseToRead(directory);
  db.connection.exec('BEGIN');
  return Ledger.over(db, directory);
}

/** For one-shot commands. It spills to a temporary file, which the system removes, when it grows. */
export function openScratchLedger(): Ledger {
  return new Ledger(createDatabase());
}
