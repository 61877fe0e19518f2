import type { Logger } from 'pino';
import { configSchema } from '../config/schema.js';
import type { Settings } from '../config/settings.js';
import { watchEntryOf } from '../config/watch.js';
import { type Clock, messageOf } from '../model/index.js';
import type { DemoFolder } from './folder.js';
import { demoConfig } from './history.js';
import { DAY_MS } from './round.js';

/** The ledger keeps a summary of every test for good, so a demo that is left running slows down. */
const BRISK_ROUNDS = 200;
const SLOW_INTERVAL_MS = 3_600_000;
const RETENTION_MS = 7 * DAY_MS;

/** Keeps how the user serves and sends, and replaces what is read and where it is stored. */
export function demoSettings(settings: Settings, folder: DemoFolder): Settings {
  const { watch, prices } = configSchema.parse(demoConfig(folder.results));
  const entries = watch.map((entry) => watchEntryOf(entry, folder.results));
  return {
    ...settings,
    entries,
    isWatchingExamples: false,
    stateDirectory: folder.state,
    // A push would be answered as stored, and then be thrown away with the demo.
    server: { ...settings.server, push: { ...settings.server.push, token: undefined } },
    retention: { ...settings.retention, detailMs: RETENTION_MS },
    read: { ...settings.read, excluded: [folder.state] },
    recording: { ...settings.recording, prices },
    gauges: {
      ...settings.gauges,
      expectedIntervalMs: (suite) => entries.find((entry) => entry.suite === suite)?.expectedIntervalMs,
    },
  };
}

export async function addRoundsUntil(
  signal: AbortSignal,
  folder: DemoFolder,
  { intervalMs, clock, log }: { intervalMs: number; clock: Clock; log: Logger },
): Promise<void> {
  for (let added = 0; ; added++) {
    await clock.sleep(added < BRISK_ROUNDS ? intervalMs : Math.max(intervalMs, SLOW_INTERVAL_MS), signal);
    if (signal.aborted) return;
    try {
      folder.advance(clock.now());
    } catch (error) {
      log.warn(`Cannot add demo runs: ${messageOf(error)}`);
    }
  }
}
