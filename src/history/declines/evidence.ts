import { DECLINE_THRESHOLDS } from '../thresholds.js';

export const DECLINE_KINDS = ['cache', 'pass_ratio', 'score', 'latency', 'tokens'] as const;
export type DeclineKind = (typeof DECLINE_KINDS)[number];

/** What an alert's thresholds are set against. */
export interface Evidence {
  /** How far a ratio fell; or how far latency or tokens rose, as a share of the level before. */
  size: number;
  /** That change in standard errors. */
  zScore: number;
  /** The seconds or tokens that it adds to a run. */
  added?: number;
}

const { drop_z_score: Z_SCORE, baseline_runs: BASELINE_RUNS } = DECLINE_THRESHOLDS;

export const ALERT_SIZES: Record<DeclineKind, number> = {
  cache: DECLINE_THRESHOLDS.cache_drop,
  pass_ratio: DECLINE_THRESHOLDS.pass_ratio_drop,
  score: DECLINE_THRESHOLDS.score_drop,
  latency: DECLINE_THRESHOLDS.latency_factor - 1,
  tokens: DECLINE_THRESHOLDS.token_factor - 1,
};

/** Latency and tokens, which get worse by rising. */
export function isCost(kind: DeclineKind): kind is 'latency' | 'tokens' {
  return kind === 'latency' || kind === 'tokens';
}

/** So that 90% less 80% is ten points, whatever order the sums were made in. */
export function rounded(figure: number): number {
  return Math.round(figure * 1e6) / 1e6;
}

export function wouldAlert(kind: DeclineKind, { size, zScore, added = 0 }: Evidence, runs: number): boolean {
  if (size < ALERT_SIZES[kind]) return false;
  if (!isCost(kind)) return zScore >= Z_SCORE;
  return (
    runs >= BASELINE_RUNS &&
    added >= DECLINE_THRESHOLDS[kind === 'latency' ? 'latency_seconds' : 'token_increase']
  );
}

/** Half of what alerts is held too: a user may have lowered a threshold, and a slow slide must not move its own level. */
export function isWorthHolding(kind: DeclineKind, evidence: Evidence, runs: number): boolean {
  if (wouldAlert(kind, evidence, runs)) return true;
  if (isCost(kind) && runs < BASELINE_RUNS) return false;
  return evidence.size >= ALERT_SIZES[kind] / 2 && evidence.zScore >= Z_SCORE;
}

/** The largest of those that are beyond chance, or else the surest. */
export function strongestOf(first: Evidence, ...others: Evidence[]): Evidence {
  const certainty = ({ zScore }: Evidence): number => Math.min(zScore, Z_SCORE);
  return others.reduce((a, b) => ((certainty(b) - certainty(a) || b.size - a.size) > 0 ? b : a), first);
}

/** The worst of each figure. The same object where `next` is no worse. */
export function peakOf(peak: Evidence, next: Evidence): Evidence {
  if (next.size <= peak.size && next.zScore <= peak.zScore && (next.added ?? 0) <= (peak.added ?? 0))
    return peak;
  return {
    size: Math.max(peak.size, next.size),
    zScore: Math.max(peak.zScore, next.zScore),
    added: peak.added === undefined ? undefined : Math.max(peak.added, next.added ?? 0),
  };
}
