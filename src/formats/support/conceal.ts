import { REDACTED } from '../../model/redaction/text.js';

/** A shorter value is in too much ordinary text. */
const SHORTEST = 3;
const WORD_EDGE = /[\p{L}\p{N}]/u;

/**
 * Takes values that a report itself calls secret out of a title or a message. Redaction follows them further, but
 * leaves a plain word in a title, which it cannot tell from a coincidence.
 */
export function conceal(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.filter(({ length }) => length >= SHORTEST).sort((a, b) => b.length - a.length);
  return longestFirst.reduce(
    (rest, secret) =>
      rest.replaceAll(secret, (_, at: number) =>
        WORD_EDGE.test(rest.charAt(at - 1) + rest.charAt(at + secret.length)) ? secret : REDACTED,
      ),
    text,
  );
}
