import type { Command } from 'commander';
import { type PushedRun, pushRun } from '../../ci/index.js';
import { Environment } from '../../config/environment.js';
import { UsageError } from '../../config/errors.js';
import { resolveSettings } from '../../config/settings.js';
import { mergeReports, reportOf } from '../../ingest/index.js';
import { openScratchLedger } from '../../ledger/index.js';
import { countOf, describeFold, SYSTEM_CLOCK, traceLinkOf } from '../../model/index.js';
import { exporterRootOf } from '../job/exporter-url.js';
import { type JobFlags, jobOf, withJobOptions } from '../job/flags.js';
import { Progress } from '../job/progress.js';
import { readJob } from '../job/read-job.js';
import { print } from '../output.js';

function describe(
  { suite, runId, outcome, closed, tests, traceId, traceLink }: PushedRun,
  ownLink?: string,
): string {
  const counts = [
    `${countOf(tests.added, 'test')} added`,
    tests.known > 0 && `${tests.known} already known`,
    tests.revised > 0 && `${tests.revised} revised`,
  ];
  const link = traceLink ?? (traceId && traceLinkOf(ownLink, { traceId, spanId: '' })) ?? traceId;
  const name = runId === undefined ? suite : `${suite}, run ${runId}`;
  return `${name}: ${outcome ?? (closed ? 'no longer kept' : 'waiting for other shards')}; ${counts.filter(Boolean).join(', ')}. Trace: ${link ?? 'none'}`;
}

function warningsOf({ suite, late, leftOut, folded = [] }: PushedRun): string[] {
  return [
    ...folded.map((label) => describeFold(suite, label)),
    late &&
      'The run had already closed, so testrun_runs_total and its root span leave these results out. Give jobs that share a run --shard, and others their own --suite or --label.',
    leftOut > 0 &&
      `Left out ${countOf(leftOut, 'test')} too large to send alone. Raise server.push.body_limit, or the limit of a proxy in front.`,
  ].filter((warning) => warning !== false);
}

async function push(paths: string[], flags: JobFlags & { to: string }): Promise<number> {
  const settings = resolveSettings({ config: flags.config, foldRepeats: flags.foldRepeats });
  const job = jobOf(flags, new Environment(process.env), settings.read.redaction);
  const url = `${exporterRootOf(flags.to)}/api/v1/runs`;
  const { token } = settings.server.push;
  if (token === undefined)
    throw new UsageError("Set TESTRUN_PUSH_TOKEN, or TESTRUN_PUSH_TOKEN_FILE, to the exporter's push token.");
  const progress = new Progress();
  const { submissions, isIntact } = await readJob(paths, settings, job, progress);
  const ledger = openScratchLedger();
  try {
    // Costs are left to the exporter's prices.
    const runs = mergeReports(
      ledger,
      submissions,
      { ...settings.recording, prices: {} },
      { keepsShardsApart: true },
    );
    const total = runs.reduce((sum, { record }) => sum + ledger.tests.idsOf(record.id).length, 0);
    const onRetry = (message: string): void => progress.note(message);
    const target = { url, token, timeoutMs: job.timeoutMs, clock: SYSTEM_CLOCK, onRetry };
    let [sent, leftOut] = [0, 0];
    for (const merged of runs) {
      const { suite, format, ref_kind, ...labels } = ledger.totals.scope(merged.record.scopeId).labels;
      const showProgress = (tests: number): void => progress.show('Pushing tests', (sent += tests), total);
      showProgress(0);
      const pushed = await pushRun(reportOf(ledger, merged), { suite, labels }, target, showProgress);
      progress.clear();
      print(describe(pushed, settings.traceLink));
      for (const warning of warningsOf(pushed)) progress.note(warning);
      leftOut += pushed.leftOut;
    }
    return isIntact && leftOut === 0 ? 0 : 1;
  } finally {
    progress.clear();
    ledger.close();
  }
}

export function pushCommand(program: Command): void {
  const command = program
    .command('push')
    .description('send results to a running exporter, which counts them once')
    .requiredOption('--to <url>', "the exporter's address")
    .requiredOption('--suite <name>', 'the suite that the results belong to');
  withJobOptions(command)
    .addHelpText(
      'after',
      '\nThe token comes from TESTRUN_PUSH_TOKEN, or the file that TESTRUN_PUSH_TOKEN_FILE names.',
    )
    .action(async (paths: string[], flags: JobFlags & { to: string }) => {
      process.exitCode = await push(paths, flags);
    });
}
