import { join } from 'node:path';
import type { Outcome, Test } from '../../model/index.js';
import {
  type Annotation,
  ISSUES_ATTRIBUTE,
  issuesIn,
  ownerIn,
  TAGS_ATTRIBUTE,
} from '../support/annotations.js';
import { attachmentOf } from '../support/attachments.js';
import { explain, withStack } from '../support/messages.js';
import { TITLE_SEPARATOR } from '../support/names.js';
import { failureReason } from '../support/reasons.js';
import { attributesOf, someOf } from '../support/values.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

export const OUTPUTS = ['StdOut', 'StdErr', 'DebugTrace', 'TextMessages'];

/** An outcome that is left out is `Error`, the schema's default. */
const VERDICTS = new Map<string | undefined, [Outcome, reason?: string]>([
  ['Passed', ['passed']],
  ['PassedButRunAborted', ['passed']],
  ['Warning', ['passed']],
  ['Failed', ['failed']],
  ['Timeout', ['failed', 'timeout']],
  ['Error', ['errored', 'error']],
  [undefined, ['errored', 'error']],
  ['NotRunnable', ['errored', 'not_runnable']],
  ['NotExecuted', ['skipped']],
  ['Inconclusive', ['skipped', 'inconclusive']],
  ['Pending', ['skipped', 'not_run']],
  ['Aborted', ['incomplete', 'interrupted']],
  ['Disconnected', ['incomplete', 'interrupted']],
  ['InProgress', ['incomplete', 'interrupted']],
  ['Completed', ['incomplete', 'no_verdict']],
]);
/** MSTest names the test before the error, which would give each test a cause of its own. */
const THROWN_BY = /^(?:Test|Initialization|TestCleanup) method \S+ threw exception[:.]\s*/;
const TIMED_OUT =
  /^Test (?:'.{1,500}' |execution )?(?:timed out|exceeded (?:execution timeout|Timeout value))/;
const FRAMEWORK_FOLDER = /[\\/](net(?:coreapp)?\d[\w.-]*)[\\/](?:[^\\/]+[\\/])?[^\\/]+$/i;

export function below(element: XmlElement | undefined, ...path: string[]): XmlElement[] {
  return path.reduce(
    (found, name) => found.flatMap((each) => childrenNamed(each, name)),
    element ? [element] : [],
  );
}

function textBelow(element: XmlElement, ...path: string[]): string | undefined {
  return below(element, ...path)[0]?.text.trim() || undefined;
}

/** Old files follow the class with its assembly's full name. */
function classOf(definition: XmlElement | undefined): string | undefined {
  return attributeOf(below(definition, 'TestMethod')[0], 'className')?.replace(/, \S+, Version=.*/s, '');
}

/** xUnit puts the class in a test's name, and the others do not. */
export function shortNameOf(result: XmlElement, definition: XmlElement | undefined): string {
  const title = attributeOf(result, 'testName') ?? attributeOf(definition, 'name') ?? 'unnamed test';
  const prefix = `${classOf(definition) ?? ''}.`;
  return title.startsWith(prefix) ? title.slice(prefix.length) : title;
}

export function hasKnownOutcome(result: XmlElement): boolean {
  return VERDICTS.has(attributeOf(result, 'outcome'));
}

function annotationsOf(definition: XmlElement | undefined): Annotation[] {
  const properties = below(definition, 'Properties', 'Property');
  return [
    ...properties.map((each): Annotation => [textBelow(each, 'Key'), textBelow(each, 'Value')]),
    ...below(definition, 'Owners', 'Owner').map((each): Annotation => ['owner', attributeOf(each, 'name')]),
  ];
}

/** A test without its identity and times. `attachments` is the run's folder for them. */
export function readResult(
  result: XmlElement,
  definition: XmlElement | undefined,
  attachments: string,
): Test {
  const [outcome, stated] = VERDICTS.get(attributeOf(result, 'outcome')) ?? ['incomplete'];
  const message = textBelow(result, 'Output', 'ErrorInfo', 'Message')?.replace(THROWN_BY, '');
  const secrets: string[] = [];
  const error = withStack(message, textBelow(result, 'Output', 'ErrorInfo', 'StackTrace'));
  const told = TIMED_OUT.test(message ?? '') ? 'timeout' : failureReason(message);
  const [group, annotations] = [classOf(definition), annotationsOf(definition)];
  const assembly =
    attributeOf(below(definition, 'TestMethod')[0], 'codeBase') ?? attributeOf(definition, 'storage');
  const folder = join(attachments, attributeOf(result, 'relativeResultsDirectory') ?? '');
  const files = below(result, 'ResultFiles', 'ResultFile');
  const output = OUTPUTS.flatMap((name) => textBelow(result, 'Output', name) ?? []);
  const categories = below(definition, 'TestCategory', 'TestCategoryItem');
  return {
    key: '',
    id: '',
    name: [group, shortNameOf(result, definition)].filter(Boolean).join(TITLE_SEPARATOR),
    group,
    outcome,
    flaky: false,
    reason: stated ?? (outcome === 'failed' ? told : undefined),
    explanation: outcome === 'passed' ? undefined : explain([error], secrets),
    platform: FRAMEWORK_FOLDER.exec(assembly ?? '')?.[1]?.toLowerCase(),
    owner: ownerIn(annotations),
    stdout: output.join('\n') || undefined,
    secrets: someOf(secrets),
    artifacts: someOf(files.map((file) => attachmentOf(attributeOf(file, 'path'), folder))),
    attributes: attributesOf({
      [TAGS_ATTRIBUTE]: someOf(categories.map((item) => attributeOf(item, 'TestCategory'))),
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
    }),
  };
}
