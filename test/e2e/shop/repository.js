// A small shop in a git repository, whose Playwright tests run as they would on GitHub Actions.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { launchOptions } from '../../support/browser.js';
import { PROJECT, writeTree } from '../../support/files.js';

export const REPOSITORY_URL = 'https://github.example/acme/shop';

const pageOf = ({ signIn }) => `<!doctype html><link rel="icon" href="data:,">
  <button id="session">${signIn}</button> <button id="pay">Pay</button>
  <button id="search">Search</button> <button id="track">Track</button>
  <script>
    onclick = async ({ target }) => {
      const answer = await fetch('/api/' + target.id, { method: 'POST' });
      document.body.insertAdjacentHTML('beforeend', '<p role="status">' + (await answer.text()) + '</p>');
    };
  </script>`;

export async function startShop(checkout) {
  const shop = { signIn: 'Sign in', payStatus: 200, carrierOutages: 0, searchMs: 0 };
  const server = createServer(async ({ url }, response) => {
    if (url === '/') return void response.writeHead(200, { 'content-type': 'text/html' }).end(pageOf(shop));
    if (url === '/api/search') await delay(shop.searchMs);
    const isOut = url === '/api/track' && shop.carrierOutages-- > 0;
    const status = isOut ? 503 : url === '/api/pay' ? shop.payStatus : 200;
    response.writeHead(status).end(status === 200 ? 'Done' : 'Something went wrong');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  writeTree(checkout, { 'package.json': { type: 'module' } });
  for (const name of ['playwright.config.js', 'shop.spec.js'])
    copyFileSync(new URL(name, import.meta.url), join(checkout, name));
  symlinkSync(join(PROJECT, 'node_modules'), join(checkout, 'node_modules'));
  const env = { PATH: process.env.PATH, HOME: checkout };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Synthetic', '-c', 'user.email=shop@example.com', ...args], {
      cwd: checkout,
      env,
      encoding: 'utf8',
    }).trim();
  git('init', '--quiet', '--initial-branch=main');
  let builds = 0;

  return {
    stop: () => server.close().closeAllConnections(),
    /** Commits a change to the shop and runs its tests. Resolves to the commit and Playwright's report. */
    async release(message, change, results) {
      writeTree(checkout, { 'shop.json': Object.assign(shop, change) });
      git('add', 'shop.json');
      git('commit', '--quiet', '--allow-empty', '--message', message);
      const commit = git('rev-parse', 'HEAD');
      const runner = spawn(process.execPath, ['node_modules/@playwright/test/cli.js', 'test'], {
        cwd: checkout,
        stdio: ['ignore', 'ignore', 'inherit'],
        env: {
          ...env,
          RESULTS: results,
          SHOP_URL: `http://127.0.0.1:${server.address().port}`,
          LAUNCH_OPTIONS: JSON.stringify(launchOptions()),
          GITHUB_ACTIONS: 'true',
          GITHUB_SERVER_URL: new URL(REPOSITORY_URL).origin,
          GITHUB_REPOSITORY: new URL(REPOSITORY_URL).pathname.slice(1),
          GITHUB_RUN_ID: String(++builds),
          GITHUB_SHA: commit,
        },
      });
      await once(runner, 'close');
      return { commit, report: JSON.parse(readFileSync(join(results, 'results.json'), 'utf8')) };
    },
  };
}
