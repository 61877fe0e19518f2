import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs, {
  appendFileSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { watchFolder } from '../../src/watch/folder-events.js';
import { FolderWatcher } from '../../src/watch/index.js';
import { tempDir, writeTree } from '../support/files.js';

/** No sweep comes unless the test asks for one, so whatever else is found came from an event. */
async function watch(path, options) {
  const seen = { files: new Map(), changes: [], roots: [], failures: [] };
  const watcher = new FolderWatcher(
    path,
    { isIgnored: (name) => name.endsWith('.png'), sweepIntervalMs: 3_600_000, ...options },
    {
      changed: (name, signature) => seen.changes.push(name) && seen.files.set(name, signature),
      removed: (name) => seen.files.delete(name),
      blocked: () => {},
      rootChanged: (root, code) => seen.roots.push(root ?? code),
      eventsFailed: (code) => seen.failures.push(code),
    },
  );
  onTestFinished(() => watcher.stop());
  await watcher.start();
  return { ...seen, watcher, names: () => [...seen.files.keys()].sort() };
}

/** Spies on the call by which chokidar asks the system for a watch. */
function spyOnSystemWatch() {
  const spy = vi.spyOn(fs, 'watch');
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

describe("chokidar's watch on a folder", () => {
  it.each(['plain', '.dot', 'backup~', 'with [brackets] *'])('names what changes in "%s"', async (name) => {
    const folder = writeTree(join(tempDir(), name), { 'old.json': '{}' });
    const seen = new Set();
    const watcher = watchFolder(folder, (entry) => seen.add(entry));
    onTestFinished(() => watcher.close());
    await once(watcher, 'ready');
    writeTree(folder, { 'old.json': '[]', 'sub/new.json': '{}' });
    await expect.poll(() => [...seen].sort()).toEqual(['old.json', 'sub']);
  });

  it('takes one system watch and keeps no entry, whatever the folder holds', async () => {
    const folder = writeTree(tempDir(), { 'a.json': '{}', 'sub/b.json': '{}' });
    symlinkSync(tempDir(), join(folder, 'link'));
    const systemWatch = spyOnSystemWatch();
    const watcher = watchFolder(folder, () => {});
    onTestFinished(() => watcher.close());
    await once(watcher, 'ready');
    expect(systemWatch.mock.calls.map(([path]) => path)).toEqual([folder]);
    expect(watcher.getWatched()[folder]).toEqual([]);
  });
});

describe('file events', () => {
  it('find what landed between the listing of a folder and the start of its watch', async () => {
    const root = tempDir();
    const watches = [];
    const watchFunction = () => (watches[watches.length] = Object.assign(new EventEmitter(), { close() {} }));
    const { names } = await watch(root, { watchFunction });
    writeTree(root, { 'a/early.json': '{}' });
    watches[0].emit('ready');
    await expect.poll(names).toEqual(['a/early.json']);
  });

  it('are asked for on only the last of thousands of folders that arrive together', async () => {
    const root = tempDir();
    const opened = [];
    const watchFunction = (path) => opened.push(path) && Object.assign(new EventEmitter(), { close() {} });
    const { watcher } = await watch(root, { watchFunction });
    for (let index = 0; index < 2000; index++) mkdirSync(join(root, `run-${1000 + index}`));
    await watcher.sweep();
    await expect.poll(() => opened.length).toBe(1024);
    expect(opened).toContain(join(root, 'run-2999'));
    expect(opened).not.toContain(join(root, 'run-1000'));
  });

  it('find a file in folders that did not exist, dot-folders too', async () => {
    const root = tempDir();
    const { names } = await watch(root);
    writeTree(root, { 'out/.internal/r/t/results.json': '{}', 'out/shot.png': '' });
    await expect.poll(names).toEqual(['out/.internal/r/t/results.json']);
    writeTree(root, { 'out/.internal/r/u/results.json': '{}' });
    await expect.poll(names).toHaveLength(2);
  });

  it('follow a file that grows in a folder that was there at the start', async () => {
    const root = writeTree(tempDir(), { 'suite/out/report.json': '{' });
    const { files } = await watch(root);
    appendFileSync(join(root, 'suite/out/report.json'), '}');
    await expect.poll(() => files.get('suite/out/report.json')).toMatch(/^2:/);
  });

  it('follow a folder that is renamed into place', async () => {
    const root = writeTree(tempDir(), { 'staging/a/report.json': '{}' });
    const { names } = await watch(root);
    renameSync(join(root, 'staging'), join(root, 'final'));
    await expect.poll(names).toEqual(['final/a/report.json']);
  });

  it('keep coming from a folder that is deleted and made again', async () => {
    const root = writeTree(tempDir(), { 'out/deep/old.json': '{}' });
    const { names } = await watch(root);
    rmSync(join(root, 'out'), { recursive: true });
    writeTree(root, { 'out/deep/new.json': '{}' });
    await expect.poll(names).toEqual(['out/deep/new.json']);
    writeTree(root, { 'out/deep/newer.json': '{}' });
    await expect.poll(names).toHaveLength(2);
  });

  it('keep coming from a root that is deleted and made again', async () => {
    const root = writeTree(join(tempDir(), 'results'), { 'old.json': '{}' });
    const { names } = await watch(root);
    rmSync(root, { recursive: true });
    writeTree(root, { 'new.json': '{}' });
    await expect.poll(names).toEqual(['new.json']);
    writeTree(root, { 'newer.json': '{}' });
    await expect.poll(names).toHaveLength(2);
  });
});

describe('the sweep', () => {
  const silent = () => Object.assign(new EventEmitter(), { close() {} });

  it('finds everything where no event ever comes, and reports nothing twice', async () => {
    const root = writeTree(tempDir(), { 'a/gone.json': '{}', 'b/kept.json': '{}' });
    const { watcher, names, changes } = await watch(root, { watchFunction: silent });
    rmSync(join(root, 'a'), { recursive: true });
    writeTree(root, { 'c/new.json': '{}' });
    await watcher.sweep();
    expect(names()).toEqual(['b/kept.json', 'c/new.json']);
    expect(changes).toEqual(['a/gone.json', 'b/kept.json', 'c/new.json']);
  });

  it('comes by itself, and says so, when the system has no watches left', async () => {
    const root = tempDir();
    spyOnSystemWatch().mockImplementation(() => {
      throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
    });
    const { names, failures } = await watch(root, { sweepIntervalMs: 10 });
    writeTree(root, { 'a/new.json': '{}' });
    await expect.poll(names).toEqual(['a/new.json']);
    await expect.poll(() => failures).toContain('ENOSPC');
  });

  it('sees a rewrite that keeps the size and the mtime', async () => {
    const root = writeTree(tempDir(), { 'a.json': '{"a":1}' });
    const path = join(root, 'a.json');
    utimesSync(path, 1000, 1000);
    const { watcher, changes } = await watch(root, { watchFunction: silent });
    const { ctimeMs } = statSync(path);
    await expect
      .poll(() => {
        writeTree(root, { 'a.json': '{"a":2}' });
        utimesSync(path, 1000, 1000);
        return statSync(path).ctimeMs;
      })
      .not.toBe(ctimeMs);
    await watcher.sweep();
    expect(changes).toEqual(['a.json', 'a.json']);
  });

  it('passes over link loops, links that lead out, and pipes', async () => {
    const outside = writeTree(tempDir(), { 'private.json': '{}' });
    const root = writeTree(tempDir(), { 'a/report.json': '{}' });
    symlinkSync(root, join(root, 'a/loop'));
    symlinkSync('self', join(root, 'self'));
    symlinkSync(outside, join(root, 'out'));
    symlinkSync(join(outside, 'private.json'), join(root, 'link.json'));
    execFileSync('mkfifo', [join(root, 'pipe.json')]);
    expect((await watch(root)).names()).toEqual(['a/report.json']);
  });

  it('follows a root that is a link when it is pointed elsewhere', async () => {
    const home = writeTree(tempDir(), { 'one/a.json': '{}', 'two/b.json': '{}' });
    symlinkSync('one', join(home, 'latest'));
    const { watcher, names } = await watch(join(home, 'latest'));
    rmSync(join(home, 'latest'));
    symlinkSync('two', join(home, 'latest'));
    await watcher.sweep();
    expect(names()).toEqual(['b.json']);
  });

  it('reports a missing root once, and again when it appears', async () => {
    const root = join(tempDir(), 'later');
    const { watcher, roots } = await watch(root);
    await watcher.sweep();
    mkdirSync(root);
    await watcher.sweep();
    expect(roots).toEqual(['ENOENT', root]);
  });
});
