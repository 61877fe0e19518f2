import { PROBLEMS, SITE_ERRORS, TEST_STATES, TROUBLES, WINDOWS } from '../../history/index.js';
import { OUTCOMES } from '../../model/index.js';
import { closed, gauge, label, type Section } from '../metric.js';

const WINDOW = closed('window', WINDOWS);
const STATE = closed('state', TEST_STATES);
const OUTCOME = closed('outcome', OUTCOMES);
const REASON = label('reason');
const SPAN = [label('trace_id'), label('span_id')];
const RUN = [...SPAN, label('branch'), label('commit'), OUTCOME];
const CONFIGURATION = [label('model'), label('configuration')];
const TEST = [label('test_id'), label('test'), label('platform'), label('viewport'), ...CONFIGURATION];
const STEP = [...TEST, label('step_number'), label('step')];

export const SUITE_TRENDS = {
  expectedInterval: gauge(
    'expected_run_interval_seconds',
    'How often the suite should run, where expected_interval is set.',
  ),
  runs: gauge('window_runs', 'Runs in the window.', WINDOW),
  tests: gauge(
    'window_tests',
    "Test executions in all of the window's runs. The clips of an untrusted scenario are blocked.",
    WINDOW,
    OUTCOME,
  ),
  passRatio: gauge('pass_ratio', 'Passed tests over those that were neither skipped nor blocked.', WINDOW),
  blockedRatio: gauge('blocked_ratio', 'Blocked tests over those that were not skipped.', WINDOW),
  runDuration: gauge('median_run_duration_seconds', 'Median wall time of a run.', WINDOW),
  meanTestDuration: gauge(
    'mean_test_duration_seconds',
    'Mean wall time of a test that was not skipped.',
    WINDOW,
  ),
  medianTestDuration: gauge('median_test_duration_seconds', 'Median wall time of those tests.', WINDOW),
  p95TestDuration: gauge('p95_test_duration_seconds', '95th percentile of their wall time.', WINDOW),
  tokens: gauge(
    'mean_run_tokens',
    'Tokens a run, over the runs that report them.',
    WINDOW,
    closed('token_type', ['input', 'output']),
  ),
  cost: gauge('mean_run_cost_usd', 'Cost of a run, over the runs that have one.', WINDOW),
};

export const LATEST = {
  lastRun: gauge('last_run_timestamp_seconds', 'When the newest closed run ended.'),
  lastRunInfo: gauge('last_run_info', "The newest closed run's span and outcome.", ...RUN),
  stoppedEarly: gauge(
    'last_run_stopped_early',
    '1, with a reason, if the newest closed run stopped early or was cut short.',
    REASON,
  ),
  partial: gauge(
    'last_run_partial',
    '1 if the newest closed run stopped early, or is partial or empty, and so is in no window.',
  ),
  runEnd: gauge('recent_run_timestamp_seconds', 'When each of the 20 newest runs ended.', ...RUN),
  runDuration: gauge('recent_run_duration_seconds', 'Wall time of each of those runs.', ...RUN),
  runTests: gauge('recent_run_tests', 'Tests in each of those runs, skipped ones included.', ...RUN),
  runPassRatio: gauge('recent_run_pass_ratio', 'Pass ratio of each of those runs.', ...RUN),
  runHitRatio: gauge('recent_run_cache_hit_ratio', 'Cache hit ratio of each of those runs.', ...RUN),
  runReplayRatio: gauge('recent_run_cache_replay_ratio', 'Cache replay ratio of each of those runs.', ...RUN),
  failure: gauge(
    'recent_failure_timestamp_seconds',
    "When each of the 20 newest failures in those runs ended. The span is the failing step's, or else the test's.",
    ...TEST,
    label('step'),
    OUTCOME,
    REASON,
    ...SPAN,
  ),
};

