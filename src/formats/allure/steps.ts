import { basename } from 'node:path';
import { type Artifact, isFailure, LIMITS, type Step, UnreadableError } from '../../model/index.js';
import { isSecretField } from '../../model/redaction/value-judgement.js';
import { attachmentOf } from '../support/attachments.js';
import { conceal } from '../support/conceal.js';
import { asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { explain, stepTitle, withStack } from '../support/messages.js';
import { someOf } from '../support/values.js';
import { outcomeOf, timesOf } from './values.js';

export interface TestContext {
  directory: string;
  /** The values of the parameters that are not to be shown. */
  hidden: string[];
  /** Those, and what steps typed and errors quoted. */
  secrets: string[];
}

const HOOKS = /^(Before|After) Hooks$|^Worker Cleanup$/;

/** Python and JavaScript put a text value in quotes. */
export function valueOf({ value }: JsonObject): string | undefined {
  return asText(value)?.replace(/^(['"])(.*)\1$/s, '$2');
}

export function isSecret(parameter: JsonObject): boolean {
  const mode = asText(parameter.mode)?.toLowerCase();
  return (
    mode === 'hidden' ||
    mode === 'masked' ||
    isSecretField(asText(parameter.name) ?? '', valueOf(parameter) ?? '')
  );
}

/** The secret values in results or fixtures, and in all their steps. */
export function hiddenIn(nodes: readonly JsonObject[]): string[] {
  const values = new Set<string>();
  const waiting = [...nodes];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    for (const parameter of asObjects(node.parameters).filter(isSecret)) values.add(valueOf(parameter) ?? '');
    for (const step of asObjects(node.steps)) waiting.push(step);
  }
  return [...values].filter(Boolean);
}

export function explanationOf(details: unknown, { hidden, secrets }: TestContext): string | undefined {
  const { message, trace } = asObject(details) ?? {};
  const text = explain([withStack(asText(message), asText(trace))], secrets);
  return text && conceal(text, hidden);
}

/** Some writers make a step of each attachment, to show it in its place. */
function isAttachment({ status, steps, attachments }: JsonObject): boolean {
  return status === undefined && asObjects(steps).length === 0 && asObjects(attachments).length > 0;
}

export function artifactsOf(raw: JsonObject, { directory }: TestContext): (Artifact | undefined)[] {
  return [raw, ...asObjects(raw.steps).filter(isAttachment)]
    .flatMap(({ attachments }) => asObjects(attachments))
    .map(({ source, type }) => {
      const path = asText(source);
      return attachmentOf(
        path && basename(path),
        directory,
        asText(type)?.endsWith('-trace') ? 'trace' : undefined,
      );
    });
}

export function readSteps(list: unknown, context: TestContext, type = 'step', depth = 1): Step[] {
  const raws = asObjects(list).filter((raw) => type === 'fixture' || !isAttachment(raw));
  if (raws.length > 0 && depth > LIMITS.nesting)
    throw new UnreadableError('too_large', `steps nest deeper than the limit of ${LIMITS.nesting}`);
  return raws.map((raw) => {
    const title = asText(raw.name);
    // A step that only logs a line ends with no status.
    const outcome = raw.status === undefined && raw.stop !== undefined ? 'passed' : outcomeOf(raw);
    return {
      name: conceal(stepTitle(title, context.secrets), context.hidden),
      type: depth === 1 && HOOKS.test(title ?? '') ? 'hook' : type,
      outcome,
      ...timesOf(raw),
      explanation: isFailure(outcome) ? explanationOf(raw.statusDetails, context) : undefined,
      artifacts: someOf(artifactsOf(raw, context)),
      steps: someOf(readSteps(raw.steps, context, 'step', depth + 1)),
    };
  });
}
