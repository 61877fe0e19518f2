import * as z from 'zod';
import {
  compareSides,
  type Comparison,
  DIMENSIONS,
  readSide,
  type Side,
} from '../../history/compare/index.js';
import type { RunRecord } from '../../ledger/index.js';
import { findRuns } from '../../ledger/queries.js';
import type { ServerContext } from '../context.js';
import { RequestError } from './failure.js';
import { choiceParameter, pageParameters, textParameter } from './query.js';
import { runRecordOf } from './runs.js';

/** How far back a suite is searched for a model, configuration or version. */
const SEARCHED_RUNS = 200;

export const compareQuerySchema = z.object({
  base: textParameter.describe("Required. A run's key or, with by, a model, configuration or agent version."),
  head: textParameter.describe('Required. The same, for what is judged against base.'),
  by: choiceParameter(DIMENSIONS).describe('What base and head name, if not runs. Needs suite or run.'),
  suite: textParameter.describe("With by: uses this suite's runs on the default branch."),
  run: textParameter.describe('With by: uses the one run with this key.'),
  runs: pageParameters.limit.unwrap().default(10).describe('With suite: the most runs to use for each side.'),
});

export type CompareQuery = z.infer<typeof compareQuerySchema>;

/** The runs that `by` chooses from, newest first. */
export function runsToChooseFrom(
  context: ServerContext,
  { suite, run }: Pick<CompareQuery, 'suite' | 'run'>,
): RunRecord[] {
  if (run !== undefined) return [runRecordOf(context, run)];
  if (suite === undefined) throw new RequestError(400, 'The parameter "by" needs "suite" or "run".');
  const scopeIds = context.ledger.totals
    .scopes()
    .filter(({ labels }) => labels.suite === suite && labels.ref_kind === 'default')
    .map(({ id }) => id);
  return findRuns(context.ledger, { scopeIds }, { limit: SEARCHED_RUNS, offset: 0 }).items;
}

export async function readComparison(context: ServerContext, query: CompareQuery): Promise<Comparison> {
  const { by } = query;
  if (by === undefined && (query.suite ?? query.run) !== undefined)
    throw new RequestError(400, 'The parameters "suite" and "run" need "by".');
  const sideOf = async (name: 'base' | 'head'): Promise<Side> => {
    const value = query[name];
    if (value === undefined) throw new RequestError(400, `The parameter "${name}" is missing.`);
    if (by === undefined) return readSide(context.ledger, [runRecordOf(context, value)]);
    const runs = runsToChooseFrom(context, query);
    const side = await readSide(context.ledger, runs, { choice: { by, value }, limit: query.runs });
    if (side.runs.length === 0)
      throw new RequestError(404, `No recent run has the ${by} that "${name}" names.`);
    return side;
  };
  return compareSides(await sideOf('base'), await sideOf('head'), context.traceLink);
}
