import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { CONTENT_TYPES, negotiate } from '../metrics/index.js';
import type { ServerContext } from './context.js';
import { healthSamples } from './health.js';

/** What Prometheus and an orchestrator's probes ask for. */
export function registerScrapeRoutes(app: FastifyInstance, context: ServerContext): void {
  app.get('/metrics', async (request, reply) => {
    const timings = await context.timings.text();
    const dialect = negotiate(request.headers.accept);
    const pieces = context.page.render(dialect, healthSamples(context), timings);
    // Streamed, since joining them would copy megabytes for every scrape.
    return reply
      .type(CONTENT_TYPES[dialect])
      .headers({ vary: 'accept', 'content-length': pieces.reduce((sum, { length }) => sum + length, 0) })
      .send(Readable.from(pieces));
  });

  app.get('/healthz', () => 'ok\n');

  app.get('/readyz', (_request, reply) =>
    context.pipeline.status().isReady
      ? 'ready\n'
      : reply.code(503).send('recording the files found at start\n'),
  );
}
