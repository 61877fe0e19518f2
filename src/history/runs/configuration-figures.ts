import type { BareTest } from '../../ledger/index.js';
import { entryOf, isJudged, noOutcomes, OUTCOMES } from '../../model/index.js';
import type { CaseShares, Scores } from '../figures/case-scores.js';
import { Mean } from '../figures/statistics.js';

export interface Configuration {
  model: string | undefined;
  configuration: string | undefined;
}

/** What the cases of one model and configuration add up to, in a run or a window. */
export class ConfigurationFigures {
  readonly outcomes = noOutcomes();
  readonly stepMs = new Mean();
  readonly costUsd = new Mean();
  readonly scores = new Map<string, Mean>();

  constructor(readonly of: Configuration) {}

  add({ outcome, figures }: BareTest): void {
    this.outcomes[outcome]++;
    if (outcome === 'skipped') return;
    this.costUsd.add(figures.costUsd);
    for (const step of figures.steps ?? []) if (step.ran !== false) this.stepMs.add(step.durationMs);
    if (!isJudged(outcome)) return;
    for (const [name, value] of Object.entries(figures.scores ?? {}))
      entryOf(this.scores, name, () => new Mean()).add(value);
  }

  merge(other: ConfigurationFigures): void {
    for (const outcome of OUTCOMES) this.outcomes[outcome] += other.outcomes[outcome];
    this.stepMs.merge(other.stepMs);
    this.costUsd.merge(other.costUsd);
    for (const [name, mean] of other.scores) entryOf(this.scores, name, () => new Mean()).merge(mean);
  }
}

/** All that is known of one configuration in one run. */
export interface ScoredConfiguration extends CaseShares {
  figures: ConfigurationFigures;
  scores: Scores;
}
