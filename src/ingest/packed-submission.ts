/** All of the work on a report that needs no ledger, so that the thread which read it can do it. */
import { summariseTest } from '../history/index.js';
import { canonical, type PackedResult, packResult, type ScopeLabels } from '../ledger/index.js';
import { countTest, type IncrementList, Increments, type Prices, priceTest } from '../metrics/index.js';
import { fingerprintOf, flattenTest, type Run, type Test, type TreeNode } from '../model/index.js';
import { attemptKeysIn } from './attempt-keys.js';
import { firstFileAmong } from './first-file.js';
import { boundsOf, type PartBounds } from './run-parts.js';
import { scopeLabelsOf } from './scope-keys.js';
import type { Submission } from './submission.js';

/** What tells a test from others. */
type TestIdentity = Pick<
  Test,
  'id' | 'name' | 'outcome' | 'group' | 'platform' | 'viewport' | 'model' | 'configuration' | 'attributes'
>;

export interface PackedTest extends Omit<PackedResult, 'outcome'>, TestIdentity {
  spanCount: number;
  /** When its first attempt began. */
  firstStart: number;
  /** Has steps or actions of its own. */
  hasSteps: boolean;
  attemptKeys: string[] | undefined;
  firstFile: string | undefined;
  /** What it adds to the totals is in this list, which tests share, from one index to another. */
  increments: IncrementList;
  incrementsFrom: number;
  incrementsTo: number;
  /** The bytes of an `EncodedTest`. They hold for its own key, and the labels of `scopeLabelsOf`. */
  encodedSpans: Uint8Array | undefined;
}

/** Its pending tests are whole, since they are not results yet. */
export interface PackedSubmission extends Submission {
  run: Omit<Run, 'tests'> & { tests: PackedTest[] };
  bounds: PartBounds;
  /** The labels in its encoded spans, as `canonical` writes them. */
  encodedLabels: string;
}

/** Gives the `encodedSpans` of a test. */
type TestEncoder = (test: Test, nodes: readonly TreeNode[]) => Uint8Array;
export type SpanEncoder = (labels: ScopeLabels) => TestEncoder;

export interface PackingOptions {
  format: Run['format'];
  prices: Prices;
  testDurationLimitMs?: number;
  encode?: TestEncoder;
}

/** A list of increments crosses between threads with its tests, in a piece that takes a few milliseconds to unpack. */
const SPANS_PER_LIST = 2000;

function packInto(test: Test, increments: Increments, options: PackingOptions): PackedTest {
  const fingerprint = fingerprintOf(test);
  priceTest(test, options.prices);
  const nodes = flattenTest(test);
  const { startTime: firstStart, endTime } = nodes[0] as TreeNode;
  const incrementsFrom = increments.length;
  countTest(increments, { test, nodes, durationLimitMs: options.testDurationLimitMs });
  const figures = summariseTest(test, nodes, options.format);
  const { id, name, outcome, group, platform, viewport, model, configuration, attributes } = test;
  return Object.assign(packResult(test, { fingerprint, endTime, figures }), {
    id,
    name,
    outcome,
    group,
    platform,
    viewport,
    model,
    configuration,
    attributes,
    spanCount: nodes.length,
    firstStart,
    hasSteps: (test.steps ?? test.actions) !== undefined,
    attemptKeys: attemptKeysIn(options)?.(test),
    firstFile: firstFileAmong(nodes),
    increments: increments.list,
    incrementsFrom,
    incrementsTo: increments.length,
    // A failure's span tells of its history, and a test with no steps is cheap to read again.
    encodedSpans: outcome === 'passed' && nodes.length > 1 ? options.encode?.(test, nodes) : undefined,
  });
}

export function packTest(test: Test, options: PackingOptions): PackedTest {
  return packInto(test, new Increments(), options);
}

/** Empties the submission's list of tests, so that each can be collected as soon as it is packed. */
export function packSubmission(
  submission: Submission,
  prices: Prices,
  encoder?: SpanEncoder,
): PackedSubmission {
  const { run, testDurationLimitMs } = submission;
  const encodedLabels = canonical(scopeLabelsOf(submission));
  const encode = encoder?.(JSON.parse(encodedLabels) as ScopeLabels);
  const options = { format: run.format, prices, testDurationLimitMs, encode };
  const bounds = boundsOf(run);
  const tests: PackedTest[] = [];
  const waiting = run.tests.reverse();
  while (waiting.length > 0) {
    const increments = new Increments();
    for (let test, spans = 0; spans < SPANS_PER_LIST && (test = waiting.pop());) {
      const packed = packInto(test, increments, options);
      tests.push(packed);
      spans += packed.spanCount;
    }
    increments.finish();
  }
  return { ...submission, run: { ...run, tests }, bounds, encodedLabels };
}
