import { scryptSync } from 'node:crypto';
import { idOf } from '../model/index.js';
import { type Destination, displayEndpoint } from './destination.js';

const PREFIX = 'scrypt:';

/** Changes with any setting that may change an answer. It is stored and covers credentials, hence the slow hash. */
export function settingsDigestOf(destination: Destination): string {
  const { protocol, endpoint, compression, tls } = destination;
  const headers = Object.entries(destination.headers)
    .map(([name, value]) => `${name.toLowerCase()}:${value}`)
    .sort();
  const settings = JSON.stringify([protocol, endpoint, compression, headers, tls.cert?.toString()]);
  return PREFIX + scryptSync(settings, displayEndpoint(destination), 8).toString('hex');
}

/** The first release's digest, which left out the headers. */
export function firstReleaseDigestOf({ protocol, endpoint, compression }: Destination): string {
  return idOf(protocol, displayEndpoint({ endpoint }), compression);
}

export function isDigestOfFirstRelease(digest: string | undefined): boolean {
  return !digest?.startsWith(PREFIX);
}
