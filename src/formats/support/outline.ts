import { type Attempt, isFailure, type ResultNode, type Run, type Test } from '../../model/index.js';
import { asDuration } from './json.js';
import { pathSegments, TITLE_SEPARATOR } from './names.js';

export interface Period {
  start: number;
  end: number;
}

export interface TestOutline {
  title: string;
  isSkipped: boolean;
  /** Each attempt's and their sum: reporters differ in which one they give. The test's own comes first. */
  durations: number[];
}

export interface TraceOutline {
  title: string;
  /** The test's folder and the file's name, which stay the same when results are moved. */
  tail: string;
  period: Period | undefined;
}

/** As much of a run as it takes to tell whether another file repeats it. */
export interface Outline {
  period: Period | undefined;
  mtimeMs: number;
  /** The run went wrong, or one of its tests has failed or errored in the end. */
  hasFailed: boolean;
  /** Nothing went wrong in it, not even in an attempt that was retried. */
  isFaultless: boolean;
  tests: TestOutline[];
  traces: TraceOutline[];
}

/** Reporters of one run start their clocks a moment apart, and some round to seconds. */
const CLOCK_SLACK_MS = 2000;

/** The words of a test's own title, which reporters qualify and punctuate each in its own way. */
export function titleOf(name: string): string {
  const own = name.split(TITLE_SEPARATOR).at(-1) ?? '';
  return ` ${own.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()}`;
}

export function isSameTitle(a: string, b: string): boolean {
  return a.endsWith(b) || b.endsWith(a);
}

export function tailOf(path: string): string {
  return pathSegments(path).slice(-2).join('/');
}

export function isDuring(time: number | undefined, period: Period | undefined): boolean {
  if (time === undefined || !period) return false;
  return time >= period.start - CLOCK_SLACK_MS && time <= period.end + CLOCK_SLACK_MS;
}

export function attemptsOf(test: Test): Attempt[] {
  return [test, ...(test.otherAttempts ?? [])];
}

/** From the first start to the last end, where any has a start. */
export function spanOf(nodes: readonly ResultNode[]): ResultNode {
  let [start, end] = [Infinity, -Infinity];
  for (const { startTime, durationMs = 0 } of nodes) {
    if (startTime !== undefined)
      [start, end] = [Math.min(start, startTime), Math.max(end, startTime + durationMs)];
  }
  return start <= end ? { startTime: start, durationMs: asDuration(end - start) } : {};
}

export function periodOfRun(run: Run): Period | undefined {
  if (run.startTime === undefined) return undefined;
  const end = run.tests.reduce(
    (latest, test) => Math.max(latest, (test.startTime ?? 0) + (test.durationMs ?? 0)),
    run.startTime + (run.durationMs ?? 0),
  );
  return { start: run.startTime, end };
}

/** When an attempt ran or, where the report does not say, when its run did. */
export function periodOfAttempt(attempt: Attempt, run: Period | undefined): Period | undefined {
  const { startTime, durationMs = 0, timeEstimated } = attempt;
  return startTime === undefined || timeEstimated ? run : { start: startTime, end: startTime + durationMs };
}

function verdictOf({ outcome = 'passed', tests }: Run): Pick<Outline, 'hasFailed' | 'isFaultless'> {
  const final = [outcome, ...tests.map((test) => test.outcome)];
  const wasRetried = tests.some(({ flaky, otherAttempts }) => flaky || otherAttempts !== undefined);
  return {
    hasFailed: isFailure(outcome) || final.some((each) => each === 'failed' || each === 'errored'),
    isFaultless: !wasRetried && !final.some(isFailure),
  };
}

export function outlineOf(run: Run, mtimeMs: number): Outline {
  const period = periodOfRun(run);
  const outline: Outline = { period, mtimeMs, ...verdictOf(run), tests: [], traces: [] };
  for (const test of run.tests) {
    const title = titleOf(test.name);
    const durations = attemptsOf(test).map(({ durationMs }) => durationMs ?? 0);
    durations.push(durations.reduce((sum, duration) => sum + duration));
    outline.tests.push({ title, isSkipped: test.outcome === 'skipped', durations });
    for (const attempt of attemptsOf(test)) {
      for (const { kind, path } of attempt.artifacts ?? []) {
        if (kind !== 'trace' || path === undefined) continue;
        outline.traces.push({ title, tail: tailOf(path), period: periodOfAttempt(attempt, period) });
      }
    }
  }
  return outline;
}
