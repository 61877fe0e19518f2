import { type Attributes, type ResultLink, traceLinkOf } from '../model/index.js';
import { setAttribute, type Span, type SpanOptions } from './span.js';

const DEFAULT_RELATION = 'application';
/** OpenTelemetry's default limit. */
const MOST_LINKS = 128;
/** Of each relation. More would crowd out the span's other attributes. */
const MOST_AS_ATTRIBUTES = 5;

/** Zipkin has no links, so the ids are attributes too, with an address that a tracing UI can open. */
export function setLinkAttributes(
  attributes: Attributes,
  links: readonly ResultLink[],
  options: SpanOptions,
): void {
  const counts = new Map<string, number>();
  for (const link of links.slice(0, MOST_LINKS)) {
    const { relation = DEFAULT_RELATION } = link;
    const number = (counts.get(relation) ?? 0) + 1;
    counts.set(relation, number);
    if (number > MOST_AS_ATTRIBUTES) continue;
    const prefix = number === 1 ? `testrun.link.${relation}` : `testrun.link.${relation}.${number}`;
    attributes[`${prefix}.trace_id`] = link.traceId;
    attributes[`${prefix}.span_id`] = link.spanId;
    setAttribute(attributes, `${prefix}.url`, traceLinkOf(options.traceLink, link));
  }
}

/** Links a span to others, once to each. */
export function addLinks(span: Span, links: readonly ResultLink[], options: SpanOptions): void {
  const distinct = new Map<string, ResultLink>();
  for (const link of links) {
    const id = link.traceId + link.spanId;
    if (!distinct.has(id) && distinct.size + (span.links?.length ?? 0) < MOST_LINKS) distinct.set(id, link);
  }
  for (const { traceId, spanId, relation = DEFAULT_RELATION, attributes } of distinct.values())
    (span.links ??= []).push({
      traceId,
      spanId,
      attributes: { ...attributes, 'testrun.link.relation': relation },
    });
  setLinkAttributes(span.attributes, [...distinct.values()], options);
}
