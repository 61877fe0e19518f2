import type { FastifyInstance } from 'fastify';
import type { ServerContext } from '../context.js';
import { registerPushRoutes } from '../push-route.js';
import { API_ROOT, registerReadRoutes } from './routes.js';

export function registerApi(app: FastifyInstance, context: ServerContext): void {
  registerReadRoutes(app, context);
  registerPushRoutes(app, context);
  let document: Promise<object> | undefined;
  app.get(
    `${API_ROOT}/openapi.json`,
    () => (document ??= import('./openapi.js').then(({ openApiDocument }) => openApiDocument(context))),
  );
  app.get(`${API_ROOT}/`, (_request, reply) => reply.redirect('openapi.json'));
  app.get(API_ROOT, (_request, reply) => reply.redirect('v1/openapi.json'));
}
