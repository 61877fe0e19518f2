import type { Command } from 'commander';
import { detectCi, looksLikeCi } from '../../ci/index.js';
import type { Environment } from '../../config/environment.js';
import { UsageError } from '../../config/errors.js';
import { interval } from '../../config/values.js';
import { isLabelValue, type JobIdentity, LABEL_VALUE_RULE, splitLabel } from '../../ingest/index.js';
import { labelNameFault } from '../../metrics/index.js';
import { type Ci, isHttpUrl, parseTraceparent, type Run } from '../../model/index.js';
import { type RedactionOptions, redactRun } from '../../model/redact.js';
import { CONFIG_OPTION, FOLD_OPTION } from '../options.js';

export interface JobFlags {
  config?: string;
  suite?: string;
  runId?: string;
  shard?: string;
  label?: string[];
  branch?: string;
  commit?: string;
  defaultBranch?: string;
  artifactBaseUrl?: string;
  foldRepeats?: boolean;
  timeout: string;
}

/** What the flags and the CI system say of the results that `export`, `push` or `gate` is to read. */
export interface Job extends JobIdentity {
  artifactBaseUrl?: string;
  timeoutMs: number;
  /** Neither a flag nor the CI service named the default branch. */
  guessesDefaultBranch: boolean;
  /** It runs in CI, and nothing there names the branch. */
  missesBranch: boolean;
}

export function withJobOptions(command: Command): Command {
  return command
    .argument('<path...>', 'result files or folders')
    .option('--run-id <id>', "jobs that share it are shards of one run (default: the CI pipeline's id)")
    .option('--shard <n/total>', 'which shard this job is, such as 2/3')
    .option(
      '--label <name=value>',
      'a label for every series and span; may be repeated',
      (label: string, earlier: string[] | undefined) => [...(earlier ?? []), label],
    )
    .option('--branch <name>', 'the branch that was tested (default: what CI says)')
    .option('--commit <sha>', 'the commit that was tested (default: what CI says)')
    .option('--default-branch <name>', 'the branch that alerts look at, where CI does not say')
    .option('--artifact-base-url <url>', 'where each folder is published, for links to videos and logs')
    .option('--timeout <duration>', 'give up once nothing has been accepted for this long', '1m')
    .option(...FOLD_OPTION)
    .option(...CONFIG_OPTION);
}

function labelOf(text: string): [string, string] {
  const label = splitLabel(text);
  if (!label) throw new UsageError('--label must be name=value.');
  const fault =
    labelNameFault(label[0]) ?? (isLabelValue(label[1]) ? undefined : `expected ${LABEL_VALUE_RULE}`);
  if (fault !== undefined) throw new UsageError(`--label: ${fault}.`);
  return label;
}

function nameOf(value: string | undefined, flag: string): string | undefined {
  if (value === '') throw new UsageError(`${flag} must not be empty.`);
  if (value !== undefined && !isLabelValue(value))
    throw new UsageError(`${flag} must be ${LABEL_VALUE_RULE}.`);
  return value;
}

/** Counting from 0 is as good as from 1: only the number of different shards matters. */
function shardOf(text: string | undefined): Run['shard'] {
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d{1,6})\/([1-9]\d{0,5})$/.exec(text)?.map(Number) ?? [];
  if (index === undefined || total === undefined || index > total)
    throw new UsageError('--shard must be the number of this shard and the total, such as 2/3.');
  return { name: String(index), total };
}

function redacted(ci: Ci, redaction: RedactionOptions): Ci {
  const run: Run = { format: 'testrun', key: '', completion: 'complete', tests: [], ci };
  redactRun(run, redaction);
  return Object.fromEntries(
    Object.entries(run.ci ?? {}).filter(([, value]) => (value as unknown) !== undefined),
  );
}

/** Throws `UsageError`. */
export function jobOf(flags: JobFlags, env: Environment, redaction: RedactionOptions): Job {
  const detected = detectCi(env, {
    branch: nameOf(flags.branch, '--branch'),
    commit: nameOf(flags.commit, '--commit'),
    defaultBranch: flags.defaultBranch,
  });
  const attempt = detected?.attempt ?? 1;
  const runId = nameOf(flags.runId, '--run-id') ?? detected?.runId;
  const shard = shardOf(flags.shard ?? (runId === undefined ? undefined : detected?.shard));
  if (runId === undefined && shard)
    throw new UsageError('--shard needs a --run-id that all the shards share.');
  const timeoutMs = interval.safeParse(flags.timeout).data;
  if (timeoutMs === undefined)
    throw new UsageError('--timeout must be a duration with a unit, such as 30s or 5m.');
  const { artifactBaseUrl } = flags;
  if (artifactBaseUrl !== undefined && !isHttpUrl(artifactBaseUrl))
    throw new UsageError('--artifact-base-url must start with http:// or https://.');
  const traceparent = env.get('TRACEPARENT');
  return {
    suite: nameOf(flags.suite, '--suite'),
    labels: Object.fromEntries(flags.label?.map(labelOf) ?? []),
    runId: runId !== undefined && flags.runId === undefined && attempt > 1 ? `${runId}.${attempt}` : runId,
    isShared: flags.runId !== undefined || shard !== undefined,
    isRerun: attempt > 1,
    shard,
    ci: detected && redacted(detected.ci, redaction),
    traceparent: parseTraceparent(traceparent) && traceparent,
    artifactBaseUrl,
    timeoutMs,
    guessesDefaultBranch: detected?.guessesDefaultBranch ?? false,
    missesBranch:
      detected?.ci.branch === undefined && (detected?.ci.provider !== undefined || looksLikeCi(env)),
  };
}
