import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf, Mutex } from '../model/index.js';

/** Bodies are stored one at a time, so more than a few of the largest would only wait in memory. */
const LARGEST_BODIES_IN_FLIGHT = 4;
/** A low limit on one body must not turn many small pushes away. */
const LEAST_BYTES_IN_FLIGHT = 16 * 1024 * 1024;
const BUSY_RETRY_AFTER_SECONDS = '2';

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

function tooLarge(limit: number): Refusal {
  return new Refusal(413, `The body is over the limit of ${limit} bytes (server.push.body_limit).`);
}

/** `admit` is told each size that the body reaches, and throws to refuse it. */
async function readBytes(request: IncomingMessage, admit: (size: number) => void): Promise<Buffer> {
  const declared = Number(request.headers['content-length'] ?? 0);
  admit(declared);
  let bytes = Buffer.allocUnsafe(declared);
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      const needed = size + chunk.length;
      admit(needed);
      if (needed > bytes.length) bytes = Buffer.concat([bytes], Math.ceil(needed * 1.5));
      size += chunk.copy(bytes, size);
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(400, 'The body was cut off.');
  }
  return bytes.subarray(0, size);
}

async function inflate(bytes: Buffer, limit: number): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: limit });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit);
    throw new Refusal(400, 'The body is not valid gzip.');
  }
}

/** Reads pushed bodies, within a limit on each and a cap on all that are in flight. */
export class PushBodies {
  private freeBytes: number;
  private readonly oneAtATime = new Mutex();

  constructor(private readonly limit: number) {
    this.freeBytes = Math.max(LEAST_BYTES_IN_FLIGHT, LARGEST_BODIES_IN_FLIGHT * limit);
  }

  /** Gives a request's body to `use`, one body at a time. Throws `Refusal`. */
  async read<Result>(request: IncomingMessage, use: (body: Buffer) => Promise<Result>): Promise<Result> {
    const { limit } = this;
    const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
    if (encoding !== 'gzip' && encoding !== 'identity')
      throw new Refusal(415, 'The body must be plain or gzipped.', { 'accept-encoding': 'gzip' });
    let held = 0;
    const admit = (size: number): void => {
      if (size > limit) throw tooLarge(limit);
      if (size <= held) return;
      if (size - held > this.freeBytes)
        throw new Refusal(503, 'Nothing was stored: the exporter is busy with other pushes.', {
          'retry-after': BUSY_RETRY_AFTER_SECONDS,
        });
      this.freeBytes -= size - held;
      held = size;
    };
    try {
      const bytes = await readBytes(request, admit);
      const isGzipped = encoding === 'gzip' || (bytes[0] === 0x1f && bytes[1] === 0x8b);
      // Gzip ends with its inflated size. If that is false, memory is still safe: only one is inflated at a time.
      if (isGzipped && bytes.length >= 4) admit(Math.min(limit, bytes.readUInt32LE(bytes.length - 4)));
      return await this.oneAtATime.run(async () => use(isGzipped ? await inflate(bytes, limit) : bytes));
    } finally {
      this.freeBytes += held;
    }
  }
}
