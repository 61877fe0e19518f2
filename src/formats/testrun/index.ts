import type * as z from 'zod';
import { type Problem, type Run, UnreadableError, worstOutcome } from '../../model/index.js';
import type { Format, FormatOptions, ReadContext, Reading } from '../format.js';
import { ciOf } from '../support/ci.js';
import { asNumber, asObject, asObjects } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import type { SourceFile } from '../support/source-file.js';
import { parse, type Parsed } from './parse.js';
import { completeRun, type Origin } from './run.js';
import { headerInputSchema, type TestInput, testInputSchema, VERSION } from './schema.js';
import { UnknownFields } from './unknown-fields.js';

export type { Origin } from './run.js';

const MARKER = /"testrun"\s*:\s*"?\d{1,2}\b/;
/** What a document has around a run, and what `inspect --json` and `push` add to one. */
const ENVELOPE = ['testrun', '$schema', 'runs', 'problems', 'notes', 'suite', 'labels', 'traceId'];

interface DocumentContext {
  origin: Origin;
  losses: Losses;
  defaultBranch: string | undefined;
  unknown: UnknownFields | undefined;
}

function listOf(value: unknown, name: string): unknown[] {
  if (Array.isArray(value)) return value;
  throw new UnreadableError('invalid', `${name}: expected a list`);
}

function readPart<T>(
  schema: z.ZodType<T>,
  value: unknown,
  place: string,
  { losses, unknown }: DocumentContext,
): Parsed<T> {
  const parsed = parse(schema, value, unknown !== undefined);
  for (const fault of parsed.faults) losses.add('invalid', place === '' ? fault : `${place}.${fault}`);
  unknown?.add(place, parsed.unknown);
  return parsed;
}

function readRun(value: unknown, index: number, place: string, context: DocumentContext): Run | undefined {
  const raw = asObject(value);
  if (!raw) throw new UnreadableError('invalid', 'expected an object');
  const { tests: rawTests, pendingTests: rawPending, ...fields } = raw;
  const rawHeader = Object.fromEntries(Object.entries(fields).filter(([name]) => !ENVELOPE.includes(name)));
  const { value: header, isInDoubt } = readPart(headerInputSchema, rawHeader, place, context);
  const readTests = (list: unknown, name: string): (Parsed<TestInput> | undefined)[] =>
    listOf(list, name).map((test, at) => {
      const path = `${place}${place && '.'}${name}[${at}]`;
      return context.losses.attempt(`${path} was left out`, () =>
        readPart(testInputSchema, test, path, context),
      );
    });
  const lists = [readTests(rawTests, 'tests'), readTests(rawPending ?? [], 'pendingTests')];
  const [tests = [], pendingTests = []] = lists.map((list) => list.filter((test) => test !== undefined));
  const lostSome = lists.some((list) => list.includes(undefined));
  if (lostSome && tests.length + pendingTests.length === 0) return undefined;
  if (lostSome || isInDoubt) header.outcome = worstOutcome([header.outcome, 'incomplete']);
  // A run that was read from another format has been placed by that format's rules.
  if (header.ci && (header.format ?? 'testrun') === 'testrun')
    header.ci.onDefaultBranch ??= ciOf(header.ci, context)?.onDefaultBranch;
  return completeRun({ header, tests, pendingTests, index }, context.origin);
}

/** Reads a parsed `testrun` document. Throws `UnreadableError` where it is not one, or none of it can be read. */
export function readTestrunDocument(
  document: unknown,
  origin: Origin,
  options: Partial<FormatOptions> = {},
): Reading & { firstLoss?: UnreadableError } {
  const root = asObject(document);
  const version = asNumber(root?.testrun);
  if (version !== undefined && version > VERSION) {
    throw new UnreadableError('unsupported', `it is a later version of the testrun format than ${VERSION}`);
  }
  if (!root || version !== VERSION) throw new UnreadableError('invalid', `testrun: expected ${VERSION}`);
  const losses = new Losses(origin.path);
  const context = {
    origin,
    losses,
    defaultBranch: options.defaultBranch,
    unknown: options.withNotes ? new UnknownFields() : undefined,
  };
  const isList = (root.runs ?? undefined) !== undefined;
  if (isList && Array.isArray(root.tests)) throw new UnreadableError('invalid', 'it has both runs and tests');
  const runs = isList
    ? listOf(root.runs, 'runs').map((run, index) =>
        losses.attempt(`runs[${index}] was left out`, () => readRun(run, index, `runs[${index}]`, context)),
      )
    : [readRun(root, 0, '', context)];
  if (isList) {
    const others = Object.keys(root).filter((name) => !ENVELOPE.includes(name));
    context.unknown?.add(
      '',
      others.map((name) => ({ path: [], name, shape: { runs: headerInputSchema.array() } })),
    );
  }
  const notes = (context.unknown?.messages() ?? []).map((message): Problem => ({
    path: origin.path,
    reason: 'invalid',
    message,
    isNote: true,
  }));
  return {
    runs: runs.filter((run) => run !== undefined),
    problems: [...losses.problems(), ...notes],
    firstLoss: losses.firstLoss,
  };
}

function looksLikeTestrun(file: SourceFile): boolean {
  return isMeantAsJson(file) && MARKER.test(file.head());
}

function read(file: SourceFile, { options }: ReadContext): Reading | undefined {
  const root = asObject(file.jsonIf(looksLikeTestrun));
  // Other tools have a field of this name, for a script or for the number of a run.
  const version = asNumber(root?.testrun);
  const isOurs =
    version === VERSION || (version !== undefined && version < 100 && (root?.tests ?? root?.runs));
  const hasBadMarker =
    root && 'testrun' in root && version === undefined && asObjects(root.tests)[0]?.outcome;
  return isOurs || hasBadMarker ? readTestrunDocument(root, file, options) : undefined;
}

export const testrun: Format = {
  name: 'testrun',
  timeoutMs: 30 * 60_000,
  recognise: (file) => recogniseJson(file, looksLikeTestrun),
  read,
};
