import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli, startExporter } from '../support/cli.js';
import { PROJECT, tempDir } from '../support/files.js';
import { startOtelTui } from '../support/otel-tui.js';

it.each(['http/protobuf', 'http/json', 'grpc'])(
  "the Collector's receiver takes the metrics over %s",
  async (protocol) => {
    const tui = await startOtelTui();
    const env = {
      OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: protocol === 'grpc' ? tui.grpcUrl : `${tui.httpUrl}/v1/metrics`,
      OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: protocol,
    };
    const args = [join(PROJECT, 'examples', 'testpilot'), '--state-dir', tempDir()];
    expect(await runCli(['check', ...args], { env })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('accepts metrics'),
    });
    const exporter = await startExporter(args, { env });
    tui.press('Tab');
    await expect.poll(tui.screen).toMatch(/testrun +testrun_runs_total +Sum +7\b/);
    await expect.poll(tui.screen).toMatch(/testrun_test_duration_seconds +Histogram/);
    await expect.poll(tui.screen).toMatch(/testrun_last_run_timestamp_seconds +Gauge/);
    expect((await exporter.stop()).stderr).not.toContain('Cannot push');
  },
);
