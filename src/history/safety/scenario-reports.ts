import type { Ledger, RunRecord, StoredGroup, TestRecord } from '../../ledger/index.js';
import { entryOf, type Test } from '../../model/index.js';
import { Top } from '../figures/statistics.js';
import { SCENARIO_CHECK_NAMES, SCENARIO_CHECKS, type ScenarioCheckName } from './scenario-checks.js';

export interface ScenarioFinding {
  check: ScenarioCheckName;
  /** Worst first. A healthy figure has one at most, for those whose alerts are stricter than the guide. */
  worstClips: TestRecord[];
  /** Where the figure is unhealthy: the first of the trusted runs in a row that were, and the healthy one before. */
  since?: { first: RunRecord; lastGood?: RunRecord };
}

export interface ScenarioReport {
  newest: StoredGroup;
  /** Its newest trusted run. A broken rig mends nothing, so this stands until the next one. */
  verdict?: { stored: StoredGroup; run: RunRecord; findings: ScenarioFinding[] };
}

const WORST_CLIPS = 3;
/** How many trusted runs back the start of a problem is looked for. */
const LOOK_BACK = 500;

type Streak = { first: StoredGroup; lastGood?: StoredGroup };

/** `earlier` is read only while some streak has not reached its start. */
function streaksOf(verdict: StoredGroup, earlier: Iterator<StoredGroup>): Map<ScenarioCheckName, Streak> {
  const isUnhealthy = (name: ScenarioCheckName, { group }: StoredGroup): boolean | undefined =>
    group.scenario && SCENARIO_CHECKS[name].isUnhealthy(group.scenario);
  const unhealthy = SCENARIO_CHECK_NAMES.filter((name) => isUnhealthy(name, verdict));
  const streaks = new Map<ScenarioCheckName, Streak>(unhealthy.map((name) => [name, { first: verdict }]));
  const open = new Map(streaks);
  for (let read = 0; open.size > 0 && read < LOOK_BACK; read++) {
    const next = earlier.next();
    if (next.done) break;
    for (const [name, streak] of open) {
      const wasUnhealthy = isUnhealthy(name, next.value);
      if (wasUnhealthy) streak.first = next.value;
      else if (wasUnhealthy === false && open.delete(name)) streak.lastGood = next.value;
    }
  }
  return streaks;
}

/** `newest` is each scenario's newest run in the scope. */
export function scenarioReportsOf(
  ledger: Ledger,
  newest: readonly StoredGroup[],
  where: { scopeId: number; until: number },
): ScenarioReport[] {
  const { runs, tests } = ledger;
  const clipsByRun = new Map<number, [id: number, clip: Test][]>();

  function findingsOf(stored: StoredGroup, streaks: Map<ScenarioCheckName, Streak>): ScenarioFinding[] {
    const clips = entryOf(clipsByRun, stored.runId, () =>
      tests.idsOf(stored.runId).map((id): [number, Test] => [id, tests.read(id)]),
    ).filter(([, clip]) => clip.group === stored.group.name);
    return SCENARIO_CHECK_NAMES.flatMap((check) => {
      const streak = streaks.get(check);
      const worst = new Top<number>(streak ? WORST_CLIPS : 1);
      for (const [id, clip] of clips) {
        const blame = SCENARIO_CHECKS[check].blame(clip);
        if (blame > 0) worst.add(id, blame, -(clip.startTime ?? 0));
      }
      const worstClips = worst.items().map((id) => tests.byId(id));
      const since = streak && {
        first: runs.byId(streak.first.runId),
        lastGood: streak.lastGood && runs.byId(streak.lastGood.runId),
      };
      return (since ?? worstClips[0]) ? { check, worstClips, since } : [];
    });
  }

  return newest.map((each) => {
    const trusted = ledger.groups.trustedRunsOf({ ...where, caseId: each.caseId });
    const { done, value: stored } = trusted.next();
    if (done) return { newest: each };
    const findings = findingsOf(stored, streaksOf(stored, trusted));
    return { newest: each, verdict: { stored, run: runs.byId(stored.runId), findings } };
  });
}
