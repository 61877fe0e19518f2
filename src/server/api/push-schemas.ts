// These schemas only describe. The handlers check the token before they read the body, and then check it themselves.
import type { FastifySchema } from 'fastify';
import * as z from 'zod';
import { gateAnswerSchema, gateRequestSchema } from '../../history/gate/index.js';
import { pushAnswerSchema } from '../../model/index.js';
import { failureResponses, jsonResponse } from './responses.js';

const REFUSALS = failureResponses({
  400: 'The document, its suite or a label is wrong. Nothing was stored',
  401: 'The push token is missing or wrong',
  403: 'Pushing is off, since no push token is set',
  413: 'The body is over server.push.body_limit, or a run is over a limit',
  415: 'The body is neither plain nor gzipped',
  503: 'The exporter is busy, or its state cannot be written. Try again after Retry-After',
});

export const PUSH_SCHEMA: FastifySchema = {
  operationId: 'pushRuns',
  summary: 'Stores results. Sending them again counts nothing twice',
  security: [{ pushToken: [] }],
  querystring: z.object({
    suite: z
      .string()
      .optional()
      .describe("Takes the place of the document's suite. One of the two is needed."),
    label: z.array(z.string()).optional().describe('name=value, once for each label.'),
  }),
  body: z
    .looseObject({
      testrun: z.int().describe('The version of the format.'),
      suite: z.string().optional(),
      labels: z.record(z.string(), z.string()).optional(),
    })
    .describe(
      'A document in the testrun format, which config/testrun.schema.json defines. It may be gzipped.',
    ),
  response: { 200: jsonResponse('All of it is stored', pushAnswerSchema), ...REFUSALS },
};

export const GATE_SCHEMA: FastifySchema = {
  ...PUSH_SCHEMA,
  operationId: 'gateRuns',
  summary: 'Judges results against the default branch, and stores nothing',
  body: gateRequestSchema.describe(
    'A document in the testrun format, as for a push, which may also have these fields.',
  ),
  response: { 200: jsonResponse('The verdict, whether pass or block', gateAnswerSchema), ...REFUSALS },
};
