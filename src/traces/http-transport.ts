import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { codeOf, messageOf } from '../model/index.js';
import { createHttpClient, describeStatus, type HttpAnswer, retryAfterOf } from '../net/http-client.js';
import { ProxyError } from '../net/proxy.js';
import type { Destination, SendResult, Transport } from './destination.js';

/** The statuses that only a change of settings will mend. */
const ADVICE: Record<number, string> = {
  401: 'check the credentials in its headers',
  403: 'check the credentials in its headers',
  404: "check the endpoint's path",
  405: "check the endpoint's port and path",
  407: "check the credentials in the proxy's URL",
  415: 'check the protocol',
};

/** The answer's body is never logged: a proxy's error page can echo the request's credentials. */
function classify({ status, headers, body }: HttpAnswer, now: number): SendResult {
  const type = headers['content-type'] ?? '';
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
  const message = describeStatus(status) + (advice ? `; ${advice}` : '');
  if (status === 413) return { kind: 'too_large', message };
  if (status === 400 || status === 422) return { kind: 'refused', message };
  if (status === 500) return { kind: 'server_error', message };
  const retryAfterMs = retryAfterOf(headers['retry-after'], now);
  if (advice) return { kind: 'unavailable', cause: 'settings', message, retryAfterMs };
  return { kind: 'unavailable', cause: status === 429 ? 'busy' : 'down', message, retryAfterMs };
}

export function createHttpTransport(
  destination: Destination,
  userAgent: string,
  now: () => number,
): Transport {
  const { endpoint, protocol, compression, timeoutMs } = destination;
  const client = createHttpClient(endpoint, destination.tls);
  const headers = {
    'user-agent': userAgent,
    ...destination.headers,
    'content-type': protocol === 'http/protobuf' ? 'application/x-protobuf' : 'application/json',
    ...(compression === 'gzip' && { 'content-encoding': 'gzip' }),
  };
  const post = async (body: Uint8Array, signal: AbortSignal | undefined): Promise<SendResult> => {
    // On Node 20, AbortSignal.any would keep every request alive through the long-lived signal.
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      signal?.throwIfAborted();
      return classify(await client.post(body, headers, request.signal), now());
    } catch (error) {
      const isLate = request.signal.aborted && !signal?.aborted;
      return {
        kind: 'unavailable',
        cause: error instanceof ProxyError && error.isLasting ? 'settings' : 'down',
        message: isLate
          ? `no answer within ${timeoutMs} ms`
          : messageOf(error) || (codeOf(error) ?? 'the request failed'),
      };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  };
  return {
    async send(payload, signal) {
      const result = await post(compression === 'gzip' ? await promisify(gzip)(payload) : payload, signal);
      return result.kind === 'accepted' ? result : { ...result, message: client.explain(result.message) };
    },
    close: () => client.close(),
  };
}
