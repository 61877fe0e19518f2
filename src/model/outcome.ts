/** From best to worst. A finding about the system under test outranks a fault of the test itself. Their places are stored. */
export const OUTCOMES = ['skipped', 'passed', 'blocked', 'near', 'incomplete', 'errored', 'failed'] as const;

export type Outcome = (typeof OUTCOMES)[number];

export function worstOutcome(outcomes: Iterable<Outcome | undefined>): Outcome | undefined {
  let worst = -1;
  for (const outcome of outcomes) {
    if (outcome !== undefined) worst = Math.max(worst, OUTCOMES.indexOf(outcome));
  }
  return OUTCOMES[worst];
}

/** Whether the outcome enters the pass ratio. */
export function isJudged(outcome: Outcome): boolean {
  return outcome !== 'skipped' && outcome !== 'blocked';
}

/** Whether the outcome counts against the pass ratio. */
export function isFailure(outcome: Outcome): boolean {
  return isJudged(outcome) && outcome !== 'passed';
}

export type OutcomeCounts = Record<Outcome, number>;

export function countOutcomes(
  counts: OutcomeCounts,
  matches: (outcome: Outcome) => boolean = () => true,
): number {
  return OUTCOMES.filter(matches).reduce((sum, outcome) => sum + counts[outcome], 0);
}

/** `undefined` where there is nothing to take a share of. */
export function ratioOf(part: number, whole: number): number | undefined {
  return whole > 0 ? part / whole : undefined;
}

/** Passes over the outcomes that were judged. Every pass ratio and score is this. */
export function passRatioOf(counts: OutcomeCounts): number | undefined {
  return ratioOf(counts.passed, countOutcomes(counts, isJudged));
}

export function noOutcomes(): OutcomeCounts {
  return { skipped: 0, passed: 0, blocked: 0, near: 0, incomplete: 0, errored: 0, failed: 0 };
}
