/** What the ledger stores. The JSON shapes here are on users' disks: fields may be added, never changed. */
import type { Group, Outcome, Run, RunHeader, SpanReference, StepCache, Test } from '../model/index.js';

/** One set of the labels that every result series has. */
export type ScopeLabels = { suite: string; format: string; ref_kind: string } & Record<string, string>;

export interface Scope {
  id: number;
  labels: ScopeLabels;
  recordedAt: number;
  /** The labels that some of its runs had when they were recorded, and that their keys hold. */
  formerLabels: ScopeLabels[];
}

export interface StepSummary {
  name: string;
  outcome: Outcome;
  /** Its index in the test's spans; see `spanIdOf`. */
  span: number;
  ran?: false;
  /** A step of the same name holds it, and so has its time and cost already. */
  isInNamesake?: true;
  durationMs?: number;
  costUsd?: number;
  cache?: Omit<StepCache, 'explanation'>;
}

/** What stays the same from one execution of a test to the next. */
export type TestDescription = Pick<
  Test,
  | 'id'
  | 'caseKey'
  | 'name'
  | 'platform'
  | 'viewport'
  | 'model'
  | 'configuration'
  | 'agent'
  | 'regression'
  | 'owner'
>;

/** What a failure has in common with others. */
export interface Cause {
  id: string;
  message: string;
}

/** How often something happened in a test, and the span where it first did; see `spanIdOf`. */
export interface Sighting {
  count: number;
  span: number;
}

/** What history needs of a test besides its outcome and times. They outlast its steps, and a plain pass has none. */
export interface TestFigures {
  reason?: string;
  explanation?: string;
  /** The span where it went wrong; see `spanIdOf`. */
  failingSpan?: number;
  cause?: Cause;
  cacheSource?: string;
  scores?: Record<string, number>;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  steps?: StepSummary[];
  /** Steps that were put to a judge, and those for which it had no answer. */
  judgeAsked?: number;
  judgeSilent?: Sighting;
  /** By event, for a test that passed. */
  siteErrors?: Record<string, Sighting>;
}

export interface CacheCounts {
  /** Steps that say what the cache did, assertions included. */
  steps: number;
  eligible: number;
  /** Eligible steps that were replayed or fell back: the vendor's hits. */
  used: number;
  /** Eligible steps that ran. */
  reached: number;
  replayed: number;
  fallback: number;
  /** Reached steps that were not replayed, by cache status. */
  unused: Record<string, number>;
}

export type UntrustedClips = Record<'passed' | 'near' | 'failed', number>;

