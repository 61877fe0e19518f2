import type { RunRecord, StoredGroup } from '../../ledger/index.js';
import type { Scenario } from '../../model/index.js';
import { sumOf } from '../figures/statistics.js';
import { criticalAlertsOf, type Figure, judgeScenario } from '../scenario-health.js';
import { changeOf } from './changes.js';
import type { CaseList, Change, ComparedCase, ComparedResult, ComparedScenario } from './comparison.js';
import { resultLinksOf } from './results.js';
import type { Side } from './side.js';

interface Recording {
  scenario: Scenario;
  stored: StoredGroup;
  run: RunRecord;
}

export interface ScenarioComparison {
  scenarios: ComparedScenario[];
  entries: [CaseList, ComparedCase][];
  paired: number;
  /** How many raise a critical alert in head that they did not in base, and how many no longer raise one. */
  broken: number;
  mended: number;
  durationMs?: Change;
  warnings: string[];
}

/** Each scenario's newest recording, as the alerts have it. */
function recordingsOf({ ledger, runs }: Side): Map<string, Recording> {
  const found = new Map<string, Recording>();
  for (const run of runs) {
    for (const stored of ledger.groups.notableIn(run.id).sort((a, b) => b.startTime - a.startTime)) {
      const { scenario } = stored.group;
      if (scenario && !found.has(scenario.name)) found.set(scenario.name, { scenario, stored, run });
    }
  }
  return found;
}

function sideOf({ scenario, run }: Recording): NonNullable<ComparedScenario['base']> {
  return {
    ...judgeScenario(scenario),
    commit: run.commit ?? undefined,
    criticalAlerts: criticalAlertsOf(scenario),
  };
}

function resultOf({ scenario, stored, run }: Recording, link: string | undefined): ComparedResult {
  const alerts = criticalAlertsOf(scenario);
  return {
    ...resultLinksOf(stored, run, link),
    name: stored.group.name,
    outcome: scenario.trusted === false ? 'blocked' : alerts.length > 0 ? 'failed' : 'passed',
    explanation: alerts.join(', ') || undefined,
  };
}

function obstacleOf(base: Scenario, head: Scenario): string | undefined {
  const untrusted = [base.trusted === false && 'base', head.trusted === false && 'head'].filter(Boolean);
  if (untrusted.length > 0) return `it is untrusted in ${untrusted.join(' and ')}`;
  if (base.scoring === head.scoring) return undefined;
  return `its scoring differs (${base.scoring ?? 'unknown'} in base, ${head.scoring ?? 'unknown'} in head)`;
}

function changesBetween(base: readonly Figure[], head: readonly Figure[]): ComparedScenario['changes'] {
  const isBad = ({ status }: Figure): boolean => status === 'unhealthy' || status === 'never';
  return head.flatMap((after, at) => {
    const before = base[at] ?? after;
    const isLost = before.status === 'healthy' && isBad(after);
    const health = isLost ? 'lost' : isBad(before) && after.status === 'healthy' ? 'regained' : undefined;
    if (before.value === after.value && !health) return [];
    return { figure: after.name, base: before.value, head: after.value, health } as const;
  });
}

/** Clips differ from sweep to sweep, so it is scenarios that are paired, and judged by the alerts' thresholds. */
export function compareScenarios(
  baseSide: Side,
  headSide: Side,
  link: string | undefined,
): ScenarioComparison {
  const [bases, heads] = [recordingsOf(baseSide), recordingsOf(headSide)];
  const result: ScenarioComparison = {
    scenarios: [],
    entries: [],
    paired: 0,
    broken: 0,
    mended: 0,
    warnings: [],
  };
  const pairs: { base: Recording; head: Recording }[] = [];
  for (const name of [...new Set([...bases.keys(), ...heads.keys()])].sort()) {
    const [base, head] = [bases.get(name), heads.get(name)];
    const [before, after] = [base && sideOf(base), head && sideOf(head)];
    const compared: ComparedScenario = { name, base: before, head: after, changes: [] };
    result.scenarios.push(compared);
    const list = (kind: CaseList): void => {
      const results = { base: base && resultOf(base, link), head: head && resultOf(head, link) };
      result.entries.push([kind, { name, kind: 'scenario', ...results }]);
    };
    const obstacle = base && head && obstacleOf(base.scenario, head.scenario);
    if (!base || !head || !before || !after || obstacle) {
      list(obstacle ? 'unjudged' : head ? 'added' : 'removed');
      if (obstacle) result.warnings.push(`Scenario ${name} is not compared: ${obstacle}.`);
      if (after?.criticalAlerts.length)
        result.warnings.push(`Scenario ${name} raises ${after.criticalAlerts.join(', ')} in head.`);
      continue;
    }
    pairs.push({ base, head });
    compared.changes = changesBetween(before.figures, after.figures);
    const isBroken = after.criticalAlerts.some((alert) => !before.criticalAlerts.includes(alert));
    const isMended = before.criticalAlerts.length > 0 && after.criticalAlerts.length === 0;
    const healths = new Set(compared.changes.map(({ health }) => health));
    result.broken += Number(isBroken);
    result.mended += Number(isMended);
    if (isBroken || healths.has('lost')) list('regressed');
    else if (isMended || (healths.has('regained') && after.criticalAlerts.length === 0)) list('fixed');
  }
  const durationMs = changeOf(
    pairs,
    ({ stored }) => stored.group.durationMs !== undefined,
    (recordings) => sumOf(recordings, ({ stored }) => stored.group.durationMs),
  );
  return { ...result, paired: pairs.length, durationMs };
}
