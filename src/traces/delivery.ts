import { once } from 'node:events';
import type { Logger } from 'pino';
import type { DestinationState, Outbox, SpanRange } from '../ledger/index.js';
import { backoffMs, type Clock, messageOf } from '../model/index.js';
import { Backlog, type PendingRange, spanCountOf } from './backlog.js';
import { BatchSender } from './batch-sender.js';
import {
  type Destination,
  displayEndpoint,
  type Protocol,
  type SendResult,
  takesProtobuf,
  type Transport,
} from './destination.js';
import { DestinationHealth, type HealthState } from './destination-health.js';
import { decodeOtlpResponse } from './otlp.js';
import type { SpanOptions } from './span.js';
import { ThreadSender } from './thread-sender.js';

export interface DeliveryContext {
  outbox: Outbox;
  spanOptions: SpanOptions;
  /** The most that unsent results may take on disk. */
  backlogBytes: number;
  clock: Clock;
  log: Logger;
  timings?: { sent(destination: string, seconds: number): void };
}

export interface DeliveryStatus extends Pick<DestinationState, 'sent' | 'dropped'> {
  name: string;
  protocol: Protocol;
  endpoint: string;
  pending: number;
  /** Of those, the ones that have been in no request yet. */
  untried: number;
  state: HealthState;
  isUp: boolean;
  /** How often it has backed off since it was last up. */
  failures: number;
  lastError?: { message: string; time: number };
}

/** About 1 MB of protobuf, well under the 4 MiB that gRPC servers take by default. */
const BATCH_SPANS = 2000;
/** How many server errors a suspect range may cause before it is blamed. */
const SERVER_ERRORS_TO_SPLIT = 2;
const SERVER_ERRORS_TO_SET_ASIDE = 5;
/** Enough to halve a batch down to one span, in search of any that get through. */
const REFUSALS_BEFORE_BACKOFF = 12;
/** So many refusals in a row put the destination in doubt again, though it took spans before them. */
const REFUSALS_BEFORE_DOUBT = 64;
/** How long a stop waits for an answer. Without one, those spans are sent again after the restart. */
const STOP_GRACE_MS = 3000;

/** Sends the outbox to one destination. Each has its own, so one that is down holds up no other. */
export class Delivery {
  private readonly backlog: Backlog;
  private readonly health: DestinationHealth;
  private readonly log: Logger;
  private readonly sender: BatchSender;
  private readonly requests = new AbortController();
  private wakeUp = new AbortController();
  private running: Promise<void> | undefined;
  private isStopping = false;
  private saving: Promise<void> | undefined;
  private batchSpans = BATCH_SPANS;
  private pausedUntil = 0;
  private refusalsInARow = 0;
  private refusalsBeforeDoubt = REFUSALS_BEFORE_DOUBT;

  constructor(
    private readonly destination: Destination,
    transport: Transport,
    private readonly context: DeliveryContext,
  ) {
    const { outbox, clock, spanOptions } = context;
    this.backlog = new Backlog(outbox, destination);
    this.sender = new BatchSender(transport, new ThreadSender(destination, spanOptions.version), clock);
    this.log = context.log.child({ destination: destination.name });
    // A restart does not forget a destination that had taken everything.
    const state = this.backlog.wasReached && this.backlog.pending === 0 ? 'up' : 'untried';
    this.health = new DestinationHealth(state, displayEndpoint(destination), clock, this.log);
  }

  start(): void {
    this.running ??= this.run();
  }

  /** Says that there may be new spans. */
  notify(): void {
    this.wakeUp.abort();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.notify();
    const timer = setTimeout(() => this.requests.abort(), STOP_GRACE_MS);
    await this.running;
    await this.saving;
    clearTimeout(timer);
    this.sender.close();
  }

