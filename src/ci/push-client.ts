import { STATUS_CODES } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { z } from 'zod';
import { VERSION } from '../config/version.js';
import {
  backoffMs,
  type Clock,
  codeOf,
  messageOf,
  type PushReceipt,
  pushReceiptSchema,
} from '../model/index.js';

/** The exporter did not take a push. The message says why. */
export class PushError extends Error {}

export interface PushTarget {
  url: string;
  token: string;
  /** How long one document may take, retries included. */
  timeoutMs: number;
  clock: Clock;
  onRetry: (cause: string) => void;
}

type Attempt =
  | { kind: 'stored'; run: PushReceipt }
  | { kind: 'too_large' }
  | { kind: 'refused'; cause: string }
  | { kind: 'unavailable'; cause: string; retryAfterMs?: number };

/** A push counts once however often it arrives, so even an unclear failure can be tried again. */
const RETRIED_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const LONGEST_ATTEMPT_MS = 60_000;
const RETRY_SPREAD_MS = 1000;

/** A run that is stored must not be called a failure for want of these two. */
const receiptSchema = pushReceiptSchema.extend({
  closed: z.boolean().default(false),
  late: z.boolean().default(false),
});
const answerSchema = z.object({ runs: z.array(receiptSchema) });
const refusalSchema = z.object({ error: z.string() });

function waitAskedFor(response: Response, now: number): number | undefined {
  const header = response.headers.get('retry-after') ?? '';
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || undefined;
}

/** A busy exporter has room again soon: the wait does not grow, and is spread so that pushers do not return together. */
function waitAfter(failures: number, retryAfterMs = 0): number {
  return retryAfterMs > 0 ? retryAfterMs + Math.random() * RETRY_SPREAD_MS : backoffMs(failures);
}

function judge(response: Response, answer: unknown, { token, clock }: PushTarget): Attempt {
  const { status } = response;
  const run = answerSchema.safeParse(answer).data?.runs[0];
  if (response.ok && run) return { kind: 'stored', run };
  if (status === 413) return { kind: 'too_large' };
  // A proxy's answer may echo the request.
  const said = refusalSchema
    .safeParse(answer)
    .data?.error.replaceAll(token, '[redacted]')
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, 300);
  const isElsewhere = status < 400 || status === 404 || status === 405;
  const detail = isElsewhere ? "This is not an exporter's answer; check --to" : said?.replace(/\.$/, '');
  const cause = [`HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim(), detail].filter(Boolean).join('. ');
  return RETRIED_STATUSES.has(status)
    ? { kind: 'unavailable', cause, retryAfterMs: waitAskedFor(response, clock.now()) }
    : { kind: 'refused', cause };
}

function judgeError(error: unknown, url: string): Attempt {
  const reason = (error instanceof Error ? error.cause : undefined) ?? error;
  const code = codeOf(reason) ?? '';
  if (code.startsWith('ERR_SSL'))
    return { kind: 'refused', cause: `TLS failed (${code}); check that it serves https` };
  const cause = messageOf(reason) || code;
  // A TLS port hangs up on plain HTTP, which looks like any other dropped connection.
  if (code === 'UND_ERR_SOCKET' && url.startsWith('http:'))
    return { kind: 'unavailable', cause: `${cause} (if the exporter has TLS on, use https://)` };
  if (!/CERT|SIGNATURE/.test(code)) return { kind: 'unavailable', cause };
  return { kind: 'refused', cause: `${cause}. To trust a private authority, set NODE_EXTRA_CA_CERTS` };
}

async function attempt(body: Buffer, target: PushTarget, deadline: number): Promise<Attempt> {
  const timeLeft = Math.ceil(deadline - target.clock.now());
  const signal = AbortSignal.timeout(Math.max(1, Math.min(LONGEST_ATTEMPT_MS, timeLeft)));
  const headers = {
    authorization: `Bearer ${target.token}`,
    'content-type': 'application/json',
    'content-encoding': 'gzip',
    'user-agent': `testrun-exporter/${VERSION}`,
  };
  try {
    const response = await fetch(target.url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    const answer: unknown = await response.json().catch((error: unknown) => {
      if (!(error instanceof SyntaxError)) throw error;
    });
    return judge(response, answer, target);
  } catch (error) {
    return signal.aborted
      ? { kind: 'unavailable', cause: 'no answer in time' }
      : judgeError(error, target.url);
  }
}

/** Sends a document of one run until it is stored. Resolves to nothing if it is too large, and otherwise throws `PushError`. */
export async function postDocument(document: string, target: PushTarget): Promise<PushReceipt | undefined> {
  const { url, clock } = target;
  const body = await promisify(gzip)(document);
  const deadline = clock.now() + target.timeoutMs;
  let lastCause: string | undefined;
  for (let failures = 1; ; failures++) {
    const result = await attempt(body, target, deadline);
    if (result.kind === 'stored') return result.run;
    if (result.kind === 'too_large') return undefined;
    const problem = `Cannot push to ${url}: ${result.cause}.`;
    if (result.kind === 'refused') throw new PushError(problem);
    const wait = waitAfter(failures, result.retryAfterMs);
    if (clock.now() + wait >= deadline)
      throw new PushError(
        `${problem} Gave up, as another try would pass --timeout. It is safe to push again.`,
      );
    if (result.cause !== lastCause) target.onRetry(`${problem} Trying again.`);
    lastCause = result.cause;
    await clock.sleep(wait);
  }
}
