import type { Cause, Ledger, TestRecord } from '../../ledger/index.js';
import { entryOf } from '../../model/index.js';
import { type Origin, originOf } from '../explain/failure.js';
import type { PastExecution } from './test-histories.js';
import type { TestTrend } from './test-trend.js';

/** Tests of one owner that used to pass, and now keep failing for one cause. */
export interface BrokenTests extends Origin {
  /** Absent where the failures say nothing of why. */
  cause?: Cause;
  owner?: string;
  /** It stands for all the causes, or all the owners too, that the cap leaves out. */
  overflow?: 'causes' | 'owners';
  count: number;
  /** The most failures in a row. Origin and first example are that test's. */
  streak: number;
  /** A failure of each of the first few. */
  examples: TestRecord[];
}

interface Broken extends Pick<TestTrend, 'streak' | 'lastPassId' | 'firstFailureId'> {
  failure: PastExecution;
}

interface Group extends Pick<BrokenTests, 'owner' | 'overflow' | 'count'> {
  /** Longest broken first. */
  tests: Broken[];
}

const EXAMPLES = 5;

function byAge(a: Broken, b: Broken): number {
  return b.streak - a.streak || a.failure.facts.rank - b.failure.facts.rank;
}

function join(group: Group, { count, tests }: Pick<Group, 'count' | 'tests'>): void {
  group.count += count;
  group.tests = [...group.tests, ...tests].sort(byAge).slice(0, EXAMPLES);
}

/** A test stays broken for as long as it fails, also once its last pass has left the window. */
export function isBroken({ state, streak, lastPassId }: TestTrend): boolean {
  return streak > 0 && lastPassId !== undefined && state !== 'flaky';
}

/** Gathers broken tests by cause and owner. */
export class Breakages {
  private readonly groups = new Map<string, Group>();

  add({ failure, newest, streak, lastPassId, firstFailureId }: TestTrend): void {
    if (!failure) return;
    const { owner } = newest.facts;
    const group = entryOf(this.groups, JSON.stringify([failure.cause, owner]), () => ({
      owner,
      count: 0,
      tests: [],
    }));
    join(group, { count: 1, tests: [{ failure, streak, lastPassId, firstFailureId }] });
  }

  /** Oldest first. They keep their places under the cap, so that no alert ends because another began. */
  report(ledger: Ledger, limit: number): BrokenTests[] {
    const all = [...this.groups.values()].sort((a, b) => byAge(a.tests[0] as Broken, b.tests[0] as Broken));
    const overflows = new Map<string | undefined | null, Group>();
    for (const group of all.slice(limit)) {
      const { owner } = group;
      const hasRoom = overflows.has(owner) || overflows.size < limit;
      const create = (): Group => ({
        owner: hasRoom ? owner : undefined,
        overflow: hasRoom ? 'causes' : 'owners',
        count: 0,
        tests: [],
      });
      join(entryOf(overflows, hasRoom ? owner : null, create), group);
    }
    return [...all.slice(0, limit), ...overflows.values()].map(({ tests, ...group }) => {
      const oldest = tests[0] as Broken;
      const examples = tests.map(({ failure }) => ledger.tests.byId(failure.recordId));
      return {
        ...group,
        ...originOf(ledger, oldest),
        cause: examples[0]?.figures.cause,
        streak: oldest.streak,
        examples,
      };
    });
  }
}
