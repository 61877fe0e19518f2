/** What both of Cucumber's reports come down to. */
import {
  type Artifact,
  type Attempt,
  isFailure,
  keyOf,
  type KeyPart,
  type Outcome,
  type Step,
  type Test,
} from '../../model/index.js';
import { mentionsSecret } from '../../model/redaction/secret-names.js';
import { isSecretField } from '../../model/redaction/value-judgement.js';
import {
  annotationsOfTags,
  bareTags,
  ISSUES_ATTRIBUTE,
  issuesIn,
  ownerIn,
  TAGS_ATTRIBUTE,
} from '../support/annotations.js';
import { conceal } from '../support/conceal.js';
import { explain } from '../support/messages.js';
import { idOfTitles, TITLE_SEPARATOR } from '../support/names.js';
import { failureReason } from '../support/reasons.js';
import { attributesOf, someOf } from '../support/values.js';

export interface RawStep {
  name: string;
  isHook: boolean;
  /** `undefined` for one that has not finished. */
  status: string | undefined;
  startTime?: number;
  durationMs?: number;
  error?: string;
  /** The rows of its data table. */
  table?: string[][];
  artifacts?: Artifact[];
}

export interface RawAttempt {
  startTime?: number;
  durationMs?: number;
  steps: RawStep[];
  isRunning?: boolean;
  /** The report says so, whatever its steps show. */
  hasFailed?: boolean;
  logs: string[];
}

export interface Scenario {
  uri: string | undefined;
  line: number | undefined;
  /** The feature, any rule, and the scenario. */
  titles: string[];
  /** What tells an outline's example from the others, in words and for good. */
  example?: { label: string | undefined; values: string[]; columns?: string[] };
  tags: string[];
}

/** From best to worst, as Cucumber ranks them. */
const STATUSES: [status: string | undefined, outcome: Outcome, reason?: string, explanation?: string][] = [
  ['passed', 'passed'],
  ['skipped', 'skipped'],
  [undefined, 'incomplete'],
  ['pending', 'incomplete', 'pending_step', 'The step is pending'],
  ['undefined', 'errored', 'undefined_step', 'No definition matches the step'],
  ['ambiguous', 'errored', 'ambiguous_step', 'Several definitions match the step'],
  ['failed', 'failed'],
];
/** behave's own. */
const SYNONYMS = new Map([
  ['untested', 'skipped'],
  ['error', 'failed'],
  ['hook_error', 'failed'],
]);
const QUOTED = /"([^"]+)"|(?<!\w)'([^']+)'(?!\w)/g;

function rankOf({ status: given }: RawStep): number {
  const status = given && (SYNONYMS.get(given.toLowerCase()) ?? given.toLowerCase());
  const rank = STATUSES.findIndex(([known]) => known === status);
  return rank >= 0 ? rank : STATUSES.findIndex(([known]) => known === undefined);
}

/** A table names its values in its first row, or in its first column. */
function secretsInTable(rows: readonly (readonly string[])[]): string[] {
  return rows.flatMap((row, index) =>
    row.filter(
      (cell, column) =>
        !mentionsSecret(cell) &&
        ((index > 0 && isSecretField(rows[0]?.[column] ?? '', cell)) ||
          (column === 1 && row.length === 2 && isSecretField(row[0] ?? '', cell))),
    ),
  );
}

/** In `I type "x" into the "password" field`, the value is quoted and the kind of secret is named. */
function secretsInStep({ name, table = [] }: RawStep): string[] {
  const quoted = mentionsSecret(name)
    ? [...name.matchAll(QUOTED)].map(([, double, single]) => double ?? single ?? '')
    : [];
  const isValue = (text: string): boolean => !mentionsSecret(text) || !/^[\p{L} ]+$/u.test(text);
  const isExpectation = /^Then /.test(name);
  return [...(isExpectation ? [] : quoted.filter(isValue)), ...secretsInTable(table)];
}

