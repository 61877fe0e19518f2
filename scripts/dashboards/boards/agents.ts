import { EVALUATION } from '../../../src/metrics/evaluation/catalogue.js';
import { LLM, RUNS, TESTS } from '../../../src/metrics/results/catalogue.js';
import {
  BENCHMARK_TRENDS,
  CONFIGURATION_TRENDS,
  LATEST,
  OWN_SCORES,
} from '../../../src/metrics/trends/catalogue.js';
import { board } from '../parts/board.js';
import { inRangeAndEver } from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import { atLeast, COUNT, DOLLARS, type Look, NONE_IS_GOOD, NUMBER, SECONDS, SHARE } from '../parts/looks.js';
import { lines, stat } from '../parts/panels.js';
import { column, FAILURES, howMany, type Match, ratio, series, sumBy, trend } from '../parts/promql.js';
import { breakdown, type Column, table } from '../parts/table.js';
import { BOTH, latestFailures } from './shared.js';

const [LAST, RECENT, BASELINE] = [{ window: 'last' }, { window: 'recent' }, { window: 'baseline' }];
const CONFIGURATION = ['suite', 'model', 'configuration'];
const PLACE = ['suite', 'benchmark', 'test_group', 'benchmark_environment', 'benchmark_instance'];
const ENTRY = [...PLACE, 'model', 'configuration'];
const CHANGE = atLeast(SHARE, -LIMITS.scoreDrop);
const PASSED = { score: OWN_SCORES.passRatio };
const CHANGED = { score: OWN_SCORES.change };
const { info, cases: judged, namedScore, scored, stepDuration, cost } = CONFIGURATION_TRENDS;
const { score, bound, cases, costPerSuccess } = BENCHMARK_TRENDS;

/** Weighted by cases, so that it is right over several configurations and exporters. */
const overallScore = ratio(
  sumBy([], `${series(score, PASSED)} * ${series(cases, PASSED)}`),
  sumBy([], series(cases, PASSED)),
);

/** A score, its interval and its cases. */
function estimateColumns(title: string, look: Look, picked: Record<string, string>, match?: Match): Column[] {
  return [
    { title, expr: column(score, picked, match), look },
    { title: 'At least', expr: column(bound, { ...picked, score_bound: 'low' }, match), look },
    { title: 'At most', expr: column(bound, { ...picked, score_bound: 'high' }, match), look },
    { title: 'Cases', expr: column(cases, picked, match) },
  ];
}

const now = [
  stat(
    'Score, last runs',
    "Passed cases over those that were neither skipped nor blocked, in each configuration's last full run of each benchmark.",
    SHARE,
    overallScore,
  ),
  stat(
    'Worst change in score',
    'The score of the recent runs less that of the baseline, over the cases that both have, in the configuration and benchmark where it is lowest.',
    CHANGE,
    `min(${series(score, CHANGED)})`,
  ),
  stat(
    'Stopped early',
    'Suites whose newest run stopped early or was cut short.',
    NONE_IS_GOOD,
    howMany(`${series(LATEST.stoppedEarly)} == 1`, series(LATEST.lastRun)),
  ),
  stat(
    'Claims overruled',
    `Steps where the judge contradicted the agent's own claim. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(EVALUATION.overruled)),
  ),
];

const passed = column(score, PASSED);

const benchmarks = table(
  'Score by benchmark',
  "Each configuration's last full run, with a 95% interval. Compare within one benchmark only. Where intervals overlap, the compare command says whether the difference is real.",
  {
    labels: ENTRY,
    columns: [
      ...estimateColumns('Score', SHARE, PASSED),
      {
        title: 'Behind best',
        expr: `max without (model, configuration) (${passed}) - ignoring (model, configuration) group_right () ${passed}`,
        look: SHARE,
      },
      { title: 'Change', expr: column(score, CHANGED), look: CHANGE },
      { title: 'Cost a success', expr: column(costPerSuccess), look: DOLLARS },
    ],
    sortBy: ['Suite', 'Benchmark', 'Behind best'],
  },
);

const otherScores = table(
  'Named scores and trials',
  "Evaluators' scores on their own scales, over the cases that have them. pass@K is the chance that any of K trials of a case passes, and pass^K that all do.",
  {
    labels: [...ENTRY, 'score'],
    columns: estimateColumns('Mean', NUMBER, {}, { score: `!${Object.values(OWN_SCORES).join('|')}` }),
    sortBy: ['Suite', 'Benchmark', 'Score'],
  },
);

const scores = [
  lines(
    'Score over time',
    "The score of each configuration's last full run of each benchmark, as it stood at the time. Of several exporters, the mean.",
    SHARE,
    [
      {
        title: ENTRY.map((label) => `{{${label}}}`).join(' '),
        expr: `avg by (${ENTRY.join(', ')}) (${trend(score, PASSED)})`,
      },
    ],
  ),
  table(
    'Named scores over time',
    'Each mean, beside the share of judged executions that have the score. A mean can rise because the worst cases lost theirs.',
    {
      labels: [...CONFIGURATION, 'score'],
      columns: Object.entries({ Recent: RECENT, Baseline: BASELINE }).flatMap(([title, window]) => [
        { title, expr: column(namedScore, window), look: NUMBER },
        {
          title: `${title} scored`,
          expr: `${column(scored, window)} / ignoring (score) group_left () ${column(judged, window)}`,
          look: SHARE,
        },
      ]),
    },
  ),
];

const configurations = table(
  'Time and cost by configuration',
  'Over its last full run of each benchmark. The link opens the newest of those.',
  {
    labels: CONFIGURATION,
    spans: { expr: column(info) },
    columns: [
      { title: 'Executions', expr: column(judged, LAST) },
      { title: 'Step time', expr: column(stepDuration, LAST), look: SECONDS },
      { title: 'Cost a case', expr: column(cost, LAST), look: DOLLARS },
    ],
  },
);

const failures = [
  breakdown(
    'Failure kinds',
    `Cases that count against a suite's score. ${BOTH}`,
    TESTS.notPassed,
    ['suite', 'reason'],
    { match: { outcome: FAILURES } },
  ),
  breakdown(
    'Failure kinds by configuration',
    `The same, for cases that name a model or a configuration. ${BOTH}`,
    EVALUATION.failures,
    ['model', 'configuration', 'reason'],
  ),
  breakdown(
    'Why runs stopped early',
    `Runs that say they ended before their last test. ${BOTH}`,
    RUNS.stoppedEarly,
    ['suite', 'reason'],
  ),
];

