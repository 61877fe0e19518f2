import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { reportOn, RunCache } from '../../src/history/index.js';
import { openLedgerToRead } from '../../src/ledger/index.js';
import { runCommand } from '../support/command.js';
import { describeShared, SHARED } from '../support/files.js';
import { DAY, HOUR, manualClock, startService } from '../support/service.js';
import { T0 } from '../support/testpilot.js';
import { describeTrial, trial } from '../support/trials.js';
import { cachedTests, plainTests, span } from './decline-stories.js';

const [HEALTHY, LOW] = [cachedTests(), cachedTests({ lost: ['Sign in'] })];
const [PASSING, FAILING] = [plainTests(), plainTests({ failing: 12 })];
const CACHE_FALL = ['cache', 0.892, 0.733, 'c10'];

const start = (files, more = {}) => startService({ files, clock: manualClock(T0 + 200 * DAY), ...more });
const suiteOf = async ({ url }) => (await (await fetch(`${url}/api/v1/suites`)).json()).suites[0];
const admin = ({ settings }, ...args) =>
  runCommand(['admin', ...args, '--state-dir', settings.stateDirectory]);

function briefly(declines) {
  const figure = (level) => Number(level.toFixed(3));
  return declines
    .filter(({ alerts }) => alerts)
    .map(({ kind, before, now, firstRun }) => [kind, figure(before), figure(now), firstRun.commit]);
}

const alerting = async (service) => briefly((await suiteOf(service)).declines);

/** What backfill sees at each time, in one pass. */
async function pastOf({ settings }, times) {
  const ledger = openLedgerToRead(settings.stateDirectory);
  const [cache, [scope]] = [new RunCache(ledger), ledger.totals.scopes()];
  const past = [];
  for (const until of times)
    past.push(briefly((await reportOn(cache, scope, settings.gauges, { until })).declines));
  ledger.close();
  return past;
}

describe('a decline of the cache', () => {
  it('is held when the low runs fill the windows, ends with recovery, and is seen again', async () => {
    const service = await start({ ...span(0, 10, HEALTHY), ...span(10, 50, LOW) });
    expect(await alerting(service)).toEqual([CACHE_FALL]);
    expect((await service.metrics()).sum('cache_replay_ratio', { window: 'baseline' })).toBeCloseTo(0.733);
    await service.land(span(50, 51, HEALTHY));
    expect(await alerting(service)).toHaveLength(1);
    await service.land(span(51, 53, HEALTHY));
    expect((await suiteOf(service)).declines).toEqual([]);
    await service.land(span(53, 56, LOW));
    expect(await alerting(service)).toEqual([['cache', 0.892, 0.733, 'c53']]);
  });

  trial('groups lost steps across tests, each with its reason and its own first run', async () => {
    const both = cachedTests({ lost: ['Sign in', 'Pay'] });
    const service = await start({ ...span(0, 10, HEALTHY), ...span(10, 14, LOW), ...span(14, 17, both) });
    for (const later of [{}, span(17, 55, both)]) {
      await service.land(later);
      const { lostSteps } = await suiteOf(service);
      expect(
        lostSteps.map(({ step, tests, reason, firstRun }) => [step, tests, reason, firstRun.commit]).sort(),
      ).toEqual([
        ['Pay', 19, 'unused_element_is_missing', 'c14'],
        ['Sign in', 19, 'unused_element_is_missing', 'c10'],
      ]);
      const page = await service.metrics();
      expect(page.by('first_commit', 'cache_lost_step_tests', { step: 'Sign in' })).toEqual({ c10: 19 });
      expect(service.spans().find(({ spanId }) => spanId === lostSteps[0].examples[0].spanId).name).toContain(
        lostSteps[0].step,
      );
    }
  });

  it('is not begun, nor ended, by a failure that leaves steps unrun', async () => {
    const broken = cachedTests({ failsAt: 'Sign in' });
    const service = await start({ ...span(0, 6, HEALTHY), ...span(6, 9, broken) });
    const cache = async () => (await alerting(service)).filter(([kind]) => kind === 'cache');
    expect(await cache()).toEqual([]);
    await service.land({ ...span(9, 10, HEALTHY), ...span(10, 13, LOW), ...span(13, 18, broken) });
    expect(await cache()).toEqual([CACHE_FALL]);
  });

  it('counts reworded steps that never get a cache, but not new tests', async () => {
    const cold = (step) => ({ ...step, name: `New ${step.name}`, cache: { result: 'unused' } });
    const added = HEALTHY.map((test) => ({ ...test, name: `New ${test.name}`, steps: test.steps.map(cold) }));
    const reworded = HEALTHY.map((test) => ({ ...test, steps: test.steps.with(1, cold(test.steps[1])) }));
    const service = await start({ ...span(0, 6, HEALTHY), ...span(6, 10, [...HEALTHY, ...added]) });
    expect(await alerting(service)).toEqual([]);
    await service.land(span(10, 13, reworded));
    expect((await suiteOf(service)).declines).toMatchObject([
      { alerts: true, culprit: { step: 'New Sign in' } },
    ]);
  });
});

