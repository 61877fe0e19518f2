/** Grafana's published packages, in Chromium. .ci/install puts them in .tools/grafana. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { openTab, startBrowser } from './browser.js';
import { PROJECT, TOOLS } from './files.js';

const SOURCE = join(PROJECT, 'test', 'grafana');
const PACKAGES = join(TOOLS, 'grafana', 'node_modules');
const ICONS = join(PACKAGES, '@grafana', 'ui', 'dist', 'public', 'img');
const FONTS = join(PACKAGES, '@fontsource', 'inter', 'files');
/** Every request is answered by a route, so nothing listens here. */
const ORIGIN = 'http://127.0.0.1';
const HTML = `<!doctype html><link rel="stylesheet" href="/page.css"><main></main>
<script>grafanaBootData = { settings: {}, user: {}, navTree: [] }</script><script src="/page.js"></script>`;

/** Editors and routers, which no panel uses. */
const stubs = {
  name: 'stubs',
  setup(build) {
    const filter = /^(monaco-editor|@grafana\/plugin-compat|react-router-dom-v5-compat)/;
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: 'stub' }));
    build.onLoad({ filter: /./, namespace: 'stub' }, () => ({ contents: 'module.exports = {}' }));
  },
};

/** The folder of the bundle, which is kept until its source changes. */
async function bundle() {
  if (!existsSync(PACKAGES)) throw new Error("This test needs Grafana's packages. Run .ci/install.");
  const hash = createHash('sha256');
  for (const name of readdirSync(SOURCE)) hash.update(readFileSync(join(SOURCE, name)));
  const outdir = join(PACKAGES, '.cache', hash.digest('hex').slice(0, 16));
  if (existsSync(join(outdir, 'page.js'))) return outdir;
  await createRequire(`${PACKAGES}/`)('esbuild').build({
    entryPoints: [join(SOURCE, 'page.jsx')],
    outdir,
    bundle: true,
    jsx: 'automatic',
    nodePaths: [PACKAGES],
    define: { 'process.env.NODE_ENV': '"production"', global: 'window' },
    banner: { js: 'var process = { env: {} };' },
    plugins: [stubs],
    logLevel: 'error',
  });
  return outdir;
}

function fileAt(pathname, folder) {
  const [, icon] = pathname.split('/img/');
  if (icon) return join(ICONS, icon);
  const weight = pathname.includes('Medium') ? 500 : 400;
  return pathname.includes('/inter/')
    ? join(FONTS, `inter-latin-${weight}-normal.woff2`)
    : join(folder, pathname);
}

async function start() {
  const folder = await bundle();
  const browser = await startBrowser();
  const { page, complaints } = await openTab(browser, { viewport: { width: 1600, height: 900 } });
  page.on('pageerror', (error) => complaints.push(error.stack));
  await page.route(`${ORIGIN}/**`, (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === '/') return route.fulfill({ contentType: 'text/html; charset=utf-8', body: HTML });
    const path = fileAt(pathname, folder);
    return route.fulfill(existsSync(path) ? { path } : { status: 404 });
  });
  await page.goto(ORIGIN);
  if (complaints.length > 0) throw new Error(complaints.join('\n'));
  /** Calls a function of test/grafana/page.jsx. Text crosses far faster than objects do. */
  const call = (name, ...args) =>
    page.evaluate(
      ([key, json]) => globalThis.grafana[key](...JSON.parse(json)),
      [name, JSON.stringify(args)],
    );
  return { browser, page, complaints, call };
}

let started;

/** One tab for a whole test file, which calls `stopGrafana` when it is done. */
export function grafanaPage() {
  return (started ??= start());
}

export async function stopGrafana() {
  // A start that failed has already failed its tests, and must not keep the servers from being stopped.
  await (await started?.catch(() => {}))?.browser.close();
  started = undefined;
}
