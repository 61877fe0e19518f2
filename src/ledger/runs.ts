import type { Database } from './database.js';
import { isStorageError, parseStored } from './errors.js';
import type { RunRecord } from './records.js';

type RunRow = Omit<RunRecord, 'hasFailed' | 'header' | 'trace' | 'summary'> & {
  hasFailed: number;
  header: string;
  trace: string;
  summary: string | null;
};

const SELECT_RUNS = `
  SELECT id, key, suite_id AS suiteId, scope_id AS scopeId, batch, branch,
    commit_id AS "commit", start_time AS startTime, end_time AS endTime, outcome, closed_at AS closedAt,
    active_at AS activeAt, closes_after AS closesAfter, has_failed AS hasFailed, header, trace, summary
  FROM runs`;

function toRecord(row: RunRow): RunRecord {
  return Object.assign(row, {
    hasFailed: row.hasFailed === 1,
    header: parseStored(row.header) as RunRecord['header'],
    trace: parseStored(row.trace) as RunRecord['trace'],
    summary: parseStored(row.summary ?? 'null') as RunRecord['summary'],
  });
}

function toRow(run: Omit<RunRecord, 'id'>): Omit<RunRow, 'id'> {
  const { header, trace, summary } = run;
  return {
    ...run,
    branch: header.ci?.branch ?? null,
    commit: header.ci?.commit ?? null,
    hasFailed: Number(run.hasFailed),
    header: JSON.stringify(header),
    trace: JSON.stringify(trace),
    summary: summary && JSON.stringify(summary),
  };
}

export interface DueRun {
  id: number;
  /** 0 or 1. */
  isBatch: number;
}

/** Clocks that are further apart than this are reported. */
export const CLOCK_TOLERANCE_MS = 5 * 60_000;

/** How far a run's end lies past the time when it was recorded, if that is more than clocks usually differ. */
export function msAhead({ endTime, closedAt, activeAt }: RunRecord): number {
  const ahead = endTime - (closedAt ?? activeAt);
  return ahead > CLOCK_TOLERANCE_MS ? ahead : 0;
}

/** Newest first. A run dated in the future counts as having run when it closed. */
export const NEWEST_RUN_FIRST = 'runs.ran_at DESC, runs.start_time DESC, runs.key';

export class RunStore {
  private openCount = 0;

  constructor(private readonly db: Database) {}

  add(run: Omit<RunRecord, 'id'>): RunRecord {
    const id = this.db.run(
      `INSERT INTO runs VALUES (NULL, @key, @suiteId, @scopeId, @scopeId, @batch, @branch, @commit, @startTime, @endTime, @outcome, @closedAt,
         @activeAt, @closesAfter, @hasFailed, @header, @trace, @summary, 0, 0, 0)`,
      toRow(run),
    );
    return { ...run, id };
  }

  /** `queuedThrough` is the end of the span queue, which holds all the run's spans so far. */
  save(run: RunRecord, queuedThrough: number): void {
    this.db.run(
      `UPDATE runs SET branch = @branch, commit_id = @commit, start_time = @startTime, end_time = @endTime,
         outcome = @outcome, closed_at = @closedAt, active_at = @activeAt, closes_after = @closesAfter,
         has_failed = @hasFailed, header = @header, trace = @trace, summary = @summary,
         queued_through = max(queued_through, @queuedThrough)
       WHERE id = @id`,
      { ...toRow(run), queuedThrough },
    );
  }

  /** Says whether a closed run has changed since its summary was worked out. */
  setStale(id: number, isStale: boolean): void {
    this.db.run('UPDATE runs SET is_stale = ? WHERE id = ?', Number(isStale), id);
  }

  hasStale(): boolean {
    return this.db.get('SELECT 1 FROM runs WHERE is_stale = 1') !== undefined;
  }

  stale(): RunRecord[] {
    return this.select('WHERE is_stale = 1');
  }

  /** Makes runs part of another scope's history. */
  move(ids: readonly number[], scopeId: number): void {
    const sql = 'UPDATE runs SET scope_id = ? WHERE id IN (SELECT value FROM json_each(?))';
    this.db.run(sql, scopeId, JSON.stringify(ids));
  }

