/** Reads for lists and pages. Each loads one page of rows, however large the ledger or the run. */
import { type Outcome, OUTCOMES, type Test } from '../model/index.js';
import type { Ledger } from './ledger.js';
import { FIRST_FAILURE, KIND, PASSED } from './packing.js';
import type { PartRecord, RunRecord, TestRecord } from './records.js';
import { has, type Search, searchFor } from './search.js';
import { IS_TEST } from './tests.js';

export interface Range {
  limit: number;
  offset: number;
}

export interface Found<Item> {
  items: Item[];
  /** How many match, on all pages. */
  total: number;
}

export interface RunFilter {
  scopeIds?: number[];
  outcome?: Outcome;
  isOpen?: boolean;
  startsFrom?: number;
  startsBefore?: number;
  text?: string;
}

export interface TestFilter {
  outcome?: Outcome;
  flaky?: boolean;
  /** Null for the failures that have none. */
  cause?: string | null;
  text?: string;
}

const IS_FLAKY = `(outcome = ${PASSED} AND is_flaky)`;
const DESCRIPTION_TEXT = `(SELECT concat_ws(' ', body ->> 'name', body ->> 'id', body ->> 'group', body ->> 'owner', body ->> 'platform',
  body ->> 'viewport', body ->> 'model', body ->> 'configuration') FROM descriptions WHERE id = description_id)`;
const ERROR_TEXT = `concat_ws(' ', summary ->> 'explanation', summary ->> '$.cause.message', summary ->> 'reason', cause)`;
const TEST_TEXT = `concat_ws(' ', ${DESCRIPTION_TEXT}, body ->> 'explanation', ${ERROR_TEXT})`;
const RUN_TEXT = `concat_ws(' ', runs.key, (SELECT name FROM suites WHERE id = suite_id), trace ->> 'traceId',
  trace ->> 'continuations', header ->> 'id', header ->> 'name', header ->> 'runId', header ->> 'explanation', branch, commit_id,
  header ->> '$.ci.pipelineId', header ->> '$.ci.pipelineName', header ->> '$.benchmark.name',
  strftime('%Y-%m-%d %H:%M UTC', start_time / 1000, 'unixepoch'))`;
/** A group's own description has a name and no id. */
const GROUP_TEXT = `(SELECT iif(body ->> 'id' IS NULL, body ->> 'name', body ->> 'group') FROM descriptions WHERE id = description_id)`;

/** In the run itself, in the name of one of its groups, or in a test that did not pass. */
function runHas(word: string): string {
  return `${has(RUN_TEXT, word)}
    OR EXISTS (SELECT 1 FROM results INDEXED BY results_by_run
      WHERE run_id = runs.id AND +case_id IN (SELECT id FROM cases WHERE ${has(GROUP_TEXT, word)}))
    OR EXISTS (SELECT 1 FROM results INDEXED BY results_not_passed
      WHERE run_id = runs.id AND kind = 0 AND outcome > 1 AND NOT is_replaced AND ${has(TEST_TEXT, word)})`;
}

/** Joins the search and the conditions whose value is given. Each of those has one placeholder. */
function whereOf(
  search: Search,
  conditions: Record<string, string | number | boolean | null | undefined> = {},
): [string, unknown[]] {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return [
    `WHERE ${[...given.map(([sql]) => sql), search.condition].join(' AND ')}`,
    [search.words, ...given.map(([, value]) => (typeof value === 'boolean' ? Number(value) : value))],
  ];
}

/** Newest first, by when they ran. */
export function findRuns(ledger: Ledger, filter: RunFilter, { limit, offset }: Range): Found<RunRecord> {
  const [where, values] = whereOf(searchFor(ledger.db, filter.text, runHas), {
    'scope_id IN (SELECT value FROM json_each(?))': filter.scopeIds && JSON.stringify(filter.scopeIds),
    'is_expired = ?': false,
    'outcome = ?': filter.outcome,
    '(closed_at IS NULL) = ?': filter.isOpen,
    'start_time >= ?': filter.startsFrom,
    'start_time < ?': filter.startsBefore,
  });
  const order = 'ORDER BY start_time DESC, id DESC';
  const page = `WHERE id IN (SELECT id FROM runs ${where} ${order} LIMIT ? OFFSET ?) ${order}`;
  return {
    items: ledger.runs.select(page, ...values, limit, offset),
    total: ledger.db.count(`runs ${where}`, ...values),
  };
}

