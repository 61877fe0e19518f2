import { CACHE_STATUSES, OUTCOMES } from '../../model/index.js';
import { capped, closed, counter, gauge, histogram, label, type Metric, type Section } from '../metric.js';

const RUN_BUCKETS = [0.1, 1, 5, 10, 30, 60, 120, 300, 600, 900, 1200, 1800, 2700, 3600, 7200, 14400, 28800];
const TEST_BUCKETS = [
  0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1800, 3600,
  7200,
];
export const STEP_BUCKETS = [
  0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 7.5, 10, 15, 30, 60, 120, 300, 900, 3600,
];
const ACTION_BUCKETS = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600];

export const OUTCOME = closed('outcome', OUTCOMES);
const STEP_TYPE = capped('step_type');
const EXECUTION_MODE = capped('execution_mode');
const ACTION = capped('action');
const TOKEN_TYPE = closed('token_type', ['input', 'output']);

export const RUNS = {
  runs: counter('runs_total', 'Runs that have closed. A run has the outcome of its worst test.', OUTCOME),
  duration: histogram(
    'run_duration_seconds',
    'Wall time of a run, from the start of its first shard to the end of its last.',
    RUN_BUCKETS,
  ),
  stoppedEarly: counter(
    'runs_stopped_early_total',
    'Runs whose report says that they stopped before their last test.',
    capped('reason'),
  ),
};

export const TESTS = {
  tests: counter('tests_total', 'Test executions. A test that was retried counts once.', OUTCOME),
  duration: histogram('test_duration_seconds', 'Wall time of a test that was not skipped.', TEST_BUCKETS),
  notPassed: counter(
    'tests_not_passed_total',
    'Tests that did not pass. The reason is the kind of failure, or why the test was blocked or skipped.',
    label('outcome'),
    capped('reason'),
  ),
  passedOnRetry: counter('tests_passed_on_retry_total', 'Tests that passed only after a retry.'),
  overLimit: counter(
    'tests_over_duration_limit_total',
    'Tests that took longer than the configured test_duration_limit.',
  ),
  attempts: counter(
    'test_attempts_total',
    'Attempts at tests that were not skipped, first attempts included.',
  ),
  llmSeconds: counter('test_llm_seconds_total', 'Time that tests spent waiting for a model.'),
  toolSeconds: counter('test_tool_seconds_total', 'Time that tests spent in tools and browser actions.'),
  byPlatform: counter(
    'platform_tests_total',
    'Test executions on each platform.',
    capped('platform'),
    OUTCOME,
  ),
  platformSeconds: counter(
    'platform_test_seconds_total',
    'Wall time of the tests on each platform.',
    capped('platform'),
  ),
};

export const STEPS = {
  steps: counter(
    'steps_total',
    'Steps, including nested steps and steps that never ran.',
    OUTCOME,
    STEP_TYPE,
  ),
  duration: histogram(
    'step_duration_seconds',
    'Wall time of a step that ran.',
    STEP_BUCKETS,
    STEP_TYPE,
    EXECUTION_MODE,
  ),
  notPassed: counter(
    'steps_not_passed_total',
    'Steps that ran and did not pass. The reason is the kind of failure, or why the step was blocked.',
    label('outcome'),
    STEP_TYPE,
    capped('reason'),
  ),
  byMode: counter('execution_mode_steps_total', 'Steps by how they were executed.', EXECUTION_MODE),
  attempts: counter(
    'step_attempts_total',
    'Attempts at steps, first attempts included. Only steps that report their attempts count.',
    STEP_TYPE,
  ),
  retried: counter('steps_retried_total', 'Steps that took more than one attempt.', STEP_TYPE),
  llmSeconds: counter(
    'step_llm_seconds_total',
    'Time that steps spent waiting for a model.',
    STEP_TYPE,
    EXECUTION_MODE,
  ),
  toolSeconds: counter(
    'step_tool_seconds_total',
    'Time that steps spent in tools and browser actions.',
    STEP_TYPE,
    EXECUTION_MODE,
  ),
};

export const ACTIONS = {
  actions: counter('actions_total', 'Actions, by type.', ACTION),
  duration: histogram('action_duration_seconds', 'Wall time of an action.', ACTION_BUCKETS, ACTION),
  repeated: counter(
    'repeated_actions_total',
    'Actions that repeated the action just before them in the same step.',
    ACTION,
  ),
  waits: counter('waits_total', 'Actions that only waited.'),
  waitSeconds: counter('wait_seconds_total', 'Time spent in actions that only waited.'),
  toolCalls: counter('tool_calls_total', 'Calls that an agent made to a tool.', capped('tool')),
};

