import * as z from 'zod';
import type { ScopeLabels } from '../../ledger/index.js';
import { countSchema, type SpanReference, traceLinkOf } from '../../model/index.js';
import type { ServerContext } from '../context.js';

export const ratioSchema = z.number().min(0).max(1);

export const scopeFields = {
  suite: z.string(),
  format: z.string(),
  refKind: z.string().describe('default, or other for runs off the default branch.'),
  labels: z.record(z.string(), z.string()).describe('The labels that the config or a push added.'),
};

export type ScopeFields = z.infer<z.ZodObject<typeof scopeFields>>;

export function scopeFieldsOf({ suite, format, ref_kind: refKind, ...labels }: ScopeLabels): ScopeFields {
  return { suite, format, refKind, labels };
}

export const spanFields = {
  traceId: z.string(),
  spanId: z.string(),
  traceLink: z.string().optional().describe('The span in your tracing UI, where a trace link is configured.'),
};

export function spanFieldsOf(
  { traceLink }: ServerContext,
  { traceId, spanId }: SpanReference,
): z.infer<z.ZodObject<typeof spanFields>> {
  return { traceId, spanId, traceLink: traceLinkOf(traceLink, { traceId, spanId }) };
}

export const pageFields = {
  total: countSchema.describe('How many match, on all pages.'),
  limit: countSchema,
  offset: countSchema,
};

export type PageFields = z.infer<z.ZodObject<typeof pageFields>>;
