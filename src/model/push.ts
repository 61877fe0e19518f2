import { z } from 'zod';
import { countSchema, outcomeSchema } from './fields.js';

export const pushReceiptSchema = z.object({
  suite: z.string(),
  runId: z.string().optional(),
  outcome: outcomeSchema.optional().describe('Absent while the run is open.'),
  closed: z.boolean(),
  late: z.boolean().describe('The results joined a run that had already closed.'),
  traceId: z.string().optional(),
  traceLink: z.string().optional(),
  tests: z.object({ added: countSchema, known: countSchema, revised: countSchema }),
});

/** The answer to a push, with an entry for each run of the document. */
export const pushAnswerSchema = z.object({ runs: z.array(pushReceiptSchema) }).meta({ id: 'PushAnswer' });

export type PushReceipt = z.infer<typeof pushReceiptSchema>;
export type PushAnswer = z.infer<typeof pushAnswerSchema>;
