import { z } from 'zod';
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
import { parseQuery, refuseUnknownParameters } from './query.js';
import { readRunDetail, runDetailSchema } from './run-detail.js';
import { listRuns, runListSchema, runQuerySchema, scopeQuerySchema } from './runs.js';
import { readStatus, statusSchema } from './status.js';
import { listSuites, suiteListSchema } from './suites.js';
import { listTests, readTest, testEntrySchema, testListSchema, testQuerySchema } from './tests.js';

export const API_ROOT = '/api/v1';

interface Description<Query extends z.ZodObject, Answer extends z.ZodType> {
  id: string;
  /** Below the API's root, with at most the one placeholder `{key}`. */
  path: string;
  summary: string;
  query: Query;
  answer: Answer;
}

/** One GET route. The router and the OpenAPI document are both made from these. */
export interface Operation extends Description<z.ZodObject, z.ZodType> {
  respond(context: ServerContext, query: unknown, key: string): Promise<unknown>;
}

function operation<Query extends z.ZodObject, Answer extends z.ZodType>(
  description: Description<Query, Answer>,
  read: (
    context: ServerContext,
    query: z.output<Query>,
    key: string,
  ) => z.output<Answer> | Promise<z.output<Answer>>,
): Operation {
  return {
    ...description,
    async respond(context, query, key) {
      refuseUnknownParameters(description.query, query);
      return z.encode(description.answer, await read(context, parseQuery(description.query, query), key));
    },
  };
}

const NO_QUERY = z.object({});

export const OPERATIONS: readonly Operation[] = [
  operation(
    {
      id: 'listSuites',
      path: '/suites',
      summary: 'Each label set on /metrics, with its findings, trends, notable tests and safety scenarios',
      query: scopeQuerySchema,
      answer: suiteListSchema,
    },
    listSuites,
  ),
  operation(
    {
      id: 'listSuiteTests',
      path: '/suites/{key}/tests',
      summary: "A suite's tests with their states, the worst first. The key is the suite's name",
      query: caseQuerySchema,
      answer: caseListSchema,
    },
    (context, query, key) => listCases(context, key, query),
  ),
  operation(
    {
      id: 'listRuns',
      path: '/runs',
      summary: 'Runs, newest first',
      query: runQuerySchema,
      answer: runListSchema,
    },
    listRuns,
  ),
  operation(
    { id: 'getRun', path: '/runs/{key}', summary: 'One run', query: NO_QUERY, answer: runDetailSchema },
    (context, _query, key) => readRunDetail(context, key),
  ),
  operation(
    {
      id: 'listTests',
      path: '/runs/{key}/tests',
      summary: "A run's tests with their steps and actions, failures first",
      query: testQuerySchema,
      answer: testListSchema,
    },
    (context, query, key) => listTests(context, key, query),
  ),
  operation(
    {
      id: 'listClips',
      path: '/runs/{key}/clips',
      summary: "A safety sweep's clips with their match and lags, the worst first",
      query: clipQuerySchema,
      answer: clipListSchema,
    },
    (context, query, key) => listClips(context, key, query),
  ),
  operation(
    {
      id: 'getTest',
      path: '/tests/{key}',
      summary: 'One execution of a test',
      query: NO_QUERY,
      answer: testEntrySchema,
    },
    (context, _query, key) => readTest(context, key),
  ),
  operation(
    {
      id: 'listCauses',
      path: '/runs/{key}/causes',
      summary: "A run's failures by cause",
      query: pageQuerySchema,
      answer: runCausesSchema,
    },
    (context, query, key) => readRunCauses(context, key, query),
  ),
  operation(
    {
      id: 'getTestHistory',
      path: '/tests/{key}/history',
      summary: "A test's state and executions, and since when it has failed",
      query: pageQuerySchema,
      answer: testHistorySchema,
    },
    (context, query, key) => readTestHistory(context, key, query),
  ),
  operation(
    {
      id: 'getTestDiff',
      path: '/tests/{key}/diff',
      summary: "An execution's steps beside those of the last pass",
      query: NO_QUERY,
      answer: testDiffSchema,
    },
    (context, _query, key) => readTestDiff(context, key),
  ),
  operation(
    {
      id: 'compare',
      path: '/compare',
      summary: 'Two runs, models, configurations or agent versions, case by case',
      query: compareQuerySchema,
      answer: comparisonSchema,
    },
    readComparison,
  ),
  operation(
    {
      id: 'getStatus',
      path: '/status',
      summary: 'Watched folders, open runs, unreadable files and trace destinations',
      query: NO_QUERY,
      answer: statusSchema,
    },
    readStatus,
  ),
];
