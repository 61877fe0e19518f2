import type { Ledger, StepSummary, TestRecord } from '../../ledger/index.js';
import { entryOf, spanIn, type SpanReference } from '../../model/index.js';
import type { StepRun } from './step-trend.js';

/** Reads each listed test from the ledger once, for its names and spans. */
export class Records {
  private readonly records = new Map<number, TestRecord>();

  constructor(private readonly ledger: Ledger) {}

  test(recordId: number): TestRecord {
    return entryOf(this.records, recordId, () => this.ledger.tests.byId(recordId));
  }

  step({ execution, step }: StepRun): { summary: StepSummary; span: SpanReference } {
    const test = this.test(execution.recordId);
    const summary = test.figures.steps?.[step.index];
    if (!summary) throw new Error(`Test ${test.id} in the ledger has no step ${step.index}`);
    return { summary, span: spanIn(test, summary.span) };
  }
}
