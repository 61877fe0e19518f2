// Bundles src/ into dist/, unless dist/ is already newer. Plain JavaScript: it runs before any build.
// Node takes about a millisecond to load a module, so hundreds of them would be most of each start.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const stamp = join(root, 'dist', '.built');
/** The command, and what it starts as threads and processes. */
const ENTRIES = [
  'cli/main',
  'cli/read-worker',
  'ingest/reading/trial-read',
  'ledger/checkpoint-worker',
  'traces/send-worker',
];

const sources = readdirSync(join(root, 'src'), { recursive: true })
  .sort()
  .map((name) => join(root, 'src', name));

function isFresh() {
  if (!existsSync(stamp)) return false;
  const builtAt = statSync(stamp).mtimeMs;
  const inputs = [...sources, join(root, 'src'), join(root, 'tsconfig.json'), fileURLToPath(import.meta.url)];
  return inputs.every((path) => statSync(path).mtimeMs <= builtAt);
}

function digestOfSources() {
  const hash = createHash('sha256');
  for (const path of sources) if (path.endsWith('.ts')) hash.update(readFileSync(path));
  return hash.digest('hex').slice(0, 16);
}

// Installing it from here would not help a global install from git: npm then links to a clone that it deletes.
async function loadBundler() {
  try {
    return await import('esbuild');
  } catch {
    console.error(
      process.env.npm_config_global === 'true'
        ? 'npm cannot build a package during a global install. Pack it first:\n' +
            '  from git:        npm install --global "./$(npm pack --silent GIT_URL)"\n' +
            '  from a checkout: npm ci && npm install --global "./$(npm pack --silent)"'
        : 'The build needs the development dependencies. Run: npm ci --include=dev',
    );
    process.exit(1);
  }
}

if (process.argv.includes('--force') || !isFresh()) {
  const { build } = await loadBundler();
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: ENTRIES.map((name) => `src/${name}.ts`),
    outbase: 'src',
    outdir: 'dist',
    // Two folders below the package, as the source files are that find it by their own address.
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    // Dependencies stay as npm installed them, so that their fixes need no new release of this package.
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    define: { SOURCE_DIGEST: JSON.stringify(digestOfSources()) },
    logLevel: 'warning',
  }).catch(() => process.exit(1));
  chmodSync(join(root, 'dist', 'cli', 'main.js'), 0o755);
  writeFileSync(stamp, '');
}
