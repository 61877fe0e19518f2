import type { Ledger, RunRecord } from '../../ledger/index.js';
import type { Breakage } from '../tests/verdicts.js';
import { CaseFactsCache } from './case-facts.js';
import { readDigest, type RunDigest } from './run-digest.js';

const CACHED_ROWS = 1_000_000;
/** What a digest weighs besides its rows. */
const DIGEST_ROWS = 200;

/** Failures that go back further than a scope's windows, each as it stood at the run with the id `runId`. */
export type OldBreakages = Map<number, Breakage & { runId: number }>;

/** The digests of recently used runs. A new run shifts each window by one, so most are needed again. */
export class RunCache {
  /** By run, from the least recently used. `use` is the count of `uses` at that time. */
  private readonly digests = new Map<number, { digest: RunDigest; scopeId: number; use: number }>();
  /** By scope, and then by case. */
  private readonly breakages = new Map<number, { newestStart: number; byCase: OldBreakages }>();
  private readonly cases: CaseFactsCache;
  private rows = 0;
  private uses = 0;

  constructor(readonly ledger: Ledger) {
    this.cases = new CaseFactsCache(ledger);
  }

  noteChange({ id, scopeId, startTime }: RunRecord): void {
    this.forget(id);
    if (startTime <= (this.breakages.get(scopeId)?.newestStart ?? -Infinity)) this.breakages.delete(scopeId);
  }

  async digestOf(run: RunRecord): Promise<RunDigest> {
    const digest = this.digests.get(run.id)?.digest ?? (await readDigest(this.ledger, run, this.cases));
    this.forget(run.id);
    this.digests.set(run.id, { digest, scopeId: run.scopeId, use: ++this.uses });
    this.rows += digest.rows + DIGEST_ROWS;
    return digest;
  }

  /** They hold until a run changes that is no newer than this one. */
  breakagesUpTo({ scopeId, startTime }: RunRecord): OldBreakages {
    const byCase = this.breakages.get(scopeId)?.byCase ?? (new Map() as OldBreakages);
    this.breakages.set(scopeId, { newestStart: startTime, byCase });
    return byCase;
  }

  /** Does a scope's work, and then drops that scope's digests which it did not need: its windows have moved on. */
  async during<Result>(scopeId: number, work: () => Promise<Result>): Promise<Result> {
    const before = this.uses;
    const result = await work();
    let inUse = 0;
    for (const [runId, kept] of this.digests) {
      if (kept.use > before) inUse++;
      else if (kept.scopeId === scopeId) this.forget(runId);
    }
    this.trim(inUse);
    return result;
  }

  /** Spares the `inUse` last used, or a suite larger than the cache would be read afresh for every run. */
  trim(inUse: number): void {
    for (const oldest of this.digests.keys()) {
      if (this.rows <= CACHED_ROWS || this.digests.size <= inUse) break;
      this.forget(oldest);
    }
  }

  private forget(runId: number): void {
    const digest = this.digests.get(runId)?.digest;
    if (digest) this.rows -= digest.rows + DIGEST_ROWS;
    this.digests.delete(runId);
  }
}
