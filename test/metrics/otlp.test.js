import { hostname } from 'node:os';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { metricsPushOf, metricsPushSchema } from '../../src/config/metrics-push.js';
import { HEALTH, METRICS } from '../../src/metrics/index.js';
import { encodeMetrics } from '../../src/metrics/otlp.js';
import { metricDataOf } from '../../src/metrics/otlp-producer.js';
import { RUNS } from '../../src/metrics/results/catalogue.js';
import { PROJECT, tempDir } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, manualClock, MINUTE, startService } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

const labelsOf = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));
const metricsOf = ({ json }) => json.resourceMetrics[0].scopeMetrics[0].metrics;

/** The series that a request stands for in Prometheus. */
function seriesOf(request) {
  return metricsOf(request).flatMap(({ name, sum, gauge, histogram }) =>
    (sum ?? gauge ?? histogram).dataPoints.flatMap((point) => {
      const labels = labelsOf(point.attributes);
      if (!histogram) return { name, labels, value: point.asDouble };
      let count = 0;
      return [
        ...[...point.explicitBounds, '+Inf'].map((bound, index) => ({
          name: `${name}_bucket`,
          labels: { ...labels, le: String(bound) },
          value: (count += point.bucketCounts[index]),
        })),
        { name: `${name}_sum`, labels, value: point.sum },
        { name: `${name}_count`, labels, value: point.count },
      ];
    }),
  );
}

const linesOf = (series) =>
  series
    .map(({ name, labels, value }) => `${name} ${Object.entries(labels).sort().join(' ')} ${value}`)
    .sort();

async function startPushing(receiver, options) {
  const service = await startService({
    dir: tempDir(),
    config: { metrics: { otlp: receiver.destination } },
    ...options,
  });
  const rests = () => expect.poll(() => service.clock.waits()).toHaveLength(1);
  await rests();
  const nextRound = async (ms = MINUTE) => {
    service.clock.advance(ms);
    await rests();
  };
  return { ...service, nextRound };
}

