import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyInstance, FastifyReply } from 'fastify';
import { RequestError } from './api/failure.js';
import { registerApi } from './api/index.js';
import { registerArtifacts } from './artifacts/index.js';
import { requireCredentials } from './auth.js';
import type { ServerContext } from './context.js';
import { createFastify } from './fastify.js';
import { registerPages, sendFailurePage } from './pages/index.js';
import { registerScrapeRoutes } from './scrape-routes.js';

/** How long a client may take to send its request. */
const REQUEST_TIMEOUT_MS = 120_000;

/** A suite's name stands in an address, and the router's default is 100 characters. */
const MAX_PARAMETER_LENGTH = 4096;

const NEVER_WAIT = ['/metrics', '/healthz', '/readyz'];

/** A reader gets a page, and a script JSON. */
function sendFailure(context: ServerContext, reply: FastifyReply, status: number, message: string): void {
  const { method, url } = reply.request;
  if (['GET', 'HEAD'].includes(method) && !isApiPath(url)) sendFailurePage(context, reply, status, message);
  else reply.code(status).type('application/json').send({ error: message });
}

function isApiPath(url: string): boolean {
  return /^\/(?:api|metrics|healthz|readyz)(?:[/?]|$)/.test(url);
}

function sendError(context: ServerContext, error: FastifyError, reply: FastifyReply): void {
  if (error instanceof RequestError) {
    sendFailure(context, reply, error.statusCode, error.message);
    return;
  }
  // Any other error's message may hold paths, SQL or the request's text, so the client gets only the status.
  const { statusCode = 500 } = error;
  const status = statusCode >= 400 && statusCode < 500 ? statusCode : 500;
  if (status === 500)
    context.log.error({ err: error }, 'A request failed; this is a bug in testrun-exporter');
  sendFailure(context, reply, status, `${STATUS_CODES[status] ?? 'Error'}.`);
}

export function createApp(context: ServerContext): FastifyInstance {
  const { options } = context;
  const app = createFastify({
    forceCloseConnections: true,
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
  // Only the push routes take a body, and they read their own.
  app.removeAllContentTypeParsers();
  if (options.credentials) requireCredentials(app, options.credentials);
  registerScrapeRoutes(app, context);
  // An open transaction may still be taken back, so nothing that it has written is shown.
  app.addHook('preHandler', async ({ method, routeOptions: { url = '' } }) => {
    if (method !== 'POST' && !NEVER_WAIT.includes(url)) await context.ledger.db.whenFree(() => undefined);
  });
  registerPages(app, context);
  registerApi(app, context);
  if (options.servesArtifacts) registerArtifacts(app, context);
  return app;
}
