import { RUNS, STEPS, TESTS } from '../../../src/metrics/results/catalogue.js';
import { CACHE_TRENDS, LATEST, SUITE_TRENDS, TEST_TRENDS } from '../../../src/metrics/trends/catalogue.js';
import { board } from '../parts/board.js';
import {
  countEver,
  countInBar,
  countInRange,
  inRangeAndEver,
  quantile,
  ratioInRangeAndEver,
} from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import { drillDown } from '../parts/links.js';
import {
  AGO,
  atMost,
  COUNT,
  NONE_IS_BEST,
  NONE_IS_GOOD,
  OUTCOME_COLOURS,
  SECONDS,
  SHARE,
} from '../parts/looks.js';
import { bars, lines, stat } from '../parts/panels.js';
import { asTime, column, FAILURES, howMany, JUDGED, ratio, series, sumBy, trend } from '../parts/promql.js';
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

const totals = [
  stat(
    'Runs',
    `Runs that have closed. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(RUNS.runs)),
  ),
  stat(
    'Tests',
    `Test executions of any outcome. Retries of one execution count once. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(TESTS.tests)),
  ),
  stat(
    'Failures',
    `Executions that count against the pass ratio: failed, errored, incomplete or near. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(TESTS.tests, { match: { outcome: FAILURES } })),
  ),
  stat(
    'Pass ratio',
    `Passed tests over those that were neither skipped nor blocked. Safety clips are left out, since counters cannot tell the untrusted ones. ${BOTH}`,
    PASS_RATIO,
    ratioInRangeAndEver(
      (count) => count(TESTS.tests, { match: { outcome: 'passed', format: '!halos' } }),
      (count) => count(TESTS.tests, { match: { outcome: JUDGED, format: '!halos' } }),
    ),
  ),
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
    "The pass ratio of each suite's last full run, as it stood at the time.",
    PASS_RATIO,
    [
      {
        title: '{{suite}}',
        expr: ratio(
          sumBy(['suite'], trend(SUITE_TRENDS.tests, { ...LAST, outcome: 'passed' })),
          sumBy(['suite'], trend(SUITE_TRENDS.tests, { ...LAST, outcome: JUDGED })),
        ),
      },
    ],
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
    `Wall time of the steps that ran, estimated from histogram buckets. ${BOTH}`,
    {
      labels: ['step_type', 'execution_mode'],
      columns: [
        { title: 'p50 in range', share: 0.5, count: countInRange },
        { title: 'p95 in range', share: 0.95, count: countInRange },
        { title: 'p50 of all', share: 0.5, count: countEver },
        { title: 'p95 of all', share: 0.95, count: countEver },
      ].map(({ title, share, count }) => ({
        title,
        expr: quantile(share, count, STEPS.duration, ['step_type', 'execution_mode']),
        look: SECONDS,
      })),
      sortBy: 'p95 of all',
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
