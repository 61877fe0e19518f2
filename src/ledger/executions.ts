import type { Outcome } from '../model/index.js';
import type { Database } from './database.js';
import { FIRST_FAILURE, KIND, outcomeOf, PASSED } from './packing.js';
import { END_TIME } from './result-rows.js';
import { NEWEST_RUN_FIRST } from './runs.js';

/** One result of a case, with its run's place in history. */
export interface CaseExecution {
  id: number;
  runId: number;
  scopeId: number;
  descriptionId: number;
  outcome: Outcome;
  flaky: boolean;
  cause: string | null;
  /** What orders its run among others; see `NEWEST_RUN_FIRST`. */
  ranAt: number;
  branch: string | null;
  commit: string | null;
}

/** A case's trials in one run, against one version of an agent. `id` is that of the worst. */
export interface CaseEntry {
  id: number;
  trials: number;
  passes: number;
}

/** One line of a case's history: a scope's runs or, off the default branch, those of one branch. */
export interface CaseLine {
  caseId: number;
  scopeId: number;
  /** Unset, any branch. */
  branch?: string | null;
  /** Only executions that had ended by this time. */
  until?: number;
}

type Row = [
  number,
  number,
  number,
  number,
  number,
  number,
  string | null,
  number,
  string | null,
  string | null,
];

/** The index gives a case's executions by their own start, which overlapping runs may put out of order. */
const OVERLAP = 20;

const OF_LINE = `
  FROM results INDEXED BY results_by_case CROSS JOIN runs ON runs.id = run_id
  WHERE case_id = @caseId AND kind = ${KIND.test} AND NOT is_replaced AND scope_id = @scopeId
    AND (@isAnyBranch OR branch IS @branch) AND ${END_TIME} <= @until`;

const IS_JUDGED = `(results.outcome = ${PASSED} OR results.outcome >= ${FIRST_FAILURE})`;
const BY_ENTRY = `GROUP BY run_id, (SELECT body ->> '$.agent.version' FROM descriptions WHERE id = description_id)`;

function parametersOf({ caseId, scopeId, branch, until = Number.MAX_SAFE_INTEGER }: CaseLine): object {
  return { caseId, scopeId, isAnyBranch: Number(branch === undefined), branch: branch ?? null, until };
}

/** The index from a case to its executions. */
export class ExecutionStore {
  constructor(private readonly db: Database) {}

  countEntries(line: CaseLine): number {
    return this.db.count(`(SELECT 1 ${OF_LINE} ${BY_ENTRY})`, parametersOf(line));
  }

  /** Newest first. */
  entries(line: CaseLine, limit: number, offset: number): CaseEntry[] {
    return this.db.all(
      `SELECT results.id, max(results.outcome) AS worst, sum(${IS_JUDGED}) AS trials, sum(results.outcome = ${PASSED}) AS passes
       ${OF_LINE} ${BY_ENTRY} ORDER BY ${NEWEST_RUN_FIRST}, results.id DESC LIMIT @limit OFFSET @offset`,
      { ...parametersOf(line), limit, offset },
    );
  }

  /** The id of a case's newest execution in any of these scopes. */
  newestIn(caseId: number, scopeIds: readonly number[]): number | undefined {
    const sql = `
      SELECT results.id FROM results INDEXED BY results_by_case CROSS JOIN runs ON runs.id = run_id
      WHERE case_id = ? AND kind = ${KIND.test} AND NOT is_replaced AND scope_id IN (SELECT value FROM json_each(?))
      ORDER BY results.start_time DESC LIMIT 1`;
    return this.db.column<number>(sql, caseId, JSON.stringify(scopeIds))[0];
  }

  /** Newest first, in the order of their runs. */
  newest(line: CaseLine, limit: number): CaseExecution[] {
    return this.select('TRUE', line, limit);
  }

  /** The same, of those that passed or failed. */
  newestJudged(line: CaseLine, limit: number): CaseExecution[] {
    return this.select(IS_JUDGED, line, limit);
  }

  private select(condition: string, line: CaseLine, limit: number): CaseExecution[] {
    return this.db
      .tuples<Row>(
        `SELECT results.id, run_id, scope_id, description_id, results.outcome, is_flaky, cause, ran_at, branch, commit_id
         FROM (SELECT results.id AS found ${OF_LINE} AND ${condition} ORDER BY results.start_time DESC LIMIT @limit + ${OVERLAP})
           CROSS JOIN results ON results.id = found CROSS JOIN runs ON runs.id = run_id
         ORDER BY ${NEWEST_RUN_FIRST}, ${END_TIME} DESC, results.id DESC LIMIT @limit`,
        { ...parametersOf(line), limit: BigInt(limit) },
      )
      .map(([id, runId, scopeId, descriptionId, outcome, flaky, cause, ranAt, branch, commit]) => ({
        id,
        runId,
        scopeId,
        descriptionId,
        cause,
        ranAt,
        branch,
        commit,
        outcome: outcomeOf(outcome),
        flaky: flaky === 1,
      }));
  }
}
