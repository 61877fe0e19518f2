/** A suite's broken tests, and where its time and money go. */
import * as z from 'zod';
import type { ScopeReport, Slowdown, TestSpending } from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import { countSchema, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import {
  causeFields,
  type ExecutionEntry,
  executionEntryOf,
  executionSchema,
  originFields,
  originFieldsOf,
  variantFields,
  variantFieldsOf,
} from './executions.js';
import { spanFields, spanFieldsOf } from './fields.js';

const brokenSchema = z
  .object({
    cause: z.object(causeFields).optional().describe('Absent where the failures have no message.'),
    owner: z.string().optional(),
    overflow: z.boolean().describe('It stands for all the causes past metrics.label_value_limit.'),
    count: countSchema,
    failureStreak: countSchema.describe('The most failures in a row. The commits are those of that test.'),
    ...originFields,
    tests: z.array(executionSchema).describe('A failure of each of the first few.'),
  })
  .meta({ id: 'BrokenTests' });

const totals = { executions: countSchema, totalMs: z.number(), totalCostUsd: z.number().optional() };
const testSpendingSchema = z.object({
  key: z.string(),
  name: z.string(),
  ...variantFields,
  ...totals,
});
const stepSpendingSchema = z.object({ name: z.string(), tests: countSchema, ...totals });

const slowdownSchema = z
  .object({
    key: z.string().describe('The newest execution that shows it.'),
    name: z.string(),
    ...variantFields,
    step: z.string().optional(),
    tests: countSchema.describe('How many tests have the step slower. The figures are those of the worst.'),
    beforeMs: z.number(),
    nowMs: z.number(),
    sinceCommit: z.string().optional(),
    sinceTime: timeSchema.optional(),
    sinceRunKey: z.string().optional(),
    ...spanFields,
  })
  .meta({ id: 'Slowdown' });

export const explanationFields = {
  broken: z
    .array(brokenSchema)
    .describe('Tests that used to pass and keep failing, by cause and owner, oldest first.'),
  spending: z
    .object({
      longestTests: z.array(testSpendingSchema),
      dearestTests: z.array(testSpendingSchema),
      longestSteps: z.array(stepSpendingSchema),
      dearestSteps: z
        .array(stepSpendingSchema)
        .describe('Where only a whole test has a cost, its steps share it.'),
      slowerTests: z.array(slowdownSchema),
      slowerSteps: z.array(slowdownSchema),
    })
    .describe('Totals are over the recent and baseline runs. Each list has the top 20.'),
};

function testSpendingOf({ test, ...spent }: TestSpending): z.infer<typeof testSpendingSchema> {
  return { key: test.key, name: test.description.name, ...variantFieldsOf(test), ...spent };
}

export function explanationFieldsOf(
  context: ServerContext,
  { broken, spending }: ScopeReport,
): z.infer<z.ZodObject<typeof explanationFields>> {
  const { runs } = context.ledger;
  const entriesOf = (test: TestRecord): ExecutionEntry[] => {
    const run = runs.find(test.runId);
    return run ? [executionEntryOf(context, { test, run })] : [];
  };
  const slowdownOf = ({ test, span, sinceRunId, ...figures }: Slowdown): z.infer<typeof slowdownSchema> => ({
    key: test.key,
    name: test.description.name,
    ...variantFieldsOf(test),
    ...figures,
    sinceTime: runs.find(sinceRunId)?.startTime,
    sinceRunKey: runs.find(sinceRunId)?.key,
    ...spanFieldsOf(context, span),
  });
  return {
    broken: broken.map(({ cause, owner, overflow, count, streak, examples, ...origin }) => ({
      ...{ cause, owner, count },
      overflow: overflow !== undefined,
      failureStreak: streak,
      ...originFieldsOf(context, origin),
      tests: examples.flatMap(entriesOf),
    })),
    spending: {
      longestTests: spending.longestTests.map(testSpendingOf),
      dearestTests: spending.dearestTests.map(testSpendingOf),
      longestSteps: spending.longestSteps,
      dearestSteps: spending.dearestSteps,
      slowerTests: spending.slowerTests.map(slowdownOf),
      slowerSteps: spending.slowerSteps.map(slowdownOf),
    },
  };
}
