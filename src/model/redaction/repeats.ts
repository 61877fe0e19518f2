/**
 * How far each kind of removed value is followed. The more a value looks like an ordinary word, the less far: a test
 * that types "main" must not rename anything.
 */
import { LIMITS } from '../limits.js';
import { type KnownValues, Reach } from './known-values.js';
import { findShapes } from './shapes.js';
import { clean, type Range } from './text.js';
import { credentialsIn, isPlainText, isRemark, looksLikeCredential, looksLikePassword } from './words.js';

/** The least length that most sites ask of a password. */
const SHORTEST_PASSWORD = 8;
const LONGEST_EXPECTED_PHRASE = 40;
const TOLD_SECRET =
  /\b(?:password|passphrase|passcode|secret(?: word)?|code ?word) is:? [*"'`“‘]{0,3}(\p{L}{4,64})(?![\p{L}\p{N}]| \p{L})/giu;

/** A value that a report lists as a secret. Only an author's own list may change titles with an ordinary word. */
export function addDeclared(secret: string, isByAuthor: boolean, run: KnownValues): void {
  const value = clean(secret).trim();
  const isNumber = /^\d+$/.test(value);
  if (looksLikeCredential(value) && !isNumber) run.add(value, { reach: Reach.labels, withinWords: true });
  else run.add(value, { reach: isByAuthor ? Reach.titles : Reach.messages, withinWords: isByAuthor });
}

/** Text that a test typed, or that its failure quoted from a field. In other tests, only a credential gets past messages. */
export function addTyped(
  typed: string,
  isIntoSecretField: boolean,
  own: KnownValues,
  run: KnownValues,
): void {
  const value = clean(typed).trim();
  const isSecret = isIntoSecretField && !isRemark(value);
  const isPlain = isPlainText(value);
  const withinWords = looksLikePassword(value);
  const isCredential = looksLikeCredential(value);
  const reachesCodes = withinWords || (isCredential && !/^\d+$/.test(value));
  const reach = reachesCodes ? Reach.codes : isSecret || !isPlain ? Reach.titles : Reach.steps;
  own.add(value, { reach, withinWords });
  const isCommon = isPlain ? value.length < SHORTEST_PASSWORD || isRemark(value) : /^\d{1,5}$/.test(value);
  if (isCredential) run.add(value, { reach, withinWords });
  else if (isSecret || !isCommon) run.add(value, { reach: Reach.messages });
}

/** A prompt, a reply or a tool's content: the whole of it, and the credentials in it. */
export function addPrivate(given: string, own: KnownValues): void {
  const text = clean(given).trim();
  if (text.length <= LIMITS.textLength) {
    const isPhrase = text.length <= LONGEST_EXPECTED_PHRASE && isPlainText(text);
    const isWord = isPhrase && !text.includes(' ');
    own.add(text, {
      reach: isWord ? Reach.messages : Reach.titles,
      unlessExpected: isPhrase,
      withinWords: text.length > LONGEST_EXPECTED_PHRASE,
    });
  }
  for (const word of credentialsIn(text))
    own.add(word, { reach: Reach.titles, withinWords: looksLikePassword(word) });
  const ranges: Range[] = [];
  findShapes(text, ranges);
  const told = Array.from(text.matchAll(TOLD_SECRET), ([, word = '']) => word);
  for (const value of [...ranges.map(({ start, end }) => text.slice(start, end)), ...told]) {
    if (!isRemark(value) && value.length <= LIMITS.textLength) own.add(value, { reach: Reach.messages });
  }
}

/** What a shape gave away in one text, as in `test_login[password=…]`, may stand bare in the test's messages. */
export function addFound(text: string, ranges: readonly Range[], own: KnownValues): void {
  for (const { start, end } of ranges) {
    const value = text.slice(start, end);
    if (value.length <= LIMITS.nameLength && looksLikePassword(value))
      own.add(value, { reach: Reach.messages });
  }
}