describeTrial('other declines', () => {
  it('give one for a drop in the pass ratio, with its cause, and outlast blocked runs', async () => {
    const service = await start({ ...span(0, 8, PASSING), ...span(8, 45, FAILING) });
    const expected = { kind: 'pass_ratio', before: 1, now: 0.7, firstRun: { commit: 'c8' } };
    const culprit = { cause: 'The basket is empty', tests: 12 };
    expect((await suiteOf(service)).declines).toMatchObject([{ ...expected, culprit }]);
    await service.land(
      span(45, 49, plainTests({ change: (index) => (index < 12 ? { outcome: 'blocked' } : {}) })),
    );
    expect((await suiteOf(service)).declines).toMatchObject([expected]);
    await service.land(span(49, 52, PASSING));
    expect(await alerting(service)).toEqual([]);
  });

  it('hold latency and tokens, and name the test and step that gained most', async () => {
    const tests = (payMs, inputTokens) =>
      plainTests({
        count: 4,
        change: (index) => {
          const [ms, tokens] = index === 2 ? [payMs, inputTokens] : [1000, 500];
          const steps = Object.entries({ Open: 1000, Pay: ms }).map(([name, durationMs]) => ({
            name,
            durationMs,
            outcome: 'passed',
          }));
          return { durationMs: 1000 + ms, steps, usage: [{ inputTokens: tokens }] };
        },
      });
    const service = await start({ ...span(0, 8, tests(1000, 500)), ...span(8, 11, tests(9000, 4500)) });
    expect((await suiteOf(service)).declines).toMatchObject([
      { kind: 'tokens', culprit: { test: { name: 'Test 2' } } },
      { kind: 'latency', culprit: { test: { name: 'Test 2' }, step: 'Pay' } },
    ]);
    await service.land(span(11, 50, tests(9000, 4500)));
    expect(await alerting(service)).toEqual([
      ['tokens', 2000, 6000, 'c8'],
      ['latency', 2000, 4000, 'c8'],
    ]);
  });

  it('keep a small one from alerting, and date a sudden one by itself', async () => {
    const service = await start({ ...span(0, 10, PASSING), ...span(10, 50, plainTests({ failing: 3 })) });
    expect((await suiteOf(service)).declines).toMatchObject([
      { alerts: false, before: 1, firstRun: { commit: 'c10' } },
    ]);
    await service.land(span(50, 53, plainTests({ failing: 20 })));
    expect(await alerting(service)).toEqual([['pass_ratio', 0.925, 0.5, 'c50']]);
    await service.land(span(53, 56, plainTests({ failing: 3 })));
    expect(await alerting(service)).toEqual([]);
  });

  it('see a slide that is too slow for the windows', async () => {
    const tests = (night) =>
      plainTests({ count: 5, change: () => ({ durationMs: Math.round(9000 * 1.02 ** night) }) });
    const service = await start(span(0, 45, tests));
    expect(await alerting(service)).toMatchObject([
      ['latency', expect.any(Number), expect.any(Number), expect.any(String)],
    ]);
  });
});

describeTrial('like with like', () => {
  const where = (environment) => ({ benchmark: { name: 'shop', environment } });

  it.each([
    ['another environment', span(8, 12, FAILING, where('staging'))],
    [
      'new cases that fail',
      span(
        8,
        12,
        [...PASSING, ...FAILING.map((test) => ({ ...test, name: `New ${test.name}` }))],
        where('mock'),
      ),
    ],
    ['another model', span(8, 12, FAILING, { ...where('mock'), model: 'small' })],
    ['runs that stopped early', span(8, 12, FAILING, { ...where('mock'), stoppedEarly: 'budget' })],
  ])('finds no drop in %s', async (_, later) => {
    const service = await start({ ...span(0, 8, PASSING, where('mock')), ...later });
    expect((await service.metrics()).all('decline_size_ratio')).toEqual([]);
  });

  it.each(['platform', 'model', 'name'])(
    'holds the decline of one %s while others take their turns',
    async (field) => {
      const tests = (night) =>
        plainTests({
          count: 20,
          failing: night >= 24 && night % 4 === 0 ? 12 : 0,
          change: (index) => ({ [field]: `Turn ${night % 4}${field === 'name' ? ` test ${index}` : ''}` }),
        });
      const service = await start(span(0, 36, tests));
      expect(await alerting(service)).toEqual([[field === 'model' ? 'score' : 'pass_ratio', 1, 0.4, 'c24']]);
    },
  );
});

