import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { VERSION } from '../config/version.js';
import { displayEndpoint } from '../traces/destination.js';
import { tendHeap } from './heap.js';
import { createReadThreads } from './read-threads.js';

function announceAccess(
  { host, tls, credentials, push }: Settings['server'],
  url: string,
  log: Logger,
): void {
  const takesPushes = push.token !== undefined;
  if (takesPushes) log.info(`Taking pushed results at ${url}/api/v1/runs`);
  if (/^(localhost|::1|(::ffff:)?127(\.\d+){3})$/i.test(host)) return;
  if (!credentials)
    log.warn(
      `Listening on ${host} with no authentication, so anyone who can reach the port can read the results. To ask for credentials, set TESTRUN_AUTH_PASSWORD or TESTRUN_AUTH_TOKEN`,
    );
  if (!tls && (takesPushes || credentials))
    log.warn('Credentials arrive unencrypted. Set server.tls, unless a proxy in front provides TLS');
}

function announce(settings: Settings, url: string, log: Logger): void {
  log.info(`testrun-exporter ${VERSION}, with its state in ${settings.stateDirectory}`);
  if (settings.isWatchingExamples)
    log.info(
      'No folder and no config were given, so this is the bundled examples/ folder. For your own: serve DIR',
    );
  for (const { path, suite, pathPattern } of settings.entries) {
    log.info(
      `Watching ${path} ${pathPattern?.names.includes('suite') ? 'with suites named by their folders' : `as suite "${suite}"`}`,
    );
  }
  if (settings.entries.length === 0 && settings.server.push.token === undefined)
    log.warn('The config has no watch entry, so no folder is watched');
  log.info(`Serving ${url}/ and ${url}/metrics`);
  announceAccess(settings.server, url, log);
  for (const destination of settings.destinations) {
    log.info(`Sending traces to ${displayEndpoint(destination)} (${destination.protocol})`);
  }
  if (settings.metricsPush) {
    const { destination, intervalMs } = settings.metricsPush;
    log.info(
      `Pushing metrics to ${displayEndpoint(destination)} (${destination.protocol}) every ${intervalMs / 1000}s`,
    );
  }
  if (settings.destinations.length === 0)
    log.info(
      'Traces are not sent anywhere. To send them, set OTEL_EXPORTER_OTLP_ENDPOINT or traces.destinations',
    );
}

/** The handlers stay, since npm and a terminal may each deliver the same signal. */
function nextStopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve(signal));
  });
}

/** Runs the service until a signal stops it. */
export async function serveUntilStopped(settings: Settings, log: Logger): Promise<void> {
  const stopSignal = nextStopSignal();
  const threads = createReadThreads(settings);
  // Loaded only now, so that a reading thread loads beside it.
  const { openService } = await import('./service.js');
  const service = await openService(settings, { log, threads });
  tendHeap();
  announce(settings, service.url, log);
  try {
    const running = service.run().then(() => {
      if (service.pipeline.status().isReady) log.info('Ready: the files found at start are recorded');
      return stopSignal;
    });
    log.info(`Stopping on ${await Promise.race([stopSignal, running])}`);
  } finally {
    await service.stop();
  }
}
