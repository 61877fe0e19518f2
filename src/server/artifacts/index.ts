import type { FastifyInstance } from 'fastify';
import type { ServerContext } from '../context.js';
import { sendFailurePage } from '../pages/index.js';
import { openArtifact } from './locate.js';

const HEADERS = {
  'accept-ranges': 'bytes',
  'cache-control': 'private, no-cache',
  // What a browser's own viewer for a video or an image needs, and no script.
  'content-security-policy':
    "default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'",
  'x-content-type-options': 'nosniff',
};

const NOT_SERVED =
  'There is no such artifact. Only videos, images and Halos clip reports are served, ' +
  'where the result refers to them and they are still in its watched folder.';

/** One range of bytes, both ends included. Any other request may be answered with the whole file (RFC 9110). */
function rangeOf(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first = '', last = ''] = /^bytes=(\d*)-(\d*)$/i.exec(header ?? '') ?? [];
  if (first === '')
    return last === '' ? undefined : { start: Math.max(0, size - Number(last)), end: size - 1 };
  if (last !== '' && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: Math.min(size - 1, last === '' ? Infinity : Number(last)) };
}

export function registerArtifacts(app: FastifyInstance, context: ServerContext): void {
  app.route<{ Params: { key: string; '*': string } }>({
    method: ['GET', 'HEAD'],
    url: '/artifacts/:key/*',
    async handler({ method, params, headers }, reply) {
      const artifact = await openArtifact(context.ledger, params.key, params['*']);
      if (!artifact) return sendFailurePage(context, reply, 404, NOT_SERVED);
      const { file, type, size, mtimeMs } = artifact;
      const etag = `"${size}-${Math.round(mtimeMs)}"`;
      const range = (headers['if-range'] ?? etag) === etag ? rangeOf(headers.range, size) : undefined;
      const { start, end } = range ?? { start: 0, end: size - 1 };
      reply.headers({ ...HEADERS, etag });
      if (headers['if-none-match'] === etag) reply.code(304);
      else if (range && start > end) reply.code(416).header('content-range', `bytes */${size}`);
      else {
        reply.type(type).header('content-length', end - start + 1);
        if (range) reply.code(206).header('content-range', `bytes ${start}-${end}/${size}`);
        if (method === 'GET' && size > 0) return reply.send(file.createReadStream({ start, end }));
      }
      await file.close();
      return reply.send();
    },
  });
}
