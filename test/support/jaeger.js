import { freePorts, startProcess, waitForUrl } from './processes.js';
import { program } from './programs.js';

const LISTENERS = [
  'collector.zipkin.host-port',
  'query.http-server.host-port',
  'admin.http.host-port',
  'collector.grpc-server.host-port',
  'query.grpc-server.host-port',
  'collector.http-server.host-port',
  'http-server.host-port',
  'processor.jaeger-binary.server-host-port',
  'processor.jaeger-compact.server-host-port',
  'processor.zipkin-compact.server-host-port',
];

function fieldsOf(list) {
  return Object.fromEntries(list.map(({ key, value }) => [key, value]));
}

function spanOf(span, processes) {
  return {
    traceId: span.traceID.padStart(32, '0'),
    spanId: span.spanID.padStart(16, '0'),
    parentSpanId: span.references[0]?.spanID.padStart(16, '0'),
    name: span.operationName,
    service: processes[span.processID].serviceName,
    startTime: span.startTime / 1000,
    durationMs: span.duration / 1000,
    tags: fieldsOf(span.tags),
    events: span.logs.map((log) => ({ time: log.timestamp / 1000, ...fieldsOf(log.fields) })),
  };
}

/** Real Jaeger, all on loopback. This build takes Zipkin only, so tag values come back as strings. */
export async function startJaeger({ ports, keep, flags = [] } = {}) {
  ports ??= await jaegerPorts();
  const [zipkin, query, admin, collector] = ports.map((port) => `127.0.0.1:${port}`);
  const args = [
    ...LISTENERS.map((flag, index) => `--${flag}=127.0.0.1:${ports[index]}`),
    `--reporter.grpc.host-port=${collector}`,
    ...flags,
  ];
  const jaeger = startProcess(program('jaeger-all-in-one'), args, { env: { JAEGER_DISABLED: 'true' }, keep });
  await waitForUrl(jaeger, `http://${admin}/`);
  const read = async (path) => {
    const { data } = await (await fetch(`http://${query}/api/${path}`)).json();
    return (data ?? []).map(({ spans, processes }) => spans.map((span) => spanOf(span, processes)));
  };
  const endpoint = `http://${zipkin}/api/v2/spans`;
  return {
    ...jaeger,
    ports,
    url: `http://${query}`,
    destination: { protocol: 'zipkin', endpoint },
    env: { OTEL_EXPORTER_ZIPKIN_ENDPOINT: endpoint },
    link: `http://${query}/trace/{trace_id}?uiFind={span_id}`,
    /** The spans of one trace; none if it is not there. */
    trace: async (id) => (await read(`traces/${id}`))[0] ?? [],
    /** Every trace of a service, however old, each as a list of spans. */
    traces: (service) =>
      read(
        `traces?service=${encodeURIComponent(service)}&start=1&end=${Date.UTC(2100, 0) * 1000}&limit=1000`,
      ),
  };
}

export function jaegerPorts() {
  return freePorts(LISTENERS.length);
}
