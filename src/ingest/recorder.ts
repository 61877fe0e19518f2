import { CaseReader } from '../history/index.js';
import type { KnownResult, Ledger, PartRecord, RunRecord, Suite } from '../ledger/index.js';
import { countFoldedScope, countNothing } from '../metrics/index.js';
import { entryOf, spanIdOf, type SpanReference, type Work } from '../model/index.js';
import { isRevision, type MatchedReport, matchReport } from './matching.js';
import { noteMoves } from './moves.js';
import { type PackedSubmission, packTest } from './packed-submission.js';
import { findGrownRun, hold, isPiecemeal, recordHeld } from './piecemeal.js';
import { ResultWriter, type WriterOptions } from './result-writer.js';
import { closeRun, summarise } from './run-closing.js';
import { findPart, findRun, openRun, partKeyOf, sharedIdOf, wasPlacedOtherwise } from './run-finder.js';
import { isWhole, mergeHeader, timeoutOf, updatePart } from './run-parts.js';
import { queueContinuationRoots } from './run-trace.js';
import { numberTrials } from './running-tests.js';
import { isFolded, scopeFor, type ScopeLimits } from './scopes.js';
import type { Submission } from './submission.js';
import { Twins } from './twins.js';

export type RecorderOptions = WriterOptions & ScopeLimits;

export interface Receipt {
  /** The run that holds the report's results. */
  run: RunRecord | undefined;
  added: number;
  revised: number;
  known: number;
  /** The labels of which a value was counted under `__other__`. With `suite`, that is the whole set. */
  folded: string[];
}

/** History costs far more to work out than totals, and only some edits move it. */
export type Change = 'none' | 'totals' | 'history';

export interface RecorderListener {
  changed(run: RunRecord, change: Exclude<Change, 'none'>): void;
  closed(run: RunRecord): void;
}

/** How a report stands to what is recorded. */
type Standing =
  /** It was read before, and may have grown or been corrected since. */
  | { kind: 'continues'; run: RunRecord; part: PartRecord }
  /** It is a further shard or file of a run. */
  | { kind: 'joins'; run: RunRecord }
  | { kind: 'opens' }
  /** All its results are known from other reports, or were removed. */
  | { kind: 'repeats' };

/** What one report does to one run. A merged report touches several. */
interface RunEdit {
  writer: ResultWriter;
  change: Change;
  /** How many of the run's other reports it repeats. With several it is their merge, and no more will come. */
  repeatedParts: number;
  /** It says that the run went wrong, which may be so with no new result. */
  hasBadNews: boolean;
}

const MERGED_PARTS = 2;

function raise(edit: RunEdit, change: Change): void {
  if (edit.change === 'none' || change === 'history') edit.change = change;
}

/**
 * Turns reports into runs, counting each result once. Every method needs a transaction around it. It remembers runs
 * that it has read, so make a new one after a rollback, and when the ledger's epoch changes.
 */
export class Recorder {
  private readonly twins: Twins;
  private readonly cases: CaseReader;

  constructor(
    private readonly ledger: Ledger,
    private readonly options: RecorderOptions,
    private readonly now: () => number,
    private readonly listener?: RecorderListener,
  ) {
    this.twins = new Twins(ledger);
    this.cases = new CaseReader(ledger);
  }

