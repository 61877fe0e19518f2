import { describe, expect, it } from 'vitest';
import { startOtelTui } from '../support/otel-tui.js';
import { startService } from '../support/service.js';
import { pilotReport, pilotTest } from '../support/testpilot.js';

const files = {
  'report.json': pilotReport('r', [pilotTest('basket', { status: 3, steps: [{ status: 3 }] })]),
};

describe("the Collector's OTLP receiver, in otel-tui", () => {
  it.each([
    ['http/protobuf', 'none'],
    ['http/protobuf', 'gzip'],
    ['http/json', 'none'],
    ['grpc', 'none'],
    ['grpc', 'gzip'],
  ])('shows a trace sent as %s with compression %s', async (protocol, compression) => {
    const tui = await startOtelTui({ token: 'sesame' });
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: protocol === 'grpc' ? tui.grpcUrl : tui.httpUrl,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_COMPRESSION: compression,
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20sesame',
    };
    const service = await startService({ files, env });
    await expect.poll(async () => (await service.metrics()).sum('spans_sent_total')).toBe(4);
    await expect.poll(tui.screen).toContain('shop');
    tui.press('Enter');
    await expect.poll(tui.screen).toContain('left click');
    for (const text of ['run shop', 'Test basket', 'Open the basket', service.spans()[0].traceId]) {
      await expect.poll(tui.screen).toContain(text);
    }
  });

  it.each(['http/protobuf', 'grpc'])(
    'keeps the spans that %s is refused for a wrong token',
    async (protocol) => {
      const tui = await startOtelTui({ token: 'sesame' });
      const withToken = (token) => ({
        traces: {
          destinations: [
            {
              protocol,
              endpoint: protocol === 'grpc' ? tui.grpcUrl : tui.httpUrl,
              headers: { authorization: `Bearer ${token}` },
            },
          ],
        },
      });
      const refused = await startService({ files, config: withToken('wrong') });
      await expect.poll(refused.warnings).toContainEqual(expect.stringMatching(/401|UNAUTHENTICATED/));
      expect((await refused.metrics()).sum('spans_pending')).toBe(4);

      const mended = await refused.restart({ config: withToken('sesame') });
      await expect.poll(async () => (await mended.metrics()).sum('spans_sent_total')).toBe(4);
    },
  );
});
