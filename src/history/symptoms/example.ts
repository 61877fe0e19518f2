import type { Ledger, RunRecord, Sighting, TestFigures, TestRecord } from '../../ledger/index.js';
import { spanIn, type SpanReference } from '../../model/index.js';
import type { Unquarantined } from '../quarantined.js';

/** Where a problem shows now, and since when it has. */
export interface Occurrence {
  test: TestRecord;
  span: SpanReference;
  /** The first of the runs in a row that had it, and the one before them, where that is known. */
  since: { first: RunRecord; lastGood?: RunRecord };
}

/** The first test of a run that has the figure at `path`, and the span where it was seen. */
export function exampleIn(
  ledger: Ledger,
  { leftOutCases }: Unquarantined,
  run: RunRecord,
  path: string,
  sightingOf: (figures: TestFigures) => Sighting | undefined,
): Omit<Occurrence, 'since'> | undefined {
  const test = ledger.tests.firstWithFigure(run.id, path, leftOutCases);
  return (
    test && {
      test,
      span: spanIn(test, sightingOf(test.figures)?.span),
    }
  );
}
