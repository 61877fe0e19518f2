import type { Cause, Ledger, RunRecord, TestRecord } from '../../ledger/index.js';
import { flattenTest } from '../../model/index.js';
import { summariseFailure } from '../figures/summaries.js';
import { CaseReader } from '../tests/case-reader.js';
import { CAUSE_VERSION } from './cause.js';

export interface Failures {
  /** How many cases. */
  count: number;
  /** One execution of each, up to `TESTS_PER_CAUSE`. */
  tests: TestRecord[];
}

export interface RunCause extends Cause, Failures {
  /** It took down so much of the run that it says nothing of any one test. */
  isIncident: boolean;
  /** The suite's earliest run that has it. */
  firstSeen: RunRecord;
}

export interface RunCauses {
  total: number;
  causes: RunCause[];
  /** Failures that say nothing of why, and so share no cause. */
  withoutCause: Failures;
}

export const TESTS_PER_CAUSE = 100;
const VERSION_KEY = 'cause_version';
const FAILURES_PER_COMMIT = 2000;

/** A run's failures by cause, largest first. */
export function causesOfRun(
  ledger: Ledger,
  run: RunRecord,
  { limit, offset }: { limit: number; offset: number },
): RunCauses {
  const { failures, tests } = ledger;
  const reader = new CaseReader(ledger);
  const testsOf = (cause: string | null): TestRecord[] =>
    failures.ids(run.id, cause, TESTS_PER_CAUSE).map((id) => tests.byId(id));
  const counts = failures.causesIn(run.id);
  const named = counts.flatMap(({ cause, count }) => (cause === null ? [] : { id: cause, count }));
  const unnamed = counts.find(({ cause }) => cause === null)?.count ?? 0;
  return {
    total: named.length,
    causes: named.slice(offset, offset + limit).map(({ id, count }) => {
      const failed = testsOf(id);
      return {
        ...{ id, count, tests: failed },
        message: failed[0]?.figures.cause?.message ?? '',
        isIncident: reader.isIncident(id, reader.run(run.id)),
        firstSeen: reader.run(failures.firstRunWith(id, run.suiteId) ?? run.id),
      };
    }),
    withoutCause: { count: unnamed, tests: unnamed > 0 ? testsOf(null) : [] },
  };
}

/** Gives stored failures today's causes, after an upgrade that has changed how they are told apart. */
export function updateStoredCauses(ledger: Ledger): void {
  const { db, failures, tests } = ledger;
  if (db.meta(VERSION_KEY) === CAUSE_VERSION) return;
  const reader = new CaseReader(ledger);
  for (
    let ids = failures.idsAfter(0, FAILURES_PER_COMMIT);
    ids.length > 0;
    ids = failures.idsAfter(ids.at(-1) ?? 0, FAILURES_PER_COMMIT)
  ) {
    ledger.transaction(() => {
      for (const id of ids) {
        const [{ figures, runId, hasLostDetail }, stored] = [tests.byId(id), tests.read(id)];
        const test = hasLostDetail
          ? { ...stored, explanation: stored.explanation ?? figures.explanation }
          : stored;
        const failure = summariseFailure(test, flattenTest(test), reader.run(runId).header.format);
        failures.setFigures(id, { ...figures, ...(hasLostDetail ? { cause: failure.cause } : failure) });
      }
    });
  }
  db.setMeta(VERSION_KEY, CAUSE_VERSION);
}
