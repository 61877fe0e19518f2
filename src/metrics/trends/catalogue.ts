import { PROBLEMS, SITE_ERRORS, TEST_STATES, TROUBLES, WINDOWS } from '../../history/index.js';
import { closed, experimental, gauge, label, type Section } from '../metric.js';
import { OUTCOME } from '../results/catalogue.js';

const WINDOW = closed('window', WINDOWS);
const STATE = closed('state', TEST_STATES);
const REASON = label('reason');
const SPAN = [label('trace_id'), label('span_id')];
const RUN = [...SPAN, label('branch'), label('commit'), OUTCOME];
const CONFIGURATION = [label('model'), label('configuration')];
const TEST = [label('test_id'), label('test'), label('platform'), label('viewport'), ...CONFIGURATION];
const STEP = [...TEST, label('step_number'), label('step')];

export const SUITE_TRENDS = {
  expectedInterval: gauge(
    'expected_run_interval_seconds',
    'How often the suite should run. It exists only where expected_interval is set.',
  ),
  runs: gauge('window_runs', 'Runs in the window.', WINDOW),
  tests: gauge(
    'window_tests',
    'Test executions in the window. The clips of an untrusted safety scenario count as blocked.',
    WINDOW,
    OUTCOME,
  ),
  passRatio: gauge(
    'pass_ratio',
    'Passed tests divided by the tests that were neither skipped nor blocked.',
    WINDOW,
  ),
  blockedRatio: gauge('blocked_ratio', 'Blocked tests divided by the tests that were not skipped.', WINDOW),
  runDuration: gauge('median_run_duration_seconds', 'Median wall time of a run.', WINDOW),
  meanTestDuration: gauge(
    'mean_test_duration_seconds',
    'Mean wall time of a test that was not skipped.',
    WINDOW,
  ),
  medianTestDuration: gauge(
    'median_test_duration_seconds',
    'Median wall time of a test that was not skipped.',
    WINDOW,
  ),
  p95TestDuration: gauge(
    'p95_test_duration_seconds',
    '95th percentile of the wall time of a test that was not skipped.',
    WINDOW,
  ),
  tokens: gauge(
    'mean_run_tokens',
    'Mean tokens per run. Runs that report no tokens are left out.',
    WINDOW,
    closed('token_type', ['input', 'output']),
  ),
  cost: gauge('mean_run_cost_usd', 'Mean cost per run. Runs with no known cost are left out.', WINDOW),
};

