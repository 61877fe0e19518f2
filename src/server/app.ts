import { STATUS_CODES } from 'node:http';
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from 'fastify';
import { requireCredentials } from './auth.js';
import type { ServerContext } from './context.js';
import { sendFailurePage } from './pages/index.js';
import { registerPushRoute } from './push-route.js';
import { registerReadRoutes } from './read-routes.js';
import { registerScrapeRoutes } from './scrape-routes.js';

/** How long a client may take to send its request. */
const REQUEST_TIMEOUT_MS = 120_000;

/** A suite's name stands in an address, and the router's default is 100 characters. */
const MAX_PARAMETER_LENGTH = 4096;

/** A reader gets a page, and a script JSON. */
function sendFailure(context: ServerContext, reply: FastifyReply, status: number, message: string): void {
  const { method, url } = reply.request;
  if (['GET', 'HEAD'].includes(method) && !isApiPath(url)) sendFailurePage(context, reply, status, message);
  else reply.code(status).type('application/json').send({ error: message });
}

function isApiPath(url: string): boolean {
  return /^\/(?:api|metrics|healthz|readyz)(?:[/?]|$)/.test(url);
}

/** An error's own message may hold paths, SQL or the request's text, so the client gets only the status. */
function sendError(context: ServerContext, error: FastifyError, reply: FastifyReply): void {
  const { statusCode = 500 } = error;
  const status = statusCode >= 400 && statusCode < 500 ? statusCode : 500;
  if (status === 500)
    context.log.error({ err: error }, 'A request failed; this is a bug in testrun-exporter');
  sendFailure(context, reply, status, `${STATUS_CODES[status] ?? 'Error'}.`);
}

/** Takes the place of Fastify's schema compilers, which are slow to load. */
function noCompiler(): never {
  throw new Error('Routes check their input with zod, and have no JSON Schema');
}

export function createApp(context: ServerContext): FastifyInstance {
  const { options } = context;
  const app = Fastify({
    forceCloseConnections: true,
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    routerOptions: { maxParamLength: MAX_PARAMETER_LENGTH },
    requestTimeout: REQUEST_TIMEOUT_MS,
    frameworkErrors: (error, _request, reply) => sendError(context, error, reply),
    ...(options.tls && { https: options.tls }),
  });
  app.setErrorHandler<FastifyError>((error, _request, reply) => sendError(context, error, reply));
  app.setNotFoundHandler(({ method, url }, reply) => {
    const isPage = method === 'GET' && !isApiPath(url);
    sendFailure(
      context,
      reply,
      404,
      isPage
        ? 'There is no such page.'
        : 'There is no such route. /api/v1/openapi.json lists those of the API.',
    );
  });
  // Only the push route takes a body, and it reads its own.
  app.removeAllContentTypeParsers();
  if (options.credentials) requireCredentials(app, options.credentials);
  registerScrapeRoutes(app, context);
  registerPushRoute(app, context);
  registerReadRoutes(app, context);
  return app;
}