export interface RunSummary {
  tests: Record<Outcome, number>;
  flaky: number;
  /** Those among `tests` that are graded clips of a scenario that cannot be trusted. */
  untrusted?: UntrustedClips;
  /** Why the run is taken to have ended early, where it is. */
  cutShort?: string;
  /** Absent where no report gives any time. */
  durationMs?: number;
  cache?: CacheCounts;
  judge?: { asked: number; unanswered: number };
  /** By event, in the tests that passed. Absent, rather than empty, for a run from before they were counted. */
  siteErrors?: Record<string, { tests: number; errors: number }>;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** A trace that takes a run's further tests once the one before is full. */
export interface Continuation {
  traceId: string;
  startTime: number;
  endTime: number;
  rootQueued: boolean;
}

export interface RunTrace extends SpanReference {
  parentSpanId?: string;
  /** In the trace that is being filled. */
  spanCount: number;
  continuations: Continuation[];
}

export interface RunRecord {
  id: number;
  key: string;
  suiteId: number;
  /** Whose history it is part of. That changes with the labels of its folder. */
  scopeId: number;
  batch: string | null;
  branch: string | null;
  commit: string | null;
  startTime: number;
  endTime: number;
  /** Null, like `closedAt` and `summary`, while the run is open. */
  outcome: Outcome | null;
  closedAt: number | null;
  /** When its files last changed. */
  activeAt: number;
  /** When its newest result passes the timeout. */
  closesAfter: number;
  /** Some result of it has failed, so no later one can make it worse. */
  hasFailed: boolean;
  header: RunHeader;
  trace: RunTrace;
  summary: RunSummary | null;
}

/** One report of a run: the whole of it, a shard, or a file of a batch. */
export interface PartRecord {
  id: number;
  key: string;
  runId: number;
  path: string | null;
  shard: string | null;
  completion: Run['completion'];
  outcome: Outcome | null;
  startTime: number;
  endTime: number;
  /** The report states its bounds; they follow from its tests; only its length is known; or nothing is. */
  timing: 'stated' | 'derived' | 'estimated' | 'none';
}

/** What a run's parts add up to. */
export interface PartsOverview {
  startTime: number;
  endTime: number;
  /** How many of the parts have any times, are partial, and are not complete. */
  timed: number;
  partial: number;
  unfinished: number;
  shards: number;
}

/** What the results have in common that one reading of a report put into one trace. */
export interface Arrival {
  runId: number;
  partId: number;
  scopeId: number;
  /** The suite's name at the time, which their keys hold. */
  suite: string;
  /** The watched folder that artifact paths are relative to. */
  root: string | null;
  /** Empty for a push, which was written when it was recorded. */
  path: string | null;
  writtenAt: number;
  recordedAt: number;
  traceId: string;
  rootSpanId: string;
  /** Each test has a trace of its own, which links to the span above. */
  isTracePerTest: boolean;
}

export interface ResultRecord extends SpanReference {
  id: number;
  key: string;
  runId: number;
  partId: number;
  caseId: number;
  startTime: number;
  endTime: number;
  root: string | null;
  recordedAt: number;
}

export interface TestRecord extends ResultRecord {
  outcome: Outcome;
  /** It passed only after a retry. */
  flaky: boolean;
  isClip: boolean;
  durationMs: number | undefined;
  /** Counters and spans keep an earlier version. */
  isRevision: boolean;
  hasLostDetail: boolean;
  description: TestDescription;
  figures: TestFigures;
}

export interface StoredGroup extends ResultRecord {
  group: Group;
}

/** The document of a run's root span, or of a continuation's. */
export interface RunDocument extends RunHeader {
  startTime: number;
  durationMs: number;
  summary?: RunSummary;
}

/** What was known of a failure when it was recorded. Its span carries this, whatever is learned later. */
export interface FailureContext {
  state: string;
  firstCommit?: string;
  lastPass?: SpanReference & { commit?: string };
  commitsUrl?: string;
  firstDifference?: { step: string; kind: string };
}

/** Where a document's spans go in a trace. */
export interface Envelope {
  kind: 'run' | 'continuation' | 'group' | 'test';
  /** What span ids derive from. */
  key: string;
  traceId: string;
  parentSpanId?: string;
  links?: (SpanReference & { relation: 'run' | 'continuation' })[];
  labels: ScopeLabels;
  cause?: Cause;
  failure?: FailureContext;
}

/** Trace id, span id, value and epoch milliseconds. */
export type Exemplar = [string, string, number, number];

export interface SeriesRecord {
  id: number;
  scopeId: number;
  metric: string;
  labels: Record<string, string>;
  /** A counter's value; or a histogram's sum, then each bucket's own count. */
  totals: number[];
  /** By index in `totals`. */
  exemplars?: Record<number, Exemplar>;
  /** When its newest result ran, and when that was recorded. */
  happenedAt: number;
  recordedAt: number;
  /** When it left the page, to free the place of an idle label value. */
  retiredAt: number | null;
  /** When it first came to the page; 0 where that is not known. */
  startedAt: number;
}

/** A series id, then pairs of an index in its totals and the amount added there. */
export type SeriesChange = number[];

export interface IncrementRecord {
  happenedAt: number;
  recordedAt: number;
  changes: SeriesChange[];
}
