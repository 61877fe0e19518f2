// A test runner's report counts a test that Midscene worked in: it has the verdict, and the tests with no agent too.
import { join } from 'node:path';
import { entryOf, type Run, type Test } from '../../model/index.js';
import { ctrf } from '../ctrf/index.js';
import type { Folder, ReadContext, Reading } from '../format.js';
import { junit } from '../junit/index.js';
import { playwright } from '../playwright/index.js';
import { REPORTERS_WRITE_MS } from '../support/copies.js';
import { Digests, unlessBroken } from '../support/digests.js';
import { filesNear } from '../support/nearby.js';
import { attemptsOf, periodOfRun } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { adopt, usesMidscene, type Work } from './adoption.js';
import { looksLikeDump } from './dumps.js';
import { agentSighting, matchOf, runnerSightings, type Sighting } from './matching.js';
import { readReport } from './report.js';
import { effortOf } from './tests.js';

const RUNNERS = [playwright, ctrf, junit];
/** From `midscene_run/report` to the project, and one above it. */
const LEVELS_TO_RUNNER = 3;

/** A runner's report is read here without the traces that it refers to. */
function emptied({ root }: Folder): Folder {
  return { root, file: () => undefined, versionOf: () => undefined, list: () => [] };
}

const runnerReports = new Digests<Sighting>(/\.(json|xml)$/i, (file, { folder, options }) => {
  for (const format of RUNNERS) {
    if (format.recognise(file) === 'no' || options.formats?.includes(format.name) === false) continue;
    const run = format.read(file, { folder: emptied(folder), options })?.runs[0];
    if (run) return runnerSightings(run);
  }
  return undefined;
});

function worksIn(run: Run | undefined): Work[] {
  return run?.tests.flatMap((test) => attemptsOf(test).map((attempt) => ({ test, attempt }))) ?? [];
}

const agentReports = new Digests<Sighting>(/\.(html?|json)$/i, (file, context) => {
  // Any other JSON file would have to be parsed whole to tell.
  if (file.syntax() === 'json' && !looksLikeDump(file)) return undefined;
  const reading = readReport(file, context);
  return (
    reading && worksIn(reading.runs[0]).map(({ test, attempt }) => agentSighting(test, attempt, file.path))
  );
});

function leaveOutCovered(reading: Reading, run: Run, file: SourceFile, context: ReadContext): void {
  const from = file.name === 'index.html' ? file.directory : file.path;
  const filesIn = (directory: string): string[] => runnerReports.filesIn(directory, context);
  const { length } = run.tests;
  for (const path of filesNear(from, filesIn, LEVELS_TO_RUNNER, context.folder)) {
    const attempts = runnerReports.of(path, context) ?? [];
    const isCovered = (test: Test): boolean =>
      attemptsOf(test).some((attempt) => matchOf(agentSighting(test, attempt, file.path), attempts) >= 0);
    run.tests = run.tests.filter((test) => !isCovered(test));
    // A test that made no call has no time to be known by.
    if (run.tests.length < length && run.tests.every(({ steps }) => !steps)) {
      reading.runs = [];
      reading.holdUntil = undefined;
      return;
    }
  }
}

/** Midscene's reports in a folder, or in the `midscene_run` that it is or holds. */
function agentReportsIn(directory: string, context: ReadContext): string[] {
  const foldersIn = (at: string, names?: RegExp): string[] =>
    context.folder
      .list(at)
      .filter(({ name, isDirectory }) => isDirectory && (names?.test(name) ?? true))
      .map(({ name }) => join(at, name));
  const homes = [directory, ...foldersIn(directory, /^midscene_run$/)];
  const folders = homes.flatMap((home) =>
    /midscene[^\\/]*$/.test(home) ? foldersIn(home, /^(report|dump)$/) : [],
  );
  // A report with its screenshots as files is a folder.
  const own = folders.flatMap((folder) => foldersIn(folder, /^(?!screenshots$)/));
  return [directory, ...folders, ...own].flatMap((folder) => agentReports.filesIn(folder, context));
}

function addAgentsWork(reading: Reading, run: Run, file: SourceFile, context: ReadContext): void {
  const paths = new Set(filesNear(file.path, (at) => agentReportsIn(at, context), 1, context.folder));
  const attempts = paths.size > 0 ? runnerSightings(run) : [];
  const found = new Map<number, Map<string, Work>>();
  for (const path of paths) {
    const isNeeded = agentReports.of(path, context)?.some((sighting) => matchOf(sighting, attempts) >= 0);
    const report = isNeeded ? context.folder.file(path) : undefined;
    const works = report ? worksIn(unlessBroken(() => readReport(report, context), undefined)?.runs[0]) : [];
    const indexes = works.map(({ test, attempt }) => matchOf(agentSighting(test, attempt, path), attempts));
    for (const [at, work] of works.entries()) {
      // An agent's own report and a merge of it may both be there.
      const [first] = work.attempt.steps ?? [];
      entryOf(found, indexes[at] ?? -1, () => new Map()).set(
        `${first?.startTime ?? ''} ${first?.name ?? ''}`,
        work,
      );
    }
    if (works.length > 0 && !indexes.includes(-1)) (reading.claims ??= []).push(path);
  }
  let index = 0;
  for (const test of run.tests) {
    const all = attemptsOf(test).flatMap((attempt) => {
      const works = [...(found.get(index++)?.values() ?? [])];
      if (works.length > 0) adopt(works, attempt, test);
      return works;
    });
    if (all.length > 0) Object.assign(test, effortOf(all.map(({ attempt }) => attempt)));
    // Midscene's reporter may be merging the reports, or they may be on their way with this one.
    else if (usesMidscene(test))
      reading.holdUntil = Math.max(reading.holdUntil ?? 0, (periodOfRun(run)?.end ?? 0) + REPORTERS_WRITE_MS);
  }
}

export function reconcile(reading: Reading, file: SourceFile, context: ReadContext): void {
  const [run] = reading.runs;
  if (run?.format === 'midscene') leaveOutCovered(reading, run, file, context);
  else if (run && RUNNERS.some(({ name }) => name === run.format)) addAgentsWork(reading, run, file, context);
}
