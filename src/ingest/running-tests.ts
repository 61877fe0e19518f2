/** Ties a test that was seen running to its result. Their keys differ where it had no start time yet. */
import type { KnownResult, Ledger } from '../ledger/index.js';
import { type CaseIdentity, caseKeyOf, groupBy, isResultOf, type Test } from '../model/index.js';

type Trial = CaseIdentity & Pick<Test, 'startTime'>;

interface Report<Finished> {
  tests: readonly Finished[];
  pendingTests?: readonly Test[];
}

/**
 * The running trials of a case come after all its others in the report, and the first trial is 1. That takes a start
 * time of their own: without one, a report may only have gone on listing a test that has finished.
 */
export function* numberTrials(
  running: readonly Test[],
  { tests, pendingTests = [] }: Report<Trial>,
): Generator<{ test: Test; trial: number }> {
  if (running.length === 0) return;
  const reported = groupBy<Trial, string>([...tests, ...pendingTests], caseKeyOf);
  for (const [caseKey, trials] of groupBy(running, caseKeyOf)) {
    const all = reported.get(caseKey) ?? [];
    const starts = groupBy(all, ({ startTime }) => startTime);
    const hasOwnStart = trials.some(
      (test) => !test.timeEstimated && starts.get(test.startTime)?.length === 1,
    );
    const before = hasOwnStart ? all.length - trials.length : 0;
    for (const [index, test] of trials.entries()) yield { test, trial: before + index + 1 };
  }
}

/**
 * Finds the test that a late result corrects, among those that were recorded as they stood when their run ended.
 * Each is found once, and never if the report has it under its own key.
 */
export function abandonedFinder<Finished extends CaseIdentity>(
  ledger: Ledger,
  runId: number,
  { tests, pendingTests = [] }: Report<Finished>,
  idByKey: (test: Finished | Test) => number | undefined,
): (test: CaseIdentity) => KnownResult | undefined {
  const abandoned = groupBy(ledger.tests.abandonedIn(runId), ({ description }) => description.id);
  if (abandoned.size === 0) return () => undefined;
  const taken = new Set([...tests, ...pendingTests].filter(({ id }) => abandoned.has(id)).map(idByKey));
  return (test) => {
    const earlier = abandoned
      .get(test.id)
      ?.find(({ id, description }) => !taken.has(id) && isResultOf(description, test));
    if (!earlier) return undefined;
    taken.add(earlier.id);
    return ledger.results.byKey(earlier.key) as KnownResult;
  };
}
