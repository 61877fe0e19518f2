import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from './support/files.js';

/** Without `import type`, which loads nothing. */
const RELATIVE_IMPORT =
  /(?:^(?:import|export) (?!type )[^;']*from |^import |await import\()'(\.[^']*)\.js'/gm;

function cyclesIn(root) {
  const cycles = [];
  const done = new Set();
  const visit = (file, importers) => {
    if (importers.includes(file))
      cycles.push([...importers.slice(importers.indexOf(file)), file].join(' → '));
    else if (!done.has(file)) {
      for (const [, path] of readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT))
        visit(join(dirname(file), `${path}.ts`), [...importers, file]);
      done.add(file);
    }
  };
  for (const file of readdirSync(root, { recursive: true }).sort()) if (file.endsWith('.ts')) visit(file, []);
  return cycles;
}

it('the source has no import cycle', () => {
  expect(cyclesIn(join(PROJECT, 'src'))).toEqual([]);
});

it('a cycle is found through re-exports and late imports, but not through types', () => {
  const root = writeTree(tempDir(), {
    'a.ts': "import type { A } from './a.js';\nimport {\n  b,\n} from './in/b.js';",
    'in/b.ts': "export * from '../c.js';",
    'c.ts': "await import('./a.js');",
  });
  expect(cyclesIn(root)).toEqual(['a.ts → in/b.ts → c.ts → a.ts']);
});
