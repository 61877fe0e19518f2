import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CORPUS, describeShared } from '../support/files.js';
import { readPath } from '../support/read.js';

describeShared('the public samples', () => {
  it.each(['allure', 'cucumber'])('of %s give their expected figures', (format) => {
    const root = join(CORPUS, 'new-formats');
    const samples = readdirSync(root).filter((name) => name.startsWith(format));
    expect(samples).not.toEqual([]);
    for (const name of samples) {
      const expected = JSON.parse(readFileSync(join(root, name, 'expected.json'), 'utf8'));
      const { runs, problems } = readPath(join(root, name));
      const tests = runs.flatMap((run) => [...run.tests, ...(run.pendingTests ?? [])]);
      const outcomes = { passed: 0, failed: 0, errored: 0, skipped: 0 };
      for (const { outcome } of tests) outcomes[outcome]++;
      expect(problems, name).toEqual([]);
      expect(new Set(runs.map((run) => `${run.format} ${run.key}`)), name).toEqual(
        new Set([`${format} ${runs[0].key}`]),
      );
      expect(expected, name).toMatchObject({
        tests: tests.length,
        outcomes,
        flaky: tests.filter((test) => test.flaky).length,
      });
    }
  });
});
