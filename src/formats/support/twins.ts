/** Tells whether reports by two different writers are of one run, though they name and time its tests differently. */
import { entryOf, type FormatName, isFailure, type Run, type Test } from '../../model/index.js';
import { TITLE_SEPARATOR } from './names.js';
import { type Period, periodOfRun } from './outline.js';

export const FUNCTION_ATTRIBUTE = 'code.function.name';
/** On a run, where a format has several kinds of file that can repeat one another. */
export const REPORT_KIND_ATTRIBUTE = 'testrun.report.kind';

export type TestSketch = Pick<Test, 'name' | 'platform' | 'outcome' | 'flaky' | 'attributes'>;

export interface RunSketch {
  format: FormatName;
  period: Period;
  /** Otherwise its period only ends when its file was written. */
  isTimed: boolean;
  /** When its file was written and, if that is known too, when it arrived. */
  writtenAt: number[];
}

/** What suggests that two reports are of one run: their times or, where one has none, that they came together. */
export type Evidence = 'time' | 'arrival';

/** Reporters start their clocks a moment apart, and some round to seconds. */
const SLACK_MS = 1500;
/** For a file with no time of its own. */
export const WRITTEN_TOGETHER_MS = 60_000;
export const WIDEST_ZONE_MS = 14 * 3_600_000;
const ZONE_STEP_MS = 15 * 60_000;
const WRITING_MS = 10_000;

export function sketchOf(run: Run, writtenAt: number): RunSketch {
  const period = periodOfRun(run);
  const length = run.durationMs ?? run.tests.reduce((sum, test) => sum + (test.durationMs ?? 0), 0);
  return {
    format: run.format,
    period: period ?? { start: writtenAt - length, end: writtenAt },
    isTimed: period !== undefined && !run.timeEstimated,
    writtenAt: [writtenAt],
  };
}

/** JUnit's timestamps may have no zone. One that is off by a zone shows in when its file was written. */
function periodsOf({ format, period, writtenAt }: RunSketch): Period[] {
  const shifts = (format === 'junit' ? writtenAt : []).flatMap((time) => {
    const shift = Math.round((time - period.end) / ZONE_STEP_MS) * ZONE_STEP_MS;
    return Math.abs(shift) <= WIDEST_ZONE_MS && Math.abs(time - period.end - shift) <= WRITING_MS
      ? shift
      : [];
  });
  return [0, ...shifts].map((shift) => ({ start: period.start + shift, end: period.end + shift }));
}

/** By the middle of the shorter, since a run may begin the moment that the last has ended. */
function coincide(a: Period, b: Period): boolean {
  const [shorter, longer] = a.end - a.start < b.end - b.start ? [a, b] : [b, a];
  const middle = (shorter.start + shorter.end) / 2;
  return middle >= longer.start - SLACK_MS && middle <= longer.end + SLACK_MS;
}

export function evidenceOf(a: RunSketch, b: RunSketch): Evidence | undefined {
  if (periodsOf(a).some((own) => periodsOf(b).some((other) => coincide(own, other)))) return 'time';
  if (a.isTimed && b.isTimed) return undefined;
  const apart = Math.min(...a.writtenAt.flatMap((own) => b.writtenAt.map((other) => Math.abs(own - other))));
  const [untimed, other] = a.isTimed ? [b, a] : [a, b];
  const follows = !other.isTimed || other.period.end <= untimed.period.end + SLACK_MS;
  return follows && apart <= WRITTEN_TOGETHER_MS ? 'arrival' : undefined;
}

/** The ways in which another writer may have put a test's title, each as a list of words. */
function titlesOf({ name, attributes }: TestSketch): string[][] {
  const own = name.split(TITLE_SEPARATOR).at(-1) ?? '';
  const method = attributes?.[FUNCTION_ATTRIBUTE];
  // Cucumber's JUnit joins the rule, the scenario and the example with dashes.
  const whole = [own, ...own.split(' - '), ...(typeof method === 'string' ? [method] : [])];
  const bare = whole.flatMap((title) => [
    title,
    title.replace(/ ?[[(][^[(]*$/, ''),
    title.replace(/[[(].*/s, ''),
  ]);
  return [...new Set(bare)]
    .map((title) => title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [title])
    .filter((words, index) => index === 0 || /\p{L}/u.test(words.join('')));
}

function endingsOf(words: string[]): string[] {
  return words.map((_, start) => words.slice(start).join(' '));
}

/** A flaky test's copy may be any of its attempts, and writers disagree on what is skipped. */
function contradicts(passed: TestSketch, other: TestSketch): boolean {
  return passed.outcome === 'passed' && !passed.flaky && isFailure(other.outcome);
}

function mayBeSame(a: TestSketch, b: TestSketch): boolean {
  return (
    !contradicts(a, b) && !contradicts(b, a) && (a.platform ?? b.platform) === (b.platform ?? a.platform)
  );
}

/** The tests of one report, to be found by any title that ends as theirs does. */
export class TwinFinder {
  private readonly byTitle = new Map<string, TestSketch[]>();
  private readonly byEnding = new Map<string, TestSketch[]>();

  constructor(private readonly tests: readonly TestSketch[]) {
    for (const test of tests) {
      for (const words of titlesOf(test)) {
        entryOf(this.byTitle, words.join(' '), () => []).push(test);
        for (const ending of endingsOf(words)) entryOf(this.byEnding, ending, () => []).push(test);
      }
    }
  }

  /** Those of another report's tests that this one has too. None, unless they are most of the smaller report. */
  twinsAmong<Other extends TestSketch>(others: readonly Other[]): Other[] {
    const twins = others.filter((other) => this.has(other));
    const fewer = Math.min(others.length, this.tests.length);
    if (twins.length * 2 < fewer) return [];
    // With as many tests on each side, and as many failures, the rest only go by other titles.
    const failures = (tests: readonly TestSketch[]): number =>
      tests.filter((test) => isFailure(test.outcome)).length;
    return others.length === this.tests.length && failures(others) === failures(this.tests)
      ? [...others]
      : twins;
  }

  private has(other: TestSketch): boolean {
    const holds = (tests: TestSketch[] | undefined): boolean =>
      tests?.some((test) => mayBeSame(test, other)) ?? false;
    return titlesOf(other).some(
      (words) =>
        holds(this.byEnding.get(words.join(' '))) ||
        endingsOf(words).some((ending) => holds(this.byTitle.get(ending))),
    );
  }
}

/** Something failed outside its tests, or it was cut short where they all passed. Another report may not show that. */
export function knowsOfFailureAlone({
  outcome = 'passed',
  tests,
}: Pick<Run, 'outcome'> & { tests: readonly TestSketch[] }): boolean {
  return outcome === 'failed' || (isFailure(outcome) && !tests.some((test) => isFailure(test.outcome)));
}

/** Whether a run adds nothing to a richer report. `finder` is asked for only if their times allow that. */
export function isTwinOf(
  run: Run,
  writtenAt: number,
  original: RunSketch,
  finder: () => TwinFinder,
): boolean {
  if (knowsOfFailureAlone(run) || !evidenceOf(sketchOf(run, writtenAt), original)) return false;
  const twins = new Set(finder().twinsAmong(run.tests));
  return twins.size > 0 && run.tests.every((test) => twins.has(test) || test.outcome === 'skipped');
}
