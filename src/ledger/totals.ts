import type { Database } from './database.js';
import { parseStored } from './errors.js';
import type { IncrementRecord, Scope, ScopeLabels, SeriesChange, SeriesRecord } from './records.js';

type SeriesRow = Omit<SeriesRecord, 'labels' | 'totals' | 'exemplars'> & {
  labels: string;
  totals: string;
  exemplars: string | null;
};

interface ScopeEntry {
  scope: Scope;
  series: Map<string, SeriesRecord>;
}

export function canonical(labels: Record<string, string>): string {
  return JSON.stringify(Object.fromEntries(Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1))));
}

function seriesKey(metric: string, labels: Record<string, string>): string {
  let key = metric;
  for (const name in labels) key += `\0${labels[name] ?? ''}`;
  return key;
}

/** Whole nanoseconds keep sums of decimal fractions from gathering noise in their last digits. */
export function roundTotal(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toFixed(9));
}

/** Scopes, with their counters and histograms. Held in memory, and written by the transaction that changed them. */
export class TotalsStore {
  private readonly byId = new Map<number, ScopeEntry>();
  private readonly byLabels = new Map<string, ScopeEntry>();
  private readonly changedSeries = new Set<SeriesRecord>();
  private readonly changedScopes = new Set<Scope>();

  constructor(private readonly db: Database) {
    this.load();
  }

  /** Takes the stored values again, as after a rollback. */
  load(): void {
    for (const cache of [this.byId, this.byLabels, this.changedSeries, this.changedScopes]) cache.clear();
    const scopes = this.db.all<{ id: number; labels: string; recordedAt: number; formerLabels: string }>(
      'SELECT id, labels, recorded_at AS recordedAt, former_labels AS formerLabels FROM scopes ORDER BY id',
    );
    for (const row of scopes) {
      const formerLabels = parseStored(row.formerLabels) as ScopeLabels[];
      this.cache({ ...row, labels: parseStored(row.labels) as ScopeLabels, formerLabels });
    }
    const rows = this.db.all<SeriesRow>(
      `SELECT id, scope_id AS scopeId, metric, labels, totals, exemplars, happened_at AS happenedAt,
         recorded_at AS recordedAt, retired_at AS retiredAt, started_at AS startedAt FROM series ORDER BY id`,
    );
    for (const row of rows) {
      const series: SeriesRecord = {
        ...row,
        labels: parseStored(row.labels) as SeriesRecord['labels'],
        totals: parseStored(row.totals) as number[],
        exemplars:
          row.exemplars === null ? undefined : (parseStored(row.exemplars) as SeriesRecord['exemplars']),
      };
      this.entry(row.scopeId).series.set(seriesKey(series.metric, series.labels), series);
    }
  }

  flush(): void {
    for (const { id, totals, exemplars, happenedAt, recordedAt, retiredAt } of this.changedSeries) {
      this.db.run(
        'UPDATE series SET totals = ?, exemplars = ?, happened_at = ?, recorded_at = ?, retired_at = ? WHERE id = ?',
        JSON.stringify(totals),
        exemplars ? JSON.stringify(exemplars) : null,
        happenedAt,
        recordedAt,
        retiredAt,
        id,
      );
    }
    for (const { id, labels, recordedAt, formerLabels } of this.changedScopes) {
      const sql = 'UPDATE scopes SET labels = ?, recorded_at = ?, former_labels = ? WHERE id = ?';
      this.db.run(sql, canonical(labels), recordedAt, JSON.stringify(formerLabels), id);
    }
    this.changedSeries.clear();
    this.changedScopes.clear();
  }

  scopes(): Scope[] {
    return [...this.byId.values()].map((entry) => entry.scope);
  }

  scope(id: number): Scope {
    return this.entry(id).scope;
  }

  findScope(labels: ScopeLabels): Scope | undefined {
    return this.byLabels.get(canonical(labels))?.scope;
  }

