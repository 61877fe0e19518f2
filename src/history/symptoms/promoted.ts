import { spanIn } from '../../model/index.js';
import type { History } from '../runs/windows.js';
import { linesOf } from '../tests/branches.js';
import { CaseReader } from '../tests/case-reader.js';
import { judge, type TestState } from '../tests/test-state.js';
import { countLeading } from '../tests/verdicts.js';
import type { Occurrence } from './example.js';

/** A case that was promoted into the regression suite, and failed when it was last judged. */
export interface PromotedFailure extends Occurrence {
  /** The runs in a row in which it failed. One trial is enough, since the fault was meant to be gone. */
  streak: number;
}

export interface PromotedOptions {
  /** Of the cases that are still in the suite. */
  states: ReadonlyMap<number, TestState>;
  isQuarantined: (recordId: number) => boolean;
  limit: number;
}

/** Those that began first come first, so that the limit never displaces one that is alerting. */
export function promotedFailuresOf(
  history: History,
  { states, isQuarantined, limit }: PromotedOptions,
): PromotedFailure[] {
  const { ledger, runs, until, sizes } = history;
  const [newest] = runs;
  if (!newest) return [];
  const reader = new CaseReader(ledger);
  const suspects = new Set(runs.flatMap(({ digest }) => [...digest.failedPromoted]));
  const failures = [...suspects].flatMap((caseId): PromotedFailure[] => {
    if (!states.has(caseId)) return [];
    const { line } = judge(
      reader.verdicts(linesOf(ledger, caseId, newest.record, until), sizes.test),
      sizes.test,
    );
    const streak = countLeading(line, ({ failureId }) => failureId !== undefined);
    const [last, first, good] = [line[0], line[streak - 1], line[streak]];
    if (last?.failureId === undefined || !first || isQuarantined(last.failureId)) return [];
    const test = ledger.tests.byId(last.failureId);
    if (!test.description.regression) return [];
    const span = spanIn(test, test.figures.failingSpan);
    return [
      {
        test,
        span,
        streak,
        since: { first: reader.run(first.runId), lastGood: good && reader.run(good.runId) },
      },
    ];
  });
  return failures
    .sort(
      (a, b) =>
        a.since.first.startTime - b.since.first.startTime ||
        a.test.description.id.localeCompare(b.test.description.id),
    )
    .slice(0, limit);
}