describe('OTLP metrics push', () => {
  it('sends exactly the scraped series, in requests that fit', async () => {
    const accepted = [];
    const answer = (request) =>
      JSON.stringify(request.json).length > 60_000 ? { status: 413 } : void accepted.push(request);
    const receiver = await startReceiver({ answer });
    const service = await startPushing(receiver, {
      dir: join(PROJECT, 'examples'),
      clock: manualClock(Date.now() + 365 * DAY),
    });
    const isSteady = ({ name }) => !/^process_|state_(size|disk)|exporter_.*_seconds/.test(name);
    expect(accepted.length).toBeGreaterThan(1);
    expect(linesOf(accepted.flatMap(seriesOf).filter(isSteady))).toEqual(
      linesOf((await service.metrics()).samples.filter(isSteady)),
    );
    expect(accepted[0].path).toBe('/v1/metrics');
    expect(accepted.flatMap(metricsOf).filter(({ unit }) => unit)).toEqual([]);
  });

  it('has only names that a Prometheus translation leaves as they are', () => {
    const isChanged = ({ name, type }) =>
      name.includes('__') || (type === 'counter' && name.indexOf('_total') !== name.length - '_total'.length);
    expect([...METRICS.values()].filter(isChanged)).toEqual([]);
  });

  it('keeps its counters cumulative, with one start and one identity, across a restart', async () => {
    const receiver = await startReceiver();
    const files = outputFolder('a', pilotReport('a', [pilotTest('pays')]));
    const first = await startPushing(receiver, { files });
    await first.stop();
    first.clock.advance(DAY);
    await startPushing(receiver, { home: first.home, clock: first.clock });
    const [before, after] = [0, -1].map(
      (at) => metricsOf(receiver.requests.at(at)).find(({ name }) => name === 'testrun_runs_total').sum,
    );
    expect(after).toMatchObject({ aggregationTemporality: 2, isMonotonic: true });
    expect(after.dataPoints.map(({ timeUnixNano, ...rest }) => rest)).toEqual(
      before.dataPoints.map(({ timeUnixNano, ...rest }) => rest),
    );
    expect(labelsOf(receiver.requests.at(-1).json.resourceMetrics[0].resource.attributes)).toEqual({
      'service.name': 'testrun',
      'service.instance.id': `${hostname()}:0`,
    });
  });

  it('logs a failure once, obeys Retry-After, and catches up by itself', async () => {
    const receiver = await startReceiver({
      answer: () => ({ status: 503, headers: { 'retry-after': '300' } }),
    });
    const service = await startPushing(receiver);
    expect(service.clock.waits()).toEqual([5 * MINUTE]);
    await service.land(outputFolder('a', pilotReport('a', [pilotTest('pays')])));
    await service.nextRound(5 * MINUTE);
    receiver.answer = undefined;
    await service.nextRound(5 * MINUTE);
    expect(service.warnings()).toEqual([expect.stringContaining('Cannot push metrics')]);
    expect(
      seriesOf(receiver.requests[2]).filter(({ name, value }) => name === 'testrun_runs_total' && value),
    ).toHaveLength(1);
  });

  it('marks each series that has gone as stale, once, and again only if that push failed', async () => {
    const receiver = await startReceiver();
    const run = (name, at) => outputFolder(name, pilotReport(name, [pilotTest('pays', { at })]));
    const service = await startPushing(receiver, { files: run('a', Date.now() - DAY) });
    const lastRuns = () =>
      metricsOf(receiver.requests.at(-1))
        .find(({ name }) => name === 'testrun_last_run_info')
        .gauge.dataPoints.map(({ attributes, flags = 0 }) => [labelsOf(attributes).trace_id, flags]);
    const [[first]] = lastRuns();
    await service.land(run('b', Date.now() - MINUTE));
    const second = (await service.metrics()).samples.find(({ name }) => name === 'testrun_last_run_info')
      .labels.trace_id;
    for (const answer of [() => ({ status: 503 }), undefined]) {
      receiver.answer = answer;
      await service.nextRound();
      expect(lastRuns()).toEqual([
        [first, 1],
        [second, 0],
      ]);
    }
    await service.nextRound();
    expect(lastRuns()).toEqual([[second, 0]]);
  });

  it('marks a series as stale when a run that came while it was stopped replaces it', async () => {
    const receiver = await startReceiver();
    const run = (name, at) => outputFolder(name, pilotReport(name, [pilotTest('pays', { at })]));
    const lastRuns = () =>
      metricsOf(receiver.requests.at(-1)).find(({ name }) => name === 'testrun_last_run_info').gauge
        .dataPoints;
    const first = await startPushing(receiver, { files: run('a', Date.now() - DAY) });
    await first.stop();
    const [old] = lastRuns();
    first.clock.advance(MINUTE);
    await startPushing(receiver, {
      home: first.home,
      clock: first.clock,
      files: run('b', Date.now() - MINUTE),
    });
    const [marker, current] = lastRuns();
    expect(marker).toMatchObject({
      attributes: old.attributes,
      flags: 1,
      timeUnixNano: current.timeUnixNano,
    });
    expect(current.flags).toBeUndefined();
    expect(current.attributes).not.toEqual(old.attributes);
  });

  it('sends its own timings, under their scraped names', async () => {
    const [traces, receiver] = [await startReceiver(), await startReceiver()];
    const config = {
      metrics: { otlp: receiver.destination },
      traces: { destinations: [traces.destination] },
    };
    const service = await startPushing(receiver, { config, dir: undefined });
    await service.land(outputFolder('a', pilotReport('a', [pilotTest('pays')])));
    await expect.poll(() => service.deliveries[0].status()).toMatchObject({ isUp: true, pending: 0 });
    await service.stop();
    const sends = seriesOf(receiver.requests.at(-1)).filter(
      ({ name }) => name === 'testrun_exporter_send_duration_seconds_count',
    );
    expect(sends).toMatchObject([
      { labels: { destination: service.deliveries[0].status().name }, value: traces.requests.length },
    ]);
  });

  it('flags the ended points of every type in protobuf, and no others', () => {
    const points = [HEALTH.ready, HEALTH.spansSent, RUNS.duration].flatMap((declared) => {
      const metric = metricDataOf(
        declared,
        [{ labels: { long: 'x'.repeat(200) }, values: [3, 1] }],
        [1, 0],
        [2, 0],
      );
      return [false, true].map((hasEnded) => ({ metric, data: metric.dataPoints[0], hasEnded }));
    });
    const { root } = protobuf.parse(`syntax = "proto3";
      message Request { Resource resource = 1; }
      message Resource { Scope scope = 2; }
      message Scope { repeated Metric metrics = 2; }
      message Metric { Numbers gauge = 5; Numbers sum = 7; Histogram histogram = 9; }
      message Numbers { repeated NumberPoint points = 1; }
      message Histogram { repeated HistogramPoint points = 1; }
      message NumberPoint { double value = 4; uint32 flags = 8; }
      message HistogramPoint { double value = 5; uint32 flags = 10; }`);
    const body = encodeMetrics(points, { isJson: false, resource: {}, version: '1' });
    const both = { points: [{ value: 3 }, { value: 3, flags: 1 }] };
    expect(root.lookupType('Request').decode(body).toJSON().resource.scope.metrics).toEqual([
      { gauge: both },
      { sum: both },
      { histogram: both },
    ]);
  });

  it('reports rejected points', async () => {
    const partialSuccess = { rejectedDataPoints: '2', errorMessage: 'too many series' };
    const service = await startPushing(await startReceiver({ answer: () => ({ body: { partialSuccess } }) }));
    expect(service.warnings()).toEqual([expect.stringContaining('too many series')]);
  });

  it('records, serves and stops while the backend hangs', async () => {
    const receiver = await startReceiver({ answer: () => 'hang' });
    const service = await startService({
      config: { metrics: { otlp: { ...receiver.destination, timeout: '1h' } } },
    });
    await service.land(outputFolder('a', pilotReport('a', [pilotTest('pays')])));
    expect((await service.metrics()).sum('runs_total')).toBe(1);
    await service.stop();
  });
});

