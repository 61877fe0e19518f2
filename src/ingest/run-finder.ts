import type { KnownResult, Ledger, PartRecord, Removal, RunRecord, Scope, Suite } from '../ledger/index.js';
import { caseKeyOf, type KeyPart, type RunHeader } from '../model/index.js';
import type { PackedSubmission } from './packed-submission.js';
import { mergeHeader } from './run-parts.js';
import { startTrace } from './run-trace.js';
import { findScoped, keyUnder, scopedKey, scopeLabelsOf } from './scope-keys.js';
import type { Submission } from './submission.js';

/** Files of one batch that are further apart than this are different runs. */
const BATCH_GAP_MS = 10 * 60_000;
/** The same where each file could hold a whole run, which its own timeout shows. */
const WHOLE_FILE_GAP_MS = 60_000;

/** What the reports of one run have in common, if anything. */
export function sharedIdOf({ share, run }: Submission): string | undefined {
  return share?.key ?? run.runId;
}

export function partKeyOf(submission: Submission): string {
  return scopedKey(submission, sharedIdOf(submission), submission.run.key);
}

/** The same report as it was read before, or else what has become of it. */
export function findPart(
  ledger: Ledger,
  submission: Submission,
  sharedId = sharedIdOf(submission),
): PartRecord | Removal | undefined {
  const find = (key: string): PartRecord | Removal | undefined =>
    ledger.parts.byKey(key) ?? ledger.results.removalOf(key);
  return findScoped(ledger, submission, [sharedId, submission.run.key], find);
}

/** Whether a report was recorded when less was known of its CI job: as the default branch's, or with no run id. */
export function wasPlacedOtherwise({ parts }: Ledger, submission: Submission): boolean {
  const labels = scopeLabelsOf(submission);
  return ['default', labels.ref_kind].some((ref_kind) =>
    [sharedIdOf(submission), undefined].some((sharedId) =>
      parts.byKey(keyUnder({ ...labels, ref_kind }, sharedId, submission.run.key)),
    ),
  );
}

function benchmarkPartsOf({ benchmark }: RunHeader): KeyPart[] {
  return benchmark ? [benchmark.name, benchmark.environment, benchmark.instance] : [];
}

function runUnder(ledger: Ledger, submission: Submission, ...parts: KeyPart[]): RunRecord | undefined {
  return findScoped(ledger, submission, ['run', ...parts], (key) => ledger.runs.byKey(key));
}

/**
 * A run has one score, so two benchmarks, or two places for one, are two runs whatever id they share. The first is
 * keyed by the id alone, where a report that names no benchmark finds it.
 */
export function findSharedRun(
  ledger: Ledger,
  submission: Submission,
  sharedId: string,
): RunRecord | undefined {
  const own = benchmarkPartsOf(submission.run);
  const run = runUnder(ledger, submission, sharedId, ...own);
  if (run || own.length === 0) return run;
  const first = runUnder(ledger, submission, sharedId);
  const differs = (part: KeyPart, at: number): boolean => part !== undefined && part !== (own[at] ?? part);
  return first && benchmarkPartsOf(first.header).some(differs) ? undefined : first;
}

function newRunKeyOf(ledger: Ledger, submission: Submission): string {
  const sharedId = sharedIdOf(submission);
  if (sharedId === undefined) return scopedKey(submission, 'report', submission.run.key);
  const apart = runUnder(ledger, submission, sharedId) ? benchmarkPartsOf(submission.run) : [];
  return scopedKey(submission, 'run', sharedId, ...apart);
}

/** The run of its batch that a file belongs to. The same file or test coming again starts the next run. */
function findInBatch(ledger: Ledger, submission: PackedSubmission): RunRecord | undefined {
  const { run, origin } = submission;
  const { startTime, endTime } = submission.bounds;
  const candidate = findScoped(ledger, submission, [run.batch], (batch) =>
    ledger.runs.inBatch(batch, startTime - BATCH_GAP_MS, endTime + BATCH_GAP_MS),
  );
  if (!candidate || (origin && ledger.parts.hasOneFrom(candidate.id, origin.path))) return undefined;
  const gap = Math.max(startTime - candidate.endTime, candidate.startTime - endTime);
  if (run.timeoutMs !== undefined && candidate.header.timeoutMs !== undefined && gap > WHOLE_FILE_GAP_MS)
    return undefined;
  return ledger.tests.hasAnyIn(candidate, run.tests.map(caseKeyOf)) ? undefined : candidate;
}

/** The existing run that a report not seen before is part of, if any. `known` are its tests already recorded. */
export function findRun(
  ledger: Ledger,
  submission: PackedSubmission,
  known: readonly KnownResult[],
): RunRecord | undefined {
  const sharedId = sharedIdOf(submission);
  if (sharedId !== undefined) return findSharedRun(ledger, submission, sharedId);
  // A report under a new id that finishes what one open run began is that run's.
  const [runId, ...others] = new Set(known.map((test) => test.runId));
  const begun = runId === undefined || others.length > 0 ? undefined : ledger.runs.byId(runId);
  if (begun?.closedAt === null) return begun;
  // So is one that has more of a run which only a timeout may have closed. Alone, the rest could look like a pass.
  const mayLackSome = (begun?.summary?.cutShort ?? begun?.header.runId) !== undefined;
  if (mayLackSome && known.length < submission.run.tests.length) return begun;
  return submission.run.batch === undefined ? undefined : findInBatch(ledger, submission);
}

export function openRun(
  ledger: Ledger,
  submission: PackedSubmission,
  suite: Suite,
  scope: Scope,
  now: number,
): RunRecord {
  const { run } = submission;
  const sharedId = sharedIdOf(submission);
  const key = newRunKeyOf(ledger, submission);
  const { startTime, endTime } = submission.bounds;
  const batch = run.batch === undefined || sharedId !== undefined ? null : scopedKey(submission, run.batch);
  // The next run in a folder shows that the last has no class left to wait for.
  if (batch !== null) ledger.runs.closeSoon(batch, startTime, now);
  return ledger.runs.add({
    key,
    suiteId: suite.id,
    scopeId: scope.id,
    batch,
    branch: run.ci?.branch ?? null,
    commit: run.ci?.commit ?? null,
    startTime,
    endTime,
    outcome: null,
    closedAt: null,
    activeAt: submission.changedAt,
    closesAfter: now,
    hasFailed: false,
    header: mergeHeader(undefined, run),
    trace: startTrace(key, run.traceparent, submission.share?.traceId),
    summary: null,
  });
}
