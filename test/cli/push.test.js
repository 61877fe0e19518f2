import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { CORPUS, describeShared, PROJECT, tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite, surefireClass } from '../support/junit.js';
import { playwrightReport, spec } from '../support/playwright.js';
import { freePorts } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, manualClock, MINUTE, startService } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest, resultFiles, T0 } from '../support/testpilot.js';
import { trial } from '../support/trials.js';

const TOKEN = { TESTRUN_PUSH_TOKEN: 'push-token-1' };
const GITHUB = { GITHUB_ACTIONS: 'true', GITHUB_RUN_ID: '900', GITHUB_REF_NAME: 'main' };
const STORED = {
  runs: [
    {
      suite: 'shop',
      outcome: 'passed',
      closed: true,
      late: false,
      tests: { added: 1, known: 0, revised: 0 },
    },
  ],
};

const folderOf = (files) => writeTree(tempDir(), files);
const pilotFolder = (name, tests, fields) =>
  folderOf(
    outputFolder(
      '.',
      pilotReport(
        name,
        tests.map((test) => pilotTest(test, fields)),
      ),
    ),
  );

function push({ url }, folder, args = [], env = {}) {
  return runCommand(['push', folder, '--to', url, '--suite', 'shop', ...args], { env: { ...TOKEN, ...env } });
}

async function startCentral(config, now = T0 + MINUTE) {
  const service = await startService({ env: TOKEN, config, clock: manualClock(now) });
  const runs = () =>
    service.ledger.runs
      .all()
      .map(({ id, header, outcome }) => [header.runId, outcome, service.ledger.tests.idsOf(id).length]);
  return { ...service, runs };
}

/** Pushing a folder must give the series that watching it gives. */
async function expectSameAsWatching(folder) {
  const now = Date.now() + 365 * DAY;
  const watcher = await startService({ dir: folder, clock: manualClock(now) });
  const central = await startCentral({ server: { push: { body_limit: '512KiB' } } }, now);
  await push(central, folder);
  for (const service of [watcher, central]) await service.advance(DAY);
  const [expected, pushed] = await Promise.all(
    [watcher, central].map(async (service) =>
      (await service.metrics())
        .results()
        .map(({ name, labels, value }) => `${name} ${JSON.stringify(labels)} ${value.toPrecision(9)}`),
    ),
  );
  expect(expected).not.toEqual([]);
  expect(pushed.sort()).toEqual(expected.sort());
  expect(central.spans().length).toBe(watcher.spans().length);
}

