import * as z from 'zod';
import { gateRulesSchema } from '../history/gate/rules.js';
import { messageOf } from '../model/index.js';
import { metricsPushSchema } from './metrics-push.js';
import { ownersSchema } from './owners/schema.js';
import { quarantineSchema } from './quarantine.js';
import { serverSchema } from './server.js';
import { tracesSchema } from './traces.js';
import { duration, size, text } from './values.js';
import { watchSchema } from './watch.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export const LOG_FORMATS = ['auto', 'json', 'pretty'] as const;

const runCount = z.int().min(1).max(1000);
const dollars = z.number().min(0);

const metricsSchema = z.strictObject({
  windows: z
    .strictObject({
      recent: runCount.default(3).describe('The newest runs.'),
      baseline: runCount.default(30).describe('The runs before the recent ones.'),
      test: runCount.default(20).describe("A test's own last executions, for its pass ratio and flakiness."),
    })
    .prefault({}),
  label_value_limit: z
    .int()
    .min(1)
    .default(50)
    .describe('Values that one label may take in a suite before the rest fold into __other__.'),
  test_series_limit: z
    .int()
    .min(0)
    .default(200)
    .describe('Tests of a suite that get series of their own. The worst are kept.'),
  label_set_limit: z
    .int()
    .min(1)
    .default(500)
    .describe('Combinations of suite, format and your labels before the rest fold into suite="__other__".'),
  idle_after: duration
    .prefault('30d')
    .describe('A set of labels with nothing recorded for this long leaves the page.'),
  otlp: metricsPushSchema
    .optional()
    .describe('Also pushes the metrics over OTLP, for a host that cannot be scraped.'),
});

const priceSchema = z
  .strictObject({
    input: dollars,
    output: dollars,
    cached_input: dollars.optional(),
    cache_write: dollars.optional(),
  })
  .transform(({ input, output, cached_input, cache_write }) => ({
    input,
    output,
    cachedInput: cached_input,
    cacheWrite: cache_write,
  }));

const pattern = text.transform((source, context) => {
  try {
    return source.startsWith('(?i)') ? new RegExp(source.slice(4), 'gi') : new RegExp(source, 'g');
  } catch (error) {
    // The engine's message begins with the pattern, which may be the secret itself.
    const cause = messageOf(error).replace(/^.*: /s, '');
    context.issues.push({ code: 'custom', input: source, message: `not a regular expression (${cause})` });
    return z.NEVER;
  }
});

const redactionSchema = z.strictObject({
  patterns: z
    .array(pattern)
    .default([])
    .describe('Regular expressions to remove from all text. Begin with (?i) to ignore case.'),
  keep_typed_text: z.boolean().default(false),
  keep_tool_content: z
    .boolean()
    .default(false)
    .describe("Tool arguments and results, and a conversation's messages."),
  keep_output: z.boolean().default(false).describe('Captured stdout.'),
});

export const configSchema = z.strictObject({
  watch: z.array(watchSchema).default([]).describe('The folders where results land.'),
  server: serverSchema.prefault({}),
  state_dir: text
    .optional()
    .describe(
      'Where the ledger is kept, relative to this file. By default .testrun-exporter in the working folder.',
    ),
  retention: duration
    .prefault('30d')
    .describe('How long steps and actions are kept after recording. Each test keeps its last pass in full.'),
  history_retention: duration
    .optional()
    .describe(
      'How long runs are kept after they ran. By default for good. Totals stay, and nothing counts again.',
    ),
  settle_time: duration
    .prefault('5s')
    .describe('How long a file must stay unchanged before it is called broken, or its run may time out.'),
  traces: tracesSchema.prefault({}),
  metrics: metricsSchema.prefault({}),
  prices: z
    .record(z.string(), priceSchema)
    .default({})
    .describe('US dollars for a million tokens, by model. "default" serves any other.'),
  owners: ownersSchema.prefault({}).describe('Who answers for the tests that name nobody themselves.'),
  quarantine: z
    .array(quarantineSchema)
    .default([])
    .describe('Tests that are counted, but neither alert nor block, until a date.'),
  gate: gateRulesSchema.default({}).describe('What makes the gate command block a job.'),
  redaction: redactionSchema.prefault({}),
  limits: z
    .strictObject({
      file_size: size
        .prefault('128MiB')
        .describe('The largest result file, or unpacked archive, that is read.'),
    })
    .prefault({}),
  log: z
    .strictObject({
      level: z.enum(LOG_LEVELS).default('info'),
      format: z
        .enum(LOG_FORMATS)
        .default('auto')
        .describe('auto is pretty on a terminal, and JSON elsewhere.'),
    })
    .prefault({}),
});

export type Config = z.output<typeof configSchema>;

export function configJsonSchema(): object {
  return {
    title: 'testrun-exporter configuration',
    ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }),
  };
}
