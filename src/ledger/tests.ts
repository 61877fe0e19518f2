import type { Outcome, Test } from '../model/index.js';
import type { Database } from './database.js';
import { parseStored } from './errors.js';
import { bytesOf, isDigest, KIND, outcomeOf, PASSED, unpackResult } from './packing.js';
import type { TestDescription, TestFigures, TestRecord } from './records.js';
import { END_TIME, recordOf, type ResultRow, SELECT_RESULTS, SELECT_WHOLE_RESULTS } from './result-rows.js';

/** An execution without its names, which are costly to read and the same from run to run. */
export interface BareTest {
  id: number;
  caseId: number;
  descriptionId: number;
  isClip: boolean;
  outcome: Outcome;
  flaky: boolean;
  endTime: number;
  durationMs: number | undefined;
  figures: TestFigures;
}

export interface OutcomeCount {
  outcome: Outcome;
  count: number;
  flaky: number;
}

/** The present version of a test or a clip. */
export const IS_TEST = `kind < ${KIND.group} AND NOT is_replaced`;
const IS_LISTED = 'results.case_id IN (SELECT value FROM json_each(?))';

const FIGURES_PER_QUERY = 500;
const NO_FIGURES: TestFigures = Object.freeze({});

function figuresOf(text: string | null): TestFigures {
  return text === null ? NO_FIGURES : (parseStored(text) as TestFigures);
}

function toRecord(row: ResultRow): TestRecord {
  return Object.assign(recordOf(row), {
    outcome: outcomeOf(row.outcome ?? -1),
    flaky: row.isFlaky === 1,
    isClip: row.kind === KIND.clip,
    durationMs: row.durationMs ?? undefined,
    isRevision: row.isRevision === 1,
    hasLostDetail: row.hasLostDetail === 1,
    description: parseStored(row.description) as TestDescription,
    figures: figuresOf(row.summary),
  });
}

/** Reads tests and clips. */
export class TestStore {
  constructor(private readonly db: Database) {}

  /** Tests that match an SQL clause, which must not hold any outside text: pass that as parameters. */
  select(clause: string, ...parameters: unknown[]): TestRecord[] {
    return this.db.all<ResultRow>(`${SELECT_RESULTS} ${clause}`, ...parameters).map(toRecord);
  }

  byId(id: number): TestRecord {
    const [record] = this.select('WHERE results.id = ?', id);
    if (!record) throw new Error(`The ledger has no test ${id}`);
    return record;
  }

  byKey(key: string): TestRecord | undefined {
    if (!isDigest(key)) return undefined;
    const clause = `WHERE results.id = (SELECT result_id FROM keys WHERE key = ?) AND ${IS_TEST}`;
    return this.select(clause, bytesOf(key))[0];
  }

  /** The test as the model, with whatever detail retention has left. */
  read(id: number): Test {
    const row = this.db.get<ResultRow>(`${SELECT_WHOLE_RESULTS} WHERE results.id = ?`, id);
    if (!row) throw new Error(`The ledger has no test ${id}`);
    return unpackResult(row) as Test;
  }

  ofRun(runId: number): TestRecord[] {
    return this.select(`WHERE results.run_id = ? AND ${IS_TEST}`, runId);
  }

  /** In the order they were recorded. */
  idsOf(runId: number): number[] {
    return this.db.column(`SELECT id FROM results WHERE run_id = ? AND ${IS_TEST} ORDER BY id`, runId);
  }

  /** Whether a run has an execution of any of these cases. */
  hasAnyIn(run: { id: number; suiteId: number }, caseKeys: readonly string[]): boolean {
    const sql = `
      SELECT 1 FROM json_each(?) CROSS JOIN cases ON suite_id = ? AND cases.key = unhex(value)
        CROSS JOIN results ON run_id = ? AND case_id = cases.id`;
    return this.db.get(sql, JSON.stringify(caseKeys), run.suiteId, run.id) !== undefined;
  }