  status(): DeliveryStatus {
    const { destination, backlog } = this;
    const { state, failures, lastError } = this.health;
    const { name, protocol } = destination;
    return {
      name,
      protocol,
      endpoint: displayEndpoint(destination),
      pending: backlog.pending,
      ...backlog.shown,
      untried: backlog.untaken,
      state,
      isUp: state === 'up',
      failures,
      lastError,
    };
  }

  private async run(): Promise<void> {
    const { clock } = this.context;
    // Retention spares only what the ledger shows as owed.
    let isUnsaved = this.backlog.ranges.some(({ wasSetAside }) => wasSetAside);
    while (!this.isStopping) {
      this.wakeUp = new AbortController();
      try {
        const isPaused = clock.now() < this.pausedUntil;
        if (isUnsaved && !isPaused) {
          await this.context.outbox.whenFree(() => this.backlog.save());
          isUnsaved = false;
        }
        this.enforceCap();
        const range = isPaused ? undefined : this.nextRange(clock.now());
        await (range ? this.deliver(this.backlog.limit(range, this.batchSpans)) : this.idle());
      } catch (error) {
        this.onStateError(error);
      }
    }
  }

  /** Sending goes on while a long transaction keeps this waiting, and one save then serves several requests. */
  private save(): void {
    const { outbox } = this.context;
    if (outbox.committedEnd === undefined) this.backlog.save();
    else
      this.saving ??= outbox
        .whenFree(() => this.backlog.save())
        .catch((error: unknown) => this.onStateError(error))
        .finally(() => (this.saving = undefined));
  }

  /** What was acknowledged is still known, and is saved next time. */
  private onStateError(error: unknown): void {
    this.pause(this.health.fail('unavailable', `the state cannot be used: ${messageOf(error)}`));
  }

  /** While everything fails, further spans get a turn too: if they pass, the destination is not to blame. */
  private nextRange(now: number): PendingRange | undefined {
    const { backlog, health } = this;
    const due = backlog.ranges.find(({ state, notBefore }) => state !== 'failed' && notBefore <= now);
    if (due) return due;
    const failed = backlog.leastTried();
    const isTurnOfFailed = failed?.failures === 0 && health.failures % 2 === 0;
    return isTurnOfFailed ? failed : (backlog.take(this.batchSpans) ?? failed);
  }

  private async idle(): Promise<void> {
    const { clock } = this.context;
    const { signal } = this.wakeUp;
    const { ranges, untaken } = this.backlog;
    const first = ranges.reduce(
      (time, { state, notBefore }) => Math.min(time, state === 'suspect' ? notBefore : 0),
      untaken > 0 ? 0 : Infinity,
    );
    const wakeAt = Math.min(Math.max(this.pausedUntil, first), this.sender.releaseIfIdle());
    await (wakeAt === Infinity
      ? once(signal, 'abort')
      : clock.sleep(Math.max(1, wakeAt - clock.now()), signal));
  }

  private pause(ms: number): void {
    this.pausedUntil = this.context.clock.now() + ms;
  }

  /** Also says how many spans it held, which is fewer than the range where a run has been forgotten. */
  private async send({ from, to }: SpanRange): Promise<{ result: SendResult; spans: number }> {
    const { outbox, spanOptions: options } = this.context;
    const range = { from, to };
    const entries = takesProtobuf(this.destination) ? outbox.readEncoded(range) : outbox.read(range);
    const spans = entries.reduce(
      (sum, { firstSpan, spanCount }) =>
        sum + Math.min(to, firstSpan + spanCount) - Math.max(from, firstSpan),
      0,
    );
    const batch = { entries, range, protocol: this.destination.protocol, options };
    return { result: await this.sender.send(batch, this.health.isFailing, this.requests.signal), spans };
  }

