import type { Step, Test, Usage } from '../../model/index.js';
import { sumOf } from './statistics.js';

export function tokensOf({ inputTokens, outputTokens }: Pick<Usage, 'inputTokens' | 'outputTokens'> = {}):
  number | undefined {
  return (inputTokens ?? outputTokens) === undefined ? undefined : (inputTokens ?? 0) + (outputTokens ?? 0);
}

/** Over the actions of a test, attempt or step, and of the steps inside it. */
function sumOfCalls(
  { actions = [], steps = [] }: Pick<Step, 'actions' | 'steps'>,
  figureOf: (usage: Usage | undefined) => number | undefined,
): number | undefined {
  const own = sumOf(actions, ({ usage }) => figureOf(usage));
  return sumOf([own, sumOf(steps, (step) => sumOfCalls(step, figureOf))], (figure) => figure);
}

type Measure = (holder: Pick<Step, 'actions' | 'steps' | 'llmMs'>) => number | undefined;

const callCostOf: Measure = (holder) => sumOfCalls(holder, (usage) => usage?.costUsd);
const callTokensOf: Measure = (holder) => sumOfCalls(holder, tokensOf);
const modelTimeOf: Measure = ({ llmMs, steps = [] }) => llmMs ?? sumOf(steps, modelTimeOf);

/**
 * What each step of a test cost, with the steps inside it: the sum of its model calls. Where only the whole test has a
 * cost, a step gets the share that it had of the test's tokens, or else of its model time.
 */
export function stepCostsOf(test: Test): (step: Step) => number | undefined {
  const usage = test.usage ?? [];
  const costUsd = sumOf(usage, (entry) => entry.costUsd);
  if (!costUsd) return () => undefined;
  if (callCostOf(test) !== undefined) return callCostOf;
  const [measure, stated] = callTokensOf(test)
    ? [callTokensOf, sumOf(usage, tokensOf)]
    : [modelTimeOf, test.llmMs];
  const attempts = [test, ...(test.otherAttempts ?? [])];
  const whole = Math.max(
    stated ?? 0,
    sumOf(attempts, ({ actions, steps }) => measure({ actions, steps })) ?? 0,
  );
  return (step) => {
    const part = measure(step);
    return part && whole ? (costUsd * part) / whole : undefined;
  };
}
