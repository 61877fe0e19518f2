import type { Logger } from 'pino';
import { backoffMs, type Clock } from '../model/index.js';

/**
 * - `unavailable`: it is down or busy, which waiting may mend.
 * - `misconfigured`: it objects to the credentials, address or protocol.
 * - `refusing`: it calls every batch bad, whichever spans are in it.
 */
export type FailingState = 'unavailable' | 'misconfigured' | 'refusing';

/** A destination is `untried` until a request has been accepted or has failed. */
export type HealthState = 'untried' | 'up' | FailingState;

/** How one destination is doing. It logs each change, and not each failure. */
export class DestinationHealth {
  /** Waits that failures have caused since it was last up. */
  failures = 0;
  lastError: { message: string; time: number } | undefined;

  constructor(
    public state: HealthState,
    private readonly endpoint: string,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  get isFailing(): boolean {
    return this.state !== 'up' && this.state !== 'untried';
  }

  /** Returns how long to back off. */
  fail(state: FailingState, message: string): number {
    if (!this.isFailing || message !== this.lastError?.message)
      this.log.warn(
        `Cannot deliver traces to ${this.endpoint}: ${message}. They are kept and will be retried.`,
      );
    this.state = state;
    this.lastError = { message, time: this.clock.now() };
    return backoffMs(++this.failures);
  }

  succeed(): void {
    if (this.isFailing) this.log.info('Traces are being delivered again');
    this.reset('up');
  }

  /** For when the failures turn out to be the fault of some spans. */
  reset(state: 'up' | 'untried'): void {
    this.state = state;
    this.failures = 0;
  }

  /** Notes a loss that is not the destination's failure. Returns whether it differs from the last. */
  noteLoss(message: string): boolean {
    const isNew = message !== this.lastError?.message;
    this.lastError = { message, time: this.clock.now() };
    return isNew;
  }
}
