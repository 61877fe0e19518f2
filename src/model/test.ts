import * as z from 'zod';
import { agentSchema, checkSchema, scoreSchema } from './evaluation.js';
import { countSchema, nodeFields, outcomeSchema, usageSchema } from './fields.js';
import { idOf } from './keys.js';
import { clipSchema } from './safety.js';
import { actionSchema, effortFields, reasonSchema, stepSchema } from './step.js';

const contents = {
  steps: z.array(stepSchema).optional(),
  actions: z.array(actionSchema).optional().describe('Actions that belong to no step.'),
};

const attemptSchema = z.object({ outcome: outcomeSchema, ...nodeFields, ...contents });

export const secretsSchema = z
  .array(z.string())
  .describe('Values to scrub wherever they are repeated. Never stored or sent.');

export const testSchema = z.object({
  key: z.string().describe('Identifies this execution. Two tests with one key are counted once.'),
  id: z.string().describe('Follows the test from run to run.'),
  caseKey: z
    .string()
    .regex(/^[\da-f]{16}$/)
    .optional()
    .describe('Set by redaction where it changes a field that the test is followed by. Leave it out.'),
  trial: countSchema
    .optional()
    .describe('Numbers the executions of one test in one run, which share its id.'),
  name: z.string(),
  outcome: outcomeSchema,
  flaky: z.boolean().describe('Passed, but only after a retry.'),
  reason: reasonSchema.optional(),
  group: z.string().optional().describe("The name of its entry in the run's groups."),
  owner: z.string().optional().describe('Who answers for it, such as @acme/payments. No part of any key.'),
  platform: z.string().optional().describe("Part of the key of the test's history."),
  viewport: z.string().optional().describe("Such as 1280x720. Part of the key of the test's history."),
  ...effortFields,
  cacheSource: z.string().optional().describe('The id of the test whose recording it replayed.'),
  usage: z.array(usageSchema).optional().describe('Everything that the test used, one entry a model.'),
  model: z.string().optional().describe('The model under test. Becomes a label.'),
  configuration: z.string().optional().describe('The configuration under test. Becomes a label.'),
  scores: z.array(scoreSchema).optional(),
  checks: z.array(checkSchema).optional().describe('Checks that belong to no step.'),
  expectedOutcome: z.string().optional().describe('What a pass looks like, in words.'),
  turns: countSchema.optional(),
  agent: agentSchema.optional(),
  datasets: z.array(z.string()).optional(),
  category: z.string().optional(),
  regression: z.boolean().optional().describe('Promoted into the regression suite from a failure.'),
  clip: clipSchema.optional().describe('Marks a safety clip, which has no history of its own.'),
  stdout: z.string().optional().describe('Captured output. Redacted by default.'),
  secrets: secretsSchema.optional(),
  privateText: z
    .array(z.string())
    .optional()
    .describe('Prompts or context that may hold credentials. Never stored or sent; repeats are scrubbed.'),
  ...nodeFields,
  ...contents,
  otherAttempts: z
    .array(attemptSchema)
    .optional()
    .describe("The attempts besides the one that the test's own times and steps describe."),
});

export type Attempt = z.infer<typeof attemptSchema>;
export type Test = z.infer<typeof testSchema>;

/** What a test is followed by from run to run, within its suite. */
export type CaseIdentity = Pick<Test, 'id' | 'platform' | 'viewport' | 'model' | 'configuration' | 'caseKey'>;

/** Ties together the executions of one case. It is stored for good, and comes from the text before redaction. */
export function caseKeyOf({ caseKey, id, platform, viewport, model, configuration }: CaseIdentity): string {
  return caseKey ?? idOf(id, platform ?? '', viewport ?? '', model ?? '', configuration ?? '');
}

/** Whether a result is that of a test seen running, which may not have named all that sets it apart yet. */
export function isResultOf(running: CaseIdentity, result: CaseIdentity): boolean {
  return (
    running.id === result.id &&
    (['platform', 'viewport', 'model', 'configuration'] as const).every(
      (field) => (running[field] ?? result[field]) === result[field],
    )
  );
}
