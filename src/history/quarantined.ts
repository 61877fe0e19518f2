/** Takes quarantined tests out of the figures that alert. Counters and windows keep them. */
import { hash } from 'node:crypto';
import type { RunRecord, RunSummary, Scope, TestRecord } from '../ledger/index.js';
import { entryOf, matchesTest, type Quarantine, quarantinesIn } from '../model/index.js';
import { countStoredSteps, emptyCacheCounts } from './figures/cache-counts.js';
import { sumSymptoms } from './figures/symptoms.js';
import type { CaseFacts } from './runs/case-facts.js';
import type { History } from './runs/windows.js';

/** The tests of a suite that are quarantined at one time. */
export class Quarantined {
  /** Changes with the patterns, and is empty if there are none. */
  readonly key: string;
  private readonly patterns: string[];
  private readonly known = new Map<CaseFacts, boolean>();

  constructor(entries: readonly Quarantine[], { labels }: Scope, time: number) {
    this.patterns = quarantinesIn(entries, labels.suite, time).map(({ pattern }) => pattern);
    this.key = this.patterns.length > 0 ? hash('sha256', JSON.stringify(this.patterns.toSorted())) : '';
  }

  readonly has = (facts: CaseFacts): boolean =>
    this.key !== '' &&
    entryOf(this.known, facts, () =>
      this.patterns.some((pattern) => matchesTest(pattern, { id: facts.testId, name: facts.name })),
    );
}

function summaryWithout(summary: RunSummary, tests: readonly TestRecord[]): RunSummary {
  const rest = structuredClone(summary);
  const cache = emptyCacheCounts();
  for (const { outcome, figures } of tests) {
    rest.tests[outcome]--;
    countStoredSteps(cache, figures);
  }
  for (const term of ['steps', 'reached', 'replayed', 'fallback'] as const)
    if (rest.cache) rest.cache[term] -= cache[term];
  const { judge, siteErrors = {} } = sumSymptoms(tests.map(({ figures }) => figures));
  if (judge && rest.judge) {
    const asked = rest.judge.asked - judge.asked;
    rest.judge = asked > 0 ? { asked, unanswered: rest.judge.unanswered - judge.unanswered } : undefined;
  }
  for (const [event, own] of Object.entries(siteErrors)) {
    const all = rest.siteErrors?.[event];
    if (all) Object.assign(all, { tests: all.tests - own.tests, errors: all.errors - own.errors });
  }
  return rest;
}

/** A scope's runs as if the quarantined tests had not been in them. */
export class Unquarantined {
  readonly leftOutCases: number[];
  private readonly records = new Map<number, RunRecord>();

  constructor(
    private readonly history: History,
    quarantined: Quarantined,
  ) {
    const { runs, windows, sizes, rotation } = history;
    const newest = quarantined.key
      ? new Set([...runs.slice(0, sizes.recent * rotation), ...windows.recent])
      : [];
    const cases = new Set<number>();
    for (const { caseIds, facts } of [...newest].flatMap(({ digest }) => digest.tables)) {
      caseIds.forEach((caseId, row) => {
        if (quarantined.has(facts[row] as CaseFacts)) cases.add(caseId);
      });
    }
    this.leftOutCases = [...cases];
  }

  /** Its outcomes, its judge, its site errors, and the terms of its replay and error ratios. */
  readonly run = (record: RunRecord): RunRecord => {
    const { id, summary } = record;
    if (this.leftOutCases.length === 0 || !summary) return record;
    return entryOf(this.records, id, () => ({
      ...record,
      summary: summaryWithout(summary, this.history.ledger.tests.ofCases(id, this.leftOutCases)),
    }));
  };
}
