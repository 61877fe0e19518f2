import { existsSync, readdirSync, readFileSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { COMPILED } from './test/support/build.js';

const globalSetup = ['test/support/build.js'];

const ONLY_IN_FULL = ['test/faults/{backlog,folders,kill,limits,state}.test.js'];
const SIZED_BY_FAULT_CASES = ['test/faults/{mutations,order}.test.js'];
const WITH_TRIALS = readdirSync(join(import.meta.dirname, 'test'), { recursive: true })
  .filter((path) => path.endsWith('.test.js'))
  .map((path) => `test/${path}`)
  .filter((path) => readFileSync(join(import.meta.dirname, path), 'utf8').includes('/support/trials.js'));

/** Hundreds of tests make a state, and waiting for the disk would be much of their time. Trials keep the disk. */
function tempInMemory(folder = '/dev/shm') {
  if (process.env.TMPDIR || !existsSync(folder)) return {};
  const { bavail, bsize } = statfsSync(folder);
  // A container gets only 64 MiB.
  return bavail * bsize >= 2 ** 30 ? { TMPDIR: folder } : {};
}

const inOneProcess = {
  globalSetup,
  // Loading and warming up the source costs seconds, so files share it. A test undoes what it changes.
  isolate: false,
  alias: [{ find: /^(\.\.\/)+src\//, replacement: `${COMPILED}/` }],
  server: { deps: { external: [/\/\.compiled\//] } },
  execArgv: ['--max-semi-space-size=64'],
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000, interval: 20 } },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...inOneProcess,
          name: 'unit',
          include: ['test/**/*.test.js'],
          exclude: ['test/e2e/**', ...ONLY_IN_FULL],
          env: { ...tempInMemory(), FAULT_CASES: process.env.FAULT_CASES ?? '1' },
        },
      },
      {
        test: {
          ...inOneProcess,
          name: 'trials',
          include: [...ONLY_IN_FULL, ...SIZED_BY_FAULT_CASES, ...WITH_TRIALS],
          provide: { fullTrials: true },
          testTimeout: 240_000,
          expect: { poll: { timeout: 90_000, interval: 20 } },
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.js'],
          globalSetup,
          fileParallelism: false,
          testTimeout: 240_000,
          hookTimeout: 240_000,
          expect: { poll: { timeout: 90_000, interval: 200 } },
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
