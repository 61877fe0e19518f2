import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import type { Ledger } from '../ledger/index.js';
import type { Timings } from '../metrics/index.js';
import type { Clock } from '../model/index.js';
import { createTransport, Delivery } from '../traces/index.js';

/** One for each trace destination, not yet started. */
export function createDeliveries(
  settings: Settings,
  ledger: Ledger,
  clock: Clock,
  log: Logger,
  timings?: Timings,
): Promise<Delivery[]> {
  const context = {
    outbox: ledger.outbox,
    spanOptions: settings.spans,
    backlogBytes: settings.backlogBytes,
    clock,
    log,
    timings,
  };
  return Promise.all(
    settings.destinations.map(
      async (destination) =>
        new Delivery(
          destination,
          await createTransport(destination, 'traces', settings.spans.version, clock.now),
          context,
        ),
    ),
  );
}