  *record(given: PackedSubmission): Work<Receipt> {
    const { ledger } = this;
    const now = this.now();
    const suite = ledger.suites.ensure(given.suite);
    const submission = { ...given, suite: suite.name };
    const earlier = findPart(ledger, submission);
    if (earlier === 'forgotten')
      return { run: undefined, added: 0, revised: 0, known: submission.run.tests.length, folded: [] };
    const part = earlier === 'expired' ? undefined : earlier;
    const packing = { ...submission, format: submission.run.format, prices: this.options.prices };
    const matched = yield* matchReport(submission, {
      ledger,
      suite,
      part,
      pack: (test) => packTest(test, packing),
    });
    const { report, twin } = this.twins.leaveOut(matched, suite, submission);
    const standing = this.standingOf(submission, report, earlier);

    const edits = new Map<number, RunEdit>();
    const editOf = (id: number, run?: RunRecord): RunEdit =>
      entryOf(edits, id, () => this.startEdit(run ?? ledger.runs.byId(id), now, submission));
    const run = this.runFor(standing, submission, suite, now);
    if (run) yield* this.addResults(editOf(run.id, run), standing, report, submission);
    const knownResults = [...report.tests.known, ...report.groups.known];
    const revisions = knownResults.filter((each) => isRevision(ledger, each, submission));
    for (const revision of revisions) {
      const edit = editOf(revision.stored.runId);
      edit.writer.revise(revision);
      raise(edit, 'history');
      yield;
    }
    yield* noteMoves(ledger, knownResults, submission);
    const knownTests = report.tests.known.map(({ stored }) => stored);
    if (submission.run.completion === 'complete') this.completeRepeatedParts(knownTests, part, editOf);
    const folded: string[] = [];
    for (const edit of edits.values()) folded.push(...(yield* this.finishEdit(edit, submission, now)));

    const revised = revisions.filter(({ result }) => 'id' in result).length;
    const holder = run ?? twin ?? (knownTests[0] && ledger.runs.byId(knownTests[0].runId));
    if (holder && isFolded(ledger.totals.scope(holder.scopeId))) folded.unshift('suite');
    const known = knownTests.length + report.tests.removed - revised;
    return { run: holder, added: report.tests.fresh.length, revised, known, folded: [...new Set(folded)] };
  }

  /** Closes a run whether or not it is whole. */
  *close(run: RunRecord): Work {
    const now = this.now();
    yield* this.saveEdit(this.startEdit(run, now), true, now);
  }

  /** Works out anew the closed runs that have changed. It is put off until now, since a thousand files may join one. */
  *summariseChanged(): Work {
    const { runs, outbox } = this.ledger;
    for (const run of runs.stale()) {
      const before = JSON.stringify([run.outcome, run.summary]);
      yield* summarise(this.ledger, run);
      runs.save(run, outbox.queued);
      this.cases.forget(run.id);
      runs.setStale(run.id, false);
      if (before !== JSON.stringify([run.outcome, run.summary])) this.listener?.changed(run, 'history');
    }
  }

  private standingOf(
    submission: PackedSubmission,
    { tests, groups, pending }: MatchedReport,
    earlier: PartRecord | 'expired' | undefined,
  ): Standing {
    if (typeof earlier === 'object')
      return { kind: 'continues', run: this.ledger.runs.byId(earlier.runId), part: earlier };
    const isInPieces = isPiecemeal(submission);
    const hasNews = tests.fresh.length + groups.fresh.length + (isInPieces ? pending.length : 0) > 0;
    if (!hasNews && (earlier === 'expired' || tests.removed + groups.removed > 0)) return { kind: 'repeats' };
    const known = tests.known.map(({ stored }) => stored);
    const run =
      isInPieces && sharedIdOf(submission) === undefined
        ? findGrownRun(this.ledger, submission)
        : findRun(this.ledger, submission, known);
    if (run) return { kind: 'joins', run };
    if (hasNews) return { kind: 'opens' };
    // A report with no results, as when nothing loaded, has only its own key to be known by.
    const isKnown =
      known.length + groups.known.length + (isInPieces ? (submission.run.pendingTests?.length ?? 0) : 0) >
        0 || wasPlacedOtherwise(this.ledger, submission);
    return { kind: isKnown ? 'repeats' : 'opens' };
  }

  private runFor(
    standing: Standing,
    submission: PackedSubmission,
    suite: Suite,
    now: number,
  ): RunRecord | undefined {
    if (standing.kind === 'repeats') return undefined;
    if (standing.kind !== 'opens') return standing.run;
    return openRun(this.ledger, submission, suite, scopeFor(this.ledger, submission, this.options, now), now);
  }

  private startEdit(run: RunRecord, now: number, submission?: Submission): RunEdit {
    const { ledger, options, cases } = this;
    return {
      writer: new ResultWriter({ ledger, options, cases }, run, now, submission),
      change: 'none',
      repeatedParts: 0,
      hasBadNews: false,
    };
  }

