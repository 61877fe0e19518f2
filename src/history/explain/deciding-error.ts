import {
  failsTest,
  flattenTest,
  isOverruled,
  type Step,
  type Test,
  type TreeNode,
  worstOutcome,
} from '../../model/index.js';
import { decidingAttemptOf, isHook, isWrong, type Part, wentWrong } from './attempt.js';

export interface DecidingError {
  /** The index in `flattenTest` of the step where it went wrong, or 0. */
  span: number;
  step?: string;
  reason?: string;
  message?: string;
}

export interface DetailedError extends DecidingError {
  /** The action or check that failed. */
  subject?: string;
  /** The message is a judge's prose. */
  isVerdict?: boolean;
}

type Account = Omit<DetailedError, 'span' | 'step'>;

const PLACEHOLDER =
  /^(?:(?:error|assertionerror): )?(?:(?:(?:the|a|one or more) )?(?:(?:test|test ?case|step|assertion|check|call|scenario)s? )?(?:has )?(?:fail(?:ed|ure)?|error(?:ed)?)|(?:an )?unknown(?: error| failure)?|an error occurred|no (?:error |failure )?message(?: provided)?|undefined|null|none|n\/a|\[object object\]|\[redacted\]|scored \S+ by \S+|)[.!:-]*$/i;
/** Enough of an error to find it again in its test's message. */
const QUOTE_LENGTH = 300;
/** So many steps may pass after a failure as tidying up. More show that the test went on. */
const CLEANUP_STEPS = 2;

/** Whether a message says only that the test failed. */
export function isPlaceholder(message: string): boolean {
  return PLACEHOLDER.test(message.trim());
}

function telling(message: string | undefined): string | undefined {
  return message === undefined || isPlaceholder(message) ? undefined : message;
}

function failedCheckOf({ checks, explanation }: Step | Test): Account | undefined {
  const failed = checks?.filter(failsTest) ?? [];
  const check = failed.find(({ priority }) => priority === 'critical') ?? failed[0];
  if (!check) return undefined;
  const subject = check.name === undefined ? check.type : `${check.name} (${check.type})`;
  const fate = check.unplaced ? 'points at a turn that is gone' : 'failed';
  return {
    reason: check.unplaced ? 'unplaced_check' : 'check_failed',
    message: check.explanation ?? telling(explanation) ?? `The check ${subject} ${fate}.`,
    subject,
  };
}

/** A judge's verdict or a failed check, from which no later step recovers. */
function rulingOf(step: Step): Account | undefined {
  if (step.judge?.verdict !== 'failed') return failedCheckOf(step);
  const reason = isOverruled(step) ? 'claim_overruled' : 'judge_failed';
  return { reason, message: step.judge.explanation, isVerdict: true };
}

function hasRuling(part: Part): boolean {
  return part.kind === 'step' && rulingOf(part.value) !== undefined;
}

function accountOf(part: Part): Account {
  if (part.kind === 'action') return { message: part.value.explanation, subject: part.value.name };
  const { reason, explanation, claim, events } = part.value;
  const ruling = rulingOf(part.value);
  const stop = events?.find(({ name }) => name === 'loop_stop');
  const admitted = isWrong(claim?.outcome) ? claim?.explanation : undefined;
  return {
    ...ruling,
    reason: reason ?? ruling?.reason,
    message: ruling?.message ?? explanation ?? admitted ?? stop?.message,
  };
}

/** Where the test's message repeats the error of a part, or -1. */
function quotedAt(part: Part, stated: string | undefined): number {
  const message = telling(accountOf(part).message);
  return message === undefined || stated === undefined ? -1 : stated.indexOf(message.slice(0, QUOTE_LENGTH));
}

/** The part whose error opens the test's message. Of equal errors the last counts: the others were survived. */
function quotedPart(wrong: Part[], stated: string | undefined): Part | undefined {
  let best: { part: Part; rank: number } | undefined;
  for (const part of wrong) {
    const at = quotedAt(part, stated);
    const rank = at + (isHook(part) ? (stated?.length ?? 0) : 0);
    if (at >= 0 && rank <= (best?.rank ?? Infinity)) best = { part, rank };
  }
  return best?.part;
}

