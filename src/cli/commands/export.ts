import type { Command } from 'commander';
import { Environment } from '../../config/environment.js';
import { UsageError } from '../../config/errors.js';
import { resolveSettings } from '../../config/settings.js';
import { type MergedRun, mergeReports, type MergeRules, scopedKey } from '../../ingest/index.js';
import { type Ledger, openScratchLedger } from '../../ledger/index.js';
import { countOf, keyOf, traceLinkOf } from '../../model/index.js';
import { type Job, type JobFlags, jobOf, withJobOptions } from '../job/flags.js';
import { Progress } from '../job/progress.js';
import { readJob } from '../job/read-job.js';
import { print } from '../output.js';

/**
 * Jobs that share a run id cannot agree on who sends a common root, nor know its times. So each sends a root of
 * its own, in a trace whose id they all derive, and no span waits for one that another job may never send.
 */
function oneTraceForAllShards(job: Job): MergeRules {
  return {
    keepsShardsApart: false,
    traceIdOf({ first }) {
      const { runId } = first.run;
      // Without --suite each shard's suite is the name of its folder, which may differ.
      return runId === job.runId ? keyOf('export', job.suite, runId) : scopedKey(first, 'run', runId);
    },
    prepare({ key, submissions }) {
      for (const group of submissions.flatMap(({ run }) => run.groups ?? []))
        group.key = keyOf(key, group.key);
    },
    finish({ header }, { submissions }) {
      const [name, ...others] = new Set(submissions.map(({ run }) => run.shard?.name));
      if (others.length === 0) header.shard = { name };
    },
  };
}

function describe(ledger: Ledger, { record }: MergedRun, link: string | undefined): string {
  const { suite } = ledger.totals.scope(record.scopeId).labels;
  const tests = countOf(ledger.tests.idsOf(record.id).length, 'test');
  return `${suite}: ${record.outcome ?? 'incomplete'}; ${tests}. Trace: ${traceLinkOf(link, record.trace) ?? record.trace.traceId}`;
}

async function exportTraces(paths: string[], flags: JobFlags): Promise<number> {
  const settings = resolveSettings({ config: flags.config, foldRepeats: flags.foldRepeats });
  const job = jobOf(flags, new Environment(process.env), settings.read.redaction);
  if (settings.destinations.length === 0)
    throw new UsageError(
      'There is nowhere to send traces. Set OTEL_EXPORTER_OTLP_ENDPOINT or traces.destinations.',
    );
  // No server is left running to serve artifacts.
  settings.spans.artifactRoute = undefined;
  const progress = new Progress();
  const { submissions, isIntact } = await readJob(paths, settings, job, progress);
  const { deliverOnce } = await import('../job/deliver-once.js');
  const ledger = openScratchLedger();
  try {
    const runs = mergeReports(ledger, submissions, settings.recording, oneTraceForAllShards(job));
    const total = ledger.outbox.head;
    const statuses = await deliverOnce(ledger, settings, job.timeoutMs, progress);
    if (statuses.some(({ sent }) => sent > 0))
      for (const run of runs) print(describe(ledger, run, settings.traceLink));
    for (const { sent, endpoint, lastError } of statuses) {
      if (sent === total) print(`Sent ${countOf(sent, 'span')} to ${endpoint}`);
      else
        progress.note(
          `Sent ${sent} of ${total} spans to ${endpoint}: ${lastError?.message ?? '--timeout passed'}.`,
        );
    }
    return isIntact && statuses.every(({ sent }) => sent === total) ? 0 : 1;
  } finally {
    ledger.close();
  }
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('send the traces of some results straight to a backend, and exit')
    .option('--suite <name>', "the suite that the results belong to (default: the folder's name)");
  withJobOptions(command)
    .addHelpText(
      'after',
      '\nDestinations come from OTEL_EXPORTER_OTLP_ENDPOINT and its kin, or the config file.',
    )
    .action(async (paths: string[], flags: JobFlags) => {
      process.exitCode = await exportTraces(paths, flags);
    });
}
