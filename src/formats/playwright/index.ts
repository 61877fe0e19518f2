import {
  type Ci,
  keyOf,
  LIMITS,
  ROOT_ATTRIBUTE,
  type Run,
  type Test,
  UnreadableError,
  worstOutcome,
} from '../../model/index.js';
import type { Format, FormatOptions, ReadContext, Reading } from '../format.js';
import { withTraces } from '../playwright-trace/adoption.js';
import { ciOf } from '../support/ci.js';
import { copyDetector } from '../support/copies.js';
import {
  asArray,
  asCount,
  asDuration,
  asObject,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import { explain } from '../support/messages.js';
import { attemptsOf, spanOf } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { TestList } from '../support/test-list.js';
import { asTime, attributesOf, occurrenceCounter, someOf } from '../support/values.js';
import { errorText, readTest, type ReportContext } from './test.js';

const OWN_TEXT = [/^[ \t]*\{\s*"config"\s*:\s*\{/m, /"(configFile|forbidOnly)"/];
const STOPS: [RegExp, string][] = [
  [/Testing stopped early/, 'max_failures'],
  [/Timed out waiting \S+ for the (entire test run|test suite|teardown for test suite)/, 'global_timeout'],
];

/** A report that was redirected from standard output may follow what npm or a plugin printed there. */
function looksLikePlaywright(file: SourceFile): boolean {
  return isMeantAsJson(file) && OWN_TEXT.every((sign) => sign.test(file.head()));
}

function isReport({ config, suites, errors }: JsonObject): boolean {
  const settings = asObject(config);
  if (!settings || suites === undefined) return false;
  return 'forbidOnly' in settings || (Array.isArray(suites) && Array.isArray(errors));
}

function readSuites(
  suites: unknown,
  parents: string[],
  list: TestList,
  report: ReportContext,
  depth = 0,
): void {
  if (depth > LIMITS.nesting) {
    throw new UnreadableError('too_large', `suites nest deeper than the limit of ${LIMITS.nesting}`);
  }
  for (const suite of asObjects(suites)) {
    const title = asText(suite.title);
    // The outermost title is a file's path, which must name the same test on Windows.
    const titles =
      title === undefined ? parents : [...parents, depth > 0 ? title : title.replaceAll('\\', '/')];
    for (const value of asArray(suite.specs)) {
      const spec = { raw: asObject(value) ?? {}, parents: titles };
      for (const test of Array.isArray(spec.raw.tests) ? spec.raw.tests : [undefined]) {
        list.add(test, (raw, fault) => readTest(raw, spec, report, fault));
      }
    }
    readSuites(suite.suites, titles, list, report, depth + 1);
  }
}

function readCi(metadata: JsonObject | undefined, options: FormatOptions): Ci | undefined {
  const [ci, git] = [asObject(metadata?.ci), asObject(metadata?.gitCommit)];
  const jobUrl = asText(ci?.buildHref);
  const isRequest = asText(ci?.prHref) !== undefined;
  // GitHub checks out a merge commit, whose subject names the pull request's head.
  const head = /^Merge ([\da-f]{40,64}) into [\da-f]{40,64}$/.exec(asText(git?.subject) ?? '')?.[1];
  return ciOf(
    {
      jobUrl,
      pipelineId: /\/actions\/runs\/(\d+)/.exec(jobUrl ?? '')?.[1],
      repositoryUrl: /^(.+?)(?:\/-)?\/commit\/\w+$/.exec(asText(ci?.commitHref) ?? '')?.[1],
      branch: asText(ci?.branch) ?? asText(git?.branch),
      commit: head ?? asText(ci?.commitHash) ?? asText(git?.hash),
      onDefaultBranch: isRequest ? false : undefined,
    },
    options,
  );
}

function firstStartIn(list: unknown): number | undefined {
  let start: number | undefined;
  for (const { startTime, specs, suites, tests, results } of asObjects(list)) {
    start ??= asTime(startTime) ?? firstStartIn(results ?? tests ?? specs) ?? firstStartIn(suites);
  }
  return start;
}

/** Between two tests, Ctrl-C leaves no mark but tests that never began, with no failure to hold them back. */
function wasInterrupted(tests: readonly Test[], errors: readonly string[]): boolean {
  if (tests.some(({ reason }) => reason === 'interrupted')) return true;
  return (
    errors.length === 0 &&
    worstOutcome(tests.map(({ outcome }) => outcome)) === 'passed' &&
    tests.some(({ reason, startTime }) => reason === 'not_run' && startTime === undefined)
  );
}

/** Errors outside any test either stopped the run or, as a file that did not load does, failed it. */
function endingOf(errors: string[], list: TestList): Pick<Run, 'outcome' | 'stoppedEarly'> {
  const stops = errors.map((error) => STOPS.find(([pattern]) => pattern.test(error))?.[1]);
  const stoppedEarly =
    stops.find(Boolean) ?? (wasInterrupted(list.tests, errors) ? 'interrupted' : undefined);
  if (stops.includes(undefined)) return { outcome: 'failed', stoppedEarly };
  return { outcome: stoppedEarly !== undefined || list.lostSome ? 'incomplete' : undefined, stoppedEarly };
}

function readReport(file: SourceFile, { options }: ReadContext): Reading | undefined {
  const document = asObject(file.jsonIf(looksLikePlaywright));
  if (!document || !isReport(document)) return undefined;
  if (!Array.isArray(document.suites)) throw new UnreadableError('invalid', '"suites" is not a list');
  const [config, stats] = [asObject(document.config), asObject(document.stats)];
  const startTime = asTime(stats?.startTime);
  const list = new TestList(file.path);
  const runKey = startTime ?? firstStartIn(document.suites) ?? keyOf(file.path, file.mtimeMs);
  readSuites(document.suites, [], list, {
    directory: file.directory,
    runKey,
    occurrenceOf: occurrenceCounter(),
  });
  const shard = asObject(config?.shard);
  const errors = asArray(document.errors).map((error) => errorText(error) ?? 'An error outside any test.');
  const secrets: string[] = [];
  const run: Run = {
    format: 'playwright',
    key: keyOf('playwright', runKey, asCount(shard?.current), list.tests[0]?.key),
    shard: shard && { name: asText(shard.current), total: asCount(shard.total) || undefined },
    completion: 'complete',
    ...endingOf(errors, list),
    explanation: explain(errors, secrets),
    secrets: someOf(secrets),
    // Reports from before 1.39 have no `stats`.
    ...(startTime === undefined
      ? spanOf(list.tests.flatMap(attemptsOf))
      : { startTime, durationMs: asDuration(stats?.duration) }),
    ci: readCi(asObject(config?.metadata), options),
    attributes: attributesOf({
      'testrun.runner.name': 'playwright',
      'testrun.runner.version': asText(config?.version),
      [ROOT_ATTRIBUTE]: asText(config?.rootDir),
    }),
    tests: list.tests,
  };
  return { runs: [run], problems: list.problems };
}

export const playwright: Format = {
  name: 'playwright',
  timeoutMs: 30 * 60_000,
  recognise: (file) => recogniseJson(file, looksLikePlaywright),
  read: withTraces(readReport),
  isCopy: copyDetector({
    extension: '.json',
    poorer: ['junit', 'ctrf', 'playwright-trace'],
    readReport,
  }),
};
