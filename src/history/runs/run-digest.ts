import type { BareTest, Ledger, RunRecord } from '../../ledger/index.js';
import { entryOf, type FormatName, giveWay, isFailure } from '../../model/index.js';
import { CaseScorer } from '../figures/case-scores.js';
import { Mean, Top } from '../figures/statistics.js';
import type { CaseFacts, CaseFactsCache } from './case-facts.js';
import { ConfigurationFigures, type ScoredConfiguration } from './configuration-figures.js';
import { ExecutionTable, TESTS_PER_TABLE } from './execution-table.js';

/** The length of every list of the newest or the worst. */
export const LIST_LENGTH = 20;
/** All their tests count towards a score. Taking only those with scores would leave out the ones that failed first. */
const EVALUATION_FORMATS: readonly FormatName[] = ['testrun', 'promptfoo', 'inspect'];

/** All that trends need of one run's tests. */
export interface RunDigest {
  /** Without clips, which have no history of their own. */
  tables: ExecutionTable[];
  rows: number;
  /** Of the tests that were not skipped, in ascending order. */
  durations: Float64Array;
  meanDurationMs: Mean;
  /** The ledger ids of its newest failures, newest first. */
  failures: number[];
  /** The cases promoted into the regression suite that failed. */
  failedPromoted: Set<number>;
  /** The platforms, viewports, models and configurations that it covers. */
  variants: Set<string>;
  /** How many tests each cause took down. */
  causes: Map<string, number>;
  cacheSources: Map<string, number>;
  configurations: Map<string, ScoredConfiguration>;
}

type Scoring = Map<string, { figures: ConfigurationFigures; scorer: CaseScorer }>;

function addToConfiguration(scoring: Scoring, test: BareTest, facts: CaseFacts, isEvaluation: boolean): void {
  if (!isEvaluation && (facts.model ?? facts.configuration ?? test.figures.scores) === undefined) return;
  const [model, configuration] = [facts.model, facts.configuration].map((name) =>
    name === '' ? undefined : name,
  );
  const { figures, scorer } = entryOf(scoring, [model, configuration].join('\0'), () => ({
    figures: new ConfigurationFigures({ model, configuration }),
    scorer: new CaseScorer(),
  }));
  figures.add(test);
  scorer.add(test, facts.agentVersion);
}

export async function readDigest(ledger: Ledger, run: RunRecord, cases: CaseFactsCache): Promise<RunDigest> {
  const digest: RunDigest = {
    tables: [],
    rows: 0,
    durations: new Float64Array(),
    meanDurationMs: new Mean(),
    failures: [],
    failedPromoted: new Set(),
    variants: new Set(),
    causes: new Map(),
    cacheSources: new Map(),
    configurations: new Map(),
  };
  const durations: number[] = [];
  const failures = new Top<number>(LIST_LENGTH);
  const casesByCause = new Map<string, Set<number>>();
  const scoring: Scoring = new Map();
  const isEvaluation = EVALUATION_FORMATS.includes(run.header.format);
  for (const page of ledger.tests.pagesOf(run.id, TESTS_PER_TABLE)) {
    for (const { outcome, durationMs } of page) {
      if (outcome === 'skipped' || durationMs === undefined) continue;
      durations.push(durationMs);
      digest.meanDurationMs.add(durationMs);
    }
    const tests = page.filter(({ isClip }) => !isClip);
    const table = new ExecutionTable(tests, cases.ofAll(tests));
    for (const [row, test] of tests.entries()) {
      const facts = table.facts[row] as CaseFacts;
      const { cause, cacheSource } = test.figures;
      if (isFailure(test.outcome)) failures.add(test.id, test.endTime);
      if (facts.isPromoted && isFailure(test.outcome)) digest.failedPromoted.add(test.caseId);
      if (cause) entryOf(casesByCause, cause.id, () => new Set()).add(test.caseId);
      if (cacheSource) digest.cacheSources.set(cacheSource, (digest.cacheSources.get(cacheSource) ?? 0) + 1);
      digest.variants.add(facts.variant);
      addToConfiguration(scoring, test, facts, isEvaluation);
    }
    digest.tables.push(table);
    digest.rows += table.rows;
    await giveWay();
  }
  for (const [cause, failed] of casesByCause) digest.causes.set(cause, failed.size);
  for (const [key, { figures, scorer }] of scoring)
    digest.configurations.set(key, { figures, scores: scorer.scores(), ...scorer.shares() });
  return { ...digest, durations: new Float64Array(durations).sort(), failures: failures.items() };
}
