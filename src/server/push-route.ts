import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { codeOf, type PushAnswer, traceLinkOf, UnreadableError } from '../model/index.js';
import { BEARER_CHALLENGE, hasToken } from './auth.js';
import type { ServerContext } from './context.js';

const RETRY_AFTER_SECONDS = '5';

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

function tooLarge(limit: number): Refusal {
  return new Refusal(413, `The body is over the limit of ${limit} bytes (server.push.body_limit).`);
}

function authorise({ headers }: FastifyRequest, token: string | undefined): void {
  if (token === undefined)
    throw new Refusal(403, 'Pushing is off. To turn it on, start the exporter with TESTRUN_PUSH_TOKEN set.');
  if (!hasToken(headers.authorization, token))
    throw new Refusal(401, 'The push token is missing or wrong.', { 'www-authenticate': BEARER_CHALLENGE });
}

async function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  if (Number(request.headers['content-length']) > limit) throw tooLarge(limit);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) break;
      chunks.push(chunk);
    }
  } catch {
    throw new Refusal(400, 'The body was cut off.');
  }
  if (size <= limit) return Buffer.concat(chunks);
  // The rest is let through unkept: closing on a client that is still sending would cost it the answer.
  request.resume();
  throw tooLarge(limit);
}

async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'gzip' && encoding !== 'identity')
    throw new Refusal(415, 'The body must be plain or gzipped.', { 'accept-encoding': 'gzip' });
  const bytes = await readBytes(request, limit);
  const looksGzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (encoding !== 'gzip' && !looksGzipped) return bytes;
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: limit });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit);
    throw new Refusal(400, 'The body is not valid gzip.');
  }
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof UnreadableError)
    return new Refusal(error.reason === 'too_large' ? 413 : 400, `Nothing was stored: ${error.message}.`);
  if (!/^SQLITE_(?!CONSTRAINT|TOOBIG|MISMATCH|RANGE)/.test(codeOf(error) ?? '')) throw error;
  return new Refusal(503, "Nothing was stored: the exporter's state cannot be written just now.", {
    'retry-after': RETRY_AFTER_SECONDS,
  });
}

async function accept(request: FastifyRequest, context: ServerContext): Promise<PushAnswer> {
  const { token, bodyLimitBytes } = context.options.push;
  authorise(request, token);
  const body = await readBody(request.raw, bodyLimitBytes);
  const query = new URLSearchParams(/\?(.*)/s.exec(request.url)?.[1]);
  const receipts = await context.storePush(body, query);
  return {
    runs: receipts.map(({ run, suite, added, known, revised, isLate }) => ({
      suite,
      runId: run?.header.runId,
      outcome: run?.outcome ?? undefined,
      closed: run?.closedAt !== null,
      late: isLate,
      traceId: run?.trace.traceId,
      traceLink: run && traceLinkOf(context.traceLink, run.trace),
      tests: { added, known, revised },
    })),
  };
}

/** `POST /api/v1/runs`, which answers only once all of a `testrun` document is stored. */
export function registerPushRoute(app: FastifyInstance, context: ServerContext): void {
  app.register((scope, _options, done) => {
    // The handler reads the body, after the token is checked and whatever type curl has called it.
    scope.addContentTypeParser('*', (_request, _payload, parsed) => parsed(null));
    scope.post('/api/v1/runs', { config: { hasOwnAuth: true } }, async (request, reply) => {
      try {
        return await accept(request, context);
      } catch (error) {
        const { status, message, headers } = refusalOf(error);
        context.log.debug({ status, client: request.ip }, `Refused a push. ${message}`);
        return reply.code(status).headers(headers).send({ error: message });
      }
    });
    done();
  });
}
