// Figures and panels that more than one dashboard shows. A panel is placed once, so each is built anew.
import { CACHE_TRENDS, LATEST, TEST_TRENDS } from '../../../src/metrics/trends/catalogue.js';
import type { TestState, WindowName } from '../../../src/history/index.js';
import { VARIANT } from '../parts/columns.js';
import { LIMITS } from '../parts/limits.js';
import { drillDown } from '../parts/links.js';
import { AGO, atLeast, SECONDS, SHARE } from '../parts/looks.js';
import type { Panel } from '../parts/panels.js';
import { asTime, column, type Match, ratio, series, sumBy } from '../parts/promql.js';
import { table } from '../parts/table.js';

export const BOTH =
  '"In range" leaves out old reports that Prometheus cannot place in time; load a backfill to place them. "All recorded" is everything that the exporter holds.';

export const PASS_RATIO = atLeast(SHARE, LIMITS.passRatio, LIMITS.poorPassRatio);
export const REPLAY_RATIO = atLeast(SHARE, LIMITS.replayFloor);

/** The columns that tell one test from another. */
export const TEST_LABELS = ['suite', 'test', VARIANT];
export const TO_TEST = { test: [drillDown('tests', 'suite', 'test')] };

export function testsInState(state: TestState): string {
  return sumBy([], series(TEST_TRENDS.inState, { state }));
}

const CACHE_TERMS = {
  hit: [CACHE_TRENDS.used, CACHE_TRENDS.eligible],
  replay: [CACHE_TRENDS.replayed, CACHE_TRENDS.reached],
  error: [CACHE_TRENDS.fallback, CACHE_TRENDS.steps],
} as const;

/** From the steps behind the ratio, so that it is right over several suites and exporters. */
export function cacheRatio(
  kind: keyof typeof CACHE_TERMS,
  window: WindowName,
  by: readonly string[] = [],
  select = series,
): string {
  const [part, whole] = CACHE_TERMS[kind];
  return ratio(sumBy(by, select(part, { window })), sumBy(by, select(whole, { window })));
}

/** `spans` narrows the rows. */
export function recentRuns(spans = column(LATEST.runEnd)): Panel {
  return table('Recent runs', "Each suite's newest runs with their commits, whatever the time range.", {
    labels: ['suite', 'outcome', 'branch', 'commit'],
    spans: { expr: asTime(spans), column: { title: 'Ended', look: AGO } },
    columns: [
      { title: 'Tests', expr: column(LATEST.runTests) },
      { title: 'Pass ratio', expr: column(LATEST.runPassRatio), look: PASS_RATIO },
      { title: 'Replay ratio', expr: column(LATEST.runReplayRatio), look: REPLAY_RATIO },
      { title: 'Hit ratio', expr: column(LATEST.runHitRatio), look: SHARE },
      { title: 'Duration', expr: column(LATEST.runDuration), look: SECONDS },
    ],
    sortBy: 'Ended',
  });
}

export function latestFailures(title = 'Latest failures', match: Match = {}): Panel {
  return table(
    title,
    "Each suite's newest failures, whatever the time range. The link opens the failing step, or else the test.",
    {
      labels: [...TEST_LABELS, 'step', 'outcome', 'reason'],
      spans: { expr: asTime(column(LATEST.failure, {}, match)), column: { title: 'Ended', look: AGO } },
      columns: [],
      sortBy: 'Ended',
      links: TO_TEST,
    },
  );
}
