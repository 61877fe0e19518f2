import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { allSteps } from '../../src/model/index.js';
import { CORPUS, describeShared } from '../support/files.js';
import { readPath } from '../support/read.js';

const folderOf = (sample) => join(CORPUS, 'new-formats', sample);
const testsOf = (sample) => readPath(folderOf(sample), { timezone: 'UTC' }).runs[0].tests;

describeShared('public samples', () => {
  it.each([
    'robot-teardown-failed',
    'robot-v4-nested',
    'robot-v7',
    'trx-mstest',
    'trx-xunit',
    'midscene-multi-model',
  ])('%s gives its expected figures', (sample) => {
    const expected = JSON.parse(readFileSync(join(folderOf(sample), 'expected.json'), 'utf8'));
    const { runs, problems } = readPath(folderOf(sample));
    expect(problems).toEqual([]);
    expect(runs.map(({ format }) => format)).toEqual([sample.split('-')[0]]);
    const [{ tests }] = runs;
    const outcomes = { passed: 0, failed: 0, errored: 0, skipped: 0 };
    for (const { outcome } of tests) outcomes[outcome]++;
    expect(outcomes).toEqual(expected.outcomes);
    expect(tests.filter(({ flaky }) => flaky)).toHaveLength(expected.flaky);
    expect(new Set(tests.map(({ key }) => key)).size).toBe(expected.tests);
    expect(tests.filter(({ startTime, timeEstimated }) => !startTime || timeEstimated)).toEqual([]);
  });

  it('a dump of Midscene 0.26 gives its 8 tasks, and the tokens of each model', () => {
    const [test] = testsOf('midscene-multi-model');
    expect(test.steps.map(({ steps }) => steps.length)).toEqual([1, 2, 5]);
    expect(test.usage.map(({ inputTokens, outputTokens }) => [inputTokens, outputTokens])).toEqual([
      [2453, 31],
      [1708, 430],
      [4389, 168],
    ]);
    expect(allSteps(test.steps).flatMap(({ cache }) => cache?.status ?? [])).toEqual(['miss', 'miss']);
  });

  it('every keyword of Robot 4 lies within the one that called it', () => {
    const tests = testsOf('robot-v4-nested');
    const parents = [...tests, ...tests.flatMap(({ steps }) => allSteps(steps))].filter(({ steps }) => steps);
    expect(parents.length).toBeGreaterThan(10);
    for (const parent of parents) {
      for (const { startTime, durationMs } of parent.steps) {
        expect(startTime).toBeGreaterThanOrEqual(parent.startTime);
        expect(startTime + durationMs).toBeLessThanOrEqual(parent.startTime + parent.durationMs);
      }
    }
  });
});
