import { type MetricProducer, MetricReader } from '@opentelemetry/sdk-metrics';
import type { Logger } from 'pino';
import { type Clock, messageOf } from '../model/index.js';
import { encodeMetrics, type OtlpEncoding, rejectionIn } from './otlp.js';
import type { LedgerProducer } from './otlp-producer.js';
import { pointsOf, PushedSeries } from './otlp-series.js';

type Answer =
  | { kind: 'accepted'; body: Uint8Array; isJson: boolean }
  | {
      kind: 'unavailable' | 'server_error' | 'too_large' | 'refused';
      message: string;
      retryAfterMs?: number;
    };

export interface MetricsPushContext extends OtlpEncoding {
  transport: { send(body: Uint8Array, signal: AbortSignal): Promise<Answer>; close(): void };
  /** For the log, so without credentials. */
  endpoint: string;
  intervalMs: number;
  results: LedgerProducer;
  timings: MetricProducer;
  clock: Clock;
  log: Logger;
}

export interface MetricsPushStatus {
  endpoint: string;
  state: 'untried' | 'up' | 'failing';
  lastSuccessTime?: number;
  lastError?: { message: string; time: number };
}

/** Well under the 4 MiB that gRPC servers take by default. */
const POINTS_PER_REQUEST = 2000;
/** How long a stop waits for the last values to be taken. */
const STOP_GRACE_MS = 2000;

/**
 * Sends the current values at an interval. They are cumulative, so the next round makes up for one that failed.
 * The SDK's periodic reader knows no stale markers, `Retry-After` or requests that are too large.
 */
export class MetricsPush extends MetricReader {
  private readonly stopping = new AbortController();
  private readonly requests = new AbortController();
  private readonly series = new PushedSeries();
  private running: Promise<void> | undefined;
  private pointsPerRequest = POINTS_PER_REQUEST;
  private isFailing = false;
  private readonly past: Pick<MetricsPushStatus, 'lastSuccessTime' | 'lastError'> = {};

  constructor(private readonly context: MetricsPushContext) {
    super({ metricProducers: [context.results] });
    this.setMetricProducer(context.timings);
  }

  /** Called before anything new is recorded. What the state holds is what the last process pushed, and may now end. */
  async rememberStored(): Promise<void> {
    const { results } = this.context;
    if (results.wasCollected) this.series.remember(pointsOf((await results.collect()).resourceMetrics));
  }

  start(): void {
    if (!this.stopping.signal.aborted) this.running ??= this.run();
  }

  status(): MetricsPushStatus {
    const working = this.past.lastSuccessTime === undefined ? 'untried' : 'up';
    return { endpoint: this.context.endpoint, state: this.isFailing ? 'failing' : working, ...this.past };
  }

  protected async onForceFlush(): Promise<void> {
    await this.round();
  }

  protected async onShutdown(): Promise<void> {
    this.stopping.abort();
    const timer = setTimeout(() => this.requests.abort(), STOP_GRACE_MS);
    await this.running;
    clearTimeout(timer);
    this.context.transport.close();
  }

  private async run(): Promise<void> {
    const { clock, intervalMs } = this.context;
    const { signal } = this.stopping;
    while (!signal.aborted) await clock.sleep(Math.max(intervalMs, await this.round()), signal);
    if (!this.isFailing) await this.round();
  }

  /** Resolves to how long the backend asks to be left alone. */
  private async round(): Promise<number> {
    const { endpoint, log, clock } = this.context;
    const fault = await this.sendAll().catch((error: unknown) => ({
      message: messageOf(error),
      retryAfterMs: 0,
    }));
    if (fault && !this.isFailing)
      log.warn(`Cannot push metrics to ${endpoint}: ${fault.message}. Each interval will try again.`);
    if (!fault && this.isFailing) log.info('Metrics are being pushed again');
    this.isFailing = fault !== undefined;
    if (fault) this.past.lastError = { message: fault.message, time: clock.now() };
    else this.past.lastSuccessTime = clock.now();
    return fault?.retryAfterMs ?? 0;
  }

  private async sendAll(): Promise<{ message: string; retryAfterMs?: number } | undefined> {
    const { transport, clock } = this.context;
    const { resourceMetrics } = await this.collect();
    const points = this.series.withMarkers(pointsOf(resourceMetrics), clock.now());
    let message: string | undefined;
    for (let sent = 0; sent < points.length;) {
      const batch = points.slice(sent, sent + this.pointsPerRequest);
      const answer = await transport.send(encodeMetrics(batch, this.context), this.requests.signal);
      if (answer.kind === 'too_large' && batch.length > 1)
        this.pointsPerRequest = Math.ceil(batch.length / 2);
      else if (answer.kind === 'accepted' || answer.kind === 'refused') {
        // Points that are refused must not cost those after them.
        message ??= answer.kind === 'accepted' ? rejectionIn(answer.body, answer.isJson) : answer.message;
        this.series.settle(batch);
        sent += batch.length;
      } else return answer;
    }
    return message === undefined ? undefined : { message };
  }
}
