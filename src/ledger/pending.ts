import { caseKeyOf, groupBy, isResultOf, type Test } from '../model/index.js';
import type { Database } from './database.js';
import { parseStored } from './errors.js';
import { IS_TEST, type TestStore } from './tests.js';

/** Tests that were seen running in an open run. */
export class PendingStore {
  constructor(
    private readonly db: Database,
    private readonly tests: TestStore,
  ) {}

  set(runId: number, partId: number, test: Test): void {
    const sql = 'INSERT OR REPLACE INTO pending_tests VALUES (?, ?, ?, ?)';
    this.db.run(sql, runId, caseKeyOf(test), partId, JSON.stringify(test));
  }

  /** Those that have no result. */
  ofRun(runId: number): { partId: number; test: Test }[] {
    const sql = 'SELECT part_id AS partId, body FROM pending_tests WHERE run_id = ?';
    const rows = this.db.all<{ partId: number; body: string }>(sql, runId);
    if (rows.length === 0) return [];
    const finished = this.tests.select(`WHERE results.run_id = ? AND ${IS_TEST}`, runId);
    const results = groupBy(finished, ({ description }) => description.id);
    return rows
      .map(({ partId, body }) => ({ partId, test: parseStored(body) as Test }))
      .filter(({ test }) => !results.get(test.id)?.some(({ description }) => isResultOf(test, description)));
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
