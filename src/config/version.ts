import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The same from src/ and from dist/. */
export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const VERSION = (
  JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as { version: string }
).version;

/** Set by scripts/build.js. */
declare const SOURCE_DIGEST: string | undefined;

/** Differs between any two builds, which may share a version. */
export const BUILD = typeof SOURCE_DIGEST === 'string' ? SOURCE_DIGEST : 'unbuilt';
