import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import type { ReadTaskSettings } from '../ingest/reading/read-tasks.js';
import { ReadThread } from '../ingest/reading/read-thread.js';
import type { ReadThreads } from '../ingest/reading/readers.js';
import { STATE_FILE } from '../ledger/index.js';
import { builtFile } from '../model/index.js';

/** Functions cannot cross to a thread, so it makes its own finder of owners. */
export interface ReadWorkerData {
  settings: ReadTaskSettings;
  owners: Settings['owners'];
}

export function readTaskSettingsOf({ entries, read, recording, stateDirectory }: Settings): ReadTaskSettings {
  const plain = entries.map((entry) => ({ ...entry, pathPattern: entry.pathPattern?.text }));
  return { entries: plain, read, prices: recording.prices, stateDirectory };
}

export function createReadThreads(settings: Settings): ReadThreads {
  const data: ReadWorkerData = {
    settings: readTaskSettingsOf({ ...settings, read: { ...settings.read, ownerOf: undefined } }),
    owners: settings.owners,
  };
  const file = builtFile('cli/read-worker');
  const files = new ReadThread(file, data);
  // A first start has files to read, so their thread may as well load while the server does.
  if (settings.entries.length > 0 && !existsSync(join(settings.stateDirectory, STATE_FILE))) files.start();
  return { files, pushes: new ReadThread(file, data) };
}
