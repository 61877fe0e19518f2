/** Seeded synthetic runs, with the figures that they must give worked out from the reports alone. */
import { junitCase, junitReport, junitSuite } from '../../support/junit.js';
import { times } from '../../support/lists.js';
import { iso, outputFolder, pilotReport, pilotTest } from '../../support/testpilot.js';

export const SHARDS = 3;

/** Returns a function that gives whole numbers below its argument. */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function randomTests(random, prefix, at) {
  return times(1 + random(5), (index) =>
    pilotTest(`${prefix}${index}`, {
      at,
      status: random(6) === 0 ? 3 : 2,
      steps: times(1 + random(6), () => ({
        actions: times(random(4), () => ({ name: 'left click', type: 'click', duration: '100ms' })),
      })),
    }),
  );
}

/** What the counters must say of these TestPilot tests. */
export function figuresOf(tests) {
  const steps = tests.flatMap((test) => test.steps);
  const failed = tests.filter(({ status }) => status === 3).length;
  return {
    passed: tests.length - failed,
    failed,
    steps: steps.length,
    actions: steps.flatMap((step) => step.actions).length,
    seconds: tests.reduce((sum, test) => sum + parseFloat(test.duration), 0),
  };
}

function plainRun(random, name, at) {
  const tests = randomTests(random, name.replace(/\d+$/, ''), at);
  return { files: outputFolder(`plain/${name}`, pilotReport(name, tests)), ...figuresOf(tests) };
}

function shardedRun(random, name, at) {
  const shards = times(SHARDS, (shard) =>
    pilotReport(`${name}-${shard}`, randomTests(random, `shard${shard}-`, at)),
  );
  const folders = shards.map((report, shard) => outputFolder(`sharded/${name}/shard-${shard}`, report));
  return { files: Object.assign({}, ...folders), ...figuresOf(shards.flatMap(({ tests }) => tests)) };
}

function junitRun(random, name, at) {
  const fails = times(1 + random(8), () => random(6) === 0);
  const cases = fails.map((isFailed, index) =>
    junitCase(`case ${index}`, { time: '2' }, isFailed ? '<failure message="no"/>' : ''),
  );
  const failed = fails.filter(Boolean).length;
  return {
    files: { [`plain/${name}/junit.xml`]: junitReport(junitSuite(cases, { timestamp: iso(at) })) },
    passed: fails.length - failed,
    failed,
    steps: 0,
    actions: 0,
    seconds: 2 * fails.length,
  };
}

/** Runs of each kind in turn, a few milliseconds apart from `start` on. Files are in their writer's order. */
export function randomRuns(random, count, start) {
  const kinds = [plainRun, shardedRun, junitRun];
  return times(count, (index) => kinds[index % kinds.length](random, `run-${index}`, start + index));
}

export function expectedTotals(runs) {
  const sum = (field) => runs.reduce((total, run) => total + run[field], 0);
  const failedRuns = runs.filter(({ failed }) => failed > 0).length;
  return {
    runs: runs.length,
    passedRuns: runs.length - failedRuns,
    failedRuns,
    tests: sum('passed') + sum('failed'),
    failed: sum('failed'),
    steps: sum('steps'),
    actions: sum('actions'),
    seconds: sum('seconds'),
  };
}

/** The same figures from a scraped page. */
export function totalsOn(metrics) {
  const sum = (name, labels) => metrics.sum(name, labels) ?? 0;
  return {
    runs: sum('runs_total'),
    passedRuns: sum('runs_total', { outcome: 'passed' }),
    failedRuns: sum('runs_total', { outcome: 'failed' }),
    tests: sum('tests_total'),
    failed: sum('tests_total', { outcome: 'failed' }),
    steps: sum('steps_total'),
    actions: sum('actions_total'),
    seconds: sum('test_duration_seconds_sum'),
  };
}

/** `count` whole TestPilot runs of one folder each, for tests that need no more than some results. */
export function plainRuns(count, { seed = 1, start = Date.now(), prefix = 'run' } = {}) {
  const random = seededRandom(seed);
  return times(count, (index) => plainRun(random, `${prefix}-${index}`, start + index));
}