  /** The values that a field of the description, such as `$.model`, has in a run. In the order they were recorded. */
  valuesIn(runId: number, path: string): string[] {
    const sql = `
      SELECT descriptions.body ->> ? AS value FROM results CROSS JOIN descriptions ON descriptions.id = description_id
      WHERE run_id = ? AND ${IS_TEST} AND value IS NOT NULL GROUP BY value ORDER BY min(results.id)`;
    return this.db.column(sql, path, runId);
  }

  /** Those that were recorded as they stood when their run ended. */
  abandonedIn(runId: number): TestRecord[] {
    return this.select('WHERE results.run_id = ? AND is_abandoned = 1 AND NOT is_replaced', runId);
  }

  countByOutcome(runId: number): OutcomeCount[] {
    return this.db
      .tuples<[number, number, number]>(
        `SELECT outcome, count(*), sum(is_flaky) FROM results WHERE run_id = ? AND ${IS_TEST} GROUP BY outcome`,
        runId,
      )
      .map(([outcome, count, flaky]) => ({ outcome: outcomeOf(outcome), count, flaky }));
  }

  /** Tests that were not skipped, by model and configuration together. Those with neither are under ''. */
  countByConfiguration(runId: number): Map<string, number> {
    return new Map(
      this.db.tuples<[string, number]>(
        `SELECT concat_ws(char(10), descriptions.body ->> 'model', descriptions.body ->> 'configuration'), count(*)
         FROM results CROSS JOIN descriptions ON descriptions.id = description_id
         WHERE run_id = ? AND ${IS_TEST} AND outcome >= ${PASSED} GROUP BY 1`,
        runId,
      ),
    );
  }

  /** A run's executions of these cases. */
  ofCases(runId: number, caseIds: readonly number[]): TestRecord[] {
    return this.select(
      `WHERE results.run_id = ? AND ${IS_TEST} AND ${IS_LISTED}`,
      runId,
      JSON.stringify(caseIds),
    );
  }

  /** The earliest test of a run whose figures have something at this JSON path. */
  firstWithFigure(runId: number, path: string, exceptCases: readonly number[]): TestRecord | undefined {
    const clause = `WHERE results.run_id = ? AND ${IS_TEST} AND results.summary -> ? IS NOT NULL AND NOT ${IS_LISTED}
      ORDER BY results.start_time, results.id LIMIT 1`;
    return this.select(clause, runId, path, JSON.stringify(exceptCases))[0];
  }

  /** Of the tests that have any, in the order they were recorded. Each is parsed when it is asked for. */
  *figuresOf(runId: number): Generator<TestFigures> {
    const ids = this.db.column<number>(
      `SELECT id FROM results WHERE run_id = ? AND ${IS_TEST} AND summary IS NOT NULL ORDER BY id`,
      runId,
    );
    for (let start = 0; start < ids.length; start += FIGURES_PER_QUERY) {
      const sql = 'SELECT summary FROM json_each(?) CROSS JOIN results ON results.id = value';
      for (const text of this.db.column<string>(
        sql,
        JSON.stringify(ids.slice(start, start + FIGURES_PER_QUERY)),
      ))
        yield figuresOf(text);
    }
  }

  /** A run's tests a page at a time, so that the reader can give way between pages. */
  *pagesOf(runId: number, size: number): Generator<BareTest[]> {
    const ids = this.idsOf(runId);
    for (let start = 0; start < ids.length; start += size) {
      const rows = this.db.tuples<
        [number, number, number, number, number, number, number, number | null, string | null]
      >(
        `SELECT results.id, case_id, description_id, kind, outcome, is_flaky, ${END_TIME}, duration_ms, summary
         FROM json_each(?) CROSS JOIN results ON results.id = value`,
        JSON.stringify(ids.slice(start, start + size)),
      );
      yield rows.map(([id, caseId, descriptionId, kind, outcome, flaky, endTime, durationMs, summary]) => ({
        id,
        caseId,
        descriptionId,
        isClip: kind === KIND.clip,
        outcome: outcomeOf(outcome),
        flaky: flaky === 1,
        endTime,
        durationMs: durationMs ?? undefined,
        figures: figuresOf(summary),
      }));
    }
  }
}
