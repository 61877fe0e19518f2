import * as z from 'zod';
import { judgeScenario, scenarioHealthSchema } from '../../history/index.js';
import { findReports, hasTracePerTest, rootOfRun } from '../../ledger/queries.js';
import { countSchema, groupSchema, runSchema, spanIdOf } from '../../model/index.js';
import { followMoves } from '../artifacts/moves.js';
import type { ServerContext } from '../context.js';
import { spanFields, spanFieldsOf } from './fields.js';
import { runEntryOf, runEntrySchema, runRecordOf } from './runs.js';
import { modelTestSchema } from './tests.js';

const LISTED = 100;

const groupEntrySchema = z.object({
  key: z.string().describe('Names the group in artifact links.'),
  ...spanFields,
  hasLocalFiles: z.boolean(),
  group: groupSchema,
  health: scenarioHealthSchema.optional(),
});

const reportSchema = z.object({
  path: z.string().optional().describe('Absent for a report that was pushed.'),
  shard: z.string().optional(),
  completion: runSchema.shape.completion,
});

export const runDetailSchema = runEntrySchema
  .extend({
    ...runSchema.pick({
      explanation: true,
      stoppedEarly: true,
      benchmark: true,
      attributes: true,
      events: true,
      artifacts: true,
    }).shape,
    endTime: runEntrySchema.shape.startTime.describe('Of its newest result, while the run is open.'),
    expectedShards: countSchema.optional(),
    hasLocalFiles: z.boolean().describe('Its artifact paths are relative to one watched folder.'),
    furtherTraces: z
      .array(z.object(spanFields))
      .describe('The traces that took its later tests once the first was full.'),
    tracePerTest: z.boolean().describe('Its tests have a trace each, which links to that of the run.'),
    reportCount: countSchema,
    reports: z.array(reportSchema).describe(`The first ${LISTED} reports that it was read from.`),
    groups: z
      .array(groupEntrySchema)
      .describe(`Up to ${LISTED} safety scenarios, and groups with an outcome of their own.`),
    pendingTestCount: countSchema,
    pendingTests: z.array(modelTestSchema).describe(`Up to ${LISTED} tests that are still running.`),
  })
  .meta({ id: 'Run' });

export type RunDetail = z.infer<typeof runDetailSchema>;
export type GroupEntry = z.infer<typeof groupEntrySchema>;

export function readRunDetail(context: ServerContext, key: string): RunDetail {
  const { ledger } = context;
  const run = runRecordOf(context, key);
  const { explanation, stoppedEarly, benchmark, attributes, events, artifacts, shard } = run.header;
  const reports = findReports(ledger, run.id, LISTED);
  const pending = ledger.pending.ofRun(run.id);
  const [root, moves] = [rootOfRun(ledger, run.id), ledger.moves.ofRun(run.id)];
  const groups = ledger.groups.notableIn(run.id, LISTED);
  followMoves(root, moves, [run.header]);
  for (const stored of groups) followMoves(stored.root, moves, [stored.group]);
  return {
    ...runEntryOf(context, run),
    ...{ explanation, stoppedEarly, benchmark, attributes, events, artifacts },
    endTime: run.endTime,
    expectedShards: shard?.total,
    hasLocalFiles: root !== undefined,
    furtherTraces: run.trace.continuations.map(({ traceId }) =>
      spanFieldsOf(context, { traceId, spanId: spanIdOf(traceId) }),
    ),
    tracePerTest: hasTracePerTest(ledger, run.id),
    reportCount: reports.total,
    reports: reports.items.map((report) => ({
      path: report.path ?? undefined,
      // For a batch of files the ledger keeps the batch's key here, which names no shard.
      shard: run.header.batch === undefined ? (report.shard ?? undefined) : undefined,
      completion: report.completion,
    })),
    groups: groups.map((stored) => ({
      key: stored.key,
      ...spanFieldsOf(context, stored),
      hasLocalFiles: stored.root !== null,
      group: stored.group,
      health: stored.group.scenario && judgeScenario(stored.group.scenario),
    })),
    pendingTestCount: pending.length,
    pendingTests: pending.slice(0, LISTED).map(({ test }) => test),
  };
}
