import type { Database } from './database.js';
import { type DestinationState, oldestUnsent, rangesFrom, type SpanRange } from './destinations.js';
import { type EncodedEntry, EncodedSpans, type EncodedTest } from './encoded-spans.js';
import { parseStored } from './errors.js';
import { entriesOf, type OutboxEntry, type OutboxRow } from './outbox-entries.js';
import type { Envelope, FailureContext } from './records.js';

/** Results of one span each share a row, up to this many. `traces.backlog_limit` drops whole rows. */
const RESULTS_PER_ROW = 50;

const SELECT_ROWS = `
  SELECT first_span AS firstSpan, span_count AS spanCount, first_byte AS firstByte, recorded_at AS recordedAt,
    first_result AS firstResult, result_count AS resultCount, run_id AS runId, envelope, body
  FROM outbox`;
const HOLDING_SPAN = 'coalesce((SELECT max(first_span) FROM outbox WHERE first_span <= ?), 0)';

/** The queue of spans, which all destinations share, and each destination's place in it. */
export class Outbox {
  /** Where destinations see the queue end, while a transaction that runs in turns adds to it. */
  committedEnd: [spans: number, bytes: number] | undefined;
  readonly encoded = new EncodedSpans();
  private spans = 0;
  private bytes = 0;
  /** The newest row, until no more results can join it. */
  private unwritten: OutboxRow | undefined;

  constructor(
    private readonly db: Database,
    private readonly labelsOfScope: (scopeId: number) => Envelope['labels'],
  ) {
    this.load();
  }

  /** Takes the stored end of the queue again. */
  load(): void {
    this.rollBack([this.db.meta('outbox_spans'), this.db.meta('outbox_bytes')]);
  }

  /** Where the queue ends, for `rollBack`. */
  mark(): [spans: number, bytes: number] {
    return [this.spans, this.bytes];
  }

  rollBack(mark: [spans: number, bytes: number]): void {
    [this.spans, this.bytes] = mark;
    this.unwritten = undefined;
    this.encoded.clear();
  }

  /** Throws where a destination's place cannot be read. */
  check(): void {
    this.oldest();
    for (const name of this.db.column<string>('SELECT name FROM destinations')) this.destination(name);
  }

  flush(): void {
    this.writeRow();
    if (this.spans === this.db.meta('outbox_spans')) return;
    this.db.setMeta('outbox_spans', this.spans);
    this.db.setMeta('outbox_bytes', this.bytes);
  }

  /** How many spans were ever queued, with those of the open transaction. */
  get queued(): number {
    return this.spans;
  }

  /** How many of them may be sent. */
  get head(): number {
    return this.committedEnd?.[0] ?? this.spans;
  }

  /** See `Database.whenFree`. */
  whenFree(write: () => void): Promise<void> {
    return this.db.whenFree(write);
  }

  /** Queues the spans of a stored test or group. */
  appendResult(
    { id, bytes }: { id: number; bytes: number },
    spanCount: number,
    recordedAt: number,
    extra?: { runId: number; failure: FailureContext },
    encoded?: EncodedTest,
  ): void {
    if (encoded) this.encoded.add({ firstSpan: this.spans, spanCount, ...encoded });
    const row = this.unwritten;
    const hasRoom =
      row?.envelope === null && row.spanCount === row.resultCount && row.resultCount < RESULTS_PER_ROW;
    if (hasRoom && !extra && spanCount === 1 && row.firstResult === id - row.resultCount) {
      row.resultCount++;
      row.spanCount++;
    } else {
      const envelope = extra ? JSON.stringify({ failure: extra.failure }) : null;
      this.startRow({
        spanCount,
        recordedAt,
        firstResult: id,
        runId: extra?.runId ?? null,
        envelope,
        body: null,
      });
    }
    this.spans += spanCount;
    this.bytes += bytes;
  }

  /** Queues the root span of a trace. `body` is a `RunDocument`. */
  appendRoot(runId: number | null, envelope: Envelope, body: string, recordedAt: number): void {
    this.startRow({
      spanCount: 1,
      recordedAt,
      firstResult: null,
      runId,
      envelope: JSON.stringify(envelope),
      body,
    });
    this.spans++;
    this.bytes += body.length;
  }

  /** The entries that hold any span of the range. Those of a run that has been removed are left out. */
  read(range: SpanRange): OutboxEntry[] {
    return entriesOf(this.db, this.rowsIn(range), range, this.labelsOfScope);
  }

  /** The same for a destination that takes protobuf, which gets the tests that are already encoded as they are. */
  readEncoded(range: SpanRange): (OutboxEntry | EncodedEntry)[] {
    const encoded = this.encoded.take(range);
    return this.rowsIn(range).flatMap<OutboxEntry | EncodedEntry>(
      (row) => encoded.get(row.firstSpan) ?? entriesOf(this.db, [row], range, this.labelsOfScope),
    );
  }

