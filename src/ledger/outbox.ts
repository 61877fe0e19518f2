import type { Database } from './database.js';
import { parseStored } from './errors.js';
import type { Envelope } from './records.js';

/** Spans are numbered from 0 in the order they were queued. `to` is not included. */
export interface SpanRange {
  from: number;
  to: number;
}

/** Both are JSON, left unparsed because another thread may be the one that needs them. */
export interface OutboxEntry {
  firstSpan: number;
  spanCount: number;
  envelope: string;
  body: string;
}

export const DROP_REASONS = ['rejected', 'set_aside', 'backlog_full'] as const;
export type DropReason = (typeof DROP_REASONS)[number];

export interface DestinationState {
  /** Every span before it is acknowledged, counted as dropped, or owed. */
  position: number;
  /** Failed so far, while later spans went ahead. */
  owed: SpanRange[];
  /** Refused for good. Offered again if the destination's settings change. */
  setAside: SpanRange[];
  /** A digest of those settings. */
  settings?: string;
  /** It has accepted a request with those settings. */
  wasReached?: boolean;
  sent: number;
  dropped: Record<DropReason, number>;
}

/** What is left of some ranges from a span on. */
export function rangesFrom<Range extends SpanRange>(ranges: readonly Range[], span: number): Range[] {
  return ranges
    .filter(({ to }) => to > span)
    .map((range) => (range.from < span ? { ...range, from: span } : range));
}

export function oldestUnsent({ position, owed }: Pick<DestinationState, 'position' | 'owed'>): number {
  return Math.min(position, ...owed.map(({ from }) => from));
}

interface EntryBounds {
  firstSpan: number;
  spanCount: number;
  firstByte: number;
  documentId: number;
}

const SELECT_BOUNDS = `
  SELECT first_span AS firstSpan, span_count AS spanCount, first_byte AS firstByte, document_id AS documentId
  FROM outbox`;
const HOLDING_SPAN = 'coalesce((SELECT max(first_span) FROM outbox WHERE first_span <= ?), 0)';

/** The queue of spans, which all destinations share, and each destination's place in it. */
export class Outbox {
  private spans: number;
  private bytes: number;

  constructor(private readonly db: Database) {
    this.spans = db.meta('outbox_spans');
    this.bytes = db.meta('outbox_bytes');
  }

  /** Where the queue ends, for `rollBack`. */
  mark(): [spans: number, bytes: number] {
    return [this.spans, this.bytes];
  }

  rollBack(mark: [spans: number, bytes: number]): void {
    [this.spans, this.bytes] = mark;
  }

  /** Throws where a destination's place cannot be read. */
  check(): void {
    this.oldest();
    for (const { name } of this.db.all<{ name: string }>('SELECT name FROM destinations'))
      this.destination(name);
  }

  flush(): void {
    if (this.spans === this.db.meta('outbox_spans')) return;
    this.db.setMeta('outbox_spans', this.spans);
    this.db.setMeta('outbox_bytes', this.bytes);
  }

  /** How many spans were ever queued. */
  get head(): number {
    return this.spans;
  }

  append(envelope: Envelope, documentId: number, spanCount: number, bytes: number): void {
    const sql = 'INSERT INTO outbox VALUES (?, ?, ?, ?, ?)';
    this.db.run(sql, this.spans, spanCount, this.bytes, documentId, JSON.stringify(envelope));
    this.spans += spanCount;
    this.bytes += bytes;
  }

  /** The entries that hold any span of the range. */
  read({ from, to }: SpanRange): OutboxEntry[] {
    return this.db.all(
      `SELECT first_span AS firstSpan, span_count AS spanCount, envelope, body
       FROM outbox JOIN documents ON documents.id = document_id
       WHERE first_span >= ${HOLDING_SPAN} AND first_span < ? ORDER BY first_span`,
      from,
      to,
    );
  }

  /** The number of the first span of the entry that holds this one. */
  entryStart(span: number): number {
    return this.holding(span)?.firstSpan ?? this.spans;
  }

  /** The number of the first span after the entry that holds this one. */
  entryEnd(span: number): number {
    const entry = this.holding(span);
    return entry ? entry.firstSpan + entry.spanCount : this.spans;
  }

  /** The stored size of the entries from this span on. */
  bytesFrom(span: number): number {
    return this.bytes - (this.holding(span)?.firstByte ?? this.bytes);
  }

  /** The first span from which on the entries fit in `maxBytes`. */
  firstSpanWithin(maxBytes: number, from: number): number {
    const clause = 'WHERE first_span >= ? AND first_byte >= ? ORDER BY first_span LIMIT 1';
    return (
      this.db.get<EntryBounds>(`${SELECT_BOUNDS} ${clause}`, from, this.bytes - maxBytes)?.firstSpan ??
      this.spans
    );
  }

  /** The document that this span is made from; later spans are made from later documents. */
  documentOf(span: number): number | undefined {
    return this.holding(span)?.documentId;
  }

  /** Forgets the entries whose documents have lost their detail. */
  dropThrough(documentId: number): void {
    const clause = 'WHERE document_id > ? ORDER BY first_span LIMIT 1';
    const kept = this.db.get<EntryBounds>(`${SELECT_BOUNDS} ${clause}`, documentId);
    this.db.run('DELETE FROM outbox WHERE first_span < ?', kept?.firstSpan ?? this.spans);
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

  saveDestination(name: string, state: DestinationState): void {
    this.db.run('INSERT OR REPLACE INTO destinations VALUES (?, ?)', name, JSON.stringify(state));
  }

  private oldest(): number {
    return this.db.get<EntryBounds>(`${SELECT_BOUNDS} ORDER BY first_span LIMIT 1`)?.firstSpan ?? this.spans;
  }

  private holding(span: number): EntryBounds | undefined {
    if (span >= this.spans) return undefined;
    return this.db.get(
      `${SELECT_BOUNDS} WHERE first_span >= ${HOLDING_SPAN} ORDER BY first_span LIMIT 1`,
      span,
    );
  }
}
