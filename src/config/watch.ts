import { basename, resolve } from 'node:path';
import * as z from 'zod';
import { compilePathPattern, RUN_PLACEHOLDERS, type WatchEntry } from '../ingest/index.js';
import { labelNameFault } from '../metrics/index.js';
import { FORMAT_NAMES, messageOf } from '../model/index.js';
import { duration, httpUrl, interval, labels, scalarText, text } from './values.js';

const pathPattern = text.transform((pattern, context) => {
  const fail = (message: string): never => {
    context.issues.push({ code: 'custom', input: pattern, message });
    return z.NEVER;
  };
  try {
    const compiled = compilePathPattern(pattern);
    const labelNames = compiled.names.filter(
      (name) => !(RUN_PLACEHOLDERS as readonly string[]).includes(name),
    );
    const fault = labelNames.map(labelNameFault).find(Boolean);
    return fault === undefined ? compiled : fail(fault);
  } catch (error) {
    return fail(messageOf(error));
  }
});

function isTimezone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

export const watchSchema = z.strictObject({
  path: text.describe('The folder to watch, relative to this file. It need not exist yet.'),
  suite: scalarText.pipe(text).optional().describe("The suite label. By default the folder's own name."),
  labels: labels.default({}).describe('Fixed labels for every series and span from this folder.'),
  path_pattern: pathPattern
    .optional()
    .describe(
      'Takes {suite}, {run}, {shard}, {branch}, {commit} and any other label from the path, as in "{suite}/{run}/**".',
    ),
  formats: z
    .array(z.enum(FORMAT_NAMES))
    .min(1)
    .optional()
    .describe('Read only these formats. By default all.'),
  ignore: z.array(text).default([]).describe('Globs of files and folders to pass over.'),
  artifact_base_url: httpUrl
    .optional()
    .describe('Where this folder is published, for links to videos, logs and screenshots.'),
  shards: z
    .int()
    .min(1)
    .optional()
    .describe('How many shards share one {run}. The run closes as soon as all have come.'),
  run_timeout: duration
    .optional()
    .describe(
      'How long after its newest result an unfinished run is closed. By default each format has its own.',
    ),
  expected_interval: duration.optional().describe('How often the suite should run, for the overdue alert.'),
  test_duration_limit: duration
    .optional()
    .describe('Tests that take longer are counted in testrun_tests_over_duration_limit_total.'),
  default_branch: text
    .optional()
    .describe('The branch whose runs have ref_kind="default". By default main or master.'),
  timezone: text
    .refine(isTimezone, 'expected a zone such as UTC or Europe/Berlin')
    .optional()
    .describe('The zone of timestamps that have none.'),
  fold_repeats: z
    .boolean()
    .optional()
    .describe(
      'JUnit: a case that repeats the name of one that did not pass is a retry, and not another test.',
    ),
  track_tests_by: z
    .enum(['id', 'test_case_id'])
    .optional()
    .describe('TestPilot: the id that follows a test from run to run.'),
  model: text.optional().describe('The model behind token counts that name none, for prices and labels.'),
  sweep_interval: interval
    .optional()
    .describe('How often the whole folder is listed. By default every 2s, or less often for a large one.'),
});

export type WatchConfig = z.output<typeof watchSchema>;

export function watchEntryOf(config: WatchConfig, baseDirectory: string): WatchEntry {
  const path = resolve(baseDirectory, config.path);
  return {
    path,
    suite: config.suite ?? (basename(path) || 'default'),
    labels: config.labels,
    pathPattern: config.path_pattern,
    formats: config.formats,
    ignore: config.ignore,
    artifactBaseUrl: config.artifact_base_url,
    shards: config.shards,
    runTimeoutMs: config.run_timeout,
    expectedIntervalMs: config.expected_interval,
    testDurationLimitMs: config.test_duration_limit,
    defaultBranch: config.default_branch,
    timezone: config.timezone,
    foldRepeats: config.fold_repeats,
    trackTestsBy: config.track_tests_by,
    model: config.model,
    sweepIntervalMs: config.sweep_interval,
  };
}