const judging = [
  breakdown(
    "The judge's verdicts",
    `Verdicts on steps, and the times that the judge gave none. ${BOTH}`,
    EVALUATION.verdicts,
    ['verdict'],
  ),
  breakdown(
    'Overruled claims by suite',
    `Steps where the judge contradicted the agent. ${BOTH}`,
    EVALUATION.overruled,
    ['suite'],
  ),
  breakdown(
    'Guardrails',
    `Guardrail checks, by whether they blocked something. ${BOTH}`,
    EVALUATION.guardrails,
    ['result'],
  ),
];

const checks = [
  breakdown(
    'Checks',
    `A failed check fails its test unless it is informational. ${BOTH}`,
    EVALUATION.checks,
    ['check_type', 'priority', 'outcome'],
  ),
  breakdown(
    'Events',
    `Dialogs, tabs, script errors and the like, in passed tests too. ${BOTH}`,
    EVALUATION.events,
    ['event', 'kind'],
  ),
];

const subjects = [
  breakdown(
    'Tests by agent version',
    `Executions against each version of an agent. ${BOTH}`,
    EVALUATION.agentTests,
    ['agent_name', 'agent_version', 'outcome'],
  ),
  breakdown('Benchmark runs', `Closed runs, by where they ran. ${BOTH}`, EVALUATION.benchmarkRuns, [
    'benchmark',
    'benchmark_environment',
    'outcome',
  ]),
];

const spent = [
  breakdown(
    'Cost by model',
    `As the results say, or at the configured prices. ${BOTH}`,
    LLM.modelCost,
    ['suite', 'model'],
    { look: DOLLARS },
  ),
  lines('Cost a case', "The mean cost of a case in each configuration's last full run.", DOLLARS, [
    {
      title: '{{suite}} {{model}} {{configuration}}',
      expr: `max by (${CONFIGURATION.join(', ')}) (${trend(cost, LAST)})`,
    },
  ]),
];

export const agents = board('agents', {
  description: 'How models and configurations score, how they fail, and what they cost.',
  rows: {
    'Which configuration does best, and is any getting worse?': [
      now,
      [benchmarks],
      [otherScores],
      ...scores.map((panel) => [panel]),
    ],
    'How do they fail?': [failures.slice(0, 2), failures.slice(2), [latestFailures()]],
    'What do judges, checks and guardrails say?': [judging, checks],
    'What was tested, and at what cost?': [subjects, spent, [configurations]],
  },
});
