import { dirname } from 'node:path';
import { isInside } from '../formats/support/disk-folder.js';
import type { DueRun, Ledger } from '../ledger/index.js';
import type { ProblemTracker } from './problems.js';

/** A copy of old results may pause between files, and closing its run too soon would call it cut short. */
const UNFINISHED_RUN_PATIENCE = 4;

/** Says which open runs have timed out. A run's outcome is counted once, so a doubtful one waits. */
export class RunTimeouts {
  /** Runs that could not be closed. They are tried again at the next start. */
  private readonly stuck = new Set<number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly problems: ProblemTracker,
  ) {}

  /** The runs that were due at `asOf`, a time by which every changed file had been read. */
  due(asOf: number, settleMs: number): DueRun[] {
    const quietSince = { batch: asOf - settleMs, other: asOf - settleMs * UNFINISHED_RUN_PATIENCE };
    const growing = this.problems.growing(quietSince.batch).map((path) => dirname(path));
    return this.ledger.runs
      .due(asOf, quietSince)
      .filter(({ id }) => !this.stuck.has(id) && !this.hasReportBelow(id, growing));
  }

  giveUp(ids: readonly number[]): void {
    for (const id of ids) this.stuck.add(id);
  }

  /** A file that is still being written, beside or above a run's reports, may be the one that finishes it. */
  private hasReportBelow(runId: number, directories: readonly string[]): boolean {
    if (directories.length === 0) return false;
    return this.ledger.parts
      .ofRun(runId)
      .some(({ path }) => path !== null && directories.some((directory) => isInside(directory, path)));
  }
}
