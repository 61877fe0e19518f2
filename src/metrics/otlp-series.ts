import { millisToHrTime } from '@opentelemetry/core';
import type { MetricData, ResourceMetrics } from '@opentelemetry/sdk-metrics';

/** One value of one series. */
export interface Point {
  /** Without its data points. */
  metric: MetricData;
  data: MetricData['dataPoints'][number];
  /** The series is no longer published, and this point is its stale marker. */
  hasEnded?: boolean;
}

/** A store has long since stopped showing the series by then, and an outage must not gather markers without end. */
const MARKER_LIFE_MS = 3_600_000;

export function pointsOf({ scopeMetrics }: ResourceMetrics): Point[] {
  return scopeMetrics
    .flatMap(({ metrics }) => metrics)
    .flatMap((whole) => {
      const metric = { ...whole, dataPoints: [] };
      return whole.dataPoints.map((data) => ({ metric, data }));
    });
}

/** The points of each metric, in the order that the metrics first appear. */
export function groupByMetric(points: readonly Point[]): { metric: MetricData; points: Point[] }[] {
  const groups = new Map<string, { metric: MetricData; points: Point[] }>();
  for (const point of points) {
    const { metric } = point;
    const group = groups.get(metric.descriptor.name) ?? { metric, points: [] };
    group.points.push(point);
    groups.set(metric.descriptor.name, group);
  }
  return [...groups.values()];
}

function keyOf({ metric, data }: Point): string {
  return metric.descriptor.name + JSON.stringify(data.attributes);
}

/** The series that the backend may be showing. Unlike a scraper, it cannot tell when one has gone. */
export class PushedSeries {
  private readonly shown = new Map<string, { point: Point; missedAt?: number }>();

  remember(points: readonly Point[]): void {
    for (const point of points) this.shown.set(keyOf(point), { point });
  }

  /** The points, and a marker for each series that has gone. By metric, so that a marker travels with its successor. */
  withMarkers(current: readonly Point[], now: number): Point[] {
    for (const entry of this.shown.values()) entry.missedAt ??= now;
    // Even a request that fails may have arrived.
    this.remember(current);
    const endTime = millisToHrTime(now);
    const all: Point[] = [];
    for (const [key, { point, missedAt }] of this.shown) {
      if (missedAt === undefined) all.push(point);
      else if (now - missedAt > MARKER_LIFE_MS) this.shown.delete(key);
      else all.push({ metric: point.metric, data: { ...point.data, endTime }, hasEnded: true });
    }
    return groupByMetric(all).flatMap(({ points }) => points);
  }

  /** The backend has answered for these, so their markers are not sent again. */
  settle(points: readonly Point[]): void {
    for (const point of points) if (point.hasEnded) this.shown.delete(keyOf(point));
  }
}
