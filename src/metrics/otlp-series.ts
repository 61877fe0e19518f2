import type { Metric, Sample } from './metric.js';

export interface Point extends Sample {
  /** The series is no longer published, and this point is its stale marker. */
  hasEnded?: boolean;
}

/** A store has long since stopped showing the series by then, and an outage must not gather markers without end. */
const MARKER_LIFE_MS = 3_600_000;

function keyOf({ metric, labels }: Sample): string {
  return metric.name + JSON.stringify(labels);
}

/** The series that the backend may be showing. Unlike a scraper, it cannot tell when one has gone. */
export class PushedSeries {
  private readonly shown = new Map<string, { sample: Sample; missedAt?: number }>();

  /** The samples, and a marker for each series that has gone. By metric, so that a marker travels with its successor. */
  pointsFor(samples: readonly Sample[], now: number): Point[] {
    for (const entry of this.shown.values()) entry.missedAt ??= now;
    // Even a request that fails may have arrived.
    for (const sample of samples) this.shown.set(keyOf(sample), { sample });
    const byMetric = new Map<Metric, Point[]>();
    for (const [key, { sample, missedAt }] of this.shown) {
      if (now - (missedAt ?? now) > MARKER_LIFE_MS) {
        this.shown.delete(key);
        continue;
      }
      const points = byMetric.get(sample.metric) ?? [];
      points.push(missedAt === undefined ? sample : { ...sample, hasEnded: true });
      byMetric.set(sample.metric, points);
    }
    return [...byMetric.values()].flat();
  }

  /** The backend has answered for these, so their markers are not sent again. */
  settle(points: readonly Point[]): void {
    for (const point of points) if (point.hasEnded) this.shown.delete(keyOf(point));
  }
}
