import type { Ledger, TestRecord } from '../../ledger/index.js';
import { flattenTest, type FormatName, isFailure, spanIn } from '../../model/index.js';
import { causeOf } from '../explain/cause.js';
import { decidingErrorOf } from '../explain/deciding-error.js';
import type { FirstFlake } from '../tests/test-trend.js';
import type { ProblemStart, ProblemExample } from './problem.js';

/** Why an execution failed; or for a pass on retry, why its first failed attempt did. */
function flakeIn(
  ledger: Ledger,
  record: TestRecord,
  format: FormatName,
): Pick<ProblemExample, 'span' | 'step' | 'cause'> {
  const test = ledger.tests.read(record.id);
  const attempt = isFailure(test.outcome)
    ? undefined
    : test.otherAttempts?.find(({ outcome }) => isFailure(outcome));
  const { id, key, name } = test;
  const failure = attempt ? { id, key, name, flaky: false, ...attempt } : test;
  const span = attempt
    ? flattenTest(test).findIndex(({ value }) => value === attempt)
    : record.figures.failingSpan;
  return {
    span: spanIn(record, span),
    ...(isFailure(failure.outcome) && {
      step: decidingErrorOf(failure)?.step,
      cause: (record.figures.cause ?? causeOf(failure, format))?.message,
    }),
  };
}

/** `flakes` are the oldest of the `count` tests that were not flaky before the recent runs. */
export function newFlakesOf(ledger: Ledger, flakes: readonly FirstFlake[], count: number): ProblemStart[] {
  const [oldest] = flakes;
  const [test, ...others] = flakes.map(({ execution }) => ledger.tests.byId(execution.recordId));
  if (!oldest || !test) return [];
  const first = ledger.runs.byId(test.runId);
  const lastGood = oldest.lastGoodRunId === undefined ? undefined : ledger.runs.byId(oldest.lastGoodRunId);
  const example = { ...flakeIn(ledger, test, first.header.format), count };
  return [
    { name: 'flaky_tests', since: { first, lastGood }, example: { ...example, tests: [test, ...others] } },
  ];
}
