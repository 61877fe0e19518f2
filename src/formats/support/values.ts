import { resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { type Artifact, type Attributes, ifPlausibleTime, parseTime } from '../../model/index.js';

/** Epoch milliseconds of an RFC 3339 time. A placeholder date, such as year 1, is no time. */
export function asTime(value: unknown): number | undefined {
  return ifPlausibleTime(typeof value === 'string' ? parseTime(value) : undefined);
}

/** Span attributes without the absent ones; `undefined` where none is left. */
export function attributesOf(values: Record<string, Attributes[string] | undefined>): Attributes | undefined {
  let attributes: Attributes | undefined;
  for (const name in values) {
    const value = values[name];
    if (value !== undefined) (attributes ??= {})[name] = value;
  }
  return attributes;
}

/** `undefined` in place of an empty list, which keeps stored results small. */
export function someOf<T>(items: readonly (T | undefined)[]): T[] | undefined {
  const present = items.filter((item) => item !== undefined);
  return present.length > 0 ? present : undefined;
}

/** Needs no resolving, which is slow where every action has a screenshot. */
const PLAIN_PATH = /^[\w-]+(?:[/.][\w-]+){0,64}$/;

const EXTENSION = /\.[a-z][a-z\d]{1,4}$/i;
/** Parameters after a file's name, or several of them. */
const QUERY = /\.\w{2,5}[?#][^/]*=|[?#][^/]*=.*&.*=/s;

/** A query may hold a signature. But a screenshot is named after its test, `?` and `#` included. */
function fileNameWithoutQuery(reference: string): string {
  return EXTENSION.test(reference) && !QUERY.test(reference)
    ? reference
    : reference.replace(/\?.*|#[^/]*=.*/s, '');
}

/** A link from a URL, or from a path relative to `directory`. Inline data is no link. */
export function artifactOf(
  kind: string,
  reference: string | undefined,
  directory: string,
): Artifact | undefined {
  if (reference === undefined) return undefined;
  if (sep === '/' && directory !== sep && PLAIN_PATH.test(reference))
    return { kind, path: `${directory}/${reference}` };
  if (/^(data|blob):/i.test(reference)) return undefined;
  if (/^file:\/\//i.test(reference))
    return {
      kind,
      path: resolve(directory, unescape(fileNameWithoutQuery(reference.slice('file://'.length)))),
    };
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(reference)) return { kind, url: reference };
  return { kind, path: resolve(directory, fileNameWithoutQuery(reference)) };
}

/** Numbers the repeats of a name from 0, for formats in which two tests can have the same one. */
export function occurrenceCounter(): (name: string) => number {
  const seen = new Map<string, number>();
  return (name) => {
    const occurrence = seen.get(name) ?? 0;
    seen.set(name, occurrence + 1);
    return occurrence;
  };
}
