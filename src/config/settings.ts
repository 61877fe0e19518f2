import { dirname, join, resolve } from 'node:path';
import type { GateRules } from '../history/gate/index.js';
import type { HistoryOptions } from '../history/index.js';
import type { ReadOptions, RecorderOptions, WatchEntry } from '../ingest/index.js';
import type { Quarantine } from '../model/index.js';
import type { RetentionOptions } from '../ledger/index.js';
import type { ServerOptions } from '../server/index.js';
import type { Destination, SpanOptions } from '../traces/index.js';
import { Environment } from './environment.js';
import { loadConfig } from './file.js';
import { metricsPushOf, type MetricsPushSettings } from './metrics-push.js';
import { ownerFinderOf, ownersOf } from './owners/index.js';
import { type Config, LOG_FORMATS, LOG_LEVELS } from './schema.js';
import { artifactRouteOf, type ServerFlags, serverOptionsOf } from './server.js';
import { destinationsOf, spanOptionsOf, traceLinkTemplateOf } from './traces.js';
import { PACKAGE_ROOT } from './version.js';
import { watchEntryOf, watchSchema } from './watch.js';

export interface Flags extends ServerFlags {
  config?: string;
  stateDir?: string;
  folders?: readonly string[];
  foldRepeats?: boolean;
}

/** Everything that the commands need, with flags laid over the environment, and that over the file. */
export interface Settings {
  configPath?: string;
  /** What paths on the command line are relative to. */
  workingDirectory: string;
  entries: WatchEntry[];
  /** What flags set for every folder. */
  entryFlags: Pick<WatchEntry, 'foldRepeats'>;
  /** Nothing was given to watch, so the entries are the bundled examples. */
  isWatchingExamples: boolean;
  stateDirectory: string;
  server: ServerOptions;
  read: ReadOptions;
  recording: RecorderOptions;
  owners: Config['owners'];
  /** Expired entries too: `quarantineOf` goes by the time. */
  quarantine: Quarantine[];
  gate: GateRules;
  gauges: HistoryOptions;
  metricsPush?: MetricsPushSettings;
  settleMs: number;
  retention: RetentionOptions;
  destinations: Destination[];
  spans: SpanOptions;
  backlogBytes: number;
  traceLink?: string;
  log: Config['log'];
}

const DEFAULT_STATE = '.testrun-exporter';

const OTEL_LOG_LEVELS: Record<string, Config['log']['level']> = {
  none: 'silent',
  fatal: 'error',
  error: 'error',
  warn: 'warn',
  info: 'info',
  debug: 'debug',
  verbose: 'debug',
  trace: 'debug',
  all: 'debug',
};

/** A folder named on the command line keeps the settings that the file has for it. */
export function entryFor(folder: string, configured: readonly WatchEntry[]): WatchEntry {
  return (
    configured.find(({ path }) => path === folder) ??
    watchEntryOf(watchSchema.parse({ path: folder }), folder)
  );
}

function examplesEntry(): WatchEntry {
  return watchEntryOf(watchSchema.parse({ path: 'examples', path_pattern: '{suite}/**' }), PACKAGE_ROOT);
}

function gaugeOptionsOf({ metrics, quarantine }: Config, entries: readonly WatchEntry[]): HistoryOptions {
  return {
    windows: metrics.windows,
    quarantine,
    labelValueLimit: metrics.label_value_limit,
    testSeriesLimit: metrics.test_series_limit,
    idleAfterMs: metrics.idle_after,
    expectedIntervalMs(suite) {
      const named = entries.filter((entry) => entry.suite === suite);
      const candidates =
        named.length > 0 ? named : entries.filter((entry) => entry.pathPattern?.names.includes('suite'));
      return candidates.find((entry) => entry.expectedIntervalMs !== undefined)?.expectedIntervalMs;
    },
  };
}

