import type { Ledger, RunRecord } from '../../ledger/index.js';
import { caseKeyOf, type Test } from '../../model/index.js';
import type { PackedSubmission } from '../packed-submission.js';
import type { Pipeline } from '../pipeline.js';
import type { Readers } from '../reading/readers.js';
import type { Receipt } from '../recorder.js';
import { findPart, findSharedRun } from '../run-finder.js';
import type { Submission } from '../submission.js';

export interface IntakeContext {
  ledger: Ledger;
  readers: Readers;
  pipeline: Pipeline;
  now: () => number;
}

export interface IntakeReceipt extends Receipt {
  suite: string;
  /** It added results to a run that had already been counted. */
  isLate: boolean;
}

export interface Intake {
  receipts: IntakeReceipt[];
  /** Fields that were wrong, and were left out of their tests. */
  warnings: string[];
}

/** Stores all of a pushed `testrun` document, or none of it. Bad input is an `UnreadableError`. */
export type StorePush = (body: Buffer, query: URLSearchParams) => Promise<Intake>;

function sharedRunOf(
  ledger: Ledger,
  submission: Submission,
  runId = submission.run.runId,
): RunRecord | undefined {
  return runId === undefined ? undefined : findSharedRun(ledger, submission, runId);
}

/** Whether a report holds other executions of tests that its shard has already given this run. */
function repeatsShard(ledger: Ledger, { run }: Submission, shared: RunRecord): boolean {
  const suite = ledger.suites.byId(shared.suiteId);
  const isRepeat = (test: Test): boolean => {
    if (!ledger.tests.hasAnyIn(shared, [caseKeyOf(test)])) return false;
    const known = ledger.results.find(suite, test.key);
    return typeof known !== 'object' || known.runId !== shared.id;
  };
  const hasShard = ledger.parts
    .ofRun(shared.id)
    .some(({ shard }) => (shard ?? undefined) === run.shard?.name);
  return hasShard && run.tests.some(isRepeat);
}

/** A job that is retried keeps its pipeline's id. Its results go to the run's next attempt, not in with the first. */
function moveToOwnAttempt(ledger: Ledger, submission: Submission): void {
  const { run } = submission;
  const { runId, shard } = run;
  if (runId === undefined || shard === undefined || (shard.name === undefined && shard.total !== 1)) return;
  const idAt = (index: number): string => (index === 0 ? runId : `${runId}.${index + 1}`);
  const attempts: RunRecord[] = [];
  for (let next; (next = sharedRunOf(ledger, submission, idAt(attempts.length)));) attempts.push(next);
  let index = attempts.findIndex((_, at) => findPart(ledger, submission, idAt(at)));
  if (index < 0) index = attempts.findIndex((attempt) => !repeatsShard(ledger, submission, attempt));
  run.runId = idAt(index < 0 ? attempts.length : index);
  // Any number of the shards may be retried, so those that do not come are not missing.
  if (run.runId !== runId && shard.total !== 1) run.shard = { name: shard.name };
}

/** A run that says more is coming waits from now, however long ago its results were made. */
function timeoutOf(
  { run, bounds, changedAt }: PackedSubmission,
  shared: RunRecord | undefined,
  waitMs: number,
): number | undefined {
  const age = Math.max(0, changedAt - Math.max(bounds.endTime, shared?.endTime ?? 0));
  if (run.completion === 'partial') return age + (run.timeoutMs ?? waitMs);
  if (run.runId === undefined) return undefined;
  return run.shard?.total === undefined ? waitMs : age + waitMs;
}

/** What the push route hands its bodies to. `runTimeoutMs` is how long a pushed run waits for more of itself. */
export function createIntake(
  runTimeoutMs: number,
  { ledger, readers, pipeline, now }: IntakeContext,
): StorePush {
  /** Returns whether its run has closed. */
  const place = (submission: PackedSubmission): boolean => {
    submission.suite = ledger.suites.find(submission.suite)?.name ?? submission.suite;
    moveToOwnAttempt(ledger, submission);
    const shared = sharedRunOf(ledger, submission);
    submission.runTimeoutMs = timeoutOf(submission, shared, runTimeoutMs);
    return shared !== undefined && shared.closedAt !== null;
  };
  return async (body, query) => {
    const { submissions, warnings } = await readers.readPush(body, query, now());
    let wereClosed: boolean[] = [];
    const receipts = await pipeline.submit(submissions, () => (wereClosed = submissions.map(place)));
    const runs = receipts.map((receipt, index) => ({
      ...receipt,
      suite: submissions[index]?.suite ?? '',
      isLate: wereClosed[index] === true && receipt.added > 0,
    }));
    return { receipts: runs, warnings };
  };
}
