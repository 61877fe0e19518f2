import { join } from 'node:path';
import {
  type Attributes,
  type Group,
  keyOf,
  MUTE_DIRECTIONS,
  OBJECT_CLASSES,
  type Scenario,
  scenarioSchema,
  type Test,
  VALIDITY_BANNERS,
} from '../../model/index.js';
import { someOf } from '../support/values.js';
import { type ClipContext, errorTest, gradedTest } from './clip.js';
import { prefixed } from './figures.js';
import { SUMMARY, type SweepFiles } from './files.js';
import type { FinishedScenario } from './progress.js';
import type { PlannedScenario } from './provenance.js';
import { scenarioFiguresOf, VOIDING_BANNERS } from './scenario-figures.js';
import { maxOf, minOf } from './statistics.js';

export interface ScenarioResult {
  group: Group;
  tests: Test[];
}

export interface ScenarioContext {
  files: SweepFiles;
  runKey: string;
  plan?: PlannedScenario[];
}

const PREFIX = 'testrun.scenario';
const LENGTH_SUFFIX = /(?<=.)-(\d+)min$/;

const FAULTS: Record<(typeof VOIDING_BANNERS)[number], string> = {
  perception_likely_dead: 'perception was likely dead',
  psf_feed_dead: 'no Safety Core state was received',
  gt_frozen: 'the ground truth was frozen',
};

/** The plan has the length to the second; the folder's name rounds it down to minutes. */
function recordingSecondsOf(label: string, plan: PlannedScenario[] | undefined): number | undefined {
  const minutes = Number(LENGTH_SUFFIX.exec(label)?.[1]);
  return (
    plan?.find((planned) => planned.label === label)?.seconds ?? (minutes > 0 ? minutes * 60 : undefined)
  );
}

/** What the summary does not print, and was worked out from the clips. */
function derivedAttributes(scenario: Scenario): Attributes {
  const { scoring, perception } = scenario;
  const parts = [
    prefixed(PREFIX, {
      scoring,
      mode: scoring && (perception ? '3d' : '2d'),
      trusted: scenario.trusted,
      counter_drift: scenario.counterDrift,
      banners: someOf(VALIDITY_BANNERS.filter((banner) => scenario.banners?.[banner])),
      'ba.roi.trailing_median_seconds': scenario.roiTrailingMedianSeconds,
      'ba.roi.trailing_max_seconds': scenario.roiTrailingMaxSeconds,
      'perception.degenerate_coverage_clips': perception?.degenerateCoverageClips,
    }),
    prefixed(`${PREFIX}.clips`, scenario.clips),
    ...MUTE_DIRECTIONS.map((direction) =>
      prefixed(`${PREFIX}.${direction}`, {
        targeted: scenario[direction]?.targeted,
        never_reacted_clips: scenario[direction]?.neverReactedClips,
      }),
    ),
    ...OBJECT_CLASSES.map((name) =>
      prefixed(`${PREFIX}.perception.${name}`, {
        f1: perception?.classes[name]?.f1,
        position_p95_meters: perception?.classes[name]?.positionP95Meters,
        id_switches: perception?.classes[name]?.idSwitches,
        split_frames_ratio: perception?.classes[name]?.splitFramesRatio,
      }),
    ),
  ];
  return Object.fromEntries(parts.flatMap((part) => Object.entries(part)));
}

function explanationOf({ trusted, banners, counterDrift }: Scenario): string | undefined {
  if (!trusted) {
    const faults = VOIDING_BANNERS.filter((banner) => banners?.[banner]).map((banner) => FAULTS[banner]);
    return `The scenario cannot be trusted: ${faults.join(', and ') || 'no clip was graded'}.`;
  }
  return counterDrift
    ? 'This is the signature of the known Safety Core counter drift. Restart Halos between runs.'
    : undefined;
}

function videosOf({ directory, grading }: FinishedScenario, files: SweepFiles): string {
  const oldFolder = join(directory, 'videos', 'scenes');
  const isOld = files.folder.list(oldFolder).length > 0 || grading?.clips.some((c) => c.linksOldVideoFolder);
  return isOld ? oldFolder : join(directory, 'videos');
}

/** `undefined`, with a problem, where a figure is one that no report can truly hold. */
export function scenarioResultOf(
  folder: FinishedScenario,
  { files, runKey, plan }: ScenarioContext,
): ScenarioResult | undefined {
  const { label, grading, errorClips, reports } = folder;
  const graded = grading?.clips ?? [];
  const scenario = scenarioFiguresOf(label.replace(LENGTH_SUFFIX, ''), grading, errorClips.length);
  const [flaw] = scenarioSchema.safeParse(scenario).error?.issues ?? [];
  if (flaw) {
    files.report(join(reports, SUMMARY), 'invalid', `the figure ${flaw.path.join('.')} is out of range`);
    return undefined;
  }
  const windows = [...graded, ...errorClips.map(({ window }) => window)];
  const startTime = minOf(windows.map((window) => window?.start));
  const endTime = maxOf(windows.map((window) => window?.end));
  const firstStart = windows[0]?.start;
  const context: ClipContext = {
    label,
    scenario: scenario.name,
    groupKey: keyOf('halos', 'scenario', label, firstStart === undefined ? runKey : Math.floor(firstStart)),
    reports,
    videos: videosOf(folder, files),
    isOnlyClip: windows.length === 1,
  };
  const group: Group = {
    key: context.groupKey,
    name: label,
    outcome: scenario.trusted ? undefined : 'blocked',
    scenario,
    startTime,
    durationMs: startTime === undefined || endTime === undefined ? undefined : endTime - startTime,
    explanation: explanationOf(scenario),
    attributes: {
      ...prefixed(PREFIX, {
        recording_seconds: recordingSecondsOf(label, plan),
        ...grading?.summary.figures,
      }),
      ...derivedAttributes(scenario),
    },
    artifacts: grading && [{ kind: 'report', path: join(reports, SUMMARY) }],
  };
  const tests = [
    ...graded.map((clip, index) => gradedTest(clip, graded[index - 1], context)),
    ...errorClips.map((clip) => errorTest(clip, context)),
  ];
  return { group, tests: tests.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}
