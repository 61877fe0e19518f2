/**
 * OTLP's ExportTraceServiceRequest. The SDK's serialiser took more time than reading, parsing and redacting
 * together, so this writes the same bytes directly; a test holds the two equal. Field numbers are from
 * opentelemetry/proto/trace/v1/trace.proto.
 */
import type { EncodedEntry } from '../ledger/index.js';
import { AttributeWriter } from './otlp-attributes.js';
import { ProtobufWriter } from './protobuf-writer.js';
import { resourceOf, SCOPE_NAME, type Span, type SpanOptions } from './span.js';

const KIND_INTERNAL = 1;
const KIND_CLIENT = 3;
const STATUS_UNSET = 0;
const STATUS_ERROR = 2;
/** Sampled, and known not to have a remote parent. */
const FLAGS = 0x101;
const TYPICAL_SPAN_BYTES = 700;
const TYPICAL_TEST_SPANS = 50;
/** What the length of each of these messages usually takes. Any other costs a move of its bytes. */
const SPAN_LENGTH_BYTES = 2;
const SUITE_LENGTH_BYTES = 3;
/** Where the ids lie in a span's message, which begins with them. */
const TRACE_ID_OFFSET = 2;
const PARENT_ID_OFFSET = 30;

class RequestWriter {
  readonly writer: ProtobufWriter;
  private readonly attributes: AttributeWriter;
  /** That of the last span, which the next one nearly always shares. */
  private trace = { id: '', field: new ProtobufWriter(0) };
  /** The suite whose spans are being written, and where its two messages start. */
  private open: { suite: string; resourceSpans: number; scopeSpans: number } | undefined;

  constructor(
    spanCount: number,
    private readonly options: SpanOptions,
  ) {
    this.writer = new ProtobufWriter(spanCount * TYPICAL_SPAN_BYTES);
    this.attributes = new AttributeWriter(this.writer);
  }

  add(span: Span | EncodedEntry): void {
    if (span.suite !== this.open?.suite) this.openSuite(span.suite);
    if ('bytes' in span) this.writer.raw(withIds(span));
    else this.span(span);
  }

  finish(): Uint8Array {
    this.closeSuite();
    return this.writer.finish();
  }

  private openSuite(suite: string): void {
    const { writer, options } = this;
    this.closeSuite();
    const resourceSpans = writer.open(1, SUITE_LENGTH_BYTES);
    const resource = writer.open(1);
    this.attributes.write(1, resourceOf(suite, options));
    writer.close(resource);
    const scopeSpans = writer.open(2, SUITE_LENGTH_BYTES);
    const scope = writer.open(1);
    writer.string(1, SCOPE_NAME);
    writer.string(2, options.version);
    writer.close(scope);
    this.open = { suite, resourceSpans, scopeSpans };
  }

  private closeSuite(): void {
    if (!this.open) return;
    this.writer.close(this.open.scopeSpans, SUITE_LENGTH_BYTES);
    this.writer.close(this.open.resourceSpans, SUITE_LENGTH_BYTES);
  }

  span(span: Span): void {
    const { writer } = this;
    const start = writer.open(2, SPAN_LENGTH_BYTES);
    this.traceId(span.traceId);
    writer.hex(2, span.spanId);
    if (span.parentSpanId !== undefined) writer.hex(4, span.parentSpanId);
    writer.string(5, span.name);
    writer.integer(6, span.isClient ? KIND_CLIENT : KIND_INTERNAL);
    writer.nanoseconds(7, span.startTime);
    writer.nanoseconds(8, span.endTime);
    this.attributes.write(9, span.attributes, span.droppedAttributes);
    for (const { name, time, attributes } of span.events ?? []) {
      const event = writer.open(11);
      writer.nanoseconds(1, time);
      writer.string(2, name);
      this.attributes.write(3, attributes);
      writer.close(event);
    }
    writer.integer(12, 0);
    for (const { traceId, spanId, attributes } of span.links ?? []) {
      const link = writer.open(13);
      writer.hex(1, traceId);
      writer.hex(2, spanId);
      this.attributes.write(4, attributes);
      writer.fixed32(6, FLAGS);
      writer.close(link);
    }
    writer.integer(14, 0);
    const status = writer.open(15);
    if (span.errorMessage) writer.string(2, span.errorMessage);
    writer.integer(3, span.errorMessage === undefined ? STATUS_UNSET : STATUS_ERROR);
    writer.close(status);
    writer.fixed32(16, FLAGS);
    writer.close(start, SPAN_LENGTH_BYTES);
  }

  private traceId(id: string): void {
    if (id !== this.trace.id) {
      this.trace = { id, field: new ProtobufWriter(0) };
      this.trace.field.hex(1, id);
    }
    this.writer.copy(this.trace.field, 0, this.trace.field.length);
  }
}

/** Fills in the trace of each span, and the parent of the first. */
function withIds({ bytes, traceId, parentSpanId }: EncodedEntry): Uint8Array {
  const trace = Buffer.from(traceId, 'hex');
  for (let at = 0; at < bytes.length;) {
    const isFirst = at++ === 0;
    let length = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
      length |= ((byte = bytes[at++] ?? 0) & 0x7f) << shift;
    bytes.set(trace, at + TRACE_ID_OFFSET);
    if (isFirst) bytes.set(Buffer.from(parentSpanId, 'hex'), at + PARENT_ID_OFFSET);
    at += length;
  }
  return bytes;
}

/** Encodes one list of spans after another, each as fields of a request. */
export function spanListEncoder(options: SpanOptions): (spans: readonly Span[]) => Uint8Array {
  const request = new RequestWriter(TYPICAL_TEST_SPANS, options);
  return (spans) => {
    for (const span of spans) request.span(span);
    return request.writer.take();
  };
}

/** Writes each span as it comes, so that a batch's spans need not all be in memory at once. */
export function encodeOtlpProtobuf(
  spans: Iterable<Span | EncodedEntry>,
  options: SpanOptions,
  expectedCount = 0,
): Uint8Array {
  const request = new RequestWriter(expectedCount, options);
  for (const span of spans) request.add(span);
  return request.finish();
}