export const CACHE_TRENDS = {
  hitRatio: gauge(
    'cache_hit_ratio',
    "TestPilot's hit ratio: replays and fallbacks over all steps that are not assertions.",
    WINDOW,
  ),
  replayRatio: gauge(
    'cache_replay_ratio',
    'The strict ratio: replays over the steps that are not assertions and ran.',
    WINDOW,
  ),
  errorRatio: gauge('cache_error_ratio', "TestPilot's error ratio: fallbacks over all steps.", WINDOW),
  eligible: gauge('window_cache_eligible_steps', "The hit ratio's denominator.", WINDOW),
  used: gauge('window_cache_used_steps', "The hit ratio's numerator.", WINDOW),
  reached: gauge('window_cache_reached_steps', "The replay ratio's denominator.", WINDOW),
  replayed: gauge('window_cache_replayed_steps', "The replay ratio's numerator.", WINDOW),
  steps: gauge('window_cache_steps', "The error ratio's denominator.", WINDOW),
  fallback: gauge('window_cache_fallback_steps', "The error ratio's numerator.", WINDOW),
  expectedReplayRatio: gauge(
    'cache_expected_replay_ratio',
    'What the recent replay ratio would be if each step that passed had been replayed as often as in the baseline.',
  ),
  unusedRatio: gauge(
    'cache_unused_ratio',
    "Steps that were not replayed, by reason, over the replay ratio's denominator.",
    WINDOW,
    REASON,
  ),
  unusedGrowth: gauge(
    'cache_unused_growth_ratio',
    'The one reason whose share grew most from the baseline to the recent runs, and by how much.',
    REASON,
  ),
  saved: gauge('cache_saved_seconds', 'An estimate of the time that replays save in one run.', WINDOW),
  lostTests: gauge('cache_lost_tests', 'Tests with a step that lost its cache, listed or not.'),
  lostSteps: gauge('cache_lost_steps', 'Steps that lost their cache, listed or not.'),
  sourceUses: gauge(
    'cache_source_uses',
    'Executions in the recent and baseline runs that named this test as their cache source. The 20 most used.',
    label('test_id'),
    label('test'),
  ),
};

export const TEST_TRENDS = {
  inState: gauge('tests_in_state', 'Tests of the suite in each state, listed or not.', STATE),
  baselineFlaky: gauge(
    'baseline_flaky_tests',
    'Tests that were flaky before the recent runs, or are flaky and quarantined.',
  ),
  unlisted: gauge('unlisted_tests', 'Tests of the suite that test_series_limit leaves without series.'),
  info: gauge(
    'test_info',
    "The test's state, and the outcome and span of its newest execution that was not skipped.",
    ...TEST,
    STATE,
    OUTCOME,
    ...SPAN,
  ),
  passRatio: gauge('test_pass_ratio', "Passes over the test's last judged executions.", ...TEST),
  executions: gauge('test_judged_executions', 'How many executions that ratio covers.', ...TEST),
  flaky: gauge('test_flaky', '1 if the test is flaky, rather than newly broken or fixed.', ...TEST),
  streak: gauge('test_failure_streak', 'Failures since the test last passed.', ...TEST),
  duration: gauge(
    'test_mean_duration_seconds',
    "Mean wall time of the test's own recent and baseline executions.",
    ...TEST,
    WINDOW,
  ),
  lostSteps: gauge('test_cache_lost_steps', 'Steps of the test that lost their cache, if any did.', ...TEST),
};

export const STEP_TRENDS = {
  info: gauge(
    'step_info',
    "The step's outcome and span when it last failed, or else when it last ran.",
    ...STEP,
    OUTCOME,
    ...SPAN,
  ),
  duration: gauge('step_mean_duration_seconds', "Mean wall time over the test's last executions.", ...STEP),
  failureRatio: gauge('step_failure_ratio', 'Failures over the times that it was judged in those.', ...STEP),
  replayRatio: gauge('step_cache_replay_ratio', 'Replays over the times that it ran in those.', ...STEP),
  lostCache: gauge(
    'step_cache_lost_ratio',
    'For the 20 steps that lost most of their cache: how far the replay ratio fell, why, and the newest span.',
    ...STEP,
    REASON,
    ...SPAN,
  ),
};

