import type { Database } from './database.js';
import { parseStored } from './errors.js';
import type { Scope } from './records.js';

/** `admin accept`: the level of the runs up to `ranAt` is normal. */
export interface Acceptance {
  ranAt: number;
  acceptedAt: number;
}

/** What one track of declines became at the run that ran at `ranAt`. */
export interface DeclineChange {
  track: string;
  ranAt: number;
  /** Where it starts to hold a decline: when the oldest run of the level before ran. */
  basedOn?: number;
  state: unknown;
}

/** The least step from one `ran_at` to a later one. */
const INSTANT_MS = 0.001;
const LISTED = 'runs WHERE scope_id = ? AND closed_at IS NOT NULL AND NOT is_expired';

/**
 * Declines follow from the runs, in the order they ran. Each change is stored, so that the work can go on from any
 * run, and so that a decline outlasts the runs that it is held against. Places in that order are `ran_at` times.
 */
export class DeclineStore {
  constructor(private readonly db: Database) {}

  /** The place from which the stored changes are out of date; `Infinity` if none is. */
  outdatedFrom(scopeId: number, method: string): number {
    const progress = this.db.get<{ method: string; changedFrom: number | null; expired: number | null }>(
      'SELECT method, changed_from AS changedFrom, expired_through AS expired FROM decline_progress WHERE scope_id = ?',
      scopeId,
    );
    if (!progress) return -Infinity;
    const from = progress.method === method ? (progress.changedFrom ?? Infinity) : -Infinity;
    if (from === Infinity || progress.expired === null) return from;
    // What rests on expired runs could not be worked out again.
    const [settled] = this.db.column<number | null>(
      'SELECT max(ran_at) FROM decline_changes WHERE scope_id = ? AND based_on <= ?',
      scopeId,
      progress.expired,
    );
    return Math.max(from, Math.max(progress.expired, settled ?? -Infinity) + INSTANT_MS);
  }

  /** Each track's state, as the runs before this place left it. */
  statesBefore(scopeId: number, ranAt: number): [track: string, state: unknown][] {
    return this.db
      .tuples<[string, string]>(
        `SELECT track, state FROM decline_changes WHERE scope_id = @scopeId AND (track, ran_at) IN (
           SELECT track, max(ran_at) FROM decline_changes WHERE scope_id = @scopeId AND ran_at < @ranAt GROUP BY track)
         ORDER BY track`,
        { scopeId, ranAt },
      )
      .map(([track, state]) => [track, parseStored(state)]);
  }

  /** Replaces all changes from a place on, which brings the scope up to date. */
  save(scopeId: number, method: string, from: number, changes: readonly DeclineChange[]): void {
    this.db.run('DELETE FROM decline_changes WHERE scope_id = ? AND ran_at >= ?', scopeId, from);
    for (const { track, ranAt, basedOn = null, state } of changes) {
      const sql = 'INSERT OR REPLACE INTO decline_changes VALUES (?, ?, ?, ?, ?)';
      this.db.run(sql, scopeId, track, ranAt, basedOn, JSON.stringify(state));
    }
    this.db.run(
      `INSERT INTO decline_progress VALUES (?, ?, NULL, NULL)
       ON CONFLICT DO UPDATE SET method = excluded.method, changed_from = NULL`,
      scopeId,
      method,
    );
  }

  ranAtOf(runId: number): number {
    return this.db.column<number>('SELECT ran_at FROM runs WHERE id = ?', runId)[0] ?? -Infinity;
  }

  /** Of the runs from a place on, how many had ended by `until`. */
  countRuns(scopeId: number, from: number, until: number): number {
    return this.db.count(`${LISTED} AND ran_at >= ? AND end_time <= ?`, scopeId, from, until);
  }

  /** The place of the first run, from a place on, that had not ended by `until`. */
  firstUnfinished(scopeId: number, from: number, until: number): number {
    const sql = `SELECT ran_at FROM ${LISTED} AND ran_at >= ? AND end_time > ? ORDER BY ran_at LIMIT 1`;
    return this.db.column<number>(sql, scopeId, from, until)[0] ?? Infinity;
  }

  /** Covers the suite's runs so far, whenever later ones say that they ran. */
  accept(suiteId: number, now: number): void {
    this.db.run(
      `INSERT INTO acceptances SELECT suite_id, max(ran_at), ? FROM runs
       WHERE suite_id = ? AND closed_at IS NOT NULL
         AND scope_id IN (SELECT id FROM scopes WHERE labels ->> 'ref_kind' = 'default') GROUP BY suite_id`,
      now,
      suiteId,
    );
  }

  acceptancesOf({ labels }: Scope): Acceptance[] {
    return this.db.all(
      `SELECT ran_at AS ranAt, accepted_at AS acceptedAt FROM acceptances
       WHERE suite_id = (SELECT id FROM suites WHERE name = ?) ORDER BY ran_at`,
      labels.suite,
    );
  }

  /** Drops what belongs to scopes and suites that have no runs left. */
  prune(): void {
    const isEmpty = 'NOT EXISTS (SELECT 1 FROM runs WHERE runs.scope_id = decline_progress.scope_id)';
    for (const scopeId of this.db.column<number>(`SELECT scope_id FROM decline_progress WHERE ${isEmpty}`)) {
      for (const table of ['decline_changes', 'decline_progress'])
        this.db.run(`DELETE FROM ${table} WHERE scope_id = ?`, scopeId);
      this.db.run('DELETE FROM acceptances WHERE suite_id NOT IN (SELECT suite_id FROM runs)');
    }
  }
}
