/** A released version's schema is never edited: a change takes the next number, and a migration. */
export const STATE_VERSION = 2;

/** Triggers do this, so that no way of changing a run, in any process, leaves its declines as they were. */
function noteChangeOf(run: 'old' | 'new'): string {
  return `UPDATE decline_progress SET changed_from = ${run}.ran_at
    WHERE scope_id = ${run}.scope_id AND (changed_from IS NULL OR changed_from > ${run}.ran_at);`;
}

/**
 * Times are epoch milliseconds, and JSON columns are described in `records.ts`. `stamp` must stay the first
 * table, since `file/stamp.ts` reads its page without SQLite.
 */
export const SCHEMA = `
  CREATE TABLE stamp (text TEXT NOT NULL);
  CREATE TABLE meta (key TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE files (
    watch TEXT NOT NULL, path TEXT NOT NULL, signature TEXT NOT NULL, PRIMARY KEY (watch, path)
  ) WITHOUT ROWID;

  CREATE TABLE suites (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
  CREATE TABLE former_names (name TEXT PRIMARY KEY, suite_id INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE scopes (
    id INTEGER PRIMARY KEY, labels TEXT NOT NULL UNIQUE, recorded_at REAL NOT NULL,
    former_labels TEXT NOT NULL DEFAULT '[]'
  );
  CREATE TABLE series (
    id INTEGER PRIMARY KEY, scope_id INTEGER NOT NULL, metric TEXT NOT NULL, labels TEXT NOT NULL,
    totals TEXT NOT NULL, exemplars TEXT, happened_at REAL NOT NULL, recorded_at REAL NOT NULL, retired_at REAL,
    started_at REAL NOT NULL
  );
  CREATE TABLE increments (
    scope_id INTEGER NOT NULL, happened_at REAL NOT NULL, recorded_at REAL NOT NULL, changes TEXT NOT NULL
  );

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, suite_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL, first_scope_id INTEGER NOT NULL, batch TEXT, branch TEXT, commit_id TEXT,
    start_time REAL NOT NULL, end_time REAL NOT NULL, outcome TEXT, closed_at REAL,
    active_at REAL NOT NULL, closes_after REAL NOT NULL, has_failed INTEGER NOT NULL,
    header TEXT NOT NULL, trace TEXT NOT NULL, summary TEXT, queued_through INTEGER NOT NULL,
    is_stale INTEGER NOT NULL DEFAULT 0, is_expired INTEGER NOT NULL DEFAULT 0,
    -- A run dated in the future is placed by the exporter's own clock. A file's time may be from another clock.
    ran_at REAL AS (min(start_time, coalesce(closed_at, max(active_at, closes_after))))
  );
  CREATE INDEX runs_by_scope ON runs (scope_id, start_time);
  CREATE INDEX runs_in_order ON runs (scope_id, ran_at, start_time) WHERE closed_at IS NOT NULL;
  CREATE INDEX runs_by_time ON runs (start_time);
  CREATE INDEX runs_by_batch ON runs (batch, start_time) WHERE batch IS NOT NULL;
  CREATE INDEX runs_open ON runs (closes_after) WHERE closed_at IS NULL;
  CREATE INDEX runs_stale ON runs (id) WHERE is_stale = 1;
  CREATE INDEX runs_moved ON runs (first_scope_id) WHERE scope_id != first_scope_id;

  CREATE TABLE parts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, run_id INTEGER NOT NULL, path TEXT, shard TEXT,
    completion TEXT NOT NULL, outcome TEXT, start_time REAL NOT NULL, end_time REAL NOT NULL,
    timing TEXT NOT NULL
  );
  CREATE INDEX parts_by_run ON parts (run_id, path);

  CREATE TABLE moves (run_id INTEGER NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL, UNIQUE (run_id, old, new));

  CREATE TABLE pending_tests (
    run_id INTEGER NOT NULL, case_key TEXT NOT NULL, trial INTEGER NOT NULL, part_id INTEGER NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (run_id, case_key, trial)
  );

  CREATE TABLE cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT, suite_id INTEGER NOT NULL, key BLOB NOT NULL,
    description_id INTEGER NOT NULL, UNIQUE (suite_id, key)
  );
  CREATE TABLE descriptions (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);

  CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL, part_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL, suite TEXT NOT NULL, root TEXT, path TEXT, written_at REAL NOT NULL,
    recorded_at REAL NOT NULL, trace_id BLOB NOT NULL, root_span_id BLOB NOT NULL, is_trace_per_test INTEGER NOT NULL
  );
  CREATE INDEX arrivals_by_run ON arrivals (run_id);

  CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, run_id INTEGER NOT NULL,
    arrival_id INTEGER NOT NULL, case_id INTEGER NOT NULL, description_id INTEGER NOT NULL,
    own_key NOT NULL, key BLOB, fingerprint BLOB NOT NULL, parent_span_id BLOB,
    outcome INTEGER, is_flaky INTEGER NOT NULL, is_abandoned INTEGER NOT NULL, has_detail INTEGER NOT NULL,
    start_time REAL NOT NULL, duration_ms REAL, end_time REAL,
    replaces INTEGER, is_replaced INTEGER NOT NULL DEFAULT 0, cause TEXT, summary TEXT, body TEXT
  );
  CREATE INDEX results_by_run ON results (run_id, case_id);
  CREATE INDEX results_by_case ON results (case_id, start_time);
  CREATE INDEX results_by_cause ON results (cause, run_id) WHERE cause IS NOT NULL;
  CREATE INDEX results_not_passed ON results (run_id) WHERE kind = 0 AND outcome > 1;
  CREATE INDEX results_abandoned ON results (run_id) WHERE is_abandoned = 1;
  CREATE INDEX results_notable ON results (run_id) WHERE kind > 2 OR (kind = 2 AND outcome IS NOT NULL);
  CREATE TABLE details (result_id INTEGER PRIMARY KEY, body BLOB NOT NULL);
  CREATE TABLE keys (key BLOB PRIMARY KEY, result_id INTEGER, is_forgotten INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE outbox (
    first_span INTEGER PRIMARY KEY, span_count INTEGER NOT NULL, first_byte INTEGER NOT NULL,
    recorded_at REAL NOT NULL, first_result INTEGER, result_count INTEGER NOT NULL,
    run_id INTEGER, envelope TEXT, body TEXT
  );
  CREATE INDEX outbox_roots ON outbox (run_id) WHERE run_id IS NOT NULL;
  CREATE TABLE destinations (name TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE acceptances (suite_id INTEGER NOT NULL, ran_at REAL NOT NULL, accepted_at REAL NOT NULL);
  CREATE TABLE decline_changes (
    scope_id INTEGER NOT NULL, track TEXT NOT NULL, ran_at REAL NOT NULL, based_on REAL, state TEXT NOT NULL,
    PRIMARY KEY (scope_id, track, ran_at)
  );
  CREATE TABLE decline_progress (
    scope_id INTEGER PRIMARY KEY, method TEXT NOT NULL, changed_from REAL, expired_through REAL
  );
  CREATE TRIGGER run_added AFTER INSERT ON runs WHEN new.closed_at IS NOT NULL BEGIN ${noteChangeOf('new')} END;
  CREATE TRIGGER run_changed AFTER UPDATE OF scope_id, start_time, closed_at, header, summary, is_stale ON runs
    WHEN NOT new.is_expired AND coalesce(old.closed_at, new.closed_at) IS NOT NULL
    BEGIN ${noteChangeOf('old')} ${noteChangeOf('new')} END;
  CREATE TRIGGER run_removed AFTER DELETE ON runs WHEN NOT old.is_expired BEGIN ${noteChangeOf('old')} END;
  CREATE TRIGGER run_expired AFTER UPDATE OF is_expired ON runs BEGIN
    UPDATE decline_progress SET expired_through = max(coalesce(expired_through, new.ran_at), new.ran_at)
    WHERE scope_id = new.scope_id;
  END;

  CREATE TABLE reports (scope_id INTEGER PRIMARY KEY, basis TEXT NOT NULL, made_at REAL NOT NULL, body BLOB NOT NULL);
  CREATE TRIGGER report_outgrown AFTER INSERT ON runs BEGIN DELETE FROM reports WHERE scope_id = new.scope_id; END;
  CREATE TRIGGER report_outdated AFTER UPDATE ON runs
    BEGIN DELETE FROM reports WHERE scope_id = old.scope_id OR scope_id = new.scope_id; END;
  CREATE TRIGGER report_emptied AFTER DELETE ON runs BEGIN DELETE FROM reports WHERE scope_id = old.scope_id; END;
`;
