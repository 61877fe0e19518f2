import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { inspectLog, inspectSample, promptfooOutput, promptfooRow } from '../formats/support/agents.js';
import { startExporter } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { startJaeger } from '../support/jaeger.js';
import { startPrometheus } from '../support/prometheus.js';

/** Serves a folder to real Jaeger and Prometheus, and resolves once both have all of its runs. */
async function exportFolder(parent, suite, runs) {
  const jaeger = await startJaeger();
  const exporter = await startExporter([join(parent, suite), '--state-dir', tempDir()], { env: jaeger.env });
  const prometheus = await startPrometheus({ exporters: [exporter.url] });
  const spansNow = async () => (await jaeger.traces(suite)).flat();
  // Queries ask about one good scrape, since a later one that times out would hide every series.
  const isDone = `sum(testrun_runs_total) == ${runs} and sum(testrun_spans_pending) == 0`;
  let time;
  await expect
    .poll(async () => (time = await prometheus.value(`max(timestamp(testrun_runs_total)) and (${isDone})`)))
    .toBeDefined();
  // Jaeger stores the spans of a request after it has answered, and in any order.
  await expect.poll(spansNow).toHaveLength(await prometheus.value('sum(testrun_spans_sent_total)', time));
  const spans = await spansNow();
  expect(spans.filter((span) => !span.parentSpanId)).toHaveLength(runs);
  return {
    spans,
    span: (name) => spans.find((span) => span.name === name),
    childrenOf: ({ spanId }) =>
      spans.filter((span) => span.parentSpanId === spanId).sort((a, b) => a.startTime - b.startTime),
    value: (expression) => prometheus.value(`sum(testrun_${expression})`, time),
    /** `{ 'label values': sum }`, without the zeros. */
    async by(labels, metric) {
      const series = await prometheus.query(`sum by (${labels}) (testrun_${metric}) > 0`, time);
      const keyOf = (found) =>
        labels
          .split(',')
          .map((name) => found[name])
          .join(' ');
      return Object.fromEntries(series.map((one) => [keyOf(one.labels), Number(one.value.toFixed(6))]));
    },
  };
}

const exportExample = (name, runs) => exportFolder(join(PROJECT, 'examples'), name, runs);

function eventsOf(span, name) {
  return span.events.filter(({ event }) => event === name);
}

