import { join } from 'node:path';
import { OBJECT_CLASSES, type ObjectClass } from '../../model/index.js';
import type { Folder } from '../format.js';
import { asNumber, asObject, type JsonObject } from '../support/json.js';
import type { GradedClip } from './clip-report.js';
import { recordOf } from './figures.js';
import { CLIP_LOGS } from './files.js';
import { meanOf } from './statistics.js';

export type SplitByClass = Partial<Record<ObjectClass, number>>;

const CLASS_NAMES: Record<ObjectClass, string> = { person: 'Person', forklift: 'Forklift' };
/** Both files round to hundredths of a percent. */
const TOLERANCE = 0.00005;

function percentAsRatio(percent: unknown): number | undefined {
  const value = asNumber(percent);
  return value !== undefined && value >= 0 && value <= 100 ? value / 100 : undefined;
}

/** A clip's log is written once, so one that disagrees with its report is from before a re-scoring. */
function sharesOf(clip: GradedClip, directory: string, folder: Folder): JsonObject | undefined {
  const manifest = folder.file(join(directory, CLIP_LOGS, clip.name, 'manifest.json'))?.jsonIf(() => false);
  const split = asObject(asObject(asObject(manifest)?.phase2_metrics)?.split);
  const gap =
    (percentAsRatio(split?.frames_with_split_pct) ?? NaN) - (clip.perception?.splitFramesRatio ?? NaN);
  return Math.abs(gap) < TOLERANCE ? asObject(split?.by_class_split_pct) : undefined;
}

/** The mean over a scenario's 3D clips. The logs are optional, and a mean of only some clips would mislead. */
export function readSplitByClass(
  clips: readonly GradedClip[],
  directory: string,
  folder: Folder,
): SplitByClass {
  const shares = clips
    .filter(({ perception }) => perception)
    .map((clip) => sharesOf(clip, directory, folder));
  return recordOf(OBJECT_CLASSES, (name) => {
    const ratios = shares.map((share) => percentAsRatio(share?.[CLASS_NAMES[name]]));
    return ratios.includes(undefined) ? undefined : meanOf(ratios);
  });
}
