import * as z from 'zod';
import { isHttpUrl } from '../model/index.js';
import type { Destination, SpanOptions } from '../traces/index.js';
import {
  validateDestination,
  destinationOf,
  destinationSchema,
  destinationNameOf,
  otlpFromEnvironment,
  zipkinFromEnvironment,
} from './destinations.js';
import type { Environment } from './environment.js';
import { UsageError } from './errors.js';
import { httpUrl, scalarText, size, text } from './values.js';
import { VERSION } from './version.js';

const LINK_RULE =
  'a URL that holds {trace_id}, such as http://localhost:16686/trace/{trace_id}?uiFind={span_id}';

const destinations = z.array(destinationSchema).check((context) => {
  const names = context.value.map(destinationNameOf);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) === index) continue;
    context.issues.push({
      code: 'custom',
      input: name,
      path: [index],
      message: `another destination is called "${name}"; give each its own name`,
    });
  }
});

export const tracesSchema = z.strictObject({
  destinations: destinations
    .default([])
    .describe('Where spans go. With none here or in OTEL_* variables, nothing is sent.'),
  link: httpUrl
    .refine((link) => link.includes('{trace_id}'), `expected ${LINK_RULE}`)
    .optional()
    .describe('How to open a trace in your Jaeger or Tempo. {trace_id} and {span_id} are filled in.'),
  service_name: text.optional().describe('The service.name of every span. By default the suite.'),
  resource_attributes: z.record(z.string(), scalarText).default({}),
  spans_per_trace: z
    .int()
    .min(2)
    .default(2000)
    .describe('Past this, further tests go into linked continuation traces.'),
  trace_per_test: z.boolean().default(false).describe("Gives each test its own trace, linked to the run's."),
  backlog_limit: size
    .prefault('2GiB')
    .describe('How much may wait for a destination before its oldest spans are dropped.'),
});

type TracesConfig = z.output<typeof tracesSchema>;

export function isSdkDisabled(env: Environment): boolean {
  return env.get('OTEL_SDK_DISABLED')?.toLowerCase() === 'true';
}

/** The variables set up, or change, the destinations called `otlp` and `zipkin`. Others in the file stay. */
export function destinationsOf(config: TracesConfig, env: Environment, baseDirectory: string): Destination[] {
  const kinds = env
    .get('OTEL_TRACES_EXPORTER')
    ?.split(',')
    .map((kind) => kind.trim().toLowerCase());
  if (isSdkDisabled(env) || kinds?.includes('none')) return [];
  if (kinds?.some((kind) => kind !== 'otlp' && kind !== 'zipkin')) {
    throw new UsageError('OTEL_TRACES_EXPORTER must be none, otlp, zipkin or otlp,zipkin.');
  }
  const all = new Map<string, Destination | undefined>(
    config.destinations.map((each) => [
      destinationNameOf(each),
      destinationOf(each, 'traces', env, baseDirectory),
    ]),
  );
  const kindOf = (destination: Destination): string =>
    destination.protocol === 'zipkin' ? 'zipkin' : 'otlp';
  const inFile = [...all.values()].flatMap((destination) => (destination ? [kindOf(destination)] : []));
  const isWanted = (kind: string): boolean => kinds?.includes(kind) === true && !inFile.includes(kind);
  all.set('otlp', otlpFromEnvironment(all.get('otlp'), 'traces', env, isWanted('otlp')));
  all.set('zipkin', zipkinFromEnvironment(all.get('zipkin'), env, isWanted('zipkin')));
  return [...all.values()]
    .filter((destination) => destination !== undefined)
    .filter((destination) => kinds?.includes(kindOf(destination)) ?? true)
    .map(validateDestination);
}

export function traceLinkTemplateOf(config: TracesConfig, env: Environment): string | undefined {
  const link = env.get('TESTRUN_TRACE_LINK');
  if (link !== undefined && !(isHttpUrl(link) && link.includes('{trace_id}')))
    throw new UsageError(`TESTRUN_TRACE_LINK must be ${LINK_RULE}.`);
  return link ?? config.link;
}

export function spanOptionsOf(config: TracesConfig, env: Environment): SpanOptions {
  const fromEnvironment = env.pairs('OTEL_RESOURCE_ATTRIBUTES');
  return {
    serviceName: env.get('OTEL_SERVICE_NAME') ?? fromEnvironment?.['service.name'] ?? config.service_name,
    resourceAttributes: { ...config.resource_attributes, ...fromEnvironment },
    attributeCountLimit: env.count('OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT', 'OTEL_ATTRIBUTE_COUNT_LIMIT') ?? 128,
    attributeLengthLimit: env.count(
      'OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT',
      'OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT',
    ),
    version: VERSION,
  };
}
