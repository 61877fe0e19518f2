/** Finds a rise of site errors in tests that pass, and holds it against the level before it began. */
import type { RunRecord } from '../../ledger/index.js';
import { entryOf } from '../../model/index.js';
import { meanOf } from '../figures/statistics.js';
import { SITE_ERRORS, type SiteError } from '../figures/symptoms.js';
import type { Unquarantined } from '../quarantined.js';
import { kindOf, partialRunsAmong } from '../runs/partial-runs.js';
import type { History } from '../runs/windows.js';
import { exampleIn, type Occurrence } from './example.js';

export interface SiteErrorRise extends Occurrence {
  event: SiteError;
  /** Errors for each passed test, in the last run and before the rise. */
  level: number;
  before: number;
}

export interface SiteErrorCount {
  passed: number;
  /** How many of those had the error, and how many errors they had. */
  tests: number;
  errors: number;
  /** It was the newest when `admin accept` made the present level the normal one. */
  isAccepted?: boolean;
}

const LOOK_BACK = 500;
const FEWEST_BASELINE_RUNS = 3;
const LEAST_RISE = 0.02;
const LEAST_ERRORS = 3;
const DEVIATIONS = 3;
/** The newest runs of an accepted rise that make the new baseline. */
const ACCEPTED_RUNS = 3;

/** How far above the usual levels a run must be. Errors come a whole run at a time too, so their spread counts. */
function marginOver(levels: readonly number[], mean: number, passed: number): number {
  const variance = Math.max(
    meanOf(levels, (level) => (level - mean) ** 2),
    mean / passed,
  );
  return Math.max(LEAST_RISE, mean / 2, Math.min(1, LEAST_ERRORS / passed), DEVIATIONS * Math.sqrt(variance));
}

/**
 * The rise with which these readings end, oldest first, if any. It begins with two high runs in a row, and ends with
 * one that is back within half the margin, or with an acceptance. `from` is the index of its first run.
 */
export function riseIn(
  readings: readonly SiteErrorCount[],
  baselineRuns: number,
): { from: number; before: number } | undefined {
  let usual: number[] = [];
  let fewestUsual = Math.min(FEWEST_BASELINE_RUNS, baselineRuns);
  let rise: { from: number; before: number; margin: number; isHeld: boolean } | undefined;
  for (const [index, { passed, tests, errors, isAccepted }] of readings.entries()) {
    const level = errors / passed;
    const isWide = tests >= Math.min(2, passed);
    if (
      rise &&
      (rise.isHeld ? level >= rise.before + rise.margin / 2 : isWide && level >= rise.before + rise.margin)
    ) {
      rise.isHeld = true;
      if (!isAccepted) continue;
      usual = readings
        .slice(rise.from, index + 1)
        .slice(-ACCEPTED_RUNS)
        .map((each) => each.errors / each.passed);
      fewestUsual = Math.min(fewestUsual, usual.length);
      rise = undefined;
      continue;
    }
    // A lone high run is part of the noise, but an outage must not hide the next rise.
    if (rise && !rise.isHeld) usual.push(rise.before + rise.margin);
    const baseline = usual.slice(-baselineRuns);
    const before = meanOf(baseline, (each) => each);
    const margin = marginOver(baseline, before, passed);
    const isHigh = baseline.length >= fewestUsual && isWide && level >= before + margin;
    rise = isHigh ? { from: index, before, margin, isHeld: false } : undefined;
    if (!isHigh) usual.push(level);
  }
  return rise?.isHeld ? { from: rise.from, before: rise.before } : undefined;
}

function siteErrorCountOf({ summary }: RunRecord, event: SiteError): SiteErrorCount {
  return { passed: summary?.tests.passed ?? 0, tests: 0, errors: 0, ...summary?.siteErrors?.[event] };
}

/** The full runs that tell, oldest first, of each kind that is still being run. */
function runsOfEachKind(
  { ledger, scope, until, runs }: History,
  unquarantined: Unquarantined,
): RunRecord[][] {
  const current = new Set(runs.map(({ record }) => kindOf(record)));
  const all = ledger.runs.closedIn(scope.id, until, LOOK_BACK);
  const isPartial = partialRunsAmong(ledger, all);
  const lines = new Map<string, RunRecord[]>();
  for (const [index, run] of all.map(unquarantined.run).entries()) {
    const tells = run.summary?.siteErrors !== undefined && run.summary.tests.passed > 0 && !isPartial(index);
    if (tells && current.has(kindOf(run))) entryOf(lines, kindOf(run), () => []).unshift(run);
  }
  return [...lines.values()];
}

/** The runs of a line that were its newest at an `admin accept`. */
function acceptedIn(
  { ledger: { declines }, scope, until }: History,
  line: readonly RunRecord[],
): Set<RunRecord> {
  const acceptances = declines.acceptancesOf(scope).filter(({ acceptedAt }) => acceptedAt <= until);
  return new Set(
    acceptances.flatMap(({ ranAt }) => line.findLast(({ id }) => declines.ranAtOf(id) <= ranAt) ?? []),
  );
}

/** At most one for each event. */
export function siteErrorRisesOf(history: History, unquarantined: Unquarantined): SiteErrorRise[] {
  const { ledger, runs, sizes } = history;
  const seen = SITE_ERRORS.filter((event) => runs.some(({ summary }) => summary.siteErrors?.[event]));
  const lines = seen.length > 0 ? runsOfEachKind(history, unquarantined) : [];
  return seen.flatMap((event) => {
    for (const line of lines) {
      const accepted = acceptedIn(history, line);
      const readings = line.map((run) => ({
        ...siteErrorCountOf(run, event),
        isAccepted: accepted.has(run),
      }));
      const rise = riseIn(readings, sizes.baseline);
      if (!rise) continue;
      const last = line.at(-1) as RunRecord;
      const { errors, passed } = siteErrorCountOf(last, event);
      const example = exampleIn(
        ledger,
        unquarantined,
        last,
        `$.siteErrors.${event}`,
        ({ siteErrors }) => siteErrors?.[event],
      );
      const since = { first: line[rise.from] as RunRecord, lastGood: line[rise.from - 1] };
      if (example) return { ...example, since, event, level: errors / passed, before: rise.before };
    }
    return [];
  });
}
