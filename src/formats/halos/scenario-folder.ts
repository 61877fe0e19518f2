import { basename, join } from 'node:path';
import { UnreadableError } from '../../model/index.js';
import { readSplitByClass, type SplitByClass } from './clip-logs.js';
import { type ClipReport, type GradedClip, parseClipReport } from './clip-report.js';
import { REPORTS, SUMMARY, type SweepFiles } from './files.js';
import { readScenes, type Scene } from './scenes.js';
import { parseSummary, type Summary, type SummaryRow } from './summary.js';

export interface Grading {
  summary: Summary;
  clips: GradedClip[];
  splitByClass: SplitByClass;
}

/** What one scenario's folder holds at the moment. */
export interface ScenarioFolder {
  label: string;
  directory: string;
  reports: string;
  /** `undefined` while they cannot be told. */
  scenes: Scene[] | undefined;
  /** A pass has begun to write its reports. */
  hasReports: boolean;
  /** Present once the summary and every report that it lists are whole, and from one pass. */
  grading?: Grading;
}

/** The summary and a clip report may round the same figure differently, by up to 0.05 points. */
const MATCH_TOLERANCE = 0.00051;

/** Phase 2 comes last and may be absent, so only the summary can tell whether a report was cut before it. */
function checkPerceptionIsWhole(report: ClipReport, clip: string, summary: Summary): void {
  if (!summary.perceptionClips.has(clip)) return;
  const writesLastLine = summary.figures['perception.split_frames_ratio'] !== undefined;
  if (!report.perception || (writesLastLine && !report.perception.hasLastLine)) {
    throw new UnreadableError('truncated', 'the clip report ends before its Phase 2 section is complete');
  }
}

function checkAgreement({ verdict, figures }: ClipReport, row: SummaryRow): void {
  const gap = Math.abs((figures.match_ratio ?? NaN) - (row.matchRatio ?? NaN));
  if ((row.verdict ?? verdict) !== verdict || gap > MATCH_TOLERANCE) {
    throw new UnreadableError(
      'invalid',
      `its verdict or match differs from that in ${SUMMARY}, so the aggregator has not finished its pass`,
    );
  }
}

function readGrading(directory: string, reports: string, files: SweepFiles): Grading | undefined {
  const summaryPath = join(reports, SUMMARY);
  const summary = files.parse(summaryPath, (file) => parseSummary(file.text()));
  if (!summary) return undefined;
  const pathOf = (row: SummaryRow): string => join(reports, `${row.clip}.md`);
  const missing = summary.rows.findIndex((row) => !files.exists(pathOf(row)));
  if (missing >= 0) {
    files.report(summaryPath, 'truncated', `the report for row ${missing + 1} of the clip table is missing`);
  }
  if (summary.rows.length > 0 && !summary.hasCorrectLines) {
    files.report(summaryPath, 'invalid', 'the summary lacks its "Mute correct%" or "Unmute correct%" line');
  }
  const clips = summary.rows.flatMap(
    (row) =>
      files.parse(pathOf(row), (file) => {
        const report = parseClipReport(file.text());
        checkPerceptionIsWhole(report, row.clip, summary);
        checkAgreement(report, row);
        return { ...report, name: row.clip };
      }) ?? [],
  );
  if (clips.length !== summary.rows.length) return undefined;
  return { summary, clips, splitByClass: readSplitByClass(clips, directory, files.folder) };
}

/** For each graded clip that the manifest has too, whether both speak of the same recording. */
function compareWindows(scenes: readonly Scene[], clips: readonly GradedClip[]): Set<boolean> {
  const windows = new Map(scenes.map(({ clip, window }) => [clip, window]));
  return new Set(
    clips.flatMap(({ name, start, end }) => {
      const window = windows.get(name);
      return window ? [window.start < end && start < window.end] : [];
    }),
  );
}

export function readScenarioFolder(
  directory: string,
  files: SweepFiles,
  reports = join(directory, REPORTS),
): ScenarioFolder {
  const folder: ScenarioFolder = {
    label: basename(directory),
    directory,
    reports,
    scenes: readScenes(directory, files),
    hasReports: files.folder.list(reports).some(({ name }) => name.endsWith('.md')),
    grading: readGrading(directory, reports, files),
  };
  // A label that a sweep repeats reuses its folder: first the manifest is replaced, then each report in turn.
  const agreement = compareWindows(folder.scenes ?? [], folder.grading?.clips ?? []);
  if (!agreement.has(false)) return folder;
  if (!agreement.has(true)) return { ...folder, scenes: [] };
  files.report(join(reports, SUMMARY), 'invalid', 'the clip reports beside it are from two recordings');
  return { ...folder, grading: undefined };
}

/** The clips that were cut from the recording and have no verdict. */
export function ungradedScenesOf({ scenes = [] }: ScenarioFolder, graded: readonly SummaryRow[]): Scene[] {
  const names = new Set(graded.map(({ clip }) => clip));
  return scenes.filter(({ clip }) => !names.has(clip));
}
