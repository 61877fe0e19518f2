import type { Metric } from '../metric.js';
import { CACHE, LLM, RUNS, TESTS } from '../results/catalogue.js';
import { CACHE_TRENDS } from '../trends/catalogue.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export interface Density {
  /** How often the headline series are repeated. */
  stepMs: number;
  /** Takes every series as a headline. */
  everySeries: boolean;
}

/** How often one series is written. */
export interface Cadence {
  /** Of the changes within one such slot of time, the last is written. */
  slotMs: number;
  /** The value is repeated at each multiple of this. */
  beatMs: number;
}

/** What people ask for by bare name. Every series at each step would take gigabytes for one suite. */
const HEADLINES: ReadonlySet<Metric> = new Set([
  RUNS.runs,
  TESTS.tests,
  LLM.tokens,
  LLM.cost,
  CACHE.eligible,
  CACHE.used,
  CACHE.fallback,
  CACHE_TRENDS.hitRatio,
  CACHE_TRENDS.replayRatio,
]);

export function cadenceOf(metric: Metric, staysZero: boolean, density: Density): Cadence {
  const { stepMs, everySeries } = density;
  if (everySeries || (HEADLINES.has(metric) && !staysZero)) return { slotMs: stepMs, beatMs: stepMs };
  const slotMs = metric.type === 'counter' ? stepMs : coarseSlotMs(density);
  return { slotMs, beatMs: Math.max(stepMs, DAY_MS) };
}

/** For gauges, which are costly to compute, and histograms, which take many lines. */
export function coarseSlotMs({ stepMs, everySeries }: Density): number {
  return everySeries ? stepMs : Math.max(stepMs, HOUR_MS);
}

/** A slot ends on its multiple, so that the value repeated there includes it. */
export function slotOf(time: number, slotMs: number): number {
  return Math.ceil(time / slotMs);
}

/** When a scope would have been on the page: from each change until it went idle. */
export class Activity {
  private readonly spans: { from: number; to: number }[] = [];

  constructor(private readonly idleAfterMs: number) {}

  /** Whether the scope had left the page by a time that is later than every change so far. */
  isIdleAt(time: number): boolean {
    return time > (this.spans.at(-1)?.to ?? Infinity);
  }

  /** Times must rise. */
  noteChange(time: number): void {
    const last = this.spans.at(-1);
    if (last && time <= last.to) last.to = time + this.idleAfterMs;
    else this.spans.push({ from: time, to: time + this.idleAfterMs });
  }

  /** The multiples of `beatMs` strictly between two times at which the scope was active. */
  *beats(after: number, before: number, beatMs: number): Generator<number> {
    for (const { from, to } of this.spans) {
      const first = (Math.floor(Math.max(after, from - 1) / beatMs) + 1) * beatMs;
      for (let time = first; time < before && time <= to; time += beatMs) yield time;
    }
  }
}
