import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import {
  addRoundsUntil,
  DemoFolder,
  demoConfig,
  generateHistory,
  generateRound,
  writeDemoFiles,
} from '../../src/demo/index.js';
import { roundOf } from '../../src/demo/round.js';
import { runCli, startExporter } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';
import { trial } from '../support/trials.js';

const NOW = Date.parse('2026-11-02T09:30:00Z');
const STOREFRONT = { suite: 'demo-storefront' };

async function serveHistory(suite = '') {
  const dir = tempDir();
  const files = generateHistory({ now: NOW }).filter(({ path }) => path.startsWith(suite));
  writeDemoFiles(dir, files);
  return startService({ dir, config: demoConfig(dir), clock: manualClock(NOW) });
}

const testsIn = (metrics, state) => [
  ...new Set(metrics.all('test_info', { ...STOREFRONT, state }).map(({ labels }) => labels.test)),
];

describe('the generated history', () => {
  it('is the same for the same seed, and not for another', () => {
    const history = (seed) => generateHistory({ seed, now: NOW, days: 2 });
    expect(history(7)).toEqual(history(7));
    expect(history(8)).not.toEqual(history(7));
  });

  it('is written with the times at which its runs ended', () => {
    const dir = tempDir();
    writeDemoFiles(dir, generateHistory({ now: NOW, days: 1 }));
    const folder = join(dir, STOREFRONT.suite);
    const reports = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('report.json'));
    const times = reports.sort().map((path) => statSync(join(folder, path)).mtimeMs);
    expect(times).toEqual([NOW - DAY, NOW]);
  });

  trial('is read without a problem, and tells its story', async () => {
    const service = await serveHistory();
    await service.advance(MINUTE);
    const metrics = await service.metrics();
    expect(service.warnings()).toEqual([]);
    expect(metrics.sum('open_runs')).toBe(0);
    expect(metrics.by('format', 'runs_total')).toEqual({
      testpilot: 31,
      junit: 31,
      halos: 22,
      testrun: 94,
      playwright: 31,
    });
    for (const { value } of metrics.all('last_run_timestamp_seconds'))
      expect(NOW / 1000 - value).toBeLessThan(15);

    const hits = metrics.by('window', 'cache_hit_ratio', STOREFRONT);
    expect(hits.baseline).toBeGreaterThan(0.9);
    expect(hits.recent).toBeLessThan(0.75);
    expect(testsIn(metrics, 'flaky')).toEqual(['Track an order']);
    expect(testsIn(metrics, 'newly_broken')).toEqual(['Apply a coupon']);
    expect(testsIn(metrics, 'fixed')).toEqual(['Change the address']);
    const drifting = metrics.all('scenario_drift_signature').filter(({ value }) => value === 1);
    expect(drifting).toMatchObject([{ labels: { suite: 'demo-safety-3d', scenario: 'fast' } }]);
    expect(
      Object.keys(
        metrics.by('configuration', 'configuration_score_ratio', { suite: 'demo-benchmark' }),
      ).sort(),
    ).toEqual(['careful', 'fast']);
    expect(metrics.sum('llm_cost_usd_total', STOREFRONT)).toBeGreaterThan(0);
  });

  it('breaks three tests with one commit, names the cause and step, and mends them', async () => {
    const suite = { suite: 'demo-checkout' };
    const service = await serveHistory(suite.suite);
    const commitOf = (round) => roundOf(1, round, NOW).commit;
    let metrics = await service.metrics();
    expect(metrics.by('owner', 'broken_tests', suite)).toEqual({ accounts: 3 });
    expect(metrics.all('broken_failure_streak', suite)).toMatchObject([
      {
        value: 3,
        labels: {
          message: "Element not found: getByRole('button', { name: 'Sign in' })",
          step: 'Sign in',
          first_commit: commitOf(-2),
          commits_url: `https://github.example/acme/shop/compare/${commitOf(-3)}...${commitOf(-2)}`,
        },
      },
    ]);
    expect(metrics.by('state', 'tests_in_state', suite)).toMatchObject({
      newly_broken: 3,
      fixed: 2,
      flaky: 1,
      passing: 2,
    });
    const slower = metrics.all('slowdown_seconds', { ...suite, step: 'Search' });
    expect(slower).toMatchObject([{ labels: { commit: commitOf(-4) }, value: expect.closeTo(3.5, 0) }]);

    for (let round = 1; round <= 5; round++) {
      const files = generateRound(1, round, NOW + round * MINUTE);
      writeDemoFiles(
        service.dir,
        files.filter(({ path }) => path.startsWith(suite.suite)),
      );
      await service.advance(MINUTE);
      await service.advance(0);
    }
    metrics = await service.metrics();
    expect(metrics.by('state', 'tests_in_state', suite)).toMatchObject({
      newly_broken: 0,
      fixed: 5,
      flaky: 1,
    });
    expect([...metrics.all('broken_tests', suite), ...metrics.all('slowdown_seconds', suite)]).toEqual([]);
  });

  trial('spoils the cache from one commit on, and breaks the coupon at its own step', async () => {
    const service = await serveHistory(STOREFRONT.suite);
    const commitOf = (round) => roundOf(1, round, NOW).commit;
    const metrics = await service.metrics();
    const [decline] = metrics.all('decline_start_timestamp_seconds', { decline: 'cache' });
    expect(decline.labels.first_commit).toBe(commitOf(-4));
    const lost = metrics.all('cache_lost_step_tests').sort((a, b) => b.value - a.value);
    expect(lost.slice(0, 3)).toMatchObject(
      Array(3).fill({ value: 16, labels: { first_commit: commitOf(-4) } }),
    );
    expect(lost.slice(0, 3).map(({ labels }) => labels.step)).toContain(decline.labels.step);

    const [broken] = metrics.all('broken_failure_streak');
    expect(broken.labels).toMatchObject({ first_commit: commitOf(-2), last_pass_commit: commitOf(-3) });
    const differences = service
      .spans()
      .filter(({ name, attributes }) => name === 'Apply a coupon' && attributes['testrun.failure.cause'])
      .map(({ attributes }) => attributes['testrun.failure.first_difference']);
    expect(differences).toEqual(Array(6).fill('Apply the coupon'));
  });

  it('recovers and declines again in later rounds', () => {
    const replayedIn = (index) => generateRound(1, index, NOW)[0].content.match(/"executionMode":2/g).length;
    expect([0, 20, 42, 62, 420].map((index) => replayedIn(index) > 100)).toEqual([
      false,
      true,
      false,
      true,
      false,
    ]);
  });
});

