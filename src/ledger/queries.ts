/** Reads for lists and pages. Each loads one page of rows, however large the ledger or the run. */
import { type Outcome, OUTCOMES } from '../model/index.js';
import type { Ledger } from './ledger.js';
import { PASSED } from './packing.js';
import type { PartRecord, RunRecord, TestRecord } from './records.js';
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
  text?: string;
}

export interface TestFilter {
  outcome?: Outcome;
  flaky?: boolean;
  text?: string;
}

const IS_FLAKY = `(outcome = ${PASSED} AND is_flaky)`;
const TEST_TEXT = `(SELECT concat_ws(' ', body ->> 'name', body ->> 'id') FROM descriptions WHERE id = description_id)`;
const RUN_TEXT = `concat_ws(' ', key, trace ->> 'traceId', header ->> 'id', header ->> 'name', header ->> 'runId',
  branch, commit_id, header ->> '$.ci.pipelineId')`;

/** Joins the conditions whose value is given. Each has one placeholder. */
function whereOf(conditions: Record<string, string | number | boolean | undefined>): [string, unknown[]] {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return [
    `WHERE ${given.map(([sql]) => sql).join(' AND ') || 'TRUE'}`,
    given.map(([, value]) => (typeof value === 'boolean' ? Number(value) : value)),
  ];
}

/** Newest first, by when they ran. */
export function findRuns(ledger: Ledger, filter: RunFilter, { limit, offset }: Range): Found<RunRecord> {
  const [where, values] = whereOf({
    'scope_id IN (SELECT value FROM json_each(?))': filter.scopeIds && JSON.stringify(filter.scopeIds),
    'is_expired = ?': false,
    'outcome = ?': filter.outcome,
    '(closed_at IS NULL) = ?': filter.isOpen,
    [`instr(lower(${RUN_TEXT}), lower(?))`]: filter.text,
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
  const [where, values] = whereOf({
    'run_id = ?': runId,
    'outcome = ?': filter.outcome && OUTCOMES.indexOf(filter.outcome),
    [`${IS_FLAKY} = ?`]: filter.flaky,
    [`instr(lower(${TEST_TEXT}), lower(?))`]: filter.text,
  });
  const rows = `results ${where} AND ${IS_TEST}`;
  const ids = ledger.db.column<number>(
    `SELECT id FROM ${rows} ORDER BY outcome DESC, ${IS_FLAKY} DESC, start_time, id LIMIT ? OFFSET ?`,
    ...values,
    limit,
    offset,
  );
  return { items: ids.map((id) => ledger.tests.byId(id)), total: ledger.db.count(rows, ...values) };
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
