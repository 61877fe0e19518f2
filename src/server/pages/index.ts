import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { RequestError } from '../api/failure.js';
import { pageParameters, parseQuery } from '../api/query.js';
import { readRunDetail } from '../api/run-detail.js';
import { listRuns, runEntryOf, runQuerySchema, runRecordOf, scopeQuerySchema } from '../api/runs.js';
import { readStatus } from '../api/status.js';
import { listSuites } from '../api/suites.js';
import { listTests, readTest, testQuerySchema } from '../api/tests.js';
import type { ServerContext } from '../context.js';
import { html } from './html.js';
import { layout, type Page, PAGE_HEADERS } from './layout.js';
import { overviewPage, runsPage } from './list-pages.js';
import type { View } from './parts.js';
import { runPage } from './run-page.js';
import { statusPage } from './status-page.js';
import { testPage } from './test-page.js';

const RECENT_RUNS = 10;
const offsetQuerySchema = z.object({ offset: pageParameters.offset });

type Render = (context: ServerContext, view: View, key: string) => Page | Promise<Page>;

/** Each page is drawn from what the API's routes answer. */
const PAGES: Record<string, Render> = {
  '/': (context, view) => {
    const query = parseQuery(scopeQuerySchema, view.query);
    const suites = listSuites(context, query);
    const recent = listRuns(context, { ...query, limit: RECENT_RUNS, offset: 0 });
    return overviewPage(view, suites, recent, readStatus(context));
  },
  '/runs': (context, view) => {
    const scopes = context.ledger.totals.scopes().filter(({ id }) => context.ledger.runs.newestIn(id));
    const known = {
      suites: scopes.map(({ labels }) => labels.suite).sort(),
      formats: scopes.map(({ labels }) => labels.format).sort(),
    };
    return runsPage(view, listRuns(context, parseQuery(runQuerySchema, view.query)), known);
  },
  '/runs/:key': (context, view, key) =>
    runPage(
      view,
      readRunDetail(context, key),
      listTests(context, key, parseQuery(testQuerySchema, view.query)),
    ),
  '/tests/:key': (context, view, key) => {
    const entry = readTest(context, key);
    const run = runEntryOf(context, runRecordOf(context, entry.runKey));
    return testPage(view, entry, run, parseQuery(offsetQuerySchema, view.query).offset);
  },
  '/status': (context, view) => statusPage(view, readStatus(context)),
};

function failurePage({ root }: View, { statusCode, message }: RequestError): Page {
  const title = statusCode === 404 ? 'Not found' : 'This address is wrong';
  const body = html`<h1>${title}</h1>
    <p>${message}</p>
    <p><a href="${root}runs">See all runs</a></p>`;
  return { title, body };
}

export function registerPages(app: FastifyInstance, context: ServerContext): void {
  for (const [url, render] of Object.entries(PAGES)) {
    app.get<{ Params: { key?: string }; Querystring: View['query'] }>(
      url,
      async ({ params, query }, reply) => {
        const view: View = {
          root: params.key === undefined ? './' : '../',
          query,
          now: context.now(),
          traceLink: context.traceLink,
          servesArtifacts: context.options.servesArtifacts,
        };
        let page: Page;
        try {
          page = await render(context, view, params.key ?? '');
        } catch (error) {
          if (!(error instanceof RequestError)) throw error;
          reply.code(error.statusCode);
          page = failurePage(view, error);
        }
        return reply.headers(PAGE_HEADERS).send(layout(view, page, context.version).text);
      },
    );
  }
}
