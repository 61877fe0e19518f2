import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { readPath } from '../support/read.js';
import { casesToTry } from '../support/trials.js';
import { inspectLog, inspectSample, promptfooOutput, promptfooRow } from './support/agents.js';
import { archiveOf, zstdFrame } from './support/archive.js';

const SETTINGS = { seed: 5, numRuns: casesToTry(300) };
const example = (name) => JSON.parse(readFileSync(join(PROJECT, 'examples', name, 'results.json'), 'utf8'));
const gradingResult = {
  tokensUsed: { prompt: 1 },
  componentResults: [{ pass: false, assertion: { type: 'regex' } }],
};
const DOCUMENTS = {
  browser: example('browser-agent'),
  conversation: example('conversation'),
  promptfoo: promptfooOutput([promptfooRow({ gradingResult })]),
  inspect: inspectLog([inspectSample({ error_retries: [inspectSample()] })]),
};
const sample = JSON.stringify(inspectSample());
const BYTES = {
  ...Object.fromEntries(
    Object.entries(DOCUMENTS).map(([name, one]) => [name, Buffer.from(JSON.stringify(one))]),
  ),
  lines: Buffer.from(`${JSON.stringify(promptfooRow())}\n`.repeat(3)),
  archive: archiveOf([
    { name: 'header.json', content: inspectLog(undefined) },
    { name: 'samples/0_epoch_1.json', content: sample, method: 93, packed: zstdFrame([sample]) },
  ]),
};

function placesIn(node) {
  if (typeof node !== 'object' || node === null) return [];
  return Object.keys(node).flatMap((key) => [[node, key], ...placesIn(node[key])]);
}

/** `readPath` throws for a result that breaks the model; a reader's own crash comes back as this problem. */
function expectHandled(folder, content) {
  const { problems } = readPath(writeTree(folder, { file: content }));
  expect(problems.filter(({ message }) => message.includes('could not make sense'))).toEqual([]);
}

describe('mutated agent results', () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(-1, 1e308, 2 ** 53 - 1, '', '__proto__', null, [null]),
  );

  it.each(Object.keys(DOCUMENTS))('gives valid results or a problem for any values in %s', (name) => {
    const folder = tempDir();
    const property = fc.property(
      fc.array(fc.tuple(fc.nat(), odd), { minLength: 1, maxLength: 6 }),
      (changes) => {
        const document = structuredClone(DOCUMENTS[name]);
        const places = placesIn(document);
        for (const [at, value] of changes) Reflect.set(...places[at % places.length], value);
        expectHandled(folder, document);
      },
    );
    fc.assert(property, SETTINGS);
  });

  it.each(Object.keys(BYTES))('gives valid results or a problem for any bytes in %s', (name) => {
    const folder = tempDir();
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
    const property = fc.property(
      changes,
      fc.option(fc.nat(BYTES[name].length), { freq: 2 }),
      (flips, end) => {
        const bytes = Buffer.from(BYTES[name]);
        for (const [at, value] of flips) bytes[at % bytes.length] = value;
        expectHandled(folder, bytes.subarray(0, end ?? bytes.length));
      },
    );
    fc.assert(property, SETTINGS);
  });
});
