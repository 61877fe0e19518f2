import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entryFor, type Settings } from '../config/settings.js';
import { readOnce, type ReadProgress, ScratchRecorder, type WatchEntry } from '../ingest/index.js';
import { type Ledger, openScratchLedger } from '../ledger/index.js';
import type { Problem } from '../model/index.js';

function entryOf(given: string, settings: Settings): WatchEntry {
  const path = resolve(settings.workingDirectory, given);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return entryFor(path, settings.entries);
  const file = realpathSync(path);
  return { ...entryFor(dirname(file), settings.entries), onlyFile: basename(file) };
}

/** Reads files and folders as they stand. A folder that the config has an entry for is read with its settings. */
export async function* readPaths(
  paths: readonly string[],
  settings: Settings,
  overrides: Pick<WatchEntry, 'artifactBaseUrl' | 'withNotes'> = {},
): AsyncGenerator<ReadProgress> {
  const entries = paths.map((path) => entryOf(path, settings));
  const namedPaths = entries
    .map(({ path, onlyFile }) => join(path, onlyFile ?? ''))
    .flatMap((path) => (existsSync(path) ? realpathSync(path) : []));
  for (const entry of entries) {
    const artifactBaseUrl = overrides.artifactBaseUrl ?? entry.artifactBaseUrl;
    yield* readOnce(
      { ...entry, ...settings.entryFlags, ...overrides, namedPaths, artifactBaseUrl },
      settings.read,
      Date.now,
    );
  }
}

export interface Recorded {
  /** A scratch ledger, which the caller closes. */
  ledger: Ledger;
  recorder: ScratchRecorder;
  problems: Problem[];
  /** Advice on files that were read, such as their unknown fields. */
  notes: Pick<Problem, 'path' | 'message'>[];
}

/** Records paths just as `serve` would, copies and shards included, but keeps no state. Runs may be left open. */
export async function recordPaths(paths: readonly string[], settings: Settings): Promise<Recorded> {
  const ledger = openScratchLedger();
  const recorder = new ScratchRecorder(ledger, settings.recording);
  const problems: Problem[] = [];
  const notes: Recorded['notes'] = [];
  for await (const progress of readPaths(paths, settings, { withNotes: true })) {
    for (const problem of progress.problems) {
      if (problem.isNote) notes.push({ path: problem.path, message: problem.message });
      else problems.push(problem);
    }
    for (const submission of progress.submissions) ledger.transaction(() => recorder.record(submission));
  }
  ledger.transaction(() => recorder.summariseChanged());
  // Files are read in the order that they ran, which would scatter a folder's problems.
  problems.sort((a, b) => a.path.localeCompare(b.path));
  return { ledger, recorder, problems, notes };
}
