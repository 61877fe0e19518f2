/** Scores in which each case counts once, however many trials it had. */
import type { BareTest } from '../../ledger/index.js';
import { entryOf, isJudged, ratioOf } from '../../model/index.js';
import { type Estimate, meanOverCases, scoreOverCases } from './intervals.js';
import { Mean } from './statistics.js';

export interface TrialScore {
  k: number;
  /** pass@k: the chance that any of k trials of a case passes. */
  anyPass: Estimate;
  /** pass^k: the chance that all of them do. */
  allPass: Estimate;
}

/** What one configuration scored in one run. */
export interface Scores {
  passRatio: Estimate;
  /** The judged executions of those cases. */
  trials: number;
  /** By rising k. Empty unless most cases had several trials. */
  overTrials: TrialScore[];
  /** The most used first, each over the cases that have it. */
  named: [name: string, score: Estimate][];
  costPerSuccessUsd?: number;
}

/** The share of its trials that each case passed, as columns, since every run of a history keeps them. */
export interface CaseShares {
  caseIds: Float64Array;
  shares: Float64Array;
}

const MOST_NAMED = 20;
/** Past this k, only the usual number of trials is given. */
const EVERY_K_UP_TO = 10;

/** The chance that k trials, drawn from a case's own, are all among `some` of them. */
function chanceOfOnly(some: number, trials: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, some - drawn) / (trials - drawn);
  return chance;
}

function trialScoresOf(cases: readonly Mean[]): TrialScore[] {
  const usual = Uint32Array.from(cases, ({ count }) => count).sort()[(cases.length - 1) >> 1] ?? 0;
  const ks = Array.from({ length: usual }, (_, index) => index + 1);
  return ks
    .filter((k) => k > 1 && (k <= EVERY_K_UP_TO || k === usual))
    .map((k) => {
      const tried = cases.filter(({ count }) => count >= k);
      return {
        k,
        anyPass: scoreOverCases(tried.map(({ sum, count }) => 1 - chanceOfOnly(count - sum, count, k))),
        allPass: scoreOverCases(tried.map(({ sum, count }) => chanceOfOnly(sum, count, k))),
      };
    });
}

const newMean = (): Mean => new Mean();
const valuesOf = (byCase: Map<number, Mean>): number[] => Array.from(byCase.values(), ({ value }) => value);

/** Gathers a run's executions of one configuration, by case. */
export class CaseScorer {
  private readonly passes = new Map<number, Mean>();
  private readonly named = new Map<string, Map<number, Mean>>();
  private readonly agentVersions = new Map<number, string>();
  /** Executions against two versions of an agent are not trials of one thing. */
  private mixesVersions = false;
  private costUsd = 0;
  private pricedPasses = 0;

  add({ caseId, outcome, figures }: BareTest, agentVersion: string | undefined): void {
    if (outcome !== 'skipped' && figures.costUsd !== undefined) {
      this.costUsd += figures.costUsd;
      if (outcome === 'passed') this.pricedPasses++;
    }
    if (!isJudged(outcome)) return;
    entryOf(this.passes, caseId, newMean).add(outcome === 'passed');
    if (agentVersion !== undefined)
      this.mixesVersions ||= entryOf(this.agentVersions, caseId, () => agentVersion) !== agentVersion;
    for (const [name, value] of Object.entries(figures.scores ?? {})) {
      const byCase = entryOf(this.named, name, () => new Map<number, Mean>());
      entryOf(byCase, caseId, newMean).add(value);
    }
  }

  scores(): Scores {
    const cases = [...this.passes.values()];
    const mostUsed = [...this.named].sort(([, a], [, b]) => b.size - a.size).slice(0, MOST_NAMED);
    return {
      passRatio: scoreOverCases(valuesOf(this.passes)),
      trials: cases.reduce((sum, { count }) => sum + count, 0),
      overTrials: this.mixesVersions ? [] : trialScoresOf(cases),
      named: mostUsed.map(([name, byCase]) => [name, scoreOverCases(valuesOf(byCase))]),
      costPerSuccessUsd: ratioOf(this.costUsd, this.pricedPasses),
    };
  }

  shares(): CaseShares {
    return {
      caseIds: Float64Array.from(this.passes.keys()),
      shares: Float64Array.from(valuesOf(this.passes)),
    };
  }
}

function pooled(runs: readonly CaseShares[]): Map<number, Mean> {
  const byCase = new Map<number, Mean>();
  for (const { caseIds, shares } of runs)
    caseIds.forEach((caseId, row) => entryOf(byCase, caseId, newMean).add(shares[row]));
  return byCase;
}

/** The change in pass ratio over the cases that both sides have, so that adding or dropping cases is none. */
export function changeBetween(
  before: readonly CaseShares[],
  after: readonly CaseShares[],
): Estimate | undefined {
  const earlier = pooled(before);
  const change = meanOverCases(
    Array.from(pooled(after), ([caseId, { value }]) => value - (earlier.get(caseId)?.value ?? NaN)),
  );
  return change.cases > 0
    ? { ...change, low: Math.max(-1, change.low), high: Math.min(1, change.high) }
    : undefined;
}
