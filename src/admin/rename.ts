import {
  type Ledger,
  moveHistory,
  removeResults,
  removeRun,
  type RunRecord,
  type Suite,
} from '../ledger/index.js';
import { OTHER } from '../metrics/index.js';
import { countOf, groupBy } from '../model/index.js';
import { type AdminAction, AdminError } from './action.js';
import { scopesOf, suiteNamed, takeOffThePage } from './suites.js';

/** Keeps one of a run that both suites recorded: the new suite's, unless that has only a part. Returns whether both had. */
function dropDuplicate(
  ledger: Ledger,
  run: RunRecord,
  target: Suite,
  targetRuns: ReadonlySet<string>,
): boolean {
  // A test that was cut short may have another key where it finished.
  const own = ledger.results.ownKeysIn(run.id).filter(({ isAbandoned }) => !isAbandoned);
  const found = own.map(({ ownKey }) => ({ ownKey, twin: ledger.results.find(target, ownKey) }));
  if (own.length === 0 ? targetRuns.has(run.header.key) : found.every(({ twin }) => twin !== undefined)) {
    removeRun(ledger, run, 'expired');
    return true;
  }
  const twins = found.flatMap(({ ownKey, twin }) =>
    typeof twin === 'object' ? { ownKey, runId: twin.runId } : [],
  );
  for (const [runId, shared] of groupBy(twins, (twin) => twin.runId)) {
    const keys = new Set(shared.map(({ ownKey }) => ownKey));
    const results = ledger.results.ownKeysIn(runId);
    const copies = results.filter(({ ownKey }) => keys.has(ownKey)).map(({ id }) => id);
    if (copies.length === results.length) removeRun(ledger, { id: runId, suiteId: target.id }, 'expired');
    else {
      removeResults(ledger, copies, 'expired');
      ledger.runs.setStale(runId, ledger.runs.byId(runId).closedAt !== null);
    }
  }
  return twins.length > 0;
}

/** Returns whether the counters of some label set could not come along, since the new name has its own. */
function renameScopes(ledger: Ledger, suite: Suite, name: string): boolean {
  const { totals } = ledger;
  let leavesCounters = false;
  for (const scope of scopesOf(ledger, suite)) {
    const labels = { ...scope.labels, suite: name };
    if (totals.findScope(labels)) {
      moveHistory(ledger, ledger.runs.idsIn(scope.id), scope, labels);
      takeOffThePage(ledger, scope);
      leavesCounters = true;
    } else totals.changeScope(scope, { labels, formerLabels: [...scope.formerLabels, scope.labels] });
  }
  return leavesCounters;
}

export function renameSuite(oldName: string, newName: string): AdminAction {
  return {
    change(ledger) {
      const { suites } = ledger;
      const suite = suiteNamed(ledger, oldName);
      if (newName === oldName) throw new AdminError('The two names are the same.');
      if ([oldName, newName].includes(OTHER)) throw new AdminError(`The name ${OTHER} is reserved.`);
      const isTaken = (suites.find(newName) ?? suite).id !== suite.id;
      const target = isTaken ? suiteNamed(ledger, newName) : undefined;
      const runs = ledger.runs.ofSuite(suite.id);
      const notes: string[] = [];
      if (target) {
        const targetRuns = new Set(ledger.runs.ofSuite(target.id).map(({ header }) => header.key));
        const twice = runs.filter((run) => dropDuplicate(ledger, run, target, targetRuns)).length;
        notes.push(
          `"${newName}" has runs already, so the two histories become one. Runs that both had, now kept once: ${twice}.`,
        );
        suites.merge(suite, target);
      } else suites.rename(suite, newName);
      notes.push(
        renameScopes(ledger, suite, newName)
          ? `The counters of "${newName}" go on as they are, and those of "${oldName}" leave /metrics.`
          : 'Its counters go on under the new name.',
        `Results that still come as "${oldName}" go to "${newName}". Change the name in your config and CI jobs too.`,
      );
      return {
        summary: `rename suite "${oldName}" to "${newName}", with ${countOf(runs.length, 'run')}`,
        notes,
      };
    },
  };
}
