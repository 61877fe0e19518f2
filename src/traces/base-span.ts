import type { Envelope } from '../ledger/index.js';
import {
  type Artifact,
  type Attributes,
  artifactLinkOf,
  type Outcome,
  type ResultEvent,
  type ResultNode,
  spanIdOf,
} from '../model/index.js';
import { addLinks, setLinkAttributes } from './links.js';
import { setAttribute, type Span, type SpanEvent, type SpanOptions } from './span.js';

export interface SpanContext {
  envelope: Envelope;
  options: SpanOptions;
}

export interface SpanOutline {
  kind: string;
  name: string;
  /** Its place among the document's spans; see `flattenTest`. */
  index: number;
  /** Unset for the document's first span. */
  parent?: Span;
  startTime: number;
  endTime: number;
}

type Described = ResultNode & { outcome?: Outcome; reason?: string; ran?: boolean };

function isError({ outcome, ran }: Described): boolean {
  return (outcome === 'failed' || outcome === 'errored' || outcome === 'incomplete') && ran !== false;
}

function artifactNameOf(kind: string): string {
  return `testrun.artifact.${kind}.url`;
}

/** Most actions have one of these, and a name that is put together anew is slow to use as a key. */
const ARTIFACT_NAMES = new Map(['screenshot', 'video'].map((kind) => [kind, artifactNameOf(kind)]));

function setArtifacts(
  attributes: Attributes,
  artifacts: readonly Artifact[],
  { envelope, options }: SpanContext,
): void {
  const route = options.artifactRoute && `${options.artifactRoute}/${envelope.key}/`;
  for (const artifact of artifacts) {
    let name = ARTIFACT_NAMES.get(artifact.kind) ?? artifactNameOf(artifact.kind);
    for (let number = 2; name in attributes; number++) name = artifactNameOf(`${artifact.kind}.${number}`);
    setAttribute(attributes, name, artifactLinkOf(artifact, route));
  }
}

function eventOf(event: ResultEvent, spanStart: number, options: SpanOptions): SpanEvent {
  const attributes = { ...event.attributes };
  setAttribute(attributes, 'testrun.event.kind', event.kind);
  setAttribute(attributes, 'testrun.event.message', event.message);
  setAttribute(attributes, 'testrun.typed_text', event.typedText);
  if (event.links) setLinkAttributes(attributes, event.links, options);
  if (event.time === undefined) attributes['testrun.time.estimated'] = true;
  return { name: event.name, time: event.time ?? spanStart, attributes };
}

/** A span with what every level has: times, outcome, explanation, links, and the result's own attributes. */
export function startSpan(outline: SpanOutline, node: Described, context: SpanContext): Span {
  const { envelope } = context;
  const attributes: Attributes = { 'testrun.kind': outline.kind };
  const span: Span = {
    traceId: envelope.traceId,
    spanId: spanIdOf(envelope.key, outline.index),
    parentSpanId: outline.parent?.spanId ?? envelope.parentSpanId,
    name: outline.name,
    startTime: outline.startTime,
    endTime: outline.endTime,
    attributes,
    events: node.events?.map((event) => eventOf(event, outline.startTime, context.options)),
    errorMessage: isError(node) ? (node.explanation ?? '') : undefined,
    suite: envelope.labels.suite,
  };
  setAttribute(attributes, 'testrun.outcome', node.outcome);
  setAttribute(attributes, 'testrun.reason', node.reason);
  setAttribute(attributes, 'testrun.explanation', node.explanation);
  if (span.errorMessage !== undefined) attributes['error.type'] = node.reason ?? '_OTHER';
  if (node.timeEstimated || node.durationMs === undefined) attributes['testrun.time.estimated'] = true;
  if (!outline.parent) describeRoot(span, envelope);
  if (node.artifacts) setArtifacts(attributes, node.artifacts, context);
  if (node.links ?? node.events) {
    // Those of events go first, since an event marks what went wrong.
    const ofEvents = (node.events ?? []).flatMap(({ links }) => links ?? []);
    addLinks(span, [...ofEvents, ...(node.links ?? [])], context.options);
  }
  return span;
}

/** What lets a search find a run, group or test by the labels of its series. */
function describeRoot(span: Span, { labels, links }: Envelope): void {
  const { suite, format, ref_kind: refKind, ...custom } = labels;
  Object.assign(span.attributes, {
    'test.suite.name': suite,
    'testrun.format': format,
    'testrun.ref_kind': refKind,
  });
  for (const [name, value] of Object.entries(custom)) span.attributes[`testrun.label.${name}`] = value;
  if (!links?.length) return;
  span.links = links.map(({ traceId, spanId, relation }) => ({
    traceId,
    spanId,
    attributes: { 'testrun.link.relation': relation },
  }));
  // Zipkin has no links, so the ids are attributes too.
  const traceIds = links.map(({ traceId }) => traceId);
  if (links[0]?.relation === 'run') setAttribute(span.attributes, 'testrun.run.trace_id', traceIds[0]);
  else span.attributes['testrun.run.continuation_trace_ids'] = traceIds;
}

/** Adds the result's own attributes, last so that ours are the ones a limit keeps, and applies the limits. */
export function finishSpan(span: Span, node: ResultNode, options: SpanOptions): Span {
  const { attributes } = span;
  let count = 0;
  for (const name in node.attributes) attributes[name] ??= node.attributes[name] ?? '';
  for (const name in attributes) {
    if (++count > options.attributeCountLimit) Reflect.deleteProperty(attributes, name);
  }
  span.droppedAttributes = Math.max(0, count - options.attributeCountLimit);
  const limit = options.attributeLengthLimit;
  if (limit === undefined) return span;
  for (const each of [span, ...(span.events ?? []), ...(span.links ?? [])].map(
    (holder) => holder.attributes,
  )) {
    for (const [name, value] of Object.entries(each)) {
      if (typeof value === 'string') each[name] = cut(value, limit);
      else if (Array.isArray(value)) each[name] = value.map((item) => cut(item, limit));
    }
  }
  return span;
}

function cut(text: string, limit: number): string {
  return text.length <= limit ? text : Array.from(text).slice(0, limit).join('');
}
