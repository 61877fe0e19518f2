import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Counts the length-delimited fields at a path of field numbers, without decoding them. */
function countFields(bytes, start, end, [wanted, ...deeper]) {
  let at = start;
  let count = 0;
  const varint = () => {
    let value = 0;
    for (let shift = 1; ; shift *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * shift;
      if (byte < 128) return value;
    }
  };
  while (at < end) {
    const field = varint() >> 3;
    const length = varint();
    if (field === wanted) count += deeper.length > 0 ? countFields(bytes, at, at + length, deeper) : 1;
    at += length;
  }
  return count;
}

/** resource_spans, scope_spans, spans. */
const SPANS = [1, 2, 2];

/** An OTLP/protobuf receiver that acknowledges at once, so that what is measured is the sender. */
export async function startSink(expectedSpans) {
  const sink = { spans: 0 };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    sink.spans += countFields(body, 0, body.length, SPANS);
    response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end();
    if (sink.spans >= expectedSpans) server.emit('filled');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(sink, {
    url: `http://127.0.0.1:${server.address().port}`,
    filled: once(server, 'filled'),
    stop: () => server.close().closeAllConnections(),
  });
}
