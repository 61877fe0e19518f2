import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ledger, RunRecord } from '../ledger/index.js';
import { RunCache } from './runs/run-cache.js';
import { type HistoryOptions, reportOn, type ScopeReport } from './scope-report.js';

/** A report also changes with time alone, when a scenario goes idle. */
const REPORT_LIFETIME_MS = 3_600_000;

/** The present report of each scope that is not idle. Readers never wait for one to be worked out. */
export class LiveReports {
  private reports = new Map<number, { report: ScopeReport; madeAt: number }>();
  private readonly outdated = new Set<number>();
  private cache: RunCache;
  private epoch: number;

  constructor(
    private readonly ledger: Ledger,
    readonly options: HistoryOptions,
    private readonly now: () => number,
  ) {
    this.cache = new RunCache(ledger);
    this.epoch = ledger.epoch;
  }

  /** Says that a run has closed or changed. */
  noteChange(run: RunRecord): void {
    this.outdated.add(run.scopeId);
    this.cache.noteChange(run);
  }

  /** Nothing may be recorded until it resolves. A report that still holds stays the same object. */
  async refresh(): Promise<void> {
    const { ledger, options } = this;
    const [now, epoch] = [this.now(), ledger.epoch];
    if (epoch !== this.epoch) this.cache = new RunCache(ledger);
    const next: typeof this.reports = new Map();
    for (const scope of ledger.totals.scopes()) {
      if (now - scope.recordedAt > options.idleAfterMs) continue;
      const known =
        epoch === this.epoch && !this.outdated.has(scope.id) ? this.reports.get(scope.id) : undefined;
      if (known && this.stillHolds(known.madeAt, now)) next.set(scope.id, known);
      else {
        next.set(scope.id, { report: await reportOn(this.cache, scope, options, { now }), madeAt: now });
        await nextTurn();
      }
    }
    this.outdated.clear();
    this.epoch = epoch;
    this.reports = next;
  }

  all(): ScopeReport[] {
    return [...this.reports.values()].map(({ report }) => report);
  }

  of(scopeId: number): ScopeReport | undefined {
    return this.reports.get(scopeId)?.report;
  }

  private stillHolds(madeAt: number, now: number): boolean {
    const endsQuarantine = this.options.quarantine.some(({ endsAt }) => madeAt < endsAt && endsAt <= now);
    return Math.abs(now - madeAt) < REPORT_LIFETIME_MS && !endsQuarantine;
  }
}
