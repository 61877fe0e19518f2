import {
  type AdminDatabase,
  explainStateError,
  isAdminActionShown,
  isStorageError,
  Ledger,
  noteAdminAction,
} from '../ledger/index.js';
import type { Clock } from '../model/index.js';

/** What was asked for cannot be done, and nothing was changed. The message says why. */
export class AdminError extends Error {}

/** What an action changes. */
export interface Changes {
  /** Fits after "would", such as "forget 3 runs". */
  summary: string;
  notes: string[];
}

export interface AdminAction {
  /** Reads what takes too long for the transaction. */
  prepare?(ledger: Ledger): Promise<void>;
  /** Runs in one transaction, which a dry run takes back. */
  change(ledger: Ledger): Changes;
  /** Runs once that is committed. */
  finish?(ledger: Ledger): void;
}

export interface AdminOptions {
  directory: string;
  isDryRun: boolean;
  clock: Clock;
}

const POLL_MS = 50;
const LONGEST_WAIT_MS = 15_000;

class DryRunEnd extends Error {
  constructor(readonly changes: Changes) {
    super();
  }
}

/** So that a scrape straight after the command already shows what it did. */
async function waitUntilShown(ledger: Ledger, number: number, clock: Clock): Promise<boolean> {
  const deadline = clock.now() + LONGEST_WAIT_MS;
  while (clock.now() < deadline) {
    if (isAdminActionShown(ledger, number)) return true;
    await clock.sleep(POLL_MS);
  }
  return false;
}

/** Carries out an action on a state, whether or not an exporter is using it, and closes the database. */
export async function administer(
  { db, isShared }: AdminDatabase,
  action: AdminAction,
  { directory, isDryRun, clock }: AdminOptions,
): Promise<Changes> {
  const ledger = Ledger.over(db, directory);
  try {
    await action.prepare?.(ledger);
    const [changes, number] = ledger.transaction(() => {
      const made = action.change(ledger);
      if (isDryRun) throw new DryRunEnd(made);
      return [made, noteAdminAction(ledger)] as const;
    });
    action.finish?.(ledger);
    if (isShared && !(await waitUntilShown(ledger, number, clock)))
      changes.notes.push('The running exporter is busy, and will show this once it has caught up.');
    return changes;
  } catch (error) {
    if (error instanceof DryRunEnd) return error.changes;
    throw isStorageError(error) ? explainStateError(error, directory) : error;
  } finally {
    ledger.close();
  }
}
