import type { Database } from './database.js';

/** Two folders below a watched folder. Each ends in a slash, or is empty for the watched folder itself. */
export interface Move {
  from: string;
  to: string;
}

/** Where a run's files have turned up again. Results keep their first paths, since spans link to those. */
export class MoveStore {
  constructor(private readonly db: Database) {}

  add(runId: number, { from, to }: Move): void {
    this.db.run('INSERT OR REPLACE INTO moves VALUES (?, ?, ?)', runId, from, to);
  }

  /** Newest first. */
  ofRun(runId: number): Move[] {
    return this.db.all(
      'SELECT old AS "from", new AS "to" FROM moves WHERE run_id = ? ORDER BY rowid DESC',
      runId,
    );
  }
}