describe('a demo that is left running', () => {
  it('removes its oldest files', () => {
    const folder = new DemoFolder(tempDir());
    for (let round = 0; round < 20; round++) folder.advance(NOW + round * MINUTE);
    const runs = readdirSync(join(folder.results, STOREFRONT.suite));
    expect(runs).toHaveLength(42);
    expect(runs.at(-1)).toBe('20261102-094900');
  });

  it('outlives a round that cannot be written, and slows down after 200', async () => {
    const stopping = new AbortController();
    const waits = [];
    const sleep = async (ms) => void (waits.push(ms) === 202 && stopping.abort());
    const folder = {
      advance: vi.fn().mockImplementationOnce(() => {
        throw new Error('no space left');
      }),
    };
    const log = { warn: vi.fn() };
    await addRoundsUntil(stopping.signal, folder, {
      intervalMs: MINUTE,
      clock: { now: () => NOW, sleep },
      log,
    });
    expect(log.warn).toHaveBeenCalledExactlyOnceWith('Cannot add demo runs: no space left');
    expect(folder.advance).toHaveBeenCalledTimes(201);
    expect(waits.slice(199)).toEqual([MINUTE, HOUR, HOUR]);
  });
});

describe('the demo command', () => {
  const runsOf = async (demo) => (await demo.metrics()).sum('runs_total', STOREFRONT);

  trial('keeps adding runs, leaves real data alone and cleans up after itself', async () => {
    const [temporary, home] = [tempDir(), tempDir()];
    writeTree(home, {
      'config.yaml': 'watch: [{ path: real }]\nstate_dir: state\n',
      'real/run.json': { testrun: 1, tests: [{ name: 'Checkout', outcome: 'passed' }] },
    });
    const env = {
      TMPDIR: temporary,
      TESTRUN_STATE_DIR: join(home, 'other'),
      TESTRUN_PUSH_TOKEN: 'a-push-token',
    };
    const demo = await startExporter(['--config', 'config.yaml', '--interval', '2s'], {
      command: 'demo',
      cwd: home,
      env,
    });
    const atStart = await runsOf(demo);
    await expect.poll(() => runsOf(demo), { interval: 250 }).toBeGreaterThan(atStart);
    expect((await demo.metrics()).sum('runs_total', { suite: 'real' })).toBeUndefined();
    const push = await runCommand(['push', 'real', '--to', demo.url, '--suite', 'real'], { cwd: home, env });
    expect(push.code).toBe(1);
    expect(readdirSync(temporary)).toHaveLength(1);

    expect(await demo.stop('SIGHUP')).toMatchObject({ code: 0 });
    expect(readdirSync(temporary)).toEqual([]);
    expect(readdirSync(home).sort()).toEqual(['config.yaml', 'real']);
  });

  trial('continues the history in --dir with a run dated now', async () => {
    const dir = join(tempDir(), 'demo');
    const first = await startExporter(['--dir', dir, '--interval', '1h'], { command: 'demo' });
    expect(await runsOf(first)).toBe(31);
    await first.stop();

    const restartedAt = Date.now() / 1000;
    const second = await startExporter(['--dir', dir, '--interval', '1h'], { command: 'demo' });
    expect(await runsOf(second)).toBe(32);
    expect((await second.metrics()).sum('last_run_timestamp_seconds', STOREFRONT)).toBeGreaterThan(
      restartedAt,
    );
  });

  it("refuses a --dir that holds someone else's files", async () => {
    const dir = writeTree(tempDir(), { 'results/report.json': '{}' });
    expect(await runCli(['demo', '--dir', dir, '--port', '0'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('new or empty folder'),
    });
    expect(readFileSync(join(dir, 'results/report.json'), 'utf8')).toBe('{}');
    expect(existsSync(join(dir, 'state'))).toBe(false);
  });

  it('refuses an interval under a second', async () => {
    expect(await runCli(['demo', '--interval', '5ms', '--port', '0'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--interval'),
    });
  });
});
