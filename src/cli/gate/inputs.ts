import type { Settings } from '../../config/settings.js';
import type { BaselineSource, Candidate } from '../../history/gate/index.js';
import { mergeReports, reportOf, type Submission } from '../../ingest/index.js';
import { type Ledger, openScratchLedger } from '../../ledger/index.js';
import { groupBy, type Run, worstOutcome } from '../../model/index.js';
import type { Job } from '../job/flags.js';
import type { Progress } from '../job/progress.js';
import { readPaths } from '../one-shot.js';
import { problemText } from '../output.js';

function record(
  ledger: Ledger,
  submissions: readonly Submission[],
  settings: Settings,
): ReturnType<typeof mergeReports> {
  const options = { ...settings.recording, prices: {} };
  return mergeReports(ledger, submissions, options, { keepsShardsApart: false });
}

/** A job that is not itself a shard answers for the whole run, so the shards that it lacks cut that short. */
function withMissingShards(run: Run, reports: readonly Submission[]): Run {
  const shards = groupBy(reports, (report) => report.run.shard?.name);
  const total = Math.max(0, ...reports.map((report) => report.run.shard?.total ?? 0));
  if (shards.has(undefined) || shards.size >= total) return run;
  const explanation = `Only ${shards.size} of ${total} shards are here. To judge one by itself, give --shard.`;
  return { ...run, outcome: worstOutcome([run.outcome, 'incomplete']), explanation };
}

/** A job's runs, with copies dropped and shards joined. */
export function candidatesOf(submissions: readonly Submission[], settings: Settings, job: Job): Candidate[] {
  const ledger = openScratchLedger();
  try {
    return record(ledger, submissions, settings).map((merged) => {
      const { suite, format, ref_kind, ...labels } = ledger.totals.scope(merged.record.scopeId).labels;
      const reports = job.shard ? [] : (merged.share?.submissions ?? []);
      return { suite, labels, run: withMissingShards(reportOf(ledger, merged), reports) };
    });
  } finally {
    ledger.close();
  }
}

export interface FolderBaseline extends BaselineSource {
  isIntact: boolean;
  notes: string[];
}

/** Reads `--baseline` into a scratch ledger, which the caller closes. `own` are the reports that are being judged. */
export async function readBaseline(
  path: string,
  own: readonly Submission[],
  settings: Settings,
  progress: Progress,
): Promise<FolderBaseline> {
  const found: Submission[] = [];
  let isIntact = true;
  for await (const { submissions, problems } of readPaths([path], settings)) {
    for (const problem of problems) progress.note(problemText(problem));
    isIntact &&= problems.length === 0;
    for (const submission of submissions) found.push(submission);
  }
  const ownPaths = new Set(own.map(({ origin }) => origin?.path));
  const others = found.filter(({ origin }) => !ownPaths.has(origin?.path));
  const isItself = found.length > 0 && others.length === 0;
  const candidates = isItself ? found : others;
  const onDefault = candidates.filter(({ run }) => run.ci?.onDefaultBranch !== false);
  // A cache that the job has restored may hold its own branch's earlier failures.
  const ownBranches = new Set(isItself ? [] : own.flatMap(({ run }) => run.ci?.branch ?? []));
  const elsewhere = candidates.filter(({ run }) => !ownBranches.has(run.ci?.branch ?? ''));
  const chosen = (onDefault.length > 0 ? onDefault : elsewhere).map((submission) => ({
    ...submission,
    run: { ...submission.run, ci: { ...submission.run.ci, onDefaultBranch: true } },
  }));
  const ledger = openScratchLedger();
  record(ledger, chosen, settings);
  const [suite, second] = new Set(chosen.map((submission) => submission.suite));
  const notes = isItself ? ['The baseline is these same files, so no failure can be new.'] : [];
  if (!isItself && onDefault.length === 0 && chosen.length > 0)
    notes.push('The baseline has no run of the default branch, so those of other branches are used.');
  return {
    ledger,
    folder: { onlySuite: second === undefined ? suite : undefined, isItself },
    isIntact,
    notes,
  };
}
