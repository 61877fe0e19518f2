/** Runs that come a file an attempt. A failure is held as pending until its run closes, since a retry may follow. */
import { dirname } from 'node:path';
import type { Ledger, RunRecord } from '../ledger/index.js';
import type { Test, Work } from '../model/index.js';
import { attemptKeysIn } from './attempt-keys.js';
import type { PackedSubmission } from './packed-submission.js';
import type { ResultWriter } from './result-writer.js';
import { scopeLabelsOf } from './scope-keys.js';
import type { Submission } from './submission.js';

/** A result that waits, with what it takes to record it as its own report would have. */
interface HeldTest extends Test {
  heldFrom?: Omit<Submission, 'run'>;
}

export function isPiecemeal({ run, origin }: Submission): boolean {
  return origin !== undefined && attemptKeysIn(run) !== undefined;
}

/** A run is keyed by its first result, so its key changes when an earlier one lands. It still holds its old start. */
export function findGrownRun(ledger: Ledger, submission: PackedSubmission): RunRecord | undefined {
  const { startTime, endTime } = submission.bounds;
  const scope = ledger.totals.findScope(scopeLabelsOf(submission));
  const directory = dirname(submission.origin?.path ?? '');
  return ledger.runs
    .select(
      'WHERE scope_id = ? AND start_time BETWEEN ? AND ? AND NOT is_expired ORDER BY id',
      scope?.id ?? -1,
      startTime,
      endTime,
    )
    .find(({ id }) =>
      ledger.parts.ofRun(id).some(({ path }) => path !== null && dirname(path) === directory),
    );
}

/** Returns false where the run has closed, so that the test was recorded at once. */
export function hold(
  ledger: Ledger,
  writer: ResultWriter,
  { test, partId }: { test: Test; partId: number },
  submission: PackedSubmission,
): boolean {
  // It may have been taken for a test of the run before, until a repeat showed that this one had begun.
  ledger.pending.withdraw(test);
  if (writer.run.closedAt !== null) {
    writer.addTest(writer.pack(test), { partId });
    return false;
  }
  const { run, bounds, encodedLabels, ...heldFrom } = submission;
  const held: HeldTest = { ...test, heldFrom };
  ledger.pending.set(writer.run.id, partId, held);
  return true;
}

/** Records what a closing run still holds, as results and not as tests that were cut short. */
export function* recordHeld(
  ledger: Ledger,
  run: RunRecord,
  writerFor: (submission: Submission) => ResultWriter,
): Work {
  const writers: ResultWriter[] = [];
  for (const { partId, test } of attemptKeysIn(run.header) ? ledger.pending.ofRun(run.id) : []) {
    const { heldFrom, ...result }: HeldTest = test;
    if (!heldFrom) continue;
    const writer = writerFor({ ...heldFrom, run: { ...run.header, tests: [result] } });
    if (ledger.results.find(writer.suite, result.key)) continue;
    writer.addTest(writer.pack(result), { partId });
    writer.commit();
    writers.push(writer);
    yield;
  }
  for (const writer of writers) yield* writer.queueTestSpans();
}
