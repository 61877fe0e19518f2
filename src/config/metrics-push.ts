import { hostname } from 'node:os';
import * as z from 'zod';
import type { Destination } from '../traces/index.js';
import {
  validateDestination,
  destinationOf,
  destinationSchema,
  otlpFromEnvironment,
} from './destinations.js';
import { Environment } from './environment.js';
import { UsageError } from './errors.js';
import { isSdkDisabled } from './traces.js';
import { interval, scalarText } from './values.js';

const DEFAULT_INTERVAL_MS = 60_000;

export const metricsPushSchema = destinationSchema.omit({ name: true }).extend({
  protocol: z.enum(['http/protobuf', 'http/json', 'grpc']).default('http/protobuf'),
  interval: interval.optional().describe('How often the metrics are sent. By default every 60s.'),
  resource_attributes: z
    .record(z.string(), scalarText)
    .default({})
    .describe('service.name becomes the job label, and service.instance.id the instance label.'),
});

type MetricsPushConfig = z.output<typeof metricsPushSchema>;

export interface MetricsPushSettings {
  destination: Destination;
  intervalMs: number;
  resource: Record<string, string>;
}

/** The general variables are often set for a traces-only backend, so they leave an endpoint in the file alone. */
function variablesFor(config: MetricsPushConfig | undefined, variables: NodeJS.ProcessEnv): Environment {
  const foreign = config ? /^OTEL_EXPORTER_OTLP_(?!METRICS_)/ : /^OTEL_EXPORTER_OTLP_TRACES_/;
  return new Environment(
    Object.fromEntries(Object.entries(variables).filter(([name]) => !foreign.test(name))),
  );
}

function resourceOf(
  config: MetricsPushConfig | undefined,
  env: Environment,
  port: number,
): Record<string, string> {
  // These two name the spans' service, and would change the job label.
  const shared = Object.entries(env.pairs('OTEL_RESOURCE_ATTRIBUTES') ?? {}).filter(
    ([name]) => name !== 'service.name' && name !== 'service.namespace',
  );
  return {
    'service.name': 'testrun',
    'service.instance.id': `${hostname()}:${port}`,
    ...config?.resource_attributes,
    ...Object.fromEntries(shared),
  };
}

/** Nothing, unless the file or a variable asks for metrics by name. */
export function metricsPushOf(
  config: MetricsPushConfig | undefined,
  variables: NodeJS.ProcessEnv,
  baseDirectory: string,
  port: number,
): MetricsPushSettings | undefined {
  const env = variablesFor(config, variables);
  const kinds = env
    .get('OTEL_METRICS_EXPORTER')
    ?.toLowerCase()
    .split(/\s*,\s*/);
  const isWanted =
    kinds?.includes('otlp') ?? Boolean(config ?? env.get('OTEL_EXPORTER_OTLP_METRICS_ENDPOINT'));
  if (!isWanted || isSdkDisabled(env)) return undefined;
  const base = config && destinationOf(config, 'metrics', env, baseDirectory);
  const destination = otlpFromEnvironment(base, 'metrics', env, true);
  const intervalMs = env.count('OTEL_METRIC_EXPORT_INTERVAL') ?? config?.interval ?? DEFAULT_INTERVAL_MS;
  if (intervalMs === 0) throw new UsageError('OTEL_METRIC_EXPORT_INTERVAL must be more than 0 milliseconds.');
  return (
    destination && {
      destination: validateDestination(destination),
      intervalMs,
      resource: resourceOf(config, env, port),
    }
  );
}
