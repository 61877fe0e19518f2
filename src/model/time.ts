const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:[.,](\d+))?\s?([Zz]|[+-]\d\d(?::?\d\d)?)$/;

const UTC_MILLISECONDS = /^2\d{3}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** Tools write year 1 or epoch zero, in any zone, for "never started". */
const EARLIEST_MS = Date.UTC(1971, 0, 1);
/** OTLP counts nanoseconds in 64 bits; this leaves room for any duration. */
const LATEST_MS = Date.UTC(2200, 0, 1);

export const MAX_DURATION_MS = 10 * 365 * 24 * 3600 * 1000;

export function isPlausibleTime(epochMs: number): boolean {
  return epochMs >= EARLIEST_MS && epochMs < LATEST_MS;
}

/** The time itself, or `undefined` for a placeholder or one that is out of range. */
export function ifPlausibleTime(epochMs: number | undefined): number | undefined {
  return epochMs !== undefined && isPlausibleTime(epochMs) ? epochMs : undefined;
}

/** Drops the binary noise from a sum or difference of times. */
export function roundToMicroseconds(ms: number): number {
  return Math.round(ms * 1000) / 1000;
}

function numberAt(text: string, from: number, length: number): number {
  let number = 0;
  for (let at = from; at < from + length; at++) number = number * 10 + text.charCodeAt(at) - 48;
  return number;
}

/** NaN for a day that its month lacks, which `Date.parse` would move into the next. */
function startOfDay(date: string): number {
  const start = Date.parse(`${date}T00:00:00Z`);
  return new Date(start).getUTCDate() === numberAt(date, 8, 2) ? start : NaN;
}

let lastDay = { date: 0, start: NaN };

/** `Date.parse` is slow, so it is asked only when the day changes. */
function parseUtcMilliseconds(text: string): number | undefined {
  const date = numberAt(text, 0, 4) * 10_000 + numberAt(text, 5, 2) * 100 + numberAt(text, 8, 2);
  if (date !== lastDay.date) lastDay = { date, start: startOfDay(text.slice(0, 10)) };
  const seconds = numberAt(text, 11, 2) * 3600 + numberAt(text, 14, 2) * 60 + numberAt(text, 17, 2);
  return lastDay.start + seconds * 1000 + numberAt(text, 20, 3) || undefined;
}

/** Epoch milliseconds, to the microsecond, of an RFC 3339 time. The offset is required. */
export function parseTime(text: string): number | undefined {
  // Nearly every time has this form, and a report has tens of thousands.
  if (UTC_MILLISECONDS.test(text)) return parseUtcMilliseconds(text);
  const match = RFC_3339.exec(text.trim());
  if (!match) return undefined;
  const [, date = '', clock = '', fraction = '', zone = ''] = match;
  const offset = zone.length === 1 ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
  const wholeMs = Date.parse(`${date}T${clock}${offset}`);
  if (Number.isNaN(wholeMs + startOfDay(date))) return undefined;
  return wholeMs + Number(fraction.padEnd(6, '0').slice(0, 6)) / 1000;
}

/** RFC 3339 in UTC, with microseconds where there are any. */
export function formatTime(epochMs: number): string {
  const micros = Math.round(epochMs * 1000);
  const rest = micros % 1000;
  const iso = new Date((micros - rest) / 1000).toISOString();
  return rest === 0 ? iso : `${iso.slice(0, -1)}${String(rest).padStart(3, '0')}Z`;
}

const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};
const PLAIN_SECONDS = /^\d{1,5}(?:\.\d+)?s$/;
const DURATION_TERM = /(\d+(?:\.\d*)?|\.\d+)\s*(ns|us|µs|μs|ms|s|m|h|d)\s*/y;

/** Milliseconds of a Go-style duration: `45.1s`, `1m30s`, `120µs`, and also `2.5 s` and `30d`. */
export function parseDuration(text: string): number | undefined {
  if (PLAIN_SECONDS.test(text)) return Math.round(parseFloat(text) * 1e9) / 1e6;
  const trimmed = text.trim();
  if (trimmed === '0') return 0;
  let total = 0;
  DURATION_TERM.lastIndex = 0;
  do {
    const term = DURATION_TERM.exec(trimmed);
    if (!term) return undefined;
    total += Number(term[1]) * (UNIT_MS[term[2] ?? ''] ?? 0);
  } while (DURATION_TERM.lastIndex < trimmed.length);
  // Rounded to nanoseconds, so that 1.1s is 1100 and not 1100.0000000000002.
  return total <= MAX_DURATION_MS ? Math.round(total * 1e6) / 1e6 : undefined;
}

/** A duration for people: `850 ms`, `15.7 s`, `1 h 2 min`. */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Number(ms.toFixed(ms < 10 ? 2 : 0))} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