/** A test runner repeats each uncaught error in the test's message, so one that is missing there was caught. */
function isRunnerStep(part: Part): boolean {
  return part.value.type === 'step' || isHook(part);
}

/** Which of some siblings took the test with it, if any did. */
function decidingPart(parts: Part[], test: Test, isExplained: boolean): Part | undefined {
  const stated = telling(test.explanation);
  // A ruling fails a test, so it is not what blocked or broke one.
  const wrong = parts.filter((part) => wentWrong(part) && (test.outcome === 'failed' || !hasRuling(part)));
  const named = quotedPart(wrong, stated) ?? wrong.find(hasRuling);
  if (named) return named;

  const suspects = new Set(
    wrong.filter((part) => {
      if (part.kind === 'action') return !isExplained;
      return !(isRunnerStep(part) && stated && part.value.explanation && test.reason !== 'timeout');
    }),
  );
  const isProgress = (part: Part): boolean => !isHook(part) && (part.value.outcome ?? 'passed') === 'passed';
  const hasSteps = parts.some(({ kind }) => kind === 'step');
  const lastProgress = parts.findLastIndex((part) => isProgress(part) && (part.kind === 'step' || !hasSteps));
  const final = parts.slice(lastProgress + 1).filter((part) => suspects.has(part));
  const hasTestsReason = (part: Part): boolean =>
    test.reason !== undefined && accountOf(part).reason === test.reason;
  const worst = worstOutcome(final.map(({ value }) => value.outcome));
  const ending = final.find(hasTestsReason) ?? final.find(({ value }) => value.outcome === worst);
  if (ending) return ending;

  // The test went on after each of these, so one decides only where something ties it to the outcome.
  const steps = [...suspects].filter(({ kind }) => kind === 'step');
  const last = steps.findLast(hasTestsReason) ?? steps.at(-1);
  if (!last || hasTestsReason(last)) return last;
  if (failedCheckOf(test)) return undefined;
  const passedSince = parts.slice(parts.indexOf(last)).filter(isProgress).length;
  if (last.value.outcome !== test.outcome) return undefined;
  return passedSince <= CLEANUP_STEPS || (!stated && test.reason === undefined) || isRunnerStep(last)
    ? last
    : undefined;
}

/** The deciding error, with what a cause needs besides. */
export function detailedErrorOf(test: Test, nodes: readonly TreeNode[]): DetailedError | undefined {
  if (!isWrong(test.outcome)) return undefined;
  const { root, partsOf } = decidingAttemptOf(test, nodes);
  const stated = telling(test.explanation);
  const check = test.outcome === 'failed' ? failedCheckOf(test) : undefined;
  let finding: DetailedError = {
    span: 0,
    ...check,
    reason: test.reason ?? check?.reason,
    message: stated ?? check?.message,
  };
  let isExplained = finding.message !== undefined;
  for (let part = decidingPart(partsOf(root), test, isExplained); part;) {
    const { reason, message, subject, isVerdict } = accountOf(part);
    // The test's copy of an error is the fuller one: it has the stack.
    const keepsStated = stated !== undefined && (isRunnerStep(part) || quotedAt(part, stated) >= 0);
    finding = {
      ...finding,
      ...(part.kind === 'step' && { span: part.span, step: part.value.name }),
      reason:
        (part.kind === 'step' ? part.value.reason : undefined) ?? test.reason ?? reason ?? finding.reason,
      message: keepsStated ? stated : (telling(message) ?? finding.message),
      subject,
      isVerdict,
    };
    isExplained = telling(message) !== undefined || keepsStated;
    part = hasRuling(part) ? undefined : decidingPart(partsOf(part.span), test, isExplained);
  }
  return { ...finding, message: finding.message ?? test.explanation };
}

/** The error that gave a test its outcome. `undefined` for a test that passed or was skipped. */
export function decidingErrorOf(
  test: Test,
  nodes: readonly TreeNode[] = flattenTest(test),
): DecidingError | undefined {
  const finding = detailedErrorOf(test, nodes);
  return (
    finding && { span: finding.span, step: finding.step, reason: finding.reason, message: finding.message }
  );
}
