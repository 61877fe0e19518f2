import type { Test } from './test.js';

/** A keyboard has no ›, which joins the parts of a name. */
function typable(text: string): string {
  return text.normalize().replaceAll(' › ', ' > ');
}

/** Never backtracks, however many stars there are. */
function fits(text: string, [first = '', ...rest]: readonly string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** Whether a pattern fits the whole of a test's name or id. `*` is any text, and nothing else is special. */
export function matchesTest(pattern: string, { id, name }: Pick<Test, 'id' | 'name'>): boolean {
  const pieces = typable(pattern).split('*');
  return fits(typable(name), pieces) || fits(typable(id), pieces);
}
