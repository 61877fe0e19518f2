import { dirname } from 'node:path';
import { allSteps, isFailure, keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { ReadContext, Reading, Recognition } from '../format.js';
import { REPORTERS_WRITE_MS } from '../support/copies.js';
import { asText } from '../support/json.js';
import { recogniseJson } from '../support/meant-as-json.js';
import { attemptsOf, spanOf } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { attributesOf, someOf } from '../support/values.js';
import { Cases } from './cases.js';
import { type Dumps, dumpsIn, looksLikeDump, looksLikeReport } from './dumps.js';
import { tagOf, testsOf } from './tests.js';

/** What Playwright's fixture calls a test's report, until a reporter merges it or gives it another name. */
const FIXTURE_REPORT = /playwright-.*-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?:[\\/]index)?\.html$/;
/** Time for the report of a run's next test to appear. */
export const RUN_TIMEOUT_MS = 2 * 60_000;
const WAITS_MS = { forRunner: 60 * 60_000, forTask: 10 * 60_000, forNextCall: 60_000 };

export function recognise(file: SourceFile): Recognition {
  if (looksLikeReport(file)) return 'yes';
  if (file.syntax() !== 'xml') return recogniseJson(file, looksLikeDump);
  return /\.html?$/i.test(file.name) && /midscene/i.test(file.path + file.head()) ? 'maybe' : 'no';
}

/** A report grows with each call, and all its calls so far may have passed. */
function waitFor(dumps: Dumps, tests: Test[], file: SourceFile, { options }: ReadContext): number {
  const isRunning = tests.some(({ steps }) =>
    allSteps(steps).some(({ outcome }) => outcome === 'incomplete'),
  );
  if (FIXTURE_REPORT.test(file.path)) return options.runTimeoutMs ?? WAITS_MS.forRunner;
  if (dumps.isFinal) return Math.min(options.runTimeoutMs ?? Infinity, REPORTERS_WRITE_MS);
  return options.runTimeoutMs ?? (isRunning ? WAITS_MS.forTask : WAITS_MS.forNextCall);
}

export function readReport(file: SourceFile, context: ReadContext): Reading | undefined {
  const dumps = recognise(file) === 'no' ? undefined : dumpsIn(file, context.folder);
  if (!dumps) return undefined;
  const { runner, losses, claims } = dumps;
  const all = [...dumps.sessions.values()];
  const cases = runner && new Cases(runner, all);
  const tests = cases?.tests(tagOf(file)) ?? [];
  // A session that could not be read has no key, and would count again once it is mended.
  const sessions = all.filter(
    ({ executions, isDamaged, attributes }) =>
      executions.size > 0 || (!isDamaged && !runner && (attributes.playwright_test_status ?? dumps.isFinal)),
  );
  tests.push(...testsOf(sessions, file));
  const problems = losses.problems();
  if (tests.length === 0 && !runner) {
    if (problems[0]) throw new UnreadableError(problems[0].reason, problems[0].message);
    return { runs: [] };
  }
  const hidesFailure = runner?.status === 'failed' && !tests.some(({ outcome }) => isFailure(outcome));
  const isWholeRun = all.some(({ attributes }) => attributes.playwright_test_status);
  const { startTime, durationMs } = spanOf(tests.flatMap(attemptsOf));
  const run: Run = {
    format: 'midscene',
    key: keyOf('midscene', tests[0]?.key ?? asText(runner?.runId)),
    completion: 'complete',
    // An agent's own report is one test of a run, beside the others.
    batch: isWholeRun
      ? undefined
      : keyOf(file.name === 'index.html' ? dirname(file.directory) : file.directory),
    timeoutMs: isWholeRun ? undefined : RUN_TIMEOUT_MS,
    outcome: hidesFailure ? 'failed' : problems.length > 0 ? 'incomplete' : undefined,
    ...cases?.errors(),
    secrets: someOf(cases?.secrets ?? []),
    startTime,
    durationMs,
    attributes: attributesOf({
      'testrun.runner.name': 'midscene',
      'testrun.runner.version': all[0]?.version,
    }),
    tests,
  };
  if (file.syntax() === 'xml')
    for (const test of tests) test.artifacts = [{ kind: 'report', path: file.path }];
  const end = startTime === undefined ? 0 : startTime + (durationMs ?? 0);
  return { runs: [run], problems, claims, holdUntil: end + waitFor(dumps, tests, file, context) };
}
