import {
  type Attempt,
  keyOf,
  type KeyPart,
  LIMITS,
  type Outcome,
  type Step,
  type Test,
  UnreadableError,
  worstOutcome,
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
  asObject,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { explain, stepTitle } from '../support/messages.js';
import { idOfTitles, TITLE_SEPARATOR } from '../support/names.js';
import { failureReason } from '../support/reasons.js';
import { asTime, attributesOf, someOf } from '../support/values.js';

export interface Spec {
  raw: JsonObject;
  /** The file, then the describe blocks. */
  parents: string[];
}

export interface ReportContext {
  directory: string;
  /** Stands in for the start time of a test that never started. */
  runKey: KeyPart;
  occurrenceOf: (name: string) => number;
}

const VERDICTS = new Map<unknown, Outcome>([
  ['expected', 'passed'],
  ['flaky', 'passed'],
  ['unexpected', 'failed'],
  ['skipped', 'skipped'],
]);

/** What a test may throw is not always an `Error`. */
export function errorText(error: unknown): string | undefined {
  return asText(asObject(error)?.message) ?? asText(asObject(error)?.value);
}

function readSteps(list: unknown, secrets: string[], depth: number): Step[] | undefined {
  if (depth > LIMITS.nesting) return undefined;
  return someOf(
    asObjects(list).map((raw): Step => ({
      name: stepTitle(asText(raw.title), secrets),
      type: 'step',
      // A step that the end of the test cut off has a duration of -1.
      outcome: raw.error ? 'failed' : raw.duration === -1 ? 'incomplete' : 'passed',
      durationMs: asDuration(raw.duration),
      explanation: raw.error ? explain([errorText(raw.error)], secrets) : undefined,
      steps: readSteps(raw.steps, secrets, depth + 1),
    })),
  );
}

/** With `test.fail()`, an attempt that fails is a pass. */
function outcomeOfAttempt(status: unknown, expected: unknown): Outcome {
  if (status === 'skipped') return 'skipped';
  if (status === 'interrupted') return 'incomplete';
  return status === (expected === 'failed' ? 'failed' : 'passed') ? 'passed' : 'failed';
}

function readAttempt(raw: JsonObject, expected: unknown, directory: string, secrets: string[]): Attempt {
  const outcome = outcomeOfAttempt(raw.status, expected);
  const errors = explain((someOf(asObjects(raw.errors)) ?? [raw.error]).map(errorText), secrets);
  const isUnexpectedPass = outcome === 'failed' && raw.status === 'passed';
  return {
    outcome,
    startTime: asTime(raw.startTime),
    durationMs: asDuration(raw.duration),
    explanation: isUnexpectedPass
      ? 'Expected to fail, but passed.'
      : outcome === 'passed'
        ? undefined
        : errors,
    artifacts: attachmentsOf(raw.attachments, directory),
    steps: readSteps(raw.steps, secrets, 1),
  };
}

function reasonOf(
  outcome: Outcome,
  status: unknown,
  skip?: JsonObject,
  explanation?: string,
): string | undefined {
  if (outcome === 'skipped') return status === 'interrupted' ? status : (asText(skip?.type) ?? 'not_run');
  if (outcome !== 'failed') return undefined;
  if (status === 'timedOut') return 'timeout';
  return status === 'passed' ? 'unexpected_pass' : (failureReason(explanation) ?? 'error');
}

function outputOf(result: JsonObject | undefined): string | undefined {
  const chunks = [...asObjects(result?.stdout), ...asObjects(result?.stderr)];
  return asText(chunks.map(({ text }) => asText(text) ?? '').join(''));
}

/** Those that a test adds while it runs are listed with its results. */
function annotationsOf(raw: JsonObject, spec: Spec): Annotation[] {
  const listed = [raw, ...asObjects(raw.results)].flatMap(({ annotations }) => asObjects(annotations));
  return [
    ...annotationsOfTags(asArray(spec.raw.tags)),
    ...listed.map(({ type, description }): Annotation => [type, description]),
  ];
}

export function readTest(
  raw: JsonObject,
  spec: Spec,
  report: ReportContext,
  fault: (cause: string) => void,
): Test {
  const title = typeof spec.raw.title === 'string' ? spec.raw.title : undefined;
  if (title === undefined) throw new UnreadableError('invalid', 'it has no title');
  const stated = VERDICTS.get(raw.status) ?? 'incomplete';
  if (stated === 'incomplete') fault('its status is not expected, unexpected, flaky or skipped');
  const secrets: string[] = [];
  const results = asObjects(raw.results);
  const attempts = results.map((result) =>
    readAttempt(result, raw.expectedStatus, report.directory, secrets),
  );
  // Before 1.44, a test of a serial group that only failed and was skipped is called flaky.
  const outcomes = attempts.map((attempt) => attempt.outcome);
  const outcome =
    stated === 'passed' && !outcomes.includes('passed') ? (worstOutcome(outcomes) ?? stated) : stated;
  // In a serial group the last attempt may be a skip that another test's failure caused.
  const agreeing = attempts.findLastIndex((attempt) => attempt.outcome === outcome);
  const deciding = agreeing >= 0 ? agreeing : attempts.length - 1;
  const own = attempts[deciding];
  const skip = asObjects(raw.annotations).find(({ type }) => type === 'skip' || type === 'fixme');
  const name = [...spec.parents, title].join(TITLE_SEPARATOR);
  const id = idOfTitles(name);
  const platform = asText(raw.projectName);
  const execution = keyOf(id, platform, attempts[0]?.startTime ?? report.runKey);
  const annotations = annotationsOf(raw, spec);
  return {
    ...own,
    key: keyOf('playwright', execution, report.occurrenceOf(execution)),
    id,
    name,
    outcome,
    flaky: raw.status === 'flaky' && outcome === 'passed',
    reason: reasonOf(outcome, results[deciding]?.status, skip, own?.explanation),
    explanation: own?.explanation ?? (outcome === 'skipped' ? asText(skip?.description) : undefined),
    owner: ownerIn(annotations),
    platform,
    attempts: attempts.length || undefined,
    otherAttempts: someOf(attempts.filter((attempt) => attempt !== own)),
    stdout: outputOf(results[deciding]),
    secrets: someOf(secrets),
    attributes: attributesOf({
      'code.file.path': asText(spec.raw.file),
      'code.line.number': asCount(spec.raw.line),
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
      [TAGS_ATTRIBUTE]: bareTags(asArray(spec.raw.tags)),
    }),
  };
}
