import { dirname, join } from 'node:path';
import { entryOf, type FormatName, type Run } from '../../model/index.js';
import type { Folder, FolderEntry, Format, ReadContext, Reading } from '../format.js';
import { filesNear } from '../support/nearby.js';
import type { SourceFile } from '../support/source-file.js';
import { isTwinOf } from '../support/twins.js';
import { type Catalogue, catalogueOf } from './catalogue.js';
import { type Entry, entryOfFile, isByproduct, isLikely, recognise } from './entry.js';
import { FAILED_RUN_TIMEOUT_MS, Reporter } from './report.js';
import { type Execution, type FolderRun, isSettled } from './runs.js';
import { attemptKeysOf } from './test.js';

type Selection = Map<FolderRun, Set<Execution>>;

const POORER: readonly FormatName[] = ['junit', 'ctrf', 'playwright'];
/** Enough to get from Gradle's `build/test-results/test` to `build/allure-results`. */
const REPORT_LEVELS = 2;
const FILES_PER_BEAT_SECOND = 10_000;

/** The tests whose results a file has a part in. */
function select(entry: Entry, { layout }: Catalogue): Selection {
  const selection: Selection = new Map();
  const add = (run: FolderRun, executions: Execution[]): void => {
    const chosen = entryOf(selection, run, () => new Set());
    // A report needs a test, by which to tell that another format has had the same run recorded.
    for (const execution of executions.length > 0 ? executions : run.executions.slice(0, 1))
      chosen.add(execution);
  };
  // A fixture that many tests share ends after they were recorded, and is no reason to revise them all.
  const members =
    entry.kind !== 'container' ? [entry] : entry.shared && !entry.hasFailed ? [] : layout.resultsIn(entry);
  for (const member of members) {
    const { run, execution } = layout.places.get(member) ?? {};
    if (!run) continue;
    add(run, execution ? [execution] : []);
    // The files that open a run also settle what the last one held, and take back what was mistaken for its own.
    const own: Entry[] = execution ?? [member];
    if (!run.previous || !own.some((each) => each === run.revealer || each === run.first)) continue;
    add(
      run,
      run.executions.filter(([{ start }]) => start <= run.revealer.start),
    );
    add(
      run.previous,
      run.previous.executions.filter((each) => !isSettled(each)),
    );
  }
  return selection;
}

function filesOf(selection: Selection, catalogue: Catalogue): Entry[] {
  return [...selection].flatMap(([run, executions]) => [
    run.first,
    ...[...executions].flat().flatMap((result) => [result, ...catalogue.containersOf(result)]),
  ]);
}

/** Files that land together are read together, so that a folder is laid out once a beat and not once a file. */
function nextBeat(entry: Entry, { mtimeMs }: SourceFile, { size }: Catalogue): number {
  const beat = 1000 * Math.ceil(size / FILES_PER_BEAT_SECOND);
  return Math.ceil(Math.min(mtimeMs, entry.kind === 'broken' ? 0 : entry.end) / beat) * beat;
}

function read(file: SourceFile, { folder, options }: ReadContext): Reading | undefined {
  if (isByproduct(file)) return { runs: [] };
  const isListed = isLikely(file);
  if (!isListed && !entryOfFile(file)) return undefined;
  const catalogue = catalogueOf(file.directory, folder, options.namedPaths);
  const isNew = catalogue.note(file);
  let entry = catalogue.entryAt(file.path);
  if (!entry) return undefined;
  const holdUntil = nextBeat(entry, file, catalogue);
  if (isNew && isListed) return { runs: [], holdUntil };

  let selection = select(entry, catalogue);
  if (catalogue.refresh(filesOf(selection, catalogue), folder)) {
    entry = catalogue.entryAt(file.path) ?? entry;
    selection = select(entry, catalogue);
  }
  const reporter = new Reporter(catalogue, folder);
  const runs = [...selection].map(([run, executions]) => reporter.report(run, executions));
  const { path } = file;
  const claims = catalogue.layout.places.get(entry)?.execution?.map((attempt) => attempt.path) ?? [];
  const problems =
    entry.kind === 'broken'
      ? [{ path, reason: entry.reason, message: entry.message }]
      : reporter.problems.filter((problem) => claims.includes(problem.path));
  return { runs, problems, claims: claims.filter((claim) => claim !== path), holdUntil };
}

/** A listing lasts for one round of reading. */
const samples = new WeakMap<readonly FolderEntry[], string[]>();

function someResultIn(directory: string, folder: Folder): string[] {
  const entries = folder.list(directory);
  let sample = samples.get(entries);
  if (!sample) {
    const name = entries.find((entry) => entry.name.endsWith('-result.json'))?.name;
    samples.set(entries, (sample = name === undefined ? [] : [join(directory, name)]));
  }
  return sample;
}

function isCopy(run: Run, file: SourceFile, { folder }: ReadContext): boolean {
  if (!POORER.includes(run.format)) return false;
  for (const path of filesNear(
    file.path,
    (directory) => someResultIn(directory, folder),
    REPORT_LEVELS,
    folder,
  )) {
    const catalogue = catalogueOf(dirname(path), folder);
    // The watcher may have seen this file before it saw the last results.
    catalogue.catchUp(folder);
    const { layout } = catalogue;
    const isRepeated = layout.runs.some((original) => {
      const { period } = original;
      const sketch = { format: 'allure' as const, period, isTimed: true, writtenAt: [original.writtenAt] };
      return isTwinOf(run, file.mtimeMs, sketch, () => layout.finderOf(original));
    });
    if (isRepeated) return true;
  }
  return false;
}

export const allure: Format = {
  name: 'allure',
  timeoutMs: FAILED_RUN_TIMEOUT_MS,
  recognise,
  read,
  isCopy,
  attemptKeysOf,
};
