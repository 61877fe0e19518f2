import { entryOf, type FormatName, type Run } from '../../model/index.js';
import type { Format } from '../format.js';
import type { SourceFile } from './source-file.js';
import { reportFinder } from './report-finder.js';
import {
  isDuring,
  isSameTitle,
  type Outline,
  outlineOf,
  tailOf,
  type TestOutline,
  titleOf,
} from './outline.js';
import { WRITTEN_TOGETHER_MS } from './twins.js';

/** On a trace: `runner` or `library`. A library's has no verdict, so its outcome is a guess. */
export const ORIGIN_ATTRIBUTE = 'testrun.playwright.trace.origin';

/** How long after a Playwright run its slowest reporter may take to write. */
export const REPORTERS_WRITE_MS = 5000;

const ROUNDING_MS = 1.5;
const REPORT_LEVELS = 1;
/** Enough for `test-results/<project>/<test>/trace.zip`. */
const TRACE_LEVELS = 3;

function lastWord({ title }: TestOutline): string {
  return title.slice(title.lastIndexOf(' '));
}

function isSameExecution(copy: TestOutline, original: TestOutline): boolean {
  const [duration = 0] = copy.durations;
  if (copy.isSkipped !== original.isSkipped || !isSameTitle(copy.title, original.title)) return false;
  return copy.isSkipped || original.durations.some((known) => Math.abs(known - duration) <= ROUNDING_MS);
}

/** Whether every test that ran in `copy` ran in `original`, at the same time and for as long. */
function repeatsRun(copy: Outline, original: Outline): boolean {
  const isSameTime =
    copy.period && original.period
      ? isDuring(copy.period.start, original.period)
      : Math.abs(copy.mtimeMs - original.mtimeMs) <= WRITTEN_TOGETHER_MS;
  // To drop a file that alone shows a failure would turn its run green.
  if (!isSameTime || (copy.hasFailed && original.isFaultless)) return false;
  if (copy.tests.length === 0) return original.tests.length === 0;
  const unmatched = new Map<string, Set<TestOutline>>();
  for (const test of original.tests) entryOf(unmatched, lastWord(test), () => new Set()).add(test);
  const take = (test: TestOutline): boolean => {
    const candidates = unmatched.get(lastWord(test)) ?? new Set();
    for (const candidate of candidates)
      if (isSameExecution(test, candidate)) return candidates.delete(candidate);
    return false;
  };
  let matched = 0;
  for (const test of copy.tests) {
    // Some reporters leave out tests that never started.
    if (take(test)) matched++;
    else if (!test.isSkipped) return false;
  }
  return matched > 0;
}

/** The next run writes to the same path, so time decides. The HTML report keeps copies under other names. */
function refersToTrace(report: Outline, { tests: [test] }: Run, file: SourceFile): boolean {
  if (!test) return false;
  const isRunner = test.attributes?.[ORIGIN_ATTRIBUTE] === 'runner';
  const title = test.attributes?.['code.file.path'] === undefined ? undefined : titleOf(test.name);
  const tail = tailOf(file.path);
  return report.traces.some(
    (trace) =>
      isDuring(test.startTime, trace.period) &&
      (trace.tail === tail || (isRunner && (title === undefined || isSameTitle(title, trace.title)))),
  );
}

interface RicherFormat {
  extension: string;
  poorer: readonly FormatName[];
  /** Reads a file of this format, without the detail of its traces. */
  readReport: Format['read'];
}

/** Builds the `isCopy` of a format whose reports stand for poorer files of the same run nearby. */
export function copyDetector({ extension, poorer, readReport }: RicherFormat): NonNullable<Format['isCopy']> {
  const summarise = (run: Run, { mtimeMs }: SourceFile): Outline => outlineOf(run, mtimeMs);
  const reportsNear = reportFinder({ extensions: [extension], readReport, summarise });
  return (run, file, context) => {
    if (!poorer.includes(run.format)) return false;
    const isTrace = run.format === 'playwright-trace';
    let copy: Outline | undefined;
    for (const report of reportsNear(file, isTrace ? TRACE_LEVELS : REPORT_LEVELS, context)) {
      if (isTrace ? refersToTrace(report, run, file) : repeatsRun((copy ??= summarise(run, file)), report))
        return true;
    }
    return false;
  };
}
