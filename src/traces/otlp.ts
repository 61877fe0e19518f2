import { type HrTime, type SpanContext, SpanKind, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import type { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { Resource } from '@opentelemetry/resources';
import { entryOf, lazyPackage } from '../model/index.js';
import { resourceOf, SCOPE_NAME, type Span, type SpanOptions } from './span.js';

const transformer = lazyPackage<typeof import('@opentelemetry/otlp-transformer')>(
  '@opentelemetry/otlp-transformer',
);
const sdkResources = lazyPackage<typeof import('@opentelemetry/resources')>('@opentelemetry/resources');

type ReadableSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

function hrTimeOf(epochMs: number): HrTime {
  const micros = Math.round(epochMs * 1000);
  const rest = micros % 1e6;
  return [(micros - rest) / 1e6, rest * 1000];
}

function contextOf(traceId: string, spanId: string): SpanContext {
  return { traceId, spanId, traceFlags: TraceFlags.SAMPLED };
}

/** Built directly: a tracer would read the clock, draw ids and drop spans past its queue's size. */
export function readableSpans(spans: readonly Span[], options: SpanOptions): ReadableSpan[] {
  const instrumentationScope = { name: SCOPE_NAME, version: options.version };
  const resources = new Map<string, Resource>();
  return spans.map((span) => {
    const resource = entryOf(resources, span.suite, () =>
      sdkResources().resourceFromAttributes(resourceOf(span.suite, options)),
    );
    const context = contextOf(span.traceId, span.spanId);
    const { errorMessage, parentSpanId } = span;
    return {
      name: span.name,
      kind: span.isClient ? SpanKind.CLIENT : SpanKind.INTERNAL,
      spanContext: () => context,
      parentSpanContext: parentSpanId === undefined ? undefined : contextOf(span.traceId, parentSpanId),
      startTime: hrTimeOf(span.startTime),
      endTime: hrTimeOf(span.endTime),
      duration: hrTimeOf(span.endTime - span.startTime),
      status:
        errorMessage === undefined
          ? { code: SpanStatusCode.UNSET }
          : { code: SpanStatusCode.ERROR, message: errorMessage },
      attributes: span.attributes,
      events:
        span.events?.map(({ name, time, attributes }) => ({ name, time: hrTimeOf(time), attributes })) ?? [],
      links:
        span.links?.map(({ traceId, spanId, attributes }) => ({
          context: contextOf(traceId, spanId),
          attributes,
        })) ?? [],
      ended: true,
      resource,
      instrumentationScope,
      droppedAttributesCount: span.droppedAttributes ?? 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  });
}

export function encodeOtlpJson(spans: readonly Span[], options: SpanOptions): Uint8Array {
  return (
    transformer().JsonTraceSerializer.serializeRequest(readableSpans(spans, options)) ?? new Uint8Array()
  );
}

export interface PartialSuccess {
  rejected: number;
  message?: string;
}

/** What an accepting answer says was left out. One that cannot be read still accepted the batch. */
export function decodeOtlpResponse(body: Uint8Array, isJson: boolean): PartialSuccess {
  if (body.length === 0) return { rejected: 0 };
  const serializer = transformer()[isJson ? 'JsonTraceSerializer' : 'ProtobufTraceSerializer'];
  try {
    const partial = serializer.deserializeResponse(body).partialSuccess;
    // JSON gives 64-bit integers as strings.
    const rejected = Number((partial?.rejectedSpans as unknown) ?? 0);
    return {
      rejected: rejected > 0 ? rejected : 0,
      message: partial?.errorMessage === '' ? undefined : partial?.errorMessage,
    };
  } catch {
    return { rejected: 0 };
  }
}
