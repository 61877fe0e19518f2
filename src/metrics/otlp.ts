import { type HrTime, ValueType } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import { JsonMetricsSerializer, ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { HEALTH } from './health.js';
import type { Metric, Sample } from './metric.js';
import { flagEndedPoints } from './otlp-flags.js';
import type { Point } from './otlp-series.js';
import type { ScopeSamples } from './page.js';

type ResourceMetrics = Parameters<typeof ProtobufMetricsSerializer.serializeRequest>[0];
type MetricData = ResourceMetrics['scopeMetrics'][number]['metrics'][number];

/** The values of the SDK's enums, which the serialisers read. */
const CUMULATIVE = 1;
const POINT_TYPES = { histogram: 0, gauge: 2, counter: 3 };

export interface OtlpEncoding {
  isJson: boolean;
  resource: Record<string, string>;
  version: string;
  /** When the stored totals began. They outlive the process, so a restart must not look like a reset. */
  startTime: number;
  time: number;
}

/** The published samples, each with the labels of its scope. */
export function withScopeLabels(scopes: readonly ScopeSamples[]): Sample[] {
  return scopes.flatMap(({ scope, totals, gauges }) =>
    [...totals, ...gauges].map((sample) => ({ ...sample, labels: { ...scope.labels, ...sample.labels } })),
  );
}

function valueOf({ metric: { buckets }, values }: Sample): unknown {
  const [value = 0] = values;
  if (!buckets) return value;
  const counts = [...buckets, Infinity].map((_, index) => values[index + 1] ?? 0);
  return { sum: value, count: counts.reduce((a, b) => a + b), buckets: { boundaries: buckets, counts } };
}

/** The name is the scraped one and the unit is empty, which leaves a Prometheus translation nothing to add. */
function metricDataOf(
  metric: Metric,
  samples: readonly Sample[],
  startTime: HrTime,
  endTime: HrTime,
): MetricData {
  const data: unknown = {
    descriptor: { name: metric.name, description: metric.help, unit: '', valueType: ValueType.DOUBLE },
    aggregationTemporality: CUMULATIVE,
    dataPointType: POINT_TYPES[metric.type],
    isMonotonic: metric.type === 'counter',
    dataPoints: samples.map((sample) => ({
      attributes: Object.fromEntries(Object.entries(sample.labels).filter(([, value]) => value)),
      startTime,
      endTime,
      value: valueOf(sample),
    })),
  };
  return data as MetricData;
}

function serializerOf(isJson: boolean): typeof ProtobufMetricsSerializer {
  return isJson ? JsonMetricsSerializer : ProtobufMetricsSerializer;
}

export function encodeMetrics(samples: readonly Point[], encoding: OtlpEncoding): Uint8Array {
  const byMetric = new Map<Metric, Point[]>(samples.map(({ metric }) => [metric, []]));
  for (const sample of samples) byMetric.get(sample.metric)?.push(sample);
  const metrics = [...byMetric].map(([metric, own]) => {
    const startTime = metric === HEALTH.cpu ? performance.timeOrigin : encoding.startTime;
    return metricDataOf(
      metric,
      own,
      millisToHrTime(Math.min(startTime, encoding.time)),
      millisToHrTime(encoding.time),
    );
  });
  const request = {
    resource: resourceFromAttributes(encoding.resource),
    scopeMetrics: [{ scope: { name: 'testrun-exporter', version: encoding.version }, metrics }],
  };
  const body = serializerOf(encoding.isJson).serializeRequest(request) ?? new Uint8Array();
  const ended = [...byMetric.values()].flat().map(({ hasEnded = false }) => hasEnded);
  return flagEndedPoints(body, ended, encoding.isJson);
}

/** Why an accepting answer left points out, if it did. One that cannot be read still accepted them. */
export function rejectionIn(body: Uint8Array, isJson: boolean): string | undefined {
  try {
    const { rejectedDataPoints, errorMessage } =
      serializerOf(isJson).deserializeResponse(body).partialSuccess ?? {};
    // JSON gives 64-bit integers as strings.
    if (!(Number(rejectedDataPoints) > 0)) return undefined;
    return `it rejected some points: ${errorMessage ? errorMessage.slice(0, 300) : 'no reason given'}`;
  } catch {
    return undefined;
  }
}
