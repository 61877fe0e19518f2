import { openScratchLedger } from '../../ledger/index.js';
import type { Metric, Sample } from '../metric.js';
import { type Cadence, slotOf } from './cadence.js';

/** The value of one series from a time on. A gauge that no longer has one has `null`. */
export interface SampleChange {
  time: number;
  values: readonly number[] | null;
}

export interface SpooledSeries extends Cadence {
  id: number;
  scopeId: number;
  labels: Record<string, string>;
}

/**
 * History is replayed by time, but OpenMetrics is written by family and series. This turns one order into the
 * other in a temporary file, so that memory does not grow with the history.
 */
export class Spool {
  private readonly db = openScratchLedger().db;

  constructor() {
    this.db.connection.exec(`
      CREATE TABLE spooled_series (
        id INTEGER PRIMARY KEY, metric TEXT, scope_id INTEGER, labels TEXT, slot_ms INTEGER, beat_ms INTEGER,
        UNIQUE (metric, scope_id, labels)
      );
      CREATE TABLE changes (
        series_id INTEGER, slot INTEGER, time INTEGER, value TEXT, PRIMARY KEY (series_id, slot)
      ) WITHOUT ROWID;
      BEGIN`);
  }

  /** Finds or starts a series. */
  series(scopeId: number, sample: Pick<Sample, 'metric' | 'labels'>, cadence: Cadence): SpooledSeries {
    const key = [sample.metric.name, scopeId, JSON.stringify(sample.labels)];
    const id =
      this.db.get<{ id: number }>(
        'SELECT id FROM spooled_series WHERE metric = ? AND scope_id = ? AND labels = ?',
        ...key,
      )?.id ??
      this.db.run(
        'INSERT INTO spooled_series VALUES (NULL, ?, ?, ?, ?, ?)',
        ...key,
        cadence.slotMs,
        cadence.beatMs,
      );
    return { id, scopeId, labels: sample.labels, ...cadence };
  }

  /** Replaces any earlier change in the same slot. */
  put({ id, slotMs }: SpooledSeries, { time, values }: SampleChange): void {
    const sql = 'INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)';
    this.db.run(sql, id, slotOf(time, slotMs), time, JSON.stringify(values));
  }

  *seriesOf(metric: Metric): Generator<SpooledSeries> {
    const rows = this.db.iterate<Omit<SpooledSeries, 'labels'> & { labels: string }>(
      `SELECT id, scope_id AS scopeId, labels, slot_ms AS slotMs, beat_ms AS beatMs
       FROM spooled_series WHERE metric = ? ORDER BY scope_id, labels`,
      metric.name,
    );
    for (const row of rows) yield { ...row, labels: JSON.parse(row.labels) as Record<string, string> };
  }

  *changesOf({ id }: SpooledSeries): Generator<SampleChange> {
    const sql = 'SELECT time, value FROM changes WHERE series_id = ? ORDER BY slot';
    for (const { time, value } of this.db.iterate<{ time: number; value: string }>(sql, id))
      yield { time, values: JSON.parse(value) as SampleChange['values'] };
  }

  close(): void {
    this.db.close();
  }
}
