import { ledgerKeyOf, type ScopeLabels } from '../ledger/index.js';
import type { Test, TreeNode } from '../model/index.js';
import { spanListEncoder } from './otlp-protobuf.js';
import type { SpanOptions } from './span.js';
import { testSpans } from './test-spans.js';

const UNKNOWN_IDS = { traceId: '0'.repeat(32), parentSpanId: '0'.repeat(16) };

/** Gives the bytes of an `EncodedTest` for passed tests that are not recorded yet. */
export function encoderAhead(
  labels: ScopeLabels,
  options: SpanOptions,
): (test: Test, nodes: readonly TreeNode[]) => Uint8Array {
  let encode: ReturnType<typeof spanListEncoder> | undefined;
  return (test, nodes) => {
    const key = ledgerKeyOf(labels.suite, test.key);
    const context = { envelope: { kind: 'test' as const, key, labels, ...UNKNOWN_IDS }, options };
    return (encode ??= spanListEncoder(options))(testSpans(test, context, nodes));
  };
}
