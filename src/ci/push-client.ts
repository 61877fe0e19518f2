import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import * as z from 'zod';
import { VERSION } from '../config/version.js';
import {
  backoffMs,
  type Clock,
  codeOf,
  messageOf,
  type PushReceipt,
  pushReceiptSchema,
} from '../model/index.js';
import {
  createHttpClient,
  describeStatus,
  type HttpAnswer,
  type HttpClient,
  retryAfterOf,
} from '../net/http-client.js';
import { ProxyError } from '../net/proxy.js';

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

/** One of the exporter's routes that take the push token. Asking it twice must do no harm. */
export interface Route<Answer> {
  /** Completes "Cannot … URL", as "push to" does. */
  action: string;
  answer: z.ZodType<Answer>;
  /** What to tell the user on giving up. */
  advice?: string;
}

type PostResult<Answer> =
  | { kind: 'answered'; answer: Answer }
  | { kind: 'too_large' }
  | { kind: 'refused'; cause: string }
  | { kind: 'unavailable'; cause: string; retryAfterMs?: number };

/** A push counts once however often it arrives, so even an unclear failure can be tried again. */
const RETRIED_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const LONGEST_POST_MS = 60_000;
const RETRY_SPREAD_MS = 1000;

/** A run that is stored must not be called a failure for want of these two. */
const receiptSchema = pushReceiptSchema.extend({
  closed: z.boolean().default(false),
  late: z.boolean().default(false),
});
const RUNS_ROUTE: Route<PushReceipt> = {
  action: 'push to',
  answer: z.object({ runs: z.tuple([receiptSchema], receiptSchema) }).transform(({ runs }) => runs[0]),
  advice: 'It is safe to push again.',
};
const refusalSchema = z.object({ error: z.string() });

/** A busy exporter has room again soon: the wait does not grow, and is spread so that pushers do not return together. */
function waitAfter(failures: number, retryAfterMs = 0): number {
  return retryAfterMs > 0 ? retryAfterMs + Math.random() * RETRY_SPREAD_MS : backoffMs(failures);
}

function jsonOf({ body }: HttpAnswer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function resultOfResponse<Answer>(
  response: HttpAnswer,
  { token, clock }: PushTarget,
  route: Route<Answer>,
): PostResult<Answer> {
  const { status } = response;
  const answer = jsonOf(response);
  const parsed = route.answer.safeParse(answer);
  if (status < 300 && parsed.success) return { kind: 'answered', answer: parsed.data };
  if (status === 413) return { kind: 'too_large' };
  // A proxy's answer may echo the request.
  const said = refusalSchema
    .safeParse(answer)
    .data?.error.replaceAll(token, '[redacted]')
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, 300);
  const isElsewhere = status < 400 || status === 404 || status === 405;
  const detail = isElsewhere ? "This is not an exporter's answer; check --to" : said?.replace(/\.$/, '');
  const cause = [describeStatus(status), detail].filter(Boolean).join('. ');
  return RETRIED_STATUSES.has(status)
    ? { kind: 'unavailable', cause, retryAfterMs: retryAfterOf(response.headers['retry-after'], clock.now()) }
    : { kind: 'refused', cause };
}

function resultOfError(error: unknown, url: string): PostResult<never> {
  if (error instanceof ProxyError)
    return { kind: error.isLasting ? 'refused' : 'unavailable', cause: error.message };
  const code = codeOf(error) ?? '';
  if (/^(ERR_SSL|EPROTO$)/.test(code))
    return { kind: 'refused', cause: `TLS failed (${code}); check that it serves https` };
  const cause = messageOf(error) || code;
  // A TLS port hangs up on plain HTTP, which looks like any other dropped connection.
  if (code === 'ECONNRESET' && url.startsWith('http:'))
    return { kind: 'unavailable', cause: `${cause} (if the exporter has TLS on, use https://)` };
  if (!/CERT|SIGNATURE/.test(code)) return { kind: 'unavailable', cause };
  return { kind: 'refused', cause: `${cause}. To trust a private authority, set NODE_EXTRA_CA_CERTS` };
}

async function postOnce<Answer>(
  client: HttpClient,
  body: Buffer,
  target: PushTarget,
  route: Route<Answer>,
  deadline: number,
): Promise<PostResult<Answer>> {
  const timeLeft = Math.ceil(deadline - target.clock.now());
  const signal = AbortSignal.timeout(Math.max(1, Math.min(LONGEST_POST_MS, timeLeft)));
  const headers = {
    authorization: `Bearer ${target.token}`,
    'content-type': 'application/json',
    'content-encoding': 'gzip',
    'user-agent': `testrun-exporter/${VERSION}`,
  };
  try {
    return resultOfResponse(await client.post(body, headers, signal), target, route);
  } catch (error) {
    return signal.aborted
      ? { kind: 'unavailable', cause: 'no answer in time' }
      : resultOfError(error, target.url);
  }
}

/** Posts JSON until the exporter answers. Resolves to nothing if it is too large, and otherwise throws `PushError`. */
export async function postJson<Answer>(
  document: string,
  target: PushTarget,
  route: Route<Answer>,
): Promise<Answer | undefined> {
  const { url, clock } = target;
  const body = await promisify(gzip)(document);
  const deadline = clock.now() + target.timeoutMs;
  let lastCause: string | undefined;
  for (let failures = 1; ; failures++) {
    const client = createHttpClient(url);
    const result = await postOnce(client, body, target, route, deadline);
    client.close();
    if (result.kind === 'answered') return result.answer;
    if (result.kind === 'too_large') return undefined;
    const problem = `Cannot ${route.action} ${url}: ${client.explain(result.cause)}.`;
    if (result.kind === 'refused') throw new PushError(problem);
    const wait = waitAfter(failures, result.retryAfterMs);
    if (clock.now() + wait >= deadline)
      throw new PushError(
        `${problem} Gave up, as another try would pass --timeout. ${route.advice ?? ''}`.trim(),
      );
    if (result.cause !== lastCause) target.onRetry(`${problem} Trying again.`);
    lastCause = result.cause;
    await clock.sleep(wait);
  }
}

/** Sends a document of one run until it is stored. */
export function postDocument(document: string, target: PushTarget): Promise<PushReceipt | undefined> {
  return postJson(document, target, RUNS_ROUTE);
}