  addScope(labels: ScopeLabels, recordedAt: number): Scope {
    const text = canonical(labels);
    const id = this.db.run('INSERT INTO scopes (labels, recorded_at) VALUES (?, ?)', text, recordedAt);
    return this.cache({ id, labels: parseStored(text) as ScopeLabels, recordedAt, formerLabels: [] });
  }

  changeScope(scope: Scope, changes: Partial<Omit<Scope, 'id'>>): void {
    const entry = this.entry(scope.id);
    this.byLabels.delete(canonical(scope.labels));
    Object.assign(scope, changes);
    this.byLabels.set(canonical(scope.labels), entry);
    this.changedScopes.add(scope);
  }

  changeSeries(
    series: SeriesRecord,
    changes: Partial<Pick<SeriesRecord, 'retiredAt' | 'totals' | 'exemplars'>>,
  ): void {
    this.changedSeries.add(Object.assign(series, changes));
  }

  seriesOf(scopeId: number): IterableIterator<SeriesRecord> {
    return this.entry(scopeId).series.values();
  }

  findSeries(scopeId: number, metric: string, labels: Record<string, string>): SeriesRecord | undefined {
    return this.entry(scopeId).series.get(seriesKey(metric, labels));
  }

  /** Starts a series at zero. */
  addSeries(
    scopeId: number,
    metric: string,
    labels: Record<string, string>,
    size: number,
    startedAt: number,
  ): SeriesRecord {
    const totals = new Array<number>(size).fill(0);
    const sql = 'INSERT INTO series VALUES (NULL, ?, ?, ?, ?, NULL, 0, 0, NULL, ?)';
    const id = this.db.run(sql, scopeId, metric, JSON.stringify(labels), JSON.stringify(totals), startedAt);
    const series = {
      id,
      scopeId,
      metric,
      labels,
      totals,
      happenedAt: 0,
      recordedAt: 0,
      retiredAt: null,
      startedAt,
    };
    this.entry(scopeId).series.set(seriesKey(metric, labels), series);
    return series;
  }

  /** Adds to each series, and logs the change with its time so that history can be replayed. */
  increase(scope: Scope, amounts: Iterable<[SeriesRecord, number[]]>, happenedAt: number, now: number): void {
    const changes: SeriesChange[] = [];
    for (const [series, added] of amounts) {
      const change = [series.id];
      for (const [index, amount] of added.entries()) {
        if (amount === 0) continue;
        series.totals[index] = roundTotal((series.totals[index] ?? 0) + amount);
        change.push(index, roundTotal(amount));
      }
      series.happenedAt = Math.max(series.happenedAt, Math.min(happenedAt, now));
      series.recordedAt = now;
      this.changedSeries.add(series);
      changes.push(change);
    }
    this.db.run(
      'INSERT INTO increments VALUES (?, ?, ?, ?)',
      scope.id,
      happenedAt,
      now,
      JSON.stringify(changes),
    );
    scope.recordedAt = Math.max(scope.recordedAt, now);
    this.changedScopes.add(scope);
  }

  forgetIncrements(scopeId: number): void {
    this.db.run('DELETE FROM increments WHERE scope_id = ?', scopeId);
  }

  /** A scope's changes, in the order that they happened. None happened after it was recorded. */
  *incrementsOf(scopeId: number): Generator<IncrementRecord> {
    const rows = this.db.iterate<Omit<IncrementRecord, 'changes'> & { changes: string }>(
      `SELECT happened_at AS happenedAt, recorded_at AS recordedAt, changes
       FROM increments WHERE scope_id = ? ORDER BY min(happened_at, recorded_at)`,
      scopeId,
    );
    for (const row of rows) yield { ...row, changes: parseStored(row.changes) as SeriesChange[] };
  }

  private cache(scope: Scope): Scope {
    const entry = { scope, series: new Map<string, SeriesRecord>() };
    this.byId.set(scope.id, entry);
    this.byLabels.set(canonical(scope.labels), entry);
    return scope;
  }

  private entry(scopeId: number): ScopeEntry {
    const entry = this.byId.get(scopeId);
    if (!entry) throw new Error(`The ledger has no scope ${scopeId}`);
    return entry;
  }
}
