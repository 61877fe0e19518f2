import type { TestRecord } from '../../ledger/index.js';
import { entryOf, isFailure, spanIn, type SpanReference } from '../../model/index.js';
import { meanOf } from '../figures/statistics.js';
import type { ExecutionRow } from '../runs/execution-table.js';
import type { RunCache } from '../runs/run-cache.js';
import { executionsIn } from './executions.js';
import type { LevelComparison } from './levels.js';
import type { ReadingWindow } from './readings.js';

/** What accounts for most of a decline. */
export interface Culprit {
  /** How many tests share it. */
  tests: number;
  /** One of them, and the span to look at. */
  test: TestRecord;
  span: SpanReference;
  step?: string;
  /** The message of a failure's cause, or the reason why a step was not replayed. */
  cause?: string;
}

function culpritAt(test: TestRecord, tests: number, span: number | undefined, cause?: string): Culprit {
  const step = test.figures.steps?.find((each) => each.span === span)?.name;
  return { tests, test, step, cause, span: spanIn(test, span) };
}

/** The cause that took down the most tests that used to pass, in the newest run that has any. */
export async function mainFailureOf(
  cache: RunCache,
  window: ReadingWindow,
  { reference: { units, level }, rows }: LevelComparison,
): Promise<Culprit | undefined> {
  for (const [age, reading] of window.entries()) {
    const falls = new Map<number, number>();
    rows[age]?.forEach((value, at) => {
      const fall = (level.means[at] ?? 0) - value;
      if (fall > 0) falls.set(units[at] ?? 0, fall);
    });
    const causes = new Map<string | undefined, { fall: number; cases: Set<number>; example: ExecutionRow }>();
    for (const [caseId, example] of await executionsIn(cache, reading, new Set(falls.keys()))) {
      if (!isFailure(example.outcome)) continue;
      const cause = entryOf(causes, example.cause, () => ({ fall: 0, cases: new Set(), example }));
      if (!cause.cases.has(caseId)) cause.fall += falls.get(caseId) ?? 0;
      cause.cases.add(caseId);
    }
    const [main] = [...causes.values()].sort((a, b) => b.fall - a.fall);
    if (!main) continue;
    const test = cache.ledger.tests.byId(main.example.recordId);
    return culpritAt(test, main.cases.size, test.figures.failingSpan, test.figures.cause?.message);
  }
  return undefined;
}

/** The place of the step that gained most time, if it makes up half of what its test gained. */
function slowedStepOf(now: ExecutionRow, before: ExecutionRow): number | undefined {
  const earlier = new Map(before.steps.map(({ identity, durationMs }) => [identity, durationMs]));
  // A step that holds others gains what they do, so of equals the last, which is the innermost.
  const [slowed] = now.steps
    .map(({ identity, index, durationMs }) => ({ index, gain: durationMs - (earlier.get(identity) ?? 0) }))
    .filter(({ gain }) => gain > 0 && gain >= (now.durationMs - before.durationMs) / 2)
    .sort((a, b) => b.gain - a.gain || b.index - a.index);
  return slowed?.index;
}

/** The test that gained most. `age` is how many runs of the window belong to the decline. */
export async function mainCostOf(
  cache: RunCache,
  window: ReadingWindow,
  { reference: { units, level }, rows }: LevelComparison,
  { age, recent }: { age: number; recent: number },
): Promise<Culprit | undefined> {
  const low = rows.slice(0, Math.min(age, recent));
  const gains = level.means.map((mean, at) =>
    level.counts[at] ? meanOf(low, (row) => row[at]) - mean || 0 : 0,
  );
  const most = gains.reduce((a, b) => Math.max(a, b), 0);
  const cases = new Set(gains.flatMap((gain, at) => (gain === most ? (units[at] ?? []) : [])));
  const [[caseId, now] = []] = await executionsIn(cache, window[0], cases);
  if (caseId === undefined || !now) return undefined;
  const earlier = window[0].kind === 'latency' ? window[age] : undefined;
  const [[, before] = []] = earlier ? await executionsIn(cache, earlier, new Set([caseId])) : [];
  const test = cache.ledger.tests.byId(now.recordId);
  const step = before && slowedStepOf(now, before);
  const tests = gains.filter((gain) => gain >= most / 2).length;
  return culpritAt(test, tests, step === undefined ? undefined : test.figures.steps?.[step]?.span);
}
