import { LIMITS } from '../../model/index.js';
import { isSecretField } from '../../model/redaction/value-judgement.js';
import { someOf } from './values.js';

/** A shorter line is too likely to be an ordinary word. */
const SHORTEST_LINE = 12;
const ORDINARY_WORD = /^\p{Ll}{1,11}$/u;

/** Every string and number in a JSON value, however deep, with the name of the field that holds it. */
function* leavesOf(root: unknown): Generator<[field: string, leaf: string | number]> {
  const waiting: [string, unknown][] = [['', root]];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [field, value] = next;
    if (typeof value === 'string' || typeof value === 'number') yield [field, value];
    else if (Array.isArray(value)) for (const item of value) waiting.push([field, item]);
    else if (typeof value === 'object' && value)
      for (const entry of Object.entries(value)) waiting.push(entry);
  }
}

/**
 * The text in prompts, variables or output, for a test's `privateText`. Redaction finds whole repeats of a
 * bounded length, so a text also comes line by line, and a long line in pieces.
 */
export function privateTextIn(value: unknown): string[] | undefined {
  const pieces = new Set<string>();
  for (const [, leaf] of leavesOf(value)) {
    const text = String(leaf);
    if (text !== '' && text.length <= LIMITS.textLength) pieces.add(text);
    for (const line of text.split('\n')) {
      for (let at = 0; at + SHORTEST_LINE <= line.length; at += LIMITS.textLength - SHORTEST_LINE) {
        pieces.add(line.slice(at, at + LIMITS.textLength));
      }
    }
  }
  return someOf([...pieces]);
}

/** A test's variables, less those that are one ordinary word, such as a topic that its messages will name. */
export function privateVariablesIn(variables: unknown): unknown[] {
  return [...leavesOf(variables)].map(([, leaf]) => leaf).filter((leaf) => !ORDINARY_WORD.test(String(leaf)));
}

/** The values in a configuration whose field is named like a credential, for `secrets`. */
export function secretsIn(configuration: unknown): string[] | undefined {
  const secrets = new Set<string>();
  for (const [field, leaf] of leavesOf(configuration)) {
    const value = String(leaf);
    if (isSecretField(field, value)) secrets.add(value.replace(/^(?:bearer|basic|token) /i, ''));
  }
  return someOf([...secrets]);
}

/** A tool's arguments or result as text. */
export function contentOf(value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value);
}
