/** A process of its own that reads one file, for `CrashGuard` to see whether that ends it. */
import { FileQueue, PATIENCE } from './file-queue.js';
import type { ReadOptions, WatchEntry } from './watch-entry.js';

/** Plain data. `path` is relative to `root`. */
export interface TrialRead {
  entry: WatchEntry;
  options: ReadOptions;
  root: string;
  path: string;
}

process.once('message', ({ entry, options, root, path }: TrialRead) => {
  const queue = new FileQueue(entry, options, Date.now);
  queue.setRoot(root);
  queue.add(path, '', 0);
  for (const result of queue.read(PATIENCE.once)) JSON.stringify(result?.submissions);
  process.disconnect();
});
