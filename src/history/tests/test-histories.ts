import { giveWay } from '../../model/index.js';
import { type ExecutionRow, type ExecutionTable, TESTS_PER_TABLE } from '../runs/execution-table.js';
import { repeatsPartOf } from '../runs/partial-runs.js';
import type { History, PastRun } from '../runs/windows.js';
import { isIncident, type JudgedExecution, settingOf } from './verdicts.js';

export interface PastExecution extends ExecutionRow, JudgedExecution {
  /** Its run's index in the history, so 0 is the newest. */
  age: number;
  /** Which of the suite's windows its run is in. */
  window: 'recent' | 'baseline' | undefined;
  isInLastRun: boolean;
}

interface Source extends Pick<PastExecution, 'age' | 'window' | 'isInLastRun'> {
  run: PastRun;
  table: ExecutionTable;
}

function sourcesOf({ runs, windows }: History): Source[] {
  const [recent, baseline] = [new Set(windows.recent), new Set(windows.baseline)];
  return runs.flatMap((run, age) => {
    const window = recent.has(run) ? 'recent' : baseline.has(run) ? 'baseline' : undefined;
    const isInLastRun = run === windows.last[0];
    return run.digest.tables.map((table): Source => ({ run, table, age, window, isInLastRun }));
  });
}

/** A test has left the suite once the recent full runs of each kind, and the partial ones since, lack it. */
function oldestCurrentAge({ runs, sizes, rotation }: History): number {
  let full = 0;
  const isFull = ({ isPartial, record }: PastRun, age: number): boolean =>
    !isPartial && !runs.slice(age + 1).some((earlier) => repeatsPartOf(record, earlier.record));
  const age = runs.findIndex((run, index) => isFull(run, index) && ++full === sizes.recent * rotation);
  return age === -1 ? runs.length : age;
}

function executionAt({ run, table, age, window, isInLastRun }: Source, row: number): PastExecution {
  const { recordId, facts, cause, costUsd, outcome, passedOnRetry, endTime, durationMs, steps } =
    table.at(row);
  const { record, digest } = run;
  return {
    recordId,
    facts,
    cause,
    costUsd,
    outcome,
    passedOnRetry,
    endTime,
    durationMs,
    steps,
    age,
    window,
    isInLastRun,
    runId: record.id,
    commit: record.commit,
    setting: settingOf(record, facts.agentVersion),
    isIncident: cause !== undefined && isIncident(digest.causes.get(cause) ?? 0, record),
  };
}

/**
 * Calls `visit` with the executions of each test that is still in the suite, newest first. With `ownRuns`, those
 * are the tests of that many of the newest runs at most.
 */
export async function forEachTest(
  history: History,
  visit: (executions: PastExecution[], caseId: number) => void,
  ownRuns = Infinity,
): Promise<void> {
  const sources = sourcesOf(history);
  const currentAge = Math.min(oldestCurrentAge(history), ownRuns - 1);
  // A place names a source and a row of its table in one number.
  const placesByCase = new Map<number, number[]>();
  for (const [index, { table, age }] of sources.entries()) {
    table.caseIds.forEach((caseId, row) => {
      const places = placesByCase.get(caseId);
      if (places) places.push(index * TESTS_PER_TABLE + row);
      else if (age <= currentAge) placesByCase.set(caseId, [index * TESTS_PER_TABLE + row]);
    });
    await giveWay();
  }
  for (const [caseId, places] of placesByCase) {
    const executions = places.map((place) =>
      executionAt(sources[Math.floor(place / TESTS_PER_TABLE)] as Source, place % TESTS_PER_TABLE),
    );
    visit(
      executions.sort((a, b) => a.age - b.age || b.endTime - a.endTime || b.recordId - a.recordId),
      caseId,
    );
    await giveWay();
  }
}
