import type { HistoryOptions, ScopeReport } from '../history/index.js';
import { ownLabelsOf } from './catalogue.js';
import { setDeclineGauges } from './declines/gauges.js';
import { Gauges, type Sample } from './metric.js';
import { setScenarioGauges } from './safety/gauges.js';
import { setCacheGauges } from './trends/cache-gauges.js';
import { setConfigurationGauges } from './trends/configuration-gauges.js';
import { setBreakageGauges, setSpendingGauges } from './trends/explanation-gauges.js';
import { setLatestGauges } from './trends/latest-gauges.js';
import { setSuiteGauges } from './trends/suite-gauges.js';
import { setProblemGauge, setSymptomGauges } from './trends/symptom-gauges.js';
import { setTestGauges } from './trends/test-gauges.js';

/** Two texts that are not valid Unicode can differ here and be the same on the page. */
function seriesKeyOf({ metric, labels }: Sample): string {
  return `${metric.name}\0${Object.values(labels).join('\0')}`.toWellFormed();
}

/** A report as samples. */
export function gaugesOf(report: ScopeReport, options: HistoryOptions): Sample[] {
  const gauges = new Gauges();
  if (report.runs.length > 0) {
    setLatestGauges(gauges, report);
    setSuiteGauges(gauges, report);
    setConfigurationGauges(gauges, report);
    setSymptomGauges(gauges, report);
    setCacheGauges(gauges, report, options.labelValueLimit);
    setDeclineGauges(gauges, report);
    setTestGauges(gauges, report, options.testSeriesLimit);
    setBreakageGauges(gauges, report);
    if (options.testSeriesLimit > 0) setSpendingGauges(gauges, report);
  }
  for (const scenario of report.scenarios) setScenarioGauges(gauges, scenario);
  for (const problem of report.problems) setProblemGauge(gauges, problem);
  const seen = new Set<string>();
  const samples = gauges.samples.filter((sample) => seen.size < seen.add(seriesKeyOf(sample)).size);
  for (const sample of samples) sample.labels = ownLabelsOf(sample, report.scope.labels);
  return samples;
}
