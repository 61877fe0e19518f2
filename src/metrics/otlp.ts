import { JsonMetricsSerializer, ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import type { MetricData } from '@opentelemetry/sdk-metrics';
import { flagEndedPoints } from './otlp-flags.js';
import { groupByMetric, type Point } from './otlp-series.js';

export interface OtlpEncoding {
  isJson: boolean;
  resource: Record<string, string>;
  version: string;
}

function serializerOf(isJson: boolean): typeof ProtobufMetricsSerializer {
  return isJson ? JsonMetricsSerializer : ProtobufMetricsSerializer;
}

function withData<M extends MetricData>(metric: M, points: readonly Point[]): M {
  return { ...metric, dataPoints: points.map(({ data }) => data) };
}

export function encodeMetrics(
  all: readonly Point[],
  { isJson, resource, version }: OtlpEncoding,
): Uint8Array {
  const groups = groupByMetric(all);
  const metrics = groups.map(({ metric, points }) => withData(metric, points));
  const body = serializerOf(isJson).serializeRequest({
    resource: resourceFromAttributes(resource),
    scopeMetrics: [{ scope: { name: 'testrun-exporter', version }, metrics }],
  });
  const ended = groups.flatMap(({ points }) => points.map(({ hasEnded = false }) => hasEnded));
  return flagEndedPoints(body ?? new Uint8Array(), ended, isJson);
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