/** Worst first, with flaky passes before the others, and then in the order they ran. */
export function findTests(
  ledger: Ledger,
  runId: number,
  filter: TestFilter,
  { limit, offset }: Range,
): Found<TestRecord> {
  const [where, values] = whereOf(
    searchFor(ledger.db, filter.text, (word) => has(TEST_TEXT, word)),
    {
      'run_id = ?': runId,
      'outcome = ?': filter.outcome && OUTCOMES.indexOf(filter.outcome),
      [`${IS_FLAKY} = ?`]: filter.flaky,
      [`outcome >= ${FIRST_FAILURE} AND cause IS ?`]: filter.cause,
    },
  );
  const rows = `results ${where} AND ${IS_TEST}`;
  const ids = ledger.db.column<number>(
    `SELECT id FROM ${rows} ORDER BY outcome DESC, ${IS_FLAKY} DESC, start_time, id LIMIT ? OFFSET ?`,
    ...values,
    limit,
    offset,
  );
  return { items: ids.map((id) => ledger.tests.byId(id)), total: ledger.db.count(rows, ...values) };
}

/** The ids of some cases, each given with its rank: the lowest first, and then by name. */
export function findCases(
  ledger: Ledger,
  ranks: readonly [caseId: number, rank: number][],
  text: string | undefined,
  { limit, offset }: Range,
): Found<number> {
  const [where, values] = whereOf(searchFor(ledger.db, text, (word) => has(DESCRIPTION_TEXT, word)));
  const rows = `json_each(?) AS given CROSS JOIN cases ON cases.id = given.value ->> 0 ${where}`;
  const order = `given.value ->> 1, (SELECT body ->> 'name' FROM descriptions WHERE id = description_id), cases.id`;
  const parameters = [JSON.stringify(ranks), ...values];
  return {
    items: ledger.db.column(
      `SELECT cases.id FROM ${rows} ORDER BY ${order} LIMIT ? OFFSET ?`,
      ...parameters,
      limit,
      offset,
    ),
    total: ledger.db.count(rows, ...parameters),
  };
}

export type ClipRecord = Pick<Test, 'key' | 'outcome' | 'name' | 'group' | 'attributes'>;

/** All of a run's, without their mismatch windows. A sweep has hundreds at most. */
export function findClips({ tests }: Ledger, runId: number): ClipRecord[] {
  return tests
    .select(`WHERE results.run_id = ? AND kind = ${KIND.clip} AND NOT is_replaced`, runId)
    .map(({ key, outcome, description }) => ({ ...description, key, outcome }));
}

export type Report = Pick<PartRecord, 'path' | 'shard' | 'completion'>;

export function findReports(ledger: Ledger, runId: number, limit: number): Found<Report> {
  const rows = 'parts WHERE run_id = ?';
  return {
    items: ledger.db.all(`SELECT path, shard, completion FROM ${rows} ORDER BY id LIMIT ?`, runId, limit),
    total: ledger.db.count(rows, runId),
  };
}

/** The watched folder that holds every report of a run; none if any was pushed or came from another. */
export function rootOfRun(ledger: Ledger, runId: number): string | undefined {
  const root = ledger.db.get<{ root: string | null }>(
    'SELECT root FROM arrivals WHERE run_id = ? LIMIT 1',
    runId,
  )?.root;
  if (!root) return undefined;
  const strangers = 'parts WHERE run_id = ? AND (path IS NULL OR instr(path, ?) != 1)';
  return ledger.db.count(strangers, runId, root) === 0 ? root : undefined;
}

export function hasTracePerTest({ db }: Ledger, runId: number): boolean {
  return db.count('arrivals WHERE run_id = ? AND is_trace_per_test', runId) > 0;
}

export interface ReportPath {
  runId: number;
  path: string;
}

/** The file that each run of a scope was first read from, newest run first. Pushed runs have none. */
export function findReportPaths({ db }: Ledger, scopeId: number, limit = -1): ReportPath[] {
  return db.all(
    `SELECT id AS runId, (SELECT min(path) FROM parts WHERE run_id = runs.id) AS path FROM runs
     WHERE scope_id = ? AND path IS NOT NULL ORDER BY start_time DESC LIMIT ?`,
    scopeId,
    limit,
  );
}
