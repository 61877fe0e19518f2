import { acknowledgeAdminActions } from '../ledger/index.js';
import type { CommitContext, Committer } from './committer.js';
import type { StateHealth } from './state-health.js';

const BACKLOG_EVERY_MS = 1000;
/** During a backlog, working out reports may take this share of the time. */
const BACKLOG_SHARE = 0.2;

/** Brings the reports and the metrics page up to what is stored. Nothing may be recorded meanwhile. */
export class Publisher {
  private dueAt = 0;

  constructor(
    private readonly context: CommitContext,
    private readonly committer: Committer,
    private readonly health: StateHealth,
  ) {}

  async publish(): Promise<void> {
    const { ledger, reports, page } = this.context;
    await acknowledgeAdminActions(ledger, async () => {
      ledger.catchUp();
      if (this.health.error === undefined) await this.committer.summariseChanged();
      await reports.refresh();
      await page.refresh();
    });
  }

  startBacklog(): void {
    this.dueAt = performance.now() + BACKLOG_EVERY_MS;
  }

  /** Call it between the commits of a backlog. Where nothing may be shown yet, it only works ahead. */
  async keepUp(mayShow: boolean): Promise<void> {
    const startedAt = performance.now();
    if (startedAt < this.dueAt) return;
    await (mayShow ? this.publish() : this.context.reports.workAhead());
    this.dueAt = startedAt + Math.max(BACKLOG_EVERY_MS, (performance.now() - startedAt) / BACKLOG_SHARE);
  }
}
