import * as z from 'zod';
import {
  type AlertFinding,
  byFindings,
  findingsOf,
  ratiosOf,
  SEVERITIES,
  type ScopeReport,
  type TestReport,
  type TestState,
  WINDOWS,
} from '../../history/index.js';
import { countSchema, isFailure, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { lastExecutionsOf, lastExecutionsSchema } from './cases.js';
import { variantFields, variantFieldsOf } from './executions.js';
import { pageFields, ratioSchema, scopeFields, scopeFieldsOf, spanFields, spanFieldsOf } from './fields.js';
import {
  matchesScope,
  ratioFields,
  ratioFieldsOf,
  runEntryOf,
  runEntrySchema,
  type ScopeQuery,
} from './runs.js';
import { declineFields, declineFieldsOf } from './suite-declines.js';
import { explanationFields, explanationFieldsOf } from './suite-explanations.js';
import { findingFields, findingFieldsOf } from './suite-findings.js';
import { benchmarkScoreOf, benchmarkScoreSchema } from './scores.js';

const TESTS_LISTED = 10;

const windowSchema = z.object({ runs: countSchema, ...ratioFields });

const trendPointSchema = z.object({
  runKey: z.string(),
  startTime: timeSchema,
  partial: z
    .boolean()
    .describe('It stopped early or ran under half the usual tests, and so is in no window.'),
  ...ratioFields,
});

const notableTestSchema = z.object({
  id: z.string(),
  name: z.string(),
  ...variantFields,
  passRatio: ratioSchema.optional(),
  failureStreak: countSchema.optional().describe('Failures since it last passed.'),
  ...spanFields,
  executions: lastExecutionsSchema,
});

const notableTestsSchema = z
  .object({
    total: countSchema,
    tests: z.array(notableTestSchema).describe(`At most ${TESTS_LISTED}.`),
  })
  .meta({ id: 'NotableTests' });

const findingSchema = z
  .object({
    alert: z.string().describe('The name of the alert that fires for it at the default thresholds.'),
    severity: z.enum(SEVERITIES),
    message: z.string(),
    scenario: z.string().optional(),
    testKey: z.string().optional().describe('An execution or a clip to start with.'),
    runKey: z.string().optional(),
  })
  .meta({ id: 'Finding' });

const suiteSchema = z
  .object({
    ...scopeFields,
    findings: z.array(findingSchema).describe('The worst first. Only the default branch has any.'),
    lastRun: runEntrySchema.optional().describe('The newest closed run.'),
    windows: z.partialRecord(z.enum(WINDOWS), windowSchema).describe('As on /metrics.'),
    trend: z.array(trendPointSchema).describe('Its last 30 closed runs, oldest first.'),
    scores: z
      .array(benchmarkScoreSchema)
      .describe('Each configuration on each benchmark, the last run first.'),
    newlyBroken: notableTestsSchema,
    flaky: notableTestsSchema,
    failing: notableTestsSchema.describe('Failing for longer than the newly broken.'),
    ...explanationFields,
    ...findingFields,
    ...declineFields,
  })
  .meta({ id: 'Suite' });

export const suiteListSchema = z
  .object({ ...pageFields, suites: z.array(suiteSchema) })
  .meta({ id: 'SuiteList' });

export type Suite = z.infer<typeof suiteSchema>;
export type SuiteList = z.infer<typeof suiteListSchema>;
export type NotableTests = z.infer<typeof notableTestsSchema>;

function notableTestOf(
  context: ServerContext,
  { newest, passRatio, streak }: TestReport,
): NotableTests['tests'][number] {
  const { id, name } = newest.description;
  return {
    id,
    name,
    ...variantFieldsOf(newest),
    passRatio,
    failureStreak: streak,
    ...spanFieldsOf(context, newest),
    executions: lastExecutionsOf(context, newest),
  };
}

interface ReportWithFindings {
  report: ScopeReport;
  findings: AlertFinding[];
}

function suiteOf(context: ServerContext, { report, findings }: ReportWithFindings): Suite {
  const { scope, runs, windows, tests } = report;
  const testsIn = (state: TestState): NotableTests => ({
    total: tests.inState[state],
    tests: tests.worstInState[state].slice(0, TESTS_LISTED).map((test) => notableTestOf(context, test)),
  });
  return {
    ...scopeFieldsOf(scope.labels),
    findings,
    lastRun: runs[0] && runEntryOf(context, runs[0].record),
    windows: Object.fromEntries(
      Object.entries(windows).map(([window, figures]) => [
        window,
        { runs: figures.runs, ...ratioFieldsOf(figures) },
      ]),
    ),
    trend: runs.toReversed().map(({ record, summary, isPartial }) => ({
      runKey: record.key,
      startTime: record.startTime,
      partial: isPartial,
      ...ratioFieldsOf(ratiosOf(summary)),
    })),
    scores: report.benchmarks.map(benchmarkScoreOf),
    newlyBroken: testsIn('newly_broken'),
    flaky: testsIn('flaky'),
    failing: testsIn('failing'),
    ...explanationFieldsOf(context, report),
    ...findingFieldsOf(context, report),
    ...declineFieldsOf(context, report),
  };
}

/** Among suites with equal findings, a failed last run comes first. */
function sortKeyOf({ scope: { labels }, runs: [last] }: ScopeReport): string {
  const hasFailed = isFailure(last?.record.outcome ?? 'passed');
  return [labels.ref_kind, hasFailed ? 0 : 1, labels.suite, JSON.stringify(labels)].join(' ');
}

/** The label sets that have runs and are not idle: the worst findings first, and other branches last. */
export function listSuites(context: ServerContext, query: ScopeQuery): SuiteList {
  const { limit, offset } = query;
  const matching = context.reports
    .all()
    .filter(({ scope }) => matchesScope(scope, query) && context.ledger.runs.newestIn(scope.id))
    .map((report) => ({ report, findings: findingsOf(report, context.now()) }))
    .sort(
      (a, b) => byFindings(a.findings, b.findings) || sortKeyOf(a.report).localeCompare(sortKeyOf(b.report)),
    );
  const suites = matching.slice(offset, offset + limit).map((each) => suiteOf(context, each));
  return { total: matching.length, limit, offset, suites };
}
