import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readableSpans } from '../../src/traces/otlp.js';
import { encodeOtlpProtobuf } from '../../src/traces/otlp-protobuf.js';
import { casesToTry } from '../support/trials.js';

const hex = (length) =>
  fc.string({ unit: fc.constantFrom(...'0123456789abcdef'), minLength: length, maxLength: length });
// Lengths on either side of those where a length takes another byte.
const long = fc.constantFrom(120, 127, 128, 16_380, 16_384).map((length) => 'x'.repeat(length));
const text = fc.oneof(fc.string(), fc.string({ unit: 'grapheme', maxLength: 40 }), long);
const fraction = fc.double({ noNaN: true, noDefaultInfinity: true, noInteger: true });
const attributes = fc.dictionary(
  fc.stringMatching(/^[a-zé.]{1,40}$/),
  fc.oneof(text, fc.boolean(), fc.maxSafeInteger(), fraction, fc.array(text, { maxLength: 3 })),
  { maxKeys: 5 },
);
const time = fc.integer({ min: 1e14, max: 4e15 }).map((micros) => micros / 1000);
const ids = { traceId: hex(32), spanId: hex(16) };
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });

const span = fc.record({
  ...ids,
  parentSpanId: optional(hex(16)),
  name: text,
  isClient: fc.boolean(),
  startTime: time,
  endTime: time,
  attributes,
  droppedAttributes: optional(fc.nat(300)),
  events: optional(fc.array(fc.record({ name: text, time, attributes }), { maxLength: 2 })),
  links: optional(fc.array(fc.record({ ...ids, attributes }), { maxLength: 2 })),
  errorMessage: optional(text),
  suite: fc.constantFrom('shop', 'bank'),
});

it("writes the same bytes as the SDK's serialiser", () => {
  const options = { resourceAttributes: { 'host.name': 'lab' }, version: '1.2.3' };
  fc.assert(
    fc.property(fc.array(span, { maxLength: 5 }), (spans) => {
      // Ours names the suite again whenever it changes, which on the wire is one request after another.
      const stretches = [];
      for (const each of spans) {
        if (stretches.at(-1)?.[0].suite === each.suite) stretches.at(-1).push(each);
        else stretches.push([each]);
      }
      const expected = Buffer.concat(
        stretches.map((stretch) => ProtobufTraceSerializer.serializeRequest(readableSpans(stretch, options))),
      );
      expect(Buffer.from(encodeOtlpProtobuf(spans, options)).toString('hex')).toBe(
        Buffer.from(expected).toString('hex'),
      );
    }),
    { seed: 1, numRuns: casesToTry(300) },
  );
});