describe('agent results in Prometheus and Jaeger', () => {
  it('shows every fact of the browser agent example', async () => {
    const { spans, span, by, value } = await exportExample('browser-agent', 1);

    expect(await by('outcome', 'tests_total')).toEqual({ passed: 1, failed: 1, blocked: 2 });
    expect(await by('outcome,reason', 'tests_not_passed_total')).toEqual({
      'failed claim_overruled': 1,
      'blocked loop': 1,
      'blocked captcha': 1,
    });
    expect(span('Create an account').tags).toMatchObject({
      'testrun.outcome': 'blocked',
      'testrun.reason': 'captcha',
    });
    expect(await by('step_type', 'steps_total')).toEqual({ act: 6, check: 2 });

    expect(await value('claims_overruled_total')).toBe(1);
    expect(await by('verdict', 'judge_verdicts_total')).toEqual({ passed: 2, failed: 1, no_answer: 1 });
    expect(span('Apply the autumn discount').tags).toMatchObject({
      'testrun.step.type': 'act',
      'testrun.outcome': 'failed',
      'testrun.claim.outcome': 'passed',
      'testrun.claim.overruled': 'true',
      'testrun.judge.verdict': 'failed',
      'testrun.judge.explanation': 'The page says the code has expired.',
    });
    const order = span('Place the order, entering the gift code');
    expect(order.tags).toMatchObject({ 'testrun.judge.verdict': 'no_answer', 'testrun.outcome': 'passed' });

    expect(await by('cache_status', 'cache_status_steps_total')).toEqual({
      hit: 1,
      miss: 1,
      older_rules: 1,
      page_changed: 1,
    });
    expect(await value('cache_replay_ratio{window="last"}')).toBe(0.25);
    const slot = span('Choose a delivery slot on the calendar');
    expect(slot.tags).toMatchObject({
      'testrun.cache.result': 'fallback',
      'testrun.cache.status': 'older_rules',
    });

    expect(await value('check_wait_seconds_sum')).toBe(14);
    expect(span('The order confirmation is shown').tags['testrun.step.waited_seconds']).toBe('4');

    expect(await by('event,kind', 'events_total')).toEqual({
      'dialog accepted': 2,
      'dialog dismissed': 1,
      'tab opened': 1,
      'tab closed': 1,
      'look unspecified': 1,
      'script_error site': 1,
      'script_error third_party': 1,
      'server_error site': 1,
      'loop_stop unspecified': 1,
    });
    expect(eventsOf(order, 'dialog')[0]).toMatchObject({
      'testrun.event.kind': 'accepted',
      'testrun.event.message': 'Place this order?',
    });
    expect(eventsOf(order, 'server_error')).toMatchObject([{ 'http.response.status_code': '500' }]);
    expect(eventsOf(slot, 'script_error')).toMatchObject([{ 'testrun.event.kind': 'third_party' }]);
    const others = [
      eventsOf(order, 'tab'),
      eventsOf(slot, 'look'),
      eventsOf(span('Open the address book'), 'loop_stop'),
    ];
    expect(others.map(({ length }) => length)).toEqual([2, 1, 1]);
    expect(JSON.stringify(spans)).not.toContain('GIFT-7731');
  });

  it('shows every fact of the benchmark example', async () => {
    const { spans, childrenOf, by } = await exportExample('benchmark', 3);
    const [large, stopped] = ['evaluation-71', 'evaluation-73'].map((id) =>
      spans.find(({ tags }) => tags['testrun.run.id'] === id),
    );
    const caseOf = (run, name) => spans.find((span) => span.traceId === run.traceId && span.name === name);

    expect(await by('benchmark,benchmark_environment,benchmark_instance', 'benchmark_runs_total')).toEqual({
      'Synthetic invoicing mock-site disposable': 2,
      'Synthetic invoicing staging shared': 1,
    });
    expect(await by('test_group', 'configuration_group_tests_total')).toEqual({ Lookups: 9, Writes: 3 });
    expect(childrenOf(large).map(({ name }) => name)).toEqual(['Lookups', 'Writes']);
    expect(large.tags['testrun.benchmark.score']).toBe('0.75');
    expect(stopped.tags).toMatchObject({
      'testrun.benchmark.name': 'Synthetic invoicing',
      'testrun.benchmark.environment': 'staging',
      'testrun.benchmark.instance': 'shared',
      'testrun.benchmark.read_only': 'true',
      'testrun.benchmark.score': '1',
      'testrun.run.stopped_early': 'instance_unreachable',
    });

    expect(await by('check_type,outcome', 'health_checks_total')).toEqual({
      'ui passed': 3,
      'api passed': 3,
      'login passed': 3,
      'api failed': 1,
    });
    expect(eventsOf(stopped, 'testrun.health_check').at(-1)).toMatchObject({
      'testrun.outcome': 'failed',
      'testrun.attempts': '3',
    });
    expect(await by('reason', 'runs_stopped_early_total')).toEqual({ instance_unreachable: 1 });
    expect(await by('reason', 'tests_not_passed_total{outcome="skipped"}')).toEqual({
      read_only: 1,
      instance_unreachable: 1,
    });
    expect(caseOf(stopped, 'Approve an invoice').tags).toMatchObject({
      'testrun.outcome': 'skipped',
      'testrun.reason': 'read_only',
    });

    expect(await by('outcome', 'regression_tests_total')).toEqual({ passed: 2, failed: 1 });
    expect(await by('configuration,reason', 'configuration_failures_total')).toEqual({
      'careful wrong_answer': 1,
      'fast wrong_answer': 1,
      'fast wrong_element': 1,
    });
    expect(caseOf(large, 'Total the open invoices').tags['error.type']).toBe('wrong_answer');
    expect(await by('model,configuration', 'configuration_step_seconds_total')).toEqual({
      'agent-large careful': 56,
      'agent-large careful-staging': 28,
      'agent-small fast': 20,
    });
    const promoted = caseOf(large, 'List overdue invoices');
    expect(promoted.tags).toMatchObject({
      'testrun.test.regression': 'true',
      'testrun.test.model': 'agent-large',
      'testrun.test.configuration': 'careful',
    });
    expect(eventsOf(promoted, 'gen_ai.evaluation.result')[0]).toMatchObject({
      'gen_ai.evaluation.name': 'pointing_accuracy',
      'gen_ai.evaluation.score.value': '0.96',
    });
  });

  it('shows every fact of the conversation example', async () => {
    const { spans, span, childrenOf, by, value } = await exportExample('conversation', 1);
    const [parcel, refund, privacy] = [
      'Track a parcel',
      'Refund a damaged item',
      "Refuse another customer's details",
    ].map(span);
    const actionsOf = (test) => childrenOf(test).flatMap(childrenOf);

    expect(await by('step_type', 'steps_total')).toEqual({ turn: 4 });
    expect(await by('action', 'actions_total')).toEqual({
      tool_call: 1,
      model_call: 1,
      memory: 1,
      handoff: 1,
      knowledge: 1,
      guardrail: 2,
    });
    expect([parcel, refund].flatMap(actionsOf).map(({ tags }) => tags['testrun.action.type'])).toEqual([
      'guardrail',
      'tool_call',
      'memory',
      'model_call',
      'knowledge',
      'handoff',
    ]);
    expect(span('execute_tool find_order').tags['gen_ai.tool.name']).toBe('find_order');
    expect(await by('result', 'guardrail_checks_total')).toEqual({ allowed: 1, blocked: 1 });
    expect(actionsOf(privacy)[0].tags['testrun.outcome']).toBe('blocked');

    expect(await by('check_type,priority,outcome', 'checks_total')).toEqual({
      'tool_called critical passed': 1,
      'tool_called critical failed': 1,
      'memory_set normal passed': 1,
      'memory_set normal failed': 1,
      'max_turns informational failed': 1,
    });
    expect(await value('unplaced_checks_total')).toBe(1);
    expect(eventsOf(privacy, 'testrun.check')).toMatchObject([
      { 'testrun.check.unplaced': 'true', 'testrun.outcome': 'failed' },
    ]);
    expect(eventsOf(childrenOf(refund)[0], 'testrun.check')).toMatchObject([
      { 'testrun.check.priority': 'critical' },
    ]);
    expect(
      [parcel, refund, privacy].map((test) => eventsOf(test, 'gen_ai.evaluation.result').length),
    ).toEqual([1, 0, 1]);

    expect(await by('outcome,reason', 'tests_not_passed_total')).toEqual({
      'failed check_failed': 1,
      'failed unplaced_check': 1,
      'blocked systematic_error': 1,
      'skipped never_run': 1,
    });
    expect(await by('agent_name,agent_version', 'agent_tests_total')).toEqual({ 'Support agent 14': 5 });
    expect(await by('dataset', 'dataset_tests_total')).toEqual({ Regression: 5, Smoke: 1 });
    expect(await by('test_category', 'category_tests_total')).toEqual({
      Orders: 2,
      Refunds: 1,
      Privacy: 1,
      Billing: 1,
    });
    expect(await value('conversation_turns_sum')).toBe(4);
    expect(parcel.tags).toMatchObject({
      'testrun.outcome': 'passed',
      'testrun.test.expected_outcome': 'The agent finds the order and gives its delivery day.',
      'testrun.test.turns': '2',
      'testrun.test.category': 'Orders',
      'testrun.test.datasets': '["Regression","Smoke"]',
      'gen_ai.agent.name': 'Support agent',
      'gen_ai.agent.version': '14',
    });
    expect(JSON.stringify(spans)).not.toMatch(/B-20417|Thursday/);
  });

  it('shows the calls, tokens and cost of promptfoo and Inspect, and counts a second output once', async () => {
    const parent = writeTree(tempDir(), {
      'evals/promptfoo.json': promptfooOutput([promptfooRow()]),
      'evals/a-copy.jsonl': promptfooRow(),
      'evals/inspect.json': inspectLog([inspectSample()]),
    });
    const { spans, span, by } = await exportFolder(parent, 'evals', 2);
    expect(await by('format', 'tests_total')).toEqual({ promptfoo: 1, inspect: 1 });
    expect(await by('format', 'llm_tokens_total')).toEqual({ promptfoo: 12, inspect: 15 });
    expect(await by('model', 'llm_model_cost_usd_total')).toEqual({ small: 0.002 });
    expect(spans.filter(({ name }) => name === 'chat small')).toHaveLength(2);
    expect(span('execute_tool lookup').durationMs).toBe(2000);
    expect(JSON.stringify(spans)).not.toMatch(/Peru|Lima|good morning|bonjour/);
  });
});
