import { giveWay, groupBy } from '../../model/index.js';
import { zScoreOf } from '../compare/paired-test.js';
import { meanOf } from '../figures/statistics.js';
import { passRatioOver } from '../tests/test-state.js';
import type { Thresholds } from '../thresholds.js';
import type { Baseline } from './baseline.js';
import type { GatedCase } from './cases.js';

export interface ScoreDrop {
  /** The model and configuration, where the cases name any. */
  name: string;
  before: number;
  after: number;
  cases: number;
}

/** The alert rounds too, so that a drop of exactly the threshold reaches it. */
const ROUNDING = 1e-6;

/** Each model and configuration is set against the same cases in the baseline. What is already broken there is left out. */
export async function scoreDropsOf(
  cases: readonly GatedCase[],
  baseline: Baseline,
  limits: Thresholds,
): Promise<ScoreDrop[]> {
  const counted: GatedCase[] = [];
  for (const each of cases) {
    const status = each.failure?.status;
    if (status !== 'known' && status !== 'quarantined' && baseline.knows(each.test)) counted.push(each);
    await giveWay();
  }
  const drops: ScoreDrop[] = [];
  for (const [name, own] of groupBy(counted, ({ test }) =>
    [test.model, test.configuration].filter(Boolean).join(' '),
  )) {
    // A score falls by no more than its share of failures, so most runs need no more history.
    if (1 - meanOf(own, ({ share }) => share) + ROUNDING < limits.score_drop) continue;
    const pairs: { before: number; after: number }[] = [];
    for (const { test, share } of own) {
      const before = passRatioOver(baseline.pastOf(test)?.verdicts ?? []);
      if (before !== undefined) pairs.push({ before, after: share });
      await giveWay();
    }
    const [before, after] = [meanOf(pairs, (pair) => pair.before), meanOf(pairs, (pair) => pair.after)];
    const isLarge = before > after && before - after + ROUNDING >= limits.score_drop;
    if (isLarge && zScoreOf(pairs.map((pair) => pair.before - pair.after)) >= limits.drop_z_score)
      drops.push({ name, before, after, cases: pairs.length });
  }
  return drops;
}
