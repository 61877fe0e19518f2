import type { TestRecord } from '../../ledger/index.js';
import { entryOf, spanIn, type SpanReference } from '../../model/index.js';
import { executionsIn } from '../declines/executions.js';
import type { LevelComparison } from '../declines/levels.js';
import { caseOfStep, nameOfStep, type RunMark, unitOf, type ReadingWindow } from '../declines/readings.js';
import type { Held } from '../declines/track.js';
import { unusedReasonOf } from '../figures/cache-counts.js';
import type { RunCache } from '../runs/run-cache.js';
import { LIST_LENGTH } from '../runs/run-digest.js';
import { byStep, lostUnitsOf, startOfLoss } from './lost-steps.js';

/** One step that lost its cache, in all the tests that have it. */
export interface LostStepGroup {
  step: string;
  /** In how many tests it is lost. */
  tests: number;
  /** The commonest among `examples`. */
  reason?: string;
  /** Where the loss began. */
  firstRun: RunMark;
  /** Its newest miss in each of up to 10 of those tests. */
  examples: { test: TestRecord; span: SpanReference }[];
}

interface Miss {
  step: string;
  reason: string | undefined;
  test: TestRecord;
  span: SpanReference;
}

const EXAMPLES = 10;

/** The newest misses of these steps, by `nameOfStep`. */
async function missesOf(
  cache: RunCache,
  window: ReadingWindow,
  units: Set<number>,
): Promise<Map<number, Miss[]>> {
  const misses = new Map<number, Miss[]>();
  for (const reading of window) {
    if (units.size === 0) break;
    const cases = new Set([...units].map(caseOfStep));
    for (const [caseId, { recordId, steps }] of await executionsIn(cache, reading, cases)) {
      for (const step of steps) {
        const unit = unitOf(caseId, step);
        if (step.cache !== 'live' || step.outcome !== 'passed' || !units.delete(unit)) continue;
        const found = entryOf(misses, nameOfStep(unit), () => []);
        if (found.length === EXAMPLES) continue;
        const test = cache.ledger.tests.byId(recordId);
        const summary = test.figures.steps?.[step.index];
        if (!summary) continue;
        const span = spanIn(test, summary.span);
        found.push({
          step: summary.name,
          reason: summary.cache && unusedReasonOf(summary.cache),
          test,
          span,
        });
      }
    }
  }
  return misses;
}

/** The most widely lost first. While a decline is held, they are lost against the level before it. */
export async function lostStepGroupsOf(
  cache: RunCache,
  window: ReadingWindow,
  comparison: LevelComparison,
  recent: number,
  held?: Held,
): Promise<LostStepGroup[]> {
  const groups = byStep(lostUnitsOf(comparison, recent), recent).slice(0, LIST_LENGTH);
  const misses = await missesOf(
    cache,
    window,
    new Set(groups.flatMap(([, steps]) => steps.map(({ unit }) => unit))),
  );
  return groups.flatMap(([name, steps]) => {
    const found = misses.get(name) ?? [];
    const uses = ({ reason }: Miss): number => found.filter((miss) => miss.reason === reason).length;
    const examples = found.toSorted((a, b) => uses(b) - uses(a));
    if (!examples[0]) return [];
    return {
      step: examples[0].step,
      tests: steps.length,
      reason: examples[0].reason,
      firstRun:
        startOfLoss(steps, window, held?.firstRun) ??
        held?.lostSince?.[name] ??
        held?.firstRun ??
        window[0].run,
      examples: examples.map(({ test, span }) => ({ test, span })),
    };
  });
}