export const LATEST = {
  lastRun: gauge('last_run_timestamp_seconds', 'When the newest closed run ended.'),
  lastRunInfo: gauge(
    'last_run_info',
    'Always 1. The labels give the span, commit and outcome of the newest closed run.',
    ...RUN,
  ),
  stoppedEarly: gauge(
    'last_run_stopped_early',
    '1 if the newest closed run stopped early or was cut short, and then the reason label says why.',
    REASON,
  ),
  partial: gauge(
    'last_run_partial',
    '1 if the newest closed run is in no window, because it stopped early, was partial or had no tests.',
  ),
  runEnd: gauge('recent_run_timestamp_seconds', 'When each of the 20 newest runs ended.', ...RUN),
  runDuration: gauge('recent_run_duration_seconds', 'Wall time of each of the 20 newest runs.', ...RUN),
  runTests: gauge('recent_run_tests', 'Tests in each of the 20 newest runs, skipped ones included.', ...RUN),
  runPassRatio: gauge('recent_run_pass_ratio', 'Pass ratio of each of the 20 newest runs.', ...RUN),
  runHitRatio: gauge('recent_run_cache_hit_ratio', 'Cache hit ratio of each of the 20 newest runs.', ...RUN),
  runReplayRatio: gauge(
    'recent_run_cache_replay_ratio',
    'Cache replay ratio of each of the 20 newest runs.',
    ...RUN,
  ),
  failure: gauge(
    'recent_failure_timestamp_seconds',
    'When each of the 20 newest failures ended. The span is that of the failing step, or else of the test.',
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
    "TestPilot's hit ratio: replays and fallbacks, divided by all steps that are not assertions.",
    WINDOW,
  ),
  replayRatio: gauge(
    'cache_replay_ratio',
    'Replays divided by the steps that ran, leaving out assertions.',
    WINDOW,
  ),
  errorRatio: gauge('cache_error_ratio', "TestPilot's error ratio: fallbacks divided by all steps.", WINDOW),
  eligible: gauge(
    'window_cache_eligible_steps',
    'Steps in the window that are not assertions. This is the denominator of the hit ratio.',
    WINDOW,
  ),
  used: gauge(
    'window_cache_used_steps',
    'Eligible steps in the window that were replayed or fell back. This is the numerator of the hit ratio.',
    WINDOW,
  ),
  reached: gauge(
    'window_cache_reached_steps',
    'Eligible steps in the window that ran. This is the denominator of the replay ratio.',
    WINDOW,
  ),
  replayed: gauge(
    'window_cache_replayed_steps',
    'Eligible steps in the window that were replayed. This is the numerator of the replay ratio.',
    WINDOW,
  ),
  steps: gauge(
    'window_cache_steps',
    'All steps in the window. This is the denominator of the error ratio.',
    WINDOW,
  ),
  fallback: gauge(
    'window_cache_fallback_steps',
    'Steps in the window that fell back to the agent. This is the numerator of the error ratio.',
    WINDOW,
  ),
  expectedReplayRatio: gauge(
    'cache_expected_replay_ratio',
    'What the recent replay ratio would be if each step that passed had been replayed as often as in the baseline.',
  ),
  unusedRatio: gauge(
    'cache_unused_ratio',
    'The share of the eligible steps that ran and were not replayed for this reason.',
    WINDOW,
    REASON,
  ),
  unusedGrowth: gauge(
    'cache_unused_growth_ratio',
    'How much the share of this reason for not replaying grew since the baseline. Lists the one that grew most.',
    REASON,
  ),
  saved: gauge('cache_saved_seconds', 'An estimate of the time that replays save in one run.', WINDOW),
  lostTests: gauge(
    'cache_lost_tests',
    'Tests with a step that used to be replayed and no longer is. Tests with no series of their own count too.',
  ),
  lostSteps: gauge(
    'cache_lost_steps',
    'Steps that used to be replayed and no longer are. Steps with no series of their own count too.',
  ),
  sourceUses: gauge(
    'cache_source_uses',
    'Executions in the recent and baseline runs that named this test as their cache source. Lists the top 20.',
    label('test_id'),
    label('test'),
  ),
};

export const TEST_TRENDS = {
  inState: gauge(
    'tests_in_state',
    'Tests of the suite in each state. Tests with no series of their own count too.',
    STATE,
  ),
  baselineFlaky: gauge(
    'baseline_flaky_tests',
    'Tests that were flaky before the recent runs, or are flaky and quarantined.',
  ),
  unlisted: gauge(
    'unlisted_tests',
    'Tests that have no series of their own, because the suite has more than metrics.test_series_limit.',
  ),
  info: gauge(
    'test_info',
    "Always 1. The labels give the test's state, and the outcome and span of its newest execution that was not skipped.",
    ...TEST,
    STATE,
    OUTCOME,
    ...SPAN,
  ),
  passRatio: gauge(
    'test_pass_ratio',
    "The share of passes in the test's last executions, leaving out skipped and blocked ones.",
    ...TEST,
  ),
  executions: gauge(
    'test_judged_executions',
    'How many executions testrun_test_pass_ratio is worked out from.',
    ...TEST,
  ),
  flaky: gauge('test_flaky', "1 if the test's state is flaky, and 0 otherwise.", ...TEST),
  streak: gauge('test_failure_streak', 'Failures since the test last passed.', ...TEST),
  duration: gauge(
    'test_mean_duration_seconds',
    'Mean wall time of the test, in its own recent and baseline executions.',
    ...TEST,
    WINDOW,
  ),
  lostSteps: gauge(
    'test_cache_lost_steps',
    'Steps of the test that used to be replayed and no longer are. A test with none has no series.',
    ...TEST,
  ),
};

