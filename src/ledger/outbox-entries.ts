import type { Database } from './database.js';
import type { SpanRange } from './destinations.js';
import { parseStored } from './errors.js';
import { documentOf, KIND, PASSED, type StoredDocument } from './packing.js';
import type { Envelope, TestFigures } from './records.js';
import { keyOfRow, type ResultRow, SELECT_WHOLE_RESULTS } from './result-rows.js';

/** One test, group or root. */
export interface OutboxEntry extends StoredDocument {
  firstSpan: number;
  spanCount: number;
  /** JSON. */
  envelope: string;
}

/** A root with its own texts, one result, or several results of one span each whose ids follow one another. */
export interface OutboxRow {
  firstSpan: number;
  spanCount: number;
  firstByte: number;
  recordedAt: number;
  firstResult: number | null;
  resultCount: number;
  runId: number | null;
  envelope: string | null;
  body: string | null;
}

function envelopeOf(row: ResultRow, labels: Envelope['labels']): Envelope {
  const { traceId, rootSpanId } = row;
  const key = keyOfRow(row);
  const kind = row.kind < KIND.group ? 'test' : 'group';
  return row.isTracePerTest
    ? { kind, key, traceId: key, links: [{ traceId, spanId: rootSpanId, relation: 'run' }], labels }
    : { kind, key, traceId, parentSpanId: row.parentSpanId || rootSpanId, labels };
}

/** `stored` is the part of the envelope that the queue holds for a failed test. */
function failureOf(
  { summary, outcome }: ResultRow,
  stored: string | null,
): Pick<Envelope, 'cause' | 'failure'> {
  if (outcome === PASSED) return {};
  return {
    cause: (parseStored(summary ?? '{}') as TestFigures).cause,
    ...(parseStored(stored ?? '{}') as object),
  };
}

export function entriesOf(
  db: Database,
  rows: readonly OutboxRow[],
  { from, to }: SpanRange,
  labelsOfScope: (scopeId: number) => Envelope['labels'],
): OutboxEntry[] {
  const entries: OutboxEntry[] = [];
  for (const { firstSpan, spanCount, firstResult, resultCount, envelope, body } of rows) {
    if (envelope !== null && body !== null) entries.push({ firstSpan, spanCount, envelope, body });
    if (firstResult === null) continue;
    const skipped = resultCount > 1 ? Math.max(0, from - firstSpan) : 0;
    const results = db.all<ResultRow>(
      `${SELECT_WHOLE_RESULTS} WHERE results.id >= ? AND results.id < ? ORDER BY results.id`,
      firstResult + skipped,
      firstResult + Math.min(resultCount, to - firstSpan),
    );
    for (const result of results) {
      entries.push({
        firstSpan: firstSpan + result.id - firstResult,
        spanCount: spanCount / resultCount,
        envelope: JSON.stringify({
          ...envelopeOf(result, labelsOfScope(result.scopeId)),
          ...failureOf(result, envelope),
        }),
        ...documentOf(result),
      });
    }
  }
  return entries;
}
