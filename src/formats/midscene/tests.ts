import { basename } from 'node:path';
import {
  allSteps,
  type Attempt,
  groupBy,
  isFailure,
  keyOf,
  type Outcome,
  type Step,
  type Test,
} from '../../model/index.js';
import { asDuration } from '../support/json.js';
import { idOfTitles, SCRIPT_FILE, TITLE_SEPARATOR } from '../support/names.js';
import { spanOf } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { sumUsage } from '../support/usage.js';
import { attributesOf, someOf } from '../support/values.js';
import type { Session } from './dumps.js';
import { type Execution, stepsOf } from './execution.js';

export const RETRY_ATTRIBUTE = 'testrun.midscene.retry';
/** `runner` where the report states the outcome, and `tasks` where it is derived. */
export const VERDICT_ATTRIBUTE = 'testrun.midscene.verdict_from';

const RETRY = /\(retry[ #-]+(\d{1,4})\)$/;
const PROJECT = / \[([^[\]]+)\]$/;
const DEFAULT_NAME = 'Midscene Report';
/** What Midscene adds to the name of a report's file. */
const FILE_STAMP = /(?:-\d{4}-\d\d-\d\d_[\d-]{8,12}(?:-\w{1,12})?)?(?:\.web-dump)?\.(?:html?|json)$/i;
const DEFAULT_TAG =
  /^(?:web|playwright|puppeteer|android|ios|harmony|computer|chrome-extension.*|static|index|report)$/;
const STATUSES = new Map<unknown, Outcome>([
  ['passed', 'passed'],
  ['failed', 'failed'],
  ['timedOut', 'failed'],
  ['skipped', 'skipped'],
  ['interrupted', 'incomplete'],
]);

/** What the model calls of some attempts add up to. */
export function effortOf(attempts: readonly Pick<Attempt, 'steps'>[]): Pick<Test, 'usage' | 'llmMs'> {
  const steps = attempts.flatMap((attempt) => allSteps(attempt.steps));
  const usage = sumUsage(steps.flatMap(({ actions = [] }) => actions.map((action) => action.usage)));
  return { usage, llmMs: usage && asDuration(steps.reduce((sum, { llmMs = 0 }) => sum + llmMs, 0)) };
}

/** A test from its attempts, oldest first, and the executions that they hold. */
export function testOf(
  identity: Pick<Test, 'key' | 'id' | 'name' | 'platform' | 'attributes'>,
  attempts: (Attempt & Pick<Test, 'reason'>)[],
  executions: readonly Execution[],
): Test {
  const own = attempts.at(-1) ?? { outcome: 'skipped', reason: 'not_run' };
  const others = attempts.slice(0, -1).map(({ reason, ...attempt }) => attempt);
  return {
    ...own,
    ...identity,
    // An agent's own report and a merge of it give one key.
    key: keyOf('midscene', executions[0]?.key ?? identity.key),
    flaky: own.outcome === 'passed' && others.some(({ outcome }) => isFailure(outcome)),
    attempts: others.length > 0 ? attempts.length : undefined,
    otherAttempts: someOf(others),
    ...effortOf(attempts),
    secrets: someOf(executions.flatMap(({ secrets }) => secrets)),
    privateText: someOf([...new Set(executions.flatMap(({ privateText }) => privateText))]),
    attributes: attributesOf({ ...own.attributes, ...identity.attributes }),
  };
}

function retryOf({ attributes, name }: Session): number {
  return Number(RETRY.exec(attributes.playwright_test_title ?? name ?? '')?.[1] ?? 0);
}

function executionsOf(sessions: readonly Session[]): Execution[] {
  return sessions.flatMap(({ executions }) => [...executions.values()]);
}

/** A script may catch a failure and go on. Nothing shows that it did, so any call that failed fails it. */
function derivedFrom(steps: Step[], isDamaged: boolean): Pick<Test, 'outcome' | 'reason' | 'explanation'> {
  const failed = steps.findLast(({ outcome }) => outcome === 'failed' || outcome === 'errored');
  if (failed) return { outcome: failed.outcome, reason: failed.reason, explanation: failed.explanation };
  if (steps.length > 0 && !isDamaged && steps.every(({ outcome }) => outcome === 'passed'))
    return { outcome: 'passed' };
  const explanation = isDamaged
    ? 'Part of its dump could not be read.'
    : 'The dump ends before its tasks do.';
  return { outcome: 'incomplete', explanation };
}

/** One test may have an agent for each of its pages. */
function attemptOf(sessions: Session[]): Attempt & Pick<Test, 'reason'> {
  const steps = sessions.flatMap((session) => stepsOf(executionsOf([session])));
  if (sessions.length > 1) steps.sort((a, b) => (a.startTime ?? 0) - (b.startTime ?? 0));
  const { playwright_test_status: status, playwright_test_duration: duration } =
    sessions[0]?.attributes ?? {};
  const derived = derivedFrom(
    steps,
    sessions.some(({ isDamaged }) => isDamaged),
  );
  const stated = STATUSES.get(status);
  const [span, durationMs] = [spanOf(steps), asDuration(duration)];
  const isLonger = durationMs !== undefined && durationMs > (span.durationMs ?? -1);
  const isTold = stated === undefined || (stated === 'failed' && derived.outcome !== 'incomplete');
  return {
    ...(isTold && derived),
    outcome: stated ?? derived.outcome,
    ...(status === 'timedOut' && { reason: 'timeout' }),
    ...span,
    // The test began before its first call, by some part of the difference.
    ...(isLonger && { durationMs, timeEstimated: span.startTime !== undefined || undefined }),
    steps: someOf(steps),
    attributes: attributesOf({
      [VERDICT_ATTRIBUTE]: stated ? 'runner' : 'tasks',
      [RETRY_ATTRIBUTE]: (sessions[0] && retryOf(sessions[0])) || undefined,
    }),
  };
}

/** The name that a script gave its report's file, if it gave one. */
export function tagOf(file: SourceFile): string | undefined {
  const tag = (file.name === 'index.html' ? `${basename(file.directory)}.html` : file.name).replace(
    FILE_STAMP,
    '',
  );
  return DEFAULT_TAG.test(tag) || /^\d+\.execution$/.test(tag) ? undefined : tag;
}

function identityOf(
  session: Session,
  file: SourceFile,
): Pick<Test, 'id' | 'name' | 'platform' | 'attributes'> {
  const { description, attributes } = session;
  const group = session.name === DEFAULT_NAME ? undefined : session.name?.replace(RETRY, '');
  const specFile = description !== undefined && SCRIPT_FILE.test(description) ? description : undefined;
  const given = attributes.playwright_test_title?.replace(RETRY, '');
  // Playwright's fixture names the group after the test, and its reporter adds the project to the title.
  const isFixture = specFile !== undefined && group !== undefined;
  const platform = isFixture && !group.endsWith(']') ? PROJECT.exec(given ?? '')?.[1] : undefined;
  const title = platform === undefined ? given : given?.replace(PROJECT, '');
  const own =
    title ?? group ?? tagOf(file) ?? `${DEFAULT_NAME}: ${executionsOf([session])[0]?.name ?? 'empty'}`;
  const parts = [...new Set([specFile, title && attributes.playwright_test_description, own])].filter(
    Boolean,
  );
  return {
    id: isFixture ? idOfTitles(specFile.replaceAll('\\', '/'), group) : idOfTitles(...parts),
    name: parts.join(TITLE_SEPARATOR),
    platform,
    attributes: attributesOf({ 'code.file.path': specFile }),
  };
}

/** The sessions that a runner gives one id are one test, and those of each retry one attempt. */
export function testsOf(sessions: Session[], file: SourceFile): Test[] {
  const tests = groupBy(sessions, (session) => {
    const id = session.attributes.playwright_test_id?.replace(RETRY, '');
    return id ? `${id} ${identityOf(session, file).id}` : session;
  });
  const stamp = executionsOf(sessions)[0]?.key ?? keyOf(file.path, file.mtimeMs);
  return [...tests.values()].map((own, index) => {
    own.sort((a, b) => retryOf(a) - retryOf(b));
    const retries = [...new Set(own.map(retryOf))];
    const attempts = retries.map((retry) => attemptOf(own.filter((session) => retryOf(session) === retry)));
    const identity = identityOf(own[0] as Session, file);
    return testOf({ ...identity, key: keyOf(stamp, index) }, attempts, executionsOf(own));
  });
}
