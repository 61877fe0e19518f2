import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CORPUS, describeShared, PROJECT } from '../support/files.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { freePorts } from '../support/processes.js';
import { DAY, HOUR, manualClock, MINUTE } from '../support/service.js';
import { iso, outputFolder, pilotReport, pilotTest, resultFiles, T0 } from '../support/testpilot.js';
import { trial } from '../support/trials.js';
import { runAt, startReading } from './api-client.js';

const passing = (name) => ({ name, outcome: 'passed' });
const failing = (name) => ({ name, outcome: 'failed' });
const idsOf = ({ runs }) => runs.map(({ id }) => id);
const namesOf = ({ tests }) => tests.map(({ test }) => test.name);

async function readEverything(service) {
  const { runs } = await service.api('runs?limit=200');
  expect(runs.length).toBeGreaterThan(0);
  await service.api('suites');
  await service.api('status');
  await service.page('/');
  for (const { key, testCounts } of runs) {
    await service.api(`runs/${key}`);
    await service.page(`/runs/${key}`);
    const { tests, total } = await service.api(`runs/${key}/tests?limit=200`);
    expect(total).toBe(Object.values(testCounts).reduce((sum, count) => sum + count));
    for (const entry of tests.slice(0, 1)) {
      expect(await service.api(`tests/${entry.key}`)).toEqual(entry);
      await service.page(`/tests/${entry.key}`);
    }
  }
}

describe('the OpenAPI document', () => {
  it('describes every answer about the examples', async () => {
    await readEverything(await startReading({ dir: join(PROJECT, 'examples'), clock: manualClock() }));
  });

  it('describes the answers to a push', async () => {
    const service = await startReading({ env: { TESTRUN_PUSH_TOKEN: 'push-token-1' } });
    const push = (token) =>
      service.call('runs?suite=ci', {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(runAt(0, [passing('a')])),
      });
    expect((await push('wrong')).status).toBe(401);
    expect((await push('push-token-1')).status).toBe(200);
    expect((await service.newest()).tests).toMatchObject([{ hasLocalFiles: false }]);
  });

  it('refers only to schemas that it holds, and gives times as text', async () => {
    const { openApi } = await startReading();
    const { schemas } = openApi.components;
    const references = [...JSON.stringify(openApi).matchAll(/"\$ref":"([^"]*)"/g)].map(
      ([, target]) => target,
    );
    expect(new Set(references)).toEqual(
      new Set(Object.keys(schemas).map((id) => `#/components/schemas/${id}`)),
    );
    expect(schemas.RunEntry.properties.startTime.type).toBe('string');
    expect(JSON.stringify(schemas)).not.toContain('"additionalProperties":false');
  });
});

describeShared('the API and pages on the corpus', () => {
  trial('answer for every run as OpenAPI describes', async () => {
    await readEverything(await startReading({ dir: CORPUS, clock: manualClock() }));
  });
});

describe('the list of runs', () => {
  const files = {
    'b.json': runAt(2, [failing('a'), passing('b'), { name: 'c', outcome: 'skipped' }]),
    'c.json': runAt(1, [passing('a')], { ci: { branch: 'Fix-100%', onDefaultBranch: false } }),
    'a.json': runAt(3, [passing('a')]),
  };

  it('is newest first by when they ran, in pages', async () => {
    const { api } = await startReading({ files });
    expect(idsOf(await api('runs'))).toEqual(['build-3', 'build-2', 'build-1']);
    expect(await api('runs?limit=1&offset=1')).toMatchObject({
      total: 3,
      runs: [{ id: 'build-2', startTime: iso(T0 + 2 * HOUR), durationMs: 60_000, passRatio: 0.5 }],
    });
  });

  it('is filtered by outcome, branch, suite and text', async () => {
    const { api } = await startReading({ files });
    expect(idsOf(await api('runs?outcome=failed&suite='))).toEqual(['build-2']);
    expect(idsOf(await api('runs?refKind=other&format=testrun'))).toEqual(['build-1']);
    expect(idsOf(await api('runs?q=fix-100%25'))).toEqual(['build-1']);
    expect(idsOf(await api('runs?q=b%25d'))).toEqual([]);
    expect(await api('runs?suite=elsewhere')).toMatchObject({ total: 0, runs: [] });
  });

  it('refuses a wrong parameter by name', async () => {
    const { call } = await startReading();
    const errors = {
      'limit=0': 'The parameter "limit" is wrong: expected a whole number from 1 to 200.',
      'limit=ten': 'The parameter "limit" is wrong: expected a whole number from 1 to 200.',
      'offset=1.5': 'The parameter "offset" is wrong: expected a whole number from 0 to 1000000000.',
      'state=done': 'The parameter "state" is wrong: expected one of open, closed.',
      'suite=a&suite=b': 'The parameter "suite" is given more than once.',
      'suit=a': expect.stringContaining('There is no parameter "suit". This route takes suite,'),
    };
    for (const [query, error] of Object.entries(errors))
      expect(await call(`runs?${query}`)).toEqual({ status: 400, body: { error } });
    expect(await call('runs/nothing/tests')).toEqual({
      status: 404,
      body: { error: 'No run has this key.' },
    });
  });
});

