import type { Logger } from 'pino';
import type { Ledger } from '../ledger/index.js';
import { type Clock, messageOf } from '../model/index.js';
import type { Sample } from './metric.js';
import { encodeMetrics, type OtlpEncoding, rejectionIn } from './otlp.js';
import { PushedSeries } from './otlp-series.js';

type Answer =
  | { kind: 'accepted'; body: Uint8Array; isJson: boolean }
  | {
      kind: 'unavailable' | 'server_error' | 'too_large' | 'refused';
      message: string;
      retryAfterMs?: number;
    };

export interface MetricsPushContext extends Pick<OtlpEncoding, 'isJson' | 'resource' | 'version'> {
  transport: { send(body: Uint8Array, signal: AbortSignal): Promise<Answer>; close(): void };
  /** For the log, so without credentials. */
  endpoint: string;
  intervalMs: number;
  samples: () => Sample[];
  ledger: Ledger;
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
const START_TIME_KEY = 'metrics_start_time';

/** Sends the current values at an interval. They are cumulative, so the next round makes up for one that failed. */
export class MetricsPush {
  private readonly stopping = new AbortController();
  private readonly requests = new AbortController();
  private readonly series = new PushedSeries();
  private running: Promise<void> | undefined;
  private pointsPerRequest = POINTS_PER_REQUEST;
  private isFailing = false;
  private readonly past: Pick<MetricsPushStatus, 'lastSuccessTime' | 'lastError'> = {};

  constructor(private readonly context: MetricsPushContext) {}

  start(): void {
    if (!this.stopping.signal.aborted) this.running ??= this.run();
  }

  status(): MetricsPushStatus {
    const working = this.past.lastSuccessTime === undefined ? 'untried' : 'up';
    return { endpoint: this.context.endpoint, state: this.isFailing ? 'failing' : working, ...this.past };
  }

  async stop(): Promise<void> {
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
    const samples = this.series.pointsFor(this.context.samples(), clock.now());
    const encoding = { ...this.context, startTime: this.startTime(), time: clock.now() };
    let message: string | undefined;
    for (let sent = 0; sent < samples.length;) {
      const batch = samples.slice(sent, sent + this.pointsPerRequest);
      const answer = await transport.send(encodeMetrics(batch, encoding), this.requests.signal);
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

  private startTime(): number {
    const { ledger, clock } = this.context;
    const stored = ledger.db.meta(START_TIME_KEY);
    if (stored > 0) return stored;
    const now = clock.now();
    try {
      ledger.db.setMeta(START_TIME_KEY, now);
    } catch {
      // The metrics that say the state cannot be written must still go out.
    }
    return now;
  }
}
