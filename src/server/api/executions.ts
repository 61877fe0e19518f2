/** Executions and runs as other answers refer to them. */
import * as z from 'zod';
import type { Execution, Origin } from '../../history/index.js';
import type { RunRecord, TestRecord } from '../../ledger/index.js';
import { outcomeSchema, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { spanFields, spanFieldsOf } from './fields.js';

export const causeFields = {
  id: z.string().describe('The same in every run, and the span attribute testrun.failure.cause.'),
  message: z.string(),
};

/** What tells apart the cases that share an id. */
export const variantFields = {
  platform: z.string().optional(),
  viewport: z.string().optional(),
  model: z.string().optional(),
  configuration: z.string().optional(),
};

export const runReferenceSchema = z
  .object({
    key: z.string(),
    startTime: timeSchema,
    branch: z.string().optional(),
    commit: z.string().optional(),
  })
  .meta({ id: 'RunReference' });

export const executionSchema = runReferenceSchema
  .extend({
    name: z.string(),
    ...variantFields,
    outcome: outcomeSchema,
    runKey: z.string(),
    flaky: z.boolean().describe('It passed only after a retry.'),
    durationMs: z.number().optional(),
    costUsd: z.number().optional(),
    owner: z.string().optional(),
    agentVersion: z.string().optional(),
    cause: z.object(causeFields).optional(),
    ...spanFields,
  })
  .meta({ id: 'Execution' });

export const originFields = {
  lastPass: executionSchema
    .optional()
    .describe('The last pass before the failures. Absent if it never passed.'),
  firstFailure: executionSchema.optional().describe('The first of the failures in a row.'),
  commitsUrl: z.string().optional().describe('The commits between those two, where the repository is known.'),
};

export type OriginFields = z.infer<z.ZodObject<typeof originFields>>;
export type RunReference = z.infer<typeof runReferenceSchema>;
export type ExecutionEntry = z.infer<typeof executionSchema>;

export function variantFieldsOf({ description }: TestRecord): z.infer<z.ZodObject<typeof variantFields>> {
  const { platform, viewport, model, configuration } = description;
  return { platform, viewport, model, configuration };
}

export function runReferenceOf({ key, startTime, branch, commit }: RunRecord): RunReference {
  return { key, startTime, branch: branch ?? undefined, commit: commit ?? undefined };
}

export function executionEntryOf(context: ServerContext, { test, run }: Execution): ExecutionEntry {
  const { key, outcome, startTime, flaky, durationMs, description, figures } = test;
  return {
    ...runReferenceOf(run),
    ...{ key, outcome, startTime, flaky, durationMs },
    name: description.name,
    ...variantFieldsOf(test),
    runKey: run.key,
    costUsd: figures.costUsd,
    owner: description.owner,
    agentVersion: description.agent?.version,
    cause: figures.cause,
    ...spanFieldsOf(context, test),
  };
}

export function originFieldsOf(
  context: ServerContext,
  { lastPass, firstFailure, commitsUrl }: Origin,
): OriginFields {
  return {
    lastPass: lastPass && executionEntryOf(context, lastPass),
    firstFailure: firstFailure && executionEntryOf(context, firstFailure),
    commitsUrl,
  };
}
