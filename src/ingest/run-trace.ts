import type { Continuation, Envelope, Ledger, RunDocument, RunRecord, RunTrace } from '../ledger/index.js';
import { keyOf, parseTraceparent, spanIdOf, type SpanReference } from '../model/index.js';

export interface TraceLayout {
  /** Past this many spans, further tests go into a continuation trace. */
  spansPerTrace: number;
  tracePerTest: boolean;
}

/** The trace is the parent's, or else the one that is named, or else the run's own. */
export function startTrace(runKey: string, traceparent: string | undefined, traceId = runKey): RunTrace {
  const parent = parseTraceparent(traceparent);
  return {
    traceId: parent?.traceId ?? traceId,
    spanId: spanIdOf(runKey),
    parentSpanId: parent?.spanId,
    spanCount: 1,
    continuations: [],
  };
}

function linkToRun({ traceId, spanId }: RunTrace): Envelope['links'] {
  return [{ traceId, spanId, relation: 'run' }];
}

/** Finds room for spans that must stay together, and takes it. Returns the root of that trace. */
export function placeSpans(
  run: RunRecord,
  layout: TraceLayout,
  count: number,
  startTime: number,
  endTime: number,
): SpanReference {
  const { trace } = run;
  let current = trace.continuations.at(-1);
  if (trace.spanCount > 1 && trace.spanCount + count > layout.spansPerTrace) {
    current = {
      traceId: keyOf(run.key, trace.continuations.length + 1),
      startTime,
      endTime,
      rootQueued: false,
    };
    trace.continuations.push(current);
    trace.spanCount = 1;
  }
  trace.spanCount += count;
  if (!current) return { traceId: trace.traceId, spanId: trace.spanId };
  current.startTime = Math.min(current.startTime, startTime);
  current.endTime = Math.max(current.endTime, endTime);
  return { traceId: current.traceId, spanId: spanIdOf(current.traceId) };
}

function queueRoot(
  ledger: Ledger,
  run: RunRecord,
  envelope: Omit<Envelope, 'labels'>,
  document: RunDocument,
  now: number,
): void {
  const body = JSON.stringify(document);
  const { labels } = ledger.totals.scope(run.scopeId);
  ledger.outbox.appendRoot(run.id, { ...envelope, labels }, body, now);
}

/** Queues the root span of each continuation that will take no more tests, or of all once the run has closed. */
export function queueContinuationRoots(ledger: Ledger, run: RunRecord, now: number): void {
  const { continuations } = run.trace;
  const finished: Continuation[] = run.closedAt === null ? continuations.slice(0, -1) : continuations;
  for (const continuation of finished.filter(({ rootQueued }) => !rootQueued)) {
    const { traceId, startTime, endTime } = continuation;
    const { format, key, id, name, runId, ci, completion } = run.header;
    const document = {
      format,
      key,
      id,
      name,
      runId,
      ci,
      completion,
      startTime,
      durationMs: endTime - startTime,
    };
    queueRoot(
      ledger,
      run,
      { kind: 'continuation', key: traceId, traceId, links: linkToRun(run.trace) },
      document,
      now,
    );
    continuation.rootQueued = true;
  }
}

export function queueRunRoot(ledger: Ledger, run: RunRecord, now: number): void {
  const { traceId, parentSpanId, continuations } = run.trace;
  const links = continuations.map((continuation) => ({
    traceId: continuation.traceId,
    spanId: spanIdOf(continuation.traceId),
    relation: 'continuation' as const,
  }));
  const document = {
    ...run.header,
    startTime: run.startTime,
    durationMs: run.endTime - run.startTime,
    outcome: run.outcome ?? undefined,
    summary: run.summary ?? undefined,
  };
  queueRoot(ledger, run, { kind: 'run', key: run.key, traceId, parentSpanId, links }, document, now);
}
