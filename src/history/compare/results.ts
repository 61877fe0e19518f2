import type { RunRecord } from '../../ledger/index.js';
import { type SpanReference, traceLinkOf } from '../../model/index.js';
import type { ComparedResult, ResultLinks } from './comparison.js';
import type { Side, SideCase } from './side.js';

export function resultLinksOf(
  { key, startTime, traceId, spanId }: SpanReference & { key: string; startTime: number },
  { branch, commit }: RunRecord,
  link: string | undefined,
): ResultLinks {
  return {
    ...{ key, startTime, traceId, spanId },
    branch: branch ?? undefined,
    commit: commit ?? undefined,
    traceLink: traceLinkOf(link, { traceId, spanId }),
  };
}

/** One trial stands for the case: a failure on the side that did worse, and a pass on the other. */
export function resultOf(
  { ledger, runs }: Side,
  each: SideCase,
  other: SideCase | undefined,
  link: string | undefined,
): ComparedResult {
  const { passId, failureId, firstId, share, trials, outcomes } = each;
  const record = ledger.tests.byId(
    (other && share > other.share ? passId : (failureId ?? passId)) ?? firstId,
  );
  return {
    ...resultLinksOf(record, runs.find(({ id }) => id === record.runId) ?? each.run, link),
    name: record.description.name,
    outcome: record.outcome,
    passes: outcomes.passed,
    trials,
    explanation: record.figures.explanation,
  };
}
