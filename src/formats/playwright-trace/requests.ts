/** What a trace's HAR entries tell of the application: the requests that failed, and the spans that served them. */
import {
  type Attributes,
  parseTraceparent,
  type ResultEvent,
  type ResultLink,
  type SpanReference,
} from '../../model/index.js';
import { asCount, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { asTime, attributesOf } from '../support/values.js';
import { type Owner, urlOwnerIn, urlOf } from './site.js';
import type { Stream } from './streams.js';

/** The application's own come before those of what stands in front of it. */
const REQUEST_ID_HEADERS = [
  'x-request-id',
  'request-id',
  'x-correlation-id',
  'correlation-id',
  'x-amzn-requestid',
  'x-amz-request-id',
  'x-ms-request-id',
  'x-vercel-id',
  'fly-request-id',
  'cf-ray',
];
const REQUEST_ID = /^[!-~]{1,128}$/;
/** How Chromium, Firefox and WebKit say that the page gave a request up, as it does on every navigation. */
const CANCELLED = /ERR_ABORTED|NS_BINDING_ABORTED|cancell?ed/i;
const TIMING_TRACEPARENT = /^\s*traceparent\s*;(?:.*;)?\s*desc\s*=\s*["']?([\w-]+)/i;

function headerValues(message: unknown, name: string): string[] {
  return asObjects(asObject(message)?.headers)
    .filter((header) => asText(header.name)?.toLowerCase() === name)
    .flatMap(({ value }) => asText(value) ?? []);
}

function firstSpanIn(contexts: readonly (string | undefined)[]): SpanReference | undefined {
  return contexts.map((context) => parseTraceparent(context?.toLowerCase())).find(Boolean);
}

function callerSpanOf({ request }: JsonObject): SpanReference | undefined {
  return firstSpanIn(headerValues(request, 'traceparent'));
}

function serverSpanOf({ response }: JsonObject): SpanReference | undefined {
  const timings = headerValues(response, 'server-timing').flatMap((value) => value.split(/[,\n]/));
  return firstSpanIn([
    ...timings.map((timing) => TIMING_TRACEPARENT.exec(timing.slice(0, 256))?.[1]),
    ...headerValues(response, 'traceresponse'),
    ...headerValues(response, 'traceparent'),
  ]);
}

function requestIdOf({ request, response }: JsonObject): string | undefined {
  return REQUEST_ID_HEADERS.flatMap((name) => [
    ...headerValues(response, name),
    ...headerValues(request, name),
  ])
    .map((id) => id.trim())
    .find((id) => REQUEST_ID.test(id));
}

function statusOf({ response }: JsonObject): number | undefined {
  const status = asCount(asObject(response)?.status);
  return status === 0 ? undefined : status;
}

function describe(entry: JsonObject): Attributes | undefined {
  const request = asObject(entry.request);
  const url = urlOf(request?.url);
  return attributesOf({
    'http.request.method': asText(request?.method),
    'http.response.status_code': statusOf(entry),
    'server.address': url?.hostname,
    'url.path': url?.pathname,
    'testrun.request.id': requestIdOf(entry),
  });
}

function linkOf(entry: JsonObject): ResultLink | undefined {
  const span = serverSpanOf(entry) ?? callerSpanOf(entry);
  return span && { ...span, attributes: describe(entry) };
}

function failureOf(entry: JsonObject): { name: string; text: string } | undefined {
  const status = statusOf(entry) ?? 0;
  if (status >= 400 && status <= 599)
    return { name: status < 500 ? 'client_error' : 'server_error', text: `returned ${status}` };
  const reason = asText(asObject(entry.response)?._failureText);
  return reason === undefined || CANCELLED.test(reason)
    ? undefined
    : { name: 'request_failed', text: `failed: ${reason}` };
}

export function failedRequestOf(entry: JsonObject, ownerOf: Owner): ResultEvent | undefined {
  const failure = failureOf(entry);
  if (!failure) return undefined;
  const request = asObject(entry.request);
  const link = linkOf(entry);
  return {
    name: failure.name,
    kind: ownerOf(request?.url),
    time: asTime(entry.startedDateTime),
    message: `${asText(request?.method) ?? 'A request to'} ${urlOf(request?.url)?.pathname ?? '/'} ${failure.text}`,
    attributes: describe(entry),
    links: link && [link],
  };
}

/** The traced requests that did not fail. A trace that a third party began is not in the user's backend. */
export function linkedRequestsOf(stream: Stream): { time: number | undefined; link: ResultLink }[] {
  const ownerOf = urlOwnerIn(stream);
  return stream.requests.flatMap((entry) => {
    const isOurs = ownerOf(asObject(entry.request)?.url) === 'site' || callerSpanOf(entry) !== undefined;
    const link = isOurs && !failureOf(entry) && linkOf(entry);
    return link ? [{ time: asTime(entry.startedDateTime), link }] : [];
  });
}
