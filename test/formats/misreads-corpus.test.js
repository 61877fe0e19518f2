import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { recordPaths } from '../../src/cli/one-shot.js';
import { resolveSettings } from '../../src/config/settings.js';
import { CORPUS, describeShared } from '../support/files.js';

const json = (...path) => JSON.parse(readFileSync(join(CORPUS, ...path), 'utf8'));

async function record(path, flags = {}) {
  const { ledger, recorder, problems } = await recordPaths([join(CORPUS, path)], resolveSettings(flags, {}));
  ledger.transaction(() => ledger.runs.open().forEach((run) => recorder.close(run)));
  const [run, ...others] = ledger.runs.all();
  const { tests } = ledger.readRun(run);
  ledger.close();
  expect([others, problems], path).toEqual([[], []]);
  const count = (outcome) => tests.filter((test) => test.outcome === outcome).length;
  const outcomes = Object.fromEntries(['passed', 'failed', 'errored', 'skipped'].map((o) => [o, count(o)]));
  return { run: run.outcome, tests, outcomes, flaky: tests.filter(({ flaky }) => flaky).length };
}

describeShared('the samples that are easy to misread', () => {
  it('match expected.json', async () => {
    for (const name of readdirSync(join(CORPUS, 'misreads'))) {
      const { tests, outcomes, flaky, run } = json('misreads', name, 'expected.json');
      const read = await record(`misreads/${name}`, { foldRepeats: name === 'gradle-retry-unmerged' });
      expect({ ...read, tests: read.tests.length }, name).toMatchObject({ tests, outcomes, flaky });
      if (run === 'not passed') expect(read.run, name).not.toBe('passed');
      else expect(read.run, name).toBe(run);
    }
  });

  it.each(['trials', 'trials-id'])('give the eight trials of each case in %s one id', async (name) => {
    const { tests } = await record(`evaluations/${name}`);
    expect(new Set(tests.map(({ id }) => id)).size).toBe(tests.length / 8);
  });

  it("let a browser test's step decide, and give its reason", async () => {
    const { tests } = await record('evaluations/browser');
    expect(Object.fromEntries(tests.map((test) => [test.name, test]))).toMatchObject({
      'step-blocked': { outcome: 'blocked', reason: 'captcha' },
      'claim-failed': { outcome: 'failed' },
      'blocked-reason-on-step': { outcome: 'blocked', reason: 'captcha' },
      'passes-with-500': { outcome: 'passed' },
    });
  });

  it.each(['junit', 'ctrf'])('leave the second set of %s as it is', async (format) => {
    for (const [name, expected] of Object.entries(json('second-set', format, 'expected.json'))) {
      const { tests, outcomes, flaky } = await record(`second-set/${format}/${name}`);
      expect(expected, name).toMatchObject({ tests: tests.length, ...outcomes, flaky });
      if (name.startsWith('testng')) expect(new Set(tests.map(({ id }) => id)).size).toBe(tests.length);
    }
  });
});
