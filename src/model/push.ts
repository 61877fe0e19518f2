import * as z from 'zod';
import { countSchema, outcomeSchema } from './fields.js';

export const pushReceiptSchema = z.object({
  suite: z.string(),
  runId: z.string().optional(),
  outcome: outcomeSchema.optional().describe('Absent while the run is open.'),
  closed: z.boolean(),
  late: z.boolean().describe('The results joined a run that had already closed.'),
  folded: z
    .array(z.string())
    .optional()
    .describe(
      'Labels that are at their cap, so that a value was counted under __other__. With suite, all its labels were.',
    ),
  traceId: z.string().optional(),
  traceLink: z.string().optional(),
  tests: z.object({ added: countSchema, known: countSchema, revised: countSchema }),
});

/** The answer to a push, with an entry for each run of the document. */
export const pushAnswerSchema = z
  .object({
    runs: z.array(pushReceiptSchema),
    warnings: z
      .array(z.string())
      .optional()
      .describe('Fields that were wrong, and were left out of their tests.'),
  })
  .meta({ id: 'PushAnswer' });

export type PushReceipt = z.infer<typeof pushReceiptSchema>;
export type PushAnswer = z.infer<typeof pushAnswerSchema>;

/** What it means that a label of a suite's results was folded. */
export function describeFold(suite: string, label: string): string {
  return label === 'suite'
    ? `metrics.label_set_limit is reached, so results of suite "${suite}" with new labels are counted under suite="__other__". Raise the limit, or use fewer label values.`
    : `The label ${label} of suite "${suite}" has reached metrics.label_value_limit, so further values are counted under __other__ until others are idle.`;
}
