import { noOutcomes, passRatioOf } from '../../model/index.js';
import { countLeading, isPass, lineOf, type Verdict } from './verdicts.js';

/** From the most to the least in need of a look. */
export const TEST_STATES = ['newly_broken', 'flaky', 'failing', 'fixed', 'passing', 'unjudged'] as const;
export type TestState = (typeof TEST_STATES)[number];

const FLAKY_RATIO = { from: 0.2, to: 0.8 };
/** Two streaks are a test that was broken and mended twice. */
const FLAKY_STREAKS = 3;
/** A flaky test can break too. It has, once it fails this often in a row, and that is this unlikely to be chance. */
const BREAKAGE = { streak: 3, chance: 0.01 };
/** A streak this long pushes the clean runs out of the window, and what is left would overstate the chance. */
const CERTAIN_STREAK = 10;
/** Where settings differ, one that is broken outweighs one that is flaky. */
const WORST_FIRST: readonly TestState[] = [
  'newly_broken',
  'failing',
  'flaky',
  'fixed',
  'passing',
  'unjudged',
];
/** For this many runs a setting counts as still in use, and one mended failure as news. */
const RECENT = 3;

/** Passes over all the trials of these verdicts. */
export function passRatioOver(verdicts: readonly Verdict[]): number | undefined {
  const counts = noOutcomes();
  for (const { passes, trials } of verdicts) {
    counts.passed += passes;
    counts.failed += trials - passes;
  }
  return passRatioOf(counts);
}

export function isClean({ passes, trials, passedOnRetry }: Verdict): boolean {
  return passes === trials && !passedOnRetry;
}

function countStreaks(verdicts: readonly Verdict[]): number {
  return verdicts.filter((verdict, at) => !isPass(verdict) && (verdicts[at - 1]?.passes ?? 1) > 0).length;
}

/** It passed on a retry, or failed on a commit on which it also passed. */
function contradictsItself(verdict: Verdict, verdicts: readonly Verdict[]): boolean {
  const { passedOnRetry, hasOwnFailure, runId, commit, setting } = verdict;
  const isAlike = (other: Verdict): boolean =>
    other.setting === setting && (commit === null ? other.runId === runId : other.commit === commit);
  return passedOnRetry || (hasOwnFailure && verdicts.some((other) => isPass(other) && isAlike(other)));
}

function failsOnAndOff(verdicts: readonly Verdict[]): boolean {
  const own = verdicts.filter((verdict) => isPass(verdict) || verdict.hasOwnFailure);
  const ratio = passRatioOver(own) ?? 1;
  return ratio >= FLAKY_RATIO.from && ratio <= FLAKY_RATIO.to && countStreaks(own) >= FLAKY_STREAKS;
}

/** The oldest verdict that is evidence of chance, if any is. */
export function firstSignOfChance(verdicts: readonly Verdict[]): Verdict | undefined {
  const isOnAndOff = failsOnAndOff(verdicts);
  return verdicts.findLast(
    (verdict) => (isOnAndOff && verdict.hasOwnFailure) || contradictsItself(verdict, verdicts),
  );
}

function showsChance(verdicts: readonly Verdict[]): boolean {
  return firstSignOfChance(verdicts) !== undefined;
}

function isBeyondChance(streak: number, before: readonly Verdict[]): boolean {
  if (streak >= CERTAIN_STREAK) return true;
  // Laplace's rule, so that a short clean record does not make a failure impossible.
  const failureRate = (before.filter((verdict) => !isClean(verdict)).length + 1) / (before.length + 2);
  return streak >= BREAKAGE.streak && failureRate ** streak < BREAKAGE.chance;
}

function stateWhileFailing(verdicts: readonly Verdict[], streak: number): TestState {
  const before = verdicts.slice(streak);
  if (showsChance(verdicts) && !isBeyondChance(streak, before)) return 'flaky';
  const hadSettled = countLeading(before, isPass) >= 2 || (passRatioOver(before) ?? 0) >= 0.5;
  return hadSettled ? 'newly_broken' : 'failing';
}

function stateWhilePassing(verdicts: readonly Verdict[]): TestState {
  if (showsChance(verdicts)) return 'flaky';
  const streaks = countStreaks(verdicts);
  const wasBroken = verdicts.filter((verdict) => !isPass(verdict)).length > streaks;
  const isJustMended = streaks > 0 && streaks < FLAKY_STREAKS && countLeading(verdicts, isPass) <= RECENT;
  return wasBroken || isJustMended ? 'fixed' : 'passing';
}

function stateOf(verdicts: readonly Verdict[]): TestState {
  if (verdicts.length === 0) return 'unjudged';
  if (verdicts.every(isClean)) return 'passing';
  const streak = countLeading(verdicts, (verdict) => !isPass(verdict));
  return streak > 0 ? stateWhileFailing(verdicts, streak) : stateWhilePassing(verdicts);
}

/** The newest setting, and those that have lately run beside it. One that it simply followed is over. */
function settingsInUse(verdicts: readonly Verdict[]): string[] {
  const [newest] = verdicts;
  if (!newest) return [''];
  const first = verdicts.findLast(({ setting }) => setting === newest.setting) ?? newest;
  const since = verdicts.slice(0, verdicts.findLastIndex(({ runId }) => runId === first.runId) + 1);
  const recentRuns = [...new Set(since.map(({ runId }) => runId))].slice(0, RECENT);
  return [...new Set(since.filter(({ runId }) => recentRuns.includes(runId)).map(({ setting }) => setting))];
}

export interface Judgement {
  state: TestState;
  /** The verdicts that decided, newest first and not cut to the window. */
  line: readonly Verdict[];
}

/** `verdicts` are newest first. Settings that run side by side are judged one by one, and the worst decides. */
export function judge(verdicts: readonly Verdict[], window: number): Judgement {
  const hasOneSetting = verdicts.every(({ setting }) => setting === verdicts[0]?.setting);
  const lines = hasOneSetting
    ? [verdicts]
    : settingsInUse(verdicts).map((setting) => lineOf(verdicts, setting));
  return lines
    .map((line) => ({ state: stateOf(line.slice(0, window)), line }))
    .reduce((worst, each) =>
      WORST_FIRST.indexOf(each.state) < WORST_FIRST.indexOf(worst.state) ? each : worst,
    );
}
