/** Tells which results of a report are new, which are copies, and which correct what was recorded. */
import {
  canonical,
  type KnownResult,
  type Ledger,
  type PartRecord,
  type ScopeLabels,
  type Suite,
} from '../ledger/index.js';
import { fingerprintOf, type Group, isResultOf, type Run, type Test } from '../model/index.js';
import { attemptKeysIn } from './piecemeal.js';
import { customLabelsOf, keyUnder, labelSetsOf } from './scope-keys.js';
import { isFolded } from './scopes.js';
import type { Submission } from './submission.js';

export interface Match<Result> {
  result: Result;
  fingerprint: string;
}

export interface KnownMatch<Result> extends Match<Result> {
  stored: KnownResult;
}

export interface Matches<Result> {
  fresh: Match<Result>[];
  known: KnownMatch<Result>[];
  /** How many were recorded once, and have since been removed. */
  removed: number;
}

export interface MatchedReport {
  tests: Matches<Test>;
  groups: Matches<Group>;
  /** Those that are still running or may be retried, and have no result yet. */
  pending: Test[];
}

function match<Result extends Test | Group>(
  results: readonly Result[],
  find: (result: Result) => ReturnType<Ledger['results']['find']>,
): Matches<Result> {
  const matches: Matches<Result> = { fresh: [], known: [], removed: 0 };
  for (const result of new Map(results.map((each) => [each.key, each])).values()) {
    const stored = find(result);
    if (typeof stored === 'string') matches.removed++;
    else if (stored) matches.known.push({ result, fingerprint: fingerprintOf(result), stored });
    else matches.fresh.push({ result, fingerprint: fingerprintOf(result) });
  }
  return matches;
}

function matchRun(ledger: Ledger, suite: Suite, run: Run, part: PartRecord | undefined): MatchedReport {
  const find = ({ key }: Test | Group): ReturnType<Ledger['results']['find']> =>
    ledger.results.find(suite, key);
  const attemptKeysOf = attemptKeysIn(run);
  const findTest: typeof find = (test) => {
    let found = find(test);
    for (const key of attemptKeysOf?.(test as Test) ?? [])
      if (key !== test.key) found ??= ledger.results.find(suite, key);
    return found;
  };
  const abandoned = part ? ledger.tests.abandonedIn(part.runId) : [];
  const pending = run.pendingTests ?? [];
  // A failure corrects what is recorded at once. A pass that waits may be the next run's, and corrects nothing.
  const corrections = attemptKeysOf
    ? pending.filter((test) => test.outcome !== 'passed' && findTest(test))
    : [];
  return {
    // A test that was abandoned may have had no start time then, and so another key.
    tests: match([...run.tests, ...corrections], (test) => {
      const found = findTest(test);
      const earlier = found ? undefined : abandoned.find(({ description }) => isResultOf(description, test));
      return earlier ? ledger.results.byKey(earlier.key) : found;
    }),
    groups: match(run.groups ?? [], find),
    pending: pending.filter((test) => !findTest(test)),
  };
}

function ownKeyOf(labels: ScopeLabels, { key }: Test | Group): string {
  return keyUnder(customLabelsOf(labels), 'job', key);
}

function withOwnKeys(run: Run, labels: ScopeLabels): Run {
  const rekeyed = <Result extends Test | Group>(result: Result): Result => ({
    ...result,
    key: ownKeyOf(labels, result),
  });
  return {
    ...run,
    tests: run.tests.map(rekeyed),
    groups: run.groups?.map(rekeyed),
    pendingTests: run.pendingTests?.map(rekeyed),
  };
}

function isNewVersion({ results }: Ledger, { stored, fingerprint }: KnownMatch<Test | Group>): boolean {
  return fingerprint !== stored.fingerprint && !results.onceHad(stored, fingerprint);
}

/** Whether a report has results that a run lacks, and lacks some that the run has. A copy or a merge has only one of these. */
function partsWays(ledger: Ledger, { tests }: MatchedReport, runId: number): boolean {
  const shared = tests.known.filter(({ stored }) => stored.runId === runId).length;
  return tests.fresh.length > 0 && shared < ledger.tests.idsOf(runId).length;
}

/**
 * Two jobs of a matrix that start in the same second can give their results the same keys. A report with other
 * labels and other figures is such a job, and gets keys of its own. With the same figures it is a copy.
 */
export function matchReport(
  ledger: Ledger,
  suite: Suite,
  submission: Submission,
  part: PartRecord | undefined,
): MatchedReport {
  const { run } = submission;
  const matched = matchRun(ledger, suite, run, part);
  const known = [...matched.tests.known, ...matched.groups.known];
  const otherScopes = new Set(
    [...new Set(known.map(({ stored }) => stored.scopeId))].filter((id) => {
      const scope = ledger.totals.scope(id);
      return !isFolded(scope) && canonical(customLabelsOf(scope.labels)) !== canonical(submission.labels);
    }),
  );
  const others = known.filter(({ stored }) => otherScopes.has(stored.scopeId));
  const [first] = others;
  if (!first) return matched;
  const labelSets = labelSetsOf(ledger, submission);
  const labels =
    labelSets.find((each) => ledger.results.find(suite, ownKeyOf(each, first.result))) ??
    (others.some((each) => isNewVersion(ledger, each)) || partsWays(ledger, matched, first.stored.runId)
      ? labelSets[0]
      : undefined);
  return labels ? matchRun(ledger, suite, withOwnKeys(run, labels), part) : matched;
}

/** An old copy never undoes a correction. Only the file that made the correction can take it back, by a later write. */
export function isRevision(ledger: Ledger, known: KnownMatch<Test | Group>, { origin }: Submission): boolean {
  const { stored, fingerprint } = known;
  if (fingerprint === stored.fingerprint) return false;
  const writtenAt = origin?.writtenAt ?? Infinity;
  if (origin?.path === stored.path) return writtenAt > stored.writtenAt || isNewVersion(ledger, known);
  return writtenAt >= stored.writtenAt && isNewVersion(ledger, known);
}
