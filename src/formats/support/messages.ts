import stripAnsi from 'strip-ansi';
import { REDACTED } from '../../model/scrub.js';

/** Quoted source, which holds whatever the test types as a literal. Jest and Vitest quote it alike. */
const CODE_FRAME = /^[ \t]*(?:> )?[ \t]{0,8}(?:\d+ ?\|.*|\| *\^.*)\n?/gm;
const LOGGED_INPUT =
  /(^.{0,80}?\b(?:fill|type|pressSequentially|insertText)\(")((?!"\)$)[^]{1,8192}?)("\)$)/gm;
const LOGGED_KEY = /(\bpress\(")(.)("\)$)/gm;
const FIELD_VALUE = /(<(?:input|textarea)\b[^<>\n]{0,500}\svalue=")([^"\n]+)(")/g;
const COMPARED_VALUE = /(^[ \t-]*(?:(?:Expected|Received)[a-z ]*: +|unexpected value )")(.+)("$)/gm;
/** The call log of an API request lists the headers under each request and response. */
const LOGGED_HEADERS = /(^.{0,40}[→←] .*\n)(?:[ \t]+(?:- +)?[\w-]+: .*\n?)+/gm;
const TYPING_TITLE = /^((?:Fill|Type|Insert|Press sequentially) )"(.*)"(?= |$)/s;

/**
 * Joins error messages into an explanation without source code, headers or field values. The values go to
 * `secrets`, so that their other repeats are scrubbed too.
 */
export function explain(messages: readonly (string | undefined)[], secrets: string[]): string | undefined {
  const hide = (_match: string, before: string, value: string, after: string): string => {
    secrets.push(value);
    return before + REDACTED + after;
  };
  const parts = messages.map((message) => {
    const text = stripAnsi(message ?? '')
      .replace(/\r\n?/g, '\n')
      .replace(CODE_FRAME, '')
      .replace(LOGGED_HEADERS, '$1')
      .replace(LOGGED_INPUT, hide)
      .replace(LOGGED_KEY, hide)
      .replace(FIELD_VALUE, hide);
    return (text.includes('toHaveValue') ? text.replace(COMPARED_VALUE, hide) : text)
      .replace(/\n{3,}/g, '\n\n')
      .trim();
  });
  return [...new Set(parts)].filter(Boolean).join('\n\n') || undefined;
}

/** A message with its stack, which in most languages begins by repeating it. */
export function withStack(message: string | undefined, stack: string | undefined): string | undefined {
  if (!message || !stack) return message || stack;
  const firstLine = message.trim().split('\n', 1)[0] ?? '';
  return stack.slice(0, firstLine.length + 500).includes(firstLine) ? stack : `${message}\n${stack}`;
}

/** Splits `Fill "secret"` into a title that is safe at any length of value, and the value. */
export function splitTyped(title: string): { title: string; typed?: string } {
  const [match, verb = '', typed] = TYPING_TITLE.exec(title) ?? [];
  return match === undefined ? { title } : { title: verb.trim() + title.slice(match.length), typed };
}

/** A step's title, with any typed value moved to `secrets`. */
export function stepTitle(given: string | undefined, secrets: string[]): string {
  const { title, typed } = splitTyped(given ?? 'step');
  if (typed) secrets.push(typed);
  return title;
}
