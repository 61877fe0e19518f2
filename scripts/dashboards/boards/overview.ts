import { RUNS, STEPS, TESTS } from '../../../src/metrics/results/catalogue.js';
import { CACHE_TRENDS, LATEST, SUITE_TRENDS, TEST_TRENDS } from '../../../src/metrics/trends/catalogue.js';
import { OUTCOMES } from '../../../src/model/index.js';
import { board } from '../parts/board.js';
import { type Count, countEver, countInBar, countInRange } from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import { drillDown } from '../parts/links.js';
import {
  AGO,
  atMost,
  COUNT,
  NONE_IS_BEST,
  NONE_IS_GOOD,
  orNone,
  OUTCOME_COLOURS,
  SECONDS,
  SHARE,
} from '../parts/looks.js';
import { bars, lines, type Panel, stat, sums } from '../parts/panels.js';
import {
  asTime,
  column,
  FAILURES,
  howMany,
  JUDGED,
  partOf,
  quantile,
  ratio,
  series,
  sumBy,
  trend,
} from '../parts/promql.js';
import { breakdown, table } from '../parts/table.js';
import { causes, declines } from './explanations.js';
import {
  BOTH,
  cacheRatio,
  latestFailures,
  PASS_RATIO,
  recentRuns,
  REPLAY_RATIO,
  testsInState,
} from './shared.js';

const LAST = { window: 'last' };

const now = [
  stat(
    'Suites not passing',
    'Suites whose newest run failed, errored, was incomplete or had a NEAR clip.',
    NONE_IS_GOOD,
    howMany(series(LATEST.lastRunInfo, { outcome: FAILURES }), series(LATEST.lastRunInfo)),
  ),
  stat(
    'Pass ratio, last runs',
    "Passed tests over those that were neither skipped nor blocked, in each suite's last full run.",
    PASS_RATIO,
    ratio(
      sumBy([], series(SUITE_TRENDS.tests, { ...LAST, outcome: 'passed' })),
      sumBy([], series(SUITE_TRENDS.tests, { ...LAST, outcome: JUDGED })),
    ),
  ),
  stat(
    'Newly broken tests',
    'Tests that used to pass and now keep failing.',
    NONE_IS_GOOD,
    testsInState('newly_broken'),
  ),
  stat(
    'Flaky tests',
    'Tests that pass and fail by turns, or pass only on a retry.',
    NONE_IS_BEST,
    testsInState('flaky'),
  ),
  stat(
    'Cache replay ratio',
    'Steps that ran from the cache alone, over those that could have, in the recent runs.',
    REPLAY_RATIO,
    cacheRatio('replay', 'recent'),
  ),
  stat(
    'Newest run',
    'When the newest run of any chosen suite ended.',
    AGO,
    asTime(`max(${series(LATEST.lastRun)})`),
  ),
];

const suites = table('Suites', "Each suite's newest run, and the figures of its last full run.", {
  labels: ['suite', 'outcome', 'branch', 'commit'],
  spans: { expr: column(LATEST.lastRunInfo), labels: ['outcome', 'branch', 'commit'] },
  columns: [
    { title: 'Ended', expr: asTime(column(LATEST.lastRun)), look: AGO },
    { title: 'Pass ratio', expr: column(SUITE_TRENDS.passRatio, LAST), look: PASS_RATIO },
    {
      title: 'Blocked',
      expr: column(SUITE_TRENDS.blockedRatio, LAST),
      look: atMost(SHARE, LIMITS.blockedRatio),
    },
    {
      title: 'Newly broken',
      expr: column(TEST_TRENDS.inState, { state: 'newly_broken' }),
      look: NONE_IS_GOOD,
    },
    { title: 'Flaky', expr: column(TEST_TRENDS.inState, { state: 'flaky' }), look: NONE_IS_BEST },
    { title: 'Replay ratio', expr: column(CACHE_TRENDS.replayRatio, LAST), look: REPLAY_RATIO },
    { title: 'Duration', expr: column(SUITE_TRENDS.runDuration, LAST), look: SECONDS },
    { title: 'Test p50', expr: column(SUITE_TRENDS.medianTestDuration, LAST), look: SECONDS },
    { title: 'Test p95', expr: column(SUITE_TRENDS.p95TestDuration, LAST), look: SECONDS },
  ],
  sortBy: 'Ended',
  links: { suite: [drillDown('tests', 'suite'), drillDown('cache', 'suite')] },
});

