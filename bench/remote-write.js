/** Loads millions of samples into Prometheus. As text for promtool, they would take gigabytes. */

const SAMPLES_PER_REQUEST = 200_000;

function varint(value) {
  return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

function field(number, ...pieces) {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(length)]), ...pieces]);
}

/** A Snappy block of one literal, which is valid and compresses nothing. */
function snappy(bytes) {
  const literal = Buffer.from([63 << 2, 0, 0, 0, 0]);
  literal.writeUInt32LE(bytes.length - 1, 1);
  return Buffer.concat([Buffer.from(varint(bytes.length)), literal, bytes]);
}

/** Gives each series its one value at each of these times, in epoch milliseconds. */
export async function remoteWrite(url, series, times) {
  // A sample is its value as a double, and then its time. All have one length, so the values can be written in.
  const samples = Buffer.concat(
    times.map((time) => field(2, Buffer.from([9, ...Array(8).fill(0), 16, ...varint(time)]))),
  );
  const encode = ({ labels, value }) => {
    for (let at = 3; at < samples.length; at += samples.length / times.length)
      samples.writeDoubleLE(value, at);
    const pairs = Object.keys(labels)
      .sort()
      .map((name) => field(1, field(1, Buffer.from(name)), field(2, Buffer.from(labels[name]))));
    return field(1, ...pairs, samples);
  };
  const perRequest = Math.ceil(SAMPLES_PER_REQUEST / times.length);
  for (let at = 0; at < series.length; at += perRequest) {
    const body = snappy(Buffer.concat(series.slice(at, at + perRequest).map(encode)));
    const answer = await fetch(`${url}/api/v1/write`, { method: 'POST', body });
    if (!answer.ok) throw new Error(`Prometheus answered ${answer.status}: ${await answer.text()}`);
  }
}
