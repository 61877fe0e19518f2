/** Ties a test that was seen running to its result. Their keys differ where it had no start time yet. */
import type { KnownResult, Ledger, PartRecord } from '../ledger/index.js';
import { type CaseIdentity, caseKeyOf, groupBy, isResultOf, type Test } from '../model/index.js';

type Trial = CaseIdentity & Pick<Test, 'startTime'>;

/**
 * The running trials of a case come after all its others in the report, and the first trial is 1. That takes a start
 * time of their own: without one, a report may only have gone on listing a test that has finished.
 */
export function* numberTrials(
  running: readonly Test[],
  { tests, pendingTests = [] }: { tests: readonly Trial[]; pendingTests?: readonly Test[] },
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
 * Finds the test that a late result corrects, among those that were recorded as they stood when their run ended. Each is
 * found once, and never if the report has it under its own key, as it has `known`. A shard corrects only its own
 * tests, since another may have run a trial of the same. A merge corrects those of the runs that it repeats.
 */
export function abandonedFinder(
  ledger: Ledger,
  part: PartRecord | undefined,
  known: readonly KnownResult[],
): (test: CaseIdentity) => KnownResult | undefined {
  const merged = new Set(known.filter(({ partId }) => partId !== part?.id).map(({ runId }) => runId));
  const own = part && !merged.has(part.runId) ? ledger.tests.abandonedIn(part.runId) : [];
  const candidates = [
    ...own.filter(({ partId }) => partId === part?.id),
    ...[...merged].flatMap((runId) => ledger.tests.abandonedIn(runId)),
  ];
  if (candidates.length === 0) return () => undefined;
  const abandoned = groupBy(candidates, ({ description }) => description.id);
  const taken = new Set(known.map(({ id }) => id));
  return (test) => {
    const earlier = abandoned
      .get(test.id)
      ?.find(({ id, description }) => !taken.has(id) && isResultOf(description, test));
    if (!earlier) return undefined;
    taken.add(earlier.id);
    return ledger.results.byKey(earlier.key) as KnownResult;
  };
}
