/** Tells which results of a report are new, which are copies, and which correct what was recorded. */
import {
  canonical,
  type KnownResult,
  type Ledger,
  type PartRecord,
  type ScopeLabels,
  type Suite,
} from '../ledger/index.js';
import { fingerprintOf, type Group, type Test, type Work } from '../model/index.js';
import { attemptKeysIn } from './attempt-keys.js';
import type { PackedSubmission, PackedTest } from './packed-submission.js';
import { abandonedFinder } from './running-tests.js';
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
  tests: Matches<PackedTest>;
  groups: Matches<Group>;
  /** Those that are still running or may be retried, and have no result yet. */
  pending: Test[];
}

type PackedRun = PackedSubmission['run'];
type Found = ReturnType<Ledger['results']['find']>;

/** What a report is matched against. `pack` is for a pending test that turns out to be a result. */
export interface MatchContext {
  ledger: Ledger;
  suite: Suite;
  part: PartRecord | undefined;
  pack: (test: Test) => PackedTest;
}

function* match<Result extends PackedTest | Group>(
  results: readonly Result[],
  find: (result: Result) => Found,
): Work<Matches<Result>> {
  const matches: Matches<Result> = { fresh: [], known: [], removed: 0 };
  const byKey = new Map<string, Result>();
  for (const result of results) byKey.set(result.key, result);
  for (const result of byKey.values()) {
    const stored = find(result);
    const fingerprint = 'fingerprint' in result ? result.fingerprint : fingerprintOf(result);
    if (typeof stored === 'string') matches.removed++;
    else if (stored) matches.known.push({ result, fingerprint, stored });
    else matches.fresh.push({ result, fingerprint });
    yield;
  }
  return matches;
}

function* matchRun(run: PackedRun, { ledger, suite, part, pack }: MatchContext): Work<MatchedReport> {
  const find = ({ key }: { key: string }, otherKeys: readonly string[] = []): Found => {
    let found = ledger.results.find(suite, key);
    for (const other of otherKeys) if (other !== key) found ??= ledger.results.find(suite, other);
    return found;
  };
  const attemptKeysOf = attemptKeysIn(run);
  const pending: Test[] = [];
  const corrections: PackedTest[] = [];
  const stillRunning: KnownResult[] = [];
  for (const test of run.pendingTests ?? []) {
    const found = find(test, attemptKeysOf?.(test));
    if (typeof found === 'object') stillRunning.push(found);
    if (!found) pending.push(test);
    // A failure corrects what is recorded at once. A pass that waits may be the next run's, and corrects nothing.
    else if (attemptKeysOf && test.outcome !== 'passed') corrections.push(pack(test));
    yield;
  }
  const tests = yield* match([...run.tests, ...corrections], (test) => find(test, test.attemptKeys));
  if (tests.fresh.length > 0) {
    const findAbandoned = abandonedFinder(ledger, part, [
      ...stillRunning,
      ...tests.known.map(({ stored }) => stored),
    ]);
    tests.fresh = tests.fresh.filter((fresh) => {
      const stored = findAbandoned(fresh.result);
      if (stored) tests.known.push({ ...fresh, stored });
      return !stored;
    });
  }
  return { tests, groups: yield* match(run.groups ?? [], (group) => find(group)), pending };
}

function ownKeyOf(labels: ScopeLabels, { key }: Test | Group): string {
  return keyUnder(customLabelsOf(labels), 'job', key);
}

function withOwnKeys(run: PackedRun, labels: ScopeLabels): PackedRun {
  const rekeyed = <Result extends Test | Group>(result: Result): Result => ({
    ...result,
    key: ownKeyOf(labels, result),
  });
  return {
    ...run,
    tests: run.tests.map((test) => ({ ...rekeyed(test), encodedSpans: undefined })),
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
export function* matchReport(submission: PackedSubmission, context: MatchContext): Work<MatchedReport> {
  const { ledger, suite } = context;
  const { run } = submission;
  const matched = yield* matchRun(run, context);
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
  return labels ? yield* matchRun(withOwnKeys(run, labels), context) : matched;
}

/** An old copy never undoes a correction. Only the file that made the correction can take it back, by a later write. */
export function isRevision(ledger: Ledger, known: KnownMatch<Test | Group>, { origin }: Submission): boolean {
  const { stored, fingerprint } = known;
  if (fingerprint === stored.fingerprint) return false;
  const writtenAt = origin?.writtenAt ?? Infinity;
  if (origin?.path === stored.path) return writtenAt > stored.writtenAt || isNewVersion(ledger, known);
  return writtenAt >= stored.writtenAt && isNewVersion(ledger, known);
}