  private *addResults(
    edit: RunEdit,
    standing: Standing,
    { tests, groups, pending }: MatchedReport,
    submission: PackedSubmission,
  ): Work {
    const { writer } = edit;
    const { run } = writer;
    const hasNews = tests.fresh.length + groups.fresh.length > 0;
    if (standing.kind === 'opens') {
      countNothing(writer.tally);
      if (isFolded(writer.scope)) countFoldedScope(writer.tally);
    }
    if (standing.kind === 'opens' || hasNews) raise(edit, 'totals');
    const { outcome = 'passed', stoppedEarly } = submission.run;
    edit.hasBadNews = outcome !== 'passed' || stoppedEarly !== undefined || pending.length > 0;
    const partId = this.savePart(standing, run, submission, hasNews);
    const groupSpans = new Map<string | undefined, SpanReference>();
    for (const { result, stored } of groups.known)
      groupSpans.set(result.name, { traceId: stored.traceId, spanId: spanIdOf(stored.key) });
    for (const group of groups.fresh) {
      groupSpans.set(group.result.name, writer.addGroup(group, partId));
      if (group.result.scenario) raise(edit, 'history');
      yield;
    }
    for (const { result: test } of tests.fresh) {
      writer.addTest(test, { partId, group: groupSpans.get(test.group) });
      yield;
    }
    if (isPiecemeal(submission)) {
      for (const test of pending) {
        if (!hold(this.ledger, writer, { test, partId }, submission)) raise(edit, 'totals');
        yield;
      }
    } else if (run.closedAt === null) {
      for (const { test, trial } of numberTrials(pending, submission.run)) {
        this.ledger.pending.set(run.id, partId, test, trial);
        yield;
      }
    }
    yield* writer.queueTestSpans();
  }

  private savePart(
    standing: Standing,
    run: RunRecord,
    submission: PackedSubmission,
    hasNews: boolean,
  ): number {
    const report = submission.run;
    run.header = mergeHeader(run.header, report);
    run.activeAt = Math.max(run.activeAt, submission.changedAt);
    if (standing.kind === 'continues') {
      const { parts } = this.ledger;
      const { part } = standing;
      const isOldCopy = (): boolean => (submission.origin?.writtenAt ?? Infinity) < parts.writtenAt(part);
      parts.save(updatePart(part, submission, hasNews, isOldCopy));
      return part.id;
    }
    return this.ledger.parts.add({
      key: partKeyOf(submission),
      runId: run.id,
      path: submission.origin?.path ?? null,
      shard: report.shard?.name ?? report.batch ?? null,
      completion: report.completion,
      outcome: report.outcome ?? null,
      ...submission.bounds,
    }).id;
  }

  /** A complete report that repeats the tests of other reports shows that those were finished too. */
  private completeRepeatedParts(
    known: readonly KnownResult[],
    own: PartRecord | undefined,
    editOf: (runId: number) => RunEdit,
  ): void {
    for (const [partId, runId] of new Map(known.map((test) => [test.partId, test.runId]))) {
      if (partId === own?.id) continue;
      this.ledger.parts.complete(partId);
      editOf(runId).repeatedParts++;
    }
  }

  private *finishEdit(edit: RunEdit, submission: Submission, now: number): Work<string[]> {
    const { run } = edit.writer;
    const parts = this.ledger.parts.overviewOf(run.id);
    run.startTime = parts.startTime;
    run.endTime = parts.endTime;
    // A result from a clock that runs ahead must not hold its run open until then.
    if (run.closedAt === null)
      run.closesAfter =
        Math.min(run.endTime, now) + (submission.runTimeoutMs ?? timeoutOf(this.ledger, run, parts));
    const isMerged =
      edit.repeatedParts >= MERGED_PARTS && parts.unfinished === 0 && run.header.shard?.total === undefined;
    return yield* this.saveEdit(edit, !submission.share && (isMerged || isWhole(run, parts)), now);
  }

  private *saveEdit(edit: RunEdit, shouldClose: boolean, now: number): Work<string[]> {
    const { ledger } = this;
    const { writer } = edit;
    const { run } = writer;
    const closes = shouldClose && run.closedAt === null;
    this.twins.forget(run);
    if (closes) {
      yield* recordHeld(ledger, run, (submission) => this.startEdit(run, now, submission).writer);
      yield* closeRun(ledger, writer, now);
      raise(edit, 'history');
    } else if (
      run.closedAt !== null &&
      (edit.change !== 'none' || edit.hasBadNews || run.outcome !== 'passed')
    )
      ledger.runs.setStale(run.id, true);
    queueContinuationRoots(ledger, run, now);
    ledger.runs.save(run, ledger.outbox.queued);
    this.cases.forget(run.id);
    if (edit.change === 'none') return [];
    const folded = writer.commit();
    this.listener?.changed(run, edit.change);
    if (closes) this.listener?.closed(run);
    return folded;
  }
}
