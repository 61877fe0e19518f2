import stripAnsi from 'strip-ansi';
import { LIMITS } from '../../model/index.js';
import { REDACTED } from '../../model/redaction/text.js';

/** Quoted source, which holds whatever the test types as a literal. Jest and Vitest quote it alike. */
const CODE_FRAME = /^[ \t]*(?:> )?[ \t]{0,8}(?:\d+ ?\|.*|\| *\^.*)\n?/gm;
const LOGGED_INPUT = /^.{0,80}?\b(?:fill|type|pressSequentially|insertText)\("/gm;
const LOGGED_INPUT_END = /"\)$/gm;
const LONGEST_INPUT = 8192;
const LOGGED_KEY = /(\bpress\(")(.)("\)$)/gm;
const FIELD = /<(?:input|textarea)\b(?:"[^"\n]{0,4096}"|[^<>"\n]){0,500}/g;
const FIELD_VALUE = /(\svalue=")([^"]+)(")/;
/** The page's author wrote the value of these, and nobody entered it. */
const FIXED_VALUE_TYPE = /^(?:submit|button|reset|image|checkbox|radio)$/i;
const COMPARED_VALUE = /(^[ \t-]*(?:(?:Expected|Received)[a-z ]*: +|unexpected value )")(.+)("$)/gm;
/** The call log of an API request lists the headers under each request and response. */
const LOGGED_HEADERS = /(^.{0,40}[→←] .*\n)(?:[ \t]+(?:- +)?[\w-]+: .*\n?)+/gm;
const JVM_RUNNER_FRAME =
  /^[ \t]*at (?:java\.base\/|sun\.reflect|org\.(?:junit|testng|gradle|apache\.maven|springframework\.test)\.).*\n/gm;
const TYPING_TITLE = /^((?:Fill|Type|Insert|Press sequentially) )"(.*)"(?= |$)/s;

export function hasFixedValue(inputType: string | undefined): boolean {
  return FIXED_VALUE_TYPE.test(inputType ?? '');
}

/** Hides the values in a call log. Each may span lines, and the search for its end is never repeated. */
function hideLoggedInput(text: string, secrets: string[]): string {
  let result = '';
  let copied = 0;
  let end = 0;
  for (const { 0: call, index } of text.matchAll(LOGGED_INPUT)) {
    const start = index + call.length;
    if (index < copied) continue;
    if (end < start) {
      LOGGED_INPUT_END.lastIndex = start;
      end = LOGGED_INPUT_END.exec(text)?.index ?? Infinity;
    }
    if (end === start || end - start > LONGEST_INPUT) continue;
    secrets.push(text.slice(start, end));
    result += text.slice(copied, start) + REDACTED;
    copied = end;
  }
  return result + text.slice(copied);
}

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
    const log = stripAnsi(message ?? '')
      .replace(/\r\n?/g, '\n')
      .replace(CODE_FRAME, '')
      .replace(LOGGED_HEADERS, '$1');
    const text = hideLoggedInput(log, secrets)
      .replace(LOGGED_KEY, hide)
      .replace(FIELD, (tag) =>
        hasFixedValue(/\stype=["']?(\w+)/.exec(tag)?.[1]) ? tag : tag.replace(FIELD_VALUE, hide),
      );
    return (text.includes('toHaveValue') ? text.replace(COMPARED_VALUE, hide) : text)
      .replace(/\n{3,}/g, '\n\n')
      .trim();
  });
  return [...new Set(parts)].filter(Boolean).join('\n\n') || undefined;
}

/** A JVM runner's own frames can fill the limit on text, which would cut off the error's root cause. */
function keepingRootCause(stack: string): string {
  return stack.includes('\nCaused by: ', LIMITS.textLength / 2) ? stack.replace(JVM_RUNNER_FRAME, '') : stack;
}

/** A message with its stack, which in most languages begins by repeating it. */
export function withStack(message: string | undefined, stack: string | undefined): string | undefined {
  if (!message || !stack) return message || stack;
  const firstLine = message.trim().split('\n', 1)[0] ?? '';
  const isRepeated = stack.slice(0, firstLine.length + 500).includes(firstLine);
  return keepingRootCause(isRepeated ? stack : `${message}\n${stack}`);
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
