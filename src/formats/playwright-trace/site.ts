import { isIP } from 'node:net';
import { asObject } from '../support/json.js';
import type { Stream } from './streams.js';

export type Owner = (url: unknown) => 'site' | 'third_party';

/** Endings such as `co.uk`, under which a site has three labels. */
const TWO_LABEL_SUFFIX = /\.(co|com|org|net|gov|ac|edu)\.[a-z]{2}$/;

export function urlOf(value: unknown): URL | undefined {
  const url = typeof value === 'string' && URL.canParse(value) ? new URL(value) : undefined;
  return url?.hostname ? url : undefined;
}

function siteOf(value: unknown): string | undefined {
  const host = urlOf(value)?.hostname;
  if (host === undefined || isIP(host)) return host;
  return host
    .split('.')
    .slice(TWO_LABEL_SUFFIX.test(host) ? -3 : -2)
    .join('.');
}

/** The site under test is wherever the test went by itself, with its subdomains. */
export function urlOwnerIn({ header, calls, requests }: Stream): Owner {
  const visited = calls.filter(({ before }) => before.method === 'goto').map(({ params }) => params.url);
  const sites = new Set([asObject(header.options)?.baseURL, ...visited].map(siteOf).filter(Boolean));
  if (sites.size === 0) sites.add(siteOf(asObject(requests[0]?.request)?.url));
  return (url) => (siteOf(url) === undefined || sites.has(siteOf(url)) ? 'site' : 'third_party');
}
