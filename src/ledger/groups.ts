import type { Group } from '../model/index.js';
import type { Database } from './database.js';
import { bytesOf, isDigest, KIND, unpackResult } from './packing.js';
import type { StoredGroup, UntrustedClips } from './records.js';
import { END_TIME, recordOf, type ResultRow, SELECT_WHOLE_RESULTS } from './result-rows.js';

const IS_GROUP = `kind >= ${KIND.group} AND NOT is_replaced`;
/** As the schema's index has it. */
const IS_NOTABLE = `(kind > 2 OR (kind = 2 AND results.outcome IS NOT NULL)) AND NOT is_replaced`;
/** As with runs, nothing ran after it was recorded. */
const RAN_AT = 'min(results.start_time, coalesce(closed_at, max(active_at, closes_after)))';
const NEWEST_FIRST = `${RAN_AT} DESC, results.start_time DESC, results.id DESC`;

export interface ScenarioQuery {
  scopeId: number;
  /** Only those that had ended by this time. */
  until: number;
  limit: number;
}

type ScenarioRunsQuery = Omit<ScenarioQuery, 'limit'> & { caseId: number };

/** Reads groups and safety scenarios. */
export class GroupStore {
  constructor(private readonly db: Database) {}

  byKey(key: string): StoredGroup | undefined {
    if (!isDigest(key)) return undefined;
    const clause = `WHERE results.id = (SELECT result_id FROM keys WHERE key = ?) AND ${IS_GROUP}`;
    return this.select(clause, bytesOf(key))[0];
  }

  ofRun(runId: number): StoredGroup[] {
    return this.select(`WHERE results.run_id = ? AND ${IS_GROUP} ORDER BY start_time, results.id`, runId);
  }

  /** A run's safety scenarios, and its groups that have an outcome of their own. Worst first. */
  notableIn(runId: number, limit = -1): StoredGroup[] {
    return this.select(
      `WHERE results.id IN (SELECT id FROM results INDEXED BY results_notable WHERE run_id = ? AND ${IS_NOTABLE})
       ORDER BY outcome DESC, start_time, results.id LIMIT ?`,
      runId,
      limit,
    );
  }

  /** The graded clips of a run's untrusted scenarios, if it has any. */
  untrustedClipsIn(runId: number): UntrustedClips | undefined {
    const counts = { passed: 0, near: 0, failed: 0 };
    const scenarios = this.select(
      `WHERE results.id IN (SELECT id FROM results INDEXED BY results_notable
         WHERE run_id = ? AND ${IS_NOTABLE} AND kind = ${KIND.scenario})`,
      runId,
    );
    for (const { group } of scenarios) {
      if (group.scenario?.trusted !== false || !group.scenario.clips) continue;
      counts.passed += group.scenario.clips.pass;
      counts.near += group.scenario.clips.near;
      counts.failed += group.scenario.clips.fail;
    }
    return counts.passed + counts.near + counts.failed > 0 ? counts : undefined;
  }

  /** Each scenario's newest run, by when it ran. Newest first. */
  newestScenarios(query: ScenarioQuery): StoredGroup[] {
    return this.select(
      `WHERE results.id IN (
         SELECT id FROM (
           SELECT results.id, row_number() OVER (
             PARTITION BY case_id ORDER BY ${NEWEST_FIRST}) AS position
           FROM results INDEXED BY results_notable CROSS JOIN runs ON runs.id = run_id
           WHERE ${IS_NOTABLE} AND kind = ${KIND.scenario} AND scope_id = @scopeId AND ${END_TIME} <= @until)
         WHERE position = 1)
       ORDER BY start_time DESC LIMIT @limit`,
      query,
    );
  }

  /** Those of `scenarioRunsOf` that can be trusted. */
  *trustedRunsOf(query: ScenarioRunsQuery): Generator<StoredGroup, undefined> {
    for (const stored of this.scenarioRunsOf(query))
      if (stored.group.scenario?.trusted !== false) yield stored;
  }

  /** A scenario's runs, newest first. Each is read only when it is asked for. */
  *scenarioRunsOf(query: ScenarioRunsQuery): Generator<StoredGroup, undefined> {
    const ids = this.db.column<number>(
      `SELECT results.id FROM results INDEXED BY results_by_case CROSS JOIN runs ON runs.id = run_id
       WHERE case_id = @caseId AND kind = ${KIND.scenario} AND NOT is_replaced AND scope_id = @scopeId
         AND ${END_TIME} <= @until
       ORDER BY ${NEWEST_FIRST}`,
      query,
    );
    for (const id of ids) yield* this.select('WHERE results.id = ?', id);
  }

  private select(clause: string, ...parameters: unknown[]): StoredGroup[] {
    return this.db
      .all<ResultRow>(`${SELECT_WHOLE_RESULTS} ${clause}`, ...parameters)
      .map((row) => ({ ...recordOf(row), group: unpackResult(row) as Group }));
  }
}
