import { basename, dirname, join } from 'node:path';
import { type Group, ifPlausibleTime, keyOf, type Run } from '../../model/index.js';
import type { FormatOptions } from '../format.js';
import { luxon } from '../support/luxon.js';
import { ErrorPool, parseAnalysisErrors } from './analysis-errors.js';
import { prefixed } from './figures.js';
import { FAILURES, LOG, PROVENANCE, REPORTS, SUMMARY, type SweepFiles } from './files.js';
import { scenarioFoldersOf, sweepIdIn } from './locate.js';
import { completionOf, finishedScenariosOf, recordingStartOf, type SweepState } from './progress.js';
import { parseProvenance, type PlannedScenario } from './provenance.js';
import { type ScenarioResult, scenarioResultOf } from './scenario.js';
import { readScenarioFolder, type ScenarioFolder, ungradedScenesOf } from './scenario-folder.js';
import { maxOf, minOf } from './statistics.js';
import { parseSummary } from './summary.js';

/** Restarting the rig takes up to half an hour, and the analysis some minutes more. */
const BETWEEN_RECORDINGS_MS = 40 * 60_000;
const LONGEST_PRESET_MS = 20 * 60_000;
export const TIMEOUT_MS = BETWEEN_RECORDINGS_MS + LONGEST_PRESET_MS;

function timeoutOf(plan: PlannedScenario[] | undefined): number | undefined {
  const longestMs = (maxOf(plan?.map(({ seconds }) => seconds) ?? []) ?? 0) * 1000;
  return longestMs > LONGEST_PRESET_MS ? BETWEEN_RECORDINGS_MS + longestMs : undefined;
}

/** A sweep that has lost its name is known by when its first recording began. */
function runKeyOf(id: string | undefined, scenarios: readonly ScenarioFolder[]): string {
  const starts = scenarios.map((scenario) => recordingStartOf(scenario) ?? scenario.grading?.clips[0]?.start);
  return keyOf('halos', 'sweep', id ?? Math.floor(minOf(starts) ?? 0));
}

/** The name holds the start in the local time of the rig, which it does not give. */
function timeInName(id: string | undefined, { timezone }: FormatOptions): number | undefined {
  const time = luxon()
    .DateTime.fromFormat(id ?? '', "'multi-test-'yyyyMMdd-HHmmss", { zone: timezone })
    .toMillis();
  return ifPlausibleTime(time);
}

function knownEndOf({ startTime, durationMs = 0 }: Group): number | undefined {
  return startTime === undefined ? undefined : startTime + durationMs;
}

/** A scenario without clips has no time of its own; it came after those planned before it. */
function estimateStarts(groups: Group[], { plan = [], files, directory }: SweepState, start?: number): void {
  for (const group of groups.filter(({ startTime }) => startTime === undefined)) {
    const position = plan.findIndex(({ label }) => label === group.name);
    const earlier = new Set(plan.slice(0, Math.max(position, 0)).map(({ label }) => label));
    group.startTime =
      maxOf(groups.filter(({ name }) => earlier.has(name)).map(knownEndOf)) ??
      start ??
      files.modifiedAt(join(directory, group.name, LOG));
    group.timeEstimated = true;
  }
}

function resultsOf(results: readonly ScenarioResult[]): Pick<Run, 'groups' | 'tests'> {
  const ordered = [...results].sort((a, b) => (a.group.startTime ?? 0) - (b.group.startTime ?? 0));
  return { groups: ordered.map(({ group }) => group), tests: ordered.flatMap(({ tests }) => tests) };
}

function reportMissingSummaries({ directory, files, summary }: SweepState): void {
  const missing = summary?.rows.findIndex(
    ({ label }) => !files.exists(join(directory, label, REPORTS, SUMMARY)),
  );
  if (missing === undefined || missing < 0) return;
  const message = `the scenario in row ${missing + 1} of the clip table has no ${REPORTS}/${SUMMARY}`;
  files.report(join(directory, SUMMARY), 'truncated', message);
}

/** The finished scenarios of a sweep, as one run; `undefined` until there is one. */
export function readSweep(directory: string, files: SweepFiles, options: FormatOptions): Run | undefined {
  const summaryPath = join(directory, SUMMARY);
  const provenance = files.parse(join(directory, PROVENANCE), parseProvenance);
  const plan = provenance?.plan;
  const sweep: SweepState = {
    directory,
    files,
    plan,
    scenarios: scenarioFoldersOf(files.folder, directory).map((path) => readScenarioFolder(path, files)),
    summary: files.parse(summaryPath, (file) => parseSummary(file.text())),
    errors: files.parse(join(directory, FAILURES), parseAnalysisErrors),
  };
  reportMissingSummaries(sweep);
  const id = sweepIdIn(directory) ?? sweepIdIn(provenance?.directory);
  const runKey = runKeyOf(id, sweep.scenarios);
  const results = finishedScenariosOf(sweep).flatMap(
    (scenario) => scenarioResultOf(scenario, { files, runKey, plan }) ?? [],
  );
  if (results.length === 0) {
    if (sweep.summary?.rows.length === 0)
      files.report(summaryPath, 'invalid', 'the summary has no clip table');
    return undefined;
  }
  const groups = results.map(({ group }) => group);
  const knownStart = minOf([provenance?.startTime, ...groups.map(({ startTime }) => startTime)]);
  estimateStarts(groups, sweep, knownStart ?? timeInName(id, options));
  const startTime = knownStart ?? groups[0]?.startTime;
  const endTime = maxOf(groups.map(knownEndOf));
  return {
    format: 'halos',
    key: runKey,
    id,
    name: id ? undefined : basename(directory),
    completion: completionOf(sweep, new Set(groups.map(({ name }) => name))),
    timeoutMs: timeoutOf(plan),
    ci: provenance?.ci,
    startTime,
    durationMs: startTime === undefined || endTime === undefined ? undefined : endTime - startTime,
    timeEstimated: provenance?.startTime === undefined || undefined,
    attributes: {
      ...provenance?.attributes,
      ...prefixed('testrun.sweep', {
        // Even an empty list, which replaces a banner that an earlier pass raised.
        banners: sweep.summary?.banners,
        ...sweep.summary?.figures,
      }),
    },
    artifacts: files.exists(summaryPath) ? [{ kind: 'report', path: summaryPath }] : undefined,
    ...resultsOf(results),
  };
}

/** One scenario without its sweep: graded by hand, or watched by itself. */
export function readLoneScenario(directory: string, reports: string, files: SweepFiles): Run | undefined {
  const folder = readScenarioFolder(directory, files, reports);
  if (!folder.grading) return undefined;
  const { rows } = folder.grading.summary;
  const errors = files.parse(join(reports, FAILURES), parseAnalysisErrors);
  if (!folder.scenes && errors?.length !== 0) return undefined;
  const errorClips = new ErrorPool(errors).take(ungradedScenesOf(folder, rows));
  if (rows.length === 0 && !errorClips.some(({ window }) => window)) {
    files.report(join(reports, SUMMARY), 'invalid', 'the summary has no clip table');
    return undefined;
  }
  const id = sweepIdIn(dirname(directory));
  const runKey = runKeyOf(id, [folder]);
  // The folder may be mounted under any name, but the reports know what it was called.
  const label = rows[0]?.label ?? folder.label;
  const result = scenarioResultOf({ ...folder, label, errorClips }, { files, runKey });
  if (!result) return undefined;
  return {
    format: 'halos',
    key: runKey,
    id,
    name: id ? undefined : label,
    completion: id ? 'unknown' : 'complete',
    ...resultsOf([result]),
  };
}
