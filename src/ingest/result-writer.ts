import { type CaseReader, failureContextOf } from '../history/index.js';
import {
  type Arrival,
  canonical,
  type EncodedTest,
  KIND,
  type KnownResult,
  type Ledger,
  ledgerKeyOf,
  packResult,
  type RunRecord,
  type Scope,
  type StoredArrival,
  type Suite,
} from '../ledger/index.js';
import { countRevision, type LabelLimits, type Prices, Tally } from '../metrics/index.js';
import {
  endOf,
  type Group,
  isFailure,
  spanIdOf,
  type SpanReference,
  type Test,
  type Work,
} from '../model/index.js';
import type { KnownMatch, Match } from './matching.js';
import { type PackedTest, packTest } from './packed-submission.js';
import { placeSpans, type TraceLayout } from './run-trace.js';
import type { Submission } from './submission.js';

export interface WriterOptions extends LabelLimits {
  prices: Prices;
  layout: TraceLayout;
  /** How many of a test's runs decide its state. Unset where the ledger holds no history to speak of. */
  testWindow?: number;
}

export interface TestContext {
  partId: number;
  /** Its group's span. */
  group?: SpanReference;
  isAbandoned?: boolean;
}

export interface WriterContext {
  ledger: Ledger;
  options: WriterOptions;
  /** Reads the histories of failed tests. */
  cases: CaseReader;
}

/** Writes results into one run: each one's record, its increments and its spans. */
export class ResultWriter {
  readonly tally = new Tally();
  readonly suite: Suite;
  readonly scope: Scope;
  private readonly ledger: Ledger;
  private readonly options: WriterOptions;
  private readonly cases: CaseReader;
  private arrival: StoredArrival | undefined;
  private unqueued: { stored: { id: number; bytes: number }; test: PackedTest; encoded?: EncodedTest }[] = [];
  private readonly takesEncodedSpans: boolean;
  private newestEnd: number | undefined;

  /** `submission` is the report that the results come from, if any. */
  constructor(
    { ledger, options, cases }: WriterContext,
    readonly run: RunRecord,
    private readonly now: number,
    private readonly submission?: Submission & { encodedLabels?: string },
  ) {
    this.ledger = ledger;
    this.options = options;
    this.cases = cases;
    this.suite = ledger.suites.byId(run.suiteId);
    this.scope = ledger.totals.scope(run.scopeId);
    this.takesEncodedSpans =
      !options.layout.tracePerTest &&
      this.suite.name === this.scope.labels.suite &&
      submission?.encodedLabels === canonical(this.scope.labels);
  }

  /** For a test that was pending, and has become a result. */
  pack(test: Test): PackedTest {
    const { testDurationLimitMs } = this.submission ?? {};
    return packTest(test, {
      format: this.run.header.format,
      prices: this.options.prices,
      testDurationLimitMs,
    });
  }

  addTest(test: PackedTest, { partId, group, isAbandoned }: TestContext): void {
    const { ledger, run, suite } = this;
    const { layout } = this.options;
    const { spanCount, firstStart, endTime } = test;
    const root = layout.tracePerTest ? run.trace : placeSpans(run, layout, spanCount, firstStart, endTime);
    const traceId = layout.tracePerTest ? ledgerKeyOf(suite.name, test.key) : root.traceId;
    const parentSpanId = group?.traceId === traceId ? group.spanId : undefined;
    const stored = ledger.results.add(
      suite.id,
      this.arrivalIn(root, partId, layout.tracePerTest, isAbandoned),
      {
        result: test,
        isAbandoned,
        parentSpanId,
      },
    );
    const bytes = this.takesEncodedSpans ? test.encodedSpans : undefined;
    const encoded = bytes && { bytes, suite: suite.name, traceId, parentSpanId: parentSpanId ?? root.spanId };
    this.unqueued.push({ stored, test, encoded });
    this.tally.addTest(test.increments, test.incrementsFrom, test.incrementsTo, stored.key, traceId);
    run.hasFailed ||= test.outcome === 'failed';
    this.newestEnd = Math.max(this.newestEnd ?? 0, endTime);
  }

  /** Call it once a report's tests are all added: a failure is judged with its other trials, and the rest of its run. */
  *queueTestSpans(): Work {
    const { ledger, cases, now, run } = this;
    const { testWindow } = this.options;
    cases.forget(run.id);
    for (const { stored, test, encoded } of this.unqueued) {
      const isExplained = testWindow !== undefined && isFailure(test.outcome) && test.kind !== KIND.clip;
      const failure = isExplained ? failureContextOf(cases, stored.id, test.hasSteps, testWindow) : undefined;
      ledger.outbox.appendResult(stored, test.spanCount, now, failure && { runId: run.id, failure }, encoded);
      yield;
    }
    this.unqueued = [];
  }

  addGroup({ result: group, fingerprint }: Match<Group>, partId: number): SpanReference {
    const { ledger, run, suite } = this;
    const endTime = endOf(group);
    const root = placeSpans(run, this.options.layout, 1, group.startTime ?? run.startTime, endTime);
    const result = packResult(group, { fingerprint, endTime });
    const stored = ledger.results.add(suite.id, this.arrivalIn(root, partId, false), { result });
    ledger.outbox.appendResult(stored, 1, this.now);
    return { traceId: root.traceId, spanId: spanIdOf(stored.key) };
  }

  revise({ result: given, fingerprint, stored }: KnownMatch<PackedTest | Group>): void {
    const result = 'id' in given ? given : packResult(given, { fingerprint, endTime: endOf(given) });
    const { results } = this.ledger;
    const entry = { result, key: stored.key };
    const { id } = results.add(this.suite.id, this.arrivalOfRevision(stored), entry, stored.id);
    results.addAlias(ledgerKeyOf(this.suite.name, result.key), id);
    countRevision(this.tally);
  }

  /** Moves the totals by all that was written. Call it last. Returns the labels that had a value folded. */
  commit(): string[] {
    const happenedAt =
      this.run.closedAt === this.now
        ? Math.max(this.run.endTime, this.newestEnd ?? 0)
        : (this.newestEnd ?? this.run.endTime);
    return this.tally.commit(this.ledger.totals, this.scope, this.options, happenedAt, this.now);
  }

  private arrivalOfRevision({ id }: KnownResult): StoredArrival {
    const { traceId, rootSpanId: spanId, partId, isTracePerTest } = this.ledger.results.arrivalOf(id);
    return this.arrivalIn({ traceId, spanId }, partId, isTracePerTest);
  }

  private arrivalIn(
    { traceId, spanId }: SpanReference,
    partId: number,
    isTracePerTest: boolean,
    isAbandoned = false,
  ): StoredArrival {
    const origin = isAbandoned ? undefined : this.submission?.origin;
    const isPushed = !isAbandoned && this.submission !== undefined && !origin;
    // No path would mean that of its part, whose file could then take a pushed correction back.
    const path = isPushed ? '' : (origin?.path ?? null);
    const { arrival: last } = this;
    const isSame =
      last?.traceId === traceId && last.partId === partId && last.isTracePerTest === isTracePerTest;
    if (isSame && last.path === path) return last;
    const arrival: Arrival = {
      partId,
      traceId,
      isTracePerTest,
      runId: this.run.id,
      scopeId: this.scope.id,
      suite: this.suite.name,
      root: origin?.root ?? null,
      path,
      writtenAt: isPushed ? this.now : (origin?.writtenAt ?? 0),
      recordedAt: this.now,
      rootSpanId: spanId,
    };
    return (this.arrival = this.ledger.results.addArrival(arrival));
  }
}
