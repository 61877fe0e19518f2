import type { ScopeReport } from '../../history/index.js';
import { OUTCOMES } from '../../model/index.js';
import { type Gauges, seconds } from '../metric.js';
import { SUITE_TRENDS } from './catalogue.js';
import { eachWindow } from './series-labels.js';

export function setSuiteGauges(gauges: Gauges, report: ScopeReport): void {
  gauges.set(SUITE_TRENDS.expectedInterval, [], seconds(report.expectedIntervalMs));
  for (const [window, figures] of eachWindow(report.windows)) {
    const { tests, testMs, perRun } = figures;
    gauges.set(SUITE_TRENDS.runs, [window], figures.runs);
    for (const outcome of OUTCOMES) gauges.set(SUITE_TRENDS.tests, [window, outcome], tests[outcome]);
    gauges.set(SUITE_TRENDS.passRatio, [window], figures.passRatio);
    gauges.set(SUITE_TRENDS.blockedRatio, [window], figures.blockedRatio);
    gauges.set(SUITE_TRENDS.runDuration, [window], seconds(figures.medianRunMs));
    gauges.set(SUITE_TRENDS.meanTestDuration, [window], seconds(testMs.mean));
    gauges.set(SUITE_TRENDS.medianTestDuration, [window], seconds(testMs.median));
    gauges.set(SUITE_TRENDS.p95TestDuration, [window], seconds(testMs.p95));
    gauges.set(SUITE_TRENDS.tokens, [window, 'input'], perRun.inputTokens);
    gauges.set(SUITE_TRENDS.tokens, [window, 'output'], perRun.outputTokens);
    gauges.set(SUITE_TRENDS.cost, [window], perRun.costUsd);
  }
}
