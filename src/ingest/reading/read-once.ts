import { join } from 'node:path';
import type { Problem } from '../../model/index.js';
import { FolderWatcher } from '../../watch/index.js';
import { fileFilterOf } from '../file-filter.js';
import { blockedFolderProblem } from '../problems.js';
import type { Submission } from '../submission.js';
import type { ReadOptions, WatchEntry } from '../watch-entry.js';
import { FileQueue } from './file-queue.js';
import { FileReader } from './file-reader.js';
import { HOLD_POLICIES, Round } from './round.js';

export interface ReadProgress {
  submissions: Submission[];
  problems: Problem[];
  filesLeft: number;
}

/** Reads a folder as it stands, some files at a time, for the commands that do not watch. */
export async function* readOnce(
  entry: WatchEntry,
  options: ReadOptions,
  now: () => number,
): AsyncGenerator<ReadProgress> {
  const queue = new FileQueue();
  const problems: Problem[] = [];
  const ignore = (): void => undefined;
  await new FolderWatcher(entry.path, fileFilterOf(entry, options.excluded), {
    rootChanged(root, code) {
      queue.root = root;
      if (root === undefined) problems.push(blockedFolderProblem(entry.path, code));
    },
    blocked(directory, code) {
      if (code !== undefined) problems.push(blockedFolderProblem(join(entry.path, directory), code));
    },
    changed: (path, signature, mtimeMs) => queue.add(path, signature, Math.min(mtimeMs, now())),
    removed: ignore,
    eventsFailed: ignore,
  }).sweep();
  yield { submissions: [], problems, filesLeft: queue.size };
  const reader = new FileReader(entry, options, { finish: (submission) => submission });
  for await (const group of new Round({ queue, reader, now }, HOLD_POLICIES.once).groups()) {
    for (const { files, reports, problems } of group) {
      queue.finish(files);
      yield { submissions: reports, problems, filesLeft: queue.size };
    }
  }
}