const withClips = (outcomes: readonly string[]): string[] =>
  outcomes.flatMap((each) => [each, `${each} clips`]);

function totalsOf(title: string, period: string, count: Count): Panel {
  const tests = (format: string): string => count(TESTS.tests, { by: ['outcome'], match: { format } });
  return sums(
    title,
    `${period} Retries of one execution count once. Failures are failed, errored, incomplete or near. The pass ratio leaves out skipped and blocked tests, and safety clips, since counters cannot tell the untrusted ones.`,
    [
      { title: 'closed runs', expr: count(RUNS.runs) },
      { title: '{{outcome}}', expr: tests('!halos') },
      { title: '{{outcome}} clips', expr: tests('halos') },
    ],
    [
      { title: 'Runs', of: ['closed runs'] },
      { title: 'Tests', of: withClips(OUTCOMES) },
      { title: 'Failures', of: withClips(FAILURES) },
      { title: 'Pass ratio', of: ['passed'], over: JUDGED, look: orNone(PASS_RATIO, 'No tests') },
    ],
  );
}

const totals = [
  totalsOf(
    'In range',
    'What ran within the time range. Old reports that Prometheus cannot place in time are left out; load a backfill to place them.',
    countInRange,
  ),
  totalsOf('All recorded', 'Everything that the exporter holds.', countEver),
];

const overTime = [
  bars(
    'Tests by outcome',
    'Test executions in each interval.',
    COUNT,
    [{ title: '{{outcome}}', expr: countInBar(TESTS.tests, { by: ['outcome'] }) }],
    { colours: OUTCOME_COLOURS },
  ),
  lines(
    'Pass ratio by suite',
    "The pass ratio of each suite's last full run, as it stood at the time. Where a suite has several sets of labels, the lowest.",
    PASS_RATIO,
    [{ title: '{{suite}}', expr: `min by (suite) (${trend(SUITE_TRENDS.passRatio, LAST)})` }],
  ),
];

const reasons = [
  breakdown(
    'Failures by category',
    `Tests that count against the pass ratio, by the category that their report gives. ${BOTH}`,
    TESTS.notPassed,
    ['reason', 'outcome'],
    {
      match: { outcome: FAILURES },
    },
  ),
  breakdown(
    'Blocked and skipped tests',
    `Tests that were not judged, and why. ${BOTH}`,
    TESTS.notPassed,
    ['reason', 'outcome'],
    {
      match: { outcome: ['blocked', 'skipped'] },
    },
  ),
];

const STEP_KIND = ['step_type', 'execution_mode'];

const latency = [
  lines(
    'Test latency, p50 and p95',
    "Wall time of the tests in each suite's last full run. Where a suite has several sets of labels, the highest.",
    SECONDS,
    Object.entries({ p50: SUITE_TRENDS.medianTestDuration, p95: SUITE_TRENDS.p95TestDuration }).map(
      ([name, metric]) => ({ title: `${name} {{suite}}`, expr: `max by (suite) (${trend(metric, LAST)})` }),
    ),
  ),
  table(
    'Step latency, p50 and p95',
    'Wall time of every recorded step that ran, estimated from histogram buckets.',
    {
      labels: STEP_KIND,
      columns: Object.entries({ p50: 0.5, p95: 0.95 }).map(([title, share]) => ({
        title,
        expr: quantile(share, sumBy([...STEP_KIND, 'le'], series(partOf(STEPS.duration, 'bucket')))),
        look: SECONDS,
      })),
      sortBy: 'p95',
    },
  ),
];

export const overview = board('overview', {
  description: 'Whether the suites pass, what ran, and the way from a failure to its span.',
  rows: {
    'Is everything passing?': [now, [suites], [causes()], [declines]],
    'What ran?': [totals, overTime, reasons],
    'Which runs, and what failed in them?': [[recentRuns()], [latestFailures()]],
    'How long does it take?': [latency],
  },
});
