import { groupBy, lazyPackage } from '../../model/index.js';
import { maskVarying } from './mask.js';

const diff = lazyPackage<typeof import('diff')>('diff');

/** An index in each list. */
type Match = [number, number];

/** The exact search costs this many passes over the lists at most. */
const MOST_EDITS = 200;

/** Close to the longest match, in one pass: where the lists part, it skips the shorter stretch. */
function greedyMatches(a: string[], b: string[]): Match[] {
  const finderIn = (list: string[]): ((key: string | undefined, from: number) => number) => {
    const places = groupBy([...list.keys()].reverse(), (at) => list[at]);
    return (key, from) => {
      const ahead = places.get(key) ?? [];
      while ((ahead.at(-1) ?? Infinity) < from) ahead.pop();
      return (ahead.at(-1) ?? Infinity) - from;
    };
  };
  const [distanceInA, distanceInB] = [finderIn(a), finderIn(b)];
  const matches: Match[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) matches.push([i++, j++]);
    else if (distanceInA(b[j], i) <= distanceInB(a[i], j)) i++;
    else j++;
  }
  return matches;
}

function longestMatches(a: string[], b: string[]): Match[] {
  const changes = diff().diffArrays(a, b, { maxEditLength: MOST_EDITS });
  if (!changes) return greedyMatches(a, b);
  const matches: Match[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let left = count; left > 0; left--) matches.push([i++, j++]);
  }
  return matches;
}

/** Keys that only one list has can match nothing, and would use up the edits. */
function matchesOf(a: string[], b: string[]): Match[] {
  const sharedOf = (list: string[], other: Set<string>): [number, string][] =>
    [...list.entries()].filter(([, key]) => other.has(key));
  const [left, right] = [sharedOf(a, new Set(b)), sharedOf(b, new Set(a))];
  const keysOf = (entries: [number, string][]): string[] => entries.map(([, key]) => key);
  return longestMatches(keysOf(left), keysOf(right)).map(([i, j]) => [left[i]?.[0] ?? 0, right[j]?.[0] ?? 0]);
}

/**
 * Pairs two lists in order, by name. Names that differ only in an id or a number pair too, where that pairs
 * more. Between two pairs, what only `before` has comes first.
 */
export function align<T>(
  before: T[],
  after: T[],
  nameOf: (item: T) => string,
): [T | undefined, T | undefined][] {
  const [a, b] = [before.map(nameOf), after.map(nameOf)];
  if (a.length === b.length && a.every((name, at) => name === b[at]))
    return before.map((item, at) => [item, after[at]]);
  let matches = matchesOf(a, b);
  if (matches.length < Math.min(a.length, b.length)) {
    const loose = matchesOf(a.map(maskVarying), b.map(maskVarying));
    if (loose.length > matches.length) matches = loose;
  }
  const pairs: [T | undefined, T | undefined][] = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...matches, [a.length, b.length] as Match]) {
    while (i < nextI) pairs.push([before[i++], undefined]);
    while (j < nextJ) pairs.push([undefined, after[j++]]);
    if (i < a.length) pairs.push([before[i++], after[j++]]);
  }
  return pairs;
}
