/** A run as the figures that can decline: one for each case, or for the cache one for each step. */
import { hash } from 'node:crypto';
import type { RunRecord } from '../../ledger/index.js';
import { entryOf, isJudged } from '../../model/index.js';
import { countUpTo } from '../figures/statistics.js';
import { settingOfRun } from '../runs/benchmarks.js';
import type { CaseFacts } from '../runs/case-facts.js';
import type { Configuration } from '../runs/configuration-figures.js';
import type { ExecutionRow, ExecutionTable, StepExecution } from '../runs/execution-table.js';
import type { DeclineKind } from './evidence.js';

/** Names a run, also after `history_retention` has removed it. */
export interface RunMark {
  key: string;
  commit?: string;
  /** Its place in the order of runs, which is its start unless its clock was ahead. */
  ranAt: number;
}

/** Readings are compared only if they have the same `setting`, and a variant in common. Both are hashes. */
export interface TrackIdentity {
  kind: DeclineKind;
  setting: string;
  variants: string[];
}

export interface Reading extends TrackIdentity {
  run: RunMark;
  runId: number;
  /** Whose score it is. */
  of?: Configuration;
  /** Cases or steps, ascending. */
  units: Float64Array;
  /** A mean over the unit's trials. */
  values: Float32Array;
  /** Cases that were there and gave no figure, or not all of them: blocked, or failed on the way. */
  unsure: ReadonlySet<number>;
}

/** Alike readings, newest first. */
export type ReadingWindow = readonly [Reading, ...Reading[]];

const STEPS_OF_A_CASE = 2 ** 24;

export function unitOf(caseId: number, { identity }: StepExecution): number {
  return caseId * STEPS_OF_A_CASE + (identity % STEPS_OF_A_CASE);
}

export function caseOfStep(unit: number): number {
  return Math.floor(unit / STEPS_OF_A_CASE);
}

/** The same for steps of one name in different tests. */
export function nameOfStep(unit: number): number {
  return unit % STEPS_OF_A_CASE;
}

export function isAlike(a: TrackIdentity, b: TrackIdentity): boolean {
  return a.setting === b.setting && a.variants.some((variant) => b.variants.includes(variant));
}

function hashOf(text: string): string {
  return hash('sha256', text).slice(0, 12);
}

class Figures {
  readonly unsure = new Set<number>();
  readonly variants = new Set<string>();
  private readonly units: number[] = [];
  private readonly values: number[] = [];

  constructor(
    readonly kind: DeclineKind,
    readonly of?: Configuration,
  ) {}

  add(unit: number, value: number, { facts }: ExecutionRow): void {
    this.units.push(unit);
    this.values.push(value);
    this.variants.add(facts.variant);
  }

  columns(): Pick<Reading, 'units' | 'values'> {
    const units = Float64Array.from(new Set(this.units)).sort();
    const [sums, trials] = [new Float64Array(units.length), new Uint32Array(units.length)];
    this.units.forEach((unit, index) => {
      const at = countUpTo(units, unit) - 1;
      sums[at] = (sums[at] ?? 0) + (this.values[index] ?? 0);
      trials[at] = (trials[at] ?? 0) + 1;
    });
    return { units, values: new Float32Array(sums.map((sum, at) => sum / (trials[at] ?? 1))) };
  }
}

/** Gathers a run's readings, a table at a time. */
export class RunReader {
  private readonly cache = new Figures('cache');
  private readonly passes = new Figures('pass_ratio');
  private readonly latency = new Figures('latency');
  private readonly tokens = new Figures('tokens');
  private readonly scores = new Map<string, Figures>();
  private hasUnscored = false;

  /** `configurations` are those that the run has a score for. */
  constructor(configurations: Iterable<Configuration>) {
    for (const { model, configuration } of configurations)
      entryOf(
        this.scores,
        [model, configuration].join('\0'),
        () => new Figures('score', { model, configuration }),
      );
  }

  add(table: ExecutionTable, isLeftOut?: (facts: CaseFacts) => boolean): void {
    table.caseIds.forEach((caseId, row) => {
      const execution = table.at(row);
      if (execution.outcome === 'skipped' || isLeftOut?.(execution.facts)) return;
      this.addOutcome(caseId, execution);
      this.addCosts(caseId, execution, table.tokensAt(row));
      // A step that failed could not have been replayed.
      for (const step of execution.steps) {
        if (step.ran && step.cache !== 'none' && step.outcome === 'passed')
          this.cache.add(unitOf(caseId, step), Number(step.cache === 'replayed'), execution);
      }
      if (execution.outcome !== 'passed') this.cache.unsure.add(caseId);
    });
  }

  /** Lists of units that equal one of `others` share it, which saves memory, and the work of aligning them. */
  readings(
    record: Pick<RunRecord, 'id' | 'key' | 'commit' | 'header'>,
    ranAt: number,
    others: readonly Reading[],
  ): Reading[] {
    const run = { key: record.key, commit: record.commit ?? undefined, ranAt };
    // Where several scores cover the run, its pass ratio could only say the same again.
    const passes = this.scores.size > 1 && !this.hasUnscored ? [] : [this.passes];
    const readings: Reading[] = [];
    for (const figures of [this.cache, ...passes, this.latency, this.tokens, ...this.scores.values()]) {
      const { kind, of, unsure, variants } = figures;
      if (variants.size === 0) continue;
      const { units, values } = figures.columns();
      const same = [...others, ...readings].find(
        (other) => other.units.length === units.length && other.units.every((unit, at) => unit === units[at]),
      );
      readings.push({
        kind,
        of,
        unsure,
        run,
        runId: record.id,
        values,
        units: same?.units ?? units,
        setting: hashOf([kind, settingOfRun(record), of?.model, of?.configuration].join('\0')),
        variants: [...variants].map(hashOf).sort(),
      });
    }
    return readings;
  }

  private addOutcome(caseId: number, execution: ExecutionRow): void {
    const { outcome, facts } = execution;
    const score =
      this.scores.size > 0 ? this.scores.get([facts.model, facts.configuration].join('\0')) : undefined;
    this.hasUnscored ||= !score;
    for (const figures of [this.passes, score]) {
      if (isJudged(outcome)) figures?.add(caseId, Number(outcome === 'passed'), execution);
      else figures?.unsure.add(caseId);
    }
  }

  private addCosts(caseId: number, execution: ExecutionRow, tokens: number): void {
    const { outcome, durationMs, steps } = execution;
    // A failure ends early or waits for a timeout, and has an alert of its own.
    if (outcome !== 'passed') this.latency.unsure.add(caseId);
    else if (!Number.isNaN(durationMs)) this.latency.add(caseId, durationMs, execution);
    const isReplayed =
      steps.some(({ cache }) => cache === 'replayed') && !steps.some(({ cache }) => cache === 'live');
    if (!isJudged(outcome)) this.tokens.unsure.add(caseId);
    else if (!Number.isNaN(tokens)) this.tokens.add(caseId, tokens, execution);
    else if (isReplayed) this.tokens.add(caseId, 0, execution);
  }
}
