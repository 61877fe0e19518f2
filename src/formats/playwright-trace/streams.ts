import { ifPlausibleTime, LIMITS, roundToMicroseconds, UnreadableError } from '../../model/index.js';
import { asNumber, asObject, asText, type JsonObject } from '../support/json.js';
import { decodeText } from '../support/text.js';
import type { Zip } from '../support/zip.js';

/** One call of the API, a hook, a fixture or a step. Times are epoch milliseconds. */
export interface Call {
  id: string;
  before: JsonObject;
  /** Absent where the recording ended first. */
  after?: JsonObject;
  params: JsonObject;
  start: number;
  end?: number;
}

/** The recording of the test runner, or of one browser context. Each has a clock of its own. */
export interface Stream {
  isRunner: boolean;
  header: JsonObject;
  calls: Call[];
  /** Events, console messages, errors and output. */
  notes: { line: JsonObject; time: number | undefined }[];
  /** HAR entries: the first request, and those that failed or carry a trace context. */
  requests: JsonObject[];
  start: number | undefined;
  end: number | undefined;
}

const OLDEST_VERSION = 4;
/** Most of a trace, and of no use to spans, so never parsed. */
const BULK = /^\{"type":"(frame-snapshot|screencast-frame|log|input)"/;
const TELLING_REQUEST = /"status":\s*[45]\d\d|"_failureText"|traceparent|traceresponse/i;

function parseLines(
  text: string,
  wanted: (line: string, index: number) => boolean,
  fault: (line: number) => void,
): JsonObject[] {
  const objects: JsonObject[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '' || !wanted(line, index)) continue;
    try {
      objects.push(asObject(JSON.parse(line)) ?? {});
    } catch {
      fault(index + 1);
    }
  }
  return objects;
}

/** Before version 7 the header has no monotonic time, and each call pairs the two clocks itself. */
function clockOf(lines: JsonObject[]): (monotonic: unknown) => number | undefined {
  const offsets = (line: JsonObject): number =>
    (asNumber(line.wallTime) ?? NaN) - (asNumber(line.monotonicTime ?? line.startTime) ?? NaN);
  const offset = offsets(lines.find((line) => !Number.isNaN(offsets(line))) ?? {});
  return (monotonic) => {
    return ifPlausibleTime(roundToMicroseconds(offset + (asNumber(monotonic) ?? NaN)));
  };
}

function streamOf(lines: JsonObject[], isRunner: boolean): Stream {
  const header = lines.find(({ type }) => type === 'context-options') ?? {};
  if ((asNumber(header.version) ?? OLDEST_VERSION) < OLDEST_VERSION) {
    throw new UnreadableError('unsupported', `traces older than version ${OLDEST_VERSION} are not read`);
  }
  const epochOf = clockOf(lines);
  const start = epochOf(header.monotonicTime);
  const stream: Stream = { isRunner, header, calls: [], notes: [], requests: [], start, end: start };
  const byId = new Map<string, Call>();
  for (const line of lines) {
    const id = asText(line.callId) ?? '';
    const time = epochOf(line.startTime ?? line.endTime ?? line.time ?? line.timestamp);
    if (line.type === 'before' || line.type === 'action') {
      const call = {
        id,
        before: line,
        params: asObject(line.params) ?? {},
        start: time ?? stream.end ?? NaN,
      };
      if (!Number.isNaN(call.start)) stream.calls.push(call);
      byId.set(id, call);
    } else if (line.type !== 'after') stream.notes.push({ line, time });
    const ended = line.type === 'after' || line.type === 'action' ? byId.get(id) : undefined;
    if (ended) Object.assign(ended, { after: line, end: epochOf(line.endTime) });
    if (time === undefined) continue;
    stream.start = Math.min(stream.start ?? time, time);
    stream.end = Math.max(stream.end ?? time, ended?.end ?? time);
  }
  if (stream.calls.length >= LIMITS.spansPerTest) {
    throw new UnreadableError('too_large', `it has more than ${LIMITS.spansPerTest} steps and actions`);
  }
  return stream;
}

/** Reads every recording in an archive. The first line of each member that is not JSON adds to `faults`. */
export function readStreams(zip: Zip, faults: string[]): Stream[] {
  const linesOf = (name: string, wanted: (line: string, index: number) => boolean): JsonObject[] => {
    const known = faults.length;
    return parseLines(decodeText(zip.read(name)), wanted, (line) => {
      if (faults.length > known) return;
      faults.push(`line ${line} of member ${zip.names.indexOf(name) + 1} of the archive is not valid JSON`);
    });
  };
  return zip.names
    .filter((name) => name.endsWith('.trace') && !/(^|\/)(resources|attachments|__MACOSX)\//.test(name))
    .map((name) => {
      const stream = streamOf(
        linesOf(name, (line) => !BULK.test(line)),
        /(^|\/)test\.trace$/.test(name),
      );
      const network = name.replace(/trace$/, 'network');
      if (zip.names.includes(network)) {
        const lines = linesOf(network, (line, index) => index === 0 || TELLING_REQUEST.test(line));
        stream.requests = lines.map(({ snapshot }) => asObject(snapshot) ?? {});
      }
      return stream;
    });
}
