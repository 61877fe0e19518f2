import { allSteps, type Test, type Usage } from '../../model/index.js';

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

/** By model name; `default` serves any other, and results that name no model. */
export type Prices = Record<string, Price>;

function costOf(usage: Usage, prices: Prices): number | undefined {
  if (usage.costUsd !== undefined) return usage.costUsd;
  const price =
    usage.model !== undefined && Object.hasOwn(prices, usage.model) ? prices[usage.model] : prices.default;
  if (!price) return undefined;
  const { inputTokens = 0, outputTokens = 0, cachedInputTokens = 0, cacheWriteTokens = 0 } = usage;
  const freshTokens = Math.max(0, inputTokens - cachedInputTokens - cacheWriteTokens);
  return (
    (freshTokens * price.input +
      cachedInputTokens * (price.cachedInput ?? price.input) +
      cacheWriteTokens * (price.cacheWrite ?? price.input) +
      outputTokens * price.output) /
    1e6
  );
}

/** Gives the test's usage a cost; and its model calls too, unless the report itself says what the test cost. */
export function priceTest(test: Test, prices: Prices): void {
  const totals = test.usage ?? [];
  if (Object.keys(prices).length === 0 || totals.every(({ costUsd }) => costUsd !== undefined)) return;
  for (const usage of totals) usage.costUsd = costOf(usage, prices);
  const models = new Set(totals.map(({ model }) => model));
  const usualModel = models.size === 1 ? totals[0]?.model : test.model;
  for (const { name, usage } of [test, ...allSteps(test.steps)].flatMap(({ actions = [] }) => actions)) {
    const model = usage?.model ?? (models.has(name) ? name : usualModel);
    if (usage) usage.costUsd = costOf({ ...usage, model }, prices);
  }
}
