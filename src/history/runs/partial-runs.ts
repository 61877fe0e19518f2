/** Which runs are whole, and so belong in windows. */
import type { Ledger, RunRecord } from '../../ledger/index.js';
import { countOutcomes, entryOf } from '../../model/index.js';

/** How many runs before each one decide what is usual for it. */
export const USUAL_OVER = 20;

export function hasStoppedEarly({ header, summary }: RunRecord): boolean {
  return (header.stoppedEarly ?? summary?.cutShort) !== undefined;
}

/** Runs of one kind had the same cases to run, in the same place. */
export function kindOf({ header: { benchmark } }: Pick<RunRecord, 'header'>): string {
  if (!benchmark) return '';
  const { name, suite, environment, instance, readOnly = false } = benchmark;
  return [name, suite, environment, instance, readOnly].join('\0');
}

/** Skipped tests are listed by a filtered run too, so they say nothing of its size. */
function testCountOf({ summary }: RunRecord): number {
  return summary ? countOutcomes(summary.tests) - summary.tests.skipped : 0;
}

/**
 * The usual size is the upper quartile. A median would let a day of reruns of single tests pass for the suite; a
 * maximum would never accept a suite that has really shrunk.
 */
function isSmall(size: number, sizes: number[]): boolean {
  const usual = sizes.sort((a, b) => b - a)[Math.floor((sizes.length - 1) / 4)] ?? 0;
  return size < usual / 2;
}

/** Whether a run repeats a good deal less than an earlier run of its commit had, as one shard of two does. */
export function repeatsPartOf(run: RunRecord, earlier: RunRecord): boolean {
  const isAlike = run.commit !== null && run.commit === earlier.commit && kindOf(run) === kindOf(earlier);
  return isAlike && testCountOf(run) <= 0.75 * testCountOf(earlier);
}

/** For runs that are newest first, says whether the one at an index is partial. */
export function partialRunsAmong(ledger: Ledger, runs: readonly RunRecord[]): (index: number) => boolean {
  const kinds = runs.map(kindOf);
  const known = new Map<number, Map<string, number>>();
  const sizesOf = ({ id }: RunRecord): Map<string, number> =>
    entryOf(known, id, () => ledger.tests.countByConfiguration(id));
  return (index) => {
    const run = runs[index];
    if (!run || testCountOf(run) === 0 || hasStoppedEarly(run)) return true;
    const alike = runs
      .slice(index, index + USUAL_OVER)
      .filter((other, offset) => kinds[index + offset] === kinds[index] && !hasStoppedEarly(other));
    if (!isSmall(testCountOf(run), alike.map(testCountOf))) return false;
    // It may still be all that one of its configurations runs.
    return [...sizesOf(run)].every(([configuration, size]) => {
      if (configuration === '') return true;
      const usual = alike.flatMap((other) => sizesOf(other).get(configuration) ?? []);
      return isSmall(size, usual);
    });
  };
}
