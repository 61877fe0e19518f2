import type { CaseLine, Ledger, TestRecord } from '../../ledger/index.js';
import type { LiveReports } from '../live-reports.js';
import { linesOf } from '../tests/branches.js';
import { CaseReader } from '../tests/case-reader.js';
import { judge, type TestState } from '../tests/test-state.js';
import { type Execution, executionOf } from './failure.js';

/** A case's worst trial in one run, and how they all fared. */
export interface HistoryEntry extends Execution {
  trials: number;
  passes: number;
}

export interface CaseHistory {
  /** Today's, on the execution's branch. */
  state: TestState;
  /** Where the execution is of another branch. */
  defaultBranchState?: TestState;
  total: number;
  entries: HistoryEntry[];
}

function pageOf(
  ledger: Ledger,
  lines: readonly CaseLine[],
  limit: number,
  offset: number,
): Pick<CaseHistory, 'total' | 'entries'> {
  const entries: HistoryEntry[] = [];
  let total = 0;
  for (const line of lines) {
    for (const { id, trials, passes } of ledger.executions.entries(
      line,
      limit - entries.length,
      Math.max(0, offset - total),
    )) {
      const execution = executionOf(ledger, id);
      if (execution) entries.push({ ...execution, trials, passes });
    }
    total += ledger.executions.countEntries(line);
  }
  return { total, entries };
}

/** The case that an execution belongs to, newest run first. */
export function caseHistoryOf(
  ledger: Ledger,
  reports: LiveReports,
  { caseId, runId }: TestRecord,
  { limit, offset }: { limit: number; offset: number },
): CaseHistory {
  const reader = new CaseReader(ledger);
  const window = reports.options.windows.test;
  const stateOf = (lines: readonly CaseLine[]): TestState =>
    judge(reader.verdicts(lines, window), window).state;
  // The state that gauges and alerts have, unless the test has left the suite.
  const published = (line: CaseLine): TestState =>
    reports.of(line.scopeId)?.tests.states.get(caseId) ?? stateOf([line]);
  const lines = linesOf(ledger, caseId, reader.run(runId));
  const base = lines.find(({ branch }) => branch === undefined);
  const isDefault = base !== undefined && base === lines[0];
  return {
    state: isDefault ? published(base) : stateOf(lines),
    defaultBranchState: base && !isDefault ? published({ ...base, until: undefined }) : undefined,
    ...pageOf(ledger, lines, limit, offset),
  };
}

/** The newest execution of a case, on the default branch if it has one there. Both names last. */
export function findCase(ledger: Ledger, suiteName: string, caseKey: string): TestRecord | undefined {
  const suite = ledger.suites.find(suiteName);
  const caseId = suite && ledger.cases.idOf(suite.id, caseKey);
  if (caseId === undefined) return undefined;
  const scopes = ledger.totals.scopes();
  const [id] = [scopes.filter(({ labels }) => labels.ref_kind === 'default'), scopes].flatMap(
    (some) =>
      ledger.executions.newestIn(
        caseId,
        some.map((scope) => scope.id),
      ) ?? [],
  );
  return executionOf(ledger, id)?.test;
}
