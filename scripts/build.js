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

/**
 * These have hundreds of small modules, or much that is not used. All other dependencies stay as npm installed them,
 * so that a fix to one that faces the network needs no new release of this package.
 */
const BUNDLED = /^(zod|fastify-type-provider-zod|@opentelemetry\/.*)$/;
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const sources = readdirSync(join(root, 'src'), { recursive: true })
  .sort()
  .map((name) => join(root, 'src', name));

function isFresh() {
  if (!existsSync(stamp)) return false;
  const builtAt = statSync(stamp).mtimeMs;
  const inputs = [...sources, join(root, 'src'), join(root, 'tsconfig.json'), fileURLToPath(import.meta.url)];
  // Some dependencies are bundled, so an update of them needs a new build.
  if (existsSync(join(root, 'package-lock.json'))) inputs.push(join(root, 'package-lock.json'));
  return inputs.every((path) => statSync(path).mtimeMs <= builtAt);
}

function digestOfSources() {
  const hash = createHash('sha256');
  for (const path of sources) if (path.endsWith('.ts')) hash.update(readFileSync(path));
  return hash.digest('hex').slice(0, 16);
}

/** The licence of each package that has one of these files. */
function licencesOf(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const file = readdirSync(join(root, folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${file ? read(file) : license}`;
  });
  return notices.join('\n\n');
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
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ENTRIES.map((name) => `src/${name}.ts`),
    outbase: 'src',
    outdir: 'dist',
    // Two folders below the package, as the source files are that find it by their own address.
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    external: Object.keys(dependencies).filter((name) => !BUNDLED.test(name)),
    mainFields: ['module', 'main'],
    // Bundled CommonJS needs this to load Node's own modules.
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    define: { SOURCE_DIGEST: JSON.stringify(digestOfSources()) },
    logLevel: 'warning',
  }).catch(() => process.exit(1));
  writeFileSync(join(root, 'dist', 'LICENSES.txt'), licencesOf(Object.keys(metafile.inputs)));
  chmodSync(join(root, 'dist', 'cli', 'main.js'), 0o755);
  writeFileSync(stamp, '');
}