  /** Those that retention has nearly emptied too. */
  ofSuite(suiteId: number): RunRecord[] {
    return this.select('WHERE suite_id = ? ORDER BY id', suiteId);
  }

  idsIn(scopeId: number): number[] {
    return this.db.column('SELECT id FROM runs WHERE scope_id = ?', scopeId);
  }

  /** The runs that were counted in a scope, and have since become another's. */
  movedFrom(scopeId: number): RunRecord[] {
    return this.select('WHERE first_scope_id = ? AND scope_id != first_scope_id', scopeId);
  }

  /** Open or closed. */
  newestIn(scopeId: number): RunRecord | undefined {
    return this.select('WHERE scope_id = ? ORDER BY start_time DESC LIMIT 1', scopeId)[0];
  }

  /** Runs that match an SQL clause, which must not hold any outside text: pass that as parameters. */
  select(clause: string, ...parameters: unknown[]): RunRecord[] {
    return this.db.all<RunRow>(`${SELECT_RUNS} ${clause}`, ...parameters).map(toRecord);
  }

  /** For an id from before a removal. */
  find(id: number): RunRecord | undefined {
    return this.select('WHERE id = ?', id)[0];
  }

  byId(id: number): RunRecord {
    const run = this.find(id);
    if (!run) throw new Error(`The ledger has no run ${id}`);
    return run;
  }

  byKey(key: string): RunRecord | undefined {
    return this.select('WHERE key = ?', key)[0];
  }

  /** Oldest first. */
  all(): RunRecord[] {
    return this.select('WHERE NOT is_expired ORDER BY start_time, id');
  }

  open(): RunRecord[] {
    return this.select('WHERE closed_at IS NULL ORDER BY closes_after');
  }

  /** A scrape must go on working when the state is damaged, to say so. It then gets the last count. */
  countOpen(): number {
    try {
      this.openCount = this.db.count('runs WHERE closed_at IS NULL');
    } catch (error) {
      if (!isStorageError(error)) throw error;
    }
    return this.openCount;
  }

  /** Open runs that have timed out by `now`, and whose files have been quiet for long enough. */
  due(now: number, quietSince: { batch: number; other: number }): DueRun[] {
    return this.db.all(
      `SELECT id, batch IS NOT NULL AS isBatch FROM runs
       WHERE closed_at IS NULL AND closes_after <= ? AND active_at <= iif(batch IS NULL, ?, ?)
       ORDER BY closes_after`,
      now,
      quietSince.other,
      quietSince.batch,
    );
  }

  /** Ends the wait of a batch's open runs that were over before a time, and whose files are all whole. */
  closeSoon(batch: string, endedBefore: number, now: number): void {
    this.db.run(
      `UPDATE runs INDEXED BY runs_open SET closes_after = min(closes_after, ?)
       WHERE closed_at IS NULL AND batch = ? AND end_time <= ?
         AND NOT EXISTS (SELECT 1 FROM parts WHERE run_id = runs.id AND completion != 'complete')`,
      now,
      batch,
      endedBefore,
    );
  }

  /** The latest run of a batch that overlaps a span of time. */
  inBatch(batch: string, from: number, to: number): RunRecord | undefined {
    return this.select(
      'WHERE batch = ? AND start_time <= ? AND end_time >= ? ORDER BY id DESC LIMIT 1',
      batch,
      to,
      from,
    )[0];
  }

  /**
   * A scope's closed runs that had ended by `until`, newest first by when they ran. One dated in the future is
   * moved back to when it closed: else it would be the last run, and a fresh one, until that date.
   */
  closedIn(scopeId: number, until: number, limit: number): RunRecord[] {
    return this.select(
      `WHERE scope_id = ? AND closed_at IS NOT NULL AND end_time <= ? AND NOT is_expired
       ORDER BY ${NEWEST_RUN_FIRST} LIMIT ?`,
      scopeId,
      until,
      limit,
    ).map((run) => {
      const ahead = msAhead(run);
      run.startTime -= ahead;
      run.endTime -= ahead;
      return run;
    });
  }

  /** When a scope's runs ended, in order. */
  endTimesIn(scopeId: number, until: number): number[] {
    const sql = 'SELECT end_time FROM runs WHERE scope_id = ? AND end_time <= ? ORDER BY end_time';
    return this.db.column(sql, scopeId, until);
  }
}
