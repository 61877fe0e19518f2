import type { Agent } from 'node:http';
import { BlockList, isIP } from 'node:net';

/** A proxy is wrongly set, or would not open a tunnel. */
export class ProxyError extends Error {
  constructor(
    message: string,
    readonly isLasting: boolean,
  ) {
    super(message);
  }
}

/** Lower case wins, as it does for curl. */
function variable(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return env[name.toLowerCase()]?.trim() || env[name]?.trim() || undefined;
}

export function bareHost(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function isInRange(address: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  const [family, most] = isIP(address) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const prefix = bits === undefined ? most : Number(/^\d+$/.exec(bits)?.[0]);
  if (isIP(network) !== isIP(address) || !(prefix <= most)) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

/** An entry is `*`, a domain with all below it, an address or a range, and may name a port. */
function isExempt(url: URL, entry: string): boolean {
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const host = bareHost(url.hostname);
  if (isIP(host)) return isInRange(host, bareHost(name));
  return `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

/** The proxy that the environment sets for a URL. Throws `ProxyError`, without the value, which may hold a password. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = variable(name, env);
  const exemptions =
    variable('NO_PROXY', env)
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (given === undefined || exemptions.some((entry) => isExempt(url, entry))) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new ProxyError(`${name} must be an http:// or https:// URL`, true);
  return new URL(address);
}

/** An agent for one request, whose signal also ends a tunnel that the proxy never opens. */
export async function proxyAgent(proxy: URL, url: URL, signal: AbortSignal): Promise<Agent> {
  if (url.protocol === 'https:') {
    const { HttpsProxyAgent } = await import('https-proxy-agent');
    return new HttpsProxyAgent(proxy, { signal });
  }
  const { HttpProxyAgent } = await import('http-proxy-agent');
  return new HttpProxyAgent(proxy, { signal });
}
