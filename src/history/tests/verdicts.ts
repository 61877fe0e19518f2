import type { RunRecord } from '../../ledger/index.js';
import { countOutcomes, isFailure, isJudged, type Outcome } from '../../model/index.js';

/** An execution, as far as judging its case goes. */
export interface JudgedExecution {
  recordId: number;
  runId: number;
  outcome: Outcome;
  passedOnRetry: boolean;
  commit: string | null;
  /** The benchmark, the agent's version and where it ran. Two settings may differ for good, which is not chance. */
  setting: string;
  /** Its cause took down much of its run. */
  isIncident: boolean;
}

/** A case's result in one run and setting: all its trials together. */
export interface Verdict extends Pick<JudgedExecution, 'runId' | 'commit' | 'setting' | 'passedOnRetry'> {
  trials: number;
  passes: number;
  /** Some failure of it is the test's own: neither an incident, nor a run that was cut off. */
  hasOwnFailure: boolean;
  /** Ledger ids of a trial that passed, and of one that failed. */
  passId?: number;
  failureId?: number;
}

/** The failures with which a history ends. */
export interface Breakage {
  streak: number;
  firstFailureId?: number;
  lastPassId?: number;
}

const INCIDENT_TESTS = 10;

/** Whether a cause that took down this many tests of a run is an outage, and says nothing of any one of them. */
export function isIncident(tests: number, { summary }: Pick<RunRecord, 'summary'>): boolean {
  if (tests >= INCIDENT_TESTS) return true;
  return tests >= 2 && summary !== null && 2 * tests >= countOutcomes(summary.tests, isJudged);
}

export function settingOf(
  { header: { benchmark } }: Pick<RunRecord, 'header'>,
  agentVersion: string | undefined,
): string {
  return benchmark
    ? [benchmark.name, agentVersion, benchmark.environment, benchmark.instance].join('\n')
    : agentVersion === undefined
      ? ''
      : `\n${agentVersion}`;
}

function benchmarkOf(setting: string): string | undefined {
  return setting.split('\n', 1)[0];
}

export function isPass({ passes }: Verdict): boolean {
  return passes > 0;
}

/** `executions` are newest first, with those of a run together. Skipped and blocked ones are passed over. */
export function verdictsOf(executions: readonly JudgedExecution[]): Verdict[] {
  const verdicts: Verdict[] = [];
  let firstOfRun = 0;
  for (const { recordId, runId, outcome, passedOnRetry, commit, setting, isIncident } of executions) {
    if (!isJudged(outcome)) continue;
    if (verdicts[firstOfRun]?.runId !== runId) firstOfRun = verdicts.length;
    let at = firstOfRun;
    while (at < verdicts.length && verdicts[at]?.setting !== setting) at++;
    const verdict = (verdicts[at] ??= {
      runId,
      commit,
      setting,
      passedOnRetry,
      trials: 0,
      passes: 0,
      hasOwnFailure: false,
    });
    verdict.trials++;
    verdict.passedOnRetry ||= passedOnRetry;
    if (isFailure(outcome)) {
      verdict.failureId ??= recordId;
      verdict.hasOwnFailure ||= !isIncident && outcome !== 'incomplete';
    } else {
      verdict.passId ??= recordId;
      verdict.passes++;
    }
  }
  return verdicts;
}

/** How many verdicts at the start of the list match. */
export function countLeading(verdicts: readonly Verdict[], matches: (verdict: Verdict) => boolean): number {
  const end = verdicts.findIndex((verdict) => !matches(verdict));
  return end === -1 ? verdicts.length : end;
}

export function breakageOf(verdicts: readonly Verdict[]): Breakage {
  const streak = countLeading(verdicts, (verdict) => !isPass(verdict));
  return { streak, firstFailureId: verdicts[streak - 1]?.failureId, lastPassId: verdicts[streak]?.passId };
}

/** A setting's own verdicts, and before them all of its benchmark that came before its first. */
export function lineOf(verdicts: readonly Verdict[], setting: string): Verdict[] {
  const first = verdicts.findLast((verdict) => verdict.setting === setting);
  const end = first ? verdicts.findLastIndex(({ runId }) => runId === first.runId) : -1;
  return verdicts.filter(
    (verdict, index) =>
      verdict.setting === setting || (index > end && benchmarkOf(verdict.setting) === benchmarkOf(setting)),
  );
}
