import type { Database } from './database.js';
import type { PartRecord, PartsOverview } from './records.js';

const SELECT_PARTS = `
  SELECT id, key, run_id AS runId, path, shard, completion, outcome, start_time AS startTime, end_time AS endTime, timing
  FROM parts`;

/** The reports that runs were read from. */
export class PartStore {
  constructor(private readonly db: Database) {}

  add(part: Omit<PartRecord, 'id'>): PartRecord {
    const id = this.db.run(
      'INSERT INTO parts VALUES (NULL, @key, @runId, @path, @shard, @completion, @outcome, @startTime, @endTime, @timing)',
      part,
    );
    return { ...part, id };
  }

  save(part: PartRecord): void {
    this.db.run(
      `UPDATE parts SET completion = @completion, outcome = @outcome, start_time = @startTime, end_time = @endTime,
         timing = @timing WHERE id = @id`,
      part,
    );
  }

  complete(id: number): void {
    this.db.run(`UPDATE parts SET completion = 'complete' WHERE id = ?`, id);
  }

  byKey(key: string): PartRecord | undefined {
    return this.db.get(`${SELECT_PARTS} WHERE key = ?`, key);
  }

  ofRun(runId: number): PartRecord[] {
    return this.db.all(`${SELECT_PARTS} WHERE run_id = ? ORDER BY id`, runId);
  }

  /** A part with no times of its own says nothing about when the run was, unless none has any. */
  overviewOf(runId: number): PartsOverview {
    return this.db.get(
      `SELECT coalesce(min(start_time) FILTER (WHERE timing != 'none'), min(start_time)) AS startTime,
         coalesce(max(end_time) FILTER (WHERE timing != 'none'), max(end_time)) AS endTime,
         sum(timing != 'none') AS timed,
         sum(completion = 'partial') AS partial, sum(completion != 'complete') AS unfinished,
         count(DISTINCT coalesce(shard, key)) AS shards
       FROM parts WHERE run_id = ?`,
      runId,
    ) as PartsOverview;
  }

  /** How long the longest report took in the run of a batch that came before a time. */
  longestBefore(batch: string, time: number): number {
    const sql = `
      SELECT max(end_time - start_time) FROM parts
      WHERE run_id = (SELECT id FROM runs WHERE batch = ? AND start_time < ? ORDER BY start_time DESC LIMIT 1)`;
    return this.db.column<number | null>(sql, batch, time)[0] ?? 0;
  }

  /** When the newest file that gave it a result was written. */
  writtenAt({ id, runId }: PartRecord): number {
    const sql = 'SELECT max(written_at) FROM arrivals WHERE run_id = ? AND part_id = ?';
    return this.db.column<number | null>(sql, runId, id)[0] ?? 0;
  }

  hasOneFrom(runId: number, path: string): boolean {
    return this.db.get('SELECT 1 FROM parts WHERE run_id = ? AND path = ?', runId, path) !== undefined;
  }
}
