import {
  type Attempt,
  idOf,
  keyOf,
  type KeyPart,
  type Outcome,
  type Step,
  type Test,
  UnreadableError,
} from '../../model/index.js';
import {
  type Annotation,
  annotationsOfTags,
  bareTags,
  ISSUES_ATTRIBUTE,
  issuesIn,
  ownerIn,
  TAGS_ATTRIBUTE,
} from '../support/annotations.js';
import { attachmentsOf } from '../support/attachments.js';
import {
  asArray,
  asCount,
  asDuration,
  asNumber,
  asObject,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { explain, stepTitle, withStack } from '../support/messages.js';
import { idOfTitles, TITLE_SEPARATOR } from '../support/names.js';
import { failureReason } from '../support/reasons.js';
import { attributesOf, someOf } from '../support/values.js';
import { asCtrfTime, isInSeconds, unitOf } from './times.js';

export interface ReportContext {
  directory: string;
  isPlaywright: boolean;
  /** Stands in for the start time of a test that has none. */
  runKey: KeyPart;
  occurrenceOf: (name: string) => number;
  /** Milliseconds to a `duration` of 1. */
  unit: number;
}

const OUTCOME_BY_STATUS = new Map<string | undefined, Outcome>([
  ['passed', 'passed'],
  ['failed', 'failed'],
  ['skipped', 'skipped'],
  ['pending', 'skipped'],
  ['other', 'skipped'],
]);

function statusOf(raw: JsonObject): string | undefined {
  return asText(raw.status)?.toLowerCase();
}

function outcomeOf(raw: JsonObject): Outcome {
  return OUTCOME_BY_STATUS.get(statusOf(raw)) ?? 'incomplete';
}

function durationOf(raw: JsonObject, unit: number): number | undefined {
  const given = asDuration(raw.duration);
  if (given === undefined) return asDuration((asCtrfTime(raw.stop) ?? NaN) - (asCtrfTime(raw.start) ?? NaN));
  return unit === 1 ? given : asDuration(Math.round(given * unit * 1e6) / 1e6);
}

function readAttempt(raw: JsonObject, { directory, unit }: ReportContext, secrets: string[]): Attempt {
  const outcome = outcomeOf(raw);
  const startTime = asCtrfTime(raw.start);
  const explanation = explain([withStack(asText(raw.message), asText(raw.trace))], secrets);
  return {
    outcome,
    startTime,
    timeEstimated: (startTime !== undefined && isInSeconds(raw.start) && startTime % 1000 === 0) || undefined,
    durationMs: durationOf(raw, unitOf(raw) ?? unit),
    explanation: outcome === 'passed' ? undefined : explanation,
    artifacts: attachmentsOf(raw.attachments, directory),
    steps: someOf(
      asObjects(raw.steps).map((step): Step => ({
        name: stepTitle(asText(step.name), secrets),
        type: 'step',
        outcome: outcomeOf(step),
      })),
    ),
  };
}

/** The specification's examples list the final attempt with the earlier ones. Reporters do not. */
function splitAttempts(raw: JsonObject): { earlier: JsonObject[]; final?: JsonObject } {
  const listed = asObjects(raw.retryAttempts);
  const [last, retries] = [listed.at(-1), asCount(raw.retries)];
  const hasFinal =
    last !== undefined &&
    statusOf(last) === statusOf(raw) &&
    (retries === undefined ? 'attempt' in last : listed.length > retries);
  return hasFinal ? { earlier: listed.slice(0, -1), final: last } : { earlier: listed };
}

function namesOf(raw: JsonObject, title: string, isPlaywright: boolean): { name: string; project?: string } {
  const given = typeof raw.suite === 'string' ? raw.suite.split(' > ') : asArray(raw.suite);
  const suites = given.map((part) => asText(part)?.trim() ?? '').filter(Boolean);
  const path = asText(raw.filePath)?.replaceAll('\\', '/');
  const fileAt = suites.findIndex((part) => `/${path ?? ''}`.endsWith(`/${part.replaceAll('\\', '/')}`));
  const project = isPlaywright && fileAt === 1 ? suites.shift() : undefined;
  // Vitest's suite ends with the test's name, and Jest's name begins with its describe blocks.
  if (suites.at(-1) === title) suites.pop();
  const repeated = suites.findIndex((_, at) =>
    [' ', ' > '].some((joint) => title.startsWith(suites.slice(at).join(joint) + joint)),
  );
  const parents = repeated < 0 || isPlaywright ? suites : suites.slice(0, repeated);
  return { name: [...parents, title].join(TITLE_SEPARATOR), project };
}

function reasonOf(raw: JsonObject, { outcome, explanation }: Attempt): string | undefined {
  const rawStatus = asText(raw.rawStatus ?? raw.raw_status)?.toLowerCase() ?? '';
  if (outcome === 'failed') return /^timed?_?out$/.test(rawStatus) ? 'timeout' : failureReason(explanation);
  if (outcome !== 'skipped') return undefined;
  if (rawStatus === 'todo' || rawStatus === 'interrupted') return rawStatus;
  return statusOf(raw) === 'skipped' ? undefined : statusOf(raw);
}

/** Playwright's reporter keeps annotations under `extra`. */
function annotationsOf(raw: JsonObject): Annotation[] {
  const extra = asObject(raw.extra) ?? {};
  return [
    ...annotationsOfTags(asArray(raw.tags)),
    ...Object.entries(extra),
    ...asObjects(extra.annotations).map(({ type, description }): Annotation => [type, description]),
    ...Object.entries(asObject(raw.labels) ?? {}),
  ];
}

export function readTest(raw: JsonObject, report: ReportContext, fault: (cause: string) => void): Test {
  const title = raw.name === '' ? 'unnamed test' : asText(raw.name);
  if (title === undefined) throw new UnreadableError('invalid', 'it has no name');
  const secrets: string[] = [];
  const { earlier, final } = splitAttempts(raw);
  const times = final?.start === undefined ? {} : { start: final.start, stop: final.stop };
  const deciding = { ...raw, ...times, duration: final?.duration ?? raw.duration };
  const own = readAttempt(deciding, report, secrets);
  if (own.outcome === 'incomplete') fault('its status is not passed, failed, skipped, pending or other');
  if (asNumber(raw.duration ?? 0) === undefined) fault('its duration is not a number');
  const others = earlier.map((attempt) => readAttempt(attempt, report, secrets));
  const retries = Math.max(others.length, asCount(raw.retries) ?? 0);
  const hadFailed =
    others.length > 0
      ? others.some(({ outcome }) => outcome === 'failed')
      : raw.flaky === true || retries > 0;
  const { name, project } = namesOf(raw, title, report.isPlaywright);
  const platform = project ?? asText(raw.browser) ?? asText(raw.device);
  const identity = asText(raw.testId) ?? asText(raw.id) ?? idOfTitles(name);
  const occurrence = report.occurrenceOf(keyOf(identity, platform));
  const execution = keyOf(
    identity,
    platform,
    asText(raw.executionId),
    own.startTime ?? report.runKey,
    // As written, whatever its unit.
    durationOf(deciding, 1),
  );
  const annotations = annotationsOf(raw);
  return {
    ...own,
    key: keyOf('ctrf', execution, report.occurrenceOf(execution)),
    // Playwright allows no two tests one name, so there a repeated name is the same test run again.
    id: occurrence === 0 || report.isPlaywright ? identity : idOf(identity, occurrence),
    name,
    flaky: own.outcome === 'passed' && hadFailed,
    reason: reasonOf(raw, own),
    owner: ownerIn(annotations),
    platform,
    attempts: retries > 0 ? retries + 1 : undefined,
    otherAttempts: someOf(others),
    stdout: someOf([...asArray(raw.stdout), ...asArray(raw.stderr)].map(asText))?.join('\n'),
    secrets: someOf(secrets),
    attributes: attributesOf({
      'code.file.path': asText(raw.filePath ?? raw.file_path),
      'code.line.number': asCount(raw.line),
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
      [TAGS_ATTRIBUTE]: bareTags(asArray(raw.tags)),
    }),
  };
}
