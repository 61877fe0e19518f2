import { Mean, meanOf } from '../figures/statistics.js';
import { type WindowName, WINDOWS } from '../runs/windows.js';
import { type StepRun, wasReplayed } from '../tests/step-trend.js';

/** Replays in one window: what those with a known live time saved, and how long the rest took. */
class Replays {
  readonly savedMs = new Mean();
  readonly unmatchedMs = new Mean();
}

function isIn({ execution }: StepRun, window: WindowName): boolean {
  return window === 'last' ? execution.isInLastRun : execution.window === window;
}

/** The cache figures that compare each step with itself, gathered a step at a time. */
export class CacheEffects {
  private readonly expectedReplays = new Mean();
  private stepsWithoutBaseline = 0;
  private readonly liveMs = new Mean();
  private readonly replays = { last: new Replays(), recent: new Replays(), baseline: new Replays() };

  /** Takes all the times that one step ran. */
  add(all: readonly StepRun[]): void {
    const runs = all.filter(({ step }) => step.cache !== 'none');
    if (runs.length === 0) return;
    this.addExpectation(runs);
    this.addSavings(runs);
  }

  /** Steps that the baseline never reached are expected to do as well as the whole baseline did. */
  expectedReplayRatio(baselineRatio: number): number {
    const { sum, count } = this.expectedReplays;
    return (sum + this.stepsWithoutBaseline * baselineRatio) / (count + this.stepsWithoutBaseline);
  }

  /** A step that was never seen live is taken to need the suite's mean live time. NaN if none was. */
  savedMs(window: WindowName): number {
    const { savedMs, unmatchedMs } = this.replays[window];
    return Math.max(0, savedMs.sum + unmatchedMs.count * this.liveMs.value - unmatchedMs.sum);
  }

  private addExpectation(runs: readonly StepRun[]): void {
    const usual = meanOf(runs, (run) => (isIn(run, 'baseline') ? wasReplayed(run) : undefined));
    for (const run of runs) {
      if (!isIn(run, 'recent')) continue;
      if (run.step.outcome !== 'passed') this.expectedReplays.add(wasReplayed(run));
      else if (Number.isNaN(usual)) this.stepsWithoutBaseline++;
      else this.expectedReplays.add(usual);
    }
  }

  private addSavings(runs: readonly StepRun[]): void {
    const liveMs = new Mean();
    for (const { step } of runs)
      if (step.cache === 'live' && step.outcome === 'passed') liveMs.add(step.durationMs);
    this.liveMs.merge(liveMs);
    for (const run of runs) {
      if (!wasReplayed(run)) continue;
      for (const window of WINDOWS) {
        if (!isIn(run, window)) continue;
        if (liveMs.count > 0) this.replays[window].savedMs.add(liveMs.value - run.step.durationMs);
        else this.replays[window].unmatchedMs.add(run.step.durationMs);
      }
    }
  }
}
