import { allSteps, type Attempt, idOf, keyOf, type Test, UnreadableError } from '../../model/index.js';
import { asArray, asCount, asNumber, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { privateTextIn } from '../support/private-text.js';
import { sumUsage } from '../support/usage.js';
import { asTime, attributesOf, someOf } from '../support/values.js';
import { type Scoring, scoringsOf } from './scores.js';
import { readTranscript, type Transcript } from './transcript.js';
import {
  messageOfError,
  modelOf,
  msBetween,
  type Resolve,
  resolverOf,
  secondsToMs,
  usageOf,
} from './values.js';

export interface LogContext {
  /** The log's `eval`. */
  spec: JsonObject;
  runKey: string;
}

/** The text of messages, each of which is a string or a list of parts. */
function textsOf(messages: unknown): unknown[] {
  if (!Array.isArray(messages)) return [messages];
  return asObjects(messages).flatMap(({ content }) =>
    Array.isArray(content) ? asObjects(content).map((part) => part.text) : [content],
  );
}

function answerOf(sample: JsonObject, resolve: Resolve): string {
  const message = asObjects(asObject(sample.output)?.choices)[0]?.message;
  return textsOf([message])
    .flatMap((text) => asText(resolve(text)) ?? [])
    .join('\n');
}

function verdictOf(
  sample: JsonObject,
  scorings: Scoring[],
  resolve: Resolve,
): Pick<Test, 'outcome' | 'reason' | 'explanation'> {
  if (sample.error)
    return { outcome: 'errored', reason: 'error', explanation: messageOfError(resolve(sample.error)) };
  if (scorings.length === 0)
    return { outcome: 'blocked', reason: 'unscored', explanation: 'No scorer judged it.' };
  const failed = scorings.find(({ passed }) => !passed);
  if (!failed) return { outcome: 'passed' };
  const score = failed.scores.find(({ value }) => value !== 1) ?? failed.scores[0];
  const limit = limitOf(sample);
  const cause = score?.value === undefined ? 'unscored' : score.value > 0 ? 'partial' : 'incorrect';
  return {
    outcome: 'failed',
    reason: limit === undefined ? cause : `${limit}_limit`,
    explanation:
      score?.explanation ??
      `Scored ${score?.label ?? score?.value ?? 'nothing'} by ${score?.name ?? failed.scorer}`,
  };
}

function limitOf(sample: JsonObject): string | undefined {
  return asText(asObject(sample.limit)?.type ?? sample.limit);
}

/** A retry keeps only the events from its last model call on, so its start is not the true one. */
function attemptOf(retry: JsonObject, resolve: Resolve): Attempt {
  const { start, end, steps, actions } = readTranscript(retry.events, resolve);
  const explanation = messageOfError(retry);
  const durationMs = msBetween(start, end);
  return {
    outcome: 'errored',
    explanation,
    startTime: start,
    durationMs,
    timeEstimated: true,
    steps,
    actions,
  };
}

/** Inspect starts a sample's clock once its sandbox is up, so the set-up before that is a figure, not a step. */
function clockOf(
  sample: JsonObject,
  { start, end, steps = [] }: Transcript,
): Pick<Test, 'startTime' | 'durationMs' | 'steps'> {
  const totalMs = secondsToMs(sample.total_time);
  const [first, second] = steps;
  const isSetUp = first?.type === 'init' && first.outcome === 'passed' && !first.actions;
  const isOutside = totalMs !== undefined && totalMs < (msBetween(start, end) ?? 0);
  const startTime =
    asTime(sample.started_at) ?? (isSetUp && isOutside ? second?.startTime : undefined) ?? start;
  return {
    startTime,
    durationMs: totalMs ?? msBetween(startTime, asTime(sample.completed_at) ?? end),
    steps: someOf(isSetUp ? steps.slice(1) : steps),
  };
}

/** Takes a sample, or the summary of one, which has the same fields less the events. */
export function readSample(value: unknown, { spec, runKey }: LogContext): Test {
  const sample = asObject(value);
  const id = asText(sample?.id);
  if (!sample || id === undefined) throw new UnreadableError('invalid', 'it has no id');
  const epoch = asCount(sample.epoch) ?? 1;
  const task = asText(spec.task);
  const resolve = resolverOf(sample.attachments ?? asObject(sample.transcript)?.content);
  const transcript = readTranscript(sample.events ?? asObject(sample.transcript)?.events, resolve);
  const { start, actions, toolArguments } = transcript;
  const { startTime, durationMs, steps } = clockOf(sample, transcript);
  const answer = answerOf(sample, resolve);
  // The first logs had one scorer, and did not name it in the sample.
  const scores = asObject(sample.scores) ?? (asObject(sample.score) ? { score: sample.score } : {});
  const scorings = scoringsOf(scores, answer, resolve);
  const verdict = verdictOf(sample, scorings, resolve);
  const everyStep = allSteps(steps);
  for (const step of everyStep) {
    const isFailedScorer =
      step.type === 'scorer' && scorings.some((one) => one.scorer === step.name && !one.passed);
    if (isFailedScorer && step.outcome === 'passed') step.outcome = 'failed';
  }
  const calls = [actions, ...everyStep.map((step) => step.actions)].flatMap((list) => list ?? []);
  const timeIn = (type: string): number | undefined => {
    const times = calls.filter((call) => call.type === type).map((call) => (call.durationMs ?? 0) / 1000);
    return times.length > 0 ? secondsToMs(times.reduce((sum, time) => sum + time)) : undefined;
  };
  const stated = Object.entries(asObject(sample.model_usage) ?? {}).map(([model, usage]) =>
    usageOf(model, usage),
  );
  const otherAttempts = asObjects(sample.error_retries).map((retry) => attemptOf(retry, resolve));
  const retries = otherAttempts.length || (asCount(sample.retries) ?? 0);
  const setUpMs = transcript.steps?.find(({ type }) => type === 'init')?.durationMs;
  const prompts = asObjects(sample.messages).filter(({ role }) => role === 'system' || role === 'user');
  const answers = Object.values(scores).map((score) => asObject(score)?.answer);
  return {
    // A retried evaluation copies the finished samples into its new log, where they are the same executions.
    key: keyOf('inspect', asText(spec.task_id), id, epoch, asText(sample.uuid) ?? start ?? runKey),
    // Every epoch is a trial of one case, and has the id of the first.
    id: idOf(task, asText(spec.model), asText(spec.solver), id, 1),
    trial: epoch,
    name: `${task ?? 'sample'}/${id}${epoch > 1 ? ` [epoch ${epoch}]` : ''}`,
    ...verdict,
    flaky: verdict.outcome === 'passed' && retries > 0,
    attempts: retries > 0 ? asCount(retries + 1) : undefined,
    startTime,
    durationMs,
    llmMs: timeIn('model_call'),
    toolMs: timeIn('tool_call'),
    model: modelOf(spec.model).model,
    configuration: asText(spec.solver),
    usage: sumUsage(stated) ?? sumUsage(calls.map((call) => call.usage)),
    scores: someOf(scorings.flatMap((scoring) => scoring.scores)),
    attributes: attributesOf({
      'testrun.inspect.sample.id': id,
      'testrun.inspect.epoch': epoch,
      'testrun.inspect.limit': limitOf(sample),
      'testrun.inspect.working_seconds': asNumber(sample.working_time),
      'testrun.inspect.setup_seconds': setUpMs && setUpMs / 1000,
    }),
    privateText: privateTextIn(
      resolve([
        textsOf(sample.input),
        textsOf(prompts),
        asArray(sample.choices),
        sample.target,
        answer,
        answers,
        toolArguments,
      ]),
    ),
    steps,
    actions,
    otherAttempts: someOf(otherAttempts),
  };
}
