import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { expectRefusal } from '../faults/support/conditions.js';
import { expectedTotals, plainRuns, totalsOn } from '../faults/support/workload.js';
import { runCli, startExporter } from '../support/cli.js';
import { filesOf, tempDir, writeTree } from '../support/files.js';
import { program } from '../support/programs.js';
import { startReceiver } from '../support/receiver.js';
import { T0 } from '../support/testpilot.js';

/** The state's log alone grows to 8 MB. */
const DISK_BYTES = 24 * 1024 * 1024;

const totalsOf = async (exporter) => totalsOn(await exporter.metrics());

/** A real file system of its own, which `fill` leaves without a free byte. */
function smallDisk({ skip }) {
  const path = tempDir();
  try {
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES}`, 'tmpfs', path], { stdio: 'ignore' });
  } catch {
    skip('this user cannot mount a tmpfs; test/faults/state.test.js simulates the full disk');
  }
  onTestFinished(() => void execFileSync('umount', ['--lazy', path]));
  const filler = join(path, 'filler');
  return {
    path,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES + 1))).toThrow(/ENOSPC/),
    makeRoom: () => rmSync(filler),
  };
}

it.each([
  ['as it comes', []],
  ['in place', ['--inplace']],
  ['with its renames held to the end', ['--delay-updates']],
])('counts old runs once when a slow rsync copies them twice, %s', async (_name, flags) => {
  const runs = plainRuns(12, { start: T0 });
  const source = writeTree(tempDir(), filesOf(runs));
  const home = tempDir();
  mkdirSync(join(home, 'results'));
  const exporter = await startExporter(['results'], { cwd: home });
  const copy = (...more) =>
    promisify(execFile)(program('rsync'), ['-a', ...flags, ...more, `${source}/`, join(home, 'results')]);
  await copy('--bwlimit=60');
  await expect.poll(() => totalsOf(exporter)).toEqual(expectedTotals(runs));

  const later = plainRuns(1, { prefix: 'with-the-second-copy' });
  writeTree(source, filesOf(later));
  await copy('--ignore-times', '--whole-file');
  await expect.poll(() => totalsOf(exporter)).toEqual(expectedTotals([...runs, ...later]));
  expect(exporter.output.stderr).not.toMatch(/"level":"(warn|error)"/);
});

it('loses nothing to a disk that is full at the start, while running and at a restart', async (context) => {
  const disk = smallDisk(context);
  const results = tempDir();
  const receiver = await startReceiver();
  const options = { env: { ...receiver.env, TESTRUN_PUSH_TOKEN: 'a-token-for-these-tests' } };
  const args = [results, '--state-dir', join(disk.path, 'state'), '--port', '0'];
  const isFull = /The disk that holds .* is full/;
  const batches = ['a', 'b', 'c'].map((prefix, seed) => plainRuns(10, { prefix, seed }));
  writeTree(results, filesOf(batches[0]));
  disk.fill();
  await expectRefusal(runCli(['serve', ...args], options), isFull);

  disk.makeRoom();
  const first = await startExporter(args, options);
  const writable = async () => (await first.metrics()).sum('state_writable');
  disk.fill();
  writeTree(results, filesOf(batches[1]));
  await expect.poll(writable).toBe(0);
  expect(first.output.stderr).toMatch(isFull);
  expect(await totalsOf(first)).toEqual(expectedTotals(batches[0]));
  const pushed = await fetch(`${first.url}/api/v1/runs?suite=pushed`, {
    method: 'POST',
    headers: { authorization: `Bearer ${options.env.TESTRUN_PUSH_TOKEN}` },
    body: JSON.stringify({ testrun: 1, tests: [{ name: 'pushed', outcome: 'passed' }] }),
  });
  expect(pushed.status).toBe(503);

  disk.makeRoom();
  await expect.poll(writable).toBe(1);
  expect(await totalsOf(first)).toEqual(expectedTotals(batches.slice(0, 2).flat()));

  disk.fill();
  writeTree(results, filesOf(batches[2]));
  await expect.poll(writable).toBe(0);
  expect((await first.stop()).code).toBe(0);
  disk.makeRoom();
  const second = await startExporter(args, options);
  const expected = expectedTotals(batches.flat());
  expect(await totalsOf(second)).toEqual(expected);
  await expect
    .poll(() => new Set(receiver.spans.map(({ spanId }) => spanId)).size)
    .toBe(expected.runs + expected.tests + expected.steps + expected.actions);
});
