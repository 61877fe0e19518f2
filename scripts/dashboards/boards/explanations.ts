// Panels that say why: causes, owners, first commits, and where time and money go.
import { DECLINES } from '../../../src/metrics/declines/catalogue.js';
import { BREAKAGES, SPENDING } from '../../../src/metrics/trends/catalogue.js';
import { OPEN_COMMITS } from '../parts/links.js';
import { AGO, DOLLARS, LARGE, NONE_IS_BEST, NONE_IS_GOOD, SECONDS } from '../parts/looks.js';
import type { Panel } from '../parts/panels.js';
import { asTime, column, series, sumBy } from '../parts/promql.js';
import { table } from '../parts/table.js';
import { TEST_LABELS, TO_TEST } from './shared.js';

const FACTS = ['message', 'tests', 'step', 'first_commit', 'last_pass_commit', 'commits_url'];

export function causes(): Panel {
  return table(
    'Broken tests by cause',
    'Tests that used to pass and now keep failing, in a row for each cause and owner. The link opens the one that has failed longest.',
    {
      labels: ['suite', 'owner', ...FACTS],
      spans: {
        expr: column(BREAKAGES.streak),
        labels: [...FACTS, 'test_key', 'first_run_time'],
        column: { title: 'Streak' },
      },
      columns: [{ title: 'Broken', expr: column(BREAKAGES.tests), look: NONE_IS_GOOD }],
      hidden: ['cause', 'test_key', 'first_run_time'],
      links: { commits_url: [OPEN_COMMITS] },
      sortBy: 'Broken',
    },
  ).height(6);
}

export const owners = table(
  'Broken tests by owner',
  'Owners come from the results, the config or CODEOWNERS.',
  {
    labels: ['owner'],
    columns: [
      { title: 'Broken', expr: sumBy(['owner'], series(BREAKAGES.tests)), look: NONE_IS_GOOD },
      { title: 'Causes', expr: `count by (owner) (${sumBy(['owner', 'cause'], series(BREAKAGES.tests))})` },
    ],
    sortBy: 'Broken',
  },
).height(5);

const BEGINNING = ['first_run', 'first_commit', 'main_cause', 'test', 'step'];

export const declines = table(
  'Declines',
  "Figures that are worse than before, whether or not by enough to alert. A level is a ratio, a test's mean seconds or a run's tokens.",
  {
    labels: ['suite', 'decline', 'benchmark', 'model', 'configuration', 'first_commit', 'main_cause'],
    spans: { expr: asTime(column(DECLINES.start)), labels: BEGINNING, column: { title: 'Began', look: AGO } },
    columns: [
      { title: 'Before', expr: column(DECLINES.level, { window: 'baseline' }), look: LARGE },
      { title: 'Now', expr: column(DECLINES.level, { window: 'recent' }), look: LARGE },
    ],
    hidden: ['first_run', 'test', 'step'],
    sortBy: 'Began',
  },
).height(6);

export const lostStepsByStep = table(
  'Lost steps, by step',
  'The steps that lost their cache in most tests, why, and since which commit.',
  {
    labels: ['suite', 'step', 'reason', 'first_commit'],
    columns: [{ title: 'In tests', expr: column(DECLINES.lostStep), look: NONE_IS_BEST }],
    hidden: ['first_run'],
    sortBy: 'In tests',
  },
);

const WINDOWS = 'Added up over the recent and baseline runs.';

export const dearestTests = table('Tests that cost most', WINDOWS, {
  labels: TEST_LABELS,
  columns: [{ title: 'Cost', expr: column(SPENDING.testCost), look: DOLLARS }],
  sortBy: 'Cost',
  links: TO_TEST,
});

export const longestTests = table('Tests that take longest', WINDOWS, {
  labels: TEST_LABELS,
  columns: [{ title: 'In all', expr: column(SPENDING.testSeconds), look: SECONDS }],
  sortBy: 'In all',
  links: TO_TEST,
});

export const stepSpending = table('Steps that take longest or cost most', WINDOWS, {
  labels: ['suite', 'step'],
  columns: [
    { title: 'In all', expr: column(SPENDING.stepSeconds), look: SECONDS },
    { title: 'Cost', expr: column(SPENDING.stepCost), look: DOLLARS },
  ],
  sortBy: 'In all',
});

export const slowdowns = table(
  'What got slower',
  'The time that each test or step has gained, and since which commit. A row with no step is about the whole test.',
  {
    labels: [...TEST_LABELS, 'step', 'commit'],
    columns: [{ title: 'Slower by', expr: column(SPENDING.slowdown), look: SECONDS }],
    sortBy: 'Slower by',
    links: TO_TEST,
  },
);
