import { CaseReader, failureContextOf, summariseTest } from '../history/index.js';
import {
  type Arrival,
  type KnownResult,
  type Ledger,
  ledgerKeyOf,
  type RunRecord,
  type Scope,
  type StoredArrival,
  type Suite,
} from '../ledger/index.js';
import {
  priceTest,
  countRevision,
  countTest,
  type LabelLimits,
  type Prices,
  Tally,
} from '../metrics/index.js';
import {
  endOf,
  flattenTest,
  type Group,
  isFailure,
  spanIdOf,
  type SpanReference,
  type Test,
  type TreeNode,
} from '../model/index.js';
import type { KnownMatch, Match } from './matching.js';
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

/** Writes results into one run: each one's record, its increments and its spans. */
export class ResultWriter {
  readonly tally = new Tally();
  readonly suite: Suite;
  readonly scope: Scope;
  private arrival: StoredArrival | undefined;
  private unqueued: { stored: { id: number; bytes: number }; spans: number; test: Test }[] = [];
  private newestEnd: number | undefined;

  /** `submission` is the report that the results come from, if any. */
  constructor(
    private readonly ledger: Ledger,
    readonly run: RunRecord,
    private readonly options: WriterOptions,
    private readonly now: number,
    private readonly submission?: Submission,
  ) {
    this.suite = ledger.suites.byId(run.suiteId);
    this.scope = ledger.totals.scope(run.scopeId);
  }

  addTest({ result: test, fingerprint }: Match<Test>, { partId, group, isAbandoned }: TestContext): void {
    const { ledger, run, suite } = this;
    const { layout } = this.options;
    const key = ledgerKeyOf(suite.name, test.key);
    const nodes = this.prepare(test);
    const { startTime, endTime } = nodes[0] as TreeNode;
    const root = layout.tracePerTest ? run.trace : placeSpans(run, layout, nodes.length, startTime, endTime);
    const traceId = layout.tracePerTest ? key : root.traceId;
    const stored = ledger.results.add(
      suite.id,
      this.arrivalIn(root, partId, layout.tracePerTest, isAbandoned),
      {
        ...{ result: test, key, fingerprint, endTime, isAbandoned },
        parentSpanId: group?.traceId === traceId ? group.spanId : undefined,
        figures: summariseTest(test, nodes, run.header.format),
      },
    );
    this.unqueued.push({ stored, spans: nodes.length, test });
    countTest(this.tally, {
      test,
      nodes,
      key,
      traceId,
      durationLimitMs: this.submission?.testDurationLimitMs,
    });
    run.hasFailed ||= test.outcome === 'failed';
    this.newestEnd = Math.max(this.newestEnd ?? 0, endTime);
  }

  /** Call it once a report's tests are all added: a failure is judged with its other trials, and the rest of its run. */
  queueTestSpans(): void {
    const { ledger, now, run } = this;
    const { testWindow } = this.options;
    const reader = new CaseReader(ledger);
    for (const { stored, spans, test } of this.unqueued) {
      const isExplained = testWindow !== undefined && isFailure(test.outcome) && !test.clip;
      const failure = isExplained ? failureContextOf(reader, stored.id, test, testWindow) : undefined;
      ledger.outbox.appendResult(stored, spans, now, failure && { runId: run.id, failure });
    }
    this.unqueued = [];
  }

  addGroup({ result: group, fingerprint }: Match<Group>, partId: number): SpanReference {
    const { ledger, run, suite } = this;
    const key = ledgerKeyOf(suite.name, group.key);
    const endTime = endOf(group);
    const root = placeSpans(run, this.options.layout, 1, group.startTime ?? run.startTime, endTime);
    const entry = { result: group, key, fingerprint, endTime };
    ledger.outbox.appendResult(
      ledger.results.add(suite.id, this.arrivalIn(root, partId, false), entry),
      1,
      this.now,
    );
    return { traceId: root.traceId, spanId: spanIdOf(key) };
  }

  revise({ result, fingerprint, stored }: KnownMatch<Test | Group>): void {
    const nodes = 'id' in result ? this.prepare(result) : undefined;
    const figures = nodes && summariseTest(result as Test, nodes, this.run.header.format);
    const entry = {
      result,
      key: stored.key,
      fingerprint,
      figures,
      endTime: nodes?.[0]?.endTime ?? endOf(result),
    };
    this.ledger.results.add(this.suite.id, this.arrivalOfRevision(stored), entry, stored.id);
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
    const { arrival: last } = this;
    const isSame =
      last?.traceId === traceId && last.partId === partId && last.isTracePerTest === isTracePerTest;
    if (isSame && last.path === (origin?.path ?? null)) return last;
    const arrival: Arrival = {
      ...{ partId, traceId, isTracePerTest },
      runId: this.run.id,
      scopeId: this.scope.id,
      suite: this.suite.name,
      root: origin?.root ?? null,
      path: origin?.path ?? null,
      writtenAt: origin?.writtenAt ?? 0,
      recordedAt: this.now,
      rootSpanId: spanId,
    };
    return (this.arrival = this.ledger.results.addArrival(arrival));
  }

  private prepare(test: Test): TreeNode[] {
    priceTest(test, this.options.prices);
    return flattenTest(test);
  }
}
