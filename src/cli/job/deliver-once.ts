import { pino } from 'pino';
import type { Settings } from '../../config/settings.js';
import type { Ledger } from '../../ledger/index.js';
import { SYSTEM_CLOCK } from '../../model/index.js';
import type { DeliveryStatus } from '../../traces/index.js';
import { createDeliveries } from '../deliveries.js';
import type { Progress } from './progress.js';

const POLL_MS = 20;

/** A service waits for its settings to be mended. Within one CI job nobody will. */
function isBusy({ pending, untried, state }: DeliveryStatus): boolean {
  if (state === 'refusing') return untried > 0;
  return pending > 0 && state !== 'misconfigured';
}

/** Sends a ledger's spans to every destination until each has answered for all of them, or none has taken any for `timeoutMs`. */
export async function deliverOnce(
  ledger: Ledger,
  settings: Settings,
  timeoutMs: number,
  progress: Progress,
): Promise<DeliveryStatus[]> {
  const clock = SYSTEM_CLOCK;
  // Delivery's own log promises to keep spans for later, which a command that exits cannot do.
  const log = pino({ level: 'silent' });
  const deliveries = await createDeliveries({ ...settings, backlogBytes: Infinity }, ledger, clock, log);
  const statuses = (): DeliveryStatus[] => deliveries.map((delivery) => delivery.status());
  const total = ledger.outbox.head * deliveries.length;
  const noted = new Set<string>();
  let [left, deadline] = [total, clock.now() + timeoutMs];
  for (const delivery of deliveries) delivery.start();
  for (let all = statuses(); all.some(isBusy); all = statuses()) {
    const pending = all.reduce((sum, status) => sum + status.pending, 0);
    if (pending < left) [left, deadline] = [pending, clock.now() + timeoutMs];
    if (clock.now() >= deadline) break;
    for (const { state, endpoint, lastError } of all.filter(isBusy)) {
      const note = `Cannot deliver to ${endpoint}: ${lastError?.message ?? ''}. Trying again.`;
      if (state === 'up' || state === 'untried' || noted.has(note)) continue;
      noted.add(note);
      progress.note(note);
    }
    progress.show('Sending spans', total - left, total);
    await clock.sleep(POLL_MS);
  }
  await Promise.all(deliveries.map((delivery) => delivery.stop()));
  progress.clear();
  return statuses();
}
