import { keyOf, OUTCOMES } from '../model/index.js';
import type { CaseStore } from './cases.js';
import type { Database } from './database.js';
import { bytesOf, type PackedResult, packKey, unpackKey } from './packing.js';
import type { Arrival } from './records.js';
import type { Suite } from './suites.js';

/** The present version of a result that has been recorded. */
export interface KnownResult {
  id: number;
  key: string;
  runId: number;
  partId: number;
  scopeId: number;
  fingerprint: string;
  traceId: string;
  /** The file that this version came from, and when that was written. */
  path: string | null;
  writtenAt: number;
}

/** A key outlasts its result, so that a file which is still there does not count again. */
export type Removal = 'expired' | 'forgotten';

export interface NewResult {
  result: PackedResult;
  /** Unset, it follows from the arrival's suite and the result's own key. */
  key?: string;
  /** Where its parent is not the root of its trace. */
  parentSpanId?: string;
  isAbandoned?: boolean;
  /** It had steps once, though it comes without them. */
  hasLostDetail?: boolean;
}

export interface StoredArrival extends Arrival {
  id: number;
}

/** A result is counted once in each suite, whatever other labels a copy of it comes with. */
export function ledgerKeyOf(suiteName: string, ownKey: string): string {
  return keyOf(suiteName, ownKey);
}

const SELECT_KNOWN = `
  SELECT results.id, lower(hex(results.key)) AS key, results.run_id AS runId, part_id AS partId, runs.scope_id AS scopeId,
    lower(hex(fingerprint)) AS fingerprint, lower(hex(trace_id)) AS traceId,
    coalesce(arrivals.path, parts.path) AS path, written_at AS writtenAt
  FROM results JOIN arrivals ON arrivals.id = arrival_id JOIN parts ON parts.id = part_id
    JOIN runs ON runs.id = results.run_id
  WHERE results.id = ?`;

/** Writes tests and groups. A revision is a new row, so the spans still to be sent keep the first version. */
export class ResultStore {
  constructor(
    private readonly db: Database,
    private readonly cases: CaseStore,
  ) {}

  /** By the key that its format gave it. */
  find({ names }: Suite, ownKey: string): KnownResult | Removal | undefined {
    let removal: Removal | undefined;
    for (const name of names) {
      const found = this.byKey(ledgerKeyOf(name, ownKey));
      if (typeof found === 'object') return found;
      removal ??= found;
    }
    return removal;
  }

  byKey(key: string): KnownResult | Removal | undefined {
    const row = this.db.get<{ id: number | null; isForgotten: number }>(
      'SELECT result_id AS id, is_forgotten AS isForgotten FROM keys WHERE key = unhex(?)',
      key,
    );
    if (!row) return undefined;
    if (row.id === null) return row.isForgotten ? 'forgotten' : 'expired';
    const version = this.db.get(SELECT_KNOWN, row.id) as KnownResult;
    // An alias stays with the version that brought it, which names the result's first key.
    return version.key === '' || version.key === key ? { ...version, key } : this.byKey(version.key);
  }

  /** Every version of a run's results, with the keys that their format gave them. */
  ownKeysIn(runId: number): { id: number; ownKey: string; isAbandoned: boolean }[] {
    const sql = 'SELECT id, own_key, is_abandoned FROM results WHERE run_id = ?';
    return this.db.tuples<[number, Buffer | string, number]>(sql, runId).map(([id, ownKey, isAbandoned]) => ({
      id,
      ownKey: unpackKey(ownKey),
      isAbandoned: isAbandoned === 1,
    }));
  }

  removalOf(key: string): Removal | undefined {
    const found = this.byKey(key);
    return typeof found === 'string' ? found : undefined;
  }

  /** Whether an earlier version of the result had these figures. */
  onceHad({ id }: KnownResult, fingerprint: string): boolean {
    const sql = `
      WITH RECURSIVE versions (id) AS (
        SELECT replaces FROM results WHERE id = ? UNION SELECT replaces FROM results JOIN versions USING (id))
      SELECT 1 FROM versions JOIN results USING (id) WHERE fingerprint = ?`;
    return this.db.get(sql, id, bytesOf(fingerprint)) !== undefined;
  }

