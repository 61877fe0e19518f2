import type { Ledger, RunRecord } from '../../ledger/index.js';
import { groupBy, keyOf } from '../../model/index.js';
import type { RecorderOptions } from '../recorder.js';
import { scopedKey } from '../scope-keys.js';
import { ScratchRecorder } from '../scratch-recorder.js';
import type { Submission } from '../submission.js';

/** The reports that this job adds to a run that other jobs may add to as well. */
export interface Share {
  /** Differs from that of every other job's share. */
  key: string;
  first: Submission;
  submissions: readonly Submission[];
}

export interface MergeRules {
  /** Whether shards that this job holds several of stay apart. */
  keepsShardsApart: boolean;
  /** May change a share's reports before they are recorded. */
  prepare?: (share: Share) => void;
  /** The trace of a share that has no parent span. By default each has its own. */
  traceIdOf?: (share: Share) => string;
  /** May change the run that a share came to before it is closed. */
  finish?: (record: RunRecord, share: Share) => void;
}

export interface MergedRun {
  record: RunRecord;
  share?: Share;
}

function sharesOf(submissions: readonly Submission[], keepsShardsApart: boolean): Share[] {
  // Shards go before their merged report, which then has nothing to add.
  const isUnnamed = ({ run }: Submission): number => Number(run.shard?.name === undefined);
  const shared = submissions
    .filter(({ run }) => run.runId !== undefined)
    .sort((a, b) => isUnnamed(a) - isUnnamed(b));
  const groups = groupBy(shared, (each) =>
    scopedKey(each, each.run.runId, keepsShardsApart ? each.run.shard?.name : undefined),
  );
  return [...groups].flatMap(([key, members]) => {
    const [first] = members;
    return first
      ? { key: keyOf(key, first.run.shard?.name, first.run.key), first, submissions: members }
      : [];
  });
}

/**
 * Records a job's reports as `serve` would, dropping copies, and closes every run, since nothing more will be
 * written: one that was killed becomes incomplete. Whether other jobs' shards have come is not judged here.
 */
export function mergeReports(
  ledger: Ledger,
  submissions: readonly Submission[],
  options: RecorderOptions,
  rules: MergeRules,
): MergedRun[] {
  const recorder = new ScratchRecorder(ledger, { ...options, scopeLimit: Infinity });
  const shareOfRun = new Map<number, Share>();
  return ledger.transaction(() => {
    for (const share of sharesOf(submissions, rules.keepsShardsApart)) {
      rules.prepare?.(share);
      const placement = { key: share.key, traceId: rules.traceIdOf?.(share) };
      for (const each of share.submissions) {
        const { run } = recorder.record({
          ...each,
          run: { ...each.run, shard: undefined },
          share: placement,
        });
        if (run && !shareOfRun.has(run.id)) shareOfRun.set(run.id, share);
      }
    }
    for (const each of submissions) if (each.run.runId === undefined) recorder.record(each);
    recorder.summariseChanged();
    return ledger.runs.all().map((record) => {
      const share = shareOfRun.get(record.id);
      if (share) rules.finish?.(record, share);
      if (record.closedAt === null) recorder.close(record);
      return { record, share };
    });
  });
}
