import type { BenchmarkReport, Estimate, ScopeReport } from '../../history/index.js';
import { type Gauges, seconds, UNSPECIFIED } from '../metric.js';
import { BENCHMARK_TRENDS, CONFIGURATION_TRENDS, OWN_SCORES } from './catalogue.js';
import { eachWindow, spanLabelsOf } from './series-labels.js';

function scoresOf({
  passRatio,
  change,
  overTrials,
  named,
}: BenchmarkReport): Map<string, Estimate | undefined> {
  const scores = new Map<string, Estimate | undefined>(named);
  scores.set(OWN_SCORES.passRatio, passRatio).set(OWN_SCORES.change, change);
  const most = overTrials.at(-1);
  if (most) scores.set(`pass@${most.k}`, most.anyPass).set(`pass^${most.k}`, most.allPass);
  return scores;
}

function setBenchmark(gauges: Gauges, report: BenchmarkReport): void {
  const { model = UNSPECIFIED, configuration = UNSPECIFIED } = report;
  const { name = UNSPECIFIED, suite = '', environment = '', instance = '' } = report.benchmark ?? {};
  const labels = [name, suite, environment, instance, model, configuration];
  gauges.set(BENCHMARK_TRENDS.costPerSuccess, labels, report.costPerSuccessUsd);
  for (const [score, estimate] of scoresOf(report)) {
    gauges.set(BENCHMARK_TRENDS.score, [...labels, score], estimate?.value);
    gauges.set(BENCHMARK_TRENDS.cases, [...labels, score], estimate?.cases);
    for (const bound of ['low', 'high'] as const)
      gauges.set(BENCHMARK_TRENDS.bound, [...labels, score, bound], estimate?.[bound]);
  }
}

export function setConfigurationGauges(gauges: Gauges, { configurations, benchmarks }: ScopeReport): void {
  for (const report of benchmarks) setBenchmark(gauges, report);
  for (const { model = UNSPECIFIED, configuration = UNSPECIFIED, newestRun, windows } of configurations) {
    gauges.set(CONFIGURATION_TRENDS.info, [model, configuration, ...spanLabelsOf(newestRun.trace)], 1);
    for (const [window, figures] of eachWindow(windows)) {
      const labels = [model, configuration, window];
      gauges.set(CONFIGURATION_TRENDS.runs, labels, figures.runs);
      gauges.set(CONFIGURATION_TRENDS.cases, labels, figures.judged);
      gauges.set(CONFIGURATION_TRENDS.score, labels, figures.score);
      gauges.set(CONFIGURATION_TRENDS.stepDuration, labels, seconds(figures.meanStepMs));
      gauges.set(CONFIGURATION_TRENDS.cost, labels, figures.meanCostUsd);
      for (const [name, mean, scored] of figures.namedScores) {
        gauges.set(CONFIGURATION_TRENDS.namedScore, [...labels, name], mean);
        gauges.set(CONFIGURATION_TRENDS.scored, [...labels, name], scored);
      }
    }
  }
}
