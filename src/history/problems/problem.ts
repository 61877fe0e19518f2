import type { RunRecord, TestRecord } from '../../ledger/index.js';
import type { SpanReference } from '../../model/index.js';
import type { Occurrence } from '../symptoms/example.js';
import { TROUBLES } from '../symptoms/troubles.js';

export const PROBLEMS = [
  'flaky_tests',
  'stopped_early',
  ...TROUBLES,
  'scenario_untrusted',
  'scenario_degraded',
] as const;

/** What an alert needs beyond its figure: since when it has been so, and where to look. */
export interface ProblemStart {
  name: (typeof PROBLEMS)[number];
  scenario?: string;
  since: Occurrence['since'];
  example?: ProblemExample;
}

export interface ProblemExample {
  /** The first few of `count` tests that show it. The rest is about the first. */
  tests: [TestRecord, ...TestRecord[]];
  count: number;
  span: SpanReference;
  step?: string;
  /** A failure's message, or a reason's code. */
  cause?: string;
}

/** How many runs back the start of a problem is looked for. */
export const LOOK_BACK = 500;

/** The start of the bad items with which a list begins. It is newest first, and is read no further than needed. */
export function startOfStreak<Item>(
  items: Iterable<Item>,
  isBad: (item: Item) => boolean,
  runOf: (item: Item) => RunRecord,
): ProblemStart['since'] | undefined {
  let first: Item | undefined;
  let read = 0;
  for (const item of items) {
    if (!isBad(item)) return first && { first: runOf(first), lastGood: runOf(item) };
    first = item;
    if (++read === LOOK_BACK) break;
  }
  return first && { first: runOf(first) };
}
