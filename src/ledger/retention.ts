import { entryOf } from '../model/index.js';
import { parseStored } from './errors.js';
import type { Ledger } from './ledger.js';
import { FIRST_FAILURE, KIND, PASSED } from './packing.js';
import type { SeriesChange } from './records.js';
import { removeResults, removeRun } from './removal.js';
import { NEWEST_RUN_FIRST } from './runs.js';
import { roundTotal } from './totals.js';

export interface RetentionOptions {
  /** How long steps and actions are kept after they are recorded. */
  detailMs: number;
  /** How long runs are kept after they ran. Unset, for good. */
  historyMs?: number;
  /** The names of the trace destinations, whose unsent spans outlast both. */
  destinations: readonly string[];
}

/** Rows for one transaction, which a scrape may have to wait for. */
const BATCH = 500;
const PAGES_PER_BATCH = 256;

/** An execution of the same case and scope as `results`, by whether its run is later or earlier. */
function other(order: '>' | '<'): string {
  return `
    FROM results AS other INDEXED BY results_by_case CROSS JOIN runs AS other_run ON other_run.id = other.run_id
    WHERE other.case_id = results.case_id AND NOT other.is_replaced AND other_run.scope_id = runs.scope_id
      AND (other_run.ran_at, other.start_time, other.id) ${order} (runs.ran_at, results.start_time, results.id)`;
}

/** Looking from the newest end finds a later pass at once, however long the history. */
const IS_LAST_PASS = `
  (kind = ${KIND.test} AND NOT is_replaced AND results.outcome = ${PASSED}
    AND (SELECT 1 ${other('>')} AND other.outcome = ${PASSED} ORDER BY other.start_time DESC LIMIT 1) IS NULL)`;
const IS_STILL_FAILING = `
  (SELECT other.outcome ${other('>')} AND (other.outcome = ${PASSED} OR other.outcome >= ${FIRST_FAILURE})
     AND NOT other_run.is_expired ORDER BY other.start_time DESC LIMIT 1) >= ${FIRST_FAILURE}`;
const IS_FIRST_FAILURE = `
  (kind = ${KIND.test} AND NOT is_replaced AND results.outcome >= ${FIRST_FAILURE}
    AND (SELECT other.outcome ${other('<')} AND (other.outcome = ${PASSED} OR other.outcome >= ${FIRST_FAILURE})
      ORDER BY other.start_time DESC LIMIT 1) = ${PASSED}
    AND NOT EXISTS (SELECT 1 ${other('>')} AND other.outcome = ${PASSED}))`;
/** What says since when a test has been failing outlasts `history_retention`. */
const EXPLAINS_FAILURE = `(${IS_STILL_FAILING} AND (${IS_LAST_PASS} OR ${IS_FIRST_FAILURE}))`;

/** Each case's last pass is kept in full, since a failure is explained by how it differs. */
function* expireDetail(ledger: Ledger, recordedBefore: number, unsentFrom: number): Generator<void> {
  const { db, outbox } = ledger;
  while (ledger.transaction(() => outbox.expire(recordedBefore, unsentFrom, BATCH)) === BATCH) yield;
  const queuedFrom = outbox.oldestResult() ?? Number.MAX_SAFE_INTEGER;
  for (let after = 0; ;) {
    const rows = db.tuples<[id: number, isExpired: number]>(
      `SELECT results.id, recorded_at < ? AND NOT ${IS_LAST_PASS}
       FROM details CROSS JOIN results ON results.id = result_id CROSS JOIN arrivals ON arrivals.id = arrival_id
         CROSS JOIN runs ON runs.id = results.run_id
       WHERE result_id > ? AND result_id < ? ORDER BY result_id LIMIT ${BATCH}`,
      recordedBefore,
      after,
      queuedFrom,
    );
    const expired = rows.filter(([, isExpired]) => isExpired).map(([id]) => id);
    if (expired.length > 0)
      db.run(
        'DELETE FROM details WHERE result_id IN (SELECT value FROM json_each(?))',
        JSON.stringify(expired),
      );
    if (rows.length < BATCH) return;
    after = rows.at(-1)?.[0] ?? after;
    yield;
  }
}

