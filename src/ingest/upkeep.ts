import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import { applyRetention, type Ledger, repairClockTimes, type RetentionOptions } from '../ledger/index.js';
import { formatTime } from '../model/index.js';

const LONGEST_INTERVAL_MS = 600_000;
/** Results wait for retention this long at most. */
const TURN_MS = 250;

/** What the state needs besides new results. */
export class Upkeep {
  private expiry: Generator<void> | undefined;
  private expiredAt = -Infinity;

  constructor(
    private readonly options: RetentionOptions,
    private readonly context: { ledger: Ledger; log: Logger; now: () => number },
  ) {}

  get hasMoreToDo(): boolean {
    return this.expiry !== undefined;
  }

  checkClock(): void {
    const { ledger, log, now } = this.context;
    const latest = repairClockTimes(ledger, now());
    if (latest === undefined) return;
    log.warn(
      `This machine's clock has gone back: results were recorded as late as ${formatTime(latest)}. ` +
        'They are taken to have been recorded by now.',
    );
  }

  /** Goes on with retention for one turn, or starts on it when that is due. */
  async expire(): Promise<void> {
    const { ledger, now } = this.context;
    const { detailMs, historyMs = Infinity } = this.options;
    const isDue = Math.abs(now() - this.expiredAt) >= Math.min(LONGEST_INTERVAL_MS, detailMs, historyMs);
    const expiry = this.expiry ?? (isDue ? applyRetention(ledger, this.options, now()) : undefined);
    if (!expiry) return;
    // One that fails is started again.
    this.expiry = undefined;
    const startedAt = performance.now();
    while (!expiry.next().done) {
      await nextTurn();
      if (performance.now() - startedAt < TURN_MS) continue;
      this.expiry = expiry;
      return;
    }
    this.expiredAt = now();
  }
}