  addArrival(arrival: Arrival): StoredArrival {
    const id = this.db.run(
      `INSERT INTO arrivals VALUES (NULL, @runId, @partId, @scopeId, @suite, @root,
         nullif(@path, (SELECT path FROM parts WHERE id = @partId)), @writtenAt, @recordedAt, unhex(@traceId),
         unhex(@rootSpanId), @isTracePerTest)`,
      { ...arrival, isTracePerTest: Number(arrival.isTracePerTest) },
    );
    return { ...arrival, id };
  }

  arrivalOf(resultId: number): Arrival {
    const row = this.db.get(
      `SELECT arrivals.run_id AS runId, part_id AS partId, scope_id AS scopeId, suite, root, path,
         written_at AS writtenAt, recorded_at AS recordedAt, lower(hex(trace_id)) AS traceId,
         lower(hex(root_span_id)) AS rootSpanId, is_trace_per_test AS isTracePerTest
       FROM arrivals JOIN results ON arrivals.id = arrival_id WHERE results.id = ?`,
      resultId,
    ) as Omit<Arrival, 'isTracePerTest'> & { isTracePerTest: number };
    return { ...row, isTracePerTest: row.isTracePerTest === 1 };
  }

  /** Stores a result, or a new version of the one with the id `replaces`. Returns its id, key and rough size. */
  add(
    suiteId: number,
    arrival: StoredArrival,
    entry: NewResult,
    replaces?: number,
  ): { id: number; key: string; bytes: number } {
    const { result } = entry;
    const { description, detail, body, caseKey, redactedCaseKey, startTime, durationMs, endTime } = result;
    if (redactedCaseKey !== undefined) this.cases.adoptRedacted(suiteId, caseKey, redactedCaseKey);
    const { caseId, descriptionId } = this.cases.describe(suiteId, caseKey, description);
    const impliedKey = ledgerKeyOf(arrival.suite, result.key);
    const { key = impliedKey } = entry;
    // By position, and keys as hex: binding by name, or making a Buffer, takes longer than the insert.
    const id = this.db.run(
      'INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, unhex(?), unhex(?), unhex(?), ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)',
      result.kind,
      arrival.runId,
      arrival.id,
      caseId,
      descriptionId,
      packKey(result.key),
      // Half a surrogate pair does not come back from SQLite as it was written.
      key === impliedKey && result.key.isWellFormed() ? null : key,
      result.fingerprint,
      entry.parentSpanId ?? null,
      result.outcome === undefined ? null : OUTCOMES.indexOf(result.outcome),
      Number(result.flaky),
      Number(entry.isAbandoned ?? false),
      Number(entry.hasLostDetail ?? detail !== null),
      startTime,
      durationMs ?? null,
      endTime === startTime + (durationMs ?? 0) ? null : endTime,
      replaces ?? null,
      result.cause,
      result.summary,
      body,
    );
    if (detail !== null) this.db.run('INSERT INTO details VALUES (?, ?)', id, detail);
    if (replaces === undefined) this.db.run('INSERT INTO keys VALUES (unhex(?), ?, 0)', key, id);
    else {
      this.db.run('UPDATE results SET is_replaced = 1 WHERE id = ?', replaces);
      this.db.run('UPDATE keys SET result_id = ? WHERE key = ?', id, bytesOf(key));
    }
    return { id, key, bytes: description.length + (detail?.length ?? 0) + (body?.length ?? 0) };
  }

  /** A revision keeps its result's first key. If it came with another, it has to be known by that too. */
  addAlias(key: string, versionId: number): void {
    this.db.run('INSERT OR IGNORE INTO keys VALUES (unhex(?), ?, 0)', key, versionId);
  }

  removeAlias(key: string, versionId: number, removal: Removal): void {
    const sql = 'UPDATE keys SET result_id = NULL, is_forgotten = ? WHERE key = unhex(?) AND result_id = ?';
    this.db.run(sql, Number(removal === 'forgotten'), key, versionId);
  }

  /** Marks a key, of a result or a report, as one that must not count again. */
  markRemoved(key: string, removal: Removal): void {
    const sql = 'INSERT OR REPLACE INTO keys VALUES (?, NULL, ?)';
    this.db.run(sql, bytesOf(key), Number(removal === 'forgotten'));
  }
}
