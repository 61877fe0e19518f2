import stripAnsi from 'strip-ansi';

export const REDACTED = '[redacted]';
export const CUT = '…';

/** A part of a text to remove. The marker takes its place, unless it is `silent`. */
export interface Range {
  start: number;
  end: number;
  silent?: boolean;
}

// eslint-disable-next-line no-control-regex -- these are what it removes
const CONTROL_CHARACTERS = /[\u0000-\u0008\u000b-\u001f\u007f\u009b]/g;
// eslint-disable-next-line no-control-regex -- as above
const NEEDS_CLEANING = /[\u0000-\u0008\u000b-\u001f\u007f\u009b\ud800-\udfff]/;

export function clean(text: string): string {
  if (!NEEDS_CLEANING.test(text)) return text;
  // The round trip through UTF-8 replaces half surrogates, which OTLP receivers reject.
  return Buffer.from(stripAnsi(text).replace(CONTROL_CHARACTERS, '')).toString();
}

/** The start of the marker that `at` falls inside, if any. */
function markerAround(text: string, at: number): number | undefined {
  const from = Math.max(0, at - REDACTED.length + 1);
  const found = text.slice(from, at + REDACTED.length - 1).indexOf(REDACTED);
  return found < 0 ? undefined : from + found;
}

/** Never cuts a marker, since half of one would be taken for a value the next time. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const end = markerAround(text, limit - 1) ?? limit - 1;
  return `${text.slice(0, end).replace(/[\ud800-\udbff]$/, '')}${CUT}`;
}

/** Overlapping ranges become one. A range takes in any marker that it touches, so markers never nest. */
export function remove(text: string, ranges: readonly Range[]): string {
  let result = '';
  let copied = 0;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    if (range.start === text.length - 1 && text.endsWith(CUT)) continue;
    const start = markerAround(text, range.start) ?? range.start;
    const lastMarker = markerAround(text, range.end);
    if (start >= copied) result += text.slice(copied, start) + (range.silent ? '' : REDACTED);
    copied = Math.max(copied, lastMarker === undefined ? range.end : lastMarker + REDACTED.length);
  }
  return result + text.slice(copied);
}
