import type { RunCache } from '../runs/run-cache.js';
import type { ExecutionRow } from '../runs/execution-table.js';
import type { Reading } from './readings.js';

/** The executions of some cases in a reading's run, in an order that does not depend on ids. */
export async function executionsIn(
  cache: RunCache,
  { runId }: Reading,
  caseIds: ReadonlySet<number>,
): Promise<[caseId: number, ExecutionRow][]> {
  const { tables } = await cache.digestOf(cache.ledger.runs.byId(runId));
  const found: [number, ExecutionRow][] = [];
  for (const table of tables) {
    table.caseIds.forEach((caseId, row) => {
      if (caseIds.has(caseId)) found.push([caseId, table.at(row)]);
    });
  }
  return found.sort(([, a], [, b]) => a.facts.rank - b.facts.rank || a.endTime - b.endTime);
}
