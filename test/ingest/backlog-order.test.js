import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { glanceAt } from '../../src/ingest/reading/glance.js';
import { tempDir, writeTree } from '../support/files.js';
import { attempt, playwrightReport, spec, T0 } from '../support/playwright.js';
import { HOUR, startService } from '../support/service.js';
import { iso } from '../support/testpilot.js';

const LOCAL = new Date(2026, 2, 2, 10).getTime();
const LONG_CONFIG = { metadata: { gitDiff: '+ createdAt: 2020-01-01T00:00:00Z\n'.repeat(1500) } };
const longReport = JSON.stringify(playwrightReport([spec('pays')], { config: LONG_CONFIG }));
const inspectLog = (member) => zipSync({ [member]: strToU8(JSON.stringify({ eval: { created: iso(T0) } })) });

function fileOf(path, content) {
  const root = writeTree(tempDir(), { [path]: content });
  return new DiskFolder(root, 2 ** 24).file(join(root, path));
}

describe("a file's start", () => {
  it.each([
    ['Playwright with a long config that quotes other times', 'results.json', longReport, T0],
    ['Playwright in UTF-16', 'results.json', Buffer.from(`\ufeff${longReport}`, 'utf16le'), T0],
    ['CTRF in milliseconds', 'ctrf.json', { results: { summary: { start: T0 } } }, T0],
    ['CTRF in seconds', 'ctrf.json', { results: { summary: { start: T0 / 1000 + 0.25 } } }, T0 + 250],
    ['JUnit', 'junit.xml', `<testsuite timestamp="${iso(T0)}"/>`, T0],
    ['Mocha', 'junit.xml', `<testsuite timestamp="${new Date(T0).toUTCString()}"/>`, T0],
    ['Robot Framework 6', 'output.xml', '<robot generated="20260302 10:00:00.000"/>', LOCAL],
    ['Robot Framework 7', 'output.xml', '<robot generated="2026-03-02T10:00:00.000000"/>', LOCAL],
    ['an Inspect archive', 'a.eval', inspectLog('_journal/start.json'), T0],
    ['an Inspect archive with no journal', 'a.eval', inspectLog('header.json'), T0],
    ['a Halos sweep', 'multi-test-20260302-100000/fast/summary.md', '# Summary', LOCAL],
  ])('is found in %s', (_, path, content, start) => {
    expect(glanceAt(fileOf(path, content), [])).toMatchObject({ start, isStartStated: true });
  });

  it.each([
    ['states none', 'junit.xml', '<testsuite/>'],
    ['is damaged', 'a.eval', 'PK'],
  ])('is when it was written, if it %s', (_, path, content) => {
    const file = fileOf(path, content);
    expect(glanceAt(file, [])).toMatchObject({ start: file.mtimeMs, isStartStated: false });
  });
});

describe('a backlog whose folders are in another order than its runs', () => {
  const lostTrace = {
    name: 'trace',
    contentType: 'application/zip',
    path: '/ci/test-results/pays/trace.zip',
  };

  it.each([
    ['the reports have long configs', () => ({ config: LONG_CONFIG })],
    ['the older runs have lost their traces', (run) => ({ attachments: run < 3 ? [lostTrace] : [] })],
    ['the files are dated before their runs, as when clocks differ', () => ({}), T0 - HOUR],
  ])('is recorded oldest first where %s', async (_, oddityOf, writtenAt) => {
    const entries = ['c', 'a', 'd', 'b'].map((folder, run) => {
      const { config, attachments = [] } = oddityOf(run);
      const startTime = iso(T0 + run * HOUR);
      const result = attempt(run < 2 ? 'passed' : 'failed', { startTime, attachments });
      const report = playwrightReport([spec('pays', run < 2 ? 'expected' : 'unexpected', [result])], {
        config: { metadata: { ...config?.metadata, ci: { commitHash: `c${run}` } } },
        stats: { startTime, duration: 9000 },
      });
      return [`${folder}/results.json`, report];
    });
    const dir = writeTree(tempDir(), Object.fromEntries(entries.sort()));
    for (const [path] of writtenAt ? entries : []) utimesSync(join(dir, path), 0, writtenAt / 1000);
    const service = await startService({ dir });
    const failures = service
      .spans()
      .filter(({ attributes }) => 'testrun.test.state' in attributes)
      .map(({ attributes }) => [
        attributes['testrun.test.state'],
        attributes['testrun.failure.first_commit'],
      ]);
    expect(failures).toEqual([
      ['newly_broken', 'c2'],
      ['newly_broken', 'c2'],
    ]);
  });
});
