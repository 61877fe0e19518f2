import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startExporter } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { promtool, startPrometheus } from '../support/prometheus.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

describe('real Prometheus', () => {
  it('scrapes a run that lands, and answers with its cache hit ratio and an exemplar', async () => {
    const dir = join(tempDir(), 'shop');
    writeTree(dir, { '.keep': '' });
    const exporter = await startExporter([dir, '--state-dir', tempDir()]);
    const prometheus = await startPrometheus({ exporters: [exporter.url] });
    const at = Date.now() - 60_000;
    const tests = [
      pilotTest('a', { at }),
      pilotTest('b', { at, status: 3, title: 'Odd "name" \\ with\nlines' }),
    ];
    writeTree(dir, outputFolder('out', pilotReport('r', tests)));

    await expect
      .poll(() => prometheus.value('testrun_cache_hit_ratio{suite="shop",window="last"}'))
      .toBe(4 / 6);
    await expect
      .poll(() => prometheus.value('testrun_cache_used_steps_total / testrun_cache_eligible_steps_total'))
      .toBe(4 / 6);
    await expect.poll(() => prometheus.value('testrun_cache_replay_ratio{window="last"}')).toBe(2 / 6);
    await expect
      .poll(() => prometheus.value('histogram_quantile(0.5, testrun_test_duration_seconds_bucket)'))
      .toBe(3.75);
    const found = () => prometheus.api('query_exemplars', { query: 'testrun_tests_total{outcome="failed"}' });
    await expect.poll(async () => (await found())[0]?.exemplars[0].labels.trace_id).toMatch(/^[\da-f]{32}$/);
  });

  it("scrapes the exporter's timings as OpenMetrics, and promtool passes them as text", async () => {
    const exporter = await startExporter([tempDir(), '--state-dir', tempDir()]);
    const prometheus = await startPrometheus({ exporters: [exporter.url] });
    await expect
      .poll(async () => (await prometheus.value('testrun_exporter_event_loop_delay_seconds_count')) > 0)
      .toBe(true);
    expect(promtool(['check', 'metrics'], (await exporter.metrics()).text)).toEqual({
      status: 0,
      output: '',
    });
  });

  it('finds nothing wrong with the page of every example', async () => {
    const exporter = await startExporter([join(PROJECT, 'examples'), '--state-dir', tempDir()], {
      env: { TESTRUN_TRACE_LINK: 'http://localhost:16686/trace/{trace_id}' },
    });
    const { text, sum } = await exporter.metrics();
    expect(sum('tests_total')).toBeGreaterThan(0);
    expect(promtool(['check', 'metrics'], text)).toEqual({ status: 0, output: '' });
  });
});
