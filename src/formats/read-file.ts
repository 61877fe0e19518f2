import {
  type FormatName,
  LIMITS,
  type Run,
  type Step,
  type Test,
  UnreadableError,
  worstOutcome,
} from '../model/index.js';
import type { Folder, Format, ReadContext, Reading } from './format.js';
import { attemptsOf } from './support/outline.js';
import type { SourceFile } from './support/source-file.js';
import { whyUnread } from './unread.js';

/** A file that cannot be opened cannot be recognised either, so its name decides whether that matters. */
const MAY_HOLD_RESULTS = /\.(jsonl?|ndjson|xml|zip|eval|md|csv)$/i;
const LINKED = 'it is a link out of the folder, which is not followed; watch or name its target';

function countSpans(node: Pick<Step, 'steps' | 'actions'>, depth: number): number {
  if (depth > LIMITS.nesting) {
    throw new UnreadableError('too_large', `steps nest deeper than the limit of ${LIMITS.nesting}`);
  }
  let count = 1;
  for (const action of node.actions ?? []) count += 1 + (action.toolCalls?.length ?? 0);
  for (const step of node.steps ?? []) count += countSpans(step, depth + 1);
  return count;
}

function checkTest(test: Test): void {
  const spans = attemptsOf(test).reduce((sum, node) => sum + countSpans(node, 0), 0);
  if (spans > LIMITS.spansPerTest) {
    throw new UnreadableError('too_large', `it has more than ${LIMITS.spansPerTest} steps and actions`);
  }
}

/** Drops the tests that pass a limit, and says so. Throws where the run as a whole does. */
export function enforceLimits(run: Run): UnreadableError[] {
  if (run.tests.length + (run.pendingTests?.length ?? 0) > LIMITS.testsPerRun) {
    throw new UnreadableError('too_large', `it has more than the limit of ${LIMITS.testsPerRun} tests`);
  }
  const refusals: UnreadableError[] = [];
  const fits = (test: Test, index: number): boolean => {
    try {
      checkTest(test);
      return true;
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      refusals.push(new UnreadableError(error.reason, `test ${index + 1}: ${error.message}`));
      return false;
    }
  };
  run.tests = run.tests.filter(fits);
  run.pendingTests &&= run.pendingTests.filter(fits);
  // What was left out may have failed.
  if (refusals.length > 0) run.outcome = worstOutcome([run.outcome, 'incomplete']);
  return refusals;
}

export function asUnreadable(error: unknown, format: FormatName): UnreadableError {
  if (error instanceof UnreadableError) return error;
  if (error instanceof RangeError)
    return new UnreadableError('too_large', 'it is too large or too deep to read');
  // The message of an unexpected error may quote the file.
  const kind = error instanceof Error ? error.name : 'error';
  return new UnreadableError('invalid', `the ${format} reader could not make sense of it (${kind})`);
}

/** Those that are sure of a file come first, which spares the others a look at the whole of it. */
function formatsFor(file: SourceFile, formats: readonly Format[]): Format[] {
  const answers = formats.map((format) => {
    try {
      return format.recognise(file);
    } catch {
      // Reading it meets the same fault, and reports it.
      return 'maybe';
    }
  });
  return ['yes', 'maybe'].flatMap((answer) => formats.filter((_, index) => answers[index] === answer));
}

/**
 * Offers a file to each format that may own it. Never throws: whatever goes wrong comes back as a problem.
 * A run is dropped as a copy only of a report in `originals`, which must hold no file that will go unread.
 */
export function readFile(
  file: SourceFile,
  formats: readonly Format[],
  context: ReadContext,
  originals: Folder = context.folder,
): Reading | undefined {
  if (file.link)
    return file.link === 'outward' ? refusalOf(file, new UnreadableError('unsupported', LINKED)) : undefined;
  // Formats guess at a broken file from its name or head; a later one may still read it whole.
  let failure: UnreadableError | undefined;
  const amongOriginals = { ...context, folder: originals };
  for (const format of formatsFor(file, formats)) {
    try {
      const reading = format.read(file, context);
      if (!reading) continue;
      for (const each of formats) each.reconcile?.(reading, file, amongOriginals);
      const runs = reading.runs.filter(
        (run) => !formats.some((other) => other.isCopy?.(run, file, amongOriginals)),
      );
      const refusals = runs
        .flatMap(enforceLimits)
        .map(({ reason, message }) => ({ path: file.path, reason, message }));
      // A copy has nothing to wait for.
      const holdUntil = runs.length === 0 && reading.runs.length > 0 ? undefined : reading.holdUntil;
      return { ...reading, runs, holdUntil, problems: [...(reading.problems ?? []), ...refusals] };
    } catch (error) {
      failure ??= asUnreadable(error, format.name);
    }
  }
  if (failure?.reason === 'io_error' && !MAY_HOLD_RESULTS.test(file.name)) return undefined;
  failure ??= whyUnread(file, context);
  return failure && refusalOf(file, failure);
}

function refusalOf({ path }: SourceFile, { reason, message }: UnreadableError): Reading {
  return { runs: [], problems: [{ path, reason, message }] };
}
