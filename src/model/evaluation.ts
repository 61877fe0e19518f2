import * as z from 'zod';
import { countSchema, outcomeSchema, timeSchema } from './fields.js';
import { isFailure } from './outcome.js';

const CHECK_PRIORITIES = ['critical', 'normal', 'informational'] as const;

export const checkSchema = z.object({
  name: z.string().optional(),
  type: z.string().describe('Such as tool_called, memory_set, max_turns or contains.'),
  priority: z.enum(CHECK_PRIORITIES).optional().describe('Normal where absent.'),
  outcome: outcomeSchema,
  explanation: z.string().optional(),
  unplaced: z.boolean().optional().describe('The turn that it pointed at is gone.'),
});

export const scoreSchema = z.object({
  name: z.string(),
  value: z.number().optional().describe('Leave it out where the evaluator gave no number.'),
  label: z.string().optional(),
  explanation: z.string().optional(),
});

export const JUDGE_VERDICTS = ['passed', 'failed', 'no_answer'] as const;

export const claimSchema = z.object({ outcome: outcomeSchema, explanation: z.string().optional() });
export const judgeSchema = z.object({ verdict: z.enum(JUDGE_VERDICTS), explanation: z.string().optional() });

const healthCheckSchema = z.object({
  type: z.string().describe('What was tried, such as ui, api or login. Becomes a label.'),
  outcome: outcomeSchema,
  time: timeSchema.optional(),
  attempts: countSchema.optional(),
  explanation: z.string().optional(),
});

export const benchmarkSchema = z.object({
  name: z.string(),
  suite: z.string().optional().describe('Where only one suite of the benchmark ran.'),
  environment: z.string().optional().describe('Where it ran.'),
  instance: z.enum(['shared', 'disposable']).optional(),
  readOnly: z.boolean().optional().describe('Cases that would change data were skipped.'),
  healthChecks: z.array(healthCheckSchema).optional(),
});

export const agentSchema = z.object({ name: z.string(), version: z.string().optional() });

export type Check = z.infer<typeof checkSchema>;
export type Score = z.infer<typeof scoreSchema>;
export type Benchmark = z.infer<typeof benchmarkSchema>;

/** Whether the check failed, and matters enough to take its test with it. */
export function failsTest(check: Check): boolean {
  return isFailure(check.outcome) && check.priority !== 'informational';
}