export const CACHE = {
  eligible: counter(
    'cache_eligible_steps_total',
    'Steps that are not assertions, whether or not they ran. This is the denominator of the hit ratio.',
  ),
  used: counter(
    'cache_used_steps_total',
    'Eligible steps that were replayed or fell back to the agent. This is the numerator of the hit ratio.',
  ),
  fallback: counter(
    'cache_fallback_steps_total',
    'Steps of any type whose replay fell back to the agent. This is the numerator of the error ratio.',
  ),
  reached: counter(
    'cache_reached_steps_total',
    'Eligible steps that ran. This is the denominator of the replay ratio.',
  ),
  replayed: counter(
    'cache_replayed_steps_total',
    'Eligible steps that ran from the cache alone. This is the numerator of the replay ratio.',
  ),
  byStatus: counter(
    'cache_status_steps_total',
    'Steps, by what the cache did or why it was not used. Their sum is the denominator of the error ratio.',
    { name: 'cache_status', values: CACHE_STATUSES, capped: true },
  ),
  sourcedTests: counter('cache_sourced_tests_total', 'Tests that name another test as their cache source.'),
};

export const LLM = {
  tokens: counter('llm_tokens_total', 'Tokens used. Input includes cached input.', TOKEN_TYPE),
  cachedTokens: counter(
    'llm_cached_input_tokens_total',
    "Input tokens read from the provider's prompt cache.",
  ),
  cost: counter(
    'llm_cost_usd_total',
    'Cost of the tokens used: the cost in the report, or else from the prices configured at recording.',
  ),
  modelTokens: counter(
    'llm_model_tokens_total',
    'Tokens used by each model. Tokens with no known model are left out.',
    capped('model'),
    TOKEN_TYPE,
  ),
  modelCost: counter(
    'llm_model_cost_usd_total',
    'Cost of the tokens used by each model. Tokens with no known model are left out.',
    capped('model'),
  ),
};

export const RESULTS = {
  revised: counter(
    'results_revised_total',
    'Recorded results that came again with new figures. Gauges take the new ones; counters and spans do not.',
  ),
  folded: counter(
    'label_values_folded_total',
    'Times that a value was counted under __other__ because its label had too many values.',
    label('label'),
  ),
  resumed: gauge(
    'resumed_from',
    'For a counter that has just returned to the page, its value when it left; 0 for a new one of age 0-1h. It has the labels of that counter too.',
    label('counter'),
  ),
};

export const AGE_LABEL = 'age_when_recorded';
export const YOUNGEST_AGE = '0-1h';
const AGE = label(AGE_LABEL);

function splitByAge(name: string, whole: Metric): Metric {
  const labels = whole.labels.map((each) => label(each.name));
  return counter(name, `${whole.name}, by how old each result was when it was recorded.`, AGE, ...labels);
}

export const AGES = {
  runs: splitByAge('runs_by_age_total', RUNS.runs),
  tests: splitByAge('tests_by_age_total', TESTS.tests),
  notPassed: splitByAge('tests_not_passed_by_age_total', TESTS.notPassed),
  tokens: splitByAge('llm_tokens_by_age_total', LLM.tokens),
  cost: splitByAge('llm_cost_usd_by_age_total', LLM.cost),
  oldest: gauge(
    'oldest_result_timestamp_seconds',
    'When the earliest result that was recorded at this age ended.',
    AGE,
  ),
  newest: gauge(
    'newest_result_timestamp_seconds',
    'When the latest result that was recorded at this age ended.',
    AGE,
  ),
};

/** The counters that are also kept by age, each by its name. */
export const SPLIT_BY_AGE: ReadonlyMap<string, Metric> = new Map([
  [RUNS.runs.name, AGES.runs],
  [TESTS.tests.name, AGES.tests],
  [TESTS.notPassed.name, AGES.notPassed],
  [LLM.tokens.name, AGES.tokens],
  [LLM.cost.name, AGES.cost],
]);

export const RESULT_SECTIONS: Section[] = [
  { title: 'Runs', metrics: RUNS },
  { title: 'Tests', metrics: TESTS },
  {
    title: 'Steps',
    intro: 'For a test that was retried, these count the steps of the attempt that decided it.',
    metrics: STEPS,
  },
  { title: 'Actions', metrics: ACTIONS },
  {
    title: 'Step cache',
    intro:
      'Some AI test tools [replay steps from a cache](glossary.md#the-step-cache). A step is eligible unless it is an assertion. ' +
      "The hit ratio is TestPilot's own figure, which counts a fallback as a hit and a step that never ran as a miss. " +
      'The replay ratio counts only true replays, among the steps that ran.',
    metrics: CACHE,
  },
  { title: 'Tokens and cost', metrics: LLM },
  { title: 'Recording', metrics: RESULTS },
  {
    title: 'Age when recorded',
    intro:
      "If you copy last year's reports into a watched folder today, the counters rise today. " +
      'These split the main counters by how old each result was when it was recorded, from `0-1h` to `90d+`. ' +
      'The dashboards use them for [counts over a range](dashboards.md#counts-over-a-range).',
    metrics: AGES,
  },
];
