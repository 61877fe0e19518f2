/** Takes results out of history. Totals stay, and so do keys, so that their files do not count again. */
import type { Ledger } from './ledger.js';
import type { RunRecord } from './records.js';
import { keyOfRow, type ResultRow } from './result-rows.js';
import { ledgerKeyOf, type Removal } from './results.js';

type Row = Pick<ResultRow, 'id' | 'caseId' | 'key' | 'suite' | 'ownKey'> & {
  descriptionId: number;
  isReplaced: number;
};

/** Removes these results, each in the one version that has the id. */
export function removeResults(
  { db, results, cases }: Ledger,
  ids: readonly number[],
  removal: Removal,
): void {
  const list = JSON.stringify(ids);
  const rows = db.all<Row>(
    `SELECT results.id, case_id AS caseId, description_id AS descriptionId, lower(hex(results.key)) AS key, suite,
       own_key AS ownKey, is_replaced AS isReplaced
     FROM json_each(?) CROSS JOIN results ON results.id = value CROSS JOIN arrivals ON arrivals.id = arrival_id`,
    list,
  );
  for (const row of rows) {
    if (!row.isReplaced) results.markRemoved(keyOfRow(row), removal);
    if (row.key) results.removeAlias(keyOfRow({ ...row, key: '' }), row.id, removal);
  }
  db.run('DELETE FROM details WHERE result_id IN (SELECT value FROM json_each(?))', list);
  db.run('DELETE FROM results WHERE id IN (SELECT value FROM json_each(?))', list);
  cases.prune(rows);
}

/** Removes a run with its reports, its results and any of their spans that are still to be sent. */
export function removeRun(
  ledger: Ledger,
  { id, suiteId }: Pick<RunRecord, 'id' | 'suiteId'>,
  removal: Removal,
): void {
  const { db, results } = ledger;
  const { name } = ledger.suites.byId(suiteId);
  for (const { test } of ledger.pending.ofRun(id)) {
    const key = ledgerKeyOf(name, test.key);
    if (!results.byKey(key)) results.markRemoved(key, removal);
  }
  removeResults(ledger, db.column('SELECT id FROM results WHERE run_id = ?', id), removal);
  for (const { key } of ledger.parts.ofRun(id)) results.markRemoved(key, removal);
  for (const table of ['pending_tests', 'arrivals', 'parts', 'moves'])
    db.run(`DELETE FROM ${table} WHERE run_id = ?`, id);
  db.run('UPDATE outbox SET run_id = NULL, envelope = NULL, body = NULL WHERE run_id = ?', id);
  db.run('DELETE FROM runs WHERE id = ?', id);
  if (removal !== 'expired') ledger.declines.prune();
}