function readStep(raw: RawStep, hidden: string[], secrets: string[]): Step {
  const [, outcome = 'incomplete', reason, stock] = STATUSES[rankOf(raw)] ?? [];
  const name = conceal(raw.name, hidden);
  const error = explain([raw.error], secrets);
  return {
    name,
    type: raw.isHook ? 'hook' : 'step',
    outcome,
    reason: outcome === 'failed' ? (failureReason(error) ?? 'error') : reason,
    startTime: raw.startTime,
    durationMs: raw.durationMs,
    explanation: error ? conceal(error, hidden) : stock && `${stock}: ${name}`,
    artifacts: someOf(raw.artifacts ?? []),
  };
}

function readAttempt(raw: RawAttempt, hidden: string[], secrets: string[]): Attempt & Pick<Test, 'reason'> {
  const steps = raw.steps.map((step) => readStep(step, hidden, secrets));
  const ranks = raw.steps.map(rankOf);
  const deciding = steps[ranks.indexOf(ranks.reduce((worst, rank) => Math.max(worst, rank), 0))];
  const outcome = deciding?.outcome ?? 'skipped';
  const attempt = { startTime: raw.startTime, durationMs: raw.durationMs, steps: someOf(steps) };
  if (raw.hasFailed && !isFailure(outcome))
    return { outcome: 'failed', reason: 'error', explanation: 'A hook of the scenario failed.', ...attempt };
  return {
    outcome: raw.isRunning && !isFailure(outcome) ? 'incomplete' : outcome,
    reason: deciding ? deciding.reason : raw.isRunning ? undefined : 'no_steps',
    explanation: deciding?.explanation,
    ...attempt,
  };
}

function pathOf({ uri }: Scenario): string | undefined {
  return uri?.replaceAll('\\', '/').replace(/^(file|classpath):/, '');
}

/** An example is known by its values, so that it keeps its history when only some are run. */
export function identityOf(scenario: Scenario): string {
  const file = pathOf(scenario)?.split('/').slice(-2).join('/');
  return idOfTitles(file, scenario.titles[0], scenario.titles.at(-1), ...(scenario.example?.values ?? []));
}

/** `occurrence` numbers the scenarios of one identity. `runKey` stands in for a start time. */
export function testOf(scenario: Scenario, occurrence: number, raws: RawAttempt[], runKey: KeyPart): Test {
  const { titles, example, tags } = scenario;
  const hidden = [
    ...new Set([
      ...secretsInTable(example?.columns ? [example.columns, example.values] : []),
      ...raws.flatMap(({ steps }) => steps.flatMap(secretsInStep)),
    ]),
  ];
  const secrets = [...hidden];
  const attempts = raws.map((raw) => readAttempt(raw, hidden, secrets));
  const own = attempts.pop() ?? { outcome: 'incomplete' };
  const id = occurrence === 0 ? identityOf(scenario) : idOfTitles(identityOf(scenario), String(occurrence));
  const title =
    conceal(titles.at(-1) ?? '', example ? hidden : []) + (example?.label ? ` (${example.label})` : '');
  const annotations = annotationsOfTags(tags);
  return {
    ...own,
    key: keyOf('cucumber', id, raws[0]?.startTime ?? runKey),
    id,
    name: [...titles.slice(0, -1), title].join(TITLE_SEPARATOR),
    flaky: own.outcome === 'passed' && attempts.some(({ outcome }) => isFailure(outcome)),
    owner: ownerIn(annotations),
    attempts: raws.length > 1 ? raws.length : undefined,
    otherAttempts: someOf(attempts.map(({ reason, ...attempt }) => attempt)),
    stdout: raws.at(-1)?.logs.join('\n') || undefined,
    secrets: someOf(secrets),
    attributes: attributesOf({
      'code.file.path': pathOf(scenario),
      'code.line.number': scenario.line,
      [ISSUES_ATTRIBUTE]: issuesIn(annotations),
      [TAGS_ATTRIBUTE]: someOf([...new Set(bareTags(tags))]),
    }),
  };
}

export function textsOf(list: readonly unknown[]): string[] {
  return list.map((item) => (typeof item === 'string' ? item : ''));
}
