import { expect, it } from 'vitest';
import { readFiles } from '../support/read.js';
import { MISREADS } from './support/misreads.js';

/** The openings of the run's key, and of each test's key and id, as release 7dd1e49 read these files. */
const RELEASED = {
  'pytest reruns': {
    run: '8997a9e7',
    tests: [
      '6ec545a2 4a3c0e79',
      '866e89bb e719e93d',
      'bd8c8ac3 18afeeb5',
      'b5345fc7 06b5a8be',
      '828354aa 16c73687',
    ],
  },
  'pytest interrupted': { run: '109673b0', tests: ['2406e6f2 27c5428e', '6ec545a2 4a3c0e79'] },
  gotestsum: { run: '0ba6bfe1', tests: ['cc0e9051 b34703e6', 'e5c2f105 3378802d', 'e2335db4 9dc5e8b7'] },
  gradle: {
    run: '522a7b1e',
    tests: ['11897648 5c0e38f5', 'ad727ace 43b5e6fd', 'c52adea7 0410bb24', '08f73424 923f6b86'],
  },
  'stray cases': { run: '1b337c44', tests: ['fad55d39 3881aa40'] },
  'only stray cases': { run: 'ecc1a10e', tests: [] },
  statuses: { run: '1b337c44', tests: ['fad55d39 3881aa40', '44203c50 13afe4a2'] },
  'ctrf seconds': { run: 'a868a810', tests: ['aaefb7ac 0eb5b8d6'] },
  'testrun faults': {
    run: '9b8f0907',
    tests: ['0c58f175 33891213', '0119b16c a9d4f56d', 'ddec37f1 61c3e6b0'],
  },
};

const NEW = -1;

// A number is the place of the released test whose key and id a test has.
it.each([
  ['pytest reruns', [0, 2, 3]],
  ['pytest interrupted', [1]],
  ['gotestsum', [0, 1]],
  ['gradle', [0, 1, 3]],
  ['stray cases', [0, NEW]],
  ['only stray cases', [NEW]],
  ['statuses', [0, 1]],
  ['ctrf seconds', [0]],
])('a file with %s keeps the keys and ids that were recorded for it', (name, places) => {
  const [run] = readFiles({ results: MISREADS[name] }, { foldRepeats: true }).runs;
  const tests = run.tests.map(({ key, id }) => `${key.slice(0, 8)} ${id.slice(0, 8)}`);
  expect(run.key.slice(0, 8)).toBe(RELEASED[name].run);
  expect(tests.map((test) => RELEASED[name].tests.indexOf(test))).toEqual(places);
});

it('a testrun test with a fault, or a trial, moves no key', () => {
  const [run] = readFiles({ results: MISREADS['testrun faults'] }).runs;
  const released = RELEASED['testrun faults'];
  const placeOf = (part) => released.tests.findIndex((test) => test.includes(part.slice(0, 8)));
  expect(run.key.slice(0, 8)).toBe(released.run);
  expect(run.tests.map(({ key }) => placeOf(key))).toEqual([NEW, 0, 1, 2]);
  expect(run.tests.map(({ id }) => placeOf(id))).toEqual([0, 0, 1, 1]);
});
