import { ACTIONS, STEPS, TESTS } from '../../../src/metrics/results/catalogue.js';
import { STEP_TRENDS, TEST_TRENDS } from '../../../src/metrics/trends/catalogue.js';
import { board, labelVariable } from '../parts/board.js';
import { headingOf, STEP_NUMBER } from '../parts/columns.js';
import { inRangeAndEver } from '../parts/counts.js';
import {
  atMost,
  COUNT,
  NONE_IS_BEST,
  NONE_IS_GOOD,
  OUTCOME_COLOURS,
  SECONDS,
  SHARE,
  STATE_COLOURS,
} from '../parts/looks.js';
import { exemplarGraph, lines, type Panel, stat } from '../parts/panels.js';
import { column, FAILURES, type Match, runningTotal, series, sumBy, trend } from '../parts/promql.js';
import { breakdown, type Column, table, type TableOptions } from '../parts/table.js';
import { causes, longestTests, owners, slowdowns, stepSpending } from './explanations.js';
import { BOTH, latestFailures, PASS_RATIO, TEST_LABELS, testsInState, TO_TEST } from './shared.js';

const CHOSEN = { test: '$test' };
const TROUBLED = ['newly_broken', 'flaky', 'failing', 'fixed'];

const now = [
  stat(
    'Newly broken',
    'Tests that used to pass and now keep failing. Start with these.',
    NONE_IS_GOOD,
    testsInState('newly_broken'),
  ),
  stat(
    'Flaky',
    'Tests that pass and fail by turns, or pass only on a retry.',
    NONE_IS_BEST,
    testsInState('flaky'),
  ),
  stat(
    'Failing',
    'Tests that fail, and are neither newly broken nor flaky.',
    NONE_IS_BEST,
    testsInState('failing'),
  ),
  stat('Fixed', 'Tests that kept failing and now pass.', COUNT, testsInState('fixed')),
  stat('Passing', 'Tests that pass steadily.', COUNT, testsInState('passing')),
  stat(
    'Not listed',
    'Tests that metrics.test_series_limit leaves out of the tables. The worst are kept, and the figures beside this count them all.',
    COUNT,
    sumBy([], series(TEST_TRENDS.unlisted)),
  ),
];

function testTable(title: string, description: string, match: Match, sortBy: string): Panel {
  return table(title, description, {
    labels: [...TEST_LABELS, 'state', 'outcome'],
    spans: { expr: column(TEST_TRENDS.info, {}, match), labels: ['state', 'outcome'] },
    columns: [
      { title: 'Pass ratio', expr: column(TEST_TRENDS.passRatio), look: PASS_RATIO },
      { title: 'Of runs', expr: column(TEST_TRENDS.executions) },
      { title: 'Failure streak', expr: column(TEST_TRENDS.streak), look: NONE_IS_GOOD },
      { title: 'Duration', expr: column(TEST_TRENDS.duration, { window: 'recent' }), look: SECONDS },
      { title: 'Baseline', expr: column(TEST_TRENDS.duration, { window: 'baseline' }), look: SECONDS },
    ],
    sortBy,
    links: TO_TEST,
  });
}

const STEP_COLUMNS: Column[] = [
  { title: 'Duration', expr: column(STEP_TRENDS.duration), look: SECONDS },
  { title: 'Failure ratio', expr: column(STEP_TRENDS.failureRatio), look: atMost(SHARE, 0) },
  { title: 'Replay ratio', expr: column(STEP_TRENDS.replayRatio), look: SHARE },
];

function stepTable(title: string, description: string, steps: string, sortBy: TableOptions['sortBy']): Panel {
  return table(
    title,
    `${description} The link opens the step where it last failed, or else where it last ran.`,
    {
      labels: [...TEST_LABELS, 'step_number', 'step', 'outcome'],
      spans: {
        expr: `${column(STEP_TRENDS.info)} and ignoring (outcome, trace_id, span_id) (${steps})`,
        labels: ['outcome'],
      },
      columns: STEP_COLUMNS,
      sortBy,
      links: TO_TEST,
    },
  );
}

