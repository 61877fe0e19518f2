import { type HrTime, ValueType } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import { emptyResource } from '@opentelemetry/resources';
import {
  AggregationTemporality,
  type CollectionResult,
  type DataPoint,
  DataPointType,
  type Histogram,
  type MetricData,
  type MetricProducer,
} from '@opentelemetry/sdk-metrics';
import type { Ledger } from '../ledger/index.js';
import { groupBy } from '../model/index.js';
import { HEALTH } from './health.js';
import type { Metric, Sample } from './metric.js';
import type { MetricsPage } from './page.js';

const START_TIME_KEY = 'metrics_start_time';

export interface ProducerSources {
  ledger: Ledger;
  page: MetricsPage;
  health: () => Sample[];
  now: () => number;
}

function histogramOf(boundaries: readonly number[], values: readonly number[]): Histogram {
  const counts = [...boundaries, Infinity].map((_, index) => values[index + 1] ?? 0);
  const count = counts.reduce((a, b) => a + b);
  return { sum: values[0] ?? 0, count, buckets: { boundaries: [...boundaries], counts } };
}

/** The name is the scraped one and the unit is empty, which leaves a Prometheus translation nothing to add. */
export function metricDataOf(
  { name, type, help, buckets }: Metric,
  samples: readonly Sample[],
  startTime: HrTime,
  endTime: HrTime,
): MetricData {
  const common = {
    descriptor: { name, description: help, unit: '', valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
  };
  const pointsOf = <T>(valueOf: (values: readonly number[]) => T): DataPoint<T>[] =>
    samples.map(({ labels, values }) => ({
      attributes: Object.fromEntries(Object.entries(labels).filter(([, value]) => value)),
      startTime,
      endTime,
      value: valueOf(values),
    }));
  if (buckets) {
    const dataPoints = pointsOf((values) => histogramOf(buckets, values));
    return { ...common, dataPointType: DataPointType.HISTOGRAM, dataPoints };
  }
  const dataPoints = pointsOf(([value = 0]) => value);
  return type === 'counter'
    ? { ...common, dataPointType: DataPointType.SUM, isMonotonic: true, dataPoints }
    : { ...common, dataPointType: DataPointType.GAUGE, dataPoints };
}

/** Gives an SDK reader the samples that `/metrics` serves from the ledger, and the exporter's health. */
export class LedgerProducer implements MetricProducer {
  constructor(private readonly sources: ProducerSources) {}

  /** Whether an earlier process has collected from this state. */
  get wasCollected(): boolean {
    return this.sources.ledger.db.meta(START_TIME_KEY) > 0;
  }

  collect(): Promise<CollectionResult> {
    const scopeMetrics = [{ scope: { name: 'testrun-exporter' }, metrics: this.metrics() }];
    return Promise.resolve({ resourceMetrics: { resource: emptyResource(), scopeMetrics }, errors: [] });
  }

  private metrics(): MetricData[] {
    const { page, health, now } = this.sources;
    const results = page.samples().flatMap(({ scope, totals, gauges }) =>
      [...totals, ...gauges].map((sample) => ({
        ...sample,
        labels: { ...scope.labels, ...sample.labels },
      })),
    );
    const byMetric = groupBy<Sample, Metric>([...results, ...health()], ({ metric }) => metric);
    const totalsStart = this.startTime();
    const time = now();
    return [...byMetric].map(([metric, own]) => {
      const start = metric === HEALTH.cpu ? performance.timeOrigin : totalsStart;
      return metricDataOf(metric, own, millisToHrTime(Math.min(start, time)), millisToHrTime(time));
    });
  }

  /** The totals outlive the process, so a restart must not look like a reset. */
  private startTime(): number {
    const { ledger, now } = this.sources;
    if (this.wasCollected) return ledger.db.meta(START_TIME_KEY);
    const time = now();
    try {
      ledger.db.setMeta(START_TIME_KEY, time);
    } catch {
      // The metrics that say the state cannot be written must still go out.
    }
    return time;
  }
}
