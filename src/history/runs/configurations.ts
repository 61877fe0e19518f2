import type { RunRecord } from '../../ledger/index.js';
import { countOutcomes, groupBy, isJudged, passRatioOf, ratioOf } from '../../model/index.js';
import { ifKnown } from '../figures/statistics.js';
import { type ConfigurationRun, likeWindowsOf, type RunLine, runLinesOf } from './benchmarks.js';
import { type Configuration, ConfigurationFigures } from './configuration-figures.js';
import { LIST_LENGTH } from './run-digest.js';
import { mapWindows, type Windows } from './window-figures.js';
import type { History, WindowSizes } from './windows.js';

export interface ConfigurationWindow {
  runs: number;
  /** Executions that were neither skipped nor blocked, and the share of them that passed. */
  judged: number;
  score?: number;
  meanStepMs?: number;
  meanCostUsd?: number;
  /** The most used named scores, each with how many of those executions have it. */
  namedScores: [name: string, mean: number, scored: number][];
}

export interface ConfigurationReport extends Configuration {
  newestRun: RunRecord;
  windows: Windows<ConfigurationWindow>;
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
    namedScores: mostUsed.map(([name, mean]) => [name, mean.value, mean.count]),
  };
}

/** Each benchmark weighs what it does in the recent runs, so that running one more often changes nothing. */
function baselineScoreOf(
  of: Configuration,
  benchmarks: ReturnType<typeof likeWindowsOf>[],
): number | undefined {
  let [sum, weights] = [0, 0];
  for (const { recent, baseline } of benchmarks) {
    const [{ judged }, { score }] = [windowOf(of, recent), windowOf(of, baseline)];
    if (judged > 0 && score === undefined) return undefined;
    sum += judged * (score ?? 0);
    weights += judged;
  }
  return ratioOf(sum, weights);
}

/** A window holds that window of each benchmark, or it would tell only which of them ran last. */
function windowsOver(line: RunLine, sizes: WindowSizes): Windows<ConfigurationWindow> {
  const { of } = line[0].figures;
  const byBenchmark = groupBy(line, ({ run }) => run.record.header.benchmark?.name);
  const all = [...byBenchmark.values()].map((runs) => likeWindowsOf(runs as RunLine, sizes));
  const lately = new Set(line.slice(0, sizes.recent * all.length));
  const current = all.filter(({ last }) => last.some((each) => lately.has(each)));
  const isComparable = current.every(({ baseline }) => baseline.length > 0);
  const runs = {
    last: all.flatMap(({ last }) => last),
    recent: current.flatMap(({ recent }) => recent),
    baseline: isComparable ? current.flatMap(({ baseline }) => baseline) : [],
  };
  const windows = mapWindows(runs, (each) => windowOf(of, each));
  if (windows.baseline && current.length > 1) windows.baseline.score = baselineScoreOf(of, current);
  return windows;
}

/** Each model and configuration has windows of its own, since they may run in turn. */
export function configurationsOf(history: History, limit: number): ConfigurationReport[] {
  return runLinesOf(history, limit, () => '').map((line) => {
    const [{ figures, run }] = line;
    return { ...figures.of, newestRun: run.record, windows: windowsOver(line, history.sizes) };
  });
}
