import type { Outcome, ResultNode } from '../../model/index.js';
import type { Annotation } from '../support/annotations.js';
import {
  asArray,
  asDuration,
  asEpochMs,
  asNumber,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { TITLE_SEPARATOR } from '../support/names.js';

const OUTCOME_BY_STATUS = new Map<unknown, Outcome>([
  ['passed', 'passed'],
  ['failed', 'failed'],
  ['broken', 'errored'],
  ['skipped', 'skipped'],
]);

/** A test or step that was cut off has no status, or `unknown`. */
export function outcomeOf({ status }: JsonObject): Outcome {
  return OUTCOME_BY_STATUS.get(asText(status)?.toLowerCase()) ?? 'incomplete';
}

export function timesOf({ start, stop }: JsonObject): Pick<ResultNode, 'startTime' | 'durationMs'> {
  return {
    startTime: asEpochMs(start),
    durationMs: asDuration((asNumber(stop) ?? NaN) - (asNumber(start) ?? NaN)),
  };
}

export function labelPairsOf(raw: JsonObject): Annotation[] {
  return asObjects(raw.labels).map(({ name, value }) => [name, value]);
}

export function labelValueOf(raw: JsonObject, wanted: string): string | undefined {
  return asText(asObjects(raw.labels).findLast(({ name }) => name === wanted)?.value);
}

export function parameterOf(raw: JsonObject, wanted: string): JsonObject | undefined {
  return asObjects(raw.parameters).find(({ name }) => name === wanted);
}

export function platformOf(raw: JsonObject): string | undefined {
  return labelValueOf(raw, 'framework') === 'playwright'
    ? asText(parameterOf(raw, 'Project')?.value)
    : undefined;
}

/** The suites that Allure's report shows a test under, then its title. */
export function qualifiedNameOf(raw: JsonObject): string {
  const [parent, suite, subSuite] = ['parentSuite', 'suite', 'subSuite'].map((name) =>
    labelValueOf(raw, name),
  );
  const suites = [parent === platformOf(raw) ? undefined : parent, suite, subSuite].filter(Boolean);
  const fallback = labelValueOf(raw, 'testClass') ?? labelValueOf(raw, 'feature');
  const path = suites.length > 0 ? suites : fallback ? [fallback] : asArray(raw.titlePath).map(asText);
  return [...path, asText(raw.name) ?? asText(raw.fullName)].filter(Boolean).join(TITLE_SEPARATOR);
}

/** The method behind a title, by which the runner's other reports know the test. */
export function methodOf(raw: JsonObject): string | undefined {
  return labelValueOf(raw, 'testMethod') ?? /^[\w.$]+[.#](\w+)$/.exec(asText(raw.fullName) ?? '')?.[1];
}
