import { execFileSync } from 'node:child_process';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const ROOT = join(import.meta.dirname, '../..');

/** src/ as plain modules. Node runs them a quarter faster than Vitest's module runner, which wraps every import. */
export const COMPILED = join(ROOT, '.compiled');

const builtAt = (folder) => statSync(join(folder, '.built'), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Brings dist/ and COMPILED up to date. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  if (builtAt(COMPILED) > builtAt(join(ROOT, 'dist'))) return;
  rmSync(COMPILED, { recursive: true, force: true });
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: ['src/**/*.ts'],
    outbase: 'src',
    outdir: COMPILED,
    target: 'node20.19',
    sourcemap: true,
  });
  writeFileSync(join(COMPILED, '.built'), '');
}