describe("a run's tests", () => {
  it('come worst first, then flaky, and can be filtered', async () => {
    const tests = [
      { name: 'later', outcome: 'skipped' },
      passing('fine'),
      { ...passing('shaky'), flaky: true },
      { name: 'crash', outcome: 'errored' },
      failing('wrong'),
    ];
    const { api, newest } = await startReading({ files: { 'a.json': runAt(0, tests) } });
    const route = `runs/${(await newest()).run.key}/tests`;
    expect(namesOf(await api(route))).toEqual(['wrong', 'crash', 'shaky', 'fine', 'later']);
    expect(namesOf(await api(`${route}?offset=1&limit=2`))).toEqual(['crash', 'shaky']);
    expect(namesOf(await api(`${route}?flaky=true`))).toEqual(['shaky']);
    expect(namesOf(await api(`${route}?flaky=false&outcome=passed`))).toEqual(['fine']);
    expect(namesOf(await api(`${route}?q=RASH`))).toEqual(['crash']);
  });

  it('are counted so far while the run is open, which has no outcome', async () => {
    const report = pilotReport('r', [pilotTest('a', { at: T0 + 100 * HOUR - MINUTE })]);
    const service = await startReading();
    await service.land(resultFiles('out', report));
    const { run } = await service.newest();
    expect(run).toMatchObject({ state: 'open', testCounts: { passed: 1 } });
    expect(run).not.toHaveProperty('outcome');
    expect((await service.api('status')).openRuns).toEqual([run]);
    expect(await service.text(`/runs/${run.key}`)).toContain('This run is open');
    await service.land(outputFolder('out', report));
    expect(await service.api('runs?state=closed')).toMatchObject({ runs: [{ outcome: 'passed' }] });
  });

  it('say which were revised and which came late', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((name, index) => pilotTest(name, { at: T0 + index * 5000 }));
    const service = await startReading({ files: outputFolder('out', pilotReport('r', [a, b])) });
    await service.advance(HOUR);
    await service.land(outputFolder('out', pilotReport('r', [a, { ...b, duration: '9s' }, c])));
    const { run, tests } = await service.newest();
    expect(tests.map(({ test, revised, late }) => [test.name, revised, late])).toEqual([
      ['Test a', false, false],
      ['Test b', true, true],
      ['Test c', false, true],
    ]);
    expect(await service.text(`/runs/${run.key}`)).toMatch(/revised Test b.* late Test c/);
    const spanLinks = (await service.page(`/tests/${tests[1].key}`)).match(/uiFind=\w+/g);
    expect(spanLinks).toEqual([`uiFind=${tests[1].spanId}`]);
  });

  it('say so once retention has dropped their steps', async () => {
    const files = outputFolder('out', pilotReport('r', [pilotTest('a', { status: 3 })]));
    const service = await startReading({ files, config: { retention: '1d' } });
    expect((await service.newest()).tests).toMatchObject([
      { detailDropped: false, test: { steps: { length: 4 } } },
    ]);
    await service.advance(2 * DAY);
    const { run, tests } = await service.newest();
    expect(tests[0].detailDropped).toBe(true);
    expect(tests[0].test).not.toHaveProperty('steps');
    expect(await service.text(`/runs/${run.key}`)).toContain('past retention');
  });
});

