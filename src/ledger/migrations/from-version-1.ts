/** Version 1 kept each result as a JSON document, with a row that named its newest version. It is attached as `old`. */
import { fingerprintOf, type Group, keyOf, type Outcome, spanIdOf, type Test } from '../../model/index.js';
import { parseStored } from '../errors.js';
import type { Ledger } from '../ledger.js';
import { packResult } from '../packing.js';
import type { Envelope, RunRecord, TestFigures } from '../records.js';
import type { StoredArrival } from '../results.js';

const DOCUMENTS_PER_STEP = 2000;

const COPY_TABLES = `
  INSERT INTO meta SELECT * FROM old.meta WHERE key NOT IN ('trimmed_through', 'probe');
  INSERT INTO files SELECT * FROM old.files;
  INSERT INTO destinations SELECT * FROM old.destinations;
  INSERT INTO scopes (id, labels, recorded_at) SELECT * FROM old.scopes;
  INSERT INTO suites (name) SELECT DISTINCT labels ->> 'suite' FROM old.scopes;
  INSERT INTO increments SELECT * FROM old.increments;
  INSERT INTO series SELECT *, 0, 0, NULL, 0 FROM old.series;
  UPDATE series SET happened_at = moved.happened_at, recorded_at = moved.recorded_at
    FROM (
      SELECT value ->> 0 AS id, max(min(happened_at, recorded_at)) AS happened_at, max(recorded_at) AS recorded_at
      FROM old.increments, json_each(changes) GROUP BY 1) AS moved
    WHERE moved.id = series.id;
  INSERT INTO parts SELECT * FROM old.parts;
  INSERT INTO runs
    SELECT runs.id, key, suites.id, scope_id, scope_id, batch, header ->> '$.ci.branch', header ->> '$.ci.commit',
      start_time, end_time, outcome, closed_at, active_at, closes_after, 0, header, trace, summary, 0, 0, 0
    FROM old.runs AS runs JOIN old.scopes AS scopes ON scopes.id = scope_id JOIN suites ON name = labels ->> 'suite';

  CREATE TEMP TABLE uses (document_id INTEGER PRIMARY KEY, key TEXT, first_span INTEGER);
  INSERT INTO uses SELECT document_id, envelope ->> 'key', first_span FROM old.outbox;
  INSERT OR IGNORE INTO uses SELECT document_id, key, NULL FROM old.tests;
  INSERT OR IGNORE INTO uses SELECT document_id, key, NULL FROM old.groups;`;

const SELECT_DOCUMENTS = `
  SELECT id, recorded_at AS recordedAt, body, key, span_count AS spanCount, envelope
  FROM old.documents LEFT JOIN uses ON uses.document_id = id LEFT JOIN old.outbox USING (first_span)
  WHERE id > ? ORDER BY id LIMIT ${DOCUMENTS_PER_STEP}`;

const SELECT_RESULT = `
  SELECT key, run_id AS runId, part_id AS partId, fingerprint, abandoned, outcome, end_time AS endTime,
    trace_id AS traceId, root, document_id AS documentId, summary
  FROM old.tests WHERE key = @key
  UNION ALL
  SELECT key, run_id, (SELECT min(id) FROM old.parts WHERE run_id = groups.run_id), fingerprint, 0, outcome, end_time,
    trace_id, root, document_id, NULL
  FROM old.groups AS groups WHERE key = @key`;

interface OldDocument {
  id: number;
  recordedAt: number;
  body: string;
  /** Of the result or root that it belongs to, where anything still refers to it. */
  key: string | null;
  spanCount: number | null;
  envelope: string | null;
}

interface OldResult {
  key: string;
  runId: number;
  partId: number;
  fingerprint: string;
  abandoned: number;
  outcome: Outcome | null;
  endTime: number;
  traceId: string;
  root: string | null;
  /** Its newest version. */
  documentId: number;
  summary: string | null;
}

function figuresOf(summary: string | null): TestFigures | undefined {
  if (summary === null) return undefined;
  const old = parseStored(summary) as TestFigures;
  const { reason, explanation, failingSpan, cacheSource, scores, inputTokens, outputTokens, costUsd, steps } =
    old;
  return { reason, explanation, failingSpan, cacheSource, scores, inputTokens, outputTokens, costUsd, steps };
}

/** Replays the documents in the order that they were recorded, which is also the order of the span queue. */
class Replay {
  private readonly suiteNames: string[];
  private readonly trimmedThrough: number;
  private run: RunRecord | undefined;
  private arrival: { stored: StoredArrival; text: string } | undefined;

  constructor(private readonly ledger: Ledger) {
    const { db } = ledger;
    this.suiteNames = db.column('SELECT name FROM suites');
    this.trimmedThrough =
      db.column<number>(`SELECT value FROM old.meta WHERE key = 'trimmed_through'`)[0] ?? 0;
  }

