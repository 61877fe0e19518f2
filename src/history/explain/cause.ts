import type { Cause } from '../../ledger/index.js';
import { flattenTest, type FormatName, keyOf, type Test, type TreeNode } from '../../model/index.js';
import { type DetailedError, detailedErrorOf, isPlaceholder } from './deciding-error.js';
import { type ErrorText, readErrorText } from './error-text.js';
import type { Frame } from './frames.js';
import { maskIds, maskVarying, oneLine } from './mask.js';
import { serverErrorBefore } from './server-error.js';

/** Raise it with any change that gives a known failure another signature. */
export const CAUSE_VERSION = 1;

interface Signature {
  parts: (string | undefined)[];
  message: string;
  /** It tells of a wrong value, and not of where that came from. */
  isMismatch?: boolean;
}

const ID_LENGTH = 12;
const MESSAGE_LENGTH = 200;

const LOCATOR =
  /^(?:Locator: +|waiting for (?:selector (?=")|(?=(?:locator|frameLocator|getBy\w+)\()))(.+?)(?: to be \w+)?$/;
const OBSTACLE = /element is (?:not \w+|outside of the viewport)|intercepts pointer events/;
const LOGGED_REQUEST = /^(?:[→←] |navigating to |waiting for navigation to )/;
/** Names what did not answer, which is the same fault whichever code asked. */
const REQUEST =
  /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) (?:request (?:for|to) )?["']?(?:https?:\/)?\/|\b(?:for url:?|net::ERR_\w+ at|request to) ["']?https?:\/\/|\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN) \S|"selector":|: By\.\w+: /;
const COMPARISON = /assert|\bexpect|\bshould\b|comparison|not satisfied|not equal|\bwant\b| != /i;
/** Robot Framework gives this one error to every test of a suite. */
const SUITE_FIXTURE = /^Parent suite (?:setup|teardown) failed:/;
/** Faults that any code can have, in words that do not say which code. */
const COMMONPLACE =
  /^(?:[\w.]*\.)?(?:TypeError|NullPointerException|NullReferenceException|KeyError|IndexError|AttributeError)\b|^[\w.$]+:?$|\btime(?:d ?)?out\b|^exited with|^The check \S+ failed/i;
const NUMBERED_STEP = /^(?:step|turn)? ?#?\d*$/i;

/** The first line, and what was compared or went wrong beneath it. */
function summaryOf({ lines, rootCause }: ErrorText, target: string[] = []): string {
  const [first = '', ...rest] = lines;
  const values = rest.filter((line) =>
    /^(?:expected|received|actual|but was|left|right)\b[\w ]*:/i.test(line),
  );
  const details =
    values.length > 0 ? values : first.endsWith(':') || first.length < 16 ? rest.slice(0, 2) : [];
  const headline = first.replace(/^Error: | \/\/ [\w. ]+ equality$/g, '');
  return [headline, ...target, ...details, rootCause && `caused by ${rootCause}`].filter(Boolean).join(' · ');
}

function locatorSignature(error: ErrorText): Signature | undefined {
  const { lines, callLog } = error;
  const locator = [...lines, ...callLog].map((line) => LOCATOR.exec(line)?.[1]).find(Boolean);
  if (locator === undefined) return undefined;
  const text = lines.join('\n');
  const wasFound = callLog.some((line) => line.includes('resolved to'));
  const hasWaitedOut = /timeout (?:of )?\d+ms exceeded/i.test(text) && !text.includes('expect(');
  // One renamed button fails a click, a check or the test's own timeout, whichever meets it first.
  if (text.includes('element(s) not found') || (hasWaitedOut && !wasFound))
    return { parts: ['missing', maskIds(locator)], message: `Element not found: ${locator}` };
  const obstacle = callLog.map((line) => OBSTACLE.exec(line)?.[0]).findLast(Boolean);
  if (hasWaitedOut && obstacle)
    return { parts: [obstacle, maskIds(locator)], message: `Timed out on ${locator}: ${obstacle}` };
  // The elements that an ambiguous locator matched are the page's data.
  const told = text.includes('strict mode violation') ? ['ambiguous'] : lines.map(maskVarying);
  return {
    parts: [...told, maskIds(locator)],
    message: summaryOf(error, lines[0]?.includes(locator) ? [] : [locator]),
    isMismatch: !text.includes('strict mode violation') && COMPARISON.test(text),
  };
}

/** Whether the error arose in the test's own body, and not in code that tests share. */
function isInBody([top, ...callers]: Frame[]): boolean {
  const isTest = top?.name === undefined || top.name.startsWith('test_');
  return isTest && callers.every(({ file }) => file === top?.file);
}

/** A step's name places a failure, unless it is a mere number, which every test has. */
function stepLocationOf(step: string, test: Test): string {
  return NUMBERED_STEP.test(step) ? `${test.id} ${step}` : maskIds(step);
}

function errorSignature(finding: DetailedError, test: Test): Signature | undefined {
  const error = readErrorText(finding.message ?? '');
  const { lines, rootCause, callLog, frames } = error;
  if (lines.length === 0) return undefined;
  const located = locatorSignature(error);
  if (located) return located;

  const logged = [...new Set(callLog.filter((line) => LOGGED_REQUEST.test(line)))].slice(0, 6);
  const told = [...lines, rootCause ?? '', ...logged];
  const parts = told.map(maskVarying);
  const message = summaryOf(error, logged);
  if (logged.length > 0 || told.some((line) => REQUEST.test(line))) return { parts, message };

  const [top] = frames;
  const isMismatch = lines.some((line) => COMPARISON.test(line));
  const isCommonplace = COMMONPLACE.test(lines[0] ?? '') || isMismatch;
  const isOwn = (isCommonplace && isInBody(frames)) || finding.reason === 'unexpected_pass';
  // The cases of a parametrised test share one body.
  if (isOwn && !SUITE_FIXTURE.test(lines[0] ?? ''))
    parts.push(top && test.name.endsWith(']') ? test.name.replace(/(?<=\w)\[.*/, '') : test.id);
  if (top) {
    const place =
      top.name === undefined ? top.file : `${top.name.slice(top.name.lastIndexOf('.') + 1)} in ${top.file}`;
    return {
      parts: [...parts, top.file, top.name],
      message: `${oneLine(message, 150)} (${place})`,
      isMismatch,
    };
  }
  const { step = '', reason, subject = '' } = finding;
  return {
    parts: [...parts, reason, NUMBERED_STEP.test(step) ? '' : maskIds(step), maskIds(subject)],
    message,
    isMismatch,
  };
}

function signatureOf(finding: DetailedError, test: Test, format: FormatName): Signature | undefined {
  const { step, reason } = finding;
  const message = isPlaceholder(finding.message ?? '') ? undefined : finding.message;
  // A model words one failure differently each time.
  if (
    (format === 'testpilot' || finding.isVerdict) &&
    step !== undefined &&
    (message ?? reason) !== undefined
  ) {
    const category = reason?.replaceAll('_', ' ');
    return {
      parts: ['step', stepLocationOf(step, test), reason],
      message: [step, category, message].filter(Boolean).join(': '),
    };
  }
  if (message === undefined) return undefined;
  if (test.clip && test.clip.verdict !== 'error' && reason !== undefined)
    return {
      parts: ['clip', test.clip.scenario, reason],
      message: `${test.clip.scenario}: ${reason.replaceAll('_', '-')}`,
    };
  // Two wrong answers to different questions are two faults, however alike the grader's words.
  if ((format === 'promptfoo' || format === 'inspect') && test.outcome === 'failed')
    return { parts: ['answer', test.id, reason], message };
  return errorSignature(finding, test);
}

/** One check meets the same wrong text whichever endpoint broke, so the request that failed tells the causes apart. */
function withServerError(signature: Signature, serverError: string | undefined): Signature {
  if (serverError === undefined) return signature;
  return {
    parts: [...signature.parts, maskVarying(serverError)],
    message: `${oneLine(serverError, 80)}, then ${signature.message}`,
  };
}

/** What a failure has in common with others of the same origin. `undefined` where it says nothing of why. */
export function causeOf(
  test: Test,
  format: FormatName,
  nodes: readonly TreeNode[] = flattenTest(test),
): Cause | undefined {
  const finding = detailedErrorOf(test, nodes);
  const signature = finding && signatureOf(finding, test, format);
  if (!signature) return undefined;
  const serverError = signature.isMismatch ? serverErrorBefore(test, nodes, finding.span) : undefined;
  const { parts, message } = withServerError(signature, serverError);
  return {
    id: keyOf('cause', CAUSE_VERSION, ...parts).slice(0, ID_LENGTH),
    message: oneLine(message, MESSAGE_LENGTH),
  };
}
