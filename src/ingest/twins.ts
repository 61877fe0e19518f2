/**
 * Two writers give one execution different keys. A format passes over a poorer file that lies near its own; this
 * covers the rest: a copy that was recorded first, by any release, and one that lies elsewhere.
 */
import {
  type Evidence,
  evidenceOf,
  knowsOfFailureAlone,
  REPORT_KIND_ATTRIBUTE,
  type RunSketch,
  TwinFinder,
  WIDEST_ZONE_MS,
  WRITTEN_TOGETHER_MS,
} from '../formats/support/twins.js';
import { canonical, type Ledger, ledgerKeyOf, type RunRecord, type Suite } from '../ledger/index.js';
import { type FormatName, isFailure, keyOf, type RunHeader, type Test } from '../model/index.js';
import type { MatchedReport } from './matching.js';
import type { PackedSubmission } from './packed-submission.js';
import { customLabelsOf } from './scope-keys.js';
import type { Submission } from './submission.js';

/** No runner writes these beside another report, or their formats see to it. */
const NEVER_TWINS: readonly string[] = [
  'halos',
  'testrun',
  'testpilot',
  'promptfoo',
  'inspect',
] satisfies FormatName[];
/** These are written alike, and are told from one another by exact durations when they are read. */
const RUNNER_FORMATS: readonly string[] = [
  'junit',
  'ctrf',
  'playwright',
  'playwright-trace',
] satisfies FormatName[];

const LONGEST_RUN_MS = 24 * 3_600_000;
const MOST_CANDIDATES = 200;
const MOST_FINDERS = 8;

function mayBeTwins(a: string, b: string): boolean {
  const isRicher = (format: string): boolean => !RUNNER_FORMATS.includes(format);
  return !NEVER_TWINS.includes(a) && !NEVER_TWINS.includes(b) && (isRicher(a) || isRicher(b));
}

function kindOf({ format, attributes }: RunHeader): string {
  return `${format} ${String(attributes?.[REPORT_KIND_ATTRIBUTE] ?? '')}`;
}

function sketchOfReport({ run, bounds, origin, changedAt }: PackedSubmission): RunSketch {
  const { startTime: start, endTime: end } = bounds;
  const writtenAt = [origin?.writtenAt ?? changedAt, changedAt];
  return { format: run.format, period: { start, end }, isTimed: !run.timeEstimated, writtenAt };
}

function sketchOfRecord({ header, startTime: start, endTime: end, activeAt }: RunRecord): RunSketch {
  const isTimed = !header.timeEstimated;
  return {
    format: header.format,
    period: { start, end },
    isTimed,
    writtenAt: isTimed ? [activeAt] : [activeAt, end],
  };
}

export class Twins {
  /** Each of thousands of files may be compared with one run. */
  private readonly finders = new Map<number, TwinFinder>();

  constructor(private readonly ledger: Ledger) {}

  /** Call it when a run's tests change. */
  forget(run: RunRecord): void {
    this.finders.delete(run.id);
  }

  /** The report without the tests that were recorded from another format, and a run that holds some. */
  leaveOut(
    report: MatchedReport,
    suite: Suite,
    submission: PackedSubmission,
  ): { report: MatchedReport; twin?: RunRecord } {
    const sketch = sketchOfReport(submission);
    const hasUnknown = report.tests.fresh.length + report.pending.length > 0;
    const candidates = hasUnknown ? this.candidates(suite, submission, sketch) : [];
    if (candidates.length === 0) return { report };
    const unknown = new Set<Test>([...report.tests.fresh.map(({ result }) => result), ...report.pending]);
    const all = [...unknown, ...report.tests.known.map(({ result }) => result)];
    const twins = new Set<Test>();
    let holder: RunRecord | undefined;
    for (const run of candidates) {
      const evidence = evidenceOf(sketch, sketchOfRecord(run));
      const found = evidence ? this.finderOf(run).twinsAmong(all) : [];
      if (!evidence || found.length === 0 || !this.claim(run, submission, evidence)) continue;
      holder ??= run;
      for (const test of found) if (unknown.has(test)) twins.add(test);
    }
    if (!holder) return { report };
    // Some writers leave out what was skipped. A report that is still growing has its last passes yet to come.
    const others = [...unknown].filter((test) => !twins.has(test));
    const parts = this.ledger.parts.ofRun(holder.id);
    const isGrowing =
      holder.closedAt === null &&
      others.length <= twins.size &&
      parts.some(({ completion }) => completion !== 'complete');
    const isNews = ({ outcome }: Test): boolean =>
      isFailure(outcome) || (outcome !== 'skipped' && !isGrowing);
    const kept = new Set(others.some(isNews) ? others : []);
    const fresh = report.tests.fresh.filter(({ result }) => kept.has(result));
    // Only the runner may know that something failed outside its tests. That is then a run with none.
    const hidesFailure =
      RUNNER_FORMATS.includes(submission.run.format) &&
      knowsOfFailureAlone(submission.run) &&
      !holder.hasFailed &&
      parts.every((part) => part.outcome === null);
    const removed = report.tests.removed + (hidesFailure ? 0 : unknown.size - kept.size);
    const groups = new Set([...kept].map(({ group }) => group));
    const emptied = report.groups.fresh.map(({ result }) => result).filter(({ name }) => !groups.has(name));
    // The keys outlast the other run, which may be removed while this file stays.
    for (const { key } of [...twins, ...emptied])
      this.ledger.results.markRemoved(ledgerKeyOf(suite.name, key), 'expired');
    return {
      twin: holder,
      report: {
        tests: { ...report.tests, fresh, removed },
        groups: {
          ...report.groups,
          fresh: report.groups.fresh.filter(({ result }) => groups.has(result.name)),
        },
        pending: report.pending.filter((test) => kept.has(test)),
      },
    };
  }

