import { caseKeyOf, groupBy, isResultOf, type Test } from '../model/index.js';
import type { Database } from './database.js';
import { parseStored } from './errors.js';
import type { TestStore } from './tests.js';

/** Tests that were seen running in an open run. */
export class PendingStore {
  constructor(
    private readonly db: Database,
    private readonly tests: TestStore,
  ) {}

  /** `trial` is how many results its case will have in the run once this one has come. */
  set(runId: number, partId: number, test: Test, trial = 1): void {
    const sql = 'INSERT OR REPLACE INTO pending_tests VALUES (?, ?, ?, ?, ?)';
    this.db.run(sql, runId, caseKeyOf(test), trial, partId, JSON.stringify(test));
  }

  /** Those that have no result. They are counted, since a test's key may change when it gets a start time. */
  ofRun(runId: number): { partId: number; test: Test }[] {
    const sql = 'SELECT part_id, trial, body FROM pending_tests WHERE run_id = ?';
    const rows = this.db.tuples<[number, number, string]>(sql, runId);
    if (rows.length === 0) return [];
    const results = groupBy(this.tests.ofRun(runId), ({ description }) => description.id);
    return rows.flatMap(([partId, trial, body]) => {
      const test = parseStored(body) as Test;
      const own = results.get(test.id)?.filter(({ description }) => isResultOf(test, description)) ?? [];
      return own.length < trial ? { partId, test } : [];
    });
  }

  /** Takes an execution out of whichever open run has it. */
  withdraw(test: Test): void {
    const sql = `DELETE FROM pending_tests
      WHERE run_id IN (SELECT id FROM runs WHERE closed_at IS NULL) AND case_key = ? AND body ->> 'key' = ?`;
    this.db.run(sql, caseKeyOf(test), test.key);
  }

  clear(runId: number): void {
    this.db.run('DELETE FROM pending_tests WHERE run_id = ?', runId);
  }
}
