import * as z from 'zod';
import { benchmarkSchema } from './evaluation.js';
import { nodeFields, outcomeSchema } from './fields.js';
import { scenarioSchema } from './safety.js';
import { secretsSchema, testSchema } from './test.js';

/** Each has its folder in `src/formats`. Of two that are equally sure of a file, the earlier is asked first. */
export const FORMAT_NAMES = [
  'halos',
  'testrun',
  'testpilot',
  'playwright',
  'ctrf',
  'promptfoo',
  'inspect',
  'allure',
  'cucumber',
  'playwright-trace',
  'robot',
  'trx',
  'midscene',
  'junit',
] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

export const groupSchema = z.object({
  key: z.string().describe('Identifies this execution of the group.'),
  name: z.string(),
  outcome: outcomeSchema.optional().describe('Where the group fared worse than its tests.'),
  scenario: scenarioSchema.optional().describe('Marks a safety scenario, and holds its figures.'),
  ...nodeFields,
});

const ciSchema = z.object({
  provider: z.string().optional(),
  pipelineName: z.string().optional(),
  pipelineId: z.string().optional(),
  jobUrl: z.string().optional(),
  repositoryUrl: z.string().optional(),
  branch: z.string().optional(),
  commit: z.string().optional(),
  onDefaultBranch: z
    .boolean()
    .optional()
    .describe('False gives the run ref_kind="other". By default it follows from the branch.'),
});

export const runSchema = z.object({
  format: z.enum(FORMAT_NAMES),
  key: z.string().describe('Identifies this report of a run, or of one shard of it.'),
  id: z.string().optional().describe("The runner's own id, for display."),
  name: z.string().optional(),
  runId: z.string().optional().describe('Reports that share it are shards of one run.'),
  shard: z.object({ name: z.string().optional(), total: z.int().min(1).optional() }).optional(),
  completion: z
    .enum(['complete', 'partial', 'unknown'])
    .describe('A partial run that never completes was cut short. An unknown one just ends on its timeout.'),
  batch: z
    .string()
    .optional()
    .describe('For files with no run id: those of one batch that are written together are one run.'),
  timeoutMs: z.number().min(0).optional().describe("Takes the place of the format's default timeout."),
  outcome: outcomeSchema.optional().describe('Where the run itself failed to load or was cut short.'),
  stoppedEarly: z.string().optional().describe('A short code for why the run ended before its last test.'),
  benchmark: benchmarkSchema.optional(),
  ci: ciSchema.optional(),
  traceparent: z.string().optional().describe('A W3C trace context that the run continues.'),
  secrets: secretsSchema.optional(),
  ...nodeFields,
  groups: z.array(groupSchema).optional(),
  tests: z.array(testSchema),
  pendingTests: z
    .array(testSchema)
    .optional()
    .describe('Still running. Recorded as they stand if the run ends without their results.'),
});

/** Names the folder that the files of a run's tests are relative to. */
export const ROOT_ATTRIBUTE = 'testrun.runner.root_dir';

export type Group = z.infer<typeof groupSchema>;
export type Ci = z.infer<typeof ciSchema>;
export type Run = z.infer<typeof runSchema>;

/** What a run says about itself, without its results. */
export type RunHeader = Omit<Run, 'groups' | 'tests' | 'pendingTests'>;

/** Why a run stopped early that gave no reason itself: its report never finished, or shards are missing. */
export const CUT_SHORT = 'cut_short';

export function isDefaultBranch(branch: string, defaultBranch: string | undefined): boolean {
  return defaultBranch === undefined ? branch === 'main' || branch === 'master' : branch === defaultBranch;
}
