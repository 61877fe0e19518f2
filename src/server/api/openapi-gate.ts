import type { z } from 'zod';
import { gateAnswerSchema, gateRequestSchema } from '../../history/gate/index.js';
import { describePush } from './openapi-push.js';

/** The route takes what a push takes, and refuses what a push refuses. */
export function describeGate(content: (description: string, schema: z.ZodType) => object): object {
  const push = describePush(content) as { responses: object };
  return {
    ...push,
    operationId: 'gateRuns',
    summary: 'Judges results against the default branch, and stores nothing',
    requestBody: {
      required: true,
      ...content(
        'A document in the testrun format, as for a push, which may also have these fields.',
        gateRequestSchema,
      ),
    },
    responses: { ...push.responses, 200: content('The verdict, whether pass or block', gateAnswerSchema) },
  };
}
