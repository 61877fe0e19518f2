import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { scrape } from '../support/metrics-text.js';
import { freePorts, startProcess, waitForUrl } from '../support/processes.js';

const SQLITE = join('node_modules', 'better-sqlite3');
const ADDON = join(SQLITE, 'build', 'Release', 'better_sqlite3.node');

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--ignore-scripts', '--silent'], { cwd, encoding: 'utf8' });

/** Borrows the checkout's SQLite addon, with the same version of its package, since it takes minutes to compile. */
function installPacked() {
  const home = writeTree(tempDir(), { 'package.json': { private: true } });
  const tarball = npm(PROJECT, 'pack', '--pack-destination', home).trim();
  const { version } = JSON.parse(readFileSync(join(PROJECT, SQLITE, 'package.json'), 'utf8'));
  npm(home, 'install', '--prefer-offline', '--no-audit', `./${tarball}`, `better-sqlite3@${version}`);
  cpSync(join(PROJECT, ADDON), join(home, ADDON));
  return home;
}

it('serves from the packed package, which holds the rules, dashboards and examples', async () => {
  const home = installPacked();
  const installed = join(home, 'node_modules', 'testrun-exporter');
  for (const folder of [
    'config/prometheus',
    'grafana-dashboards',
    'docs',
    'examples',
    'deploy/collector',
    'deploy/systemd',
  ]) {
    const filesOf = (root) => readdirSync(join(root, folder), { recursive: true }).sort();
    expect(filesOf(installed), folder).toEqual(filesOf(PROJECT));
  }
  expect(existsSync(join(home, 'node_modules', 'typescript'))).toBe(false);

  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const command = join(home, 'node_modules', '.bin', 'testrun-exporter');
  const exporter = startProcess(command, ['serve', '--port', port], {
    cwd: home,
    env: { PATH: process.env.PATH },
  });
  await waitForUrl(exporter, `${url}/readyz`);
  expect((await scrape(url)).sum('tests_total', { suite: 'halos' })).toBeGreaterThan(0);
  expect((await fetch(url)).headers.get('content-type')).toContain('text/html');
  expect(await exporter.stop()).toMatchObject({ code: 0 });
});