/** Throws `UsageError`. */
export function resolveSettings(flags: Flags, variables: NodeJS.ProcessEnv = process.env): Settings {
  const env = new Environment(variables);
  // `npm start` runs in the package's folder, wherever it was typed.
  const isNpmStart =
    env.get('npm_lifecycle_event') === 'start' && env.get('npm_package_name') === 'testrun-exporter';
  const workingDirectory = (isNpmStart ? env.get('INIT_CWD') : undefined) ?? process.cwd();
  const fromHere = (path: string | undefined): string | undefined =>
    path === undefined ? undefined : resolve(workingDirectory, path);

  const configPath = fromHere(flags.config ?? env.get('TESTRUN_CONFIG'));
  const config = loadConfig(configPath);
  const baseDirectory = configPath === undefined ? workingDirectory : dirname(configPath);
  const configured = config.watch.map((entry) => watchEntryOf(entry, baseDirectory));
  const folders = [...new Set(flags.folders?.map((folder) => resolve(workingDirectory, folder)))];
  const isWatchingExamples = folders.length === 0 && configPath === undefined;
  let entries = folders.length > 0 ? folders.map((folder) => entryFor(folder, configured)) : configured;
  if (isWatchingExamples) entries = [examplesEntry()];
  const entryFlags = flags.foldRepeats ? { foldRepeats: true } : {};

  const stateDirectory =
    fromHere(flags.stateDir ?? env.get('TESTRUN_STATE_DIR')) ??
    (config.state_dir === undefined ? undefined : resolve(baseDirectory, config.state_dir)) ??
    // The examples must not end up among the user's own results.
    join(workingDirectory, isWatchingExamples ? `${DEFAULT_STATE}-examples` : DEFAULT_STATE);

  const { redaction, traces, metrics } = config;
  const server = serverOptionsOf(config.server, flags, { env, baseDirectory });
  const destinations = destinationsOf(traces, env, baseDirectory);
  const traceLink = traceLinkTemplateOf(traces, env);
  const owners = ownersOf(config.owners, baseDirectory);
  return {
    configPath,
    workingDirectory,
    entries: entries.map((entry) => ({ ...entry, ...entryFlags })),
    entryFlags,
    isWatchingExamples,
    stateDirectory,
    server,
    read: {
      maxFileBytes: config.limits.file_size,
      excluded: [stateDirectory],
      ownerOf: ownerFinderOf(owners),
      redaction: {
        patterns: redaction.patterns,
        keepTypedText: redaction.keep_typed_text,
        keepToolContent: redaction.keep_tool_content,
        keepOutput: redaction.keep_output,
      },
    },
    recording: {
      prices: config.prices,
      layout: { spansPerTrace: traces.spans_per_trace, tracePerTest: traces.trace_per_test },
      labelValueLimit: metrics.label_value_limit,
      testWindow: metrics.windows.test,
      scopeLimit: metrics.label_set_limit,
      idleAfterMs: metrics.idle_after,
    },
    gauges: gaugeOptionsOf(config, entries),
    owners,
    quarantine: config.quarantine,
    gate: config.gate,
    metricsPush: metricsPushOf(metrics.otlp, variables, baseDirectory, server.port),
    settleMs: config.settle_time,
    retention: {
      detailMs: config.retention,
      historyMs: config.history_retention,
      destinations: destinations.map(({ name }) => name),
    },
    destinations,
    spans: {
      ...spanOptionsOf(traces, env),
      artifactRoute: artifactRouteOf(server),
      publicUrl: server.publicUrl,
      traceLink,
    },
    backlogBytes: traces.backlog_limit,
    traceLink,
    log: {
      level:
        env.choice(LOG_LEVELS, 'TESTRUN_LOG_LEVEL') ??
        OTEL_LOG_LEVELS[env.get('OTEL_LOG_LEVEL')?.toLowerCase() ?? ''] ??
        config.log.level,
      format: env.choice(LOG_FORMATS, 'TESTRUN_LOG_FORMAT') ?? config.log.format,
    },
  };
}
