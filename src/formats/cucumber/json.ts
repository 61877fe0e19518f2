/** The older JSON report: a list of features, written when the run is over. */
import { groupBy, keyOf, roundToMicroseconds, type Run, UnreadableError } from '../../model/index.js';
import type { Reading } from '../format.js';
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
import { Losses } from '../support/losses.js';
import { isMeantAsJson } from '../support/meant-as-json.js';
import type { SourceFile } from '../support/source-file.js';
import { REPORT_KIND_ATTRIBUTE } from '../support/twins.js';
import { asTime, occurrenceCounter } from '../support/values.js';
import { identityOf, type RawAttempt, type RawStep, type Scenario, testOf, textsOf } from './scenario.js';

const OWN_HEAD = [/^\s*\[\s*\{/, /"elements"\s*:\s*\[/, /"keyword"\s*:/];

interface Element {
  /** pytest-bdd gives an outline's examples one line, and only this tells them from a retry. */
  id: string | undefined;
  scenario: Scenario;
  attempt: RawAttempt;
}

export function looksLikeJsonReport(file: SourceFile): boolean {
  return isMeantAsJson(file) && OWN_HEAD.every((sign) => sign.test(file.head()));
}

/** behave gives features and scenarios a status of their own, and a failed hook shows nowhere else. */
function saysFailed({ status }: JsonObject): boolean {
  return status === 'failed' || status === 'error' || status === 'hook_error' || status === 'cleanup_error';
}

function hasFailedOutsideScenarios(feature: JsonObject): boolean {
  const hasFailed = (element: JsonObject): boolean =>
    saysFailed(element) || asObjects(element.steps).some(({ result }) => saysFailed(asObject(result) ?? {}));
  return saysFailed(feature) && !asObjects(feature.elements).some(hasFailed);
}

function isFeature(feature: JsonObject): boolean {
  return (
    ('elements' in feature || saysFailed(feature)) &&
    'keyword' in feature &&
    ('uri' in feature || 'location' in feature || 'name' in feature)
  );
}

/** behave has a `location` where the others have a `uri` and a `line`. */
function locationOf(node: JsonObject): { uri?: string; line?: number } {
  const [, uri, line] = /^(.*):(\d+)$/.exec(asText(node.location) ?? '') ?? [];
  return { uri: asText(node.uri) ?? uri, line: asCount(node.line ?? line) };
}

function stepOf(raw: JsonObject, unitMs: number, hook?: string): RawStep {
  const result = asObject(raw.result);
  const keyword = hook ?? asText(raw.keyword)?.trim();
  const rows = raw.rows ?? asObjects(raw.arguments).find((argument) => argument.rows)?.rows;
  const duration = asNumber(result?.duration);
  return {
    name: [keyword, asText(raw.name)].filter(Boolean).join(' ') || 'step',
    isHook: hook !== undefined || raw.hidden === true,
    // behave gives no result to a step that did not run.
    status: result ? asText(result.status) : unitMs > 1 ? 'skipped' : undefined,
    durationMs: duration === undefined ? undefined : asDuration(roundToMicroseconds(duration * unitMs)),
    error: textsOf([result?.error_message].flat()).join('\n') || undefined,
    table: asObjects(rows).map(({ cells }) => textsOf(asArray(cells))),
  };
}

/** Between its hooks. Those around a step are kept only where they went wrong. */
function stepsOf(element: JsonObject, background: JsonObject | undefined, unitMs: number): RawStep[] {
  const hooks = (node: JsonObject | undefined, field: 'before' | 'after', name: string): RawStep[] =>
    asObjects(node?.[field]).map((raw) => stepOf(raw, unitMs, name));
  const isFailed = ({ status }: RawStep): boolean => status === 'failed';
  // behave lists a background without results, and repeats its steps in each scenario.
  const steps = [...asObjects(background?.steps).filter(({ result }) => result), ...asObjects(element.steps)];
  return [
    ...[background, element].flatMap((node) => hooks(node, 'before', 'Before')),
    ...steps.flatMap((raw) => [
      ...hooks(raw, 'before', 'BeforeStep').filter(isFailed),
      stepOf(raw, unitMs),
      ...hooks(raw, 'after', 'AfterStep').filter(isFailed),
    ]),
    ...hooks(element, 'after', 'After'),
  ];
}

function elementOf(raw: JsonObject, background: JsonObject | undefined, feature: JsonObject): Element {
  if (!Array.isArray(raw.steps ?? [])) throw new UnreadableError('invalid', '"steps" is not a list');
  const { uri } = locationOf(feature);
  const { line } = locationOf(raw);
  const steps = stepsOf(raw, background, feature.uri === undefined && 'location' in feature ? 1000 : 1e-6);
  // An example's line is that of its row, which comes after the steps. The report has no other trace of the row.
  const own = asObjects(raw.steps).filter(({ hidden }) => !hidden);
  const isExample = own.length > 0 && own.every((step) => (locationOf(step).line ?? Infinity) < (line ?? 0));
  const tags = [feature, raw].flatMap((node) => asArray(node.tags));
  return {
    id: asText(raw.id),
    scenario: {
      uri,
      line,
      titles: [asText(feature.name) ?? uri ?? 'Feature', asText(raw.name) ?? 'unnamed scenario'],
      example: isExample ? { label: undefined, values: textsOf(own.map(({ name }) => name)) } : undefined,
      tags: tags.flatMap((tag) => asText(asObject(tag)?.name ?? tag) ?? []),
    },
    attempt: {
      startTime: asTime(raw.start_timestamp),
      durationMs: asDuration(
        roundToMicroseconds(steps.reduce((sum, step) => sum + (step.durationMs ?? 0), 0)),
      ),
      steps,
      hasFailed: saysFailed(raw),
      logs: asObjects(raw.steps).flatMap(({ output }) => textsOf(asArray(output))),
    },
  };
}

/** Each scenario with its attempts. A retry repeats the line of a scenario that failed. */
function executionsOf(feature: JsonObject, number: number, losses: Losses): Element[][] {
  const executions: Element[][] = [];
  const failedAt = new Map<number | undefined, Element[]>();
  let background: JsonObject | undefined;
  for (const [index, value] of asArray(feature.elements).entries()) {
    const raw = asObject(value);
    if (raw?.type === 'background') {
      background = raw;
      continue;
    }
    const element = losses.attempt(`scenario ${index + 1} of feature ${number} was left out`, () => {
      if (!raw) throw new UnreadableError('invalid', 'it is not an object');
      return elementOf(raw, background, feature);
    });
    background = undefined;
    if (!element) continue;
    const { line } = element.scenario;
    const failed = failedAt.get(line) ?? [];
    const [earlier] = failed;
    const isRetry =
      earlier && earlier.id === element.id && identityOf(earlier.scenario) === identityOf(element.scenario);
    const attempts = isRetry ? failed : [];
    if (attempts.push(element) === 1) executions.push(attempts);
    const { hasFailed, steps } = element.attempt;
    if (line !== undefined && (hasFailed || steps.some(({ status }) => status === 'failed')))
      failedAt.set(line, attempts);
    else failedAt.delete(line);
  }
  const scenarios = executions.flatMap(([first]) => first?.scenario ?? []);
  for (const namesakes of groupBy(scenarios, ({ titles }) => titles.at(-1)).values()) {
    for (const { example, line } of namesakes.length > 1 ? namesakes : [])
      if (example) example.label = `line ${line ?? 0}`;
  }
  return executions;
}

export function readJsonReport(file: SourceFile): Reading | undefined {
  const features = asArray(file.jsonIf(looksLikeJsonReport));
  if (!asObjects(features).some(isFeature)) return undefined;
  const losses = new Losses(file.path);
  const executions = features.flatMap((value, index) => {
    const feature = asObject(value);
    if (feature && Array.isArray(feature.elements ?? [])) return executionsOf(feature, index + 1, losses);
    losses.add('invalid', `feature ${index + 1} was left out: it has no list of elements`);
    return [];
  });
  const attempts = executions.flat().map(({ attempt }) => attempt);
  const startTime = attempts.reduce((first, each) => Math.min(first, each.startTime ?? Infinity), Infinity);
  const durations = attempts.flatMap(({ steps }) => steps.map(({ durationMs = 0 }) => durationMs));
  // With no times, durations finer than a millisecond tell a copy from the next run.
  const isDistinct = durations.filter((duration) => !Number.isInteger(duration)).length > 1;
  const stamp = isDistinct ? durations.join() : keyOf(file.path, file.mtimeMs);
  const key = keyOf(
    'cucumber',
    'json',
    startTime < Infinity ? startTime : stamp,
    asText(asObject(features[0])?.uri),
  );
  const occurrenceOf = occurrenceCounter();
  const tests = executions.flatMap((elements) => {
    const scenario = elements[0]?.scenario;
    const own = elements.map(({ attempt }) => attempt);
    return scenario ? testOf(scenario, occurrenceOf(identityOf(scenario)), own, key) : [];
  });
  const broken = asObjects(features).find(hasFailedOutsideScenarios);
  const run: Run = {
    format: 'cucumber',
    key,
    completion: 'complete',
    outcome: broken ? 'errored' : losses.count > 0 ? 'incomplete' : undefined,
    explanation: broken && `A hook of the feature "${asText(broken.name) ?? ''}" failed.`,
    startTime: startTime < Infinity ? startTime : undefined,
    attributes: { [REPORT_KIND_ATTRIBUTE]: 'json' },
    tests,
  };
  // The messages of the same run go first.
  return { runs: [run], problems: losses.problems(), holdUntil: 0 };
}
