import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { mutate, mutations } from '../support/mutations.js';
import { readPath } from '../support/read.js';
import { casesToTry } from '../support/trials.js';

const SAMPLES = [
  ['robot', 'output.xml'],
  ['trx', 'results.trx'],
  ['midscene', 'checkout-replayed.html'],
  ['midscene', 'yaml.html'],
  ['midscene', 'playwright-merged.html'],
];

it.each(SAMPLES)('a mutated %s file, %s, gives a valid result or a named cause', (format, name) => {
  const text = readFileSync(join(PROJECT, 'test/golden/fixtures', format, 'input', name), 'utf8');
  const root = tempDir();
  const property = fc.property(mutations, (changes) => {
    writeTree(root, { [name.split('/').at(-1)]: mutate(text, changes) });
    // readPath checks each run against the model; an unexpected throw becomes this message.
    for (const { message } of readPath(root).problems) expect(message).not.toMatch(/could not make sense/);
  });
  fc.assert(property, { seed: 5, numRuns: casesToTry(150) });
});
