import type { Scope, StoredGroup, TestRecord } from '../ledger/index.js';
import { type Quarantine, quarantineOf } from '../model/index.js';
import { type CacheReport, cacheReportOf } from './cache/cache-report.js';
import { type BenchmarkReport, benchmarksOf } from './runs/benchmarks.js';
import { canDecline, type Decline, type DeclinesReport, declinesOf } from './declines/report.js';
import { followRuns } from './declines/tracker.js';
import { type ProblemStart, problemsOf } from './problems/index.js';
import { Quarantined, Unquarantined } from './quarantined.js';
import { type ConfigurationReport, configurationsOf } from './runs/configurations.js';
import type { RunCache } from './runs/run-cache.js';
import { LIST_LENGTH } from './runs/run-digest.js';
import { type WindowFigures, windowFiguresOf, type Windows } from './runs/window-figures.js';
import {
  type ClosedRun,
  type History,
  lastRunsOf,
  loadHistory,
  type WindowSizes,
  windowsOf,
} from './runs/windows.js';
import { type ScenarioReport, scenarioReportsOf } from './safety/scenario-reports.js';
import { type SymptomsReport, symptomsReportOf } from './symptoms/index.js';
import { type SiteErrorRise, siteErrorRisesOf } from './symptoms/site-errors.js';
import { defaultScopeOf } from './tests/branches.js';
import type { BrokenTests } from './tests/breakages.js';
import { Records } from './tests/records.js';
import type { SpendingReport } from './tests/spending.js';
import { type RollupOptions, TestRollup } from './tests/test-rollup.js';
import { type TestsReport, testsReportOf } from './tests/test-reports.js';

export interface HistoryOptions {
  windows: WindowSizes;
  /** How many configurations and scenarios a report lists. */
  labelValueLimit: number;
  /** How many of the worst tests it lists. */
  testSeriesLimit: number;
  idleAfterMs: number;
  quarantine: readonly Quarantine[];
  /** How often the suite should run, where the user says so. */
  expectedIntervalMs(suite: string): number | undefined;
}

/** A live report takes every run recorded by `now`; a past one takes those that had ended by `until`. */
export type Moment = { now: number } | { until: number };

/** All that is judged of one set of labels. Gauges, the API, the pages and backfill only render it. */
export interface ScopeReport extends DeclinesReport {
  scope: Scope;
  expectedIntervalMs?: number;
  /** The last closed runs, newest first, partial ones included. */
  runs: ClosedRun[];
  /** When the last of all its closed runs ended. */
  lastRunEnd?: number;
  /** The newest failures of those runs. */
  failures: TestRecord[];
  windows: Windows<WindowFigures>;
  configurations: ConfigurationReport[];
  benchmarks: BenchmarkReport[];
  cache: CacheReport;
  tests: TestsReport;
  /** Without those that are quarantined. */
  broken: BrokenTests[];
  spending: SpendingReport;
  symptoms: SymptomsReport;
  problems: ProblemStart[];
  /** The safety scenarios that are not idle. */
  scenarios: ScenarioReport[];
}

const RUNS_LISTED = 30;

/** Off the default branch, the newest run's branch is judged against the default one, and no other plays a part. */
async function rollupOf(history: History, options: RollupOptions): Promise<TestRollup> {
  const { ledger, cache, scope, sizes, runs } = history;
  const base = defaultScopeOf(ledger, scope);
  const newest = runs[0]?.record;
  if (base === scope || !newest) return TestRollup.of(history, options);
  const own = runs.filter(({ record }) => record.branch === newest.branch);
  const baseRuns = base ? (await loadHistory(cache, base, sizes, newest.endTime)).runs : [];
  const line = [...own, ...baseRuns];
  const windows = windowsOf(
    line.filter(({ isPartial }) => !isPartial),
    sizes,
  );
  return TestRollup.of({ ...history, runs: line, windows }, options, own.length);
}

