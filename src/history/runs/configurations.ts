import type { RunRecord } from '../../ledger/index.js';
import { countOutcomes, entryOf, isJudged, passRatioOf } from '../../model/index.js';
import { ifKnown } from '../figures/statistics.js';
import { type Configuration, ConfigurationFigures } from './configuration-figures.js';
import { LIST_LENGTH } from './run-digest.js';
import { mapWindows, type Windows } from './window-figures.js';
import { type History, type PastRun, windowsOf } from './windows.js';

export interface ConfigurationWindow {
  runs: number;
  /** Cases that were neither skipped nor blocked, and the share of them that passed. */
  judged: number;
  score?: number;
  meanStepMs?: number;
  meanCostUsd?: number;
  /** The means of the most used named scores. */
  namedScores: [name: string, mean: number][];
}

export interface ConfigurationReport extends Configuration {
  newestRun: RunRecord;
  windows: Windows<ConfigurationWindow>;
}

interface ConfigurationRun {
  run: PastRun;
  figures: ConfigurationFigures;
}

/** The full runs of each configuration, newest first. Past the limit, those that ran longest ago are left out. */
function runsByConfiguration({ runs }: History, limit: number): ConfigurationRun[][] {
  const found = new Map<string, ConfigurationRun[]>();
  for (const run of runs) {
    if (run.isPartial) continue;
    for (const [key, figures] of run.digest.configurations) {
      if (found.has(key) || found.size < limit) entryOf(found, key, () => []).push({ run, figures });
    }
  }
  return [...found.values()];
}

function windowOf(of: Configuration, runs: readonly ConfigurationRun[]): ConfigurationWindow {
  const sum = new ConfigurationFigures(of);
  for (const { figures } of runs) sum.merge(figures);
  const mostUsed = [...sum.scores].sort(([, a], [, b]) => b.count - a.count).slice(0, LIST_LENGTH);
  return {
    runs: runs.length,
    judged: countOutcomes(sum.outcomes, isJudged),
    score: passRatioOf(sum.outcomes),
    meanStepMs: ifKnown(sum.stepMs.value),
    meanCostUsd: ifKnown(sum.costUsd.value),
    namedScores: mostUsed.map(([name, mean]) => [name, mean.value]),
  };
}

/** Each model and configuration has windows of its own, since they may run in turn. */
export function configurationsOf(history: History, limit: number): ConfigurationReport[] {
  return runsByConfiguration(history, limit).map((runs) => {
    const { figures, run } = runs[0] as ConfigurationRun;
    const windows = mapWindows(windowsOf(runs, history.sizes), (each) => windowOf(figures.of, each));
    return { ...figures.of, newestRun: run.record, windows };
  });
}
