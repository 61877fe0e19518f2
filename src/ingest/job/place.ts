import { type Ci, groupBy, caseKeyOf, type Run } from '../../model/index.js';
import { scopedKey } from '../scope-keys.js';
import type { Submission } from '../submission.js';

/** Which CI job some results come from. */
export interface JobIdentity {
  suite?: string;
  labels: Record<string, string>;
  runId?: string;
  /** The user or the CI system has said that other jobs share the run id. */
  isShared: boolean;
  /** A later attempt, which may run any number of the shards again. */
  isRerun: boolean;
  shard?: Run['shard'];
  ci?: Ci;
  traceparent?: string;
}

function describe(submission: Submission, job: JobIdentity): void {
  const { run } = submission;
  submission.suite = job.suite ?? submission.suite;
  submission.labels = { ...submission.labels, ...job.labels };
  if (job.ci) run.ci = { ...run.ci, ...job.ci };
  run.traceparent ??= job.traceparent;
}

/** Whether some test ran in two of the reports, which are then several runs and not the parts of one. */
function holdsSeveralRuns(submissions: readonly Submission[]): boolean {
  const first = new Map<string, { testKey: string; runKey: string }>();
  return submissions.some(({ run }) =>
    run.tests.some((test) => {
      const caseKey = caseKeyOf(test);
      const seen = first.get(caseKey);
      if (!seen) first.set(caseKey, { testKey: test.key, runKey: run.key });
      return seen !== undefined && seen.testKey !== test.key && seen.runKey !== run.key;
    }),
  );
}

/** Gives the reports of one suite, format and set of labels their run id and shard. */
function place(submissions: readonly Submission[], job: JobIdentity): void {
  const reports = job.isShared ? submissions : submissions.filter(({ run }) => run.runId === undefined);
  if (job.runId === undefined || (!job.isShared && holdsSeveralRuns(reports))) return;
  const shards = new Set(reports.flatMap(({ run }) => run.shard?.name ?? []));
  const isWhole = !job.isShared && shards.size === 0;
  for (const { run } of reports) {
    run.runId = job.runId;
    run.shard = job.shard ?? (isWhole ? { total: 1 } : run.shard);
    const holdsEveryShard = (run.shard?.total ?? 1) <= (job.shard ? 1 : Math.max(1, shards.size));
    if (job.isRerun && !holdsEveryShard) run.shard = { name: run.shard?.name };
  }
}

/** Gives a job's reports its suite, labels, run id and shard. */
export function placeInJob(submissions: readonly Submission[], job: JobIdentity): void {
  for (const submission of submissions) describe(submission, job);
  for (const scope of groupBy(submissions, (submission) => scopedKey(submission)).values()) place(scope, job);
}
