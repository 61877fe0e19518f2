import { NAME_HINT, secretKindOf } from './secret-names.js';
import type { Range } from './text.js';
import { type Bounds, endAt, matchAt, QUOTE, quotedAt, withFurtherItems } from './value-bounds.js';
import { bareValueEnd, type Bond, isSecretInQuotes, type Mention, WINDOW } from './value-judgement.js';
import { isRemark } from './words.js';

const HINTS = new RegExp(NAME_HINT, 'gi');
/** Makes one name of two words, as in "API key". */
const KEY_QUALIFIER = /\b(?:api|secret|private|access|licen[cs]e|signing|encryption|account) $/i;
const NAME_CHARACTER = /[\w.-]/;

const sticky = (source: string): RegExp => new RegExp(source, 'iy');
const PAIRED_VALUE = sticky(
  String.raw`${QUOTE}?[,\s]\s{0,40}${QUOTE}?value${QUOTE}? ?(?:=>|[:=]) ?|\(value=`,
);
const OPERATOR = sticky(
  String.raw`(${QUOTE}?\]?|\*\*)([ \t]{0,40})(=>|->|:=|={1,3}|:(?!:)|%3[AD]|：)(?:\*\* )?([ \t]{0,40})`,
);
const NEXT_ARGUMENT = sticky(String.raw`${QUOTE}, ?(?=b?${QUOTE})|\((?=${QUOTE})`);
const SPACE = sticky(String.raw`[ \t]{1,4}(?:(?:\||is|was|to equal|to|as|of|with|provided|field with):? )?`);
const ELEMENT = /"?(?: [^<>\n]{0,120})?>(?:<!\[CDATA\[)?(?=[^<\n])/y;
const YAML_BLOCK = /[|>][+-]?\n( {1,40})(?=\S)/y;

function separatorOf({ name, before, after }: Mention): { length: number; bond: Bond } | undefined {
  const paired = matchAt(PAIRED_VALUE, after, 0);
  if (paired) return { length: paired[0].length, bond: 'assigned' };
  const [whole, closing, left, operator = '', right] = matchAt(OPERATOR, after, 0) ?? [];
  if (whole !== undefined) {
    // In `getByLabel("Password:")` the quote closes the label.
    if (!closing && /^\\*["'](?:$|[\s),\]};])/.test(after.slice(whole.length, whole.length + 9)))
      return undefined;
    if (operator.startsWith('==') || operator === '->') return { length: whole.length, bond: 'adjacent' };
    const isLabel = operator === ':' && Boolean(left || right);
    return { length: whole.length, bond: isLabel ? 'labelled' : 'assigned' };
  }
  const loose = matchAt(NEXT_ARGUMENT, after, 0) ?? matchAt(SPACE, after, 0);
  if (!loose) return undefined;
  const isFlag = /^--?[a-z]/i.test(name) && !/^--no-/.test(name) && !/\w$/.test(before);
  const [next = ''] = /^[\w-]*/.exec(after.slice(1, 20)) ?? [];
  const takesValue =
    isFlag && !next.startsWith('-') && !/^(?:flag|option|argument)$/.test(next) && !isRemark(next);
  const isSetter = /(?:^|\.)(?:set|with)[A-Z_]/.test(name) && after.startsWith('(');
  const isPair = /\(b?["']#?$/.test(before) && /^["'], ?b?["'][^"']+["']\)/.test(after);
  return { length: loose[0].length, bond: takesValue || isSetter || isPair ? 'assigned' : 'adjacent' };
}

/** Go and Java print a header's values as `[a b]`, ODBC wraps a password in braces, and YAML indents a block. */
function enclosedAt({ kind, after }: Mention, start: number): Bounds | undefined {
  const [block, indent] = matchAt(YAML_BLOCK, after, start) ?? [];
  if (block !== undefined) {
    let end = endAt(after, start + block.length, '');
    while (after.startsWith(`\n${indent}`, end)) end = endAt(after, end + 1, '');
    return { start: start + block.length, end };
  }
  if (after[start] === '[' && after[start + 1] !== '{')
    return { start: start + 1, end: endAt(after, start, ']') };
  const isBraced =
    kind === 'password'
      ? /^=\{(?!\{)/.test(after)
      : kind === 'cookie' && /^\{ ?["'\w]/.test(after.slice(start, start + 3));
  return isBraced ? { start: start + 1, end: endAt(after, start, '}') } : undefined;
}

function valueOf(mention: Mention): Bounds | undefined {
  const { name, before, after } = mention;
  const element =
    /<(?:\w{1,20}:)?$|<(?:entry|prop\w{0,5}|param\w{0,5}|string) (?:key|name)="$/.test(before) &&
    matchAt(ELEMENT, after, 0);
  if (element) {
    const bounds = { start: element[0].length, end: endAt(after, element[0].length, '<') };
    const isClosed = bounds.end === after.length || after.startsWith('</', bounds.end);
    const value = after.slice(bounds.start, bounds.end);
    return isClosed && !value.startsWith(' ') && isSecretInQuotes(mention, 'assigned', value, false)
      ? bounds
      : undefined;
  }
  // To a parser, a token is a piece of source text.
  if (/^token$/i.test(name) && /(?:unexpected|illegal|unrecognized|unknown) $/i.test(before))
    return undefined;
  const separator = separatorOf(mention);
  if (!separator) return undefined;
  const { length: start, bond } = separator;
  const quoted = quotedAt(after, start);
  const wrapped = quoted ?? (bond === 'adjacent' ? undefined : enclosedAt(mention, start));
  if (wrapped) {
    const value = after.slice(wrapped.start, Math.min(wrapped.end, wrapped.start + WINDOW));
    if (!isSecretInQuotes(mention, bond, value, !after.startsWith(' '))) return undefined;
    return quoted ? withFurtherItems(after, start, quoted) : wrapped;
  }
  const end = bareValueEnd(mention, bond, start);
  return end === undefined ? undefined : { start, end };
}

/** Finds the values of headers, fields, variables, flags and elements that are named like secrets. */
export function findNamedValues(text: string, ranges: Range[]): void {
  let at = 0;
  for (let hint = matchAt(HINTS, text, at); hint; hint = matchAt(HINTS, text, at)) {
    let [start, end] = [hint.index, hint.index + hint[0].length];
    while (start > at && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    while (NAME_CHARACTER.test(text.charAt(end))) end++;
    at = end;
    // The letter of an escaped line break is no part of the name.
    if (text[start - 1] === '\\' && 'nrt'.includes(text.charAt(start)) && start < hint.index) start++;
    const word = text.slice(start, end);
    const before = text.slice(Math.max(0, start - 24), start);
    const name = /^key$/i.test(word) && KEY_QUALIFIER.test(before) ? 'secret_key' : word;
    const kind = name.endsWith('.') ? undefined : secretKindOf(name);
    if (!kind) continue;
    const mention = { name, kind, before, after: text.slice(end, end + WINDOW) };
    const seen = valueOf(mention);
    if (!seen) continue;
    const whole = end + WINDOW < text.length ? valueOf({ ...mention, after: text.slice(end) }) : undefined;
    at = end + (whole ?? seen).end;
    ranges.push({ start: end + (whole ?? seen).start, end: at });
  }
}
