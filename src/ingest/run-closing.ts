import { summariseRun } from '../history/index.js';
import type { Ledger, RunRecord } from '../ledger/index.js';
import { countClosedRun } from '../metrics/index.js';
import { fingerprintOf, OUTCOMES, type Test, type Work, worstOutcome } from '../model/index.js';
import type { ResultWriter } from './result-writer.js';
import { ownOutcomeOf } from './run-parts.js';
import { queueRunRoot } from './run-trace.js';

/** Works out a run's outcome and summary from what is recorded. Done again whenever a closed run changes. */
export function* summarise(ledger: Ledger, run: RunRecord): Work {
  const overview = ledger.parts.overviewOf(run.id);
  const own = ownOutcomeOf(run, ledger.parts.ofRun(run.id), overview);
  const summary = yield* summariseRun(ledger, run.id);
  const ofTests = OUTCOMES.filter((outcome) => summary.tests[outcome] > 0);
  const ofGroups = ledger.groups.notableIn(run.id, 1).map(({ group }) => group.outcome);
  // A run with nothing in it is never green.
  const emptiness = ofTests.length === 0 && own.outcome === undefined ? 'incomplete' : undefined;
  run.outcome = worstOutcome([own.outcome, emptiness, ...ofTests, ...ofGroups]) ?? 'incomplete';
  const durationMs = overview.timed > 0 ? run.endTime - run.startTime : undefined;
  run.summary = { ...summary, durationMs, cutShort: own.explanation };
}

/** A test that never had a start time was still running when the run was last heard of. */
function abandon(test: Test, run: RunRecord): Test {
  const abandoned = {
    ...test,
    reason: test.reason ?? 'abandoned',
    explanation: test.explanation ?? 'The run ended before this test had a result.',
  };
  return test.timeEstimated && !test.steps ? { ...abandoned, startTime: run.endTime } : abandoned;
}

/** Records the tests still running as they stand, counts the run and queues its root span. */
export function* closeRun(ledger: Ledger, writer: ResultWriter, now: number): Work {
  const { run } = writer;
  for (const { partId, test } of ledger.pending.ofRun(run.id)) {
    if (ledger.results.find(writer.suite, test.key)) continue;
    writer.addTest(
      { ...writer.pack(abandon(test, run)), fingerprint: fingerprintOf(test) },
      { partId, isAbandoned: true },
    );
    yield;
  }
  yield* writer.queueTestSpans();
  ledger.pending.clear(run.id);
  run.closedAt = now;
  yield* summarise(ledger, run);
  countClosedRun(writer.tally, run);
  queueRunRoot(ledger, run, now);
}
