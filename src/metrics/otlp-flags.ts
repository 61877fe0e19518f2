// The SDK's serialisers cannot set a point's flags, so NO_RECORDED_VALUE is added to what they write.

const NO_RECORDED_VALUE = 1;
const [VARINT, FIXED_64, LENGTH_DELIMITED] = [0, 1, 2];
/** The field numbers that lead from a request to its points. The fourth is a gauge, a sum or a histogram. */
const PATH_TO_POINTS = [[1], [2], [2], [5, 7, 9], [1]];
const HISTOGRAM = 9;
const [NUMBER_FLAGS, HISTOGRAM_FLAGS] = [8, 10];

type JsonMetric = Partial<Record<'gauge' | 'sum' | 'histogram', { dataPoints: { flags?: number }[] }>>;

function varint(value: number): Uint8Array {
  return value < 128 ? Uint8Array.of(value) : Uint8Array.of((value & 127) | 128, ...varint(value >>> 7));
}

/** Copies a message, with each of its embedded messages in these fields replaced. */
function rewrite(
  message: Uint8Array,
  fields: readonly number[],
  replace: (inner: Uint8Array, field: number) => Uint8Array,
): Uint8Array {
  let at = 0;
  const readVarint = (): number => {
    const byte = message[at++] ?? 0;
    return byte < 128 ? byte : (byte & 127) + 128 * readVarint();
  };
  const pieces: Uint8Array[] = [];
  while (at < message.length) {
    const start = at;
    const tag = readVarint();
    const [field, type] = [tag >>> 3, tag & 7];
    if (type === VARINT) readVarint();
    const length = type === LENGTH_DELIMITED ? readVarint() : type === VARINT ? 0 : type === FIXED_64 ? 8 : 4;
    at += length;
    if (type === LENGTH_DELIMITED && fields.includes(field)) {
      const inner = replace(message.subarray(at - length, at), field);
      pieces.push(varint(tag), varint(inner.length), inner);
    } else pieces.push(message.subarray(start, at));
  }
  return Buffer.concat(pieces);
}

function flagProtobuf(request: Uint8Array, ended: readonly boolean[]): Uint8Array {
  let index = 0;
  const visit = (message: Uint8Array, path: readonly number[]): Uint8Array => {
    const fields = PATH_TO_POINTS[path.length];
    if (fields) return rewrite(message, fields, (inner, field) => visit(inner, [...path, field]));
    if (!ended[index++]) return message;
    const flags = path.includes(HISTOGRAM) ? HISTOGRAM_FLAGS : NUMBER_FLAGS;
    return Buffer.concat([message, varint((flags << 3) | VARINT), varint(NO_RECORDED_VALUE)]);
  };
  return visit(request, []);
}

function flagJson(request: Uint8Array, ended: readonly boolean[]): Uint8Array {
  const parsed = JSON.parse(Buffer.from(request).toString()) as {
    resourceMetrics: { scopeMetrics: { metrics: JsonMetric[] }[] }[];
  };
  const points = parsed.resourceMetrics
    .flatMap(({ scopeMetrics }) => scopeMetrics.flatMap(({ metrics }) => metrics))
    .flatMap(({ gauge, sum, histogram }) => (gauge ?? sum ?? histogram)?.dataPoints ?? []);
  for (const [index, point] of points.entries()) if (ended[index]) point.flags = NO_RECORDED_VALUE;
  return Buffer.from(JSON.stringify(parsed));
}

/** `ended` says of each point of the request, in order, whether its series has ended. */
export function flagEndedPoints(request: Uint8Array, ended: readonly boolean[], isJson: boolean): Uint8Array {
  if (!ended.includes(true)) return request;
  return isJson ? flagJson(request, ended) : flagProtobuf(request, ended);
}
