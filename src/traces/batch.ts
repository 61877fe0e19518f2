import type { EncodedEntry, Envelope, OutboxEntry, RunDocument, SpanRange } from '../ledger/index.js';
import { parseDocument } from '../ledger/packing.js';
import type { Group, Test } from '../model/index.js';
import type { Protocol } from './destination.js';
import { encodeOtlpJson } from './otlp.js';
import { encodeOtlpProtobuf } from './otlp-protobuf.js';
import { groupSpan, runSpan } from './run-spans.js';
import type { Span, SpanOptions } from './span.js';
import { testSpans } from './test-spans.js';
import { encodeZipkin } from './zipkin.js';

/** Stored results, and which of their spans to send. Plain data, so that another thread can encode it. */
export interface Batch {
  /** Encoded ones only where the protocol `takesProtobuf`. */
  entries: readonly (OutboxEntry | EncodedEntry)[];
  range: SpanRange;
  protocol: Protocol;
  options: SpanOptions;
}

function spansOfEntry(entry: OutboxEntry, options: SpanOptions): Span[] {
  const context = { envelope: JSON.parse(entry.envelope) as Envelope, options };
  const document = parseDocument(entry);
  if (context.envelope.kind === 'test') return testSpans(document as Test, context);
  return [
    context.envelope.kind === 'group'
      ? groupSpan(document as Group, context)
      : runSpan(document as RunDocument, context),
  ];
}

function* eachSpanOf({ entries, range, options }: Omit<Batch, 'protocol'>): Generator<Span | EncodedEntry> {
  for (const entry of entries) {
    const { firstSpan } = entry;
    if ('bytes' in entry) yield entry;
    else yield* spansOfEntry(entry, options).slice(Math.max(0, range.from - firstSpan), range.to - firstSpan);
  }
}

export function spansOf(batch: Omit<Batch, 'protocol'>): Span[] {
  return [...eachSpanOf(batch)] as Span[];
}

export function encodeBatch(batch: Batch): Uint8Array {
  const { protocol, range, options } = batch;
  if (protocol === 'zipkin') return encodeZipkin(spansOf(batch), options);
  if (protocol === 'http/json') return encodeOtlpJson(spansOf(batch), options);
  return encodeOtlpProtobuf(eachSpanOf(batch), options, range.to - range.from);
}