describe('push', () => {
  it("counts a job's many files once, closes its run at once and prints the link", async () => {
    const central = await startCentral({ traces: { link: 'http://jaeger.test/trace/{trace_id}' } });
    const folder = pilotFolder('a', ['pays', 'ships']);
    const env = {
      ...GITHUB,
      GITHUB_HEAD_REF: 'fix',
      TRACEPARENT: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01`,
    };
    expect(await push(central, folder, ['--label', 'team=cart'], env)).toMatchObject({
      code: 0,
      stdout: `shop, run 900: passed; 2 tests added. Trace: http://jaeger.test/trace/${'ab'.repeat(16)}\n`,
      stderr: '',
    });
    expect((await push(central, folder, ['--label', 'team=cart'], env)).stdout).toContain('2 already known');
    const page = await central.metrics();
    expect(page.sum('runs_total', { team: 'cart', ref_kind: 'other', format: 'testpilot' })).toBe(1);
    expect(page.sum('tests_total')).toBe(2);
    expect(central.spans().at(-1)).toMatchObject({
      parentSpanId: 'cd'.repeat(8),
      attributes: { 'vcs.ref.head.name': 'fix', 'cicd.pipeline.run.id': '900' },
    });
  });

  it('closes a run with its last shard, however many files each has', async () => {
    const central = await startCentral({}, Date.now());
    const shard = (index, ...names) => {
      const files = Object.fromEntries(
        names.map((name) => [`${name}/TEST-${name}.xml`, surefireClass(name)]),
      );
      return push(central, folderOf(files), ['--run-id', 'r', '--shard', `${index}/2`]);
    };
    expect((await shard(2, 'A', 'B')).stdout).toContain('waiting for other shards');
    await central.advance(10 * MINUTE);
    await shard(1, 'C', 'D');
    expect(central.runs()).toEqual([['r', 'passed', 4]]);
    expect(central.spans().at(-1).attributes['testrun.run.tests.passed']).toBe(4);
  });

  it("takes the shard from Playwright's report", async () => {
    const central = await startCentral();
    for (const current of [1, 2]) {
      const report = playwrightReport([spec(`test ${current}`)], {
        config: { shard: { current, total: 2 } },
      });
      await push(central, folderOf({ 'report.json': report }), [], GITHUB);
      expect(central.runs()).toEqual([['900', current === 2 ? 'passed' : null, current]]);
    }
  });

  it('ends a killed shard as incomplete, and keeps its re-run apart and whole', async () => {
    const central = await startCentral();
    const killed = folderOf(resultFiles('.', pilotReport('b', [pilotTest('ships')])));
    await push(central, killed, ['--shard', '2/2'], GITHUB);
    await push(central, pilotFolder('a', ['pays']), ['--shard', '1/2'], GITHUB);
    const again = pilotFolder('c', ['ships', 'bills'], { at: T0 + 30_000 });
    await push(central, again, ['--shard', '2/2'], { ...GITHUB, GITHUB_RUN_ATTEMPT: '2' });
    await central.advance(16 * MINUTE);
    expect(central.runs()).toEqual([
      ['900', 'incomplete', 2],
      ['900.2', 'passed', 2],
    ]);
  });

  it('keeps a retried GitLab job apart from its first try', async () => {
    const central = await startCentral();
    const env = { GITLAB_CI: 'true', CI_PIPELINE_ID: '77' };
    await push(central, pilotFolder('a', ['pays'], { status: 3 }), [], env);
    await push(central, pilotFolder('b', ['pays'], { at: T0 + 30_000 }), [], env);
    expect(central.runs()).toEqual([
      ['77', 'failed', 1],
      ['77.2', 'passed', 1],
    ]);
  });

  it('warns when a second job adds to a run that has closed', async () => {
    const central = await startCentral();
    await push(central, pilotFolder('a', ['pays']), [], GITHUB);
    expect((await push(central, pilotFolder('b', ['ships']), [], GITHUB)).stderr).toContain('already closed');
  });

  it('does not fold a history of runs into the pipeline that pushes it', async () => {
    const central = await startCentral();
    const night = (name, at) => outputFolder(name, pilotReport(name, [pilotTest('pays', { at })]));
    await push(central, folderOf({ ...night('a', T0 - DAY), ...night('b', T0) }), [], GITHUB);
    expect((await central.metrics()).sum('runs_total')).toBe(2);
  });

  describe('with benchmarks', () => {
    const evaluation = (id, benchmark, outcome) => ({
      testrun: 1,
      id,
      startTime: new Date(T0).toISOString(),
      benchmark,
      tests: ['a', 'b'].map((name) => ({ name: `${id} ${name}`, outcome })),
    });
    const scoresOf = async (central, label) =>
      Object.fromEntries(
        (await central.metrics())
          .results()
          .filter(({ name }) => name === 'testrun_benchmark_score')
          .map(({ labels, value }) => [labels[label], value]),
      );
    const SUMS = evaluation('one', { name: 'sums' }, 'passed');
    const MAPS = evaluation('two', { name: 'maps' }, 'failed');

    it.each([
      ['one job', [{ 'a.json': SUMS, 'b.json': MAPS }]],
      ['two jobs', [{ 'a.json': SUMS }, { 'b.json': MAPS }]],
    ])('scores each of those that %s of a pipeline ran by itself', async (_, jobs) => {
      const central = await startCentral();
      for (const files of [...jobs, ...jobs])
        expect(await push(central, folderOf(files), [], GITHUB)).toMatchObject({ code: 0, stderr: '' });
      expect(central.runs().sort()).toEqual([
        ['900', 'failed', 2],
        ['900', 'passed', 2],
      ]);
      await expect.poll(() => scoresOf(central, 'benchmark')).toEqual({ sums: 1, maps: 0 });
    });

    it("joins each environment's shards, and takes no one shard's suite for the run's", async () => {
      const central = await startCentral();
      for (const [shard, suite] of [
        [1, 'Reads'],
        [2, 'Writes'],
      ]) {
        const files = {
          'a.json': evaluation(`a${shard}`, { name: 'sums', suite, environment: 'staging' }, 'passed'),
          'b.json': evaluation(`b${shard}`, { name: 'sums', suite, environment: 'live' }, 'failed'),
        };
        await push(central, folderOf(files), ['--shard', `${shard}/2`], GITHUB);
      }
      expect(central.runs().sort()).toEqual([
        ['900', 'failed', 4],
        ['900', 'passed', 4],
      ]);
      await expect.poll(() => scoresOf(central, 'benchmark_environment')).toEqual({ staging: 1, live: 0 });
      expect(central.ledger.runs.all().map(({ header }) => header.benchmark.suite)).toEqual([
        undefined,
        undefined,
      ]);
    });
  });

  it('gets a run through a small body limit as one run', async () => {
    const central = await startCentral({ server: { push: { body_limit: '8KiB' } } });
    const cases = Array.from({ length: 150 }, (_, index) => junitCase(`case ${index}`));
    const suites = [
      junitSuite(cases.slice(0, 70), { name: 'one' }),
      junitSuite(cases.slice(70), { name: 'two' }),
    ];
    const { code, stdout } = await push(central, folderOf({ 'junit.xml': junitReport(suites) }));
    expect([code, stdout]).toEqual([0, expect.stringContaining('150 tests added')]);
    expect(central.runs()).toEqual([[undefined, 'passed', 150]]);
    expect(central.spans().at(-1).attributes['testrun.run.tests.passed']).toBe(150);
  });

  it('fails, and does not call the run passed, where one test cannot fit', async () => {
    const central = await startCentral({ server: { push: { body_limit: '8KiB' } } });
    const tests = [pilotTest('short'), pilotTest('long', { at: T0 + 1, steps: Array(100).fill({}) })];
    const { code, stderr } = await push(central, folderOf({ 'report.json': pilotReport('a', tests) }));
    expect([code, stderr]).toEqual([1, expect.stringContaining('Left out 1 test')]);
    expect(central.runs()).toEqual([[undefined, 'incomplete', 1]]);
  });

  it('sends what it can read and exits with 1, as it does on finding nothing', async () => {
    const central = await startCentral();
    const folder = writeTree(pilotFolder('a', ['pays']), { 'other/junit.xml': '<testsuite name="a"><testc' });
    expect(await push(central, folder)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('junit.xml'),
    });
    expect(central.runs()).toHaveLength(1);
    expect(await push(central, tempDir())).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No results'),
    });
  });

  it("points at --to where the path is not the exporter's", async () => {
    const { url } = await startCentral();
    const { stderr } = await push({ url: `${url}/ui` }, pilotFolder('a', ['pays']));
    expect(stderr).toMatch(/HTTP 404.*check --to/);
  });

  it('gives the same series as watching the examples', () => expectSameAsWatching(join(PROJECT, 'examples')));
});

