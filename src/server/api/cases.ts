/** A suite's tests as they are followed over time. */
import * as z from 'zod';
import { linesOf, TEST_STATES, type TestState } from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import { findCases } from '../../ledger/queries.js';
import { outcomeSchema, testPagePathOf } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { variantFields, variantFieldsOf } from './executions.js';
import { RequestError } from './failure.js';
import { pageFields } from './fields.js';
import { choiceParameter, pageParameters, textParameter } from './query.js';

const EXECUTIONS_LISTED = 15;
const WORST_FIRST: readonly TestState[] = [
  'newly_broken',
  'failing',
  'flaky',
  'fixed',
  'passing',
  'unjudged',
];

export const lastExecutionsSchema = z
  .array(z.object({ key: z.string(), outcome: outcomeSchema, flaky: z.boolean() }))
  .describe(`Its last ${EXECUTIONS_LISTED}, oldest first.`);

export const caseListSchema = z
  .object({
    ...pageFields,
    tests: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        ...variantFields,
        owner: z.string().optional(),
        state: z.enum(TEST_STATES),
        pagePath: z.string().describe("The lasting address of the test's page, below the exporter's root."),
        executions: lastExecutionsSchema,
      }),
    ),
  })
  .meta({ id: 'CaseList' });

export const caseQuerySchema = z.object({
  state: choiceParameter(TEST_STATES),
  q: textParameter.describe("Words of a test's name, id, group, owner, platform, model or configuration."),
  ...pageParameters,
});

export type CaseList = z.infer<typeof caseListSchema>;
export type LastExecutions = z.infer<typeof lastExecutionsSchema>;

export function lastExecutionsOf({ ledger }: ServerContext, { caseId, runId }: TestRecord): LastExecutions {
  const run = ledger.runs.find(runId);
  return (run ? linesOf(ledger, caseId, run) : [])
    .flatMap((line) => ledger.executions.newest(line, EXECUTIONS_LISTED))
    .slice(0, EXECUTIONS_LISTED)
    .map(({ id, outcome, flaky }) => ({ key: ledger.tests.byId(id).key, outcome, flaky }))
    .reverse();
}

/** A suite's present name, from that or a former one. */
export function suiteNameOf({ ledger }: ServerContext, name: string): string {
  const suite = ledger.suites.find(name);
  if (!suite) throw new RequestError(404, 'No suite has this name.');
  return suite.name;
}

function rankOf(state: TestState): number {
  return WORST_FIRST.indexOf(state);
}

/** Those of the default branch, where the suite runs there. A test in several label sets has its worst state. */
export function listCases(
  context: ServerContext,
  name: string,
  query: z.infer<typeof caseQuerySchema>,
): CaseList {
  const { ledger, reports } = context;
  const { state, q, limit, offset } = query;
  const suite = suiteNameOf(context, name);
  const own = reports.all().filter(({ scope }) => scope.labels.suite === suite);
  const onDefault = own.filter(({ scope }) => scope.labels.ref_kind === 'default');
  const known = new Map<number, { state: TestState; scopeId: number }>();
  for (const { tests, scope } of onDefault.length > 0 ? onDefault : own) {
    for (const [caseId, each] of tests.states) {
      const other = known.get(caseId);
      if (!other || rankOf(each) < rankOf(other.state)) known.set(caseId, { state: each, scopeId: scope.id });
    }
  }
  const ranks = [...known].flatMap(([caseId, each]): [number, number][] =>
    (state ?? each.state) === each.state ? [[caseId, rankOf(each.state)]] : [],
  );
  const { items, total } = findCases(ledger, ranks, q, query);
  const tests = items.flatMap((caseId) => {
    const found = known.get(caseId);
    const newestId = found && ledger.executions.newestIn(caseId, [found.scopeId]);
    if (!found || newestId === undefined) return [];
    const newest = ledger.tests.byId(newestId);
    const { id, name, owner } = newest.description;
    return {
      id,
      name,
      ...variantFieldsOf(newest),
      owner,
      state: found.state,
      pagePath: testPagePathOf(suite, ledger.cases.keyOf(caseId) ?? ''),
      executions: lastExecutionsOf(context, newest),
    };
  });
  return { total, limit, offset, tests };
}
