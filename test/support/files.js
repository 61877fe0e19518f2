import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, onTestFinished } from 'vitest';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const SHARED = join(PROJECT, '..', 'shared');
export const CORPUS = join(SHARED, 'corpus');

/** A folder that is removed when the current test ends. */
export function tempDir() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'testrun-')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

/** Writes `{ 'relative/path': content }` under a folder. Content that is not text or bytes is written as JSON. */
export function writeTree(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content));
  }
  return root;
}

/** The `files` of several runs as one tree. */
export function filesOf(runs) {
  return Object.assign({}, ...runs.map(({ files }) => files));
}

/** `describe` for tests that read `../shared`. Where it is absent they are skipped, and say why. */
export function describeShared(title, define) {
  if (existsSync(SHARED)) return describe(title, define);
  console.warn(`Skipped "${title}": there is no ../shared folder with the sample corpus.`);
  return describe.skip(`${title} (needs ../shared)`, () => {});
}

/** Where .ci/install puts what Debian does not have. */
export const TOOLS = process.env.TESTRUN_TOOLS ?? join(PROJECT, '.tools');
