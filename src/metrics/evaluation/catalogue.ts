import { JUDGE_VERDICTS } from '../../model/index.js';
import { capped, closed, counter, histogram, label, type Section } from '../metric.js';
import { OUTCOME, STEP_BUCKETS } from '../results/catalogue.js';

const TURN_BUCKETS = [1, 2, 3, 5, 8, 13, 21, 50];
const CONFIGURATION = [capped('model'), capped('configuration')];

export const EVALUATION = {
  events: counter(
    'events_total',
    'Events during tests, such as dialogs, new tabs and script errors. Tests that passed count too.',
    capped('event'),
    capped('kind'),
  ),
  verdicts: counter(
    'judge_verdicts_total',
    'Verdicts that a judge gave on steps.',
    closed('verdict', JUDGE_VERDICTS),
  ),
  overruled: counter('claims_overruled_total', "Steps where the judge contradicted the agent's own claim."),
  checkWait: histogram(
    'check_wait_seconds',
    'How long a check step waited for its expectation.',
    STEP_BUCKETS,
  ),
  checks: counter(
    'checks_total',
    'Checks that were evaluated.',
    capped('check_type'),
    label('priority'),
    label('outcome'),
  ),
  unplacedChecks: counter(
    'unplaced_checks_total',
    'Checks on a turn that the conversation does not have. They fail every time.',
  ),
  guardrails: counter(
    'guardrail_checks_total',
    'Guardrail checks, by whether they blocked something.',
    closed('result', ['allowed', 'blocked']),
  ),
  tests: counter(
    'configuration_tests_total',
    'Test executions of each model and configuration under test.',
    ...CONFIGURATION,
    OUTCOME,
  ),
  steps: counter(
    'configuration_steps_total',
    'Timed steps of each model and configuration under test.',
    ...CONFIGURATION,
  ),
  stepSeconds: counter(
    'configuration_step_seconds_total',
    'Wall time of the timed steps of each model and configuration under test.',
    ...CONFIGURATION,
  ),
  failures: counter(
    'configuration_failures_total',
    'Failed tests of each model and configuration that lower its score, by kind of failure.',
    ...CONFIGURATION,
    capped('reason'),
  ),
  groupTests: counter(
    'configuration_group_tests_total',
    "Test executions of each model and configuration in each group, such as a benchmark's suites.",
    ...CONFIGURATION,
    capped('test_group'),
    label('outcome'),
  ),
  benchmarkRuns: counter(
    'benchmark_runs_total',
    'Closed runs of each benchmark, by where they ran.',
    capped('benchmark'),
    capped('benchmark_environment'),
    label('benchmark_instance'),
    label('outcome'),
  ),
  healthChecks: counter(
    'health_checks_total',
    'Health checks of the instance that a benchmark ran on.',
    capped('check_type'),
    label('outcome'),
  ),
  regressionTests: counter(
    'regression_tests_total',
    'Executions of tests that were added to the regression suite after a failure.',
    OUTCOME,
  ),
  agentTests: counter(
    'agent_tests_total',
    'Test executions against each agent and version of it.',
    capped('agent_name'),
    { ...capped('agent_version'), isVersion: true },
    label('outcome'),
  ),
  categoryTests: counter(
    'category_tests_total',
    'Test executions in each category.',
    capped('test_category'),
    label('outcome'),
  ),
  datasetTests: counter(
    'dataset_tests_total',
    'Test executions in each dataset. A test counts in every dataset that has it.',
    capped('dataset'),
    label('outcome'),
  ),
  turns: histogram('conversation_turns', 'Turns in a conversation that was not skipped.', TURN_BUCKETS),
};

export const EVALUATION_SECTIONS: Section[] = [{ title: 'Agents and evaluations', metrics: EVALUATION }];
