/** `admin` writes to the state itself. Two counts tell it when a running exporter shows what it did. */
import type { Ledger } from './ledger.js';

const DONE = 'admin_actions';
const SHOWN = 'admin_actions_shown';

/** Returns the action's number. */
export function noteAdminAction({ db, reports }: Ledger): number {
  reports.clear();
  const number = db.meta(DONE) + 1;
  db.setMeta(DONE, number);
  return number;
}

export function isAdminActionShown({ db }: Ledger, number: number): boolean {
  return db.meta(SHOWN) >= number;
}

/** Runs `publish`, and then says that every action before it is shown. */
export async function acknowledgeAdminActions({ db }: Ledger, publish: () => Promise<void>): Promise<void> {
  const done = db.meta(DONE);
  await publish();
  if (db.meta(SHOWN) < done) db.setMeta(SHOWN, done);
}
