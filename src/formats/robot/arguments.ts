// Arguments are never exported, but a failure's message may repeat one. These pick those to scrub from it.
// Locators and expected words are left, since they are what tells one failure from another.
import { LIMITS } from '../../model/index.js';
import { mentionsSecret } from '../../model/redaction/secret-names.js';
import { looksLikeCredential } from '../../model/redaction/words.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

/** Their first argument is a locator. */
const TYPING = /(?:^|\.)(?:input|type|fill) ?(?:text|password|secret|value)$/i;
const SIGNING_IN = /\b(?:log ?(?:in|on)|sign ?in|authenticate|connect)\b/i;
const VARIABLE = /[$@&%]\{/;
const PLACE = /^(?:(?:id|name|css|xpath|text|class|tag|link|role|data[\w-]*) ?[:=]|https?:|[#.(/])/i;
const NAMED = /^([\w-]{1,60})=(.+)$/s;
const LOGGED_TYPING = /^(?:Typing text|Types the text|Fills the text) '(.+)' (?:into|in) /s;
const LOGGED_ASSIGNMENT = /^[$@&]\{([^{}]{1,100})\} = (.+)$/s;

export interface Sensitive {
  typed: Set<string>;
  private: Set<string>;
}

function keep(value: string | undefined, into: Set<string>): void {
  if (value && value.length <= LIMITS.textLength && !VARIABLE.test(value)) into.add(value);
}

/** The name of a keyword with embedded arguments, as it is defined. */
export function templateOf(keyword: XmlElement): string | undefined {
  return attributeOf(keyword, 'source_name') ?? attributeOf(keyword, 'sourcename');
}

/** The words of a keyword's name that stand for its embedded arguments. */
function embeddedIn(keyword: XmlElement): string[] {
  const template = templateOf(keyword)?.toLowerCase();
  if (template === undefined) return [];
  const words = (attributeOf(keyword, 'name') ?? '').split(/[\s"']+/);
  const fixed = new Set(`given when then and but ${template}`.split(/[\s"']+/));
  return words.filter((word) => !fixed.has(word.toLowerCase()));
}

/** Takes a keyword, a `VAR`, or a loop or one of its rounds. */
export function noteArguments(element: XmlElement, into: Sensitive): void {
  const name = templateOf(element) ?? attributeOf(element, 'name') ?? '';
  const variables = childrenNamed(element, 'var');
  const values = [element, ...childrenNamed(element, 'arguments')]
    .flatMap((holder) => childrenNamed(holder, 'arg', 'value'))
    .concat(element.name === 'kw' ? [] : variables)
    .map(({ text }) => text.trim());
  if (TYPING.test(name)) {
    keep(values[1]?.replace(/^(?:text|txt|password|secret)=/, ''), into.typed);
    return;
  }
  const isGuarded = mentionsSecret(name) || SIGNING_IN.test(name);
  for (const argument of [...values, ...embeddedIn(element)]) {
    if (PLACE.test(argument)) continue;
    const [, field = '', value = argument] = NAMED.exec(argument) ?? [];
    if (mentionsSecret(field) || looksLikeCredential(value) || (isGuarded && !value.includes(' ')))
      keep(value, into.private);
  }
}

/** Arguments are written as in the source, so only the log has the values of variables. */
export function noteLogged(message: string, into: Sensitive): void {
  keep(LOGGED_TYPING.exec(message)?.[1], into.typed);
  const [, variable = '', value] = LOGGED_ASSIGNMENT.exec(message) ?? [];
  if (mentionsSecret(variable)) keep(value, into.private);
}
