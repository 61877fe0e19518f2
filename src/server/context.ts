import type { Logger } from 'pino';
import type { GateRules } from '../history/gate/index.js';
import type { LiveReports } from '../history/index.js';
import type { Pipeline, Readers, StorePush } from '../ingest/index.js';
import type { DropReason, Ledger } from '../ledger/index.js';
import type { MetricsPage } from '../metrics/index.js';
import type { MetricsPushStatus } from '../metrics/otlp-push.js';
import type { SdkTimings } from '../metrics/sdk-timings.js';

/** Either of these opens the read routes. */
export interface ReadCredentials {
  basic?: { username: string; password: string };
  token?: string;
}

export interface ServerOptions {
  host: string;
  port: number;
  /** How others reach this exporter, with no trailing slash. */
  publicUrl?: string;
  servesArtifacts: boolean;
  tls?: { cert: Buffer; key: Buffer };
  credentials?: ReadCredentials;
  /** Off while it has no token. */
  push: { token?: string; bodyLimitBytes: number; runTimeoutMs: number };
}

export interface DestinationStatus {
  name: string;
  protocol: string;
  endpoint: string;
  state: 'untried' | 'up' | 'unavailable' | 'misconfigured' | 'refusing';
  isUp: boolean;
  pending: number;
  sent: number;
  dropped: Record<DropReason, number>;
  lastError?: { message: string; time: number };
}

/** What the routes read from. */
export interface ServerContext {
  options: ServerOptions;
  ledger: Ledger;
  pipeline: Pipeline;
  storePush: StorePush;
  gate: { rules: GateRules; readers: Pick<Readers, 'readForGate'> };
  reports: LiveReports;
  page: MetricsPage;
  timings: SdkTimings;
  destinations: () => DestinationStatus[];
  /** Absent where metrics are only scraped. */
  metricsDestination?: () => MetricsPushStatus;
  stateDirectory: string;
  traceLink?: string;
  version: string;
  now: () => number;
  log: Logger;
}
