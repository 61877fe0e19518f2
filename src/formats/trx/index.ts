import { type Group, isFailure, keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Format, Reading, Recognition } from '../format.js';
import { copyDetector } from '../support/copies.js';
import { Losses } from '../support/losses.js';
import { explain } from '../support/messages.js';
import type { SourceFile } from '../support/source-file.js';
import { someOf } from '../support/values.js';
import { attributeOf, readXml, rootNameOf, type XmlElement } from '../support/xml.js';
import { below, OUTPUTS } from './result.js';
import { junitFormsOf, testsOf } from './tests.js';
import { periodOf } from './times.js';

const OWN_NAME = /\.trx$/i;
/** Other tools have a root of the same name. */
const OWN_TEXT = /VisualStudio\/TeamTest|<UnitTestResult\b/;
const ABORTED = /test run was (?:aborted|canceled)/i;
const UNFINISHED_OUTCOMES = ['Aborted', 'Timeout', 'Disconnected', 'InProgress', 'PassedButRunAborted'];
/** Time for the files of a solution's other projects to join the run. */
const RUN_TIMEOUT_MS = 3000;

function recognise(file: SourceFile): Recognition {
  if (file.syntax() !== 'xml' || !(OWN_NAME.test(file.name) || OWN_TEXT.test(file.head()))) return 'no';
  // A file may end before its root element.
  return (rootNameOf(file) ?? 'TestRun') === 'TestRun' ? 'yes' : 'no';
}

function rootOf(file: SourceFile): XmlElement | undefined {
  return recognise(file) === 'yes' ? readXml(file, { logs: OUTPUTS }) : undefined;
}

/** When the test host crashes, the results so far may all be passes. */
function endingOf(root: XmlElement, tests: Test[]): Partial<Run> {
  const [summary] = below(root, 'ResultSummary');
  const stated = attributeOf(summary, 'outcome') ?? '';
  const errors = below(summary, 'RunInfos', 'RunInfo')
    .filter((info) => attributeOf(info, 'outcome') === 'Error')
    .flatMap((info) => below(info, 'Text').map(({ text }) => text));
  const abort = errors.find((text) => ABORTED.test(text));
  const isCutShort = abort !== undefined || UNFINISHED_OUTCOMES.includes(stated);
  const hidesFailure =
    ['Failed', 'Error'].includes(stated) && !tests.some(({ outcome }) => isFailure(outcome));
  if (!isCutShort && !hidesFailure) return {};
  const secrets: string[] = [];
  const explanation =
    explain(isCutShort ? [abort] : errors, secrets) ?? `The summary's outcome is ${stated}.`;
  return {
    outcome: isCutShort ? 'incomplete' : 'failed',
    stoppedEarly: isCutShort ? 'interrupted' : undefined,
    explanation,
    secrets: someOf(secrets),
  };
}

function groupsOf(tests: Test[]): Group[] | undefined {
  const groups = new Map<string, Group>();
  for (const { group: name, key } of tests) {
    if (name !== undefined && !groups.has(name)) groups.set(name, { key: keyOf('suite', key), name });
  }
  return someOf([...groups.values()]);
}

function runOf(root: XmlElement, tests: Test[]): Run {
  return {
    format: 'trx',
    key: keyOf('trx', attributeOf(root, 'id'), tests[0]?.key),
    completion: 'complete',
    ...periodOf(below(root, 'Times')[0], 'start', 'finish'),
    tests,
  };
}

function read(file: SourceFile): Reading | undefined {
  const root = rootOf(file);
  if (!root) return undefined;
  if (!root.children.some(({ name }) => name === 'Results' || name === 'ResultSummary'))
    throw new UnreadableError('invalid', 'it has neither Results nor a ResultSummary');
  const [losses, id] = [new Losses(file.path), attributeOf(root, 'id')];
  const tests = testsOf(root, file.directory, id ?? keyOf(file.path, file.mtimeMs), losses);
  // The run's own name is that of a user and a machine.
  const run: Run = {
    ...runOf(root, tests),
    id,
    batch: keyOf(file.directory),
    timeoutMs: RUN_TIMEOUT_MS,
    ...endingOf(root, tests),
    groups: groupsOf(tests),
  };
  return { runs: [run], problems: losses.problems() };
}

function readAsJunit(file: SourceFile): Reading | undefined {
  const root = rootOf(file);
  return root && { runs: [{ ...runOf(root, junitFormsOf(root)), ...endingOf(root, []) }] };
}

const detectors = ['.trx', '.xml'].map((extension) =>
  copyDetector({ extension, poorer: ['junit'], readReport: readAsJunit }),
);

export const trx: Format = {
  name: 'trx',
  timeoutMs: RUN_TIMEOUT_MS,
  recognise,
  read,
  isCopy: (...copy) => detectors.some((isCopy) => isCopy(...copy)),
};
