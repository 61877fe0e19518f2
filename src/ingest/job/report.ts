import type { Ledger } from '../../ledger/index.js';
import { CUT_SHORT, type Run } from '../../model/index.js';
import { keepOnlyLinkedArtifacts } from '../push/pushed-document.js';
import { ownOutcomeOf } from '../run-parts.js';
import type { MergedRun } from './merge.js';

/** The runs that a job holds, each as one finished report. */
export function reportOf(ledger: Ledger, { record, share }: MergedRun): Run {
  const { parts } = ledger;
  const own = ownOutcomeOf(record, parts.ofRun(record.id), parts.overviewOf(record.id));
  const run: Run = {
    ...ledger.readRun(record),
    shard: share ? share.first.run.shard : record.header.shard,
    outcome: own.outcome,
    explanation: [record.header.explanation, own.explanation].filter(Boolean).join(' ') || undefined,
    stoppedEarly: record.header.stoppedEarly ?? (own.explanation === undefined ? undefined : CUT_SHORT),
    completion: 'complete',
    batch: undefined,
    timeoutMs: undefined,
  };
  keepOnlyLinkedArtifacts(run);
  return run;
}
