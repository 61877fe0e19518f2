import type { Ledger, StepSummary, TestRecord } from '../../ledger/index.js';
import { entryOf, spanIdOf, type SpanReference } from '../../model/index.js';
import type { StepRun } from './step-trend.js';

/** Reads each listed test from the ledger once, for its names and spans. */
export class Records {
  private readonly records = new Map<number, TestRecord>();

  constructor(private readonly ledger: Ledger) {}

  test(recordId: number): TestRecord {
    return entryOf(this.records, recordId, () => this.ledger.tests.byId(recordId));
  }

  step({ execution, step }: StepRun): { summary: StepSummary; span: SpanReference } {
    const { id, key, traceId, figures } = this.test(execution.recordId);
    const summary = figures.steps?.[step.index];
    if (!summary) throw new Error(`Test ${id} in the ledger has no step ${step.index}`);
    return { summary, span: { traceId, spanId: spanIdOf(key, summary.span) } };
  }
}