describe('the settings of OTLP metrics push', () => {
  const GENERAL = {
    OTEL_EXPORTER_OTLP_ENDPOINT: 'http://jaeger.test:4318',
    OTEL_EXPORTER_OTLP_HEADERS: 'key=1',
  };
  const FILE = { endpoint: 'http://file.test' };
  const settingsOf = (env, file) => metricsPushOf(file && metricsPushSchema.parse(file), env, '/', 9464);

  it.each([
    [GENERAL, undefined, undefined],
    [{ ...GENERAL, OTEL_METRICS_EXPORTER: 'prometheus' }, undefined, undefined],
    [
      { ...GENERAL, OTEL_METRICS_EXPORTER: 'prometheus, otlp' },
      undefined,
      'http://jaeger.test:4318/v1/metrics',
    ],
    [{ OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: 'http://own.test/in' }, FILE, 'http://own.test/in'],
    [
      {
        OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: 'own.test:4317',
        OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
        OTEL_EXPORTER_OTLP_METRICS_INSECURE: 'true',
      },
      undefined,
      'http://own.test:4317/',
    ],
    [GENERAL, FILE, 'http://file.test/v1/metrics'],
    [{ OTEL_METRICS_EXPORTER: 'none' }, FILE, undefined],
    [{ OTEL_SDK_DISABLED: 'true' }, FILE, undefined],
  ])('with %j and the file %j send to %s', (env, file, endpoint) => {
    expect(settingsOf(env, file)?.destination.endpoint).toBe(endpoint);
  });

  it("keep the traces' credentials and service name to the traces", () => {
    const env = {
      ...GENERAL,
      OTEL_METRIC_EXPORT_INTERVAL: '5000',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=shop,service.instance.id=lab-1',
    };
    const { destination, intervalMs, resource } = settingsOf(env, FILE);
    expect([destination.headers, intervalMs, resource]).toEqual([
      {},
      5000,
      { 'service.name': 'testrun', 'service.instance.id': 'lab-1' },
    ]);
  });
});
