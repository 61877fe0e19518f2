import { expect, it } from 'vitest';
import { runAt } from '../server/api-client.js';
import { inspectJson } from '../support/command.js';
import { cucumberJson } from '../support/cucumber.js';
import { tempDir, writeTree } from '../support/files.js';
import { reportedRun } from '../support/playwright.js';
import { readFiles } from '../support/read.js';

it('takes a Playwright run whose last test never began for interrupted, unless it was meant to be skipped', () => {
  const runWith = (fields) => {
    const report = structuredClone(Object.values(reportedRun().json)[0]);
    const [suite] = report.suites;
    const [spec] = suite.specs;
    const test = { ...spec.tests[0], status: 'skipped', results: [], ...fields };
    suite.specs.push({ ...spec, id: 'later', title: 'comes later', tests: [test] });
    return readFiles({ 'report.json': report }).runs[0];
  };
  expect(runWith({})).toMatchObject({ outcome: 'incomplete', stoppedEarly: 'interrupted' });
  expect(runWith({ expectedStatus: 'skipped', annotations: [{ type: 'skip' }] }).outcome).toBeUndefined();
});

it('keeps the interruption that only the poorer of two reports shows, and counts their test once', async () => {
  const outcomesBeside = async (rest) => {
    const junit = `<testsuite name="pytest"><testcase name="pays by card" time="0.001"/>${rest}</testsuite>`;
    const files = { 'cucumber.json': cucumberJson([{ name: 'pays by card' }]), 'junit.xml': junit };
    const { runs } = await inspectJson(writeTree(tempDir(), files));
    expect(runs.flatMap(({ tests }) => tests)).toHaveLength(1);
    return runs.map(({ outcome }) => outcome);
  };
  expect(await outcomesBeside('')).toEqual(['passed']);
  expect(await outcomesBeside('<testcase time="0.000"/>')).toContain('incomplete');
});

it.each([
  [{ branch: 'new-form' }, {}, false],
  [{ branch: 'refs/heads/main' }, {}, true],
  [{ branch: 'trunk' }, { defaultBranch: 'trunk' }, true],
  [{ branch: 'trunk', onDefaultBranch: true }, {}, true],
  [{ commit: 'c1' }, {}, undefined],
])('places a testrun run of %j by its branch', (ci, options, onDefaultBranch) => {
  const { runs } = readFiles({ 'run.json': runAt(0, [{ name: 'a', outcome: 'passed' }], { ci }) }, options);
  expect(runs[0].ci.onDefaultBranch).toBe(onDefaultBranch);
});
