import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../model/index.js';
import type { Folder } from '../format.js';

/** Past this many, the folders in a folder are runs or tests, and not the output folders of one run. */
const MOST_OUTPUT_FOLDERS = 24;
/** A build number or a date: such a folder holds one run, and its neighbours hold others. */
const RUN_FOLDER = /\d{3}/;
const NO_REPORTS = /^(\.|node_modules$)/;

/** A folder and up to `levels` of those above it, within the watched folder. */
export function upFrom(directory: string, levels: number, folder: Folder): string[] {
  const directories = [directory];
  for (let at = directory; directories.length <= levels && at !== folder.root && at !== dirname(at);) {
    directories.push((at = dirname(at)));
  }
  return directories;
}

function digitsOf(path: string): string {
  return basename(path).replace(/\D/g, '');
}

/**
 * Of the files that `filesIn` picks from a folder, those that may belong to the same run as `path`, the likeliest first: those beside
 * it, in the folders just below, and likewise up to `levels` above.
 */
export function* filesNear(
  path: string,
  filesIn: (directory: string) => readonly string[],
  levels: number,
  folder: Folder,
): Generator<string> {
  const digits = digitsOf(path);
  let searched: string | undefined;
  for (const directory of upFrom(dirname(path), levels, folder)) {
    const entries = folder.list(directory);
    const files = groupBy(filesIn(directory), (file) => digitsOf(file) === digits);
    for (const isLikely of [true, false]) yield* files.get(isLikely) ?? [];
    const below = entries.filter(({ name, isDirectory }) => isDirectory && !NO_REPORTS.test(name));
    for (const { name } of below.length <= MOST_OUTPUT_FOLDERS ? below : []) {
      if (join(directory, name) !== searched) yield* filesIn(join(directory, name));
    }
    // A trace's own folder is named after its test, which may hold any digits.
    const isTestFolder = searched === undefined && path.endsWith('.zip');
    if (!isTestFolder && RUN_FOLDER.test(basename(directory))) return;
    searched = directory;
  }
}
