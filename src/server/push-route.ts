import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { isStorageError } from '../ledger/index.js';
import { type PushAnswer, traceLinkOf, UnreadableError } from '../model/index.js';
import { GATE_SCHEMA, PUSH_SCHEMA } from './api/push-schemas.js';
import { BEARER_CHALLENGE, hasToken } from './auth.js';
import type { ServerContext } from './context.js';
import { judgePushed } from './gate-route.js';
import { PushBodies, Refusal } from './push-body.js';

const RETRY_AFTER_SECONDS = '5';

function authorise({ headers }: FastifyRequest, token: string | undefined): void {
  if (token === undefined)
    throw new Refusal(403, 'Pushing is off. To turn it on, start the exporter with TESTRUN_PUSH_TOKEN set.');
  if (!hasToken(headers.authorization, token))
    throw new Refusal(401, 'The push token is missing or wrong.', { 'www-authenticate': BEARER_CHALLENGE });
}

/** Lets the rest of a refused body through unkept: closing on a client that is still sending would cost it the answer. */
async function discardBody(request: IncomingMessage): Promise<void> {
  request.resume();
  const closesAfterAnswer = /close/i.test(request.headers.connection ?? '') || request.httpVersion === '1.0';
  if (closesAfterAnswer) await finished(request).catch(() => undefined);
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof UnreadableError)
    return new Refusal(error.reason === 'too_large' ? 413 : 400, `Nothing was stored: ${error.message}.`);
  if (!isStorageError(error)) throw error;
  return new Refusal(503, "Nothing was stored: the exporter's state cannot be written just now.", {
    'retry-after': RETRY_AFTER_SECONDS,
  });
}

async function accept(body: Buffer, query: URLSearchParams, context: ServerContext): Promise<PushAnswer> {
  const { receipts, warnings } = await context.storePush(body, query);
  return {
    runs: receipts.map(({ run, suite, added, known, revised, isLate, folded }) => ({
      suite,
      runId: run?.header.runId,
      outcome: run?.outcome ?? undefined,
      closed: run?.closedAt !== null,
      late: isLate,
      folded: folded.length > 0 ? folded : undefined,
      traceId: run?.trace.traceId,
      traceLink: run && traceLinkOf(context.traceLink, run.trace),
      tests: { added, known, revised },
    })),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/** All that the push token opens. Each takes a `testrun` document, and a push is answered only once all of it is stored. */
const ROUTES = [
  { url: '/api/v1/runs', schema: PUSH_SCHEMA, respond: accept },
  { url: '/api/v1/gate', schema: GATE_SCHEMA, respond: judgePushed },
];

export function registerPushRoutes(app: FastifyInstance, context: ServerContext): void {
  const bodies = new PushBodies(context.options.push.bodyLimitBytes);
  app.register((scope, _options, done) => {
    // The handler reads the body, after the token is checked and whatever type curl has called it.
    scope.addContentTypeParser('*', (_request, _payload, parsed) => parsed(null));
    scope
      .setValidatorCompiler(() => () => true)
      .setSerializerCompiler(() => (answer) => JSON.stringify(answer));
    for (const { url, schema, respond } of ROUTES) {
      scope.post(url, { schema, config: { hasOwnAuth: true } }, async (request, reply) => {
        try {
          authorise(request, context.options.push.token);
          const query = new URLSearchParams(/\?(.*)/s.exec(request.url)?.[1]);
          return await bodies.read<object>(request.raw, (body) => respond(body, query, context));
        } catch (error) {
          const { status, message, headers } = refusalOf(error);
          context.log.debug({ status, client: request.ip }, `Refused a push. ${message}`);
          if (status === 413 || status === 503) await discardBody(request.raw);
          return reply.code(status).headers(headers).send({ error: message });
        }
      });
    }
    done();
  });
}