  private async deliver(range: PendingRange): Promise<void> {
    const start = performance.now();
    const { result, spans } = await this.send(range);
    this.context.timings?.sent(this.destination.name, (performance.now() - start) / 1000);
    if (result.kind === 'accepted') this.onAccepted(range, spans, result);
    else if (this.requests.signal.aborted) return;
    else if (result.kind === 'unavailable') {
      const state = result.cause === 'settings' ? 'misconfigured' : 'unavailable';
      this.pause(Math.max(this.health.fail(state, result.message), result.retryAfterMs ?? 0));
      return;
    } else if (result.kind === 'server_error') this.onServerError(range, result.message);
    else this.onRefused(range, result.message, result.kind === 'too_large');
    this.backlog.joinFailed(this.batchSpans);
    this.save();
  }

  private onAccepted(
    range: PendingRange,
    spans: number,
    { body, isJson }: Extract<SendResult, { kind: 'accepted' }>,
  ): void {
    const { rejected, message } =
      this.destination.protocol === 'zipkin' ? { rejected: 0 } : decodeOtlpResponse(body, isJson);
    this.health.succeed();
    if (rejected > 0 || message !== undefined) {
      const text = `it rejected ${rejected} of ${spans} spans: ${message?.slice(0, 300) ?? 'no reason given'}`;
      if (this.health.noteLoss(text)) this.log.warn(`Partial success: ${text}`);
    }
    this.refusalsInARow = 0;
    this.backlog.acknowledge(range, spans, rejected);
  }

  /** A server error may pass, so even a suspect range gets several tries. Other spans go ahead meanwhile. */
  private onServerError(range: PendingRange, message: string): void {
    const wait = this.health.fail('unavailable', message);
    this.backlog.fail(range);
    if (range.state === 'failed') {
      this.pause(wait);
      return;
    }
    range.notBefore = this.context.clock.now() + backoffMs(range.failures);
    if (range.failures >= SERVER_ERRORS_TO_SPLIT && this.backlog.split(range, false)) return;
    if (range.failures >= SERVER_ERRORS_TO_SET_ASIDE) this.setAside(range, message);
  }

  /** A refusal blames the spans, but a wrong header gets the same answer. Halving the range tells which it is. */
  private onRefused(range: PendingRange, message: string, isTooLarge: boolean): void {
    const { backlog } = this;
    const isBlamed = range.state === 'suspect' && !range.wasSetAside;
    if (++this.refusalsInARow >= this.refusalsBeforeDoubt && isBlamed) {
      backlog.clearSuspicion();
      // If new spans keep getting through, a long stretch of bad ones is still settled in the end.
      this.refusalsBeforeDoubt *= 2;
    }
    backlog.fail(range);
    if (isTooLarge && spanCountOf(range) > this.batchSpans / 4)
      this.batchSpans = Math.ceil(spanCountOf(range) / 2);
    const isSplit = backlog.split(range, isTooLarge);
    if (range.state === 'suspect') {
      if (!isSplit) this.setAside(range, message);
      return;
    }
    const hasMoreToTry = backlog.untaken > 0 || backlog.ranges.some(({ failures }) => failures === 0);
    if (hasMoreToTry && this.refusalsInARow < REFUSALS_BEFORE_BACKOFF) return;
    // Size was not the cause, since the smallest batches fared no better.
    this.batchSpans = BATCH_SPANS;
    this.pause(
      this.health.fail('refusing', `${message}; no spans get through, so check its headers and protocol`),
    );
  }

  private setAside(range: PendingRange, cause: string): void {
    const message = `${cause}; spans that it will not take were set aside`;
    if (this.health.noteLoss(message))
      this.log.error({ spans: spanCountOf(range) }, `Cannot deliver traces: ${message}`);
    this.backlog.setAside(range);
    this.health.reset(this.backlog.wasReached ? 'up' : 'untried');
  }

  private enforceCap(): void {
    const isFirst = this.backlog.totals.dropped.backlog_full === 0;
    const spans = this.backlog.trimTo(this.context.backlogBytes);
    if (spans === 0) return;
    this.log[isFirst ? 'error' : 'debug'](
      { spans },
      'The backlog has reached traces.backlog_limit, so its oldest spans are dropped',
    );
    this.save();
  }
}
