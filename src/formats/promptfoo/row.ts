import { failsTest, idOf, type Outcome, type Score, type Test, UnreadableError } from '../../model/index.js';
import { asCount, asDuration, asNumber, asObject, asText, type JsonObject } from '../support/json.js';
import { idOfTitles } from '../support/names.js';
import { privateTextIn, privateVariablesIn, secretsIn } from '../support/private-text.js';
import { sumUsage } from '../support/usage.js';
import { attributesOf, someOf } from '../support/values.js';
import { graderUsageOf, isCached, modelOf, toolCallsOf, usageOf } from './calls.js';
import { checksOf } from './checks.js';

const FAILURE_REASONS: Record<number, Outcome> = { 1: 'failed', 2: 'errored' };

/** A row as a test, less what depends on the rows around it. */
export interface Row {
  test: Omit<Test, 'key'>;
  /** Its place in the file. */
  index: number;
  rowId: string | undefined;
  testIndex: number | undefined;
  promptIndex: number | undefined;
  promptId: string;
  /** The same for the repeats of a test case, and not for two that only share a description. */
  content: string;
}

/** promptfoo adds these, and they can differ between repeats. */
const RUNTIME_VARIABLE = /^(__|_conversation$|sessionId$)/;

export function isRow(value: unknown): value is JsonObject {
  const row = asObject(value);
  if (typeof row?.success !== 'boolean') return false;
  return 'promptIdx' in row || ('vars' in row && asObject(row.prompt) !== undefined);
}

function outcomeOf(row: JsonObject): Outcome {
  if (row.success) return 'passed';
  // `error` is set for a failed assertion too.
  return (
    FAILURE_REASONS[asCount(row.failureReason) ?? 0] ??
    (row.error && !row.gradingResult ? 'errored' : 'failed')
  );
}

function scoresOf(row: JsonObject): Score[] | undefined {
  const named = asObject(row.namedScores) ?? asObject(asObject(row.gradingResult)?.namedScores);
  return someOf(
    Object.entries({ score: row.score, ...named }).map(([name, given]) => {
      const value = asNumber(given);
      return value === undefined ? undefined : { name, value };
    }),
  );
}

function idOfVariables(variables: unknown): string {
  const entries = Object.entries(asObject(variables) ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return idOf(JSON.stringify(entries));
}

/** A body that is JSON, as chat prompts are, is quoted by its parts. */
function withParts(text: unknown): unknown[] {
  try {
    const parsed: unknown = typeof text === 'string' && /^\s*[[{]/.test(text) ? JSON.parse(text) : [];
    return [
      text,
      Array.isArray(parsed) ? parsed.map((part: unknown) => asObject(part)?.content ?? part) : parsed,
    ];
  } catch {
    return [text];
  }
}

export function readRow(value: unknown, index: number): Row {
  const row = asObject(value);
  if (typeof row?.success !== 'boolean')
    throw new UnreadableError('invalid', '"success" is not true or false');
  const [testCase, prompt, response] = [asObject(row.testCase), asObject(row.prompt), asObject(row.response)];
  const grading = asObject(row.gradingResult);
  const providerId = asText(asObject(row.provider)?.id ?? row.provider);
  const configuration = asText(asObject(row.provider)?.label) ?? providerId;
  const promptId = asText(row.promptId) ?? idOf(asText(prompt?.label ?? prompt?.display ?? prompt?.raw));
  const description = asText(testCase?.description ?? row.description);
  const subject = description ?? idOfVariables(testCase?.vars ?? row.vars);
  const outcome = outcomeOf(row);
  const isErrored = outcome === 'errored';
  const checks = checksOf(grading, outcome === 'passed');
  const { model } = modelOf(row.provider);
  const usage = usageOf(row);
  const durationMs = asDuration(row.latencyMs);
  const tools = toolCallsOf(response?.output);
  const failure = isErrored ? 'provider_error' : (checks.find(failsTest)?.type ?? 'assertion');
  const test: Row['test'] = {
    id: idOfTitles(subject, promptId, providerId, configuration),
    name: description ?? `test ${subject.slice(0, 8)}`,
    outcome,
    flaky: false,
    reason: outcome === 'passed' ? undefined : failure,
    explanation: outcome === 'passed' ? undefined : (asText(row.error) ?? asText(grading?.reason)),
    durationMs,
    model,
    configuration,
    usage: sumUsage([usage, ...graderUsageOf(row)]),
    // An error is given a score of 0, though nothing was scored.
    scores: isErrored ? undefined : scoresOf(row),
    checks: someOf(checks),
    attributes: attributesOf({
      'testrun.promptfoo.prompt.id': promptId,
      'testrun.promptfoo.provider.id': providerId,
    }),
    actions: [
      {
        name: model ?? configuration ?? 'unknown',
        type: 'model_call',
        outcome: isErrored ? 'errored' : 'passed',
        durationMs,
        usage,
        toolCalls: someOf(tools.map(({ call }) => call)),
        attributes: attributesOf({ 'testrun.response.cached': isCached(response) || undefined }),
      },
    ],
    secrets: secretsIn([
      row.provider,
      prompt?.config,
      testCase?.options,
      testCase?.provider,
      row.vars,
      testCase?.vars,
    ]),
    privateText: privateTextIn([
      withParts(prompt?.raw),
      privateVariablesIn([row.vars, testCase?.vars]),
      tools.length > 0 ? tools.map(({ values }) => values) : response?.output,
    ]),
  };
  const [testIndex, promptIndex] = [asCount(row.testIdx), asCount(row.promptIdx)];
  const variables = Object.entries(asObject(testCase?.vars ?? row.vars) ?? {});
  const given = Object.fromEntries(variables.filter(([name]) => !RUNTIME_VARIABLE.test(name)));
  const content = idOf(test.id, idOfVariables(given), JSON.stringify(testCase?.assert));
  return { test, index, rowId: asText(row.id), testIndex, promptIndex, promptId, content };
}
