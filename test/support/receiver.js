import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { onTestFinished } from 'vitest';

/** As much of OTLP's request as tells spans apart. */
const REQUEST = protobuf
  .parse(
    `syntax = "proto3";
     message Request { repeated ResourceSpans resource_spans = 1; }
     message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
     message Resource { repeated Attribute attributes = 1; }
     message ScopeSpans { repeated Span spans = 2; }
     message Span {
       bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; repeated Attribute attributes = 9;
     }
     message Attribute { string key = 1; Value value = 2; }
     message Value { string string_value = 1; }`,
  )
  .root.lookupType('Request');

function fromProtobuf(body) {
  const request = REQUEST.toObject(REQUEST.decode(body));
  for (const span of request.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans))
    for (const id of ['traceId', 'spanId', 'parentSpanId']) span[id] &&= span[id].toString('hex');
  return request;
}

function attributesOf(list = []) {
  return Object.fromEntries(list.map(({ key, value }) => [key, Object.values(value)[0]]));
}

function spansIn(request) {
  return (request.resourceSpans ?? []).flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        ...span,
        attributes: attributesOf(span.attributes),
        resource: attributesOf(resource.attributes),
      })),
  );
}

/**
 * An OTLP receiver, for the faults that real backends will not produce on demand. Set `answer` to a
 * function of the request that returns `{ status, headers, body }`, 'hang', 'reset', or nothing to accept.
 */
export async function startReceiver({ answer, port = 0 } = {}) {
  const receiver = { answer, requests: [], spans: [] };
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const body = incoming.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
    const isProtobuf = incoming.headers['content-type'] === 'application/x-protobuf';
    const json = isProtobuf ? fromProtobuf(body) : JSON.parse(body.toString());
    const request = { path: incoming.url, headers: incoming.headers, json, spans: spansIn(json) };
    receiver.requests.push(request);
    const reply = (await receiver.answer?.(request)) ?? {};
    if (reply === 'hang') return;
    if (reply === 'reset') return void incoming.socket.destroy();
    const { status = 200, headers = {}, body: answerBody = {} } = reply;
    if (status === 200) for (const span of request.spans) receiver.spans.push(span);
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify(answerBody));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  receiver.port = server.address().port;
  receiver.url = `http://127.0.0.1:${receiver.port}`;
  receiver.destination = { protocol: 'http/json', endpoint: receiver.url };
  receiver.env = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  receiver.stop = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(receiver.stop);
  return receiver;
}
