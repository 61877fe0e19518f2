import { basename, dirname, join, parse } from 'node:path';
import { keyOf, type Run } from '../../model/index.js';
import type { Folder, Format, ReadContext, Reading } from '../format.js';
import { ORIGIN_ATTRIBUTE, REPORTERS_WRITE_MS } from '../support/copies.js';
import { idOfTitles } from '../support/names.js';
import type { SourceFile } from '../support/source-file.js';
import { attributesOf, someOf } from '../support/values.js';
import { readTrace, type Trace } from './trace.js';

/** What the runner calls a trace, in a folder named after the test. */
const RUNNER_NAME = 'trace.zip';
/** The runner writes this beside the tests' folders when the run is over. */
const END_MARKER = '.last-run.json';
/** Where the runner keeps each context's archive for a moment, before it merges them into the trace. */
const SCRATCH_FOLDER = /[\\/]\.playwright-artifacts-\d+[\\/]/;
const LONGEST_RUN_MS = 60 * 60_000;

/** A runner writes each trace as its test ends, and the report that stands for them all when the run does. */
function reportDueBy(trace: Trace, file: SourceFile, folder: Folder): number {
  if (!trace.isRunner) return 0;
  const end = trace.startTime + trace.durationMs;
  if (file.name !== RUNNER_NAME) return end + REPORTERS_WRITE_MS;
  const marker = folder.file(join(dirname(file.directory), END_MARKER));
  const runEnd = marker && marker.mtimeMs >= end ? marker.mtimeMs : end + LONGEST_RUN_MS;
  // Results that are copied in long after their run arrive in any order too.
  return Math.max(runEnd, file.mtimeMs) + REPORTERS_WRITE_MS;
}

function read(file: SourceFile, { folder }: ReadContext): Reading | undefined {
  const trace = SCRATCH_FOLDER.test(file.path) ? undefined : readTrace(file);
  if (!trace) return undefined;
  const { isRunner, title, sourceFile, line, browser, faults, secrets, ...result } = trace;
  const name = title ?? (file.name === RUNNER_NAME ? basename(file.directory) : parse(file.name).name);
  const key = keyOf('playwright-trace', title, trace.startTime, trace.durationMs);
  const run: Run = {
    format: 'playwright-trace',
    key,
    completion: 'complete',
    startTime: trace.startTime,
    durationMs: trace.durationMs,
    tests: [
      {
        ...result,
        key,
        id: idOfTitles(name),
        name,
        flaky: false,
        platform: browser,
        secrets: someOf(secrets),
        attributes: attributesOf({
          'code.file.path': sourceFile,
          'code.line.number': line,
          [ORIGIN_ATTRIBUTE]: isRunner ? 'runner' : 'library',
        }),
        artifacts: [{ kind: 'trace', path: file.path }],
      },
    ],
  };
  return {
    runs: [run],
    problems: faults.map((message) => ({ path: file.path, reason: 'malformed', message })),
    holdUntil: reportDueBy(trace, file, folder),
  };
}

export const playwrightTrace: Format = {
  name: 'playwright-trace',
  timeoutMs: 60_000,
  recognise: (file) => (file.syntax() === 'zip' || /\.zip$/i.test(file.name) ? 'maybe' : 'no'),
  read,
};
