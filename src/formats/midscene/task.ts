import type { Action, Outcome, ResultNode, Step, StepCache, Usage } from '../../model/index.js';
import {
  asCount,
  asDuration,
  asEpochMs,
  asObject,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { explain } from '../support/messages.js';
import { failureReason } from '../support/reasons.js';
import { attributesOf, someOf } from '../support/values.js';

const STEP_TYPES = new Map([
  ['Plan', 'plan'],
  ['LoadYaml', 'plan'],
  ['Locate', 'locate'],
  ['Assert', 'check'],
  ['WaitFor', 'check'],
]);
const OUTCOME_BY_STATUS = new Map<unknown, Outcome>([
  ['finished', 'passed'],
  ['failed', 'failed'],
  ['cancelled', 'skipped'],
]);
const MODEL_FAULT = /failed to call (?:streaming )?AI model service|failed to parse (?:LLM|AI) response/i;
const NOT_FOUND = /^(?:failed to locate element|Element not found)/i;
const GAVE_UP = /^(?:Task failed|Failed to continue):/;
/** From the model's own plan, or from an XPath in the script. The cache is not asked for these. */
const NEEDS_NO_CACHE = ['Plan', 'Planning', 'User expected path'];

export interface TaskContext {
  /** The execution's name, less its kind. */
  subject: string;
  /** A plan came before it in its execution. */
  isPlanned: boolean;
  secrets: string[];
}

function periodOf(timing: JsonObject | undefined, from: string, to: string): ResultNode {
  const startTime = asEpochMs(timing?.[from]);
  return { startTime, durationMs: asDuration((asEpochMs(timing?.[to]) ?? NaN) - (startTime ?? NaN)) };
}

/** A prompt may come with images. */
function promptOf(value: unknown): string | undefined {
  return asText(value) ?? asText(asObject(value)?.prompt);
}

function usageOf(raw: JsonObject): Usage {
  return {
    model: asText(raw.model_name) ?? asText(raw.response_model_name),
    inputTokens: asCount(raw.prompt_tokens),
    cachedInputTokens: asCount(raw.cached_input),
    outputTokens: asCount(raw.completion_tokens),
    reasoningTokens: asCount(asObject(raw.completion_tokens_details)?.reasoning_tokens),
  };
}

/** A deep search asks first for an area, and then for the element in it. */
function modelCallsOf(task: JsonObject): Action[] {
  const calls = asObjects([task.searchAreaUsage, task.usage]);
  const { startTime } = periodOf(asObject(task.timing), 'callAiStart', 'callAiEnd');
  return calls.map((raw, index) => {
    const usage = usageOf(raw);
    return {
      name: usage.model ?? 'unknown',
      type: 'model_call',
      usage,
      startTime: index === 0 ? startTime : undefined,
      durationMs: asDuration(raw.time_cost),
    };
  });
}

function actionOf(task: JsonObject, kind: string, outcome: Outcome): Action {
  const [param, timing] = [asObject(task.param), asObject(task.timing)];
  const type = kind.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
  const own = periodOf(timing, 'callActionStart', 'callActionEnd');
  const key = asText(param?.keyName);
  return {
    name: type,
    type,
    outcome,
    ...(own.durationMs === undefined ? periodOf(timing, 'start', 'end') : own),
    // Single characters may spell a password.
    typedText: kind === 'Input' ? asText(param?.value) : key?.length === 1 ? key : undefined,
    attributes: attributesOf({
      'testrun.element.description': promptOf(asObject(param?.locate)?.description),
    }),
  };
}

function cacheOf(task: JsonObject, type: string, isPlanned: boolean): StepCache | undefined {
  const from = asText(asObject(task.hitBy)?.from) ?? '';
  if (type === 'check') return { result: 'unused', eligible: false, status: 'unused_is_assertion' };
  if (type !== 'plan' && type !== 'locate') return undefined;
  if (from === 'Cache' || asObject(task.cache)?.hit === true) return { result: 'replayed' };
  // One entry holds all the rounds of a plan.
  if (NEEDS_NO_CACHE.includes(from) || (type === 'plan' && isPlanned)) return undefined;
  if (asObject(task.param)?.cacheable === false)
    return { result: 'unused', eligible: false, status: 'unused_non_cacheable_execution_mode' };
  return { result: 'unused', status: 'miss' };
}

/** A model words one failure differently each time, so its words are kept apart from the explanation. */
function failureOf(task: JsonObject, target: string, { subject, secrets }: TaskContext): Partial<Step> {
  const error = asText(task.errorMessage) ?? asText(task.error) ?? asText(asObject(task.error)?.message);
  const message = explain([error], secrets) ?? '';
  const worded = (reason: string, explanation: string): Partial<Step> => ({
    reason,
    explanation,
    attributes: attributesOf({ 'testrun.midscene.message': message }),
  });
  if (MODEL_FAULT.test(message)) return { outcome: 'errored', reason: 'model_error', explanation: message };
  if (task.subType === 'Assert' && (message === '' || message.startsWith('Assertion failed'))) {
    const thought = asText(task.thought) ?? asText(asObject(task.output)?.thought);
    return {
      reason: 'assertion',
      explanation: [`Assertion failed: ${subject}`, thought].filter(Boolean).join('\nReason: '),
      judge: { verdict: 'failed', explanation: thought },
    };
  }
  if (NOT_FOUND.test(message)) return worded('element_not_found', `Element not found: ${target}`);
  if (message.startsWith('waitFor timeout')) return worded('timeout', `Gave up waiting for: ${subject}`);
  if (GAVE_UP.test(message)) return worded('gave_up', `The model gave up on: ${subject}`);
  return { reason: failureReason(message) ?? 'error', explanation: message || undefined };
}

function outcomeOf(task: JsonObject): Outcome {
  const outcome = OUTCOME_BY_STATUS.get(task.status) ?? 'incomplete';
  const isRefuted = task.subType === 'Assert' && (asObject(task.output)?.pass ?? task.output) === false;
  return outcome === 'passed' && (isRefuted || task.error || task.errorMessage) ? 'failed' : outcome;
}

export function readTask(task: JsonObject, context: TaskContext): Step {
  const kind = asText(task.subType) ?? asText(task.type) ?? 'Task';
  const isAction = task.type === 'Action' || task.type === 'Action Space';
  const type = STEP_TYPES.get(kind) ?? (isAction ? 'act' : task.type === 'Insight' ? 'query' : 'log');
  const [outcome, timing] = [outcomeOf(task), asObject(task.timing)];
  const title = type === 'plan' ? 'Plan' : kind;
  if (outcome === 'skipped' || task.status === 'pending')
    return { name: title, type, outcome: 'skipped', ran: false };
  const cache = cacheOf(task, type, context.isPlanned);
  const target = (type === 'locate' ? promptOf(asObject(task.param)?.prompt) : undefined) ?? context.subject;
  const calls = modelCallsOf(task);
  const { startTime, durationMs = asDuration(timing?.cost) } = periodOf(timing, 'start', 'end');
  const acts = isAction && kind !== 'Error' && kind !== 'Finished';
  return {
    // Alerts name the steps that have a cache entry. The others may have the model's own words for a target.
    name: cache && target !== '' ? `${title} - ${target}` : title,
    type,
    outcome,
    startTime,
    durationMs,
    cache,
    llmMs:
      calls.length > 0 ? asDuration(calls.reduce((sum, call) => sum + (call.durationMs ?? 0), 0)) : undefined,
    actions: someOf([...calls, acts ? actionOf(task, kind, outcome) : undefined]),
    ...(kind === 'Assert' && outcome === 'passed' && { judge: { verdict: 'passed' } }),
    ...(outcome === 'failed' && failureOf(task, target, context)),
  };
}
