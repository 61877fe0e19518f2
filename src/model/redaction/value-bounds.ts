/** Where a value ends, in the notations of JSON, YAML, XML, shells, connection strings and debug output. */

export interface Bounds {
  start: number;
  end: number;
}

/** A quote, as it is written in a string within a string or in XML. */
export const QUOTE = String.raw`(?:\\{0,7}["'\x60]|\\{1,4}u002[27]|%2[27]|&quot;|&#(?:34|39|x27);|&apos;|[“”‘’])`;
/** What may stand before it: a list, a wrapper such as `Some(`, or a prefix such as Python's `b`. */
const OPENING_QUOTE = new RegExp(
  String.raw`(?:\[\]string\{|\[\s{0,20}|(?:Some|Secret\w{0,6}|String)\(|\(string\) \(len=\d{1,6}\) |[bur@])?(${QUOTE})`,
  'y',
);
const NEXT_ITEM = new RegExp(String.raw`${QUOTE},\s{0,20}`, 'y');
const CURLY = new Map([
  ['“', '”'],
  ['‘', '’'],
]);
const OPENERS = '([{<';
const CLOSERS = ')]}>';
/** The next pair of a query, a connection string or a list. */
const NEXT_PAIR = /(?:&amp;|[;&,])(?:[A-Za-z_][\w. -]{0,40}=|\\{0,7}["'])/y;
const ESCAPE_OR_TAG = /\\{1,7}(?:["']|r\\|n(?![a-z\d]))|&quot;|<\//y;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** A value whose quote is never closed, as in a message that was cut, runs to the end of its line. */
export function quotedAt(text: string, at: number): Bounds | undefined {
  const [opening, quote] = matchAt(OPENING_QUOTE, text, at) ?? [];
  if (opening === undefined || quote === undefined) return undefined;
  const start = at + opening.length;
  const depth = quote.includes('u002') ? 0 : quote.lastIndexOf('\\') + 1;
  const closing = CURLY.get(quote) ?? quote.slice(depth);
  let backslashes = 0;
  let end = start;
  for (; end < text.length && text[end] !== '\n'; end++) {
    // Each level of nesting doubles the backslashes, and gives an inner quote one more.
    if (text.startsWith(closing, end) && backslashes % (2 * depth + 2) <= depth) {
      const isDoubled = depth === 0 && end > start && text.startsWith(closing, end + 1);
      if (!isDoubled || !/\w/.test(text[end + 2] ?? ''))
        return { start, end: end - Math.min(depth, backslashes) };
      end++;
    }
    backslashes = text[end] === '\\' ? backslashes + 1 : 0;
  }
  return { start, end };
}

/** The strings of a list, from the first to the last. Any other quoted value is a list of one. */
export function withFurtherItems(text: string, at: number, first: Bounds): Bounds {
  let { end } = first;
  while (text[at] === '[' && matchAt(NEXT_ITEM, text, end)) {
    const item = quotedAt(text, NEXT_ITEM.lastIndex);
    if (!item) break;
    end = item.end;
  }
  return { start: first.start, end };
}

/** The end of a value with no quotes. Passwords hold punctuation, so it ends only where something else begins. */
export function bareEnd(text: string, start: number): number {
  let depth = 0;
  let end = start;
  for (; end < text.length; end++) {
    const character = text.charAt(end);
    if (/\w/.test(character)) continue;
    if (/\s/.test(character) || matchAt(NEXT_PAIR, text, end) || matchAt(ESCAPE_OR_TAG, text, end)) break;
    const endsWord = !/\w/.test(text.charAt(end + 1));
    if (OPENERS.includes(character)) depth++;
    else if (CLOSERS.includes(character) && depth > 0) depth--;
    else if (endsWord && (CLOSERS.includes(character) || '"\'`”’'.includes(character))) break;
  }
  while (end > start && '.,;:'.includes(text.charAt(end - 1))) end--;
  return end;
}

/** The first of `stops` on the line, or the line's end. */
export function endAt(text: string, start: number, stops: string): number {
  let end = start;
  while (end < text.length && text[end] !== '\n' && !stops.includes(text.charAt(end))) end++;
  return end;
}
