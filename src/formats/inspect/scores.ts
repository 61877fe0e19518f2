import type { Score } from '../../model/index.js';
import { asNumber, asObject, asText } from '../support/json.js';
import type { Resolve } from './values.js';

const GRADES = new Map(Object.entries({ c: 1, p: 0.5, i: 0, n: 0, yes: 1, true: 1, no: 0, false: 0 }));
/** A longer value is an answer rather than a grade. */
const LONGEST_LABEL = 32;

export interface Scoring {
  scorer: string;
  scores: Score[];
  passed: boolean;
}

function numberOf(value: unknown): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  return asNumber(value) ?? (typeof value === 'string' ? GRADES.get(value.toLowerCase()) : undefined);
}

/** A list has the mean of its values. */
function scoreOf(name: string, given: unknown): { score: Score; passed: boolean } {
  const values = (Array.isArray(given) ? given : [given]).map(numberOf);
  const numbers = values.filter((value) => value !== undefined);
  const value = asNumber(numbers.reduce((sum, item) => sum + item, 0) / numbers.length);
  const label = typeof given === 'string' && given.length <= LONGEST_LABEL ? given : undefined;
  return { score: { name, value, label }, passed: values.length > 0 && values.every((item) => item === 1) };
}

/** A sample's scores by scorer. An object gives one score a field. `answer` is the model's last output. */
export function scoringsOf(scores: unknown, answer: string, resolve: Resolve): Scoring[] {
  return Object.entries(asObject(scores) ?? {}).map(([scorer, given]) => {
    const { value, explanation } = asObject(given) ?? {};
    const fields = Object.entries(asObject(value) ?? {});
    const parts =
      fields.length > 0
        ? fields.map(([name, item]) => scoreOf(`${scorer}.${name}`, item))
        : [scoreOf(scorer, value)];
    const text = asText(resolve(explanation));
    // The built-in scorers explain a score by repeating the output.
    const own = text?.trim() === answer.trim() ? undefined : text;
    return {
      scorer,
      scores: parts.map(({ score }) => ({ ...score, explanation: own })),
      passed: parts.every(({ passed }) => passed),
    };
  });
}
