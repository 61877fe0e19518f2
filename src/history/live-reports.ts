import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ledger, RunRecord, Scope } from '../ledger/index.js';
import { keyOf, type Work } from '../model/index.js';
import { RunCache } from './runs/run-cache.js';
import { followDeclines, type HistoryOptions, reportOn, type ScopeReport } from './scope-report.js';

const REPORT_LIFETIME_MS = 3_600_000;

interface Timed {
  report: ScopeReport;
  madeAt: number;
}

/** The present report of each scope that is not idle. Readers never wait for one to be worked out. */
export class LiveReports {
  private reports = new Map<number, Timed>();
  private readonly outdated = new Set<number>();
  private cache: RunCache;
  private epoch: number;
  private hasRefreshed = false;

  /** A report that another `build` has stored is not used. */
  constructor(
    private readonly ledger: Ledger,
    readonly options: HistoryOptions,
    private readonly now: () => number,
    private readonly build: string,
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
      const known = this.lastReportOf(scope, epoch);
      if (known && this.stillHolds(known, now)) next.set(scope.id, known);
      else {
        next.set(scope.id, { report: await reportOn(this.cache, scope, options, { now }), madeAt: now });
        await nextTurn();
      }
    }
    this.outdated.clear();
    this.epoch = epoch;
    this.reports = next;
    this.hasRefreshed = true;
  }

  /** Does the part of `refresh` that grows with a backlog, and shows nothing. Nothing may be recorded meanwhile. */
  async workAhead(): Promise<void> {
    const { ledger, options } = this;
    if (ledger.epoch !== this.epoch) return;
    for (const id of this.outdated)
      await followDeclines(this.cache, ledger.totals.scope(id), options, this.now());
  }

  /** Stores those that the ledger lacks, for the next start. Call it straight after `refresh`. */
  async store(): Promise<void> {
    const times = this.ledger.reports.times();
    const unstored = [...this.reports.values()].filter(
      ({ report, madeAt }) => times.get(report.scope.id) !== madeAt,
    );
    if (unstored.length > 0) await this.ledger.transactionInTurns(this.save(unstored));
  }

  all(): ScopeReport[] {
    return [...this.reports.values()].map(({ report }) => report);
  }

  of(scopeId: number): ScopeReport | undefined {
    return this.reports.get(scopeId)?.report;
  }

  private *save(reports: readonly Timed[]): Work {
    // An admin action has come between, and may have removed what they hold.
    if (this.ledger.epoch !== this.epoch) return;
    for (const timed of reports) {
      const { scope } = timed.report;
      this.ledger.reports.save(scope.id, this.basisOf(scope), timed);
      yield;
    }
  }

  /** Unless its runs have changed since. At a start, that is the stored one. */
  private lastReportOf(scope: Scope, epoch: number): Timed | undefined {
    if (!this.hasRefreshed) return this.restore(scope);
    return epoch === this.epoch && !this.outdated.has(scope.id) ? this.reports.get(scope.id) : undefined;
  }

  private restore(scope: Scope): Timed | undefined {
    const kept = this.ledger.reports.find(scope.id, this.basisOf(scope));
    return kept && { report: { ...(kept.report as ScopeReport), scope }, madeAt: kept.madeAt };
  }

  private basisOf({ labels }: Scope): string {
    const { options } = this;
    return keyOf(this.build, JSON.stringify([labels, options]), options.expectedIntervalMs(labels.suite));
  }

  /** A report also changes with time alone: when a quarantine ends, or a scenario goes idle. */
  private stillHolds({ report, madeAt }: Timed, now: number): boolean {
    if (this.options.quarantine.some(({ endsAt }) => madeAt < endsAt !== now < endsAt)) return false;
    // Another branch's also rests on the default branch's runs, which may come late.
    const ages = report.scenarios.length > 0 || report.scope.labels.ref_kind !== 'default';
    return now >= madeAt && (!ages || now - madeAt < REPORT_LIFETIME_MS);
  }
}
