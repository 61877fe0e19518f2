import type { Clock } from '../model/index.js';
import { spanCountOf } from './backlog.js';
import { type Batch, encodeBatch } from './batch.js';
import type { SendResult, Transport } from './destination.js';
import type { ThreadSender } from './thread-sender.js';

/** A thread takes time to start and memory to keep, which only a burst of spans repays. */
const THREAD_AFTER_SPANS = 4000;
const THREAD_IDLE_MS = 2000;

/** Sends a batch from this thread or, during a burst, from a second one. */
export class BatchSender {
  private sentAt = 0;
  private burstSpans = 0;

  constructor(
    private readonly transport: Transport,
    private readonly thread: ThreadSender,
    private readonly clock: Clock,
  ) {}

  /** A retry ends a burst: a backend that is down needs no second core. */
  async send(batch: Batch, isRetry: boolean, signal: AbortSignal): Promise<SendResult> {
    const isBurst = !isRetry && this.clock.now() - this.sentAt < THREAD_IDLE_MS;
    const spans = spanCountOf(batch.range);
    const encoded = batch.entries.reduce((sum, entry) => sum + ('bytes' in entry ? entry.spanCount : 0), 0);
    const isMostlyEncoded = encoded > spans / 2;
    this.burstSpans = (isBurst ? this.burstSpans : 0) + (isMostlyEncoded ? 0 : spans);
    const usesThread = !isMostlyEncoded && (this.thread.isRunning || this.burstSpans > THREAD_AFTER_SPANS);
    const result = await (usesThread
      ? this.thread.send(batch, signal)
      : this.transport.send(encodeBatch(batch), signal));
    this.sentAt = this.clock.now();
    return result;
  }

  /** Ends a thread that has been idle for long enough. Returns when to call again. */
  releaseIfIdle(): number {
    const releaseAt = this.sentAt + THREAD_IDLE_MS;
    if (this.clock.now() >= releaseAt) this.thread.release();
    return this.thread.isRunning ? releaseAt : Infinity;
  }

  close(): void {
    this.transport.close();
    this.thread.release();
  }
}
