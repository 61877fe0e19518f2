import type { ResultNode } from '../model/index.js';

/** The first of a result's files that is inside the watched folder. */
export function firstFileAmong(nodes: readonly { value: ResultNode }[]): string | undefined {
  for (const { value } of nodes) {
    const found = value.artifacts?.find(({ path }) => path?.startsWith('/') === false);
    if (found) return found.path;
  }
  return undefined;
}
