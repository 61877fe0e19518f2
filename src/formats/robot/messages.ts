import type { Attempt, Outcome } from '../../model/index.js';
import { failureReason } from '../support/reasons.js';

export const OUTCOME_BY_STATUS = new Map<unknown, Outcome>([
  ['PASS', 'passed'],
  ['FAIL', 'failed'],
  ['SKIP', 'skipped'],
  ['NOT RUN', 'skipped'],
  ['NOT_RUN', 'skipped'],
]);

const HTML_MARK = '*HTML*';
const ENTITIES: Partial<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"' };
const MERGED = /^(?:\w+ has been re-executed and results merged|Re-executed test has been merged)\./;
const MERGED_RESULT = /\n(?:New|Old) status: +(\w+)(?:\n(?:New|Old) message: *)?/;
const ADDED = /^\w+ added from merged output\.\s*/;
const IGNORED_SKIP = /Latter result had SKIP status/;
/** From the RetryFailed listener, which keeps only a test's last try. */
const RETRIED = /^\[RETRY\] \w+ on (\d{1,3})\. retry\.\s*/;

const REASONS: [RegExp, string][] = [
  [/^(?:Parent suite s|S)etup failed:/, 'setup_failed'],
  [/^(?:Parent suite t|T)eardown failed:/, 'teardown_failed'],
  [
    /^(?:Test|Task|Keyword) timeout .{1,60} exceeded|^.{0,300} (?:did not \w+|not \w+) (?:in|after) \d/,
    'timeout',
  ],
  [/^No keyword with name |^Variable '.{1,200}' not found|^Keyword '.{1,200}' expected \d/, 'error'],
];

/** A message that asks for it is HTML. */
export function plainText(message: string): string {
  const text = message.trim();
  if (!text.includes(HTML_MARK)) return text;
  return text
    .replace(/\*HTML\* ?/g, '')
    .replace(/(?:<[bh]r\s?\/?>)+/g, '\n')
    .replace(/<\/?[a-z][^<>]{0,2000}>/gi, '')
    .replace(
      /&(\w{2,4});/g,
      (entity, name: string) => (Object.hasOwn(ENTITIES, name) && ENTITIES[name]) || entity,
    )
    .trim();
}

/** Takes a test's own message apart from what `rebot --merge` wrote of its earlier tries, oldest first. */
export function triesIn(message: string): { message: string; earlier: Attempt[] } {
  const text = plainText(message).replace(ADDED, '');
  const [mark, retries] = RETRIED.exec(text) ?? [];
  if (mark !== undefined) {
    const earlier = Array.from({ length: Number(retries) }, (): Attempt => ({ outcome: 'failed' }));
    return { message: text.slice(mark.length), earlier };
  }
  if (!MERGED.test(text)) return { message: text, earlier: [] };
  const [opening = '', , own = '', ...others] = text.split(MERGED_RESULT);
  if (IGNORED_SKIP.test(opening)) {
    const [, original] = text.split('\nOriginal message:\n', 2);
    return original === undefined ? { message: '', earlier: [] } : triesIn(original);
  }
  const earlier: Attempt[] = [];
  for (let at = 0; at < others.length; at += 2) {
    const explanation = others[at + 1]?.trim() || undefined;
    earlier.push({ outcome: OUTCOME_BY_STATUS.get(others[at]) ?? 'incomplete', explanation });
  }
  return { message: own.trim(), earlier: earlier.reverse() };
}

/** Robot leaves the type out of the message of an `AssertionError`, and names nearly any other. */
export function reasonOf(message: string): string {
  return REASONS.find(([pattern]) => pattern.test(message))?.[1] ?? failureReason(message) ?? 'assertion';
}
