import type { z } from 'zod';
import { pushAnswerSchema } from '../../model/index.js';
import { failureSchema } from './failure.js';

const REFUSALS = {
  400: 'The document, its suite or a label is wrong. Nothing was stored',
  401: 'The push token is missing or wrong',
  403: 'Pushing is off, since no push token is set',
  413: 'The body is over server.push.body_limit, or a run is over a limit',
  415: 'The body is neither plain nor gzipped',
  503: 'The exporter is busy, or its state cannot be written. Try again after Retry-After',
};

/** `content` describes an answer with a JSON body. */
export function describePush(content: (description: string, schema: z.ZodType) => object): object {
  const refusals = Object.entries(REFUSALS).map(
    ([status, why]) => [status, content(why, failureSchema)] as const,
  );
  return {
    operationId: 'pushRuns',
    summary: 'Stores results. Sending them again counts nothing twice',
    security: [{ pushToken: [] }],
    parameters: [
      {
        name: 'suite',
        in: 'query',
        description: "Takes the place of the document's suite. One of the two is needed.",
        schema: { type: 'string' },
      },
      {
        name: 'label',
        in: 'query',
        description: 'name=value, once for each label.',
        schema: { type: 'array', items: { type: 'string' } },
      },
    ],
    requestBody: {
      required: true,
      description:
        'A document in the testrun format, which config/testrun.schema.json defines. It may be gzipped.',
      content: {
        'application/json': {
          schema: {
            type: 'object',
            required: ['testrun'],
            properties: {
              testrun: { type: 'integer', description: 'The version of the format.' },
              suite: { type: 'string' },
              labels: { type: 'object', additionalProperties: { type: 'string' } },
            },
            additionalProperties: true,
          },
        },
      },
    },
    responses: { 200: content('All of it is stored', pushAnswerSchema), ...Object.fromEntries(refusals) },
  };
}
