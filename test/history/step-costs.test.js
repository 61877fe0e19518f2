import { describe, expect, it } from 'vitest';
import { startReading } from '../server/api-client.js';
import { pass, runFile } from './support.js';

const prices = { small: { input: 1, output: 10 }, large: { input: 5, output: 50 } };
const step = (name, fields) => ({ name, outcome: 'passed', ...fields });
const call = (model, usage) => ({ name: model, type: 'model_call', usage });
const calling = (name, ...actions) => step(name, { actions });

const start = (tests, config) =>
  startReading({ files: { ...runFile(0, tests), ...runFile(1, tests) }, config });
const closeTo = (costs) =>
  Object.fromEntries(Object.entries(costs).map(([name, cost]) => [name, expect.closeTo(cost, 9)]));

describe("a step's cost, over two runs", () => {
  it.each([
    [
      'is what its calls say, with those of the steps inside it',
      {
        steps: [
          step('Pay', {
            steps: [calling('Type', call('x', { costUsd: 0.25 }))],
            actions: [call('x', { costUsd: 1 })],
          }),
          step('Look'),
        ],
      },
      { Pay: 2.5, Type: 0.5 },
    ],
    [
      'counts once where a step holds another of its name',
      { steps: [step('Ask', { steps: [calling('Ask', call('x', { costUsd: 1 }))] })] },
      { Ask: 2 },
    ],
    [
      "comes from each call's tokens and its model's prices",
      {
        steps: [
          calling('Read', call('small', { inputTokens: 1e6 })),
          calling('Write', call('small', { outputTokens: 1e6 }), call('large', { inputTokens: 1e6 })),
        ],
      },
      { Read: 2, Write: 30 },
    ],
    [
      "is its share of the test's tokens, where only the test says what it cost",
      {
        usage: [{ model: 'small', inputTokens: 500, costUsd: 1 }],
        steps: [
          calling('Read', call('small', { inputTokens: 100 })),
          calling('Write', call('small', { inputTokens: 300 })),
        ],
      },
      { Read: 0.4, Write: 1.2 },
    ],
    [
      "is its share of the test's model time, where no call has tokens",
      {
        usage: [{ model: 'small', inputTokens: 1e6 }],
        steps: [
          step('Replayed', { llmMs: 0 }),
          step('Live', { llmMs: 3000 }),
          step('Check', { llmMs: 1000 }),
        ],
      },
      { Live: 1.5, Check: 0.5 },
    ],
    [
      'is unknown where nothing says which step used the model',
      { usage: [{ costUsd: 1 }], steps: [step('Pay')] },
      {},
    ],
  ])('%s', async (_, fields, expected) => {
    const service = await start([pass('pay', fields)], { prices });
    expect((await service.metrics()).by('step', 'step_window_cost_usd')).toEqual(closeTo(expected));
  });
});

it('steps of one name are added up within a test and across tests, and ranked in the API and on the page', async () => {
  const costing = (name, costUsd, durationMs) =>
    step(name, { durationMs, actions: [call('x', { costUsd })] });
  const steps = [costing('Ask', 0.25, 10), costing('Wait', 0.125, 900), costing('Ask', 0.5, 20)];
  const service = await start([pass('a', { steps }), pass('b', { steps })]);
  const [{ spending }] = (await service.api('suites')).suites;
  const ask = { name: 'Ask', tests: 2, executions: 8, totalMs: 120, totalCostUsd: 3 };
  const wait = { name: 'Wait', tests: 2, executions: 4, totalMs: 3600, totalCostUsd: 0.5 };
  expect(spending.dearestSteps).toEqual([ask, wait]);
  expect(spending.longestSteps).toEqual([wait, ask]);
  expect((await service.metrics()).by('step', 'step_window_seconds')).toEqual({ Ask: 0.12, Wait: 3.6 });
  expect(await service.text('/suites/shop')).toMatch(/Steps that cost most.*Ask 2 8 120 ms \$3\.00 Wait/);
});
