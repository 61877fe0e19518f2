import type * as z from 'zod';
import { LIMITS, UnreadableError } from '../../model/index.js';
import { asObject } from '../support/json.js';
import { type Fault, Mender, type Path, type UnknownField } from './mend.js';

/** A level of steps is a list and an object; the rest is for what a step holds. */
const DEEPEST = 2 * LIMITS.nesting + 12;

/** Many writers put null for an absent field. Bounds the depth too, since validation recurses. */
function withoutNulls(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > DEEPEST) {
    throw new UnreadableError('too_large', `it nests deeper than the limit of ${LIMITS.nesting} steps`);
  }
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([name, field]) => [name, withoutNulls(field, depth + 1)]),
  );
}

/** The names of attributes come from the file, so they are not shown. */
export function describePath(path: Path): string {
  const end = path.indexOf('attributes');
  return (end < 0 ? path : path.slice(0, end + 1))
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${part}`))
    .join('');
}

export interface Parsed<T> {
  value: T;
  /** What was wrong with it, by path and without values. */
  faults: string[];
  unknown: UnknownField[];
  /** It was valid as written. `trial` is left aside: it is in no key, and must move none. */
  isIntact: boolean;
  /** Something that could not be read may have told of a failure. */
  isInDoubt: boolean;
}

const VERDICT_FIELDS = ['outcome', 'judge', 'claim', 'checks', 'steps', 'unplaced', 'stoppedEarly'];
const UNJUDGED_FIELDS = ['attributes', 'actions', 'otherAttempts'];

function mayHideFailure({ lost }: Fault): boolean {
  if (!lost || UNJUDGED_FIELDS.some((name) => lost.path.includes(name))) return false;
  const field = lost.path.findLast((part) => typeof part === 'string') ?? '';
  return VERDICT_FIELDS.includes(field) && asObject(lost.value)?.outcome !== 'passed';
}

function describe({ path, cause }: Fault): string {
  return [describePath(path), cause].filter(Boolean).join(': ');
}

function remedyOf({ path, lost }: Fault): string {
  if (!lost) return 'it was read as such';
  return `${lost.path.length === path.length ? 'it' : describePath(lost.path)} was ignored`;
}

/** Reads all of a value that can be read. Throws `UnreadableError` where a required field cannot. */
export function parse<T>(schema: z.ZodType<T>, given: unknown, seeksUnknown: boolean): Parsed<T> {
  const value = withoutNulls(given, 0);
  const result = schema.safeParse(value);
  const mender = new Mender();
  const mended = result.success && !seeksUnknown ? value : mender.mend(schema, value);
  const { faults, unknown } = mender;
  // Without its list of secrets, a result would be exported with them in it.
  const fatal =
    mended === undefined
      ? faults.at(-1)
      : faults.find(({ path, lost }) => lost && (path[0] === 'secrets' || path[0] === 'privateText'));
  if (fatal) throw new UnreadableError('invalid', describe(fatal));
  return {
    value: result.success ? result.data : schema.parse(mended),
    faults: faults.map((fault) => `${describe(fault)}; ${remedyOf(fault)}`),
    unknown,
    isIntact: faults.every(({ path }) => path[0] === 'trial'),
    isInDoubt: faults.some(mayHideFailure),
  };
}
