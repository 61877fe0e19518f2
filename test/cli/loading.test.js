import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli, startExporter } from '../support/cli.js';
import { PROJECT, tempDir } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';

const RESULTS = join(PROJECT, 'examples', 'conversation');
/** Makes Node name each module as it loads it. */
const LOGS_LOADING = { NODE_DEBUG: 'esm' };
const SERVER_PACKAGES = ['fastify', 'chokidar'];

const loadedIn = (stderr, names) => names.filter((name) => stderr.includes(`node_modules/${name}/`));

describe("the server's packages, which are slow to load,", () => {
  it('are loaded by serve, except the generator of the OpenAPI document', async () => {
    const exporter = await startExporter([RESULTS, '--state-dir', tempDir()], { env: LOGS_LOADING });
    await expect
      .poll(() => loadedIn(exporter.output.stderr, [...SERVER_PACKAGES, '@fastify/swagger']))
      .toEqual(SERVER_PACKAGES);
  });

  it.each(['inspect', 'export', 'gate'])('are not loaded by %s', async (command) => {
    const env = { ...LOGS_LOADING, ...(await startReceiver()).env };
    const { code, stderr } = await runCli([command, RESULTS], { env });
    expect([0, 3]).toContain(code);
    expect(loadedIn(stderr, SERVER_PACKAGES)).toEqual([]);
  });
});
