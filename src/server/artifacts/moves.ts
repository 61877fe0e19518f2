import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Move } from '../../ledger/index.js';
import { encodePath, type ResultNode } from '../../model/index.js';

/** Where a recorded file is now. A later run may have taken its first place, so that is tried last. */
export function presentPathOf(root: string, moves: readonly Move[], path: string): string {
  if (path.startsWith('/')) return path;
  const places = moves.flatMap(({ from, to }) => (path.startsWith(from) ? to + path.slice(from.length) : []));
  return places.find((place) => existsSync(join(root, place))) ?? path;
}

/** Points the artifacts of these nodes, and the links that a base URL gave them, at where their files are now. */
export function followMoves(
  root: string | null | undefined,
  moves: readonly Move[],
  nodes: readonly ResultNode[],
): void {
  if (!root || moves.length === 0) return;
  for (const artifact of nodes.flatMap(({ artifacts }) => artifacts ?? [])) {
    const { path, url } = artifact;
    if (path === undefined) continue;
    artifact.path = presentPathOf(root, moves, path);
    const end = encodePath(path);
    if (url?.endsWith(`/${end}`)) artifact.url = url.slice(0, -end.length) + encodePath(artifact.path);
  }
}
