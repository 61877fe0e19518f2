import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compact, expand } from '../../src/ledger/compact.js';
import { isStorageError } from '../../src/ledger/index.js';

const asJson = (value) => JSON.parse(JSON.stringify(value));

test('keeps of any value what JSON would', () => {
  const anyText = fc.string({ unit: fc.nat(0xffff).map((code) => String.fromCharCode(code)) });
  const values = fc.anything({
    key: anyText,
    values: [anyText, fc.double(), fc.maxSafeInteger(), fc.boolean()],
  });
  fc.assert(
    fc.property(values, (value) => {
      expect(JSON.stringify(expand(compact([value])))).toBe(JSON.stringify([value]));
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['absent fields and items', { a: undefined, b: [undefined, null], c: {} }],
  [
    'numbers at the ends of their kinds',
    [0, 127, 128, 2 ** 31, 2 ** 32 - 1, 2 ** 32, -1, 0.1, NaN, Infinity],
  ],
  ['a field named __proto__', JSON.parse('{"a":1,"__proto__":{"b":2},"c":3}')],
  ['more than fits the first buffer', Array.from({ length: 30_000 }, (_, at) => ({ [`é${at}`]: at / 3 }))],
])('keeps %s', (_, value) => {
  const back = expand(compact(value));
  expect(JSON.stringify(back)).toBe(JSON.stringify(value));
  expect(Object.getPrototypeOf(back)).toBe(Object.getPrototypeOf(asJson(value)));
});

test('reads the bytes that are stored for good', () => {
  const value = { steps: [{ name: 'name', durationMs: 300, startTime: 0.5, ran: false, cache: null }, true] };
  const stored =
    '57f966721c0000000708060709090a04ac020b05000000000000e03f0c020d01000300005b227374657073222c226e616d65222c226475726174696f6e4d73222c22737461727454696d65222c2272616e222c226361636865225d';
  expect(Buffer.from(compact(value)).toString('hex')).toBe(stored);
  expect(expand(Buffer.from(stored, 'hex'))).toEqual(value);
});

test('damage to any byte, or a cut, is a storage error', () => {
  const bytes = compact({ steps: [{ name: 'Pay', durationMs: 300 }] });
  const damaged = [...bytes.keys()].flatMap((at) => [bytes.with(at, bytes[at] ^ 4), bytes.subarray(0, at)]);
  for (const each of damaged) expect(() => expand(each)).toThrow(expect.toSatisfy(isStorageError));
});
