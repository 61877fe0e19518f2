import { describe, expect, it } from 'vitest';
import { reportOn, RunCache } from '../../src/history/index.js';
import { gaugesOf } from '../../src/metrics/index.js';
import { seededRandom } from '../metrics/trends-support.js';
import { DAY, MINUTE, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';
import { alertsOn } from './alerts-support.js';

const [TESTS, STEPS] = [12, 10];
const HEALTHY = 0.85;
const FULL_WINDOWS = 33;
const TRIALS = Array.from({ length: 20 }, (_, trial) => trial);

const steady = (count) => Array(count).fill(HEALTHY);

/** A synthetic run of 120 eligible steps, each replayed with the given chance. */
function runOf(index, time, chance, random) {
  const stepsOf = () =>
    Array.from({ length: STEPS }, (_, step) => ({
      name: `Step ${step}`,
      outcome: 'passed',
      cache: { result: random() < chance ? 'replayed' : 'unused' },
    }));
  const tests = Array.from({ length: TESTS }, (_, test) => ({
    name: `Test ${test}`,
    outcome: 'passed',
    steps: stepsOf(),
  }));
  return { testrun: 1, id: `run-${index}`, startTime: iso(time), tests };
}

/** The service's cache gauges as they stood after each run from `from` on. */
async function pagesOf(seed, chances, from, spacing = DAY) {
  const random = seededRandom(seed);
  const times = chances.map((_, index) => T0 - (chances.length - index) * spacing);
  const runs = chances.map((chance, index) => [`${index}.json`, runOf(index, times[index], chance, random)]);
  const { ledger, settings, stop } = await startService({ files: Object.fromEntries(runs) });
  const [scope] = ledger.totals.scopes();
  const cache = new RunCache(ledger);
  // Series for single tests cost time, and the rule does not read them.
  const options = { ...settings.gauges, testSeriesLimit: 0 };
  const pages = [];
  for (const time of times.slice(from)) {
    const samples = gaugesOf(await reportOn(cache, scope, options, { until: time + spacing / 2 }), options);
    pages.push(
      samples
        .filter(({ metric }) => /^testrun_(window_)?cache_/.test(metric.name))
        .map(({ metric, labels, values }) => ({
          name: metric.name,
          labels: { ...scope.labels, ...labels },
          value: values[0],
        })),
    );
  }
  await stop();
  return pages;
}

function declinesOn(pages) {
  return alertsOn(pages, ['thresholds', 'cache']).map((alerts) =>
    alerts.some(({ alertname }) => alertname === 'TestrunCacheHitDecline'),
  );
}

/** For each trial, how many changed runs it took to fire; 0 for never. */
async function runsToFire(name, changed) {
  const pages = [];
  for (const trial of TRIALS)
    pages.push(...(await pagesOf(`${name} ${trial}`, [...steady(FULL_WINDOWS), ...changed], FULL_WINDOWS)));
  const fired = declinesOn(pages);
  return TRIALS.map(
    (trial) => fired.slice(trial * changed.length, (trial + 1) * changed.length).indexOf(true) + 1,
  );
}

// docs/guides/cache-alert.md quotes these figures.
describe('TestrunCacheHitDecline in a seeded simulation', () => {
  it('catches a drop of 20 points within 3 runs in every trial', async () => {
    const runs = await runsToFire('drop', Array(3).fill(HEALTHY - 0.2));
    expect([Math.min(...runs), Math.max(...runs)]).toEqual([1, 2]);
  });

  it('catches a drift of 1 point a run within 20 runs in every trial', async () => {
    const drift = Array.from({ length: 20 }, (_, run) => HEALTHY - 0.01 * (run + 1));
    const runs = await runsToFire('drift', drift);
    expect([Math.min(...runs), Math.max(...runs)]).toEqual([7, 14]);
  });

  it('stays quiet through 1,000 steady runs', async () => {
    const fired = declinesOn(await pagesOf('steady', steady(1000), 0));
    expect(fired).toEqual(Array(1000).fill(false));
  });

  it('fires and resolves at the same runs for a nightly suite and a per-commit one', async () => {
    const chances = [...steady(10), 0.6, 0.6, 0.6, ...steady(3)];
    const nightly = declinesOn(await pagesOf('cadence', chances, 0, DAY));
    expect(declinesOn(await pagesOf('cadence', chances, 0, 5 * MINUTE))).toEqual(nightly);
    expect([nightly[9], nightly[12], nightly[15]]).toEqual([false, true, false]);
  });
});