export const BREAKAGES = {
  tests: gauge(
    'broken_tests',
    'Tests that used to pass and now keep failing, by cause and owner. Flaky and quarantined ones are left out.',
    label('cause'),
    label('owner'),
  ),
  streak: gauge(
    'broken_failure_streak',
    'The most failures in a row among those tests, with what is known of that test: its message, step, first run, commits and span.',
    ...[
      'cause',
      'owner',
      'message',
      'tests',
      'step',
      'first_run_time',
      'first_commit',
      'last_pass_commit',
      'commits_url',
      'test_key',
    ].map(label),
    ...SPAN,
  ),
};

export const SPENDING = {
  testSeconds: gauge(
    'test_window_seconds',
    'The 20 tests that took longest in all, over the recent and baseline runs.',
    ...TEST,
  ),
  testCost: gauge('test_window_cost_usd', 'The 20 tests that cost most in those runs.', ...TEST),
  stepSeconds: gauge(
    'step_window_seconds',
    'The 20 steps that took longest in those runs, in all tests together.',
    label('step'),
  ),
  stepCost: gauge(
    'step_window_cost_usd',
    'The 20 steps that cost most in those runs. Where only a whole test has a cost, its steps share it.',
    label('step'),
  ),
  slowdown: gauge(
    'slowdown_seconds',
    'What the 20 tests and the 20 steps that slowed most have gained, and since which commit. A whole test has no step.',
    ...TEST,
    label('step'),
    label('commit'),
  ),
};

export const CONFIGURATION_TRENDS = {
  info: gauge(
    'configuration_info',
    "The span of the configuration's newest full run.",
    ...CONFIGURATION,
    ...SPAN,
  ),
  runs: gauge('configuration_window_runs', "Runs in the configuration's window.", ...CONFIGURATION, WINDOW),
  cases: gauge(
    'configuration_judged_tests',
    'Executions that were neither skipped nor blocked.',
    ...CONFIGURATION,
    WINDOW,
  ),
  score: gauge(
    'configuration_score_ratio',
    'The share of those that passed, over all benchmarks. Compare configurations by testrun_benchmark_score.',
    ...CONFIGURATION,
    WINDOW,
  ),
  namedScore: gauge(
    'configuration_mean_score',
    'The mean of each named score, on its own scale.',
    ...CONFIGURATION,
    WINDOW,
    label('score'),
  ),
  scored: gauge(
    'configuration_scored_tests',
    'The executions behind that mean.',
    ...CONFIGURATION,
    WINDOW,
    label('score'),
  ),
  stepDuration: gauge(
    'configuration_mean_step_duration_seconds',
    'Mean wall time of a step that ran.',
    ...CONFIGURATION,
    WINDOW,
  ),
  cost: gauge(
    'configuration_mean_test_cost_usd',
    'Mean cost of a case that has one.',
    ...CONFIGURATION,
    WINDOW,
  ),
};

const BENCHMARK = [
  ...['benchmark', 'test_group', 'benchmark_environment', 'benchmark_instance'].map(label),
  ...CONFIGURATION,
];

/** The values of `score` that are no evaluator's. */
export const OWN_SCORES = { passRatio: 'pass_ratio', change: 'pass_ratio_change' };

export const BENCHMARK_TRENDS = {
  score: gauge(
    'benchmark_score',
    'The mean over cases, each as the mean of its trials.',
    ...BENCHMARK,
    label('score'),
  ),
  bound: gauge(
    'benchmark_score_bound',
    'The ends of its 95% interval.',
    ...BENCHMARK,
    label('score'),
    closed('score_bound', ['low', 'high']),
  ),
  cases: gauge('benchmark_scored_cases', 'The cases behind it.', ...BENCHMARK, label('score')),
  costPerSuccess: gauge(
    'benchmark_cost_per_success_usd',
    'The cost of all executions that have one, over those of them that passed.',
    ...BENCHMARK,
  ),
};