  /** The runs of other formats, in the same suite and with the same labels, that ran or arrived at about its time. */
  private candidates(suite: Suite, { run, labels }: Submission, sketch: RunSketch): RunRecord[] {
    const hasKinds = run.attributes?.[REPORT_KIND_ATTRIBUTE] !== undefined;
    const scopes = this.ledger.totals.scopes().filter(({ labels: own }) => {
      if (own.suite !== suite.name || (own.format === run.format && !hasKinds)) return false;
      return mayBeTwins(own.format, run.format) && canonical(customLabelsOf(own)) === canonical(labels);
    });
    const found = new Map<number, RunRecord>();
    const { start, end } = sketch.period;
    for (const { id } of scopes) {
      const look = (time: number, reach: number, condition: string, ...values: number[]): void => {
        const clause = `WHERE scope_id = ? AND start_time BETWEEN ? AND ? AND ${condition} AND NOT is_expired
          ORDER BY abs(start_time - ?) LIMIT ${MOST_CANDIDATES}`;
        const range = [time - reach, Math.max(time, end) + WIDEST_ZONE_MS];
        for (const each of this.ledger.runs.select(clause, id, ...range, ...values, time))
          found.set(each.id, each);
      };
      const near = (time: number): number[] => [time - WRITTEN_TOGETHER_MS, time + WRITTEN_TOGETHER_MS];
      const overlap = [end + WRITTEN_TOGETHER_MS, start - WRITTEN_TOGETHER_MS];
      look(
        start,
        LONGEST_RUN_MS,
        '(start_time <= ? AND end_time >= ? OR active_at BETWEEN ? AND ?)',
        ...overlap,
        ...near(end),
      );
      // A report with no times may be of a run of any age; a run with none lies where its file was written.
      for (const time of new Set(sketch.writtenAt)) {
        const condition = '(active_at BETWEEN ? AND ? OR end_time BETWEEN ? AND ?)';
        look(time, sketch.isTimed ? LONGEST_RUN_MS : time, condition, ...near(time), ...near(time));
      }
    }
    return [...found.values()].filter(({ header }) => kindOf(header) !== kindOf(run));
  }

  /** Arriving together is weak evidence, so by it a run stands for one report of a kind, and not for the next. */
  private claim(run: RunRecord, submission: Submission, evidence: Evidence): boolean {
    const { results } = this.ledger;
    const byAny = keyOf('twin', run.key, kindOf(submission.run));
    const byThis = keyOf(byAny, submission.run.key);
    if (results.removalOf(byThis)) return true;
    if (evidence !== 'time' && results.removalOf(byAny)) return false;
    for (const key of [byAny, byThis]) results.markRemoved(key, 'expired');
    return true;
  }

  private finderOf({ id }: RunRecord): TwinFinder {
    const known = this.finders.get(id);
    if (known) return known;
    const { tests, pending } = this.ledger;
    const recorded = tests
      .ofRun(id)
      .map(({ description: { name, platform }, outcome, flaky }) => ({ name, platform, outcome, flaky }));
    const finder = new TwinFinder([...recorded, ...pending.ofRun(id).map(({ test }) => test)]);
    if (this.finders.size >= MOST_FINDERS) this.finders.clear();
    this.finders.set(id, finder);
    return finder;
  }
}
