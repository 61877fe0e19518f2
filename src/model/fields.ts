import * as z from 'zod';
import { OUTCOMES } from './outcome.js';
import { formatTime, isPlausibleTime, MAX_DURATION_MS, parseTime } from './time.js';

/** RFC 3339 text in JSON, epoch milliseconds in memory. */
export const timeSchema = z
  .codec(z.string(), z.number(), {
    decode: (text, context) => {
      const time = parseTime(text);
      if (time !== undefined && isPlausibleTime(time)) return time;
      context.issues.push({
        code: 'custom',
        input: text,
        message: 'expected an RFC 3339 time with an offset, such as 2026-11-02T02:00:00Z',
      });
      return z.NEVER;
    },
    encode: formatTime,
  })
  .describe('RFC 3339, with an offset.');

export const durationSchema = z.number().min(0).max(MAX_DURATION_MS);
export const countSchema = z.int().min(0);
export const outcomeSchema = z.enum(OUTCOMES);

const attributesSchema = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
  .describe('Span attributes, exported under the names given.');

const linkSchema = z.object({
  traceId: z.string().regex(/^(?!0{32})[\da-f]{32}$/, 'expected 32 lower-case hex digits, not all 0'),
  spanId: z.string().regex(/^(?!0{16})[\da-f]{16}$/, 'expected 16 lower-case hex digits, not all 0'),
  relation: z
    .string()
    .regex(/^[a-z][a-z\d_]{0,31}$/, 'expected a short code in snake_case')
    .optional()
    .describe('What that span is to this one. By default application.'),
  attributes: attributesSchema.optional(),
});

const linksSchema = z
  .array(linkSchema)
  .describe('Spans of other traces, such as that of a request in the application.');

const eventSchema = z.object({
  name: z
    .string()
    .describe('Such as dialog, tab, look, script_error, server_error or loop_stop. Counted by name.'),
  kind: z.string().optional().describe('A short code that tells events of one name apart. Counted too.'),
  time: timeSchema.optional(),
  message: z.string().optional(),
  typedText: z.string().optional().describe('Text entered in answer. Redacted by default.'),
  attributes: attributesSchema.optional(),
  links: linksSchema.optional(),
});

const artifactSchema = z.object({
  kind: z.string().describe('Such as video, log, screenshot, report or trace.'),
  url: z.string().optional(),
  path: z.string().optional().describe('A file, relative to the result file. Used where there is no url.'),
  offsetMs: durationSchema.optional().describe('The moment of interest in a video.'),
});

export const usageSchema = z.object({
  model: z.string().optional(),
  provider: z.string().optional(),
  inputTokens: countSchema.optional().describe('All input tokens, cached ones included.'),
  cachedInputTokens: countSchema.optional().describe("Read from the provider's prompt cache."),
  cacheWriteTokens: countSchema.optional().describe("Written to the provider's prompt cache."),
  outputTokens: countSchema.optional().describe('All output tokens, reasoning included.'),
  reasoningTokens: countSchema.optional(),
  costUsd: z.number().min(0).optional().describe('What was spent. Takes the place of configured prices.'),
});

/** What every level of the tree has. */
export const nodeFields = {
  startTime: timeSchema.optional(),
  durationMs: durationSchema.optional(),
  timeEstimated: z.boolean().optional().describe('The start time is a guess, not a measurement.'),
  explanation: z.string().optional(),
  attributes: attributesSchema.optional(),
  events: z.array(eventSchema).optional(),
  artifacts: z.array(artifactSchema).optional(),
  links: linksSchema.optional(),
};

export type Attributes = z.infer<typeof attributesSchema>;
export type ResultEvent = z.infer<typeof eventSchema>;
export type ResultLink = z.infer<typeof linkSchema>;
export type Artifact = z.infer<typeof artifactSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type ResultNode = z.infer<z.ZodObject<typeof nodeFields>>;