describe('push, over the wire', () => {
  it('sends no secret and no local path', async () => {
    const receiver = await startReceiver({ answer: () => ({ body: STORED }) });
    const test = { name: 'signs in with hunter22', outcome: 'passed', secrets: ['hunter22'] };
    const artifacts = [{ kind: 'video', path: 'clip.webm' }];
    const folder = folderOf({ 'run.json': { testrun: 1, tests: [{ ...test, artifacts }] } });
    await push(receiver, folder);
    await push(receiver, folder, ['--artifact-base-url', 'https://ci.test/5']);
    const [bare, linked] = receiver.requests.map(({ json }) => json);
    expect(JSON.stringify(bare)).not.toMatch(/hunter22|clip\.webm|testrun-/);
    expect(linked.tests[0].artifacts).toEqual([{ kind: 'video', url: 'https://ci.test/5/clip.webm' }]);
  });

  it('tries again after a dropped connection and a busy answer', async () => {
    const answers = ['reset', { status: 503 }, { body: STORED }];
    const receiver = await startReceiver({ answer: () => answers.shift() });
    expect((await push(receiver, pilotFolder('a', ['pays']))).code).toBe(0);
    expect(receiver.requests).toHaveLength(3);
  });

  it.each([
    [{ status: 429, headers: { 'retry-after': '3600' } }, [], 'Gave up'],
    ['hang', ['--timeout', '2s'], 'no answer in time'],
    [{ status: 401, body: { error: 'Not push-token-1.' } }, [], 'HTTP 401 Unauthorized. Not [redacted].'],
    [{ status: 200, body: 'Welcome' }, [], "not an exporter's answer"],
    [{ status: 307, headers: { location: '/elsewhere' } }, [], 'check --to'],
  ])('exits with 1 after one request that is answered with %j', async (answer, args, message) => {
    const receiver = await startReceiver({ answer: () => answer });
    const result = await push(receiver, pilotFolder('a', ['pays']), args);
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
    expect(receiver.requests).toHaveLength(1);
  });

  it('gives up on an exporter that is down, and asks for a token before trying', async () => {
    const target = { url: `http://127.0.0.1:${(await freePorts(1))[0]}` };
    const folder = pilotFolder('a', ['pays']);
    expect(await push(target, folder, ['--timeout', '1s'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ECONNREFUSED'),
    });
    expect((await push(target, folder, [], { TESTRUN_PUSH_TOKEN: '' })).code).toBe(2);
  });
});

describeShared('push, on the corpus', () => {
  trial.each([
    'ctrf',
    'halos',
    'inspect',
    'junit',
    'playwright',
    'playwright-trace',
    'promptfoo',
    'testpilot',
  ])('gives the same series as watching %s', (format) => expectSameAsWatching(join(CORPUS, format)));
});
