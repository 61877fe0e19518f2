import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { TIMINGS } from '../../src/metrics/index.js';
import { SdkTimings } from '../../src/metrics/sdk-timings.js';
import { parseMetrics } from '../support/metrics-text.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

describe("the exporter's own timings", () => {
  it('write nothing before the first is taken', async () => {
    expect(await new SdkTimings().text()).toBe('');
  });

  it('have the names, labels and buckets of the catalogue, and add up across scrapes', async () => {
    const timings = new SdkTimings();
    timings.read('junit', 0.25);
    await timings.text();
    timings.read('junit', 2);
    timings.committed(0.5);
    timings.sent('a "b"', 40);
    const page = parseMetrics(await timings.text());
    const buckets = page.all('exporter_read_duration_seconds_bucket', { format: 'junit' });
    expect(buckets.map(({ labels }) => labels.le)).toEqual([...TIMINGS.read.buckets.map(String), '+Inf']);
    expect(buckets.map(({ value }) => value)).toEqual([0, 0, 0, 1, 1, 2, 2, 2]);
    expect(page.samples.filter(({ name }) => name.endsWith('_sum'))).toEqual([
      { name: `${TIMINGS.read.name}_sum`, labels: { format: 'junit' }, value: 2.25 },
      { name: `${TIMINGS.commit.name}_sum`, labels: {}, value: 0.5 },
      { name: `${TIMINGS.send.name}_sum`, labels: { destination: 'a "b"' }, value: 40 },
    ]);
  });

  it('take a stall of the event loop as delay, and an idle loop as none', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const now = vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => {
      vi.useRealTimers();
      now.mockRestore();
    });
    const timings = new SdkTimings();
    timings.start();
    for (const time of [200, 2400, 2600]) {
      now.mockReturnValue(time);
      vi.advanceTimersToNextTimer();
    }
    timings.stop();
    expect(vi.getTimerCount()).toBe(0);
    const page = parseMetrics(await timings.text());
    expect(page.sum('exporter_event_loop_delay_seconds_sum')).toBe(2);
    expect(page.by('le', 'exporter_event_loop_delay_seconds_bucket')).toMatchObject({ 0.005: 2, 1: 2, 5: 3 });
  });

  it('count each request of spans, on a page that still ends as OpenMetrics must', async () => {
    const receiver = await startReceiver();
    const service = await startService({ config: { traces: { destinations: [receiver.destination] } } });
    await service.land(outputFolder('a', pilotReport('a', [pilotTest('pays')])));
    await expect.poll(() => service.deliveries[0].status()).toMatchObject({ isUp: true, pending: 0 });
    const page = await service.metrics({ accept: 'application/openmetrics-text' });
    expect(page.sum('exporter_send_duration_seconds_count')).toBe(receiver.requests.length);
    expect(page.text.split('\n').filter((line) => !/^(\w|# (HELP|TYPE) )/.test(line))).toEqual(['# EOF', '']);
  });
});
