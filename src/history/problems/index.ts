/** The starts of the problems whose own figures name no run. */
import type { StoredGroup } from '../../ledger/index.js';
import type { Unquarantined } from '../quarantined.js';
import { hasStoppedEarly } from '../runs/partial-runs.js';
import type { History } from '../runs/windows.js';
import type { TestRollup } from '../tests/test-rollup.js';
import { newFlakesOf } from './flaky.js';
import { type ProblemStart, startOfStreak } from './problem.js';
import { troubleStartsOf } from './troubles.js';

export { type ProblemStart, PROBLEMS } from './problem.js';

function stopsOf({ runs }: History): ProblemStart[] {
  const records = runs.map(({ record }) => record);
  const since = startOfStreak(records, hasStoppedEarly, (record) => record);
  return since ? [{ name: 'stopped_early', since }] : [];
}

const isUntrusted = ({ group }: StoredGroup): boolean => group.scenario?.trusted === false;
const hasBanner = ({ group }: StoredGroup): boolean =>
  Object.values(group.scenario?.banners ?? {}).some(Boolean);

/** An untrusted run in between does not end a row of degraded ones. */
function rigFaultOf({ ledger, scope, until }: History, newest: StoredGroup): ProblemStart[] {
  const query = { scopeId: scope.id, until, caseId: newest.caseId };
  const [name, runs, isBad] = isUntrusted(newest)
    ? (['scenario_untrusted', ledger.groups.scenarioRunsOf(query), isUntrusted] as const)
    : (['scenario_degraded', ledger.groups.trustedRunsOf(query), hasBanner] as const);
  const since = isBad(newest) && startOfStreak(runs, isBad, ({ runId }) => ledger.runs.byId(runId));
  return since ? [{ name, scenario: newest.group.scenario?.name, since }] : [];
}

/** `scenarios` are each one's newest run. As with the alerts, only the default branch has any. */
export function problemsOf(
  history: History,
  unquarantined: Unquarantined,
  { newFlakes, newlyFlaky }: TestRollup,
  scenarios: readonly StoredGroup[],
): ProblemStart[] {
  if (history.scope.labels.ref_kind !== 'default') return [];
  return [
    ...(history.windows.baseline.length > 0
      ? newFlakesOf(history.ledger, newFlakes.items(), newlyFlaky)
      : []),
    ...stopsOf(history),
    ...troubleStartsOf(history, unquarantined),
    ...scenarios.flatMap((newest) => rigFaultOf(history, newest)),
  ];
}
