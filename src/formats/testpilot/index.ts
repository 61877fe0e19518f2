import { join } from 'node:path';
import { keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Format, ReadContext, Reading } from '../format.js';
import { asArray, asText, type JsonObject } from '../support/json.js';
import type { SourceFile } from '../support/source-file.js';
import { recogniseJson } from '../support/meant-as-json.js';
import { TITLE_SEPARATOR } from '../support/names.js';
import { TestList } from '../support/test-list.js';
import { someOf } from '../support/values.js';
import {
  AGGREGATE_NAME,
  isReport,
  isTest,
  looksLikeTestPilot,
  outputFolderOf,
  RESULTS_FOLDER,
} from './recognise.js';
import { isPending, readTest, type ReportContext } from './test.js';
import { camelCased, Faults } from './values.js';

function readTests(rawTests: unknown[], file: SourceFile, report: ReportContext): [TestList, Set<Test>] {
  const list = new TestList(file.path);
  const pending = new Set<Test>();
  for (const value of rawTests) {
    list.add(camelCased(value), (raw, fault) => {
      const faults = new Faults();
      try {
        const test = readTest(raw, report, faults);
        if (isPending(raw)) pending.add(test);
        return test;
      } finally {
        for (const cause of new Set(faults.fields)) fault(cause);
      }
    });
  }
  return [list, pending];
}

function readDocument(
  header: JsonObject | undefined,
  rawTests: unknown[],
  file: SourceFile,
  context: ReadContext,
): Reading {
  const place = outputFolderOf(file);
  const faults = new Faults();
  const id = place?.reportId ?? asText(header?.id);
  const startTime = faults.time(header?.startTime, 'startTime');
  const durationMs = faults.duration(header?.duration, 'duration');
  const reportId = id ?? (startTime === undefined ? keyOf(file.path, file.mtimeMs) : keyOf(startTime));
  const [list, pending] = readTests(rawTests, file, {
    reportId,
    outDirectory: place?.outDirectory ?? file.directory,
    options: context.options,
  });
  const { problems, lostSome } = list;
  const [tests, pendingTests] = [list.tests.filter((test) => !pending.has(test)), [...pending]];
  const isAggregate = header !== undefined && !place;
  const run: Run = {
    format: 'testpilot',
    key: keyOf('testpilot', reportId),
    id,
    name: asText(header?.title),
    completion: place || pendingTests.length > 0 ? 'partial' : 'complete',
    // A test on its own, outside the output folder, does not say which run it is from.
    batch: header || place ? undefined : keyOf(file.directory),
    outcome: isAggregate && lostSome ? 'incomplete' : undefined,
    startTime: isAggregate ? startTime : undefined,
    durationMs: isAggregate ? durationMs : undefined,
    secrets: someOf([asText(header?.token)]),
    tests,
    pendingTests: someOf(pendingTests),
  };
  for (const message of faults.fields) problems.push({ path: file.path, reason: 'invalid', message });
  return { runs: lostSome && tests.length + pendingTests.length === 0 ? [] : [run], problems };
}

function read(file: SourceFile, context: ReadContext): Reading | undefined {
  const document = camelCased(file.jsonIf(looksLikeTestPilot));
  if (document && isReport(document)) {
    if (!Array.isArray(document.tests ?? [])) throw new UnreadableError('invalid', '"tests" is not a list');
    return readDocument(document, asArray(document.tests), file, context);
  }
  if (isTest(document) || outputFolderOf(file)) return readDocument(undefined, [document], file, context);
  return undefined;
}

function titlesIn(file: SourceFile | undefined): Set<string | undefined> {
  const report = camelCased(file?.jsonIf(() => false));
  const tests = report && isReport(report) ? asArray(report.tests).map(camelCased) : [];
  return new Set(tests.flatMap((test) => [asText(test?.title), asText(test?.id), asText(test?.testCaseId)]));
}

function withoutClass({ name }: Test): string {
  return name.split(TITLE_SEPARATOR).slice(1).join(TITLE_SEPARATOR) || name;
}

/** TestPilot writes its tests again as JUnit. In a folder that is not its own, only the titles can tell. */
function isCopy(run: Run, file: SourceFile, { folder }: ReadContext): boolean {
  // A failure with no test in it, as when another tool's suite did not load, is in no TestPilot report.
  if (run.format !== 'junit' || (run.tests.length === 0 && run.outcome !== undefined)) return false;
  const entries = folder.list(file.directory);
  if (entries.some(({ name, isDirectory }) => isDirectory && name === RESULTS_FOLDER)) return true;
  const sameStem = file.name.replace(/\.\w+$/, '.json');
  return entries
    .filter(({ name }) => name === sameStem || AGGREGATE_NAME.test(name))
    .some(({ name }) => {
      const titles = titlesIn(folder.file(join(file.directory, name)));
      return (
        titles.size > 0 && run.tests.every((test) => titles.has(test.name) || titles.has(withoutClass(test)))
      );
    });
}

export const testpilot: Format = {
  name: 'testpilot',
  timeoutMs: 30 * 60_000,
  recognise: (file) => recogniseJson(file, looksLikeTestPilot),
  read,
  isCopy,
};
