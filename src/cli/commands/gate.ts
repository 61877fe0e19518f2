import { appendFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { postJson, type PushTarget } from '../../ci/index.js';
import { Environment } from '../../config/environment.js';
import { UsageError } from '../../config/errors.js';
import { resolveSettings, type Settings } from '../../config/settings.js';
import {
  type Candidate,
  concluded,
  gateFindingOf,
  type GateAnswer,
  gateAnswerSchema,
  gateRequestOf,
  judgeRuns,
} from '../../history/gate/index.js';
import { messageOf, SYSTEM_CLOCK } from '../../model/index.js';
import { Failure } from '../failure.js';
import { candidatesOf, type FolderBaseline, readBaseline } from '../gate/inputs.js';
import { reportOn } from '../gate/report.js';
import { exporterRootOf } from '../job/exporter-url.js';
import { type JobFlags, jobOf, withJobOptions } from '../job/flags.js';
import { Progress } from '../job/progress.js';
import { readJob } from '../job/read-job.js';
import { print, printError } from '../output.js';

const BLOCKED = 3;

interface GateFlags extends JobFlags {
  baseline?: string;
  to?: string;
  json?: boolean;
}

async function askExporter(
  candidates: Candidate[],
  settings: Settings,
  target: PushTarget,
): Promise<GateAnswer> {
  const request = JSON.stringify(gateRequestOf(candidates, settings.gate, settings.quarantine));
  const answer = await postJson(request, target, { action: 'get a verdict from', answer: gateAnswerSchema });
  if (answer) return answer;
  throw new Failure(
    `The results are too large for ${target.url}. Raise server.push.body_limit, or gate each shard by itself.`,
  );
}

async function judgeHere(
  candidates: Candidate[],
  settings: Settings,
  baseline: FolderBaseline | undefined,
): Promise<GateAnswer> {
  const { gate: rules, quarantine, gauges } = settings;
  try {
    const answer = await judgeRuns(candidates, baseline, {
      rules,
      quarantine,
      window: gauges.windows.test,
      now: Date.now(),
    });
    return { ...answer, notes: [...answer.notes, ...(baseline?.notes ?? [])] };
  } finally {
    baseline?.ledger.close();
  }
}

/** The verdict stands even if its summary cannot be written. */
function appendSummary(path: string | undefined, report: readonly string[]): void {
  try {
    if (path !== undefined) appendFileSync(path, `\n${report.join('\n')}\n`);
  } catch (error) {
    printError(`Cannot append to GITHUB_STEP_SUMMARY: ${messageOf(error)}`);
  }
}

async function gate(paths: string[], flags: GateFlags): Promise<number> {
  const settings = resolveSettings({ config: flags.config, foldRepeats: flags.foldRepeats });
  const env = new Environment(process.env);
  const job = jobOf(flags, env, settings.read.redaction);
  const root = flags.to === undefined ? undefined : exporterRootOf(flags.to);
  const { token } = settings.server.push;
  if (root !== undefined && job.suite === undefined) throw new UsageError('--to needs --suite.');
  if (root !== undefined && token === undefined)
    throw new UsageError(
      "Set TESTRUN_PUSH_TOKEN to the exporter's push token. A job that has none can use --baseline.",
    );

  const progress = new Progress();
  // Only an exporter asks which branch the results are from.
  const { submissions, isIntact } = await readJob(
    paths,
    settings,
    { ...job, missesBranch: job.missesBranch && root !== undefined },
    progress,
  );
  const candidates = candidatesOf(submissions, settings, job);
  const baseline =
    flags.baseline === undefined
      ? undefined
      : await readBaseline(flags.baseline, submissions, settings, progress);
  const target = {
    timeoutMs: job.timeoutMs,
    clock: SYSTEM_CLOCK,
    onRetry: (cause: string) => progress.note(cause),
  };
  let answer =
    root === undefined || token === undefined
      ? await judgeHere(candidates, settings, baseline)
      : await askExporter(candidates, settings, { ...target, url: `${root}/api/v1/gate`, token });
  const isUnreadable = !isIntact || baseline?.isIntact === false;
  if (isUnreadable) {
    const finding = gateFindingOf(
      'unreadable' as const,
      `Some of the ${isIntact ? 'baseline' : 'results'} could not be read`,
    );
    answer = concluded({ ...answer, findings: [{ ...finding, action: 'block' }, ...answer.findings] });
  }

  const report = reportOn(answer, root);
  print(flags.json ? JSON.stringify(answer, undefined, 2).split('\n') : report);
  appendSummary(env.get('GITHUB_STEP_SUMMARY'), report);
  return isUnreadable ? 1 : answer.verdict === 'block' ? BLOCKED : 0;
}

export function gateCommand(program: Command): void {
  const command = program
    .command('gate')
    .description('decide whether a CI job goes ahead: exit with 0 if so, and with 3 to block it')
    .addOption(
      new Option('--baseline <path>', "the default branch's results, as a file or folder").conflicts('to'),
    )
    .option('--to <url>', "judge against this exporter's default branch; needs the push token")
    .option('--suite <name>', 'the suite that the results belong to')
    .option('--json', 'print JSON in place of the Markdown report');
  withJobOptions(command).action(async (paths: string[], flags: GateFlags) => {
    process.exitCode = await gate(paths, flags);
  });
}
