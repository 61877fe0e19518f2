/** What has got worse in a suite, and which steps lost their cache. */
import * as z from 'zod';
import { DECLINE_KINDS, describeDecline, type RunMark, type ScopeReport } from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import { countSchema, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { spanFields, spanFieldsOf } from './fields.js';

const firstRunSchema = z
  .object({ key: z.string(), startTime: timeSchema, commit: z.string().optional() })
  .describe('Where it began. history_retention may have removed the run since.');

const testFields = { key: z.string(), name: z.string() };

const declineSchema = z
  .object({
    kind: z.enum(DECLINE_KINDS),
    description: z.string(),
    benchmark: z.string().optional(),
    model: z.string().optional(),
    configuration: z.string().optional(),
    before: z.number().describe("A ratio, a test's mean milliseconds, or a run's tokens."),
    now: z.number(),
    alerts: z.boolean().describe('At the default thresholds.'),
    firstRun: firstRunSchema,
    culprit: z
      .object({
        cause: z.string().optional().describe("A failure's message, or why a step was not replayed."),
        step: z.string().optional(),
        tests: countSchema.describe('How many tests share it.'),
        test: z.object(testFields),
      })
      .optional()
      .describe('What accounts for most of it.'),
    ...spanFields,
  })
  .meta({ id: 'Decline' });

const lostStepSchema = z
  .object({
    step: z.string(),
    tests: countSchema.describe('In how many tests it is lost.'),
    reason: z.string().optional(),
    firstRun: firstRunSchema,
    examples: z
      .array(z.object({ ...testFields, ...spanFields }))
      .describe('Its newest miss in up to 10 tests.'),
  })
  .meta({ id: 'LostStep' });

export const declineFields = {
  declines: z.array(declineSchema).describe('Those that are held, until a recovery or admin accept.'),
  lostSteps: z.array(lostStepSchema).describe('The 20 steps whose cache is most widely lost.'),
};

function firstRunOf({ key, ranAt, commit }: RunMark): z.infer<typeof firstRunSchema> {
  return { key, startTime: ranAt, commit };
}

function testFieldsOf({ key, description }: TestRecord): { key: string; name: string } {
  return { key, name: description.name };
}

export function declineFieldsOf(
  context: ServerContext,
  { declines, lostStepGroups }: ScopeReport,
): z.infer<z.ZodObject<typeof declineFields>> {
  return {
    declines: declines
      .filter(({ isHeld, isRepeat }) => isHeld && !isRepeat)
      .map((decline) => {
        const { kind, benchmark, model, configuration, before, now, alerts, culprit } = decline;
        return {
          ...{
            kind,
            description: describeDecline(decline),
            benchmark,
            model,
            configuration,
            before,
            now,
            alerts,
          },
          firstRun: firstRunOf(decline.firstRun),
          culprit: culprit && {
            cause: culprit.cause,
            step: culprit.step,
            tests: culprit.tests,
            test: testFieldsOf(culprit.test),
          },
          ...spanFieldsOf(context, decline.span),
        };
      }),
    lostSteps: lostStepGroups.map(({ step, tests, reason, firstRun, examples }) => ({
      ...{ step, tests, reason, firstRun: firstRunOf(firstRun) },
      examples: examples.map(({ test, span }) => ({ ...testFieldsOf(test), ...spanFieldsOf(context, span) })),
    })),
  };
}