describe('a suite', () => {
  it('has the windows and the test states of /metrics, and marks a partial run in its trend', async () => {
    const files = { 'rerun.json': runAt(12, [passing('steady')]) };
    for (let hour = 0; hour < 12; hour++) {
      const broken = hour < 9 ? passing('broken') : failing('broken');
      const shaky = hour % 3 === 1 ? failing('shaky') : passing('shaky');
      files[`${hour}.json`] = runAt(hour, [passing('steady'), passing('calm'), broken, shaky]);
    }
    const service = await startReading({ files });
    const [suite] = (await service.api('suites')).suites;
    const metrics = await service.metrics();
    for (const window of ['last', 'recent', 'baseline'])
      expect(suite.windows[window].passRatio).toBe(metrics.sum('pass_ratio', { window }));
    expect(suite.newlyBroken).toMatchObject({ total: 1, tests: [{ name: 'broken', failureStreak: 3 }] });
    expect(suite.flaky).toMatchObject({ total: 1, tests: [{ name: 'shaky', executions: { length: 12 } }] });
    expect(suite.flaky.tests[0].passRatio).toBe(metrics.sum('test_pass_ratio', { test: 'shaky' }));
    expect(suite.trend.slice(-3).map(({ passRatio, partial }) => [passRatio, partial])).toEqual([
      [0.5, false],
      [0.75, false],
      [1, true],
    ]);
  });

  it('draws the cache ratios of /metrics', async () => {
    const service = await startReading({ files: outputFolder('out', pilotReport('r', [pilotTest('a')])) });
    const [{ trend }] = (await service.api('suites')).suites;
    const metrics = await service.metrics();
    expect(trend).toMatchObject([{ cacheHitRatio: 2 / 3, cacheReplayRatio: 1 / 3 }]);
    expect(metrics.sum('cache_hit_ratio', { window: 'last' })).toBe(2 / 3);
    expect(metrics.sum('cache_replay_ratio', { window: 'last' })).toBe(1 / 3);
  });

  it('judges a scenario against its healthy ranges, and never on weak data', async () => {
    const scenarios = {
      'good-1min': [{}, {}, {}],
      'slow-1min': [{ over: 200, unmuteLag: 1500 }, {}, { muteLag: 'never' }],
      'short-1min': [{}],
      'crowded-1min': [{ inRoi: 100, expectedMute: 0 }],
      'dead-1min': [{}, {}, {}],
    };
    const service = await startReading({
      files: sweepFiles(scenarios, { banners: { 'dead-1min': ['perception'] } }),
      clock: manualClock(SWEEP_START + DAY),
    });
    const [suite] = (await service.api('suites')).suites;
    const statuses = Object.fromEntries(
      suite.scenarios.map(({ name, figures }) => [
        name,
        Object.fromEntries(figures.map((f) => [f.name, f.status])),
      ]),
    );
    expect(new Set(Object.values(statuses.good))).toEqual(new Set(['healthy']));
    expect(new Set(Object.values(statuses.dead))).toEqual(new Set(['untrusted']));
    expect(statuses).toMatchObject({
      slow: {
        unmuteCorrectRatio: 'unhealthy',
        unmuteWorstLagSeconds: 'unhealthy',
        muteWorstLagSeconds: 'never',
      },
      short: { muteCorrectRatio: 'few_frames' },
      crowded: { muteCorrectRatio: 'not_targeted' },
    });
    const slow = suite.scenarios.find(({ name }) => name === 'slow');
    expect(slow.figures.find(({ name }) => name === 'unmuteCorrectRatio').value).toBe(
      (await service.metrics()).sum('scenario_unmute_correct_ratio', { scenario: 'slow' }),
    );
    const { groups } = await service.api(`runs/${slow.runKey}`);
    expect(groups.find(({ health }) => health.name === 'slow').health.figures).toEqual(slow.figures);
    const text = await service.text('/');
    for (const words of [
      'n/a not targeted',
      'never ✕ in 1 clip',
      'only 300 frames',
      'perception likely dead',
    ])
      expect(text).toContain(words);
  });
});

describe('the status', () => {
  it("gives an unreadable file's cause, and a destination's backlog and last error", async () => {
    const [port] = await freePorts(1);
    const service = await startReading({
      files: { 'a.json': runAt(0, [passing('a')]) },
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}` },
    });
    await service.land({ 'out/report.json': '{"id": "tpreport_1", "tests": [' });
    await service.advance(HOUR);
    await expect.poll(async () => (await service.api('status')).destinations[0].lastError).toBeDefined();
    const { folders, unreadable, destinations } = await service.api('status');
    expect(folders).toMatchObject([{ path: service.dir, suite: 'shop', exists: true }]);
    expect(unreadable).toMatchObject([{ path: join(service.dir, 'out/report.json'), reason: 'truncated' }]);
    expect(destinations).toMatchObject([{ isUp: false, pending: 2, sent: 0 }]);
    for (const path of ['/', '/status']) {
      const text = await service.text(path);
      expect(text).toMatch(/1 unreadable file .*1 trace destination failing/);
      expect(text).toContain(unreadable[0].message);
      expect(text).toContain(destinations[0].lastError.message);
    }
  });
});
