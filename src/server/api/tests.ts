import * as z from 'zod';
import { decidingErrorOf } from '../../history/index.js';
import type { RunRecord, TestRecord } from '../../ledger/index.js';
import { findTests } from '../../ledger/queries.js';
import { countSchema, flattenTest, OUTCOMES, type Test, testSchema, timeSchema } from '../../model/index.js';
import { followMoves } from '../artifacts/moves.js';
import type { ServerContext } from '../context.js';
import { RequestError } from './failure.js';
import { pageFields, spanFields, spanFieldsOf } from './fields.js';
import { choiceParameter, pageParameters, textParameter } from './query.js';
import { runRecordOf } from './runs.js';

export const modelTestSchema = testSchema.omit({ secrets: true, privateText: true }).meta({ id: 'Test' });

export const testEntrySchema = z
  .object({
    key: z.string().describe('Names this execution in this API and in artifact links.'),
    runKey: z.string(),
    recordTime: timeSchema.describe('When this version of the result was recorded.'),
    late: z.boolean().describe('This version was recorded after the run had closed.'),
    revised: z.boolean().describe('Counters and spans keep an earlier version.'),
    detailDropped: z.boolean().describe('Retention has removed any steps, actions and other attempts.'),
    hasLocalFiles: z.boolean().describe('It came from a watched folder, and was not pushed.'),
    ...spanFields,
    decidingError: z
      .object({
        span: countSchema.describe("The index among the test's spans of the step where it went wrong, or 0."),
        step: z.string().optional(),
        reason: z.string().optional(),
        message: z.string().optional(),
      })
      .optional()
      .describe('The error that gave it its outcome. Absent where it passed or was skipped.'),
    test: modelTestSchema,
  })
  .meta({ id: 'TestEntry' });

export const testListSchema = z
  .object({ ...pageFields, tests: z.array(testEntrySchema) })
  .meta({ id: 'TestList' });

export const testQuerySchema = z.object({
  outcome: choiceParameter(OUTCOMES),
  flaky: choiceParameter(['true', 'false']).describe('Whether it passed only after a retry.'),
  cause: textParameter.describe('The id of a cause, or none for the failures that have no cause.'),
  q: textParameter.describe("Words of a test's name, id, group, owner or error."),
  ...pageParameters,
});

export type TestEntry = z.infer<typeof testEntrySchema>;
export type TestList = z.infer<typeof testListSchema>;
export type TestQuery = z.infer<typeof testQuerySchema>;

function errorOf({ hasLostDetail, figures }: TestRecord, test: Test): TestEntry['decidingError'] {
  // A clip is judged whole, and none of its mismatch windows decides it.
  const error = decidingErrorOf(test.clip ? { ...test, steps: undefined } : test);
  return error && hasLostDetail ? { ...error, message: figures.explanation ?? error.message } : error;
}

function testEntryOf(context: ServerContext, run: RunRecord, record: TestRecord): TestEntry {
  const test = context.ledger.tests.read(record.id);
  followMoves(
    record.root,
    context.ledger.moves.ofRun(run.id),
    flattenTest(test).map(({ value }) => value),
  );
  return {
    key: record.key,
    runKey: run.key,
    recordTime: record.recordedAt,
    late: record.recordedAt > (run.closedAt ?? Infinity),
    revised: record.isRevision,
    detailDropped: record.hasLostDetail,
    hasLocalFiles: record.root !== null,
    ...spanFieldsOf(context, record),
    decidingError: errorOf(record, test),
    test,
  };
}

export function listTests(context: ServerContext, runKey: string, query: TestQuery): TestList {
  const run = runRecordOf(context, runKey);
  const { limit, offset, outcome, flaky, cause, q } = query;
  const filter = {
    outcome,
    flaky: flaky && flaky === 'true',
    cause: cause === 'none' ? null : cause,
    text: q,
  };
  const { items, total } = findTests(context.ledger, run.id, filter, query);
  return { total, limit, offset, tests: items.map((record) => testEntryOf(context, run, record)) };
}

export function testRecordOf({ ledger }: ServerContext, key: string): TestRecord {
  const record = ledger.tests.byKey(key);
  if (!record) throw new RequestError(404, 'No test has this key.');
  return record;
}

export function readTest(context: ServerContext, key: string): TestEntry {
  const record = testRecordOf(context, key);
  return testEntryOf(context, context.ledger.runs.byId(record.runId), record);
}
