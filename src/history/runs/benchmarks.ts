import type { RunRecord } from '../../ledger/index.js';
import { type Benchmark, entryOf } from '../../model/index.js';
import { changeBetween, type Scores } from '../figures/case-scores.js';
import type { Estimate } from '../figures/intervals.js';
import type { Configuration, ScoredConfiguration } from './configuration-figures.js';
import { kindOf } from './partial-runs.js';
import { type History, type PastRun, type WindowName, type WindowSizes, windowsOf } from './windows.js';

/** One configuration on one benchmark in one place, by its last full run there. */
export interface BenchmarkReport extends Configuration, Scores {
  benchmark: Benchmark | undefined;
  run: RunRecord;
  /** The recent runs' pass ratio less the baseline's, over the cases that both have. */
  change?: Estimate;
}

export interface ConfigurationRun extends ScoredConfiguration {
  run: PastRun;
}

/** Newest first, and never empty. */
export type RunLine = [ConfigurationRun, ...ConfigurationRun[]];

/** Each configuration's full runs, split further by `keyOf`. Past the limit, the lines that ran longest ago are left out. */
export function runLinesOf({ runs }: History, limit: number, keyOf: (run: RunRecord) => string): RunLine[] {
  const lines = new Map<string, ConfigurationRun[]>();
  for (const run of runs) {
    if (run.isPartial) continue;
    for (const [configuration, scored] of run.digest.configurations) {
      const key = `${configuration}\0${keyOf(run.record)}`;
      if (lines.has(key) || lines.size < limit) entryOf(lines, key, () => []).push({ ...scored, run });
    }
  }
  return [...lines.values()] as RunLine[];
}

/** Windows over the runs that are of the newest one's kind. */
export function likeWindowsOf(line: RunLine, sizes: WindowSizes): Record<WindowName, ConfigurationRun[]> {
  const kind = kindOf(line[0].run.record);
  return windowsOf(
    line.filter(({ run }) => kindOf(run.record) === kind),
    sizes,
  );
}

/** The benchmark and where it ran. Runs that differ in these are never compared. */
export function settingOfRun({ header: { benchmark } }: Pick<RunRecord, 'header'>): string {
  return [benchmark?.name, benchmark?.suite, benchmark?.environment, benchmark?.instance].join('\0');
}

export function benchmarksOf(history: History, limit: number): BenchmarkReport[] {
  return runLinesOf(history, limit, settingOfRun).map((line) => {
    const [{ run, figures, scores }] = line;
    const { recent, baseline } = likeWindowsOf(line, history.sizes);
    return {
      ...figures.of,
      ...scores,
      benchmark: run.record.header.benchmark,
      run: run.record,
      change: changeBetween(baseline, recent),
    };
  });
}
