import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { openService } from '../../src/cli/service.js';
import { resolveSettings } from '../../src/config/settings.js';
import { spansOf } from '../../src/traces/index.js';
import { tempDir, writeTree } from './files.js';
import { scrape } from './metrics-text.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Stands still until it is moved. `sleep` wakes when the clock passes its end, and never by real time. */
export function manualClock(start = Date.now()) {
  let time = start;
  const sleepers = new Set();
  return {
    now: () => time,
    sleep: (ms, signal) =>
      new Promise((resolve) => {
        const sleeper = { end: time + ms, wake: () => resolve(void sleepers.delete(sleeper)) };
        if (signal?.aborted) return resolve();
        sleepers.add(sleeper);
        signal?.addEventListener('abort', sleeper.wake);
      }),
    advance(ms) {
      time += ms;
      for (const sleeper of sleepers) if (sleeper.end <= time) sleeper.wake();
    },
    /** How long each current sleeper has left. */
    waits: () => [...sleepers].map(({ end }) => end - time),
  };
}

/**
 * The real service, in this process and on a manual clock, stopped when the test ends. It watches `dir` as
 * suite "shop"; `watch` adds to that entry and `config` to the rest of the file.
 */
export async function startService({
  home = tempDir(),
  dir = join(home, 'results'),
  files = {},
  watch = {},
  config = {},
  env = {},
  clock = manualClock(),
  watchFunction,
  port = '0',
} = {}) {
  writeTree(dir, files);
  const file = { watch: [{ path: dir, suite: 'shop', ...watch }], state_dir: 'state', ...config };
  writeTree(home, { 'config.yaml': stringify(file) });
  const settings = resolveSettings({ config: join(home, 'config.yaml'), host: '127.0.0.1', port }, env);
  const logs = [];
  const log = pino({ level: 'debug' }, { write: (line) => logs.push(JSON.parse(line)) });
  const service = await openService(settings, { log, clock, watchFunction });
  onTestFinished(service.stop);
  await service.run();
  const advance = async (ms) => {
    clock.advance(ms);
    await service.pipeline.sweep();
  };
  return {
    ...service,
    home,
    dir,
    clock,
    settings,
    logs,
    warnings: () => logs.filter(({ level }) => level >= 40).map(({ msg }) => msg),
    metrics: (headers) => scrape(service.url, headers),
    /** Moves the clock, and does all that is then due. */
    advance,
    /** Writes files and resolves once they are read, a second later by the clock. */
    async land(tree) {
      writeTree(dir, tree);
      await service.pipeline.sweep();
      await advance(SECOND);
    },
    /** Every span queued so far, before any protocol's encoding. */
    spans() {
      const range = { from: 0, to: service.ledger.outbox.head };
      return spansOf({ entries: service.ledger.outbox.read(range), range, options: settings.spans });
    },
    async restart(changes = {}) {
      await service.stop();
      return startService({ home, dir, watch, config, env, clock, watchFunction, ...changes });
    },
  };
}
