import { MAX_DURATION_MS, roundToMicroseconds, type Usage } from '../../model/index.js';
import { asCount, asNumber, asObject, asText } from '../support/json.js';

/** Gives the text that an `attachment://` reference stands for, in any value. */
export type Resolve = (value: unknown) => unknown;

export function resolverOf(attachments: unknown): Resolve {
  const known = asObject(attachments) ?? {};
  const resolve: Resolve = (value) => {
    if (typeof value === 'string') {
      const name = value.startsWith('attachment://') ? value.slice('attachment://'.length) : undefined;
      return name === undefined ? value : asText(known[name]);
    }
    if (Array.isArray(value)) return value.map(resolve);
    const object = asObject(value);
    return object
      ? Object.fromEntries(Object.entries(object).map(([name, item]) => [name, resolve(item)]))
      : value;
  };
  return resolve;
}

export function secondsToMs(value: unknown): number | undefined {
  const ms = (asNumber(value) ?? -1) * 1000;
  return ms >= 0 && ms <= MAX_DURATION_MS ? roundToMicroseconds(ms) : undefined;
}

export function msBetween(start: number | undefined, end: number | undefined): number | undefined {
  return start === undefined || end === undefined ? undefined : secondsToMs((end - start) / 1000);
}

/** `openai/gpt-4o` is the model `gpt-4o` of the provider `openai`. */
export function modelOf(name: unknown): Pick<Usage, 'provider' | 'model'> {
  const [, provider, model] = /^(?:([^/]+)\/)?(.+)$/s.exec(asText(name) ?? '') ?? [];
  return { provider, model };
}

/** The message of an error, less the request that a failed model call appends to it. */
export function messageOfError(error: unknown): string | undefined {
  const message = asText(asObject(error)?.message ?? error);
  return message?.replace(/(\n|\\n)Request:(\n|\\n).*?((\n|\\n){2}|$)/s, ' ').trim();
}

/**
 * Current logs leave cached tokens out of `input_tokens`; older ones have them in it for some providers, and
 * some leave reasoning out of `output_tokens`. The total tells which.
 */
export function usageOf(model: unknown, value: unknown): Usage | undefined {
  const usage = asObject(value);
  if (!usage) return undefined;
  const [input, output] = [asCount(usage.input_tokens) ?? 0, asCount(usage.output_tokens) ?? 0];
  const cachedInputTokens = asCount(usage.input_tokens_cache_read);
  const cacheWriteTokens = asCount(usage.input_tokens_cache_write);
  const reasoningTokens = asCount(usage.reasoning_tokens);
  const cached = (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0);
  const rest = (asCount(usage.total_tokens) ?? NaN) - input - output;
  const hasCached = rest !== cached && cached <= input && (rest === 0 || rest === reasoningTokens);
  const added = hasCached ? 0 : cached;
  const cost = asNumber(usage.total_cost);
  return {
    ...modelOf(model),
    inputTokens: asCount(input + added),
    cachedInputTokens,
    cacheWriteTokens,
    outputTokens: asCount(output + (rest - added === reasoningTokens ? reasoningTokens : 0)),
    reasoningTokens,
    costUsd: cost !== undefined && cost >= 0 ? cost : undefined,
  };
}