/** What `admin accept` would end. It stores nothing. */
export async function heldLevelsOf(
  cache: RunCache,
  scope: Scope,
  options: HistoryOptions,
  now: number,
): Promise<{ declines: Decline[]; siteErrors: SiteErrorRise[] }> {
  if (scope.labels.ref_kind !== 'default') return { declines: [], siteErrors: [] };
  const quarantined = new Quarantined(options.quarantine, scope, now);
  const { declines } = await declinesOf(cache, scope, options, quarantined, Number.MAX_SAFE_INTEGER);
  const history = await loadHistory(cache, scope, options.windows, Number.MAX_SAFE_INTEGER);
  return {
    declines: declines.filter(({ isHeld, isRepeat }) => isHeld && !isRepeat),
    siteErrors: siteErrorRisesOf(history, new Unquarantined(history, quarantined)),
  };
}

/** Stores what a scope's new runs do to its declines, which its next report then finds done. */
export async function followDeclines(
  cache: RunCache,
  scope: Scope,
  { windows, quarantine }: HistoryOptions,
  now: number,
): Promise<void> {
  if (!canDecline(scope)) return;
  await cache.during(scope.id, () =>
    followRuns(cache, scope, windows, new Quarantined(quarantine, scope, now)),
  );
}

/** Depends only on what is recorded, so that backfill gives what the live page gave. */
export function reportOn(
  cache: RunCache,
  scope: Scope,
  options: HistoryOptions,
  moment: Moment,
): Promise<ScopeReport> {
  return cache.during(scope.id, () => workOutReport(cache, scope, options, moment));
}

async function workOutReport(
  cache: RunCache,
  scope: Scope,
  options: HistoryOptions,
  moment: Moment,
): Promise<ScopeReport> {
  const { ledger } = cache;
  const { labelValueLimit, testSeriesLimit } = options;
  const until = 'until' in moment ? moment.until : Number.MAX_SAFE_INTEGER;
  const time = 'now' in moment ? moment.now : until;
  const quarantined = new Quarantined(options.quarantine, scope, time);
  const declines = await declinesOf(
    cache,
    scope,
    options,
    quarantined,
    'until' in moment ? until : undefined,
  );
  const history = await loadHistory(cache, scope, options.windows, until);
  const isQuarantined = (recordId: number): boolean =>
    options.quarantine.length > 0 &&
    quarantineOf(options.quarantine, scope.labels.suite, ledger.tests.byId(recordId).description, time) !==
      undefined;
  const rollup = await rollupOf(history, { listedTests: testSeriesLimit, isQuarantined });
  const { runs } = history;
  const windows = windowFiguresOf(history);
  const records = new Records(ledger);
  const unquarantined = new Unquarantined(history, quarantined);
  const failureIds = runs.slice(0, LIST_LENGTH).flatMap(({ digest }) => digest.failures);
  const ageOf = ({ recordedAt, endTime }: StoredGroup): number =>
    'now' in moment ? moment.now - recordedAt : until - endTime;
  const scenarios = ledger.groups
    .newestScenarios({ scopeId: scope.id, until, limit: labelValueLimit })
    .filter((stored) => ageOf(stored) <= options.idleAfterMs);
  return {
    scope,
    expectedIntervalMs: options.expectedIntervalMs(scope.labels.suite),
    runs: lastRunsOf(ledger, scope, until, RUNS_LISTED),
    lastRunEnd: runs.length > 0 ? Math.max(...runs.map(({ record }) => record.endTime)) : undefined,
    failures: failureIds.slice(0, LIST_LENGTH).map((id) => records.test(id)),
    windows,
    ...declines,
    configurations: configurationsOf(history, labelValueLimit),
    benchmarks: benchmarksOf(history, labelValueLimit),
    cache: await cacheReportOf(history, windows, rollup),
    tests: await testsReportOf(records, rollup, testSeriesLimit),
    broken: rollup.breakages.report(ledger, labelValueLimit),
    spending: rollup.spending.report(records),
    symptoms: symptomsReportOf(history, unquarantined, {
      states: rollup.states,
      isQuarantined,
      limit: labelValueLimit,
    }),
    problems: problemsOf(history, unquarantined, rollup, scenarios),
    scenarios: scenarioReportsOf(ledger, scenarios, { scopeId: scope.id, until }),
  };
}
