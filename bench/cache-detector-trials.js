/** Synthetic runs, judged by the product's own readings and tracks, with no files and no ledger in between. */
import { wouldAlert } from '../src/history/declines/evidence.js';
import { RunReader } from '../src/history/declines/readings.js';
import { advance } from '../src/history/declines/track.js';
import { ExecutionTable } from '../src/history/runs/execution-table.js';

const SIZES = { recent: 3, baseline: 30 };
const FULL_WINDOWS = SIZES.recent + SIZES.baseline;
const STEPS = 6;
const FACTS = { variant: '' };

/** A Lehmer generator: quick, and the same on every machine. */
function randomOf(seed) {
  let state = seed;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  for (let draw = 0; draw < 10; draw++) random();
  return random;
}

/** A list of tests, each a list of whether its steps were replayed. */
function drawRun(random, { tests = 20, chance = 0.85, testMisses = 0, runMisses = 0, lost = new Set() }) {
  const isBlank = random() < runMisses;
  return Array.from({ length: tests }, (_, test) => {
    const isMissed = random() < testMisses || isBlank;
    return Array.from(
      { length: STEPS },
      (_, step) => random() < chance && !isMissed && !lost.has(test * STEPS + step),
    );
  });
}

/** Takes runs one by one, and says whether the alert fires after each at the default thresholds. */
export function detector() {
  let [window, track, id] = [[], undefined, 0];
  return (run) => {
    const tests = run.map((replays, caseId) => {
      const steps = replays.map((isReplayed, step) => ({
        name: `Step ${step}`,
        outcome: 'passed',
        cache: { result: isReplayed ? 'replayed' : 'unused' },
      }));
      return { caseId, outcome: 'passed', figures: { steps } };
    });
    const reader = new RunReader([]);
    reader.add(
      new ExecutionTable(
        tests,
        tests.map(() => FACTS),
      ),
    );
    const [reading] = reader.readings({ id: ++id, key: String(id), header: {} }, id, window.slice(0, 1));
    window = [reading, ...window].slice(0, FULL_WINDOWS);
    track = advance(track ?? { kind: 'cache' }, window, SIZES);
    return track.held !== undefined && wouldAlert('cache', track.held.peak, track.held.baselineRuns);
  };
}

/** For comparison: 10 points and 3 standard errors between the windows' plain ratios. */
export function plainZTest() {
  let ratios = [];
  const mean = (list) => list.reduce((sum, each) => sum + each, 0) / list.length;
  return (run) => {
    const steps = run.flat();
    ratios = [mean(steps), ...ratios].slice(0, FULL_WINDOWS);
    const [recent, baseline] = [ratios.slice(0, SIZES.recent), ratios.slice(SIZES.recent)];
    const [drop, pooled] = [mean(baseline) - mean(recent), mean(ratios)];
    const variance = (pooled * (1 - pooled) * (1 / recent.length + 1 / baseline.length)) / steps.length;
    return drop >= 0.1 - 1e-9 && drop >= 3 * Math.sqrt(variance);
  };
}

export const STEADY = {
  Steady: {},
  'Steady at 95%, but each test misses wholly in 10% of runs': { chance: 0.95, testMisses: 0.1 },
  'Steady, with 3 tests': { tests: 3 },
  'One run in 50 has no cache at all': { runMisses: 0.02 },
};

function someSteps(random, count, among) {
  const lost = new Set();
  while (lost.size < count) lost.add(Math.floor(random() * among));
  return lost;
}

/** Each gives the suite before the decline, and the suite in the decline's nth run. */
export const DECLINES = {
  '12 steps lose their cache for good': (random, lost = someSteps(random, 12, 120)) => [{}, () => ({ lost })],
  '4 of 18 steps do': (random, lost = someSteps(random, 4, 18)) => [{ tests: 3 }, () => ({ tests: 3, lost })],
  'All fall by 20 points': () => [{}, () => ({ chance: 0.65 })],
  'A drift of 1 point a run': () => [{}, (run) => ({ chance: 0.85 - 0.01 * run })],
};

/** How often the alert starts to fire. */
export function falseAlerts(suite, runs, { seed = 1, create = detector } = {}) {
  const [random, firesAfter] = [randomOf(seed), create()];
  let [alerts, wasFiring] = [0, false];
  for (let run = 0; run < runs; run++) {
    const isFiring = firesAfter(drawRun(random, suite));
    if (isFiring && !wasFiring) alerts++;
    wasFiring = isFiring;
  }
  return alerts;
}

/** For each trial: the run of the decline that was caught, or `Infinity`; and whether the alert then ever ended. */
export function catches(decline, trials, { seed = 1, create = detector, runs = 40 } = {}) {
  const random = randomOf(seed);
  return Array.from({ length: trials }, () => {
    const [[before, during], firesAfter] = [decline(random), create()];
    for (let run = 0; run < FULL_WINDOWS; run++) firesAfter(drawRun(random, before));
    const fired = Array.from({ length: runs }, (_, run) => firesAfter(drawRun(random, during(run + 1))));
    const first = fired.indexOf(true);
    return { run: first < 0 ? Infinity : first + 1, hasEnded: first >= 0 && fired.includes(false, first) };
  });
}
