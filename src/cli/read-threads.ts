import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import { ReadThread } from '../ingest/reading/read-thread.js';
import type { ReadThreads } from '../ingest/reading/readers.js';
import { STATE_FILE } from '../ledger/index.js';
import { builtFile } from '../model/index.js';
import { plainReadSettingsOf } from './read-settings.js';

export function createReadThreads(settings: Settings): ReadThreads {
  const data = plainReadSettingsOf(settings);
  const file = builtFile('cli/read-worker');
  const files = new ReadThread(file, data);
  // A first start has files to read, so their thread may as well load while the server does.
  if (settings.entries.length > 0 && !existsSync(join(settings.stateDirectory, STATE_FILE))) files.start();
  return { files, pushes: new ReadThread(file, data) };
}
