import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { recordPaths } from '../../src/cli/one-shot.js';
import { resolveSettings } from '../../src/config/settings.js';
import { readFile } from '../../src/formats/read-file.js';
import { FORMATS } from '../../src/formats/registry.js';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { tempDir, writeTree } from '../support/files.js';
import { surefireClass } from '../support/junit.js';
import { readFiles } from '../support/read.js';
import { MINUTE, startService } from '../support/service.js';

const TESTNG = '<testng-results><suite><test><class name="shop.Cart"/></test></suite></testng-results>';
const PAGE = '<!DOCTYPE html>\n<html><body>502 Bad Gateway<br></body></html>';

async function problemsOf(...paths) {
  const { ledger, problems } = await recordPaths(paths, resolveSettings({}, {}));
  ledger.close();
  return problems.map(({ path, reason }) => `${basename(path)} ${reason}`);
}

describe('a file that is not read', () => {
  it.each([
    ['a.xml', '<?xml version="1.0"?><test-run id="0"/>', 'unsupported', 'NUnit 3'],
    ['a.xml', '<!--made by NUnit--><test-results/>', 'unsupported', 'NUnit 2'],
    ['a.xml', '<assemblies><assembly/></assemblies>', 'unsupported', 'xUnit.net'],
    ['a.xml', TESTNG, 'unsupported', 'TestNG'],
    ['a.txt', 'TAP version 13\n# Subtest: a\nok 1 - a\n', 'unsupported', 'TAP'],
    ['a', '1..2\r\nok 1\r\nnot ok 2\r\n', 'unsupported', 'TAP'],
    ['a.json', { stats: { tests: 1, passes: 1, failures: 0 }, tests: [] }, 'unsupported', 'Mocha'],
    ['junit.xml', PAGE, 'invalid', 'HTML page'],
    ['results.json', PAGE, 'invalid', 'HTML page'],
    ['junit.xml', '<Error><Code>AccessDenied</Code></Error>', 'invalid', 'not JUnit XML'],
    ['results.xml', '\n', 'empty', 'empty'],
  ])('is named: %s (%#)', (name, content, reason, words) => {
    expect(readFiles({ [name]: content }).problems).toMatchObject([
      { reason, message: expect.stringContaining(words) },
    ]);
  });

  it('is passed over where it is unrelated, has a JUnit twin, or is not among the formats asked for', () => {
    const files = {
      'assembly.xml': '<assembly><id>dist</id></assembly>',
      'notes.txt': 'Run it.\nok 1 means that it passed.\n',
      'stats.json': { stats: { passes: 3 } },
      '.keep': '',
      'testng-results.xml': TESTNG,
      'TEST-shop.Cart.xml': surefireClass('shop.Cart'),
    };
    expect(readFiles(files).problems).toEqual([]);
    expect(readFiles({ 'a.xml': TESTNG }, { formats: ['junit'] }).problems).toEqual([]);
  });

  it('is named when it is empty and given by name, or through a link', async () => {
    const root = writeTree(tempDir(), { out: '' });
    symlinkSync('out', join(root, 'link'));
    expect(await problemsOf(root)).toEqual([]);
    expect(await problemsOf(join(root, 'out'))).toEqual(['out empty']);
    expect(await problemsOf(join(root, 'link'))).toEqual(['out empty']);
  });

  it('is counted by the service, as is a link that leads out of the folder', async () => {
    const outside = join(writeTree(tempDir(), { 'a.xml': surefireClass('Out') }), 'a.xml');
    const dir = writeTree(tempDir(), { 'nunit.xml': '<test-run/>', 'a.xml': surefireClass('In') });
    symlinkSync(outside, join(dir, 'junit.xml'));
    symlinkSync('a.xml', join(dir, 'latest-results.xml'));
    expect(await problemsOf(dir)).toEqual(['junit.xml unsupported', 'nunit.xml unsupported']);
    const service = await startService({ dir });
    await service.advance(MINUTE);
    const metrics = await service.metrics();
    expect([metrics.sum('unreadable_files'), metrics.sum('tests_total')]).toEqual([2, 1]);
  });
});

it('unrelated files are looked at as often for many reports beside them as for one', () => {
  const looksFor = (count) => {
    const reports = Array.from({ length: count }, (_, at) => [`TEST-${at}.xml`, surefireClass(`C${at}`)]);
    const others = Array.from({ length: 30 }, (_, at) => [`${at}.json`, { at }]);
    const folder = new DiskFolder(writeTree(tempDir(), Object.fromEntries([...reports, ...others])), 1e6);
    const spies = [vi.spyOn(folder, 'file'), vi.spyOn(folder, 'versionOf')];
    for (const [name] of reports)
      readFile(folder.file(join(folder.root, name)), FORMATS, { folder, options: {} });
    return spies.flatMap(({ mock }) => mock.calls).filter(([path]) => /\d\.json$/.test(path)).length;
  };
  expect(looksFor(20)).toBe(looksFor(1));
});
