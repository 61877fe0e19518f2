import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { codeOf, messageOf } from '../model/index.js';
import type { Destination, SendResult, Transport } from './destination.js';

const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** The statuses that only a change of settings will mend. */
const ADVICE: Record<number, string> = {
  401: 'check the credentials in its headers',
  403: 'check the credentials in its headers',
  404: "check the endpoint's path",
  405: "check the endpoint's port and path",
  415: 'check the protocol',
};

function retryAfterOf(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined;
  const ms = /^\s*\d+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, ms), LONGEST_RETRY_AFTER_MS);
}

/** The answer's body is never logged: a proxy's error page can echo the request's credentials. */
function classify(response: IncomingMessage, body: Buffer, now: number): SendResult {
  const status = response.statusCode ?? 0;
  const type = response.headers['content-type'] ?? '';
  if (status >= 200 && status < 300) {
    // A tracing UI or a sign-in page answers 200 to anything, and stores nothing.
    if (type.includes('text/html') && body.length > 0) {
      return {
        kind: 'unavailable',
        cause: 'settings',
        message: 'it answers with a web page; check that the endpoint is not a UI port',
      };
    }
    return { kind: 'accepted', body, isJson: type.includes('json') };
  }
  const advice = ADVICE[status];
  const message = `HTTP ${status} ${http.STATUS_CODES[status] ?? ''}`.trim() + (advice ? `; ${advice}` : '');
  if (status === 413) return { kind: 'too_large', message };
  if (status === 400 || status === 422) return { kind: 'refused', message };
  if (status === 500) return { kind: 'server_error', message };
  const retryAfterMs = retryAfterOf(response.headers['retry-after'], now);
  if (advice) return { kind: 'unavailable', cause: 'settings', message, retryAfterMs };
  return { kind: 'unavailable', cause: status === 429 ? 'busy' : 'down', message, retryAfterMs };
}

async function readBody(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) break;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function createHttpTransport(
  destination: Destination,
  userAgent: string,
  now: () => number,
): Transport {
  const { endpoint, protocol, compression, timeoutMs } = destination;
  const client = endpoint.startsWith('https:') ? https : http;
  const agent = new client.Agent({ keepAlive: true, ...destination.tls });
  const headers = {
    'user-agent': userAgent,
    ...destination.headers,
    'content-type': protocol === 'http/protobuf' ? 'application/x-protobuf' : 'application/json',
    ...(compression === 'gzip' && { 'content-encoding': 'gzip' }),
  };
  return {
    async send(payload, signal) {
      const body = compression === 'gzip' ? await promisify(gzip)(payload) : payload;
      let timer: NodeJS.Timeout | undefined;
      try {
        return await new Promise<SendResult>((resolve, reject) => {
          const options = {
            method: 'POST',
            agent,
            signal,
            headers: { ...headers, 'content-length': body.length },
          };
          const request = client.request(endpoint, options, (response) => {
            readBody(response).then((answer) => resolve(classify(response, answer, now())), reject);
          });
          timer = setTimeout(() => {
            reject(new Error(`no answer within ${timeoutMs} ms`));
            request.destroy();
          }, timeoutMs);
          request.on('error', reject).end(body);
        });
      } catch (error) {
        return {
          kind: 'unavailable',
          cause: 'down',
          message: messageOf(error) || (codeOf(error) ?? 'the request failed'),
        };
      } finally {
        clearTimeout(timer);
      }
    },
    close: () => agent.destroy(),
  };
}
