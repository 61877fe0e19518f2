import type { Action, Step, StepCache } from '../../model/index.js';
import { asArray, asCount, asNumber, asText, type JsonObject } from '../support/json.js';
import { hasFixedValue } from '../support/messages.js';
import { artifactOf, attributesOf, someOf } from '../support/values.js';
import {
  readCacheStatus,
  camelCased,
  executionModeOf,
  type Faults,
  outcomeOf,
  statusOf,
  stepTypeOf,
} from './values.js';

export interface TestContext {
  /** What relative links are relative to. */
  outDirectory: string;
  faults: Faults;
  /** Field values met on the way, which may be passwords. */
  secrets: string[];
}

const ASSERTION_TITLE = /^\s*(verify|assert|expect)/i;

export function readProfile(
  raw: JsonObject,
  faults: Faults,
): Pick<Step, 'durationMs' | 'llmMs' | 'toolMs' | 'attempts'> {
  const profile = camelCased(raw.profilingMetrics);
  return {
    durationMs:
      faults.duration(raw.duration, 'duration') ?? faults.duration(profile?.totalDuration, 'totalDuration'),
    // Zero values are left out of a profile that is there.
    llmMs: profile && (faults.duration(profile.llmDuration, 'llmDuration') ?? 0),
    toolMs: profile && (faults.duration(profile.toolDuration, 'toolDuration') ?? 0),
    attempts: asCount(profile?.attempts),
  };
}

const TARGET_FIELDS = ['type', 'name', 'xCoordinate', 'yCoordinate', 'text', 'button', 'scrollX', 'scrollY'];
const NESTED_TARGET_FIELDS = ['keys', 'element', 'path', 'swipeParams', 'toolCalls', 'afterUrl'];

function isRepeat(raw: JsonObject, previous: JsonObject | undefined): boolean {
  return (
    previous !== undefined &&
    TARGET_FIELDS.every((field) => raw[field] === previous[field]) &&
    NESTED_TARGET_FIELDS.every((field) => JSON.stringify(raw[field]) === JSON.stringify(previous[field]))
  );
}

function asContent(value: unknown): string | undefined {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : asText(value);
}

/** Named keys such as Enter are kept. Single characters may spell a password, so they count as typed text. */
function readKeys(value: unknown): { named?: string[]; typed?: string } {
  const keys = asArray(value).map((key) => asText(key) ?? '');
  if (keys.length === 0) return {};
  const isNamed = (key: string): boolean =>
    /^(ctrl|control|alt|option|shift|meta|cmd|command|enter|return|tab|esc|escape|space|backspace|delete|home|end|page_?(up|down)|(arrow_?)?(up|down|left|right)|f\d\d?)$/i.test(
      key,
    );
  return { named: someOf(keys.filter(isNamed)), typed: asText(keys.filter((key) => !isNamed(key)).join('')) };
}

function readAction(raw: JsonObject, previous: JsonObject | undefined, context: TestContext): Action {
  const { faults, secrets } = context;
  const element = camelCased(raw.element);
  const keys = readKeys(raw.keys);
  const text = asText(raw.text) ?? keys.typed;
  if (element && !hasFixedValue(asText(element.type))) {
    for (const value of [asText(element.value), asText(element.selectedValue)]) {
      if (value !== undefined && value !== text) secrets.push(value);
    }
  }
  const isField = /^(input|textarea|select)$/i.test(asText(element?.tagName) ?? '');
  const screenshot = artifactOf('screenshot', asText(raw.screenshotUrl), context.outDirectory);
  return {
    name: asText(raw.name) ?? asText(raw.type) ?? 'action',
    type: asText(raw.type),
    startTime: faults.time(raw.startTime, "an action's startTime"),
    durationMs: faults.duration(raw.duration, "an action's duration"),
    explanation: asText(raw.llmMessage),
    repeated: isRepeat(raw, previous) || undefined,
    typedText: text,
    attributes: attributesOf({
      'testrun.action.url.before': asText(raw.beforeUrl),
      'testrun.action.url.after': asText(raw.afterUrl),
      'testrun.action.x': asNumber(raw.xCoordinate),
      'testrun.action.y': asNumber(raw.yCoordinate),
      'testrun.action.keys': keys.named,
      'testrun.element.tag': asText(element?.tagName),
      'testrun.element.id': asText(element?.id),
      'testrun.element.name': asText(element?.name),
      'testrun.element.test_id': asText(element?.dataTestid),
      'testrun.element.text':
        asText(element?.ariaLabel) ?? (isField ? undefined : asText(element?.textContent)),
      'gen_ai.response.id': asText(raw.responseId),
      'gen_ai.tool.call.id': asText(raw.toolCallId),
    }),
    artifacts: screenshot && [screenshot],
    toolCalls: someOf(
      faults.objects(raw.toolCalls, 'toolCalls').map((call) => ({
        name: asText(call.name) ?? 'tool',
        input: asContent(call.input),
        output: asContent(call.output),
      })),
    ),
  };
}

function cacheResultOf(mode: string): StepCache['result'] {
  if (mode === 'cache') return 'replayed';
  return mode === 'cache_fallback_to_cua' ? 'fallback' : 'unused';
}

export function readStep(raw: JsonObject, index: number, context: TestContext): Step {
  const { faults } = context;
  const title = asText(raw.title);
  const status = statusOf(raw.status);
  const type = stepTypeOf(raw.stepType);
  const executionMode = executionModeOf(raw.executionMode);
  const actions = faults
    .objects(raw.actions, 'actions')
    .map((action, at, all) => readAction(action, all[at - 1], context));
  const { durationMs, llmMs, toolMs, attempts } = readProfile(raw, faults);
  const ran = status === 'succeeded' || status === 'failed' || actions.length > 0 || Boolean(durationMs);
  return {
    name: title ?? `Step ${index + 1}`,
    // In a finished test, a step that is still pending was never reached.
    outcome: status === 'pending' && !ran ? 'skipped' : outcomeOf(status),
    type,
    reason: asText(raw.failureReasonCategory),
    ran: ran ? undefined : false,
    executionMode,
    cache: {
      result: cacheResultOf(executionMode),
      eligible: type !== 'verification' && !ASSERTION_TITLE.test(title ?? ''),
      status: readCacheStatus(raw.cacheStatus),
    },
    startTime: faults.time(raw.startTime, "a step's startTime"),
    durationMs,
    llmMs,
    toolMs,
    attempts,
    explanation: asText(raw.explanation),
    actions: someOf(actions),
  };
}