const overTime = [
  lines(
    'Tests by state',
    'How many tests were in each state that needs a look.',
    COUNT,
    [{ title: '{{state}}', expr: sumBy(['state'], trend(TEST_TRENDS.inState, { state: TROUBLED })) }],
    { colours: STATE_COLOURS },
  ),
  exemplarGraph(
    'Failures so far',
    'The running total. Each dot at the foot is an exemplar, which opens the trace of a failure.',
    { title: '{{outcome}}', expr: runningTotal(TESTS.tests, 'outcome', { outcome: FAILURES }) },
    OUTCOME_COLOURS,
  ),
];

const TEST_LEGEND = '{{test}} {{platform}} {{viewport}} {{model}} {{configuration}}';

const chosenOverTime = [
  lines(
    'Pass ratio of the chosen tests',
    "Over each test's last executions. Of many tests, the ten lowest are drawn.",
    PASS_RATIO,
    [{ title: TEST_LEGEND, expr: `bottomk(10, ${trend(TEST_TRENDS.passRatio, CHOSEN)})` }],
  ),
  lines(
    'Duration of the chosen tests',
    "The mean of each test's recent executions. Of many tests, the ten slowest are drawn.",
    SECONDS,
    [
      {
        title: TEST_LEGEND,
        expr: `topk(10, ${trend(TEST_TRENDS.duration, { ...CHOSEN, window: 'recent' })})`,
      },
    ],
  ),
];

const effort = [
  stat(
    'Passed on retry',
    `Tests that passed only after a retry. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(TESTS.passedOnRetry)),
  ),
  stat(
    'Over the time limit',
    `Tests that took longer than test_duration_limit, where it is set. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(TESTS.overLimit)),
  ),
  stat(
    'Repeated actions',
    `Actions that were the same as the one before them, a sign of a stuck agent. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(ACTIONS.repeated)),
  ),
  stat(
    'Time spent waiting',
    `Time in actions that only waited. ${BOTH}`,
    SECONDS,
    inRangeAndEver((count) => count(ACTIONS.waitSeconds)),
  ),
];

const breakdowns = [
  breakdown('Step failures by category', `Steps that ran and did not pass. ${BOTH}`, STEPS.notPassed, [
    'reason',
    'step_type',
  ]),
  breakdown('Tests by platform', `Executions on each platform. ${BOTH}`, TESTS.byPlatform, [
    'platform',
    'outcome',
  ]),
  breakdown('Actions by type', `What the steps did. ${BOTH}`, ACTIONS.actions, ['action']),
];

export const tests = board('tests', {
  description: 'Which tests are broken, flaky or slow, down to one test and its steps.',
  variables: [labelVariable('test', 'Test', series(TEST_TRENDS.info))],
  rows: {
    'Which tests need attention?': [
      now,
      [causes()],
      [owners],
      [
        testTable(
          'Broken, flaky and fixed tests',
          "Click a test's name to choose it for the next row. The link opens its newest execution.",
          { state: TROUBLED },
          'Failure streak',
        ),
      ],
      overTime,
    ],
    'One test and its steps': [
      [
        testTable(
          'The chosen tests',
          'The tests chosen under Test. The link opens the newest execution.',
          CHOSEN,
          'Duration',
        ),
      ],
      chosenOverTime,
      [
        stepTable(
          'Steps of the chosen tests',
          'The worst tests have all their steps here, and others only their slowest or most failing.',
          series(STEP_TRENDS.info, CHOSEN),
          [...TEST_LABELS, STEP_NUMBER].map(headingOf),
        ),
      ],
      [latestFailures('Latest failures of the chosen tests', CHOSEN)],
    ],
    'Which steps are the worst?': [
      [
        stepTable(
          'Most failing steps',
          "Steps that failed in their test's last executions.",
          `topk(20, ${series(STEP_TRENDS.failureRatio)} > 0)`,
          'Failure ratio',
        ),
      ],
      [
        stepTable(
          'Slowest steps',
          "By mean wall time over their test's last executions.",
          `topk(20, ${series(STEP_TRENDS.duration)})`,
          'Duration',
        ),
      ],
    ],
    'Where does the effort go?': [effort, [slowdowns], [longestTests], [stepSpending], breakdowns],
  },
});
