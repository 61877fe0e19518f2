/** A process of its own that reads one file, for `CrashGuard` to see whether that ends it. */
import { packSubmission } from '../packed-submission.js';
import type { ReadOptions, WatchEntry } from '../watch-entry.js';
import { FileReader } from './file-reader.js';

/** Plain data. `path` is relative to `root`. */
export interface TrialRead {
  entry: WatchEntry;
  options: ReadOptions;
  root: string;
  path: string;
}

process.once('message', ({ entry, options, root, path }: TrialRead) => {
  const reader = new FileReader(entry, options, { finish: (submission) => packSubmission(submission, {}) });
  void reader.read({ number: 0, root, fatalPaths: [] }, [{ path, signature: '', changedAt: 0 }]);
  process.disconnect();
});
