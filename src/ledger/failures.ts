import type { Database } from './database.js';
import { FIRST_FAILURE, packFigures } from './packing.js';
import type { TestFigures } from './records.js';

/** As the schema's index has it, and then failures alone. */
const IS_FAILED = `kind = 0 AND outcome > 1 AND outcome >= ${FIRST_FAILURE} AND NOT is_replaced`;

export interface CauseCount {
  /** Null for the failures that say nothing of why. */
  cause: string | null;
  /** How many cases. */
  count: number;
}

/** Reads failed tests by their cause. */
export class FailureStore {
  constructor(private readonly db: Database) {}

  /** Largest first. */
  causesIn(runId: number): CauseCount[] {
    return this.db.all(
      `SELECT cause, count(DISTINCT case_id) AS count FROM results INDEXED BY results_not_passed
       WHERE run_id = ? AND ${IS_FAILED} GROUP BY cause ORDER BY count DESC, min(id)`,
      runId,
    );
  }

  /** How many cases of a run failed for this cause. */
  count(runId: number, cause: string): number {
    const sql = `SELECT count(DISTINCT case_id) FROM results INDEXED BY results_by_cause
      WHERE cause = ? AND run_id = ? AND NOT is_replaced`;
    return this.db.column<number>(sql, cause, runId)[0] ?? 0;
  }

  /** One execution for each of those cases. */
  ids(runId: number, cause: string | null, limit: number): number[] {
    const [index, test] = cause === null ? ['results_not_passed', 'IS'] : ['results_by_cause', '='];
    const sql = `SELECT min(id) FROM results INDEXED BY ${index} WHERE cause ${test} ? AND run_id = ? AND ${IS_FAILED}
      GROUP BY case_id ORDER BY 1 LIMIT ?`;
    return this.db.column(sql, cause, runId, limit);
  }

  /** The earliest run of a suite, on any branch, that has this cause. */
  firstRunWith(cause: string, suiteId: number): number | undefined {
    // Steps from one run to the next in the index, since a cause may have taken down thousands of tests in each.
    const sql = `
      WITH RECURSIVE seen (id) AS (
        SELECT 0 UNION ALL
        SELECT (SELECT min(run_id) FROM results WHERE cause = @cause AND run_id > seen.id) FROM seen WHERE id IS NOT NULL)
      SELECT runs.id FROM seen CROSS JOIN runs ON runs.id = seen.id WHERE suite_id = @suiteId ORDER BY ran_at, runs.id LIMIT 1`;
    return this.db.column<number>(sql, { cause, suiteId })[0];
  }

  /** Failed tests in the order of their ids, from after one on. */
  idsAfter(id: number, limit: number): number[] {
    return this.db.column(
      `SELECT id FROM results WHERE id > ? AND ${IS_FAILED} ORDER BY id LIMIT ?`,
      id,
      limit,
    );
  }

  setFigures(id: number, figures: TestFigures): void {
    const { cause, summary } = packFigures(figures);
    this.db.run('UPDATE results SET cause = ?, summary = ? WHERE id = ?', cause, summary, id);
  }
}
