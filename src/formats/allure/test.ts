import { type Artifact, type Attempt, idOf, isFailure, keyOf, type Test } from '../../model/index.js';
import {
  type Annotation,
  annotationsOfTags,
  bareTags,
  ISSUES_ATTRIBUTE,
  issuesIn,
  ownerIn,
  TAGS_ATTRIBUTE,
} from '../support/annotations.js';
import { conceal } from '../support/conceal.js';
import { asNumber, asObjects, asText, type JsonObject } from '../support/json.js';
import { idOfTitles } from '../support/names.js';
import { attemptsOf } from '../support/outline.js';
import { failureReason } from '../support/reasons.js';
import { FUNCTION_ATTRIBUTE } from '../support/twins.js';
import { attributesOf, someOf } from '../support/values.js';
import type { Fixtures } from './entry.js';
import {
  artifactsOf,
  explanationOf,
  hiddenIn,
  isSecret,
  readSteps,
  type TestContext,
  valueOf,
} from './steps.js';
import {
  labelValueOf,
  labelPairsOf,
  methodOf,
  outcomeOf,
  platformOf,
  qualifiedNameOf,
  timesOf,
} from './values.js';

/** A result with the fixtures of all its containers. */
export interface RawAttempt extends Fixtures {
  raw: JsonObject;
}

const LONGEST_SHOWN_VALUE = 40;

function byStart(fixtures: JsonObject[]): JsonObject[] {
  return fixtures.toSorted((a, b) => (asNumber(a.start) ?? 0) - (asNumber(b.start) ?? 0));
}

function readAttempt({ raw, befores, afters }: RawAttempt, context: TestContext): Attempt {
  const outcome = outcomeOf(raw);
  return {
    outcome,
    ...timesOf(raw),
    explanation: outcome === 'passed' ? undefined : explanationOf(raw.statusDetails, context),
    artifacts: someOf(artifactsOf(raw, context)),
    steps: someOf([
      ...readSteps(byStart(befores), context, 'fixture'),
      ...readSteps(raw.steps, context),
      ...readSteps(byStart(afters), context, 'fixture'),
    ]),
  };
}

function reasonOf({ outcome, explanation }: Attempt): string | undefined {
  if (outcome === 'incomplete') return 'no_status';
  return isFailure(outcome)
    ? (failureReason(explanation) ?? (outcome === 'failed' ? 'assertion' : 'error'))
    : undefined;
}

/** The parameters that tell the rows of one test apart. */
function parametersOf(raw: JsonObject): JsonObject[] {
  const hasPlatform = platformOf(raw) !== undefined;
  return asObjects(raw.parameters).filter(
    (parameter) =>
      !parameter.excluded && !isSecret(parameter) && !(hasPlatform && parameter.name === 'Project'),
  );
}

function rowOf(raw: JsonObject): string {
  const title = asText(raw.name) ?? '';
  const shown = parametersOf(raw).flatMap((parameter) => {
    const value = valueOf(parameter) ?? '';
    return title.includes(value) || value.length > LONGEST_SHOWN_VALUE
      ? []
      : `${asText(parameter.name) ?? ''}=${value}`;
  });
  return shown.length > 0 ? ` [${shown.join(', ')}]` : '';
}

function linksOf(raw: JsonObject): Artifact[] {
  return asObjects(raw.links).flatMap(({ type, url }) => {
    const kind = type === 'issue' || type === 'tms' ? type : 'link';
    return typeof url === 'string' && /^https?:\/\//i.test(url) ? { kind, url } : [];
  });
}

function keyOfAttempt(id: string, start: number | string | undefined): string {
  return keyOf('allure', id, start);
}

/** Files land in any order, so a test may have been recorded by the key of any of its attempts. */
export function attemptKeysOf(test: Test): string[] {
  return attemptsOf(test).map(({ startTime }) => keyOfAttempt(test.id, startTime));
}

export function readTest(deciding: RawAttempt, others: RawAttempt[], directory: string): Test {
  const { raw } = deciding;
  const hidden = hiddenIn(
    [deciding, ...others].flatMap((each) => [each.raw, ...each.befores, ...each.afters]),
  );
  const context = { directory, hidden, secrets: [...hidden] };
  const own = readAttempt(deciding, context);
  const otherAttempts = others.map((other) => readAttempt(other, context));
  const name = qualifiedNameOf(raw) + rowOf(raw);
  const historyId = asText(raw.historyId);
  const id = historyId === undefined ? idOfTitles(asText(raw.fullName), name) : idOf(historyId);
  const isKnownByTime = historyId !== undefined && own.startTime !== undefined;
  const tags = labelPairsOf(raw).flatMap(([label, value]) => (label === 'tag' ? (asText(value) ?? []) : []));
  const annotations = [
    ...annotationsOfTags(tags),
    ...labelPairsOf(raw),
    ...asObjects(raw.links).map(({ type, name, url }): Annotation => [type === 'issue' && type, name ?? url]),
  ];
  return {
    ...own,
    key: keyOfAttempt(id, isKnownByTime ? own.startTime : keyOf(asText(raw.uuid), own.startTime)),
    id,
    name: conceal(name, hidden),
    flaky: own.outcome === 'passed' && otherAttempts.some(({ outcome }) => isFailure(outcome)),
    reason: reasonOf(own),
    owner: ownerIn(annotations),
    platform: platformOf(raw),
    attempts: others.length > 0 ? others.length + 1 : undefined,
    otherAttempts: someOf(otherAttempts),
    artifacts: someOf([...(own.artifacts ?? []), ...linksOf(raw)]),
    secrets: someOf(context.secrets),
    attributes: attributesOf({
      [FUNCTION_ATTRIBUTE]: methodOf(raw),
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
      [TAGS_ATTRIBUTE]: bareTags(tags),
      'testrun.test.severity': labelValueOf(raw, 'severity'),
    }),
  };
}
