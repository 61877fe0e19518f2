/** What broke, since which commit, for what cause, and at which step. */
import * as z from 'zod';
import {
  alignedStepSchema,
  caseHistoryOf,
  CaseReader,
  causesOfRun,
  differenceFrom,
  type FailureHistory,
  findCase,
  firstDifferenceSchema,
  historyUpTo,
  TEST_STATES,
  TESTS_PER_CAUSE,
} from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import { countSchema, isFailure, quarantineOf, testPagePathOf } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import {
  causeFields,
  type ExecutionEntry,
  executionEntryOf,
  executionSchema,
  originFields,
  originFieldsOf,
  runReferenceOf,
  runReferenceSchema,
} from './executions.js';
import { RequestError } from './failure.js';
import { pageFields } from './fields.js';
import { pageParameters } from './query.js';
import { runRecordOf } from './runs.js';
import { testRecordOf } from './tests.js';

export const pageQuerySchema = z.object(pageParameters);

export const testHistorySchema = z
  .object({
    suite: z.string(),
    name: z.string(),
    pagePath: z.string().describe("The lasting address of the test's page, below the exporter's root."),
    state: z.enum(TEST_STATES).describe("Today's. On another branch, judged against the default branch."),
    defaultBranchState: z.enum(TEST_STATES).optional().describe('For an execution of another branch.'),
    quarantine: z.object({ reason: z.string(), until: z.string() }).optional(),
    failureStreak: countSchema.optional().describe('For a failed execution: the failures in a row up to it.'),
    ...originFields,
    ...pageFields,
    executions: z
      .array(
        executionSchema.extend({
          trials: countSchema.describe('How often it was judged in that run.'),
          passes: countSchema,
        }),
      )
      .describe('One for each run, newest first. Of several trials it is the worst.'),
  })
  .meta({ id: 'TestHistory' });

export const testDiffSchema = z
  .object({
    execution: executionSchema,
    against: executionSchema.optional().describe('The last pass before it. Absent if there is none.'),
    detailDropped: z.boolean().describe('Retention has removed the steps of one of the two.'),
    steps: z.array(alignedStepSchema),
    firstDifference: firstDifferenceSchema.optional(),
  })
  .meta({ id: 'TestDiff' });

const failuresFields = {
  count: countSchema.describe('How many tests.'),
  tests: z.array(executionSchema).describe(`The first ${TESTS_PER_CAUSE}.`),
};

export const runCausesSchema = z
  .object({
    ...pageFields,
    causes: z
      .array(
        z.object({
          ...causeFields,
          ...failuresFields,
          incident: z
            .boolean()
            .describe('It took down ten tests or half the run, so it makes none of them flaky.'),
          firstSeen: runReferenceSchema.describe("The suite's earliest run that has it."),
        }),
      )
      .describe('Largest first.'),
    withoutCause: z.object(failuresFields).describe('Failures with no message, which share no cause.'),
  })
  .meta({ id: 'RunCauses' });

export type PageQuery = z.infer<typeof pageQuerySchema>;
export type TestHistory = z.infer<typeof testHistorySchema>;
export type TestDiff = z.infer<typeof testDiffSchema>;
export type RunCauses = z.infer<typeof runCausesSchema>;

function historyBefore({ ledger, reports }: ServerContext, test: TestRecord): FailureHistory {
  return historyUpTo(new CaseReader(ledger), test, reports.options.windows.test);
}

export function readTestHistory(context: ServerContext, key: string, page: PageQuery): TestHistory {
  const { ledger, reports } = context;
  const test = testRecordOf(context, key);
  const { name: suite } = ledger.suites.byId(ledger.runs.byId(test.runId).suiteId);
  const { entries, ...history } = caseHistoryOf(ledger, reports, test, page);
  const failure = isFailure(test.outcome) && !test.isClip ? historyBefore(context, test) : undefined;
  const quarantine = quarantineOf(reports.options.quarantine, suite, test.description, context.now());
  return {
    suite,
    name: test.description.name,
    pagePath: testPagePathOf(suite, ledger.cases.keyOf(test.caseId) ?? ''),
    ...history,
    quarantine: quarantine && { reason: quarantine.reason, until: quarantine.until },
    ...(failure && { failureStreak: failure.streak, ...originFieldsOf(context, failure) }),
    ...page,
    executions: entries.map(({ trials, passes, ...execution }) => ({
      ...executionEntryOf(context, execution),
      trials,
      passes,
    })),
  };
}

/** The key of the execution that speaks for a test today: the worst trial of the newest run that judged it. */
export function presentExecutionOf(
  { ledger, reports }: ServerContext,
  suite: string,
  caseKey: string,
): string {
  const newest = /^[\da-f]{16}$/.test(caseKey) ? findCase(ledger, suite, caseKey) : undefined;
  if (!newest) throw new RequestError(404, 'This suite has no such test.');
  const { entries } = caseHistoryOf(ledger, reports, newest, {
    limit: reports.options.windows.test,
    offset: 0,
  });
  return (entries.find(({ trials }) => trials > 0)?.test ?? newest).key;
}

export function readTestDiff(context: ServerContext, key: string): TestDiff {
  const { ledger } = context;
  const test = testRecordOf(context, key);
  const { lastPass } = historyBefore(context, test);
  return {
    execution: executionEntryOf(context, { test, run: ledger.runs.byId(test.runId) }),
    against: lastPass && executionEntryOf(context, lastPass),
    detailDropped: test.hasLostDetail || (lastPass?.test.hasLostDetail ?? false),
    ...differenceFrom(ledger, ledger.tests.read(test.id), lastPass),
  };
}

export function readRunCauses(context: ServerContext, key: string, page: PageQuery): RunCauses {
  const run = runRecordOf(context, key);
  const { total, causes, withoutCause } = causesOfRun(context.ledger, run, page);
  const entriesOf = (tests: TestRecord[]): ExecutionEntry[] =>
    tests.map((test) => executionEntryOf(context, { test, run }));
  return {
    total,
    ...page,
    causes: causes.map(({ id, message, count, tests, isIncident, firstSeen }) => ({
      ...{ id, message, count },
      tests: entriesOf(tests),
      incident: isIncident,
      firstSeen: runReferenceOf(firstSeen),
    })),
    withoutCause: { count: withoutCause.count, tests: entriesOf(withoutCause.tests) },
  };
}
