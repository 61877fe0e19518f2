/** The messages of one run, gathered by the ids that tie them together. */
import { entryOf, ifPlausibleTime, roundToMicroseconds } from '../../model/index.js';
import { asDuration, asNumber, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { withStack } from '../support/messages.js';
import { artifactOf } from '../support/values.js';
import { Gherkin } from './gherkin.js';
import type { RawAttempt, RawStep } from './scenario.js';

interface Started {
  message: JsonObject;
  finished?: JsonObject;
  steps: Map<unknown, { started?: JsonObject; finished?: JsonObject; urls: string[] }>;
  logs: string[];
}

export interface Execution {
  attempts: RawAttempt[];
  /** Its last attempt has finished, and no other will follow. */
  isOver: boolean;
}

const LOG_TYPE = 'text/x.cucumber.log+plain';

/** Of a time or a duration, to the microsecond. */
function millisecondsOf(value: unknown): number | undefined {
  const parts = asObject(value);
  return (
    parts && (asNumber(parts.seconds) ?? 0) * 1000 + Math.round((asNumber(parts.nanos) ?? 0) / 1000) / 1000
  );
}

export function timeOf(message: JsonObject | undefined): number | undefined {
  return ifPlausibleTime(millisecondsOf(message?.timestamp));
}

export function lengthOf(
  started: JsonObject | undefined,
  finished: JsonObject | undefined,
): number | undefined {
  const length = (millisecondsOf(finished?.timestamp) ?? NaN) - (millisecondsOf(started?.timestamp) ?? NaN);
  return asDuration(roundToMicroseconds(length));
}

export function errorOf(result: JsonObject | undefined): string | undefined {
  const { type, message, stackTrace } = asObject(result?.exception) ?? {};
  const stack = asText(stackTrace) ?? asText(result?.message);
  const headline = [asText(type), asText(message)].filter(Boolean).join(': ');
  const isTold = stack?.includes((asText(message) ?? asText(type) ?? '').trim().split('\n', 1)[0] ?? '');
  return isTold ? stack : withStack(headline, stack) || undefined;
}

export class Stream {
  readonly gherkin = new Gherkin();
  readonly pickles = new Map<unknown, JsonObject>();
  /** Errors outside any scenario. */
  readonly errors: string[] = [];
  meta: JsonObject | undefined;
  started: JsonObject | undefined;
  finished: JsonObject | undefined;
  /** Some line of it could not be read, or refers to one that is missing. */
  hasGaps = false;
  private readonly hooks = new Map<unknown, JsonObject>();
  private readonly cases = new Map<unknown, JsonObject>();
  private readonly attempts = new Map<unknown, Started>();

  add(kind: string, message: JsonObject): void {
    if (kind === 'meta') this.meta = message;
    else if (kind === 'gherkinDocument') this.gherkin.add(message);
    else if (kind === 'pickle') this.pickles.set(message.id, message);
    else if (kind === 'hook') this.hooks.set(message.id, message);
    else if (kind === 'testCase') this.cases.set(message.id, message);
    else if (kind === 'testRunStarted') this.started = message;
    else if (kind === 'testRunFinished') this.finished = message;
    else if (kind === 'testCaseStarted')
      this.attempts.set(message.id, { message, steps: new Map(), logs: [] });
    else if (kind === 'parseError')
      this.errors.push(asText(message.message) ?? 'A feature file could not be parsed.');
    else if (kind === 'testRunHookFinished') this.addRunHook(asObject(message.result));
    else if (message.testCaseStartedId !== undefined) this.addToAttempt(kind, message);
  }

  /** By pickle, for those that have begun. */
  executions(): Map<JsonObject, Execution> {
    const executions = new Map<JsonObject, Execution>();
    for (const attempt of this.attempts.values()) {
      const testCase = this.cases.get(attempt.message.testCaseId);
      const pickle = this.pickles.get(testCase?.pickleId);
      if (!testCase || !pickle) {
        this.hasGaps = true;
        continue;
      }
      const execution = entryOf(executions, pickle, (): Execution => ({ attempts: [], isOver: false }));
      execution.attempts.push({
        startTime: timeOf(attempt.message),
        durationMs: lengthOf(attempt.message, attempt.finished),
        steps: this.stepsOf(attempt, asObjects(testCase.testSteps), pickle),
        isRunning: !attempt.finished,
        logs: attempt.logs,
      });
      execution.isOver = attempt.finished !== undefined && !willBeRetried(attempt);
    }
    return executions;
  }

  private addRunHook(result: JsonObject | undefined): void {
    if (result?.status === 'FAILED') this.errors.push(errorOf(result) ?? 'A hook of the whole run failed.');
  }

  private addToAttempt(kind: string, message: JsonObject): void {
    const attempt = this.attempts.get(message.testCaseStartedId);
    if (!attempt) {
      this.hasGaps ||= kind === 'testCaseFinished';
      return;
    }
    const step = entryOf(attempt.steps, message.testStepId, () => ({ urls: [] }));
    if (kind === 'testCaseFinished') attempt.finished = message;
    else if (kind === 'testStepStarted') step.started = message;
    else if (kind === 'testStepFinished') step.finished = message;
    else if (typeof message.url === 'string') step.urls.push(message.url);
    else if (message.mediaType === LOG_TYPE && message.contentEncoding !== 'BASE64')
      attempt.logs.push(asText(message.body) ?? '');
  }

  private stepsOf(attempt: Started, planned: JsonObject[], pickle: JsonObject): RawStep[] {
    const written = new Map(asObjects(pickle.steps).map((step) => [step.id, step]));
    const firstOwn = planned.findIndex(({ hookId }) => hookId === undefined);
    return planned.flatMap(({ id, hookId, pickleStepId }, index): RawStep | [] => {
      const { started, finished, urls = [] } = attempt.steps.get(id) ?? {};
      if (!attempt.finished && !started && !finished) return [];
      const result = asObject(finished?.testStepResult);
      const isHook = hookId !== undefined;
      const { name, type } = this.hooks.get(hookId) ?? {};
      const isBefore = asText(type)?.startsWith('BEFORE') ?? index < firstOwn;
      const hookName = [isBefore ? 'Before' : 'After', asText(name)].filter(Boolean).join(': ');
      return {
        ...(isHook ? { name: hookName } : this.gherkin.stepOf(written.get(pickleStepId))),
        isHook,
        status: asText(result?.status),
        startTime: timeOf(started),
        durationMs: asDuration(millisecondsOf(result?.duration)) ?? lengthOf(started, finished),
        error: errorOf(result),
        artifacts: urls.flatMap((url) => (/^https?:/i.test(url) && artifactOf('attachment', url, '')) || []),
      };
    });
  }
}

/** Before version 17 of the messages, each step's result said so. */
function willBeRetried({ finished, steps }: Started): boolean {
  const ofSteps = [...steps.values()].map((step) => asObject(step.finished?.testStepResult));
  return [finished, ...ofSteps].some((each) => each?.willBeRetried === true);
}
