import { type Ci, isFailure, keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Format, FormatOptions, ReadContext, Reading } from '../format.js';
import { withTraces } from '../playwright-trace/adoption.js';
import { ciOf } from '../support/ci.js';
import { copyDetector, REPORTERS_WRITE_MS } from '../support/copies.js';
import { asCount, asDuration, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import { periodOfRun } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { TestList } from '../support/test-list.js';
import { attributesOf, occurrenceCounter } from '../support/values.js';
import { readTest } from './test.js';
import { asCtrfTime, usualUnitOf } from './times.js';

const OWN_TEXT = /"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"tool"\s*:/;

function looksLikeCtrf(file: SourceFile): boolean {
  return file.name === 'ctrf-report.json' || (isMeantAsJson(file) && OWN_TEXT.test(file.head()));
}

function readCi(environment: JsonObject | undefined, options: FormatOptions): Ci | undefined {
  return ciOf(
    {
      pipelineName: asText(environment?.buildName),
      pipelineId: asText(environment?.buildId) ?? asText(environment?.buildNumber),
      jobUrl: asText(environment?.buildUrl),
      repositoryUrl: asText(environment?.repositoryUrl),
      branch: asText(environment?.branchName),
      commit: asText(environment?.commit),
    },
    options,
  );
}

/** Some summaries count the failed attempts of tests that passed in the end. */
function countsUnseenFailure(failed: number, tests: readonly Test[]): boolean {
  const retries = tests.reduce(
    (sum, { attempts = 1, flaky }) => sum + Math.max(attempts - 1, Number(flaky)),
    0,
  );
  return failed > retries && !tests.some(({ outcome }) => isFailure(outcome));
}

function readReport(file: SourceFile, { options }: ReadContext): Reading | undefined {
  const document = asObject(file.jsonIf(looksLikeCtrf));
  const results = asObject(document?.results);
  const [tool, summary, environment] = [results?.tool, results?.summary, results?.environment].map(asObject);
  if (document?.reportFormat !== 'CTRF' && !(tool && (summary || Array.isArray(results?.tests))))
    return undefined;
  if (!Array.isArray(results?.tests)) throw new UnreadableError('invalid', '"results.tests" is not a list');
  const [reportId, runId, shard] = [document?.reportId, document?.runId, environment?.shardId].map(asText);
  const startTime = asCtrfTime(summary?.start);
  const report = {
    directory: file.directory,
    isPlaywright: asText(tool?.name)?.toLowerCase() === 'playwright',
    runKey: startTime ?? reportId ?? asText(document?.timestamp) ?? keyOf(file.path, file.mtimeMs),
    occurrenceOf: occurrenceCounter(),
    unit: usualUnitOf(asObjects(results.tests)),
  };
  const list = new TestList(file.path);
  for (const test of results.tests) list.add(test, (raw, fault) => readTest(raw, report, fault));
  // Playwright's reporter counts expected failures, which it lists as passes.
  const isHeeded = results.tests.length === 0 || !(report.isPlaywright || list.lostSome);
  const hidesFailure = isHeeded && countsUnseenFailure(asCount(summary?.failed) ?? 0, list.tests);
  const run: Run = {
    format: 'ctrf',
    key: keyOf('ctrf', report.runKey, shard, list.tests[0]?.key),
    id: runId ?? reportId,
    name: asText(environment?.reportName),
    runId,
    shard: shard === undefined ? undefined : { name: shard },
    completion: 'complete',
    outcome: hidesFailure ? 'failed' : list.lostSome ? 'incomplete' : undefined,
    explanation: hidesFailure ? 'The summary counts a failure that no test shows.' : undefined,
    startTime,
    durationMs:
      asDuration((asCtrfTime(summary?.stop) ?? NaN) - (startTime ?? NaN)) ?? asDuration(summary?.duration),
    ci: readCi(environment, options),
    attributes: attributesOf({
      'testrun.runner.name': asText(tool?.name),
      'testrun.runner.version': asText(tool?.version),
    }),
    tests: list.tests,
  };
  const end = report.isPlaywright ? (periodOfRun(run)?.end ?? file.mtimeMs) : undefined;
  return {
    runs: [run],
    problems: list.problems,
    holdUntil: end === undefined ? 0 : end + REPORTERS_WRITE_MS,
  };
}

export const ctrf: Format = {
  name: 'ctrf',
  timeoutMs: 10 * 60_000,
  recognise: (file) => recogniseJson(file, looksLikeCtrf),
  read: withTraces(readReport),
  isCopy: copyDetector({
    extension: '.json',
    poorer: ['junit', 'playwright-trace'],
    readReport,
  }),
};
