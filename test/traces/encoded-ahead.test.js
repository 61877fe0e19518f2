/** A passed test's spans are encoded as it is read. They must be what its stored result would give. */
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { EncodedSpans } from '../../src/ledger/encoded-spans.js';
import { encodeBatch } from '../../src/traces/batch.js';
import { Delivery } from '../../src/traces/index.js';
import { runCli } from '../support/cli.js';
import { PROJECT } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { pilotReport, pilotTest } from '../support/testpilot.js';

const run = (name) => ({
  [`${name}/report.json`]: pilotReport(
    name,
    ['a', 'b', 'c'].map((id) => pilotTest(name + id)),
  ),
});

/** With a destination that is never sent to, so that the queue keeps all it has. */
async function startUnsent(options) {
  const spy = vi.spyOn(Delivery.prototype, 'start').mockReturnValue();
  onTestFinished(() => spy.mockRestore());
  return startService({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: (await startReceiver()).url }, ...options });
}

/** Expects both ways to give the same request. Returns how many tests were encoded ahead. */
function compareRequests({ ledger: { outbox }, settings }, range = { from: 0, to: outbox.head }) {
  const encode = (entries) =>
    Buffer.from(encodeBatch({ entries, range, protocol: 'grpc', options: settings.spans }));
  const entries = outbox.readEncoded(range);
  expect(encode(entries).equals(encode(outbox.read(range)))).toBe(true);
  return entries.filter((entry) => 'bytes' in entry).length;
}

it('gives the same bytes for the examples, with labels, prices and links to artifacts', async () => {
  const service = await startUnsent({
    dir: join(PROJECT, 'examples'),
    watch: { labels: { team: 'web', area: 'eu' }, artifact_base_url: 'https://files.example/' },
    config: { prices: { default: { input: 3, output: 15 } } },
  });
  expect(compareRequests(service)).toBeGreaterThan(5);
});

it('gives the same bytes across continuation traces, and for a request that begins and ends inside a test', async () => {
  const service = await startUnsent({ files: run('x'), config: { traces: { spans_per_trace: 12 } } });
  expect(compareRequests(service, { from: 2, to: 22 })).toBe(1);
});

it('is not used where a run is counted under other labels than its file has', async () => {
  const service = await startUnsent({
    files: { ...run('x'), ...run('y') },
    watch: { path_pattern: '{suite}/**' },
    config: { metrics: { label_set_limit: 1 } },
  });
  expect(compareRequests(service)).toBe(3);
});

it('is not used after an admin action, which may have changed what is stored', async () => {
  const service = await startUnsent({ files: run('x') });
  const { code } = await runCli([
    'admin',
    'rename-suite',
    'shop',
    'store',
    '--state-dir',
    join(service.home, 'state'),
  ]);
  expect([code, compareRequests(service)]).toEqual([0, 0]);
});

it('stops growing while nothing is sent', () => {
  const encoded = new EncodedSpans();
  const bytes = new Uint8Array(2 ** 20);
  for (let firstSpan = 0; firstSpan < 100; firstSpan++) encoded.add({ firstSpan, spanCount: 1, bytes });
  expect(encoded.hasRoom).toBe(false);
  expect([encoded.take({ from: 0, to: 100 }).size, encoded.hasRoom]).toEqual([24, true]);
});
