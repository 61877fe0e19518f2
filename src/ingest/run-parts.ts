import { FORMATS } from '../formats/registry.js';
import type { Ledger, PartRecord, PartsOverview, RunRecord } from '../ledger/index.js';
import { countOf, endOf, type Run, type RunHeader, worstOutcome } from '../model/index.js';

export type PartBounds = Pick<PartRecord, 'startTime' | 'endTime' | 'timing'>;

const TIMINGS: readonly PartRecord['timing'][] = ['none', 'estimated', 'derived', 'stated'];
const DEFAULT_TIMEOUT_MS = 30 * 60_000;
/** How long a run whose shards have all finished waits for one that has shown no sign of itself. */
const UNSEEN_SHARD_TIMEOUT_MS = 15 * 60_000;
/** A class's file is written only when the class ends, and until then nothing shows that it is running. */
const UNSEEN_CLASS_TIMEOUT_MS = 15 * 60_000;

/** When a report says its run was. Needs `placeInTime` first. */
export function boundsOf(run: Run): PartBounds {
  let startTime = run.startTime ?? 0;
  if (run.durationMs !== undefined)
    return { startTime, endTime: startTime + run.durationMs, timing: 'stated' };
  let endTime = startTime;
  const running = (run.pendingTests ?? []).filter((test) => !test.timeEstimated);
  for (const result of [...(run.groups ?? []), ...run.tests, ...running]) {
    for (const node of [result, ...(('otherAttempts' in result && result.otherAttempts) || [])]) {
      startTime = Math.min(startTime, node.startTime ?? Infinity);
      endTime = Math.max(endTime, endOf(node));
    }
  }
  if (!run.timeEstimated) return { startTime, endTime, timing: 'derived' };
  return {
    startTime,
    endTime,
    timing: run.tests.some((test) => test.durationMs !== undefined) ? 'estimated' : 'none',
  };
}

/** Takes in another reading of the same report. Better times replace worse ones, and a finished part stays so. */
export function updatePart(
  part: PartRecord,
  { run, bounds }: { run: Run; bounds: PartBounds },
  hasNewResults: boolean,
  isOldCopy: () => boolean,
): PartRecord {
  const gain = TIMINGS.indexOf(bounds.timing) - TIMINGS.indexOf(part.timing);
  const next = { ...part };
  if (gain > 0) Object.assign(next, bounds);
  // Without new results, other bounds can only come from a file that was touched.
  else if (gain === 0 && (hasNewResults || !run.timeEstimated)) {
    next.startTime = Math.min(part.startTime, bounds.startTime);
    next.endTime = Math.max(part.endTime, bounds.endTime);
  }
  if (part.completion !== 'complete' || run.completion === 'complete') {
    next.completion = run.completion;
    // As with a test, an old copy never undoes a correction.
    const isKept = part.completion === 'complete' && part.outcome !== null && isOldCopy();
    if (!isKept) next.outcome = run.outcome ?? null;
  }
  return next;
}

/** What is known of a run after one more report. Times and outcome are worked out from its parts. */
export function mergeHeader(known: RunHeader | undefined, run: Run): RunHeader {
  const { tests, pendingTests, groups, startTime, durationMs, outcome, ...header } = run;
  const given = Object.fromEntries(
    Object.entries(header).filter(([, value]) => (value as unknown) !== undefined),
  );
  const merged = { ...known, ...given, key: known?.key ?? run.key } as RunHeader;
  if (known?.attributes) merged.attributes = { ...known.attributes, ...run.attributes };
  if (known && !known.timeEstimated) merged.timeEstimated = undefined;
  else merged.timeEstimated = run.timeEstimated;
  // Files of a batch, and shards, are named one by one; a name that differs is not the run's.
  if (known && known.key !== run.key) {
    if (known.name !== run.name && (known.name !== undefined || known.batch !== undefined))
      merged.name = run.name === undefined ? known.name : undefined;
    merged.id = known.id === run.id ? known.id : undefined;
    if (merged.shard) merged.shard = { total: merged.shard.total };
    if (known.benchmark && run.benchmark) {
      const suite = known.benchmark.suite === run.benchmark.suite ? run.benchmark.suite : undefined;
      merged.benchmark = { ...known.benchmark, ...run.benchmark, suite };
    }
    if (known.batch !== undefined)
      merged.timeoutMs =
        known.timeoutMs === undefined || run.timeoutMs === undefined
          ? undefined
          : Math.max(known.timeoutMs, run.timeoutMs);
  }
  return merged;
}

function isMissingShards({ header }: RunRecord, parts: PartsOverview): boolean {
  return header.runId !== undefined && parts.shards < (header.shard?.total ?? 0);
}

function mayHaveUnseenShards(run: RunRecord, parts: PartsOverview): boolean {
  const { runId, shard } = run.header;
  return runId !== undefined && (shard?.total === undefined || isMissingShards(run, parts));
}

/** Whether nothing more is expected, so that the run closes without waiting. */
export function isWhole(run: RunRecord, parts: PartsOverview): boolean {
  return parts.unfinished === 0 && run.header.batch === undefined && !mayHaveUnseenShards(run, parts);
}

/** What keeps a run open, in words that follow "it waits for". */
export function awaitedBy(ledger: Ledger, run: RunRecord): string {
  const parts = ledger.parts.overviewOf(run.id);
  const running = ledger.pending.ofRun(run.id).length;
  const total = run.header.shard?.total;
  const reports = parts.unfinished === 1 ? 'a report' : `${parts.unfinished} reports`;
  const awaited = [
    running > 0 && countOf(running, 'running test'),
    mayHaveUnseenShards(run, parts) &&
      (total === undefined
        ? 'any further shards, since no total is stated'
        : `${total - parts.shards} more of its ${total} shards`),
    run.header.batch === undefined
      ? parts.unfinished > 0 && `${reports} to be finished`
      : 'any further files, since none of them says that it is the last',
  ];
  return awaited.filter(Boolean).join(', and ') || 'its CI job to close it';
}

export function timeoutOf(ledger: Ledger, run: RunRecord, parts: PartsOverview): number {
  if (parts.unfinished === 0 && mayHaveUnseenShards(run, parts)) return UNSEEN_SHARD_TIMEOUT_MS;
  const { timeoutMs, format } = run.header;
  if (timeoutMs !== undefined) return timeoutMs;
  const usual = FORMATS.find(({ name }) => name === format)?.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  // A run's outcome is counted once, so one that a slow class could still fail waits for longer.
  if (run.batch === null || run.hasFailed) return usual;
  return Math.max(usual, UNSEEN_CLASS_TIMEOUT_MS, 2 * ledger.parts.longestBefore(run.batch, run.startTime));
}

/** What the run's reports say of it, beyond its tests. */
export function ownOutcomeOf(
  run: RunRecord,
  parts: readonly PartRecord[],
  overview: PartsOverview,
): Pick<RunHeader, 'outcome' | 'explanation'> {
  const reported = worstOutcome(parts.map((part) => part.outcome ?? undefined));
  const total = run.header.shard?.total ?? 0;
  let explanation: string | undefined;
  if (isMissingShards(run, overview)) explanation = `Only ${overview.shards} of ${total} shards arrived.`;
  else if (overview.partial > 0) explanation = 'The run never finished its report.';
  return {
    outcome: worstOutcome([reported, explanation === undefined ? undefined : 'incomplete']),
    explanation,
  };
}
