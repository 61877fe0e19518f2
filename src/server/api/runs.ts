import * as z from 'zod';
import { type Ratios, ratiosOf, summariseRun } from '../../history/index.js';
import { awaitedBy } from '../../ingest/index.js';
import type { RunRecord, RunSummary, Scope } from '../../ledger/index.js';
import { findRuns } from '../../ledger/queries.js';
import {
  countSchema,
  FORMAT_NAMES,
  OUTCOMES,
  outcomeSchema,
  runAtOnce,
  runSchema,
  timeSchema,
} from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { RequestError } from './failure.js';
import { pageFields, ratioSchema, scopeFields, scopeFieldsOf, spanFields, spanFieldsOf } from './fields.js';
import { choiceParameter, dateParameter, pageParameters, textParameter } from './query.js';

const DAY_MS = 86_400_000;
const RUN_STATES = ['open', 'closed'] as const;

export const ratioFields = {
  passRatio: ratioSchema
    .optional()
    .describe('Passed tests over those that are not skipped, blocked or untrusted.'),
  cacheHitRatio: ratioSchema.optional().describe('As testrun_cache_hit_ratio.'),
  cacheReplayRatio: ratioSchema.optional().describe('As testrun_cache_replay_ratio.'),
};

export type RatioFields = z.infer<z.ZodObject<typeof ratioFields>>;

export const runEntrySchema = z
  .object({
    key: z.string().describe('Names the run in this API.'),
    ...scopeFields,
    ...runSchema.pick({ id: true, name: true, runId: true, ci: true, timeEstimated: true }).shape,
    state: z.enum(RUN_STATES).describe('An open run is not yet in the run counters or the trends.'),
    outcome: outcomeSchema.optional().describe('Absent while the run is open.'),
    cutShort: z.string().optional().describe('Why the run is taken to have ended early.'),
    startTime: timeSchema,
    durationMs: z.number().optional().describe('Absent while it is open, or where no report gives a time.'),
    closeTime: timeSchema.optional().describe('When the exporter closed it.'),
    timeoutTime: timeSchema.optional().describe('When an open run closes if nothing more arrives.'),
    waitsFor: z.string().optional().describe('What keeps an open run open, in words.'),
    testCounts: z.record(outcomeSchema, countSchema).describe('By outcome; so far, for an open run.'),
    flakyCount: countSchema.describe('Tests that passed only after a retry.'),
    untrustedCount: countSchema
      .optional()
      .describe('Graded clips of untrusted scenarios, which are in no ratio.'),
    ...ratioFields,
    inputTokens: z.number().optional(),
    outputTokens: z.number().optional(),
    costUsd: z.number().optional(),
    ...spanFields,
  })
  .meta({ id: 'RunEntry' });

export const runListSchema = z
  .object({ ...pageFields, runs: z.array(runEntrySchema) })
  .meta({ id: 'RunList' });

export const scopeQuerySchema = z.object({
  suite: textParameter.describe("A suite's whole name."),
  format: choiceParameter(FORMAT_NAMES),
  refKind: choiceParameter(['default', 'other']),
  ...pageParameters,
});

export const runQuerySchema = scopeQuerySchema.extend({
  outcome: choiceParameter(OUTCOMES),
  state: choiceParameter(RUN_STATES),
  since: dateParameter.describe('The first day on which a run may have started, in UTC.'),
  until: dateParameter.describe('The last such day.'),
  q: textParameter.describe(
    'Words of a suite, name, id, branch, commit, pipeline, trace id, date, group or error.',
  ),
});

export type RunEntry = z.infer<typeof runEntrySchema>;
export type RunList = z.infer<typeof runListSchema>;
export type ScopeQuery = z.infer<typeof scopeQuerySchema>;
export type RunQuery = z.infer<typeof runQuerySchema>;

export function ratioFieldsOf({ passRatio, cacheRatios }: Ratios): RatioFields {
  return { passRatio, cacheHitRatio: cacheRatios.hit, cacheReplayRatio: cacheRatios.replay };
}

export function runEntryOf(context: ServerContext, run: RunRecord): RunEntry {
  const { id, name, runId, ci, timeEstimated } = run.header;
  const summary: RunSummary = run.summary ?? runAtOnce(summariseRun(context.ledger, run.id));
  const { cutShort, durationMs, inputTokens, outputTokens, costUsd } = summary;
  return {
    key: run.key,
    ...scopeFieldsOf(context.ledger.totals.scope(run.scopeId).labels),
    ...{ id, name, runId, ci, timeEstimated, cutShort, durationMs, inputTokens, outputTokens, costUsd },
    state: run.closedAt === null ? 'open' : 'closed',
    outcome: run.outcome ?? undefined,
    startTime: run.startTime,
    closeTime: run.closedAt ?? undefined,
    timeoutTime: run.closedAt === null ? run.closesAfter : undefined,
    waitsFor: run.closedAt === null ? awaitedBy(context.ledger, run) : undefined,
    testCounts: summary.tests,
    flakyCount: summary.flaky,
    untrustedCount: summary.untrusted && Object.values(summary.untrusted).reduce((sum, count) => sum + count),
    ...ratioFieldsOf(ratiosOf(summary)),
    ...spanFieldsOf(context, run.trace),
  };
}

export function matchesScope({ labels }: Scope, { suite, format, refKind }: ScopeQuery): boolean {
  return (
    (suite ?? labels.suite) === labels.suite &&
    (format ?? labels.format) === labels.format &&
    (refKind ?? labels.ref_kind) === labels.ref_kind
  );
}

export function listRuns(context: ServerContext, query: RunQuery): RunList {
  const { limit, offset, outcome, state, since, until, q } = query;
  const scopes = [...context.ledger.totals.scopes()];
  const matching = scopes.filter((scope) => matchesScope(scope, query));
  const filter = {
    scopeIds: matching.length < scopes.length ? matching.map(({ id }) => id) : undefined,
    outcome,
    isOpen: state && state === 'open',
    startsFrom: since === undefined ? undefined : Date.parse(since),
    startsBefore: until === undefined ? undefined : Date.parse(until) + DAY_MS,
    text: q,
  };
  const { items, total } = findRuns(context.ledger, filter, query);
  return { total, limit, offset, runs: items.map((run) => runEntryOf(context, run)) };
}

export function runRecordOf({ ledger }: ServerContext, key: string): RunRecord {
  const run = ledger.runs.byKey(key);
  if (!run) throw new RequestError(404, 'No run has this key.');
  return run;
}