  take(document: OldDocument): void {
    const { ledger } = this;
    const envelope = document.envelope === null ? undefined : (parseStored(document.envelope) as Envelope);
    if (envelope?.kind === 'run' || envelope?.kind === 'continuation') {
      const runId = ledger.runs.byKey(envelope.key)?.id ?? this.runOfContinuation(envelope.traceId);
      ledger.outbox.appendRoot(runId, envelope, document.body, document.recordedAt);
      return;
    }
    const result = parseStored(document.body) as Test | Group;
    const old = this.resultOf(document, result);
    if (!old) return;
    if (this.run?.id !== old.runId) this.run = ledger.runs.byId(old.runId);
    const isNewest = old.documentId === document.id;
    const earlier = ledger.results.byKey(old.key);
    const arrival = this.arrivalOf(old, this.run, document, earlier !== undefined);
    const figures = figuresOf(old.summary);
    const { key, endTime } = old;
    const fingerprint = isNewest ? old.fingerprint : fingerprintOf(result);
    const stored = ledger.results.add(
      this.run.suiteId,
      arrival,
      {
        result: packResult(result, { fingerprint, endTime, figures }),
        key,
        parentSpanId: envelope?.parentSpanId === arrival.rootSpanId ? undefined : envelope?.parentSpanId,
        isAbandoned: old.abandoned === 1,
        hasLostDetail: document.id <= this.trimmedThrough || undefined,
      },
      typeof earlier === 'object' ? earlier.id : undefined,
    );
    if (document.spanCount !== null)
      ledger.outbox.appendResult(stored, document.spanCount, document.recordedAt);
  }

  /** A version that was replaced has only its own key to go by. */
  private resultOf({ key }: OldDocument, result: Test | Group): OldResult | undefined {
    if ('format' in result) return undefined;
    const keys = key === null ? this.suiteNames.map((suite) => keyOf(suite, result.key)) : [key];
    const [only, second] = keys.flatMap(
      (each) => this.ledger.db.get<OldResult>(SELECT_RESULT, { key: each }) ?? [],
    );
    return second ? undefined : only;
  }

  private arrivalOf(
    old: OldResult,
    run: RunRecord,
    { recordedAt }: OldDocument,
    isRevision: boolean,
  ): StoredArrival {
    const { runId, partId, root } = old;
    const isTracePerTest = old.traceId === old.key;
    const traceId = isTracePerTest ? run.trace.traceId : old.traceId;
    const arrival = {
      ...{ runId, partId, root, recordedAt, traceId, isTracePerTest },
      scopeId: run.scopeId,
      suite: this.ledger.totals.scope(run.scopeId).labels.suite,
      path: null,
      // Which file made a correction is not known, so only one that is written after it can take it back.
      writtenAt: isRevision ? recordedAt : 0,
      rootSpanId: traceId === run.trace.traceId ? run.trace.spanId : spanIdOf(traceId),
    };
    const text = JSON.stringify(arrival);
    if (this.arrival?.text !== text) this.arrival = { stored: this.ledger.results.addArrival(arrival), text };
    return this.arrival.stored;
  }

  private runOfContinuation(traceId: string): number | null {
    const isOwn = this.run?.trace.continuations.some((each) => each.traceId === traceId);
    const sql = 'SELECT id FROM runs WHERE instr(trace, ?)';
    return (isOwn ? this.run?.id : this.ledger.db.column<number>(sql, traceId)[0]) ?? null;
  }
}

function copyPendingTests({ db, pending }: Ledger): void {
  const sql = 'SELECT run_id, part_id, body FROM old.pending_tests';
  for (const [runId, partId, body] of db.tuples<[number, number, string]>(sql))
    pending.set(runId, partId, parseStored(body) as Test);
}

function markUntrustedClips({ db, groups }: Ledger): void {
  const sql = `SELECT id FROM runs WHERE summary IS NOT NULL AND header ->> 'format' = 'halos'`;
  for (const id of db.column<number>(sql)) {
    const untrusted = groups.untrustedClipsIn(id);
    if (!untrusted) continue;
    db.run(
      'UPDATE runs SET summary = json_patch(summary, ?) WHERE id = ?',
      JSON.stringify({ untrusted }),
      id,
    );
  }
}

export function copyVersion1(ledger: Ledger, onProgress: (done: number, total: number) => void): void {
  const { db, outbox } = ledger;
  const total = db.count('old.documents');
  onProgress(0, total);
  db.connection.exec(COPY_TABLES);
  ledger.totals.load();
  const spansQueued = db.meta('outbox_spans');
  outbox.rollBack([db.column<number | null>('SELECT min(first_span) FROM old.outbox')[0] ?? spansQueued, 0]);
  db.setMeta('outbox_spans', -1);
  const replay = new Replay(ledger);
  ledger.transaction(() => {
    for (let [after, done] = [0, 0]; done < total;) {
      const documents = db.all<OldDocument>(SELECT_DOCUMENTS, after);
      for (const document of documents) replay.take(document);
      done += documents.length;
      after = documents.at(-1)?.id ?? after;
      onProgress(done, total);
    }
    copyPendingTests(ledger);
    markUntrustedClips(ledger);
    db.run('UPDATE runs SET queued_through = ?', outbox.head);
  });
  const counts = [
    [outbox.head, spansQueued],
    [db.count('keys'), db.count('old.tests') + db.count('old.groups')],
  ];
  if (counts.some(([made, had]) => made !== had))
    throw Object.assign(new Error('its tables do not agree with one another'), { code: 'SQLITE_CORRUPT' });
}
