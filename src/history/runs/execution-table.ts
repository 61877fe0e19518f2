import { crc32 } from 'node:zlib';
import type { BareTest, StepSummary } from '../../ledger/index.js';
import { type Outcome, OUTCOMES } from '../../model/index.js';
import { ifKnown } from '../figures/statistics.js';
import { tokensOf } from '../figures/step-costs.js';
import type { CaseFacts } from './case-facts.js';

/** `none` is a step that no cache can serve, or that says nothing of one. */
const CACHE_USES = ['none', 'replayed', 'live'] as const;

export interface StepExecution {
  /** Follows the step from run to run, within its test. */
  identity: number;
  /** The same for all steps of one name, also where a test repeats it. */
  nameId: number;
  /** Its place in the test's summary. */
  index: number;
  outcome: Outcome;
  ran: boolean;
  isInNamesake: boolean;
  cache: (typeof CACHE_USES)[number];
  /** NaN where unknown. */
  durationMs: number;
  costUsd: number | undefined;
}

export interface ExecutionRow {
  /** The test's id in the ledger, for reading its names and spans. */
  recordId: number;
  facts: CaseFacts;
  cause: string | undefined;
  costUsd: number | undefined;
  outcome: Outcome;
  passedOnRetry: boolean;
  endTime: number;
  /** NaN where unknown. */
  durationMs: number;
  steps: StepExecution[];
}

export const TESTS_PER_TABLE = 500;

/** The outcome takes the low bits of a row's flags. */
const OUTCOME_BITS = 0b111;
const RETRIED = 0b1000;
const RAN = 0b1000;
const IN_NAMESAKE = 0b1_0000;
const CACHE_SHIFT = 5;

function flagsOf({ outcome, ran, isInNamesake, cache }: StepSummary): number {
  const use = !cache || cache.eligible === false ? 'none' : cache.result === 'replayed' ? 'replayed' : 'live';
  const marks = (ran === false ? 0 : RAN) | (isInNamesake ? IN_NAMESAKE : 0);
  return OUTCOMES.indexOf(outcome) | marks | (CACHE_USES.indexOf(use) << CACHE_SHIFT);
}

/** By name, so that inserting a step does not shift the history of the rest; then by which repeat of it. */
function identitiesOf(steps: readonly StepSummary[]): number[] {
  const repeats = new Map<string, number>();
  return steps.map(({ name }) => {
    const repeat = repeats.get(name) ?? 0;
    repeats.set(name, repeat + 1);
    return crc32(`${repeat} ${name}`);
  });
}

function nameIdsOf(steps: readonly StepSummary[]): number[] {
  return steps.map(({ name }) => crc32(`0 ${name}`));
}

function repeatsAName(steps: readonly StepSummary[]): boolean {
  return steps.length > 1 && new Set(steps.map(({ name }) => name)).size < steps.length;
}

function outcomeIn(flags: number): Outcome {
  return OUTCOMES[flags & OUTCOME_BITS] ?? 'incomplete';
}

/** As a typed array's `from`, which takes ten times as long. */
function column<Column, Item>(
  Type: new (values: number[]) => Column,
  items: readonly Item[],
  valueOf: (item: Item) => number,
): Column {
  return new Type(items.map(valueOf));
}

/** Executions as columns of numbers. A large suite's history has millions, which as objects would fill the heap. */
export class ExecutionTable {
  readonly caseIds: Float64Array;
  /** By row, for the few that have one. */
  private readonly causes = new Map<number, string>();
  private readonly costs: Float64Array | undefined;
  private readonly recordIds: Float64Array;
  private readonly flags: Uint8Array;
  private readonly endTimes: Float64Array;
  private readonly durations: Float64Array;
  private readonly tokens: Float32Array;
  private readonly stepEnds: Uint32Array;
  private readonly stepIdentities: Uint32Array;
  private readonly stepNameIds: Uint32Array;
  private readonly stepCosts: Float64Array | undefined;
  private readonly stepFlags: Uint8Array;
  private readonly stepDurations: Float64Array;

  constructor(
    tests: readonly BareTest[],
    readonly facts: readonly CaseFacts[],
  ) {
    this.caseIds = column(Float64Array, tests, ({ caseId }) => caseId);
    this.recordIds = column(Float64Array, tests, ({ id }) => id);
    this.flags = column(
      Uint8Array,
      tests,
      ({ outcome, flaky }) => OUTCOMES.indexOf(outcome) | (flaky ? RETRIED : 0),
    );
    this.endTimes = column(Float64Array, tests, ({ endTime }) => endTime);
    this.durations = column(Float64Array, tests, ({ durationMs }) => durationMs ?? NaN);
    this.tokens = column(Float32Array, tests, ({ figures }) => tokensOf(figures) ?? NaN);
    for (const [row, { figures }] of tests.entries())
      if (figures.cause) this.causes.set(row, figures.cause.id);
    if (tests.some(({ figures }) => figures.costUsd !== undefined))
      this.costs = column(Float64Array, tests, ({ figures }) => figures.costUsd ?? NaN);
    const stepLists = tests.map(({ figures }) => figures.steps ?? []);
    let end = 0;
    this.stepEnds = column(Uint32Array, stepLists, (steps) => (end += steps.length));
    this.stepIdentities = new Uint32Array(stepLists.flatMap(identitiesOf));
    const steps = stepLists.flat();
    this.stepNameIds = stepLists.some(repeatsAName) ? new Uint32Array(nameIdsOf(steps)) : this.stepIdentities;
    if (this.costs) this.stepCosts = column(Float64Array, steps, ({ costUsd }) => costUsd ?? NaN);
    this.stepFlags = column(Uint8Array, steps, flagsOf);
    this.stepDurations = column(Float64Array, steps, ({ durationMs }) => durationMs ?? NaN);
  }

  /** Tests and steps together. */
  get rows(): number {
    return this.flags.length + this.stepFlags.length;
  }

  /** Input and output together; NaN where the test reports neither. */
  tokensAt(row: number): number {
    return this.tokens[row] ?? NaN;
  }

  at(row: number): ExecutionRow {
    const flags = this.flags[row] ?? 0;
    return {
      recordId: this.recordIds[row] ?? 0,
      facts: this.facts[row] as CaseFacts,
      cause: this.causes.get(row),
      costUsd: ifKnown(this.costs?.[row] ?? NaN),
      outcome: outcomeIn(flags),
      passedOnRetry: (flags & RETRIED) !== 0,
      endTime: this.endTimes[row] ?? 0,
      durationMs: this.durations[row] ?? NaN,
      steps: this.stepsBetween(row === 0 ? 0 : (this.stepEnds[row - 1] ?? 0), this.stepEnds[row] ?? 0),
    };
  }

  private stepsBetween(start: number, end: number): StepExecution[] {
    const steps: StepExecution[] = [];
    for (let row = start; row < end; row++) {
      const flags = this.stepFlags[row] ?? 0;
      steps.push({
        identity: this.stepIdentities[row] ?? 0,
        nameId: this.stepNameIds[row] ?? 0,
        costUsd: ifKnown(this.stepCosts?.[row] ?? NaN),
        index: row - start,
        outcome: outcomeIn(flags),
        ran: (flags & RAN) !== 0,
        isInNamesake: (flags & IN_NAMESAKE) !== 0,
        cache: CACHE_USES[flags >> CACHE_SHIFT] ?? 'none',
        durationMs: this.stepDurations[row] ?? NaN,
      });
    }
    return steps;
  }
}
