import type { Histogram } from '@opentelemetry/api';
import { PrometheusExporter, PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { type CollectionResult, MeterProvider, type MetricProducer } from '@opentelemetry/sdk-metrics';
import type { Metric } from './metric.js';
import { type Timings, TIMINGS } from './timings.js';

/** A stall is seen short by up to this much. A shorter interval would cost an idle exporter more CPU. */
const EVENT_LOOP_PROBE_MS = 200;

/** The exporter's own timings, as instruments of the OpenTelemetry SDK. They start from zero with the process. */
export class SdkTimings implements Timings, MetricProducer {
  private readonly reader = new PrometheusExporter({ preventServerStart: true });
  private readonly meter = new MeterProvider({ readers: [this.reader] }).getMeter('testrun-exporter');
  /** With no timestamps, `target_info` or scope labels, like the rest of the page. */
  private readonly serializer = new PrometheusSerializer(undefined, false, undefined, true, true);
  private readonly reads = this.instrument(TIMINGS.read);
  private readonly commits = this.instrument(TIMINGS.commit);
  private readonly sends = this.instrument(TIMINGS.send);
  private readonly delays = this.instrument(TIMINGS.eventLoopDelay);
  private probe: NodeJS.Timeout | undefined;

  read(format: string, seconds: number): void {
    this.reads.record(seconds, { format });
  }

  committed(seconds: number): void {
    this.commits.record(seconds);
  }

  sent(destination: string, seconds: number): void {
    this.sends.record(seconds, { destination });
  }

  /** Measures the event loop's delay until `stop`. */
  start(): void {
    let last = performance.now();
    this.probe ??= setInterval(() => {
      const now = performance.now();
      this.delays.record(Math.max(0, now - last - EVENT_LOOP_PROBE_MS) / 1000);
      last = now;
    }, EVENT_LOOP_PROBE_MS).unref();
  }

  stop(): void {
    clearInterval(this.probe);
  }

  collect(): Promise<CollectionResult> {
    return this.reader.collect();
  }

  /** Their part of `/metrics`. Histograms with no unit are written alike in Prometheus text and OpenMetrics. */
  async text(): Promise<string> {
    const { resourceMetrics } = await this.collect();
    // With nothing to write, the serialiser writes a comment that OpenMetrics does not allow.
    return resourceMetrics.scopeMetrics.length > 0 ? this.serializer.serialize(resourceMetrics) : '';
  }

  /** The name has the unit already, and a Prometheus translation must find nothing to add. */
  private instrument({ name, help, buckets = [] }: Metric): Histogram {
    return this.meter.createHistogram(name, {
      description: help,
      advice: { explicitBucketBoundaries: [...buckets] },
    });
  }
}
