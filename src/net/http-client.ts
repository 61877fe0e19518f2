import http, { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { checkServerIdentity, type SecureContextOptions } from 'node:tls';
import { bareHost, proxyAgent, ProxyError, proxyFor } from './proxy.js';

const MAX_RESPONSE_BYTES = 16 * 1024 * 1024;

export interface HttpAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface HttpClient {
  /** Follows no redirect. Rejects as soon as the signal aborts. */
  post(body: Uint8Array, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<HttpAnswer>;
  /** Says which proxy a failure came through, if any did. */
  explain(failure: string): string;
  close(): void;
}

export function describeStatus(status: number): string {
  return `HTTP ${status} ${http.STATUS_CODES[status] ?? ''}`.trim();
}

const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** The wait that a `Retry-After` header asks for, in milliseconds. */
export function retryAfterOf(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined;
  const ms = /^\s*\d+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, ms), LONGEST_RETRY_AFTER_MS);
}

async function readAnswer(response: IncomingMessage): Promise<HttpAnswer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) break;
    chunks.push(chunk);
  }
  return { status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) };
}

/** Posts to one URL, through the proxy that the environment sets for it. */
export function createHttpClient(
  endpoint: string,
  tls?: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>,
): HttpClient {
  const url = new URL(endpoint);
  const client = url.protocol === 'https:' ? https : http;
  const direct = new client.Agent({ keepAlive: true });
  let proxy: URL | undefined;
  return {
    async post(body, headers, signal) {
      proxy = proxyFor(url);
      const options: https.RequestOptions = {
        method: 'POST',
        agent: proxy ? await proxyAgent(proxy, url, signal) : direct,
        signal,
        headers: { ...headers, 'content-length': body.length },
        ...tls,
      };
      // In a tunnel to an IP address, Node would check the certificate against the proxy's name.
      if (proxy) options.checkServerIdentity = (_, cert) => checkServerIdentity(bareHost(url.hostname), cert);
      signal.throwIfAborted();
      return new Promise((resolve, reject) => {
        client
          .request(url, options, (response) => void readAnswer(response).then(resolve, reject))
          // The agent would pass the proxy's refusal off as the server's answer.
          .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
            if (statusCode !== 200)
              reject(new ProxyError(`no tunnel was opened: ${describeStatus(statusCode)}`, statusCode < 500));
          })
          .on('error', reject)
          .end(body);
      });
    },
    explain: (failure) => (proxy ? `${failure} (through the proxy ${proxy.host})` : failure),
    close: () => direct.destroy(),
  };
}
