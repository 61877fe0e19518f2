import type { MetricsPushSettings } from '../config/metrics-push.js';
import { LedgerProducer } from '../metrics/otlp-producer.js';
import { MetricsPush } from '../metrics/otlp-push.js';
import type { Clock } from '../model/index.js';
import { healthSamples, type ServerContext } from '../server/index.js';
import { createTransport, displayEndpoint } from '../traces/index.js';

/** Pushes what `/metrics` serves. Not yet started. */
export async function createMetricsPush(
  { destination, intervalMs, resource }: MetricsPushSettings,
  context: ServerContext,
  clock: Clock,
): Promise<MetricsPush> {
  const { ledger, page, timings, version, now, log } = context;
  return new MetricsPush({
    transport: await createTransport(destination, 'metrics', version, clock.now),
    endpoint: displayEndpoint(destination),
    isJson: destination.protocol === 'http/json',
    results: new LedgerProducer({ ledger, page, health: () => healthSamples(context), now }),
    timings,
    intervalMs,
    resource,
    version,
    clock,
    log,
  });
}
