import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allureContainer, allureFiles } from '../support/allure.js';
import { tempDir, writeTree } from '../support/files.js';
import { mutate, mutations } from '../support/mutations.js';
import { readPath } from '../support/read.js';
import { casesToTry } from '../support/trials.js';
import { ALLURE, CUCUMBER_COPIES, MESSAGES, only } from './support/written.js';

const resultWith = (text) => Object.keys(ALLURE).find((path) => ALLURE[path].includes(text));
const adds = JSON.parse(ALLURE[resultWith('adds an item')]);
const [[containerPath, container]] = Object.entries(
  allureFiles([allureContainer([adds], { befores: adds.steps, afters: adds.steps })]),
);
const FOLDER = { ...ALLURE, [containerPath]: JSON.stringify(container) };

it.each([
  ['an Allure result', FOLDER, resultWith('adds an item')],
  ['an Allure retry', FOLDER, resultWith('"Retry"')],
  ['an Allure container', FOLDER, containerPath],
  ["Cucumber's messages", MESSAGES, 'messages.ndjson'],
  ["Cucumber's JSON", only(CUCUMBER_COPIES, 'cucumber.json'), 'cucumber.json'],
])('a mutation of %s gives a valid result or a named cause', (_, files, path) => {
  const root = writeTree(tempDir(), files);
  const property = fc.property(mutations, (changes) => {
    writeTree(root, { [path]: mutate(files[path], changes) });
    for (const { message } of readPath(root).problems) expect(message).not.toMatch(/could not make sense/);
  });
  fc.assert(property, { seed: 5, numRuns: casesToTry(200) });
});
