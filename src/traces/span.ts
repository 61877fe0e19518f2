import type { Attributes, SpanReference } from '../model/index.js';

export interface SpanEvent {
  name: string;
  time: number;
  attributes: Attributes;
}

/** A finished span, before any protocol's spelling. Times are epoch milliseconds. */
export interface Span extends SpanReference {
  parentSpanId?: string;
  name: string;
  isClient?: boolean;
  startTime: number;
  endTime: number;
  attributes: Attributes;
  droppedAttributes?: number;
  events?: SpanEvent[];
  links?: (SpanReference & { attributes: Attributes })[];
  /** Set, if only to '', on a span with status Error. */
  errorMessage?: string;
  suite: string;
}

export interface SpanOptions {
  /** Takes the place of the suite as `service.name`. */
  serviceName?: string;
  resourceAttributes: Record<string, string>;
  attributeCountLimit: number;
  attributeLengthLimit?: number;
  /** Where this exporter serves artifacts, if it does; the result's key and the file's path are appended. */
  artifactRoute?: string;
  /** How others reach this exporter's pages, with no trailing slash. */
  publicUrl?: string;
  /** The address of a span in the user's tracing UI; see `traceLinkOf`. */
  traceLink?: string;
  version: string;
}

export function setAttribute(
  attributes: Attributes,
  name: string,
  value: Attributes[string] | undefined,
): void {
  if (value !== undefined) attributes[name] = value;
}

export function setSeconds(attributes: Attributes, name: string, ms: number | undefined): void {
  if (ms !== undefined) attributes[name] = ms / 1000;
}

export function resourceOf(suite: string, options: SpanOptions): Record<string, string> {
  const { resourceAttributes, serviceName } = options;
  return {
    ...resourceAttributes,
    'service.name': serviceName ?? resourceAttributes['service.name'] ?? suite,
  };
}

export const SCOPE_NAME = 'testrun-exporter';
