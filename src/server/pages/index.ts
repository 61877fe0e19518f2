import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { caseQuerySchema, listCases, suiteNameOf } from '../api/cases.js';
import { clipQuerySchema, listClips } from '../api/clips.js';
import {
  type PageQuery,
  pageQuerySchema,
  presentExecutionOf,
  readRunCauses,
  readTestDiff,
  readTestHistory,
} from '../api/explanations.js';
import { MAX_LIMIT, parseQuery } from '../api/query.js';
import { readRunDetail } from '../api/run-detail.js';
import { listRuns, runEntryOf, runQuerySchema, runRecordOf, scopeQuerySchema } from '../api/runs.js';
import { readStatus } from '../api/status.js';
import { listSuites } from '../api/suites.js';
import { listTests, readTest, testQuerySchema } from '../api/tests.js';
import type { ServerContext } from '../context.js';
import { comparePage } from './compare-page.js';
import { diffPage } from './diff-page.js';
import { historyPage } from './history-page.js';
import { html } from './html.js';
import { layout, type Page, PAGE_HEADERS } from './layout.js';
import { overviewPage, runsPage } from './list-pages.js';
import { offsetOf, type View } from './parts.js';
import { runPage } from './run-page.js';
import { statusPage } from './status-page.js';
import { suitePage } from './suite-page.js';
import { testPage } from './test-page.js';

const RECENT_RUNS = { limit: 10, offset: 0 };
const CAUSES_PER_PAGE = 10;
const CLIPS_PER_PAGE = 50;

type PathParameters = Record<'key' | 'suite', string>;
type Render = (context: ServerContext, view: View, parameters: PathParameters) => Page | Promise<Page>;

function historyPageOf(context: ServerContext, view: View, key: string): Page {
  const page = parseQuery(pageQuerySchema, view.query);
  return historyPage(view, readTest(context, key), readTestHistory(context, key, page));
}

/** Each page is drawn from what the API's routes answer. */
const PAGES: Record<string, Render> = {
  '/': (context, view) => {
    const query = parseQuery(scopeQuerySchema, view.query);
    const suites = listSuites(context, query);
    return overviewPage(view, suites, listRuns(context, { ...query, ...RECENT_RUNS }), readStatus(context));
  },
  '/suites/:suite': (context, view, parameters) => {
    const suite = suiteNameOf(context, parameters.suite);
    const { suites } = listSuites(context, { suite, limit: MAX_LIMIT, offset: 0 });
    const tests = listCases(context, suite, parseQuery(caseQuerySchema, view.query));
    return suitePage(view, suite, suites, tests, listRuns(context, { suite, ...RECENT_RUNS }));
  },
  '/suites/:suite/tests/:key': (context, view, { suite, key }) =>
    historyPageOf(context, view, presentExecutionOf(context, suite, key)),
  '/runs': (context, view) => {
    const scopes = context.ledger.totals.scopes().filter(({ id }) => context.ledger.runs.newestIn(id));
    const known = {
      suites: scopes.map(({ labels }) => labels.suite).sort(),
      formats: scopes.map(({ labels }) => labels.format).sort(),
    };
    return runsPage(view, listRuns(context, parseQuery(runQuerySchema, view.query)), known);
  },
  '/runs/:key': (context, view, { key }) => {
    // The page has three lists, and `offset` is that of the tests.
    const pageOf = (limit: number, parameter: string): PageQuery => ({
      limit,
      offset: offsetOf(view, 0, limit, parameter),
    });
    return runPage(view, readRunDetail(context, key), {
      tests: listTests(context, key, parseQuery(testQuerySchema, view.query)),
      causes: readRunCauses(context, key, pageOf(CAUSES_PER_PAGE, 'causeOffset')),
      clips: listClips(context, key, {
        ...parseQuery(clipQuerySchema, view.query),
        ...pageOf(CLIPS_PER_PAGE, 'clipOffset'),
      }),
    });
  },
  '/tests/:key': (context, view, { key }) => {
    const entry = readTest(context, key);
    const run = runEntryOf(context, runRecordOf(context, entry.runKey));
    return testPage(view, entry, run, readTestHistory(context, key, { limit: 1, offset: 0 }));
  },
  '/tests/:key/history': (context, view, { key }) => historyPageOf(context, view, key),
  '/tests/:key/diff': (context, view, { key }) => {
    const diff = readTestDiff(context, key);
    return diffPage(view, runEntryOf(context, runRecordOf(context, diff.execution.runKey)).suite, diff);
  },
  '/compare': comparePage,
  '/status': (context, view) => statusPage(view, readStatus(context)),
};

function viewOf(context: ServerContext, { url, query }: FastifyRequest): View {
  const depth = url.replace(/\?.*/s, '').split('/').length - 2;
  return {
    root: depth > 0 ? '../'.repeat(depth) : './',
    query: (query ?? {}) as View['query'],
    now: context.now(),
    traceLink: context.traceLink,
    servesArtifacts: context.options.servesArtifacts,
  };
}

function send(context: ServerContext, reply: FastifyReply, view: View, page: Page): FastifyReply {
  return reply.headers(PAGE_HEADERS).send(layout(view, page, context.version).text);
}

export function sendFailurePage(
  context: ServerContext,
  reply: FastifyReply,
  status: number,
  message: string,
): FastifyReply {
  const view = viewOf(context, reply.request);
  const title = { 400: 'This address is wrong', 404: 'Not found' }[status] ?? 'This page cannot be shown';
  const body = html`<h1>${title}</h1>
    <p>${message}</p>
    <p><a href="${view.root}">See all suites</a> or <a href="${view.root}runs">all runs</a></p>`;
  return send(context, reply.code(status), view, { title, body });
}

export function registerPages(app: FastifyInstance, context: ServerContext): void {
  for (const [url, render] of Object.entries(PAGES)) {
    app.get<{ Params: PathParameters }>(url, async (request, reply) => {
      const view = viewOf(context, request);
      return send(context, reply, view, await render(context, view, request.params));
    });
  }
}
