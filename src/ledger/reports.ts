import { deserialize, serialize } from 'node:v8';
import type { Database } from './database.js';

export interface KeptReport {
  /** Plain data. */
  report: unknown;
  madeAt: number;
}

/**
 * Each scope's last report, which a start can show without reading its runs. Only a cache: triggers drop one when
 * any of its runs changes, and `basis` stands for all else that it depends on.
 */
export class ReportStore {
  constructor(private readonly db: Database) {}

  find(scopeId: number, basis: string): KeptReport | undefined {
    const sql = 'SELECT made_at, body FROM reports WHERE scope_id = ? AND basis = ?';
    const [row] = this.db.tuples<[number, Buffer]>(sql, scopeId, basis);
    try {
      return row && { madeAt: row[0], report: deserialize(row[1]) };
    } catch {
      return undefined;
    }
  }

  /** The `madeAt` of each, by scope. */
  times(): Map<number, number> {
    return new Map(this.db.tuples<[number, number]>('SELECT scope_id, made_at FROM reports'));
  }

  save(scopeId: number, basis: string, { report, madeAt }: KeptReport): void {
    this.db.run(
      'INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?)',
      scopeId,
      basis,
      madeAt,
      serialize(report),
    );
  }

  clear(): void {
    this.db.run('DELETE FROM reports');
  }
}