  /** The number of the first span of the entry that holds this one. */
  entryStart(span: number): number {
    const row = this.holding(span);
    return row ? (row.resultCount > 1 ? span : row.firstSpan) : this.head;
  }

  /** The number of the first span after the entry that holds this one. */
  entryEnd(span: number): number {
    const row = this.holding(span);
    return row ? (row.resultCount > 1 ? span + 1 : row.firstSpan + row.spanCount) : this.head;
  }

  /** About the size of the entries from this span on. */
  bytesFrom(span: number): number {
    return this.headBytes - (this.holding(span)?.firstByte ?? this.headBytes);
  }

  /** The first span from which on the entries fit in `maxBytes`. */
  firstSpanWithin(maxBytes: number, from: number): number {
    return this.firstSpanWhere('first_span >= ? AND first_byte >= ?', from, this.headBytes - maxBytes);
  }

  /** The oldest span that any of these destinations has yet to receive. */
  oldestNeeded(destinations: readonly string[]): number {
    return Math.min(this.spans, ...destinations.map((name) => oldestUnsent(this.destination(name))));
  }

  /** The id of the oldest result that the queue still refers to. */
  oldestResult(): number | undefined {
    const sql = 'SELECT first_result FROM outbox WHERE first_result IS NOT NULL ORDER BY first_span LIMIT 1';
    return this.db.column<number>(sql)[0];
  }

  /** Forgets up to `limit` rows that were queued before a time, and come before a span. Returns how many. */
  expire(recordedBefore: number, spansBefore: number, limit: number): number {
    const rows = this.db.tuples<[number, number]>(
      'SELECT first_span + span_count, recorded_at FROM outbox ORDER BY first_span LIMIT ?',
      limit,
    );
    const kept = rows.findIndex(([end, recordedAt]) => end > spansBefore || recordedAt >= recordedBefore);
    const count = kept < 0 ? rows.length : kept;
    if (count > 0) this.db.run('DELETE FROM outbox WHERE first_span < ?', rows[count - 1]?.[0]);
    return count;
  }

  /** A destination that is new, or was away for longer than detail is kept, starts at the oldest span left. */
  destination(name: string): DestinationState {
    const oldest = this.oldest();
    const row = this.db.get<{ state: string }>('SELECT state FROM destinations WHERE name = ?', name);
    if (!row)
      return {
        position: oldest,
        owed: [],
        setAside: [],
        sent: 0,
        dropped: { rejected: 0, set_aside: 0, backlog_full: 0 },
      };
    const state = parseStored(row.state) as DestinationState;
    const { position, owed, setAside } = state;
    return {
      ...state,
      position: Math.max(position, oldest),
      owed: rangesFrom(owed, oldest),
      setAside: rangesFrom(setAside, oldest),
    };
  }

  /** A place that a power cut takes back costs only spans sent twice. */
  saveDestination(name: string, state: DestinationState): void {
    const sql = 'INSERT OR REPLACE INTO destinations VALUES (?, ?)';
    this.db.transactionUnsynced(() => this.db.run(sql, name, JSON.stringify(state)));
  }

  private get headBytes(): number {
    return this.committedEnd?.[1] ?? this.bytes;
  }

  private rowsIn({ from, to }: SpanRange): OutboxRow[] {
    return this.db.all(
      `${SELECT_ROWS} WHERE first_span >= ${HOLDING_SPAN} AND first_span < ? ORDER BY first_span`,
      from,
      to,
    );
  }

  private startRow(row: Omit<OutboxRow, 'firstSpan' | 'firstByte' | 'resultCount'>): void {
    this.writeRow();
    this.unwritten = { firstSpan: this.spans, firstByte: this.bytes, resultCount: 1, ...row };
  }

  private writeRow(): void {
    if (!this.unwritten) return;
    const { firstSpan, spanCount, firstByte, recordedAt, firstResult, resultCount, runId, envelope, body } =
      this.unwritten;
    const sql = 'INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)';
    this.db.run(
      sql,
      firstSpan,
      spanCount,
      firstByte,
      recordedAt,
      firstResult,
      resultCount,
      runId,
      envelope,
      body,
    );
    this.unwritten = undefined;
  }

  private oldest(): number {
    return this.firstSpanWhere('TRUE');
  }

  private firstSpanWhere(condition: string, ...parameters: number[]): number {
    const sql = `SELECT first_span FROM outbox WHERE ${condition} ORDER BY first_span LIMIT 1`;
    return Math.min(this.db.column<number>(sql, ...parameters)[0] ?? Infinity, this.head);
  }

  private holding(span: number): OutboxRow | undefined {
    if (span >= this.head) return undefined;
    return this.db.get(
      `${SELECT_ROWS} WHERE first_span >= ${HOLDING_SPAN} ORDER BY first_span LIMIT 1`,
      span,
    );
  }
}
