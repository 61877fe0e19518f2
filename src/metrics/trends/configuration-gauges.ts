import type { ScopeReport } from '../../history/index.js';
import { type Gauges, seconds, UNSPECIFIED } from '../metric.js';
import { CONFIGURATION_TRENDS } from './catalogue.js';
import { eachWindow, spanLabelsOf } from './series-labels.js';

export function setConfigurationGauges(gauges: Gauges, { configurations }: ScopeReport): void {
  for (const { model = UNSPECIFIED, configuration = UNSPECIFIED, newestRun, windows } of configurations) {
    gauges.set(CONFIGURATION_TRENDS.info, [model, configuration, ...spanLabelsOf(newestRun.trace)], 1);
    for (const [window, figures] of eachWindow(windows)) {
      const labels = [model, configuration, window];
      gauges.set(CONFIGURATION_TRENDS.runs, labels, figures.runs);
      gauges.set(CONFIGURATION_TRENDS.cases, labels, figures.judged);
      gauges.set(CONFIGURATION_TRENDS.score, labels, figures.score);
      gauges.set(CONFIGURATION_TRENDS.stepDuration, labels, seconds(figures.meanStepMs));
      gauges.set(CONFIGURATION_TRENDS.cost, labels, figures.meanCostUsd);
      for (const [name, mean] of figures.namedScores)
        gauges.set(CONFIGURATION_TRENDS.namedScore, [...labels, name], mean);
    }
  }
}
