import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { BUILD, VERSION } from '../config/version.js';
import { LiveReports } from '../history/index.js';
import { createIntake, Pipeline, Readers, type ReadThreads } from '../ingest/index.js';
import { type Ledger, openLedger } from '../ledger/index.js';
import { MetricsPage } from '../metrics/index.js';
import { SdkTimings } from '../metrics/sdk-timings.js';
import { type Clock, codeOf, messageOf, SYSTEM_CLOCK } from '../model/index.js';
import { createApp, type ServerContext, type ServerOptions } from '../server/index.js';
import type { Delivery } from '../traces/index.js';
import type { WatchFunction } from '../watch/index.js';
import { Failure } from './failure.js';
import { plainReadSettingsOf, readTaskSettingsOf } from './read-settings.js';
import { upgradeReporter } from './upgrade-progress.js';

export interface Service {
  url: string;
  ledger: Ledger;
  pipeline: Pipeline;
  deliveries: readonly Delivery[];
  /** Starts watching and delivering, and resolves once the files already there are recorded. */
  run: () => Promise<void>;
  stop: () => Promise<void>;
}

export interface Surroundings {
  log: Logger;
  clock?: Clock;
  watchFunction?: WatchFunction;
  /** Without them, files are read on this thread. The service ends them when it stops. */
  threads?: ReadThreads;
}

async function listen(app: FastifyInstance, { host, port }: ServerOptions): Promise<string> {
  try {
    const url = new URL(await app.listen({ host, port }));
    url.hostname = host.includes(':') ? `[${host}]` : host;
    return url.origin;
  } catch (error) {
    const cause =
      codeOf(error) === 'EADDRINUSE'
        ? 'the port is in use. Stop what is using it, or choose another with --port'
        : messageOf(error);
    throw new Failure(`Cannot listen on ${host}:${port}: ${cause}.`);
  }
}

/** Wires the layers together and starts to listen. */
export async function openService(
  settings: Settings,
  { log, clock = SYSTEM_CLOCK, watchFunction, threads }: Surroundings,
): Promise<Service> {
  const { now } = clock;
  const ledger = openLedger(
    settings.stateDirectory,
    upgradeReporter((line) => log.info(line)),
  );
  const reports = new LiveReports(ledger, settings.gauges, now, BUILD);
  const page = new MetricsPage(ledger, reports, now);
  const timings = new SdkTimings();
  // The OTLP packages are slow to load, so they are loaded only where they are used.
  const deliveries =
    settings.destinations.length > 0
      ? await (await import('./deliveries.js')).createDeliveries(settings, ledger, clock, log, timings)
      : [];
  const onCommit = (): void => deliveries.forEach((delivery) => delivery.notify());
  const readers = new Readers(
    readTaskSettingsOf(plainReadSettingsOf(settings), settings.read.ownerOf),
    threads,
  );
  const pipeline = new Pipeline(settings, {
    ledger,
    reports,
    page,
    readers,
    timings,
    log,
    now,
    onCommit,
    watchFunction,
  });
  const destinations = (): ReturnType<Delivery['status']>[] =>
    deliveries.map((delivery) => delivery.status());
  const context: ServerContext = {
    options: settings.server,
    ledger,
    pipeline,
    storePush: createIntake(settings.server.push.runTimeoutMs, { ledger, readers, pipeline, now }),
    gate: { rules: settings.gate, readers },
    reports,
    page,
    timings,
    destinations,
    stateDirectory: settings.stateDirectory,
    traceLink: settings.traceLink,
    version: VERSION,
    now,
    log,
  };
  const app = createApp(context);
  const metricsPush =
    settings.metricsPush &&
    (await (await import('./metrics-push.js')).createMetricsPush(settings.metricsPush, context, clock));
  if (metricsPush) context.metricsDestination = () => metricsPush.status();

  let stopping: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    timings.stop();
    await Promise.all([
      pipeline.stop(),
      metricsPush?.shutdown(),
      ...deliveries.map((delivery) => delivery.stop()),
    ]);
    await app.close();
    ledger.close();
  };
  try {
    // A restart's first scrape must already have the stored series.
    await pipeline.publishStored();
    await metricsPush?.rememberStored();
    return {
      url: await listen(app, settings.server),
      ledger,
      pipeline,
      deliveries,
      async run() {
        timings.start();
        for (const delivery of deliveries) delivery.start();
        await pipeline.start();
        metricsPush?.start();
      },
      stop: () => (stopping ??= stop()),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
