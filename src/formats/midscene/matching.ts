// Which attempt in a test runner's report is the one during which an agent worked.
import { basename } from 'node:path';
import type { Attempt, Run, Test } from '../../model/index.js';
import {
  attemptsOf,
  isDuring,
  isSameTitle,
  type Period,
  periodOfAttempt,
  periodOfRun,
  spanOf,
  titleOf,
} from '../support/outline.js';

/** Midscene prints where its report is, and runners capture that. */
const MENTION = /Midscene - report file updated: (?:npx serve )?.*?([^\\/\n]+?)(?:[\\/]index\.html)?\s*$/gm;

/** An attempt as either side has it. */
export interface Sighting {
  title: string;
  platform: string | undefined;
  specFile: string | undefined;
  period: Period | undefined;
  /** The period is the attempt's own, and not its run's. */
  isMeasured: boolean;
  durationMs: number | undefined;
  reports: string[];
}

function sightingOf(
  test: Test,
  { durationMs }: Attempt,
): Omit<Sighting, 'period' | 'isMeasured' | 'reports'> {
  const path = test.attributes?.['code.file.path'];
  const specFile = typeof path === 'string' ? path.split(/[\\/]/).at(-1) : undefined;
  return { title: titleOf(test.name), platform: test.platform, specFile, durationMs };
}

/** One for each attempt of a runner's tests, in their order. */
export function runnerSightings(run: Run): Sighting[] {
  const period = periodOfRun(run);
  return run.tests.flatMap((test) => {
    const reports = Array.from(test.stdout?.matchAll(MENTION) ?? [], ([, name = '']) => name);
    return attemptsOf(test).map((attempt) => ({
      ...sightingOf(test, attempt),
      period: periodOfAttempt(attempt, period),
      isMeasured: attempt.startTime !== undefined && !attempt.timeEstimated,
      reports,
    }));
  });
}

export function agentSighting(test: Test, attempt: Attempt, path: string): Sighting {
  const { startTime: start, durationMs = 0 } = spanOf(attempt.steps ?? []);
  return {
    ...sightingOf(test, attempt),
    period: start === undefined ? undefined : { start, end: start + durationMs },
    isMeasured: true,
    reports: [basename(path.replace(/[\\/]index\.html$/, ''))],
  };
}

function holds({ period, isMeasured }: Sighting, inner: Period): boolean {
  return isMeasured && period !== undefined && period.start <= inner.start && inner.start <= period.end;
}

function agree(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

/** The index of the runner's attempt, or -1. */
export function matchOf(agent: Sighting, attempts: readonly Sighting[]): number {
  const { period } = agent;
  if (!period) return -1;
  let best = { index: -1, rank: 0 };
  const holders: number[] = [];
  for (const [index, attempt] of attempts.entries()) {
    const isMentioned = attempt.reports.some((name) => agent.reports.includes(name));
    // A script may give its report the same name in every run.
    if (!isDuring(period.start, attempt.period) && !(isMentioned && !attempt.period)) continue;
    const isHeld = holds(attempt, period);
    if (isHeld && isDuring(period.end, attempt.period)) holders.push(index);
    const isNamed =
      isSameTitle(agent.title, attempt.title) &&
      agree(agent.specFile, attempt.specFile) &&
      agree(agent.platform, attempt.platform);
    if (!isNamed && !isMentioned) continue;
    const signs = [isMentioned, isHeld, agent.durationMs === attempt.durationMs, isNamed];
    const rank = signs.reduce((sum, sign) => sum * 2 + Number(sign), 0);
    if (rank > best.rank) best = { index, rank };
  }
  // An agent that a test made for itself has no test's name. It belongs to the only one that was running.
  const [only = -1] = holders;
  return best.index < 0 && agent.specFile === undefined && holders.length === 1 ? only : best.index;
}
