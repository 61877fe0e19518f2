import type { Artifact } from './fields.js';

export function encodePath(path: string): string {
  // encodeURIComponent throws on half a surrogate pair.
  return path.toWellFormed().split('/').map(encodeURIComponent).join('/');
}

/**
 * An artifact's URL, at its moment if it has one. A file with no URL is linked under `route` where the
 * exporter serves it, and is otherwise given by its path below the watched folder.
 */
export function artifactLinkOf({ url, path, offsetMs }: Artifact, route?: string): string | undefined {
  const isServed = route !== undefined && path !== undefined && !path.startsWith('/');
  const link = url ?? (isServed ? route + encodePath(path) : path);
  return link === undefined || offsetMs === undefined
    ? link
    : `${link}#t=${Number((offsetMs / 1000).toFixed(3))}`;
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
