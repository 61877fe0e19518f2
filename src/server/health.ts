import { diskOf, DROP_REASONS } from '../ledger/index.js';
import { Gauges, HEALTH, type Sample } from '../metrics/index.js';
import { PROBLEM_REASONS } from '../model/index.js';
import type { ServerContext } from './context.js';

export type HealthSources = Pick<
  ServerContext,
  'options' | 'ledger' | 'stateDirectory' | 'pipeline' | 'destinations' | 'traceLink' | 'version'
>;

/** The exporter's own series, as they stand. */
export function healthSamples({
  options,
  ledger,
  stateDirectory,
  pipeline,
  destinations,
  traceLink,
  version,
}: HealthSources): Sample[] {
  const gauges = new Gauges();
  const { isReady, storageError, folders, unreadable } = pipeline.status();
  gauges.set(HEALTH.build, [version, process.version], 1);
  gauges.set(HEALTH.ready, [], isReady);
  if (traceLink !== undefined) gauges.set(HEALTH.traceLink, [traceLink], 1);
  if (options.publicUrl !== undefined) gauges.set(HEALTH.url, [options.publicUrl], 1);
  for (const [path, exists] of new Map(folders.map((folder) => [folder.path, folder.exists])))
    gauges.set(HEALTH.folderUp, [path], exists);
  for (const reason of PROBLEM_REASONS) {
    gauges.set(HEALTH.unreadable, [reason], unreadable.filter((file) => file.reason === reason).length);
  }
  gauges.set(
    HEALTH.filesPending,
    [],
    folders.reduce((sum, folder) => sum + folder.filesPending, 0),
  );
  gauges.set(HEALTH.openRuns, [], ledger.runs.countOpen());
  gauges.set(HEALTH.stateWritable, [], storageError === undefined);
  gauges.set(HEALTH.stateSize, [], ledger.db.sizeBytes());
  gauges.set(HEALTH.diskFree, [], diskOf(stateDirectory)?.freeBytes);
  for (const { name, isUp, pending, sent, dropped } of destinations()) {
    gauges.set(HEALTH.destinationUp, [name], isUp);
    gauges.set(HEALTH.spansPending, [name], pending);
    gauges.set(HEALTH.spansSent, [name], sent);
    for (const reason of DROP_REASONS) gauges.set(HEALTH.spansDropped, [name, reason], dropped[reason]);
  }
  const { user, system } = process.cpuUsage();
  gauges.set(HEALTH.cpu, [], (user + system) / 1e6);
  gauges.set(HEALTH.memory, [], process.memoryUsage.rss());
  gauges.set(HEALTH.startTime, [], Math.round(performance.timeOrigin) / 1000);
  return gauges.samples;
}
