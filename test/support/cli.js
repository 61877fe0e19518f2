import { join } from 'node:path';
import { PROJECT } from './files.js';
import { scrape } from './metrics-text.js';
import { startProcess, waitFor, waitForUrl } from './processes.js';

export const MAIN = join(PROJECT, 'dist', 'cli', 'main.js');

/** The built command, with none of this machine's OTEL_*, TESTRUN_* or CI variables. */
export function startCli(args, { env = {}, ...options } = {}) {
  return startProcess(process.execPath, [MAIN, ...args], {
    env: { PATH: process.env.PATH, ...env },
    ...options,
  });
}

/** Resolves to `{ code, stdout, stderr }`. */
export function runCli(args, options) {
  return startCli(args, options).exited;
}

/** `serve` as its own process on loopback, once it is ready. Give it a `--state-dir`, or a `cwd` to make one in. */
export async function startExporter(args, { command = 'serve', ...options } = {}) {
  const port = args.includes('--port') ? [] : ['--port', '0'];
  const exporter = startCli([command, ...args, ...port], options);
  const url = await waitFor(
    exporter,
    async () => /Serving (https?:\/\/[^/]+)/.exec(exporter.output.stderr)?.[1],
  );
  await waitForUrl(exporter, `${url}/readyz`);
  return { ...exporter, url, metrics: (headers) => scrape(url, headers) };
}
