import { readFileSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import * as z from 'zod';
import { codeOf, isHttpUrl, messageOf } from '../model/index.js';
import { type Destination, type Protocol, PROTOCOLS } from '../traces/destination.js';
import type { Environment } from './environment.js';
import { UsageError } from './errors.js';
import { httpUrl, interval, LONGEST_TIMER_MS, scalarText, text } from './values.js';

export const destinationSchema = z.strictObject({
  name: text
    .optional()
    .describe('Its label, and what its position is stored under. By default otlp or zipkin.'),
  protocol: z.enum(PROTOCOLS).default('http/protobuf'),
  endpoint: httpUrl.describe("A URL with no path gains the protocol's usual one."),
  headers: z
    .record(z.string(), scalarText)
    .default({})
    .describe('${NAME} in a value is taken from the environment.'),
  timeout: interval.prefault('10s'),
  compression: z.enum(['gzip', 'none']).default('none'),
  tls: z
    .strictObject({ ca_file: text.optional(), cert_file: text.optional(), key_file: text.optional() })
    .default({}),
});

export type DestinationConfig = z.output<typeof destinationSchema>;
export type Signal = 'traces' | 'metrics';

export function destinationNameOf({ name, protocol }: DestinationConfig): string {
  return name ?? (protocol === 'zipkin' ? 'zipkin' : 'otlp');
}

export function readSettingsFile(path: string, what: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read ${what} ${path} (${codeOf(error) ?? messageOf(error)}).`);
  }
}

function readTls(paths: (string | undefined)[], baseDirectory: string): Destination['tls'] {
  const [ca, cert, key] = paths.map((path) =>
    path === undefined ? undefined : readSettingsFile(resolve(baseDirectory, path), 'the TLS file'),
  );
  return { ...(ca && { ca }), ...(cert && { cert }), ...(key && { key }) };
}

export function destinationOf(
  config: DestinationConfig,
  signal: Signal,
  env: Environment,
  baseDirectory: string,
): Destination {
  const { protocol, tls } = config;
  const name = destinationNameOf(config);
  const url = new URL(config.endpoint);
  if (url.pathname === '/' && protocol !== 'grpc')
    url.pathname = protocol === 'zipkin' ? '/api/v2/spans' : `/v1/${signal}`;
  const headers = Object.entries(config.headers).map(
    ([key, value]) => [key, env.expand(value, `The header ${key} of ${name}`)] as const,
  );
  return {
    name,
    protocol,
    endpoint: url.href,
    headers: Object.fromEntries(headers),
    timeoutMs: config.timeout,
    compression: config.compression,
    tls: readTls([tls.ca_file, tls.cert_file, tls.key_file], baseDirectory),
  };
}

/** Finds at the start what would otherwise fail every request. */
export function validateDestination(destination: Destination): Destination {
  const { name, headers, tls } = destination;
  for (const [key, value] of Object.entries(headers)) {
    try {
      validateHeaderName(key);
      validateHeaderValue(key, value);
    } catch {
      throw new UsageError(`A header of the destination ${name} has a character that HTTP does not allow.`);
    }
  }
  if (Boolean(tls.cert) !== Boolean(tls.key))
    throw new UsageError(`The destination ${name} needs both a client certificate and its key.`);
  try {
    if (tls.cert) createSecureContext(tls);
  } catch (error) {
    throw new UsageError(
      `The client certificate or key of the destination ${name} cannot be used: ${messageOf(error)}`,
    );
  }
  return destination;
}

function endpointFrom(
  found: { name: string; value: string },
  protocol: Protocol,
  isInsecure = false,
): string {
  // gRPC alone may be given as host:port.
  const isBare = protocol === 'grpc' && !found.value.includes('://');
  const url = isBare ? `${isInsecure ? 'http' : 'https'}://${found.value}` : found.value;
  if (!isHttpUrl(url))
    throw new UsageError(`${found.name} must be a URL that starts with http:// or https://.`);
  return new URL(url).href;
}

const NO_SETTINGS = { headers: {}, timeoutMs: 10_000, compression: 'none', tls: {} } as const;

/** The `otlp` destination with the standard variables laid over it. `isWanted` makes one with no endpoint given. */
export function otlpFromEnvironment(
  base: Destination | undefined,
  signal: Signal,
  env: Environment,
  isWanted: boolean,
): Destination | undefined {
  const own = `OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_`;
  const names = (suffix: string): string[] => [own + suffix, `OTEL_EXPORTER_OTLP_${suffix}`];
  const given = env.find(...names('ENDPOINT'));
  if (!given && !base && !isWanted) return undefined;
  const protocol =
    env.choice(['http/protobuf', 'http/json', 'grpc'], ...names('PROTOCOL')) ??
    base?.protocol ??
    'http/protobuf';
  const found = given ?? {
    name: 'the default',
    value: `http://localhost:${protocol === 'grpc' ? 4317 : 4318}`,
  };
  const url = new URL(endpointFrom(found, protocol, env.get(...names('INSECURE'))?.toLowerCase() === 'true'));
  if (protocol !== 'grpc' && !found.name.startsWith(own))
    url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${signal}`;
  const settings = base ?? NO_SETTINGS;
  const tlsPaths = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map((suffix) =>
    env.get(...names(suffix)),
  );
  const timeoutMs = env.count(...names('TIMEOUT'));
  return {
    name: 'otlp',
    protocol,
    endpoint: given || !base ? url.href : base.endpoint,
    headers: { ...settings.headers, ...env.pairs(...names('HEADERS')) },
    timeoutMs: timeoutOf(timeoutMs, settings.timeoutMs),
    compression: env.choice(['gzip', 'none'], ...names('COMPRESSION')) ?? settings.compression,
    tls: { ...settings.tls, ...readTls(tlsPaths, '.') },
  };
}

/** The specification calls a timeout of 0 no limit. */
function timeoutOf(given: number | undefined, otherwise: number): number {
  return given === 0 ? LONGEST_TIMER_MS : (given ?? otherwise);
}

export function zipkinFromEnvironment(
  base: Destination | undefined,
  env: Environment,
  isWanted: boolean,
): Destination | undefined {
  const given = env.find('OTEL_EXPORTER_ZIPKIN_ENDPOINT');
  if (!given && !base && !isWanted) return undefined;
  const settings = base ?? { ...NO_SETTINGS, endpoint: 'http://localhost:9411/api/v2/spans' };
  const timeoutMs = env.count('OTEL_EXPORTER_ZIPKIN_TIMEOUT');
  return {
    ...settings,
    name: 'zipkin',
    protocol: 'zipkin',
    endpoint: given ? endpointFrom(given, 'zipkin') : settings.endpoint,
    timeoutMs: timeoutOf(timeoutMs, settings.timeoutMs),
  };
}