export const STEP_TRENDS = {
  info: gauge(
    'step_info',
    "Always 1. The labels give the step's outcome and span when it last failed, or else when it last ran.",
    ...STEP,
    OUTCOME,
    ...SPAN,
  ),
  duration: gauge(
    'step_mean_duration_seconds',
    "Mean wall time of the step in the test's last executions.",
    ...STEP,
  ),
  failureRatio: gauge(
    'step_failure_ratio',
    "The share of failures of the step in the test's last executions, leaving out skipped and blocked ones.",
    ...STEP,
  ),
  replayRatio: gauge(
    'step_cache_replay_ratio',
    "Replays of the step divided by the times that it ran, in the test's last executions.",
    ...STEP,
  ),
  lostCache: gauge(
    'step_cache_lost_ratio',
    "How far the step's replay ratio fell, with the reason and the newest span. Lists the top 20 steps.",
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
    'The most failures in a row of a broken test with this cause and owner. The labels describe that test.',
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

export const SPENDING = experimental({
  testSeconds: gauge(
    'test_window_seconds',
    'Total time of the test in the recent and baseline runs. Lists the top 20 tests.',
    ...TEST,
  ),
  testCost: gauge(
    'test_window_cost_usd',
    'Total cost of the test in the recent and baseline runs. Lists the top 20 tests.',
    ...TEST,
  ),
  stepSeconds: gauge(
    'step_window_seconds',
    'Total time of the steps with this name in the recent and baseline runs. Lists the top 20 names.',
    label('step'),
  ),
  stepCost: gauge(
    'step_window_cost_usd',
    'Total cost of the steps with this name in the recent and baseline runs. Lists the top 20 names.',
    label('step'),
  ),
  slowdown: gauge(
    'slowdown_seconds',
    'How much slower a test or step has become, and since which commit. Lists the top 20 tests and 20 steps.',
    ...TEST,
    label('step'),
    label('commit'),
  ),
});

export const CONFIGURATION_TRENDS = {
  info: gauge(
    'configuration_info',
    "Always 1. The labels give the span of the configuration's newest full run.",
    ...CONFIGURATION,
    ...SPAN,
  ),
  runs: gauge('configuration_window_runs', "Runs in the configuration's window.", ...CONFIGURATION, WINDOW),
  cases: gauge(
    'configuration_judged_tests',
    'Executions of the configuration that were neither skipped nor blocked.',
    ...CONFIGURATION,
    WINDOW,
  ),
  score: gauge(
    'configuration_score_ratio',
    "The configuration's pass ratio over all benchmarks. To compare configurations, use testrun_benchmark_score.",
    ...CONFIGURATION,
    WINDOW,
  ),
  namedScore: gauge(
    'configuration_mean_score',
    "The configuration's mean for each named score, on that score's own scale.",
    ...CONFIGURATION,
    WINDOW,
    label('score'),
  ),
  scored: gauge(
    'configuration_scored_tests',
    'How many executions testrun_configuration_mean_score is worked out from.',
    ...CONFIGURATION,
    WINDOW,
    label('score'),
  ),
  stepDuration: gauge(
    'configuration_mean_step_duration_seconds',
    "Mean wall time of the configuration's steps that ran.",
    ...CONFIGURATION,
    WINDOW,
  ),
  cost: gauge(
    'configuration_mean_test_cost_usd',
    "Mean cost of the configuration's tests. Tests with no known cost are left out.",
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

export const BENCHMARK_TRENDS = experimental({
  score: gauge(
    'benchmark_score',
    "The mean score of the benchmark's cases. A case with several trials counts once, with their mean.",
    ...BENCHMARK,
    label('score'),
  ),
  bound: gauge(
    'benchmark_score_bound',
    'The low and high ends of the 95% interval of testrun_benchmark_score.',
    ...BENCHMARK,
    label('score'),
    closed('score_bound', ['low', 'high']),
  ),
  cases: gauge(
    'benchmark_scored_cases',
    'How many cases testrun_benchmark_score is worked out from.',
    ...BENCHMARK,
    label('score'),
  ),
  costPerSuccess: gauge(
    'benchmark_cost_per_success_usd',
    'Total cost divided by the executions that passed. Executions with no known cost are left out.',
    ...BENCHMARK,
  ),
});

/** When a problem's first run started and its commit, and the commit of the run before. */
export const SINCE = ['first_run_time', 'first_commit', 'last_good_commit'].map(label);
const OCCURRENCE = [label('test_key'), ...SPAN, ...SINCE];

export const SYMPTOMS = {
  judge: gauge(
    'judge_unanswered_ratio',
    'The share of steps that the judge gave no verdict on, in the newest runs that together asked it five times.',
    label('test'),
    ...OCCURRENCE,
  ),
  promoted: gauge(
    'promoted_test_failure_streak',
    'Runs in a row in which a test has failed, for tests that were added to the regression suite after a failure.',
    ...TEST,
    label('owner'),
    label('step'),
    REASON,
    ...OCCURRENCE,
  ),
  siteErrors: gauge(
    'risen_site_errors_per_test',
    'Site errors per passed test, in the last run and before they rose. It exists only while they are up.',
    closed('event', SITE_ERRORS),
    closed('window', ['last', 'baseline']),
    label('test'),
    ...OCCURRENCE,
  ),
  trouble: gauge(
    'recent_trouble_ratio',
    'The recent share of blocked tests, unreplayed steps or fallbacks, with quarantined tests left out.',
    closed('trouble', TROUBLES),
  ),
  problem: gauge(
    'problem_start_timestamp_seconds',
    'When the first run with this problem started. A problem of a safety rig has a series for each scenario.',
    closed('problem', PROBLEMS),
    ...['scenario', 'tests', 'step', 'main_cause'].map(label),
    ...OCCURRENCE,
  ),
};

export const TREND_SECTIONS: Section[] = [
  {
    title: 'Suite trends',
    intro:
      'These are worked out over a [window](trends.md#windows) of runs. By default `last` is the newest run, ' +
      '`recent` is the newest 3, and `baseline` is up to 30 runs before those.',
    metrics: SUITE_TRENDS,
  },
  {
    title: 'Latest runs and failures',
    intro: 'Unlike the windows, these include partial and empty runs.',
    metrics: LATEST,
  },
  {
    title: 'Cache trends',
    intro: '[Trends](trends.md#the-cache) defines these figures.',
    metrics: CACHE_TRENDS,
  },
  {
    title: 'Test trends',
    intro:
      'Only the worst tests of a suite have series of their own, up to `metrics.test_series_limit`. ' +
      'A test has `platform`, `viewport`, `model` and `configuration` only if its report gives them.',
    metrics: TEST_TRENDS,
  },
  {
    title: 'Broken tests',
    intro:
      'Broken tests are grouped by the [cause](explaining-failures.md#causes) of their failure. ' +
      'The oldest causes are listed, up to `metrics.label_value_limit`. The rest are counted under `__other__`.',
    metrics: BREAKAGES,
  },
  {
    title: 'Time and money',
    intro:
      'If only a whole test has a cost, its steps share it. ' +
      'In `testrun_slowdown_seconds`, the series of a whole test has no `step`.',
    metrics: SPENDING,
  },
  {
    title: 'Step trends',
    intro: 'These list the 20 slowest steps, the 20 that fail most, and the steps of the worst tests.',
    metrics: STEP_TRENDS,
  },
  {
    title: 'Configuration trends',
    intro:
      'These compare the models and configurations under test. Each has windows of its own. ' +
      'They cover every test in the formats `testrun`, `promptfoo` and `inspect`. ' +
      'In other formats they cover the tests that have a model, a configuration or a score.',
    metrics: CONFIGURATION_TRENDS,
  },
  {
    title: 'Scores by benchmark',
    intro:
      "These come from each configuration's last full run of each benchmark. " +
      "`score` is `pass_ratio`, `pass_ratio_change`, `pass@K`, `pass^K` or an evaluator's [score](trends.md#scores). " +
      "`test_group` is the benchmark's suite, if the run had only one.",
    metrics: BENCHMARK_TRENDS,
  },
  {
    title: 'Judges, promoted cases, site errors and other problems',
    intro:
      'Alerts read these, and they exist only for the default branch. ' +
      'The labels name a test that shows the problem, and the run and commit where it began. ' +
      'Up to `metrics.label_value_limit` promoted tests are listed. ' +
      '`testrun_recent_trouble_ratio` exists only where leaving out quarantined tests lowers the share.',
    metrics: SYMPTOMS,
  },
];
