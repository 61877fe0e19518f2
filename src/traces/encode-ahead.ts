import { ledgerKeyOf, type ScopeLabels } from '../ledger/index.js';
import type { Test } from '../model/index.js';
import { encodeSpanLists } from './otlp-protobuf.js';
import type { Span, SpanOptions } from './span.js';
import { testSpans } from './test-spans.js';

const UNKNOWN_IDS = { traceId: '0'.repeat(32), parentSpanId: '0'.repeat(16) };

/** The bytes of an `EncodedTest` for each of some passed tests, which are not recorded yet. */
export function encodeAhead(
  tests: readonly Test[],
  labels: ScopeLabels,
  spanCount: number,
  options: SpanOptions,
): Uint8Array[] {
  function* lists(): Generator<Span[]> {
    for (const test of tests) {
      const key = ledgerKeyOf(labels.suite, test.key);
      yield testSpans(test, { envelope: { kind: 'test', key, labels, ...UNKNOWN_IDS }, options });
    }
  }
  return encodeSpanLists(lists(), options, spanCount);
}
