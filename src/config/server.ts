import { hostname } from 'node:os';
import * as z from 'zod';
import type { ServerOptions } from '../server/index.js';
import {
  authSchema,
  pushOptionsOf,
  pushSchema,
  readCredentialsOf,
  serverTlsOf,
  type SettingSources,
  tlsSchema,
} from './access.js';
import { UsageError } from './errors.js';
import { httpUrl, text } from './values.js';

export const serverSchema = z.strictObject({
  host: text
    .default('127.0.0.1')
    .describe('The address to listen on. Use 0.0.0.0 to be scraped from another machine.'),
  port: z.int().min(0).max(65535).default(9464),
  public_url: httpUrl
    .optional()
    .describe('How others reach this exporter, for links to its artifacts. By default the listen address.'),
  serve_artifacts: z
    .boolean()
    .default(false)
    .describe(
      'Serves the videos, screenshots and Halos clip reports that results refer to, read-only. They are not redacted.',
    ),
  tls: tlsSchema.prefault({}),
  auth: authSchema.prefault({}).describe('Credentials for every read route but /healthz and /readyz.'),
  push: pushSchema.prefault({}).describe('POST /api/v1/runs, which the push command sends to.'),
});

export interface ServerFlags {
  host?: string;
  port?: string;
}

function parsePort(value: string, source: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new UsageError(`${source} must be a port number from 0 to 65535.`);
}

export function serverOptionsOf(
  config: z.output<typeof serverSchema>,
  flags: ServerFlags,
  sources: SettingSources,
): ServerOptions {
  const { env } = sources;
  const envPort = env.get('TESTRUN_PORT');
  let { port } = config;
  if (flags.port !== undefined) port = parsePort(flags.port, '--port');
  else if (envPort !== undefined) port = parsePort(envPort, 'TESTRUN_PORT');
  return {
    host: flags.host ?? env.get('TESTRUN_HOST') ?? config.host,
    port,
    publicUrl: config.public_url?.replace(/\/$/, ''),
    servesArtifacts: config.serve_artifacts,
    tls: serverTlsOf(config.tls, sources),
    credentials: readCredentialsOf(config.auth, sources),
    push: pushOptionsOf(config.push, sources),
  };
}

/** Where spans link to for artifacts, if they are served. */
export function artifactRouteOf({
  host,
  port,
  publicUrl,
  servesArtifacts,
  tls,
}: ServerOptions): string | undefined {
  const name = host === '0.0.0.0' || host === '::' ? hostname() : host;
  return servesArtifacts
    ? `${publicUrl ?? `${tls ? 'https' : 'http'}://${name.includes(':') ? `[${name}]` : name}:${port}`}/artifacts`
    : undefined;
}
