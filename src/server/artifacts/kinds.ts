import { posix } from 'node:path';
import type { Artifact, Test } from '../../model/index.js';

/** SVG is left out, since it can hold script. */
const MEDIA_TYPES = new Map([
  ['.mp4', 'video/mp4'],
  ['.m4v', 'video/mp4'],
  ['.webm', 'video/webm'],
  ['.mov', 'video/quicktime'],
  ['.mkv', 'video/x-matroska'],
  ['.ogv', 'video/ogg'],
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.gif', 'image/gif'],
  ['.webp', 'image/webp'],
  ['.avif', 'image/avif'],
]);

/** The result that refers to an artifact. */
export interface ReferringResult {
  format: string;
  test?: Pick<Test, 'name' | 'clip'>;
}

/**
 * The type to serve a file as, or `undefined` for one that must not be served. A report chooses the paths and
 * kinds of its artifacts, so only the file's own name decides. Halos alone names its reports itself.
 */
export function servedTypeOf(
  { kind, path }: Artifact,
  { format, test }: ReferringResult,
): string | undefined {
  if (path === undefined || path.startsWith('/') || path.split('/').includes('..')) return undefined;
  const isClipReport =
    format === 'halos' && kind === 'report' && test?.clip && posix.basename(path) === `${test.name}.md`;
  return isClipReport ? 'text/plain; charset=utf-8' : MEDIA_TYPES.get(posix.extname(path).toLowerCase());
}
