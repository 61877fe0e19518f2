import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { recordPaths } from '../../src/cli/one-shot.js';
import { resolveSettings } from '../../src/config/settings.js';
import { casesIn } from '../formats/support/misreads.js';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { reportedRun } from '../support/playwright.js';
import { startService } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

async function formatsRead(files, paths) {
  const root = writeTree(tempDir(), files);
  const named = paths.map((path) => join(root, path));
  const { ledger } = await recordPaths(named, resolveSettings({}, {}));
  const formats = ledger.runs.all().map(({ header }) => header.format);
  ledger.close();
  return formats;
}

it('--fold-repeats holds for watched folders and for named files', async () => {
  const root = writeTree(tempDir(), { 'a.xml': junitSuite(casesIn('a:F a:.')) });
  const settings = resolveSettings({ foldRepeats: true, folders: [tempDir()] }, {});
  expect(settings.entries).toMatchObject([{ foldRepeats: true }]);
  const { ledger } = await recordPaths([join(root, 'a.xml')], settings);
  expect(ledger.readRun(ledger.runs.all()[0]).tests).toMatchObject([{ flaky: true }]);
  ledger.close();
});

it('a folder is read again when fold_repeats is set, and nothing counts twice', async () => {
  const before = await startService({ files: { 'a.xml': junitSuite(casesIn('a:F a:.')) } });
  const metrics = await (await before.restart({ watch: { fold_repeats: true } })).metrics();
  const totals = ['tests_total', 'runs_total', 'results_revised_total'].map((name) => metrics.sum(name));
  expect(totals).toEqual([2, 1, 1]);
});

describe('a poorer copy of a report', () => {
  const pilot = {
    ...outputFolder('out', pilotReport('r', [pilotTest('a')])),
    'out/junit.xml': junitReport(junitSuite(junitCase('Test a'))),
  };

  it.each([
    [['out/junit.xml'], 'junit'],
    [['out/junit.xml', 'out/report.json'], 'testpilot'],
    [['out/report.json', 'out/junit.xml'], 'testpilot'],
    [['out/junit.xml', 'out'], 'testpilot'],
  ])('gives way only to one that is named too: %j is one %s run', async (paths, format) => {
    expect(await formatsRead(pilot, paths)).toEqual([format]);
  });

  it('gives way to a named report in a folder above it', async () => {
    const { json, trace } = reportedRun();
    const files = { ...json, ...trace };
    expect(await formatsRead(files, Object.keys(trace))).toEqual(['playwright-trace']);
    expect(await formatsRead(files, Object.keys(files))).toEqual(['playwright']);
  });
});
