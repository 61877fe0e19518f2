import { basename, dirname, join, relative, sep } from 'node:path';
import type { Folder } from '../format.js';
import { isInside } from '../support/disk-folder.js';
import type { SourceFile } from '../support/source-file.js';
import { CLIP_LOGS, LOG, MANIFEST, PROVENANCE, REPORTS, SCENES, SUMMARY } from './files.js';
import { SUMMARY_TITLE } from './summary.js';

/** A sweep's folder, or the reports of one scenario that is seen without its sweep. */
export type Place =
  { kind: 'sweep'; directory: string } | { kind: 'scenario'; directory: string; reports: string };

const SWEEP_NAME = /multi-test-\d{8}-\d{6}/;
const CLIP_REPORT = /^scn_\d+\.md$/;
const OWN_NAME =
  /^(summary\.md|(failures|provenance|calibration-used)\.json|pss\.log|(scn_\d+|run-.+)\.md|scene_index\.csv|scenes_manifest\.csv)$/;
const NOT_A_SCENARIO = /^(_discarded$|perception_heatmaps|coverage_polygons$|\.)/;
/** From a sweep down to `_discarded/<scenario>/clip_logs/<clip>/`. */
const MAX_DEPTH = 4;

export function sweepIdIn(path: string | undefined): string | undefined {
  return SWEEP_NAME.exec(basename(path ?? ''))?.[0];
}

function hasClipReports(folder: Folder, directory: string): boolean {
  return folder.list(directory).some(({ name }) => CLIP_REPORT.test(name));
}

function subfoldersOf(folder: Folder, sweep: string): string[] {
  return folder
    .list(sweep)
    .filter(({ name, isDirectory }) => isDirectory && !NOT_A_SCENARIO.test(name))
    .map(({ name }) => join(sweep, name));
}

/** In alphabetical order, as the reports list them. An empty recording leaves little in its folder. */
export function scenarioFoldersOf(folder: Folder, sweep: string): string[] {
  return subfoldersOf(folder, sweep).filter(
    (directory) =>
      /-\d+min$/.test(directory) ||
      folder.list(directory).some(({ name }) => [LOG, SCENES, REPORTS].includes(name)),
  );
}

function isSweep(folder: Folder, directory: string): boolean {
  if (sweepIdIn(directory)) return !hasClipReports(folder, directory);
  if (![SUMMARY, PROVENANCE].some((name) => folder.file(join(directory, name)))) return false;
  return subfoldersOf(folder, directory).some(
    (scenario) => folder.file(join(scenario, MANIFEST)) ?? hasClipReports(folder, join(scenario, REPORTS)),
  );
}

function holdsReports(folder: Folder, directory: string): boolean {
  const summary = folder.file(join(directory, SUMMARY));
  return hasClipReports(folder, directory) || (summary?.head().includes(SUMMARY_TITLE) ?? false);
}

export function hasOwnName(path: string): boolean {
  return OWN_NAME.test(basename(path)) || path.split(sep).slice(-3, -1).includes(CLIP_LOGS);
}

/** What a file with one of our names is part of. */
export function placeOf(file: SourceFile, folder: Folder): Place | undefined {
  const ancestors: string[] = [];
  for (
    let at = file.directory;
    ancestors.length <= MAX_DEPTH && isInside(folder.root, at);
    at = dirname(at)
  ) {
    if (isSweep(folder, at)) return { kind: 'sweep', directory: at };
    ancestors.push(at);
  }
  // A pass run by hand writes its reports into any folder that it is given.
  if (holdsReports(folder, file.directory)) {
    const directory = basename(file.directory) === REPORTS ? dirname(file.directory) : file.directory;
    return { kind: 'scenario', directory, reports: file.directory };
  }
  const directory = ancestors.slice(0, 3).find((ancestor) => {
    const [below = ''] = relative(ancestor, file.path).split(sep);
    return [LOG, SCENES, CLIP_LOGS].includes(below) && holdsReports(folder, join(ancestor, REPORTS));
  });
  return directory === undefined
    ? undefined
    : { kind: 'scenario', directory, reports: join(directory, REPORTS) };
}

function ownFilesUnder(folder: Folder, directory: string, depth: number): string[] {
  return folder.list(directory).flatMap(({ name, isDirectory }) => {
    const path = join(directory, name);
    if (!isDirectory) return hasOwnName(path) ? [path] : [];
    return depth > 0 && !sweepIdIn(name) ? ownFilesUnder(folder, path, depth - 1) : [];
  });
}

/** The files that one reading of a place accounts for. Another tool's report among them is left alone. */
export function filesOf(place: Place, folder: Folder): string[] {
  if (place.kind === 'sweep') return ownFilesUnder(folder, place.directory, MAX_DEPTH);
  return [
    ...ownFilesUnder(folder, place.reports, 0),
    ...ownFilesUnder(folder, join(place.directory, SCENES), 0),
    ...ownFilesUnder(folder, join(place.directory, CLIP_LOGS), 1),
    ...[join(place.directory, LOG)].filter((path) => folder.file(path)),
  ];
}
