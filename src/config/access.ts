import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import * as z from 'zod';
import { decodeText } from '../formats/support/text.js';
import { messageOf } from '../model/index.js';
import type { ReadCredentials, ServerOptions } from '../server/index.js';
import { readSettingsFile } from './destinations.js';
import type { Environment } from './environment.js';
import { UsageError } from './errors.js';
import { duration, size, text } from './values.js';

export const pushSchema = z.strictObject({
  token_file: text
    .optional()
    .describe('A file that holds the push token. With neither this nor TESTRUN_PUSH_TOKEN, pushing is off.'),
  body_limit: size.prefault('16MiB').describe('The largest body, both as sent and as inflated.'),
  run_timeout: duration.prefault('15m').describe('How long a pushed run waits for its next shard.'),
});

export const authSchema = z.strictObject({
  username: text.optional().describe('For Basic authentication. By default testrun.'),
  password_file: text
    .optional()
    .describe('A file that holds the password, in place of TESTRUN_AUTH_PASSWORD.'),
  token_file: text.optional().describe('A file that holds a bearer token, in place of TESTRUN_AUTH_TOKEN.'),
});

export const tlsSchema = z.strictObject({
  cert_file: text.optional().describe('The PEM certificate, followed by its chain. Turns on HTTPS.'),
  key_file: text.optional().describe('Its PEM private key.'),
});

/** Where settings come from besides the config file, and what that file's paths are relative to. */
export interface SettingSources {
  env: Environment;
  baseDirectory: string;
}

function settingPathOf(
  variable: string,
  configured: string | undefined,
  sources: SettingSources,
): string | undefined {
  return sources.env.get(variable) ?? (configured && resolve(sources.baseDirectory, configured));
}

/** From the variable, the file that its `_FILE` twin names, or the config's file. An empty file must not turn a check off. */
function secretOf(
  variable: string,
  configured: string | undefined,
  sources: SettingSources,
): string | undefined {
  const given = sources.env.get(variable);
  const path = settingPathOf(`${variable}_FILE`, configured, sources);
  if (given !== undefined || path === undefined) return given;
  const secret = decodeText(readSettingsFile(path, 'the secret file')).trim();
  if (secret === '') throw new UsageError(`The secret file ${path} is empty.`);
  return secret;
}

function tokenOf(
  variable: string,
  configured: string | undefined,
  sources: SettingSources,
): string | undefined {
  const token = secretOf(variable, configured, sources);
  if (token !== undefined && !/^[ -~]+$/.test(token))
    throw new UsageError(`The token in ${variable}, or in its file, must be one line of ASCII.`);
  return token;
}

export function pushOptionsOf(
  config: z.output<typeof pushSchema>,
  sources: SettingSources,
): ServerOptions['push'] {
  return {
    token: tokenOf('TESTRUN_PUSH_TOKEN', config.token_file, sources),
    bodyLimitBytes: config.body_limit,
    runTimeoutMs: config.run_timeout,
  };
}

export function readCredentialsOf(
  config: z.output<typeof authSchema>,
  sources: SettingSources,
): ReadCredentials | undefined {
  const username = sources.env.get('TESTRUN_AUTH_USERNAME') ?? config.username;
  const password = secretOf('TESTRUN_AUTH_PASSWORD', config.password_file, sources);
  const token = tokenOf('TESTRUN_AUTH_TOKEN', config.token_file, sources);
  if (password !== undefined) return { basic: { username: username ?? 'testrun', password }, token };
  if (username !== undefined)
    throw new UsageError(
      'A username needs a password: set TESTRUN_AUTH_PASSWORD or server.auth.password_file.',
    );
  return token === undefined ? undefined : { token };
}

export function serverTlsOf(
  config: z.output<typeof tlsSchema>,
  sources: SettingSources,
): ServerOptions['tls'] {
  const certPath = settingPathOf('TESTRUN_TLS_CERT_FILE', config.cert_file, sources);
  const keyPath = settingPathOf('TESTRUN_TLS_KEY_FILE', config.key_file, sources);
  if (certPath === undefined && keyPath === undefined) return undefined;
  if (certPath === undefined || keyPath === undefined)
    throw new UsageError('TLS needs both server.tls.cert_file and server.tls.key_file.');
  const tls = {
    cert: readSettingsFile(certPath, 'the TLS file'),
    key: readSettingsFile(keyPath, 'the TLS file'),
  };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw new UsageError(
      `The certificate ${certPath} and key ${keyPath} cannot be used: ${messageOf(error)}`,
    );
  }
  return tls;
}
