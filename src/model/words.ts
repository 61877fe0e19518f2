/** For logs and commands, whose readers may be scripts: the number has no separators. */
export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** How many pairs of letters two words share: 0 for none, and 1 for equal words. */
export function likeness(a: string, b: string): number {
  const pairsOf = (word: string): string[] =>
    Array.from(` ${word}`, (letter, at) => letter + word.charAt(at));
  const [first, second] = [pairsOf(a.toLowerCase()), pairsOf(b)];
  return (2 * first.filter((pair) => second.includes(pair)).length) / (first.length + second.length);
}
