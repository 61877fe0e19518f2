import type { Attempt, Outcome, Test } from '../../model/index.js';
import { issuesIn, ISSUES_ATTRIBUTE, ownerIn } from '../support/annotations.js';
import { attachmentOf } from '../support/attachments.js';
import { asCount } from '../support/json.js';
import { explain, withStack } from '../support/messages.js';
import { SCRIPT_FILE, TITLE_SEPARATOR } from '../support/names.js';
import { failureReason, isErrorType } from '../support/reasons.js';
import { attributesOf, someOf } from '../support/values.js';
import type { Writer } from './dialect.js';
import { annotationsOf } from './properties.js';
import type { Times } from './times.js';
import { faultsOf, isMarkedFlaky, type Verdict } from './verdict.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

export interface FileContext {
  writer: Writer;
  times: Times;
  directory: string;
}

/** A test before it has its identity, with its attempts in the order in which they ran. */
export interface Case {
  test: Test;
  attempts: Attempt[];
}

export const OUTPUTS = ['system-out', 'system-err'];
export const ATTACHMENT = /^[ \t]*\[\[ATTACHMENT\|(.+?)\]\][ \t]*$/gm;
/** Of pytest's report, the error and its place. The rest is source code and the values of arguments. */
const PYTEST_LINE = /^(?:E {3}.*|(?<place>\S+:\d+: .*)|(?:[ >] {3})?(?:async )?def (?<name>\w+)\(.*)$/gm;
const LOAD_FAILURE = /^collection failure|Test suite failed to run|\[(build|setup) failed\]/;

/** The place of a helper or fixture gets its name, which pytest's long form gives only in the source above it. */
function pytestErrorOf(body: string): string {
  const lines: string[] = [];
  let name: string | undefined;
  for (const { 0: line, groups } of body.matchAll(PYTEST_LINE)) {
    if (groups?.name !== undefined) name ??= groups.name;
    else if (groups?.place === undefined) lines.push(line);
    else {
      const isShared = name !== undefined && !name.startsWith('test') && !line.includes(': in ');
      lines.push(isShared ? `${line.trimEnd()} in ${name ?? ''}` : line);
      name = undefined;
    }
  }
  return lines.join('\n');
}

function textOf(element: XmlElement): string | undefined {
  const body = (childrenNamed(element, 'stackTrace')[0] ?? element).text.trim();
  const stack = /^E {3}/m.test(body) ? pytestErrorOf(body) : body;
  const text = withStack(attributeOf(element, 'message'), stack);
  const type = attributeOf(element, 'type') ?? '';
  // Causes are told apart by the type, which some writers give only in the attribute.
  if (!isErrorType(type) || text?.includes(type.split(/[.:\\]/).at(-1) ?? '')) return text;
  return text ? `${type}: ${text}` : type;
}

export function explanationOf(elements: XmlElement[], secrets: string[]): string | undefined {
  return elements.length > 0 ? explain(elements.map(textOf), secrets) : undefined;
}

function outputOf(element: XmlElement): string {
  return childrenNamed(element, ...OUTPUTS)
    .map(({ text }) => text)
    .join('\n');
}

function attemptOf(
  element: XmlElement,
  outcome: Outcome,
  explanation: string | undefined,
  file: FileContext,
): Attempt {
  const paths = element.children.length > 0 ? [...outputOf(element).matchAll(ATTACHMENT)] : [];
  return {
    outcome,
    startTime: file.times.start(element),
    durationMs: file.times.duration(element),
    explanation,
    artifacts: someOf(paths.map(([, path]) => attachmentOf(path, file.directory))),
  };
}

/** Class and name, without saying twice what writers such as Jest and Mocha put in both. */
function nameOf(element: XmlElement, writer: Writer): string {
  const [owner, title] = [attributeOf(element, 'classname'), attributeOf(element, 'name')];
  if (owner === undefined || title === undefined) return title ?? owner ?? 'unnamed test';
  if (writer === 'playwright') return owner.replaceAll('\\', '/') + TITLE_SEPARATOR + title;
  if (title === owner || title.endsWith(` ${owner}`)) return title;
  if (title.startsWith(owner) && /^[\s.:]/.test(title.slice(owner.length))) return title;
  return writer === 'mocha' && owner.endsWith(` ${title}`) ? owner : owner + TITLE_SEPARATOR + title;
}

function reasonOf(element: XmlElement, { outcome, reason }: Verdict, explanation = ''): string | undefined {
  if (reason !== undefined || (outcome !== 'failed' && outcome !== 'errored')) return reason;
  const { name = '', classname } = element.attributes;
  // Vitest stands a case named after the file in for a file that did not load.
  const isWholeFile = name === classname && SCRIPT_FILE.test(name);
  if (isWholeFile || [name, explanation.slice(0, 300)].some((text) => LOAD_FAILURE.test(text)))
    return 'load_error';
  const [fault] = faultsOf(element);
  const message = attributeOf(fault, 'message');
  if (message?.startsWith('[XPASS(strict)]')) return 'unexpected_pass';
  const told = failureReason(attributeOf(fault, 'type'), message, explanation);
  return told ?? (fault?.name === 'error' ? 'error' : undefined);
}

export function readCase(element: XmlElement, verdict: Verdict, file: FileContext): Case {
  const { outcome } = verdict;
  const secrets: string[] = [];
  const retries = (...names: string[]): Attempt[] =>
    childrenNamed(element, ...names).map((retry) =>
      attemptOf(
        retry,
        /error$/i.test(retry.name) ? 'errored' : 'failed',
        explanationOf([retry], secrets),
        file,
      ),
    );
  const [before, after] = [retries('flakyFailure', 'flakyError'), retries('rerunFailure', 'rerunError')];
  // A case that passed keeps the failures of its earlier tries, where it is marked as flaky.
  if (outcome === 'passed') before.push(...retries('failure', 'error'));
  const others = [...before, ...after];
  const isExcused = outcome === 'skipped' && faultsOf(element).length === 0;
  const causes =
    outcome === 'passed' ? [] : isExcused ? childrenNamed(element, 'skipped') : faultsOf(element);
  const explanation = explanationOf(causes, secrets);
  const { startTime, durationMs, artifacts } = attemptOf(element, outcome, explanation, file);
  const annotations = annotationsOf(element);
  const test: Test = {
    key: '',
    id: '',
    name: nameOf(element, file.writer),
    outcome,
    startTime,
    durationMs,
    explanation,
    artifacts,
    flaky: outcome === 'passed' && (others.length > 0 || isMarkedFlaky(element)),
    reason: reasonOf(element, verdict, explanation),
    owner: ownerIn(annotations),
    attempts: others.length > 0 ? others.length + 1 : undefined,
    otherAttempts: someOf(others),
    stdout: outputOf(element).replace(ATTACHMENT, '').trim() || undefined,
    secrets: someOf(secrets),
    attributes: attributesOf({
      'code.file.path': attributeOf(element, 'file'),
      'code.line.number': asCount(attributeOf(element, 'line')),
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
    }),
  };
  return { test, attempts: [...before, test, ...after] };
}

/** The cases of a suite. pytest's second entry for a failed test, for its teardown, is folded into the first. */
export function casesOf(suite: XmlElement): XmlElement[] {
  const cases: XmlElement[] = [];
  for (const element of childrenNamed(suite, 'testcase')) {
    const previous = cases.at(-1);
    const isTeardown =
      previous !== undefined &&
      ['name', 'classname'].every((name) => previous.attributes[name] === element.attributes[name]) &&
      childrenNamed(previous, 'failure').length > 0 &&
      childrenNamed(element, 'error')[0]?.attributes.message?.startsWith('failed on teardown');
    if (isTeardown)
      cases.splice(-1, 1, { ...previous, children: [...previous.children, ...element.children] });
    else cases.push(element);
  }
  return cases;
}
