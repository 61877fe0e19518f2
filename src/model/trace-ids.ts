/** Ids come from a result's identity, so that a span sent again is the same span. */

/** By index. */
const SUFFIXES: string[] = [];

/** The span of a run, group or test with this key, or of the test's node at `index` in `flattenTest`. */
export function spanIdOf(key: string, index = 0): string {
  return key.slice(-11) + (SUFFIXES[index] ??= (0x100000 + index).toString(16).slice(1));
}

export interface SpanReference {
  traceId: string;
  spanId: string;
}

/** The span of a test, or of its node at `index`. */
export function spanIn({ traceId, key }: { traceId: string; key: string }, index?: number): SpanReference {
  return { traceId, spanId: spanIdOf(key, index) };
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-((?!0{32})[\da-f]{32})-((?!0{16})[\da-f]{16})-[\da-f]{2}(-.*)?$/;

export function parseTraceparent(text: string | undefined): SpanReference | undefined {
  const [, traceId, spanId] = TRACEPARENT.exec(text?.trim() ?? '') ?? [];
  return traceId && spanId ? { traceId, spanId } : undefined;
}

/** Fills `{trace_id}` and `{span_id}` in the user's link to their tracing UI. */
export function traceLinkOf(template: string | undefined, span: SpanReference): string | undefined {
  return template?.replaceAll('{trace_id}', span.traceId).replaceAll('{span_id}', span.spanId);
}
