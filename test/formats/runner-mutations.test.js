import fc from 'fast-check';
import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { mutate, mutations } from '../support/mutations.js';
import { reportedRun, traceZip } from '../support/playwright.js';
import { readPath } from '../support/read.js';
import { casesToTry } from '../support/trials.js';

const { json, ctrf, trace } = reportedRun();
const contentOf = (files) => Object.values(files)[0];
const members = unzipSync(contentOf(trace));
const retried = junitCase('adds', {}, '<failure message="no">at Cart</failure><rerunError time="1,5"/>');
const withRunner = (text) =>
  traceZip({ 'test.trace': text, '0-trace.trace': strFromU8(members['0-trace.trace']) });

const SAMPLES = [
  ['JUnit', junitReport(junitSuite([retried, junitSuite(junitCase('pays'))], { time: 3 })), String],
  ['CTRF', JSON.stringify(contentOf(ctrf)), String],
  ['Playwright JSON', JSON.stringify(contentOf(json)), String],
  ["a trace's lines", strFromU8(members['test.trace']), withRunner],
  ["a trace's bytes", strFromU8(contentOf(trace), true), (text) => Buffer.from(text, 'latin1')],
];

describe('a mutated file', () => {
  it.each(SAMPLES)('of %s gives a valid result or a named cause', (_, text, pack) => {
    const root = tempDir();
    const property = fc.property(mutations, (changes) => {
      writeTree(root, { result: pack(mutate(text, changes)) });
      // readPath checks each run against the model; an unexpected throw becomes this message.
      for (const { message } of readPath(root).problems) expect(message).not.toMatch(/could not make sense/);
    });
    fc.assert(property, { seed: 5, numRuns: casesToTry(300) });
  });
});
