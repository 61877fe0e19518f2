import type { BareTest, Ledger, RunRecord, TestDescription } from '../../ledger/index.js';
import {
  caseKeyOf,
  countOutcomes,
  entryOf,
  giveWay,
  isFailure,
  isJudged,
  noOutcomes,
  type OutcomeCounts,
  passRatioOf,
} from '../../model/index.js';
import { countStoredSteps, emptyCacheCounts } from '../figures/cache-counts.js';
import { Mean } from '../figures/statistics.js';
import { tokensOf } from '../figures/step-costs.js';
import { hasStoppedEarly } from '../runs/partial-runs.js';

export const DIMENSIONS = ['model', 'configuration', 'version'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** The cases that have one model, configuration or agent version. */
export interface Choice {
  by: Dimension;
  value: string;
}

/** A case with all its trials on one side. */
export class SideCase {
  readonly outcomes: OutcomeCounts = noOutcomes();
  readonly durationMs = new Mean();
  readonly tokens = new Mean();
  readonly costUsd = new Mean();
  readonly cache = emptyCacheCounts();
  readonly scores = new Map<string, Mean>();
  /** Ledger ids of the newest trial that passed, and that failed. */
  passId?: number;
  failureId?: number;

  constructor(
    readonly description: TestDescription,
    readonly run: RunRecord,
    readonly firstId: number,
  ) {}

  add({ id, outcome, durationMs, figures }: BareTest): void {
    this.outcomes[outcome]++;
    if (!isJudged(outcome)) return;
    if (isFailure(outcome)) this.failureId ??= id;
    else this.passId ??= id;
    const { costUsd, scores = {} } = figures;
    this.durationMs.add(durationMs);
    this.tokens.add(tokensOf(figures));
    this.costUsd.add(costUsd);
    countStoredSteps(this.cache, figures);
    for (const [name, value] of Object.entries(scores))
      entryOf(this.scores, name, () => new Mean()).add(value);
  }

  get trials(): number {
    return countOutcomes(this.outcomes, isJudged);
  }

  /** The share of its trials that passed; NaN if none was judged. */
  get share(): number {
    return passRatioOf(this.outcomes) ?? NaN;
  }
}

export interface Side {
  ledger: Ledger;
  choice?: Choice;
  /** Newest first. */
  runs: RunRecord[];
  /** Runs that stopped early, where there were whole ones to use. */
  leftOut: number;
  cases: SideCase[];
}

const PAGE = 5000;

function valueOf(description: TestDescription, by: Dimension): string | undefined {
  return by === 'version' ? description.agent?.version : description[by];
}

/** The models, configurations or agent versions that a run holds. */
export function valuesIn(ledger: Ledger, run: RunRecord, by: Dimension): string[] {
  return ledger.tests.valuesIn(run.id, by === 'version' ? '$.agent.version' : `$.${by}`);
}

export function isWholeRun(run: RunRecord): boolean {
  return run.summary !== null && !hasStoppedEarly(run);
}

/** `candidates` are newest first. The executions of a case in all the runs that are used are its trials. */
export async function readSide(
  ledger: Ledger,
  candidates: readonly RunRecord[],
  { choice, limit = Infinity }: { choice?: Choice; limit?: number } = {},
): Promise<Side> {
  const [whole, unfinished]: [RunRecord[], RunRecord[]] = [[], []];
  for (const run of candidates) {
    if (whole.length >= limit) break;
    if (choice && !valuesIn(ledger, run, choice.by).includes(choice.value)) continue;
    (isWholeRun(run) ? whole : unfinished).push(run);
  }
  const runs = whole.length > 0 ? whole : unfinished.slice(0, limit);
  const descriptions = new Map<number, TestDescription>();
  const cases = new Map<string, SideCase>();
  for (const run of runs) {
    for (const page of ledger.tests.pagesOf(run.id, PAGE)) {
      for (const test of page) {
        if (test.isClip) continue;
        const { descriptionId } = test;
        const description = entryOf(descriptions, descriptionId, () =>
          ledger.cases.description(descriptionId),
        );
        if (choice && valueOf(description, choice.by) !== choice.value) continue;
        const key = `${caseKeyOf(description)} ${run.header.benchmark?.name ?? ''}`;
        entryOf(cases, key, () => new SideCase(description, run, test.id)).add(test);
      }
      await giveWay();
    }
  }
  return {
    ledger,
    choice,
    runs,
    leftOut: whole.length > 0 ? unfinished.length : 0,
    cases: [...cases.values()],
  };
}