/** When a problem's first run started and its commit, and the commit of the run before. */
export const SINCE = ['first_run_time', 'first_commit', 'last_good_commit'].map(label);
const OCCURRENCE = [label('test_key'), ...SPAN, ...SINCE];

export const SYMPTOMS = {
  judge: gauge(
    'judge_unanswered_ratio',
    'Steps for which the judge had no answer, over those put to it in the newest runs that have five.',
    label('test'),
    ...OCCURRENCE,
  ),
  promoted: gauge(
    'promoted_test_failure_streak',
    'Runs in a row in which a case promoted into the regression suite has failed.',
    ...TEST,
    label('owner'),
    label('step'),
    REASON,
    ...OCCURRENCE,
  ),
  siteErrors: gauge(
    'risen_site_errors_per_test',
    'While site errors are up: how many a passed test has in the last run, and had before the rise.',
    closed('event', SITE_ERRORS),
    closed('window', ['last', 'baseline']),
    label('test'),
    ...OCCURRENCE,
  ),
  trouble: gauge(
    'recent_trouble_ratio',
    'A share of the recent tests or steps, without quarantined tests. Only where that lowers it.',
    closed('trouble', TROUBLES),
  ),
  problem: gauge(
    'problem_start_timestamp_seconds',
    'When the first run with a problem started. One series for each problem, and for each scenario with a faulty rig.',
    closed('problem', PROBLEMS),
    ...['scenario', 'tests', 'step', 'main_cause'].map(label),
    ...OCCURRENCE,
  ),
};

export const TREND_SECTIONS: Section[] = [
  {
    title: 'Suite trends',
    intro:
      '`window` is `last`, `recent` or `baseline`. [Trends](trends.md) defines the windows, the states and the limits.',
    metrics: SUITE_TRENDS,
  },
  { title: 'Latest runs and failures', intro: 'These include partial and empty runs.', metrics: LATEST },
  { title: 'Cache trends', metrics: CACHE_TRENDS },
  {
    title: 'Test trends',
    intro:
      'The worst `metrics.test_series_limit` tests are listed. `platform`, `viewport`, `model` and `configuration` are there only where the test has them.',
    metrics: TEST_TRENDS,
  },
  {
    title: 'Broken tests',
    intro:
      'Up to `metrics.label_value_limit` causes, oldest first; the rest are `__other__`. See [explaining failures](explaining-failures.md).',
    metrics: BREAKAGES,
  },
  { title: 'Time and money', metrics: SPENDING },
  {
    title: 'Step trends',
    intro: 'The 20 slowest steps, the 20 that fail most, and the steps of the worst tests.',
    metrics: STEP_TRENDS,
  },
  {
    title: 'Configuration trends',
    intro:
      'For all tests in the formats `testrun`, `promptfoo` and `inspect`, and any other with a model, a configuration or a score. Each configuration has windows of its own, and a label that it lacks is `unspecified`.',
    metrics: CONFIGURATION_TRENDS,
  },
  {
    title: 'Scores by benchmark',
    intro:
      "From each configuration's last full run of each benchmark. `score` is `pass_ratio`, `pass_ratio_change`, `pass@K`, `pass^K` or a named score; see [Trends](trends.md#scores). `test_group` is the benchmark's suite, where only one ran.",
    metrics: BENCHMARK_TRENDS,
  },
  {
    title: 'Judges, promoted cases, site errors and other problems',
    intro:
      'For the default branch. The labels name a test that shows the problem, and the run and commit where it began. Up to `metrics.label_value_limit` promoted cases are listed.',
    metrics: SYMPTOMS,
  },
];
