/** All of the work on a report that needs no ledger, so that the thread which read it can do it. */
import { summariseTest } from '../history/index.js';
import { type PackedResult, packResult } from '../ledger/index.js';
import { countTest, type IncrementList, Increments, type Prices, priceTest } from '../metrics/index.js';
import { fingerprintOf, flattenTest, type Run, type Test, type TreeNode } from '../model/index.js';
import { attemptKeysIn } from './attempt-keys.js';
import { firstFileAmong } from './first-file.js';
import { boundsOf, type PartBounds } from './run-parts.js';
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
}

/** Its pending tests are whole, since they are not results yet. */
export interface PackedSubmission extends Submission {
  run: Omit<Run, 'tests'> & { tests: PackedTest[] };
  bounds: PartBounds;
}

export interface PackingOptions {
  format: Run['format'];
  prices: Prices;
  testDurationLimitMs?: number;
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
  });
}

export function packTest(test: Test, options: PackingOptions): PackedTest {
  return packInto(test, new Increments(), options);
}

function packTests(tests: readonly Test[], options: PackingOptions): PackedTest[] {
  let increments = new Increments();
  let spans = 0;
  const packed = tests.map((test) => {
    if (spans >= SPANS_PER_LIST) {
      increments.finish();
      [increments, spans] = [new Increments(), 0];
    }
    const each = packInto(test, increments, options);
    spans += each.spanCount;
    return each;
  });
  increments.finish();
  return packed;
}

export function packSubmission(submission: Submission, prices: Prices): PackedSubmission {
  const { run, testDurationLimitMs } = submission;
  const tests = packTests(run.tests, { format: run.format, prices, testDurationLimitMs });
  return { ...submission, run: { ...run, tests }, bounds: boundsOf(run) };
}
