import type { FastifyInstance, FastifySchema } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import * as z from 'zod';
import { comparisonSchema } from '../../history/compare/index.js';
import type { ServerContext } from '../context.js';
import { caseListSchema, caseQuerySchema, listCases } from './cases.js';
import { clipListSchema, clipQuerySchema, listClips } from './clips.js';
import { compareQuerySchema, readComparison } from './compare.js';
import {
  pageQuerySchema,
  readRunCauses,
  readTestDiff,
  readTestHistory,
  runCausesSchema,
  testDiffSchema,
  testHistorySchema,
} from './explanations.js';
import { givenParameters, refuseUnknownParameters, wrongParameter } from './query.js';
import { failureResponses, type JsonResponse, jsonResponse } from './responses.js';
import { readRunDetail, runDetailSchema } from './run-detail.js';
import { listRuns, runListSchema, runQuerySchema, scopeQuerySchema } from './runs.js';
import { readStatus, statusSchema } from './status.js';
import { listSuites, suiteListSchema } from './suites.js';
import { listTests, readTest, testEntrySchema, testListSchema, testQuerySchema } from './tests.js';

export const API_ROOT = '/api/v1';

const NO_QUERY = z.object({});
const KEY = z.object({ key: z.string() });
const NOT_FOUND = { 404: 'Nothing has this key' };

interface ReadSchema<Query, Answer extends z.ZodType> extends FastifySchema {
  querystring: Query;
  response: { 200: JsonResponse<Answer> };
}

/** The options of a GET route. They check its query, encode its answer and describe it in OpenAPI. */
function read<Query extends z.ZodObject, Answer extends z.ZodType>(
  operationId: string,
  summary: string,
  querystring: Query,
  answer: Answer,
  furtherFailures: Record<number, string> = {},
): { schema: ReadSchema<Query, Answer> } {
  const failures = failureResponses({
    400: 'A parameter is unknown or wrong',
    401: 'Credentials are configured, and missing or wrong',
    ...furtherFailures,
  });
  const response = { 200: jsonResponse(summary, answer), ...failures };
  return { schema: { operationId, summary, querystring, response } };
}

/** The same, for a route with `:key` in its path. */
function byKey<Query extends z.ZodObject, Answer extends z.ZodType>(
  operationId: string,
  summary: string,
  querystring: Query,
  answer: Answer,
): { schema: ReadSchema<Query, Answer> & { params: typeof KEY } } {
  const { schema } = read(operationId, summary, querystring, answer, NOT_FOUND);
  return { schema: { ...schema, params: KEY } };
}

function addRoutes(scope: FastifyInstance, context: ServerContext): void {
  const app = scope.withTypeProvider<ZodTypeProvider>();
  app.get(
    '/suites',
    read(
      'listSuites',
      'Each label set on /metrics, with its findings, trends, notable tests and safety scenarios',
      scopeQuerySchema,
      suiteListSchema,
    ),
    ({ query }) => listSuites(context, query),
  );
  app.get(
    '/suites/:key/tests',
    byKey(
      'listSuiteTests',
      "A suite's tests with their states, the worst first. The key is the suite's name",
      caseQuerySchema,
      caseListSchema,
    ),
    ({ params, query }) => listCases(context, params.key, query),
  );
  app.get('/runs', read('listRuns', 'Runs, newest first', runQuerySchema, runListSchema), ({ query }) =>
    listRuns(context, query),
  );
  app.get('/runs/:key', byKey('getRun', 'One run', NO_QUERY, runDetailSchema), ({ params }) =>
    readRunDetail(context, params.key),
  );
  app.get(
    '/runs/:key/tests',
    byKey(
      'listTests',
      "A run's tests with their steps and actions, failures first",
      testQuerySchema,
      testListSchema,
    ),
    ({ params, query }) => listTests(context, params.key, query),
  );
  app.get(
    '/runs/:key/clips',
    byKey(
      'listClips',
      "A safety sweep's clips with their match and lags, the worst first",
      clipQuerySchema,
      clipListSchema,
    ),
    ({ params, query }) => listClips(context, params.key, query),
  );
  app.get(
    '/tests/:key',
    byKey('getTest', 'One execution of a test', NO_QUERY, testEntrySchema),
    ({ params }) => readTest(context, params.key),
  );
  app.get(
    '/runs/:key/causes',
    byKey('listCauses', "A run's failures by cause", pageQuerySchema, runCausesSchema),
    ({ params, query }) => readRunCauses(context, params.key, query),
  );
  app.get(
    '/tests/:key/history',
    byKey(
      'getTestHistory',
      "A test's state and executions, and since when it has failed",
      pageQuerySchema,
      testHistorySchema,
    ),
    ({ params, query }) => readTestHistory(context, params.key, query),
  );
  app.get(
    '/tests/:key/diff',
    byKey('getTestDiff', "An execution's steps beside those of the last pass", NO_QUERY, testDiffSchema),
    ({ params }) => readTestDiff(context, params.key),
  );
  app.get(
    '/compare',
    read(
      'compare',
      'Two runs, models, configurations or agent versions, case by case',
      compareQuerySchema,
      comparisonSchema,
      NOT_FOUND,
    ),
    ({ query }) => readComparison(context, query),
  );
  app.get(
    '/status',
    read(
      'getStatus',
      'Watched folders, open runs, unreadable files and trace destinations',
      NO_QUERY,
      statusSchema,
    ),
    () => readStatus(context),
  );
}

export function registerReadRoutes(app: FastifyInstance, context: ServerContext): void {
  app.register(
    (scope, _options, done) => {
      scope.addHook('preValidation', (request, reply, next) => {
        reply.headers({ 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' });
        const schema = request.routeOptions.schema?.querystring as z.ZodObject;
        refuseUnknownParameters(schema, request.query);
        request.query = givenParameters(schema, request.query);
        next();
      });
      scope.setSchemaErrorFormatter(([fault]) =>
        wrongParameter(fault?.instancePath.slice(1), fault?.message),
      );
      addRoutes(scope, context);
      done();
    },
    { prefix: API_ROOT },
  );
}
