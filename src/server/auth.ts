import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { ReadCredentials } from './context.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route checks credentials of its own. */
    hasOwnAuth?: boolean;
  }
}

/** An orchestrator's probes carry no credentials, and these routes give nothing away. */
const PROBES = new Set<string | undefined>(['/healthz', '/readyz']);
const REALM = 'realm="testrun-exporter"';
export const BEARER_CHALLENGE = `Bearer ${REALM}`;

/** Compares digests, so that the time taken shows neither the secret's content nor its length. */
function isSame(given: string, secret: string): boolean {
  const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digestOf(given), digestOf(secret));
}

function credentialsOf(header: string | undefined, scheme: 'basic' | 'bearer'): string | undefined {
  const [, given, credentials] = /^(\w+) +(\S.*)$/.exec(header ?? '') ?? [];
  return given?.toLowerCase() === scheme ? credentials : undefined;
}

export function hasToken(header: string | undefined, token: string): boolean {
  const given = credentialsOf(header, 'bearer');
  return given !== undefined && isSame(given, token);
}

function mayRead(header: string | undefined, { basic, token }: ReadCredentials): boolean {
  const pair = credentialsOf(header, 'basic');
  if (pair === undefined) return token !== undefined && hasToken(header, token);
  const given = Buffer.from(pair, 'base64').toString();
  if (basic) return isSame(given, `${basic.username}:${basic.password}`);
  // A browser cannot send a bearer token, so it gives the token as the password of any user.
  return token !== undefined && given.includes(':') && isSame(given.slice(given.indexOf(':') + 1), token);
}

/** Closes every route that does not say otherwise, so one that is added later is closed too. */
export function requireCredentials(app: FastifyInstance, credentials: ReadCredentials): void {
  const challenges = [
    `Basic ${REALM}, charset="UTF-8"`,
    ...(credentials.token === undefined ? [] : [BEARER_CHALLENGE]),
  ];
  app.addHook('onRequest', ({ routeOptions, headers }, reply, next) => {
    const isOpen = PROBES.has(routeOptions.url) || routeOptions.config.hasOwnAuth === true;
    if (isOpen || mayRead(headers.authorization, credentials)) next();
    else
      reply
        .code(401)
        .header('www-authenticate', challenges)
        .send({ error: 'Credentials are missing or wrong.' });
  });
}
