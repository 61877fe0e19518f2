import { ratioOf } from '../../model/index.js';
import { cacheRatiosOf, sumCacheCounts } from '../figures/cache-counts.js';
import { sumOf } from '../figures/statistics.js';
import type { Change, Comparison } from './comparison.js';
import type { SideCase } from './side.js';

/** `total` is given the cases of one side. Those that lack the figure on either side are left out of both. */
export function changeOf<Item>(
  pairs: readonly { base: Item; head: Item }[],
  has: (each: Item) => boolean,
  total: (items: Item[]) => number | undefined,
): Change | undefined {
  const known = pairs.filter(({ base, head }) => has(base) && has(head));
  const [base, head] = [total(known.map((pair) => pair.base)), total(known.map((pair) => pair.head))];
  if (base === undefined || head === undefined) return undefined;
  return { base, head, ratio: ratioOf(head, base), cases: known.length };
}

type Pairs = readonly { base: SideCase; head: SideCase }[];

export function changesOf(pairs: Pairs): Comparison['changes'] {
  const summed = (figure: 'durationMs' | 'tokens' | 'costUsd'): Change | undefined =>
    changeOf(
      pairs,
      (each) => each[figure].count > 0,
      (cases) => sumOf(cases, (each) => each[figure].value),
    );
  return {
    durationMs: summed('durationMs'),
    tokens: summed('tokens'),
    costUsd: summed('costUsd'),
    costPerSuccessUsd: changeOf(
      pairs,
      ({ costUsd }) => costUsd.count > 0,
      (cases) =>
        ratioOf(sumOf(cases, ({ costUsd }) => costUsd.value) ?? 0, sumOf(cases, ({ share }) => share) ?? 0),
    ),
    replayRatio: changeOf(
      pairs,
      ({ cache }) => cache.reached > 0,
      (cases) => cacheRatiosOf(sumCacheCounts(cases.map(({ cache }) => cache))).replay,
    ),
  };
}

export function scoreChangesOf(pairs: Pairs): Comparison['scores'] {
  const names = new Set(pairs.flatMap(({ head }) => [...head.scores.keys()]));
  return [...names].sort().flatMap((name) => {
    const change = changeOf(
      pairs,
      ({ scores }) => scores.has(name),
      (cases) => ratioOf(sumOf(cases, ({ scores }) => scores.get(name)?.value) ?? 0, cases.length),
    );
    return change ? { name, ...change } : [];
  });
}
