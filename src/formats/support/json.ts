import { type JSONVisitor, visit } from 'jsonc-parser';
import { ifPlausibleTime, MAX_DURATION_MS, messageOf, UnreadableError } from '../../model/index.js';
import { checkRoomForJson } from './memory.js';
import { describePosition } from './text.js';

export type JsonObject = Record<string, unknown>;

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g;

/** Python writes bare NaN and Infinity, which JSON does not allow. Both read as null. */
function withoutNonFinite(text: string): string {
  if (!/[:,[]\s*(NaN|-?Infinity)\b/.test(text)) return text;
  return text.replace(STRING_OR_NON_FINITE, (token) => (token.startsWith('"') ? token : 'null'));
}

function endsEarly(text: string): UnreadableError {
  return new UnreadableError(
    'truncated',
    `the JSON ends early, at ${describePosition(text, text.trimEnd().length)}`,
  );
}

function stoppedAtEnd(error: unknown, text: string): boolean {
  const message = messageOf(error);
  if (message === 'Unexpected end of JSON input') return /\S/.test(text);
  return Number(/ in JSON at position (\d+)/.exec(message)?.[1]) === text.length;
}

/** The engine's own message quotes the file and often lacks a position, so the text is scanned again. */
function diagnose(text: string): UnreadableError {
  const end = text.trimEnd().length;
  if (end === 0) return new UnreadableError('empty', 'the file is empty');
  let found = new UnreadableError('malformed', 'not valid JSON');
  const onError: JSONVisitor['onError'] = (_code, offset, length) => {
    const isCut = offset + length >= end && (offset >= end || !/^[}\]]$/.test(text.slice(offset, end)));
    found = isCut
      ? endsEarly(text)
      : new UnreadableError('malformed', `not valid JSON at ${describePosition(text, offset)}`);
    throw found;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // The first error ends the scan, as does nesting too deep for it.
  }
  return found;
}

/** Throws `UnreadableError`, with a position and without quoting the text. */
export function parseJson(text: string): unknown {
  checkRoomForJson(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    // A large file that is still being written is read many times, so the usual case is told without a scan.
    if (stoppedAtEnd(error, text)) throw endsEarly(text);
    let lenient = text;
    try {
      lenient = withoutNonFinite(text);
      return JSON.parse(lenient);
    } catch {
      throw diagnose(lenient);
    }
  }
}

export function asObject(value: unknown): JsonObject | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
    ? (value as JsonObject)
    : undefined;
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The objects in a list; anything else in it is passed over. */
export function asObjects(value: unknown): JsonObject[] {
  return asArray(value).filter((item): item is JsonObject => asObject(item) !== undefined);
}

/** Text that is not empty. A number counts, since ids come both ways. */
export function asText(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A finite number, or one written as a string. */
export function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export function asCount(value: unknown): number | undefined {
  const number = asNumber(value);
  return number !== undefined && Number.isSafeInteger(number) && number >= 0 ? number : undefined;
}

/** Runners write -1 for a duration that they do not know. */
export function asDuration(value: unknown): number | undefined {
  const ms = asNumber(value);
  return ms !== undefined && ms >= 0 && ms <= MAX_DURATION_MS ? ms : undefined;
}

export function asEpochMs(value: unknown): number | undefined {
  return ifPlausibleTime(asNumber(value));
}
