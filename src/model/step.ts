import * as z from 'zod';
import { checkSchema, claimSchema, judgeSchema, scoreSchema } from './evaluation.js';
import { countSchema, durationSchema, nodeFields, outcomeSchema, usageSchema } from './fields.js';

/** Where a test's or a step's time went. */
export const effortFields = {
  llmMs: durationSchema.optional(),
  toolMs: durationSchema.optional(),
  attempts: countSchema.optional(),
};

export const reasonSchema = z
  .string()
  .describe('A short code for why it failed, was blocked or was skipped. Becomes a label.');

const toolContent = {
  input: z.string().optional().describe('Arguments. Redacted by default.'),
  output: z.string().optional().describe('The result. Redacted by default.'),
};

const toolCallSchema = z.object({
  name: z.string(),
  outcome: outcomeSchema.optional(),
  ...toolContent,
  ...nodeFields,
});

export const actionSchema = z.object({
  name: z.string(),
  type: z
    .string()
    .optional()
    .describe(
      'Such as click, wait, tool_call, model_call, memory, handoff, knowledge or guardrail. Becomes a label; the name is used where it is absent.',
    ),
  outcome: outcomeSchema.optional().describe('For a guardrail, blocked means that it blocked something.'),
  repeated: z.boolean().optional().describe('The same as the action before it.'),
  typedText: z.string().optional().describe('Redacted by default.'),
  ...toolContent,
  toolCalls: z.array(toolCallSchema).optional(),
  usage: usageSchema.optional().describe("Shown on the span. Counters take the test's usage."),
  ...nodeFields,
});

/** The closed set that starts at zero; a status outside it is counted under its own name. */
export const CACHE_STATUSES = [
  'unspecified',
  'hit',
  'miss',
  'unused_is_retry',
  'unused_is_assertion',
  'unused_non_cacheable_execution_mode',
  'unused_contains_non_cacheable_actions',
  'unused_element_is_missing',
  'unused_has_tool_calls',
  'unused_is_script',
] as const;

const cacheSchema = z.object({
  result: z
    .enum(['replayed', 'fallback', 'unused'])
    .describe('Replayed from the cache; tried, then worked out afresh; or run without it.'),
  eligible: z.boolean().optional().describe('False for an assertion, which no cache can serve.'),
  status: z.string().optional().describe('A short code for what the cache did, or why it was not used.'),
  explanation: z.string().optional(),
});

export const stepFields = z.object({
  name: z.string(),
  outcome: outcomeSchema,
  type: z.string().optional().describe('Such as act, check or turn. Becomes a label.'),
  reason: reasonSchema.optional(),
  ran: z.boolean().optional().describe('False where the test ended before this step began.'),
  executionMode: z.string().optional(),
  cache: cacheSchema.optional(),
  ...effortFields,
  waitedMs: durationSchema.optional().describe('How long a check waited for its expectation.'),
  claim: claimSchema.optional().describe('What the agent reported.'),
  judge: judgeSchema.optional().describe('What a separate judge made of that claim.'),
  prompt: z.string().optional().describe("A turn's message to the agent. Redacted by default."),
  reply: z.string().optional().describe("The agent's answer. Redacted by default."),
  checks: z.array(checkSchema).optional(),
  scores: z.array(scoreSchema).optional(),
  ...nodeFields,
  actions: z.array(actionSchema).optional(),
});

export interface Step extends z.output<typeof stepFields> {
  steps?: Step[];
}

export const stepSchema: z.ZodType<Step> = stepFields
  .extend({ steps: z.lazy(() => z.array(stepSchema)).optional() })
  .meta({ id: 'step' });

export type ToolCall = z.infer<typeof toolCallSchema>;
export type Action = z.infer<typeof actionSchema>;
export type StepCache = z.infer<typeof cacheSchema>;

/** Every step, nested ones included, parents first. */
export function allSteps(steps: readonly Step[] | undefined, into: Step[] = []): Step[] {
  for (const step of steps ?? []) {
    into.push(step);
    allSteps(step.steps, into);
  }
  return into;
}

export function didRun(step: Step): boolean {
  return step.ran ?? step.outcome !== 'skipped';
}

export function cacheStatusOf(cache: StepCache): string {
  return cache.status ?? (cache.result === 'replayed' ? 'hit' : 'miss');
}

export function isOverruled({ claim, judge }: Step): boolean {
  if (!claim || !judge || judge.verdict === 'no_answer') return false;
  return (claim.outcome === 'passed') !== (judge.verdict === 'passed');
}
