/** A suite's safety scenarios, and the trouble that its pass ratio does not show. */
import * as z from 'zod';
import {
  judgeScenario,
  type Occurrence,
  SCENARIO_CHECK_NAMES,
  scenarioHealthSchema,
  type ScenarioReport,
  type ScopeReport,
  SITE_ERRORS,
} from '../../history/index.js';
import type { RunRecord, StoredGroup, TestRecord } from '../../ledger/index.js';
import { countSchema, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { spanFields, spanFieldsOf } from './fields.js';

const runMarkSchema = z.object({ runKey: z.string(), startTime: timeSchema, commit: z.string().optional() });
const sinceSchema = z
  .object({ first: runMarkSchema, lastGood: runMarkSchema.optional() })
  .describe('The first of the runs in a row that had the problem, and the one before them.')
  .meta({ id: 'Since' });
const testMarkSchema = z.object({ key: z.string(), name: z.string(), ...spanFields });
const occurrenceSchema = z.object({ test: testMarkSchema, since: sinceSchema });

const scenarioRunSchema = scenarioHealthSchema.extend({ runKey: z.string().optional(), endTime: timeSchema });

const scenarioEntrySchema = scenarioRunSchema.extend({
  lastTrusted: scenarioRunSchema
    .optional()
    .describe('The verdict that stands, where the newest run is untrusted.'),
  findings: z
    .array(
      z.object({
        figure: z.enum(SCENARIO_CHECK_NAMES),
        since: sinceSchema,
        worstClips: z.array(testMarkSchema),
      }),
    )
    .describe('The figures of the newest trusted run that are outside their healthy range.'),
});

export const findingFields = {
  scenarios: z.array(scenarioEntrySchema),
  judge: z
    .object({ asked: countSchema, unanswered: countSchema, ...occurrenceSchema.partial().shape })
    .optional()
    .describe('How the judge did when it was last asked.'),
  promotedFailures: z
    .array(occurrenceSchema.extend({ failureStreak: countSchema }))
    .describe('Cases promoted into the regression suite that are failing.'),
  siteErrorRises: z
    .array(occurrenceSchema.extend({ event: z.enum(SITE_ERRORS), level: z.number(), before: z.number() }))
    .describe('Site errors for each passed test, where they have risen and not come back.'),
};

export type ScenarioEntry = z.infer<typeof scenarioEntrySchema>;

function sinceOf({ first, lastGood }: Occurrence['since']): z.infer<typeof sinceSchema> {
  const markOf = ({ key, startTime, commit }: RunRecord): z.infer<typeof runMarkSchema> => ({
    runKey: key,
    startTime,
    commit: commit ?? undefined,
  });
  return { first: markOf(first), lastGood: lastGood && markOf(lastGood) };
}

function testMarkOf(
  context: ServerContext,
  test: TestRecord,
  span: Occurrence['span'] = test,
): z.infer<typeof testMarkSchema> {
  return { key: test.key, name: test.description.name, ...spanFieldsOf(context, span) };
}

function scenarioEntryOf(context: ServerContext, { newest, verdict }: ScenarioReport): ScenarioEntry | [] {
  const runOf = ({ group: { scenario }, runId, endTime }: StoredGroup): ScenarioEntry['lastTrusted'] =>
    scenario && { ...judgeScenario(scenario), runKey: context.ledger.runs.find(runId)?.key, endTime };
  const entry = runOf(newest);
  if (!entry) return [];
  return {
    ...entry,
    lastTrusted: verdict && verdict.stored.id !== newest.id ? runOf(verdict.stored) : undefined,
    findings: (verdict?.findings ?? []).flatMap(({ check, since, worstClips }) =>
      since
        ? {
            figure: check,
            since: sinceOf(since),
            worstClips: worstClips.map((clip) => testMarkOf(context, clip)),
          }
        : [],
    ),
  };
}

export function findingFieldsOf(
  context: ServerContext,
  { scenarios, symptoms }: ScopeReport,
): z.infer<z.ZodObject<typeof findingFields>> {
  const { judge, promotedFailures, siteErrors } = symptoms;
  const occurrenceOf = ({ test, span, since }: Occurrence): z.infer<typeof occurrenceSchema> => ({
    test: testMarkOf(context, test, span),
    since: sinceOf(since),
  });
  return {
    scenarios: scenarios
      .flatMap((each) => scenarioEntryOf(context, each))
      .sort((a, b) => a.name.localeCompare(b.name)),
    judge: judge && {
      asked: judge.asked,
      unanswered: judge.unanswered,
      ...(judge.occurrence && occurrenceOf(judge.occurrence)),
    },
    promotedFailures: promotedFailures.map((each) => ({ ...occurrenceOf(each), failureStreak: each.streak })),
    siteErrorRises: siteErrors.map((each) => ({
      ...occurrenceOf(each),
      event: each.event,
      level: each.level,
      before: each.before,
    })),
  };
}