/** A scope's newest run, and each scenario's newest and last trusted, stay, or their alerts would end with nothing mended. */
function expiredRuns(
  ledger: Ledger,
  ranBefore: number,
  unsentFrom: number,
): { id: number; suiteId: number }[] {
  const until = Number.MAX_SAFE_INTEGER;
  return ledger.totals.scopes().flatMap(({ id: scopeId }) => {
    const old = ledger.db.all<{ id: number; suiteId: number }>(
      `SELECT id, suite_id AS suiteId FROM runs
       WHERE scope_id = @scopeId AND closed_at IS NOT NULL AND ran_at < @ranBefore
         AND min(end_time, closed_at) < @ranBefore AND queued_through <= @unsentFrom
         AND id != (SELECT id FROM runs WHERE scope_id = @scopeId AND closed_at IS NOT NULL ORDER BY ${NEWEST_RUN_FIRST})
       ORDER BY ran_at DESC`,
      { scopeId, ranBefore, unsentFrom },
    );
    const scenarios = old.length > 0 ? ledger.groups.newestScenarios({ scopeId, until, limit: -1 }) : [];
    const verdicts = scenarios.flatMap(
      ({ caseId }) => ledger.groups.trustedRunsOf({ scopeId, until, caseId }).next().value ?? [],
    );
    const kept = new Set([...scenarios, ...verdicts].map(({ runId }) => runId));
    return old.filter(({ id }) => !kept.has(id));
  });
}

function* expireRun(ledger: Ledger, run: { id: number; suiteId: number }): Generator<void> {
  const { db } = ledger;
  db.run('UPDATE runs SET is_expired = 1 WHERE id = ? AND NOT is_expired', run.id);
  const ids = db.column<number>('SELECT id FROM results WHERE run_id = ?', run.id);
  for (let start = 0; start < ids.length; start += BATCH) {
    const unneeded = db.column<number>(
      `SELECT results.id FROM json_each(?) CROSS JOIN results ON results.id = value CROSS JOIN runs ON runs.id = run_id
       WHERE ${EXPLAINS_FAILURE} IS NOT TRUE`,
      JSON.stringify(ids.slice(start, start + BATCH)),
    );
    if (unneeded.length > 0) ledger.transaction(() => removeResults(ledger, unneeded, 'expired'));
    yield;
  }
  if (db.count('results WHERE run_id = ?', run.id) === 0 && db.count('runs WHERE id = ?', run.id) > 0)
    ledger.transaction(() => removeRun(ledger, run, 'expired'));
}

/** Sums the old part of the log that backfill replays into one change for each scope. */
function* foldIncrements(ledger: Ledger, ranBefore: number): Generator<void> {
  const { db } = ledger;
  const old = 'increments WHERE min(happened_at, recorded_at) < ?';
  for (const scopeId of db.column<number>(
    `SELECT scope_id FROM ${old} GROUP BY 1 HAVING count(*) > 1`,
    ranBefore,
  )) {
    for (let count = BATCH; count === BATCH; yield) {
      count = ledger.transaction(() => {
        const rows = db.tuples<[id: number, time: number, changes: string]>(
          `SELECT rowid, min(happened_at, recorded_at), changes FROM ${old} AND scope_id = ? LIMIT ${BATCH}`,
          ranBefore,
          scopeId,
        );
        const sums = new Map<number, Map<number, number>>();
        for (const [id, , text] of rows) {
          for (const [seriesId = 0, ...pairs] of parseStored(text) as SeriesChange[]) {
            const sum = entryOf(sums, seriesId, () => new Map<number, number>());
            for (let at = 0; at < pairs.length; at += 2)
              sum.set(pairs[at] ?? 0, roundTotal((sum.get(pairs[at] ?? 0) ?? 0) + (pairs[at + 1] ?? 0)));
          }
          db.run('DELETE FROM increments WHERE rowid = ?', id);
        }
        const time = Math.max(0, ...rows.map(([, each]) => each));
        const changes = [...sums].map(([seriesId, sum]) => [seriesId, ...[...sum].flat()]);
        db.run('INSERT INTO increments VALUES (?, ?, ?, ?)', scopeId, time, time, JSON.stringify(changes));
        return rows.length;
      });
    }
  }
}

/** Drops what is past retention, a little at each step, so that the caller can record and answer in between. */
export function* applyRetention(ledger: Ledger, options: RetentionOptions, now: number): Generator<void> {
  const unsentFrom = ledger.outbox.oldestNeeded(options.destinations);
  yield* expireDetail(ledger, now - options.detailMs, unsentFrom);
  if (options.historyMs !== undefined) {
    const runs = expiredRuns(ledger, now - options.historyMs, unsentFrom);
    const countListed = (): number => ledger.db.count('runs WHERE NOT is_expired');
    const listed = runs.length > 0 ? countListed() : 0;
    for (const run of runs) yield* expireRun(ledger, run);
    if (runs.length > 0 && countListed() !== listed) ledger.invalidate();
    yield* foldIncrements(ledger, now - options.historyMs);
  }
  while (ledger.db.shrink(PAGES_PER_BATCH)) yield;
}
