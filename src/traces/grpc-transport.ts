import {
  Client,
  compressionAlgorithms,
  credentials,
  Metadata,
  type ServiceError,
  status,
} from '@grpc/grpc-js';
import type { Destination, SendResult, Transport } from './destination.js';

/** The codes that only a change of settings will mend. */
const ADVICE: Partial<Record<status, string>> = {
  [status.UNAUTHENTICATED]: 'check the credentials in its headers',
  [status.PERMISSION_DENIED]: 'check the credentials in its headers',
  [status.UNIMPLEMENTED]: "check the endpoint's port and protocol",
};

function classify({ code, details }: ServiceError): SendResult {
  const message = `gRPC ${status[code]}: ${details.slice(0, 200)}`;
  if (code === status.INVALID_ARGUMENT) return { kind: 'refused', message };
  if (code === status.RESOURCE_EXHAUSTED && /larger than max|too large/i.test(details))
    return { kind: 'too_large', message };
  if (code === status.INTERNAL || code === status.UNKNOWN) return { kind: 'server_error', message };
  const advice = ADVICE[code];
  if (advice) return { kind: 'unavailable', cause: 'settings', message: `${message}; ${advice}` };
  return { kind: 'unavailable', cause: code === status.RESOURCE_EXHAUSTED ? 'busy' : 'down', message };
}

export function createGrpcTransport(destination: Destination, method: string, userAgent: string): Transport {
  const { protocol, hostname, port } = new URL(destination.endpoint);
  const isSecure = protocol === 'https:';
  const { ca, key, cert } = destination.tls;
  const client = new Client(
    `${hostname}:${port || (isSecure ? 443 : 80)}`,
    isSecure ? credentials.createSsl(ca, key, cert) : credentials.createInsecure(),
    {
      'grpc.primary_user_agent': userAgent,
      // Delivery has its own backoff; the channel's would add up to two minutes to it.
      'grpc.max_reconnect_backoff_ms': 2000,
      ...(destination.compression === 'gzip' && {
        'grpc.default_compression_algorithm': compressionAlgorithms.gzip,
      }),
    },
  );
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(destination.headers)) metadata.set(name, value);
  return {
    send: (body, signal) =>
      new Promise((resolve) => {
        const cancel = (): void => call.cancel();
        const call = client.makeUnaryRequest<Uint8Array, Buffer>(
          method,
          (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
          (bytes) => bytes,
          body,
          metadata,
          { deadline: Date.now() + destination.timeoutMs },
          (error, answer) => {
            signal?.removeEventListener('abort', cancel);
            resolve(
              error ? classify(error) : { kind: 'accepted', body: answer ?? new Uint8Array(), isJson: false },
            );
          },
        );
        signal?.addEventListener('abort', cancel);
      }),
    close: () => client.close(),
  };
}
