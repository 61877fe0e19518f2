/** Says of one failed execution since when it has failed, and how it differs from the last pass. */
import type { FailureContext, Ledger, RunRecord, TestRecord } from '../../ledger/index.js';
import { isFailure, type Test } from '../../model/index.js';
import type { CaseReader } from '../tests/case-reader.js';
import { judge, type TestState } from '../tests/test-state.js';
import { breakageOf, lineOf, settingOf } from '../tests/verdicts.js';
import { commitRangeUrlOf } from './commit-range.js';
import { type Difference, differenceOf } from './difference.js';

export interface Execution {
  test: TestRecord;
  run: RunRecord;
}

export interface Origin {
  lastPass?: Execution;
  /** The first of the failures in a row. */
  firstFailure?: Execution;
  /** The commits between the two. */
  commitsUrl?: string;
}

export interface FailureHistory extends Origin {
  /** As of its run. */
  state: TestState;
  streak: number;
}

/** `undefined` for one that has been removed. */
export function executionOf(ledger: Ledger, recordId: number | undefined): Execution | undefined {
  const [test] = recordId === undefined ? [] : ledger.tests.select('WHERE results.id = ?', recordId);
  return test && { test, run: ledger.runs.byId(test.runId) };
}

export function originOf(ledger: Ledger, ids: { lastPassId?: number; firstFailureId?: number }): Origin {
  const [lastPass, firstFailure] = [ids.lastPassId, ids.firstFailureId].map((id) => executionOf(ledger, id));
  const [from, to] = [lastPass?.run.commit, firstFailure?.run.commit];
  const ci = { ...lastPass?.run.header.ci, ...firstFailure?.run.header.ci };
  return {
    lastPass,
    firstFailure,
    commitsUrl: from && to ? commitRangeUrlOf(ci, from, to) : undefined,
  };
}

/** For an execution that did not fail, `lastPass` is the one before it. */
export function historyUpTo(reader: CaseReader, test: TestRecord, window: number): FailureHistory {
  const verdicts = reader.verdictsUpTo(test, window + 1);
  const { state } = judge(verdicts, window);
  const line = lineOf(verdicts, settingOf(reader.run(test.runId), test.description.agent?.version));
  if (!isFailure(test.outcome)) {
    const { lastPassId } = breakageOf(line.filter(({ runId }) => runId !== test.runId));
    return { state, streak: 0, ...originOf(reader.ledger, { lastPassId }) };
  }
  // Where another trial of its run passed, it is a streak of its own.
  const { streak, lastPassId, firstFailureId = test.id } = breakageOf(line);
  return { state, streak, ...originOf(reader.ledger, { lastPassId, firstFailureId }) };
}

/** With no last pass, or none of either side's steps, nothing differs. */
export function differenceFrom(ledger: Ledger, test: Test, lastPass: Execution | undefined): Difference {
  return lastPass ? differenceOf(test, ledger.tests.read(lastPass.test.id)) : { steps: [] };
}

/** What the span of a failed test says. It has just been stored under `recordId`. */
export function failureContextOf(
  reader: CaseReader,
  recordId: number,
  hasSteps: boolean,
  window: number,
): FailureContext {
  const { ledger } = reader;
  const { state, lastPass, firstFailure, commitsUrl } = historyUpTo(
    reader,
    ledger.tests.byId(recordId),
    window,
  );
  const { firstDifference } =
    hasSteps && lastPass ? differenceFrom(ledger, ledger.tests.read(recordId), lastPass) : {};
  return {
    state,
    firstCommit: firstFailure?.run.commit ?? undefined,
    lastPass: lastPass && {
      traceId: lastPass.test.traceId,
      spanId: lastPass.test.spanId,
      commit: lastPass.run.commit ?? undefined,
    },
    commitsUrl,
    firstDifference: firstDifference && { step: firstDifference.step, kind: firstDifference.kind },
  };
}
