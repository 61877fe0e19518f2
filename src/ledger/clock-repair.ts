import type { Ledger } from './ledger.js';
import { CLOCK_TOLERANCE_MS } from './runs.js';

/** A clock that shows a time before this is itself the one that is wrong, as after a start with no battery. */
const EARLIEST_TRUE_TIME = Date.UTC(2025, 0, 1);

/** A true time of recording is not known, but was no later than that of the next row which has one. */
function repairColumn({ db }: Ledger, table: string, column: string, now: number): void {
  const limit = now + CLOCK_TOLERANCE_MS;
  const rows = db.tuples<[id: number, time: number]>(
    `SELECT rowid, ${column} FROM ${table} WHERE ${column} IS NOT NULL
       AND rowid >= (SELECT min(rowid) FROM ${table} WHERE ${column} > ?) ORDER BY rowid DESC`,
    limit,
  );
  let next = now;
  for (const [id, time] of rows) {
    if (time <= limit) next = Math.min(time, now);
    else db.run(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, next - (next < now ? 1 : 0), id);
  }
}

/**
 * Takes back the times that were stored while the exporter's own clock was ahead. They would hold runs open, keep
 * them the newest, and stop retention, until the clock reached them again. Returns the latest such time, if any.
 */
export function repairClockTimes(ledger: Ledger, now: number): number | undefined {
  const { db, totals } = ledger;
  const latest = totals.scopes().reduce((time, { recordedAt }) => Math.max(time, recordedAt), 0);
  if (latest <= now + CLOCK_TOLERANCE_MS || now < EARLIEST_TRUE_TIME) return undefined;
  ledger.transaction(() => {
    for (const table of ['arrivals', 'outbox', 'increments']) repairColumn(ledger, table, 'recorded_at', now);
    repairColumn(ledger, 'runs', 'closed_at', now);
    db.run(
      `UPDATE runs SET closes_after = min(closes_after, @now + max(0, closes_after - max(active_at, end_time))),
         active_at = min(active_at, @now) WHERE active_at > @now OR closed_at IS NULL`,
      { now },
    );
    db.run('UPDATE arrivals SET written_at = recorded_at WHERE written_at > ?', now);
    db.run('UPDATE scopes SET recorded_at = min(recorded_at, ?)', now);
    db.run(
      'UPDATE series SET happened_at = min(happened_at, @now), recorded_at = min(recorded_at, @now), started_at = min(started_at, @now)',
      {
        now,
      },
    );
    // Prometheus takes no exemplar that is older than the last, and the only gauges stored here are times.
    db.run(
      `UPDATE series SET exemplars = NULL WHERE EXISTS (SELECT 1 FROM json_each(exemplars) WHERE value ->> 3 > ?)`,
      now,
    );
    db.run(
      `UPDATE series SET totals = json_array(@seconds) WHERE metric LIKE '%_timestamp_seconds' AND totals ->> 0 > @seconds`,
      { seconds: now / 1000 },
    );
    db.run(`UPDATE meta SET value = min(value, ?) WHERE key = 'metrics_start_time'`, now);
  });
  ledger.invalidate();
  ledger.catchUp();
  return latest;
}