describeShared('the evaluations corpus', () => {
  it.each(['instance', 'stopped'])('has no decline in %s', async (name) => {
    const service = await startService({ dir: join(SHARED, 'corpus/evaluations', name) });
    const page = await service.metrics();
    expect(page.sum('runs_total')).toBeGreaterThan(6);
    expect(page.all('decline_size_ratio')).toEqual([]);
  });
});

describe('a held decline', () => {
  const STORY = { ...span(0, 10, HEALTHY), ...span(10, 16, LOW) };

  it('outlasts a restart, history_retention and a late old run', async () => {
    const config = { history_retention: '3d' };
    let service = await start(
      { ...span(0, 3, HEALTHY), ...span(4, 10, HEALTHY), ...span(10, 16, LOW) },
      { config, clock: manualClock(T0 + 16 * DAY) },
    );
    await service.advance(HOUR);
    expect((await suiteOf(service)).trend.length).toBeLessThan(4);
    service = await service.restart();
    expect(await alerting(service)).toEqual([CACHE_FALL]);
    await service.advance(DAY);
    await service.land({ ...span(3, 4, HEALTHY), ...span(16, 17, LOW) });
    expect(await alerting(service)).toEqual([CACHE_FALL]);
    expect((await suiteOf(service)).lostSteps).toMatchObject([
      { step: 'Sign in', firstRun: { commit: 'c10' } },
    ]);
    await service.advance(3 * DAY);
    await service.land(span(17, 20, HEALTHY));
    expect(await alerting(service)).toEqual([]);
  });

  trial('does not depend on the order in which runs are found', async () => {
    const inOrder = await start(STORY);
    const shuffled = await start({});
    for (const night of [15, 3, 12, 0, 9, 14, 1, 7, 10, 5, 13, 2, 8, 11, 6, 4])
      await shuffled.land({ [`run-${night}.json`]: STORY[`run-${night}.json`] });
    const series = async (service) =>
      (await service.metrics()).samples.filter(({ name }) => /decline|lost_step_tests/.test(name));
    expect(await alerting(shuffled)).toEqual([CACHE_FALL]);
    expect(await series(shuffled)).toEqual(await series(inOrder));
  });

  trial('is in backfill as it was live, whether or not it is stored', async () => {
    const service = await start({});
    const live = [];
    for (let night = 0; night < 18; night++) {
      await service.land(span(night, night + 1, night >= 10 && night < 14 ? LOW : HEALTHY));
      live.push(await alerting(service));
    }
    expect(live.map(({ length }) => length).join('')).toBe('000000000001111100');
    const times = live.map((_, night) => T0 + night * DAY + HOUR);
    expect(await pastOf(service, times)).toEqual(live);
    for (const table of ['decline_progress', 'decline_changes'])
      service.ledger.db.run(`DELETE FROM ${table}`);
    expect(await pastOf(service, times)).toEqual(live);
  });

  it('ends when its runs are forgotten', async () => {
    const service = await start({ ...span(0, 8, PASSING), ...span(8, 9, plainTests({ failing: 40 })) });
    const [{ firstRun }] = (await suiteOf(service)).declines;
    expect((await admin(service, 'forget-run', firstRun.key)).code).toBe(0);
    expect(await alerting(service)).toEqual([]);
  });

  it('ends with admin accept, after which a further fall is one of its own', async () => {
    let service = await start(STORY, { clock: manualClock() });
    const dryRun = await admin(service, 'accept', 'shop', '--dry-run');
    expect(dryRun.stdout).toMatch(
      /^Would accept .* with 1 decline\.\nThe replay ratio went from 89\.2% to 73\.3%, .* c10\./,
    );
    expect(await alerting(service)).toEqual([CACHE_FALL]);
    const before = Date.now() - 1;
    expect((await admin(service, 'accept', 'shop')).stdout).toMatch(/^Done: accept/);
    expect(await suiteOf(service)).toMatchObject({ declines: [], lostSteps: [] });
    expect(await pastOf(service, [before, Date.now()])).toEqual([[CACHE_FALL], []]);

    await service.land(span(16, 18, LOW));
    service = await service.restart();
    expect(await alerting(service)).toEqual([]);
    await service.land(span(18, 21, cachedTests({ lost: ['Sign in', 'Pay'] })));
    expect(await alerting(service)).toEqual([['cache', 0.733, 0.575, 'c18']]);

    await service.stop();
    expect((await admin(service, 'accept', 'shop')).code).toBe(0);
    expect(await alerting(await service.restart())).toEqual([]);
  });

  it('cannot be accepted for a suite that does not exist', async () => {
    const { code, stderr } = await admin(await start(span(0, 1, PASSING)), 'accept', 'shp');
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('There is no suite "shp". The state has "shop".'),
    ]);
  });
});
