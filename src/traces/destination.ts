export const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc', 'zipkin'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface Destination {
  /** What its position in the ledger is stored under, so the endpoint can be mended without a resend. */
  name: string;
  protocol: Protocol;
  /** The whole URL, path included. */
  endpoint: string;
  headers: Record<string, string>;
  timeoutMs: number;
  compression: 'gzip' | 'none';
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
}

export function takesProtobuf({ protocol }: Pick<Destination, 'protocol'>): boolean {
  return protocol === 'http/protobuf' || protocol === 'grpc';
}

/** The endpoint without anything that may be a credential. */
export function displayEndpoint({ endpoint }: Pick<Destination, 'endpoint'>): string {
  const { origin, pathname } = new URL(endpoint);
  return pathname === '/' ? origin : origin + pathname;
}

/** An expected answer is a value, and never an exception. */
export type SendResult =
  | { kind: 'accepted'; body: Uint8Array; isJson: boolean }
  /** Nothing is wrong with the batch: the backend is down, busy, or objects to the destination's settings. */
  | { kind: 'unavailable'; cause: 'down' | 'busy' | 'settings'; message: string; retryAfterMs?: number }
  /** Either the backend or the batch may be at fault. */
  | { kind: 'server_error'; message: string }
  | { kind: 'too_large'; message: string }
  | { kind: 'refused'; message: string };

export interface Transport {
  send(body: Uint8Array, signal?: AbortSignal): Promise<SendResult>;
  close(): void;
}
