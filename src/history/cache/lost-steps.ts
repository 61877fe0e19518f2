import { groupBy } from '../../model/index.js';
import type { LevelComparison } from '../declines/levels.js';
import { nameOfStep, type RunMark, type ReadingWindow } from '../declines/readings.js';
import { meanOf } from '../figures/statistics.js';
import { isCacheLost } from '../tests/step-trend.js';

/** A step of one test that lost its cache. Ages are places in the window, so 0 is the newest run. */
export interface LostUnit {
  unit: number;
  /** How often it missed since it was last replayed. */
  misses: number;
  firstMissAge: number;
}

export function lostUnitsOf(
  { reference: { units, level }, rows }: LevelComparison,
  recent: number,
): LostUnit[] {
  const lost: LostUnit[] = [];
  const recentRows = rows.slice(0, recent);
  level.means.forEach((usual, at) => {
    let [misses, firstMissAge] = [0, 0];
    for (let age = 0; age < rows.length && !((rows[age]?.[at] ?? 0) > 0); age++)
      if (rows[age]?.[at] === 0) [misses, firstMissAge] = [misses + 1, age];
    if (misses === 0 || !recentRows.some((row) => row[at] === 0)) return;
    if (
      isCacheLost(
        usual,
        meanOf(recentRows, (row) => row[at]),
      )
    )
      lost.push({ unit: units[at] ?? 0, misses, firstMissAge });
  });
  return lost;
}

/** For how many runs most of them have been lost. Some will have missed just before, by chance. */
export function commonAgeOf(steps: readonly LostUnit[]): number {
  const counts = new Map<number, number>();
  for (const { firstMissAge } of steps) counts.set(firstMissAge, (counts.get(firstMissAge) ?? 0) + 1);
  const [commonest] = [...counts].sort(([ageA, a], [ageB, b]) => b - a || ageA - ageB);
  return (commonest?.[0] ?? 0) + 1;
}

/** The run in which they were lost, unless the window lacks runs of the decline that came before it. */
export function startOfLoss(
  steps: readonly LostUnit[],
  window: ReadingWindow,
  declineStart?: RunMark,
): RunMark | undefined {
  const age = commonAgeOf(steps);
  const { run } = window[age - 1] ?? window[0];
  if (!declineStart || run.ranAt <= declineStart.ranAt) return run;
  return (window[age]?.run.ranAt ?? -Infinity) >= declineStart.ranAt ? run : undefined;
}

/** By step across tests, those first that missed most in the recent runs. */
export function byStep(steps: readonly LostUnit[], recent: number): [name: number, steps: LostUnit[]][] {
  return [...groupBy(steps, ({ unit }) => nameOfStep(unit))]
    .map((group) => ({
      group,
      weight: group[1].reduce((sum, { misses }) => sum + Math.min(misses, recent) ** 2, 0),
    }))
    .sort((a, b) => b.weight - a.weight || a.group[0] - b.group[0])
    .map(({ group }) => group);
}
