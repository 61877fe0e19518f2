/** Which set of labels a run is counted under, and whose history it is part of. */
import {
  canonical,
  type Ledger,
  moveHistory,
  type RunRecord,
  type Scope,
  type ScopeLabels,
} from '../ledger/index.js';
import { OTHER } from '../metrics/index.js';
import { caseKeyOf } from '../model/index.js';
import type { PackedSubmission } from './packed-submission.js';
import { customLabelsOf, scopeLabelsOf } from './scope-keys.js';

export interface ScopeLimits {
  /** How many sets of labels may be on the page at once. Paths and pushes can make any number. */
  scopeLimit: number;
  idleAfterMs: number;
}

export function isFolded({ labels }: Scope): boolean {
  return labels.suite === OTHER;
}

function holds(all: ScopeLabels, some: ScopeLabels): boolean {
  return Object.entries(some).every(([name, value]) => all[name] === value);
}

function isPushed({ parts }: Ledger, run: RunRecord): boolean {
  return parts.ofRun(run.id).every(({ path }) => path === null);
}

/**
 * A push has no config to say that its labels have changed. They have if a label was added or removed, and the
 * same tests now run in a later pipeline. Another value of a label is another job of a matrix.
 */
function predecessorOf(ledger: Ledger, submission: PackedSubmission): Scope | undefined {
  const { run } = submission;
  const labels = scopeLabelsOf(submission);
  const [only, second] = ledger.totals.scopes().filter((scope) => {
    const last =
      holds(labels, scope.labels) || holds(scope.labels, labels) ? ledger.runs.newestIn(scope.id) : undefined;
    if (!last || last.closedAt === null || last.endTime >= submission.bounds.startTime) return false;
    const isBeside =
      (run.runId !== undefined && run.runId === last.header.runId) ||
      (last.commit !== null && run.ci?.commit === last.commit);
    return !isBeside && isPushed(ledger, last) && ledger.tests.hasAnyIn(last, run.tests.map(caseKeyOf));
  });
  return second ? undefined : only;
}

/** A set of labels that reports again was running beside the one that was taken for its successor. */
function takeHistoryBack(ledger: Ledger, scope: Scope): void {
  const moved = ledger.runs.movedFrom(scope.id).filter((run) => isPushed(ledger, run));
  if (moved.length === 0) return;
  for (const id of new Set(moved.map(({ scopeId }) => scopeId))) {
    const holder = ledger.totals.scope(id);
    const formerLabels = holder.formerLabels.filter(
      (labels) => canonical(labels) !== canonical(scope.labels),
    );
    ledger.totals.changeScope(holder, { formerLabels });
  }
  ledger.runs.move(
    moved.map(({ id }) => id),
    scope.id,
  );
  ledger.invalidate();
}

/** A suite's other branches do not count towards the limit. */
function quotaKeyOf(labels: ScopeLabels): string {
  return canonical({ ...customLabelsOf(labels), suite: labels.suite, format: labels.format });
}

function hasRoom(ledger: Ledger, labels: ScopeLabels, limits: ScopeLimits, now: number): boolean {
  const active = ledger.totals
    .scopes()
    .filter((scope) => now - scope.recordedAt <= limits.idleAfterMs && !isFolded(scope));
  if (active.length < limits.scopeLimit) return true;
  const counted = new Set(
    active.filter(({ id }) => ledger.runs.newestIn(id)).map((scope) => quotaKeyOf(scope.labels)),
  );
  return counted.has(quotaKeyOf(labels)) || counted.size < limits.scopeLimit;
}

/** The scope for a new run. */
export function scopeFor(
  ledger: Ledger,
  submission: PackedSubmission,
  limits: ScopeLimits,
  now: number,
): Scope {
  const { totals } = ledger;
  const labels = scopeLabelsOf(submission);
  const isPush = submission.origin === undefined;
  const known = totals.findScope(labels);
  if (known && isPush) takeHistoryBack(ledger, known);
  if (known) return known;
  const predecessor = isPush ? predecessorOf(ledger, submission) : undefined;
  if (predecessor) return moveHistory(ledger, ledger.runs.idsIn(predecessor.id), predecessor, labels);
  if (hasRoom(ledger, labels, limits, now)) return totals.addScope(labels, now);
  const overflow = { suite: OTHER, format: labels.format, ref_kind: labels.ref_kind };
  return totals.findScope(overflow) ?? totals.addScope(overflow, now);
}
