import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readFile } from '../../src/formats/read-file.js';
import { FORMATS } from '../../src/formats/registry.js';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { FORMAT_NAMES } from '../../src/model/index.js';
import { tempDir, writeTree } from '../support/files.js';

function open(name, content) {
  const folder = new DiskFolder(writeTree(tempDir(), { [name]: content }), 1e6);
  return { file: folder.file(join(folder.root, name)), context: { folder, options: {} } };
}

it('loads every listed format from its folder', () => {
  expect(FORMATS.map(({ name }) => name)).toEqual(FORMAT_NAMES);
});

it('offers a file first to the formats that are sure of it, and never to those that turn it down', () => {
  const asked = [];
  const formats = ['maybe', 'no', 'yes'].map((answer) => ({
    recognise: () => answer,
    read: () => void asked.push(answer),
  }));
  const { file, context } = open('a.txt', 'text');
  expect(readFile(file, formats, context)).toBeUndefined();
  expect(asked).toEqual(['yes', 'maybe']);
});

it.each([
  ['shot.png', '\x89PNG\r\n'],
  ['notes.txt', 'The report has "testrun": 1 and "gradingResult": null.'],
])('has %s turned down by every format', (name, content) => {
  const { file } = open(name, content);
  expect(FORMATS.filter((format) => format.recognise(file) !== 'no')).toEqual([]);
});
