import {
  type Action,
  LIMITS,
  type Outcome,
  type ResultNode,
  roundToMicroseconds,
  type Step,
} from '../../model/index.js';
import { asDuration, asObject, asObjects, asText } from '../support/json.js';
import { explain, splitTyped, stepTitle } from '../support/messages.js';
import type { Call, Stream } from './streams.js';

export type Contents = Pick<Step, 'steps' | 'actions'>;

const STEP_TYPES = new Map([
  ['hook', 'hook'],
  ['fixture', 'fixture'],
  ['test.step', 'step'],
  ['tracingGroup', 'step'],
]);
const TYPING = /^(fill|type|press_sequentially|insert|(keyboard_)?(type|insert_text))$/;
const NAMED_KEY = /^(?:[A-Za-z]{2,}\+)*(?!Key[A-Z]$|Digit\d$|Numpad\d$)[A-Z]\w+$|^(?:Control|Meta|Alt)\w*\+/;

/** Version 10 gives the kind as the method; before it, the method is `step` and the kind opens the id. */
function kindOf({ before, id }: Call): string {
  return before.method === 'step' ? (id.split('@')[0] ?? '') : (asText(before.method) ?? '');
}

function snakeCased(name: string): string {
  return (
    name
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  ).join('_');
}

/** The API method, such as `click`. The runner's own record of a call has only a title. */
function actionTypeOf(call: Call, twin: Call | undefined): string {
  if (kindOf(call) === 'expect') return 'expect';
  const { before } = twin ?? call;
  const method =
    before.class === 'Test'
      ? (/^\w+\.(\w+)/.exec(asText(before.apiName) ?? '')?.[1] ??
        /^[A-Za-z]+(?: [A-Za-z]+(?= |$))*/.exec(asText(before.title) ?? '')?.[0])
      : asText(before.method);
  if (method === '__waitInfo__' || method === 'waitForEventInfo') return 'wait';
  return snakeCased(method ?? '') || 'call';
}

/** Single characters may spell a password, so only named keys such as Enter are not typed text. */
function typedKeyOf({ params }: Call): string | undefined {
  const key = asText(params.key);
  return key === undefined || NAMED_KEY.test(key) ? undefined : key;
}

function typedTextOf(call: Call, type: string): string | undefined {
  const { value, text, promptText } = call.params;
  return (TYPING.test(type) ? asText(value ?? text) : asText(promptText)) ?? typedKeyOf(call);
}

export function errorOf({ after }: Call): string | undefined {
  const error = asObject(after?.error);
  return error && (asText(error.message) ?? asText(asObject(error.error)?.message) ?? 'The call failed.');
}

function outcomeOf(call: Call): Outcome {
  if (!call.after) return 'incomplete';
  if (errorOf(call) !== undefined) return 'failed';
  return asObjects(call.after.annotations).some(({ type }) => type === 'skip') ? 'skipped' : 'passed';
}

function nodeOf(call: Call, stream: Stream, secrets: string[]): ResultNode & { outcome: Outcome } {
  const error = errorOf(call);
  const end = call.end ?? stream.end ?? call.start;
  return {
    outcome: outcomeOf(call),
    startTime: call.start,
    durationMs: asDuration(roundToMicroseconds(end - call.start)),
    explanation: error && explain([error], secrets),
  };
}

function actionOf(call: Call, twin: Call | undefined, stream: Stream, secrets: string[]): Action {
  const { before, params } = call;
  const type = actionTypeOf(call, twin);
  const given = asText(before.title) ?? asText(before.apiName) ?? type;
  const { title, typed } = splitTyped(given);
  const key = typedKeyOf(call);
  const url = asText(params.url);
  const subtitle = asText(before.subtitle);
  // Older titles name their target; a subtitle, or a library call's parameters, are needed otherwise.
  const target = subtitle ?? (before.title === undefined ? (asText(params.selector) ?? url) : undefined);
  const name = [key === undefined ? title : title.replace(` "${key}"`, ''), target].filter(Boolean).join(' ');
  return {
    name,
    type,
    ...nodeOf(call, stream, secrets),
    typedText: typedTextOf(twin ?? call, type) ?? typedTextOf(call, type) ?? asText(typed),
  };
}

/**
 * Nests calls into steps and actions. A runner records each action twice, so its stream alone gives the
 * tree, and the browser's record adds the method where the two can be linked.
 */
export function contentsOf(streams: Stream[], secrets: string[]): Contents {
  const [runners, browsers] = [streams.filter((s) => s.isRunner), streams.filter((s) => !s.isRunner)];
  const twins = new Map<string, Call>();
  for (const call of runners.length > 0 ? browsers.flatMap(({ calls }) => calls) : []) {
    const id = asText(call.before.stepId) ?? call.id;
    if (!twins.has(id)) twins.set(id, call);
  }
  const root: Contents = {};
  for (const stream of runners.length > 0 ? runners : browsers) {
    const homes = new Map<unknown, { contents: Contents; depth: number }>();
    for (const call of stream.calls) {
      const home = homes.get(call.before.parentId) ?? { contents: root, depth: 0 };
      homes.set(call.id, home);
      const kind = kindOf(call);
      const type = STEP_TYPES.get(kind);
      // Options such as baseURL are fixtures too, which Playwright's own viewer hides by their group.
      const isNoise = kind.endsWith('attach') || (type === 'fixture' && call.before.group !== undefined);
      if (isNoise && errorOf(call) === undefined) continue;
      if (type === undefined) {
        (home.contents.actions ??= []).push(actionOf(call, twins.get(call.id), stream, secrets));
        continue;
      }
      const name = stepTitle(asText(call.before.title) ?? asText(call.before.apiName), secrets);
      const step: Step = { name, type, ...nodeOf(call, stream, secrets) };
      (home.contents.steps ??= []).push(step);
      if (home.depth + 1 < LIMITS.nesting) homes.set(call.id, { contents: step, depth: home.depth + 1 });
    }
  }
  if (runners.length === 0) failGroups(root);
  return root;
}

/** A library's group records no error of its own. */
function failGroups({ steps = [] }: Contents): void {
  for (const step of steps) {
    failGroups(step);
    const failed = [...(step.steps ?? []), ...(step.actions ?? [])].find(
      ({ outcome }) => outcome === 'failed',
    );
    if (failed) Object.assign(step, { outcome: 'failed', explanation: failed.explanation });
  }
}
