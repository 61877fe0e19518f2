import { type Ledger, removeRun, type RunRecord } from '../ledger/index.js';
import { countOf, formatTime } from '../model/index.js';
import { type AdminAction, AdminError } from './action.js';
import { scopesOf, suiteNamed, takeOffThePage } from './suites.js';

const STAYS_FORGOTTEN = 'Files that are still in a watched folder will not be recorded again.';

function runWithKey(ledger: Ledger, key: string): RunRecord {
  const run = ledger.runs.byKey(key);
  if (run) return run;
  const test = ledger.tests.byKey(key);
  throw new AdminError(
    test
      ? `That is the key of a test. Its run has the key ${ledger.runs.byId(test.runId).key}.`
      : `No run has the key "${key}". A run's key is the end of its page's address, and is listed by /api/v1/runs.`,
  );
}

/** Returns how many tests it had. */
function forget(ledger: Ledger, run: RunRecord): number {
  const tests = ledger.tests.idsOf(run.id).length;
  removeRun(ledger, run, 'forgotten');
  return tests;
}

export function forgetRun(key: string): AdminAction {
  return {
    change(ledger) {
      const run = runWithKey(ledger, key);
      const { name } = ledger.suites.byId(run.suiteId);
      const tests = countOf(forget(ledger, run), 'test');
      return {
        summary: `forget the run of suite "${name}" from ${formatTime(run.startTime)} (${run.outcome ?? 'open'}, ${tests})`,
        notes: [
          'It is removed from pages, trends and test states. Counters keep it, and so does your tracing backend.',
          STAYS_FORGOTTEN,
        ],
      };
    },
  };
}

export function forgetSuite(name: string): AdminAction {
  return {
    change(ledger) {
      const suite = suiteNamed(ledger, name);
      const runs = ledger.runs.ofSuite(suite.id);
      const tests = runs.reduce((sum, run) => sum + forget(ledger, run), 0);
      for (const scope of scopesOf(ledger, suite)) takeOffThePage(ledger, scope);
      return {
        summary: `forget suite "${name}", with ${countOf(runs.length, 'run')} and ${countOf(tests, 'test result')}`,
        notes: [
          'Its series are removed from /metrics. If new results come, its counters go on from where they were.',
          STAYS_FORGOTTEN,
        ],
      };
    },
  };
}
