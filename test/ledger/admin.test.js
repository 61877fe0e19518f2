import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { countersOn, fail, pass, runFile, statesOn, story } from '../history/support.js';
import { startReading } from '../server/api-client.js';
import { runCli, startExporter } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { HOUR } from '../support/service.js';
import { describeTrial } from '../support/trials.js';

const stateOf = ({ home }) => join(home, 'state');
const admin = (service, ...args) => runCommand(['admin', ...args, '--state-dir', stateOf(service)]);
const broken = story({ pay: '✓✓✓✓✗' });

describe('forget-run', () => {
  it('takes a run out of a running exporter for good, and no counter falls', async () => {
    const service = await startReading({ files: broken });
    const [before, { run, tests }] = [await service.metrics(), await service.newest()];
    expect((await admin(service, 'forget-run', run.key, '--dry-run')).stdout).toMatch(
      /^Would forget the run .*6 tests[^]*Nothing was changed/,
    );
    expect(statesOn(await service.metrics()).pay).toBe('newly_broken');

    expect(await admin(service, 'forget-run', run.key)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Done: forget/),
    });
    const after = await service.metrics();
    expect([statesOn(after).pay, after.sum('pass_ratio', { window: 'last' })]).toEqual(['passing', 1]);
    expect(countersOn(after)).toEqual(countersOn(before));
    expect([
      (await service.get(`/runs/${run.key}`)).status,
      (await service.get(`/tests/${tests[0].key}`)).status,
    ]).toEqual([404, 404]);

    const restarted = await service.restart({ watch: { formats: ['testrun'] } });
    await restarted.land({ 'copy.json': broken['run-4.json'] });
    expect((await restarted.metrics()).results()).toEqual(after.results());
    expect(service.warnings()).toEqual([]);
  });

  it('drops its spans that were still waiting, and does not count them as sent', async () => {
    const first = await startReading({ files: broken });
    const { run } = await first.newest();
    await first.stop();
    await admin(first, 'forget-run', run.key);
    const receiver = await startReceiver();
    const [delivery] = (await first.restart({ env: receiver.env })).deliveries;
    await expect.poll(() => delivery.status()).toMatchObject({ pending: 0, sent: 4 * 7 });
    expect(receiver.spans.filter(({ traceId }) => traceId !== run.traceId)).toHaveLength(4 * 7);
    expect(receiver.spans).toHaveLength(4 * 7);
  });

  it('says what is wrong with a key or a folder', async () => {
    const service = await startReading({ files: broken });
    const { run, tests } = await service.newest();
    expect(await admin(service, 'forget-run', tests[0].key)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(run.key),
    });
    expect(await admin({ home: tempDir() }, 'forget-run', run.key)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no readable state'),
    });
  });
});

it('forget-suite takes its series away, and its counters go on if results come again', async () => {
  const service = await startReading({ files: broken });
  await service.stop();
  expect((await admin(service, 'forget-suite', 'shpo')).stderr).toContain('The state has "shop"');
  expect((await admin(service, 'forget-suite', 'shop')).stdout).toContain('5 runs and 30 test results');
  const restarted = await service.restart({ watch: { formats: ['testrun'] } });
  expect((await restarted.metrics()).results()).toEqual([]);
  await restarted.land(runFile(5, [fail('pay')]));
  const metrics = await restarted.metrics();
  expect([metrics.sum('tests_total'), statesOn(metrics)]).toEqual([31, { pay: 'failing' }]);
});

describe('rename-suite', () => {
  async function expectOneHistory(service, runs = 6) {
    const metrics = await service.metrics();
    expect(metrics.by('suite', 'tests_total')).toEqual({ store: 31 });
    expect(metrics.by('suite', 'test_failure_streak', { test: 'pay' })).toEqual({ store: 2 });
    expect(metrics.all('broken_failure_streak')).toMatchObject([{ labels: { first_commit: 'c4' } }]);
    expect(service.ledger.runs.all()).toHaveLength(runs);
  }

  it('carries history and counters over, and later results under either name follow', async () => {
    const service = await startReading({ files: { ...broken, ...runFile(-1, []) } });
    expect((await admin(service, 'rename-suite', 'shop', 'store')).code).toBe(0);
    await service.land(runFile(5, [fail('pay')]));
    await expectOneHistory(service, 7);
    const unchanged = await service.restart();
    expect(unchanged.warnings()).toEqual([expect.stringContaining('Suite "shop" was renamed')]);
    const renamed = await unchanged.restart({ watch: { suite: 'store' } });
    await renamed.advance(HOUR);
    await expectOneHistory(renamed, 7);
    expect(renamed.warnings()).toEqual([]);
  });

  it('joins a history that was already recorded again under the new name', async () => {
    const first = await startReading({ files: broken });
    const service = await first.restart({ watch: { suite: 'store' } });
    expect(service.warnings()).toEqual([expect.stringContaining('admin rename-suite "shop" "store"')]);
    await service.land(runFile(5, [fail('pay')]));
    expect((await admin(service, 'rename-suite', 'shop', 'store')).stdout).toContain('kept once: 5');
    await expectOneHistory(service);
    const restarted = await service.restart({ watch: { suite: 'store', formats: ['testrun'] } });
    await expectOneHistory(restarted);
    expect(restarted.warnings()).toEqual([]);
  });
});

it('redact leaves no byte of a secret in the state of a running exporter, and keeps every history', async () => {
  const secret = 'acct-55120-zebra';
  const testOf = (hour) => {
    const steps = [
      {
        name: `Open ${secret}`,
        outcome: hour === 2 ? 'failed' : 'passed',
        actions: [{ name: 'type', type: secret }],
      },
    ];
    const fields = {
      steps,
      reason: secret,
      scores: [{ name: secret, value: 1 }],
      attributes: { account: secret },
    };
    return hour === 2
      ? fail(`pays ${secret}`, `No funds in ${secret}`, fields)
      : pass(`pays ${secret}`, fields);
  };
  const files = Object.assign(
    {},
    ...[0, 1, 2].map((hour) => runFile(hour, [testOf(hour)], { name: secret, commit: `c${hour}-${secret}` })),
  );
  const service = await startReading({ files });
  const holders = () =>
    readdirSync(stateOf(service)).filter((name) =>
      readFileSync(join(stateOf(service), name)).includes(secret),
    );
  const redaction = { patterns: ['acct-\\d+-\\w+'] };
  const config = join(writeTree(tempDir(), { 'config.yaml': { redaction } }), 'config.yaml');
  const spanIds = service.spans().map(({ spanId }) => spanId);

  expect((await admin(service, 'redact', '--config', config, '--dry-run')).stdout).toContain(
    'Would redact 3 results, 3 runs',
  );
  expect((await service.metrics()).text).toContain(secret);
  expect((await admin(service, 'redact', '--config', config)).code).toBe(0);
  expect((await service.metrics()).text + JSON.stringify(service.spans())).not.toContain(secret);
  expect(service.spans().map(({ spanId }) => spanId)).toEqual(spanIds);
  expect(holders()).toEqual([]);

  const restarted = await service.restart({ config: { redaction }, watch: { formats: ['testrun'] } });
  await restarted.land(runFile(3, [testOf(2)]));
  const metrics = await restarted.metrics();
  expect([
    metrics.sum('tests_total'),
    metrics.sum('test_judged_executions'),
    metrics.sum('test_failure_streak'),
  ]).toEqual([4, 4, 2]);
});

describeTrial('after a crash', () => {
  /** A backup of two runs, made by `backUp`, and a state of four whose process was killed. */
  async function crashed(backUp) {
    const home = tempDir();
    const [results, state, backup] = ['results', 'state', 'backup.db'].map((name) => join(home, name));
    const serve = () => startExporter([results, '--state-dir', state]);
    const files = Object.entries(broken);
    writeTree(results, Object.fromEntries(files.slice(0, 2)));
    const exporter = await serve();
    await backUp(join(state, 'ledger.db'), backup, home);
    writeTree(results, Object.fromEntries(files.slice(2, 4)));
    await expect.poll(async () => (await exporter.metrics()).sum('runs_total')).toBe(4);
    exporter.child.kill('SIGKILL');
    await exporter.exited;
    rmSync(results, { recursive: true });
    return {
      home,
      state,
      backup,
      serve,
      runs: async () => (await (await serve()).metrics()).sum('runs_total'),
    };
  }
  const byAdmin = async (_path, backup, home) =>
    expect((await admin({ home }, 'backup', backup)).stdout).toContain('2 runs');
  const bySqlite = async (path, backup) => {
    const connection = new Sqlite(path, { readonly: true });
    await connection.backup(backup);
    connection.close();
  };

  it('restore gives just the backup, and refuses a bad one or a state in use', async () => {
    const { home, backup, runs } = await crashed(byAdmin);
    writeFileSync(`${backup}.cut`, readFileSync(backup).subarray(0, 100_000));
    expect(await admin({ home }, 'restore', `${backup}.cut`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('was not changed'),
    });
    expect((await admin({ home }, 'restore', backup)).code).toBe(0);
    expect(await runs()).toBe(2);
    expect(await admin({ home }, 'restore', backup)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Stop it'),
    });
  });

  it('a dry run of restore loses nothing', async () => {
    const { home, backup, runs } = await crashed(byAdmin);
    expect((await admin({ home }, 'restore', backup, '--dry-run')).stdout).toContain('Would replace');
    expect(await runs()).toBe(4);
  });

  it.each([
    ['admin', byAdmin],
    ['SQLite', bySqlite],
  ])('a backup by %s that is copied over the state is not mixed with the old log', async (_name, backUp) => {
    const { state, backup, runs } = await crashed(backUp);
    copyFileSync(backup, join(state, 'ledger.db'));
    const refusal = await runCli(['serve', tempDir(), '--state-dir', state, '--port', '0']);
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('has been replaced') });
    for (const suffix of ['-wal', '-shm']) rmSync(join(state, `ledger.db${suffix}`));
    expect(await runs()).toBe(2);
  });

  it('a restore that was cut off half-way is finished at the next start', async () => {
    const { state, backup, runs } = await crashed(byAdmin);
    copyFileSync(backup, join(state, 'ledger.db.next'));
    expect([await runs(), existsSync(join(state, 'ledger.db.next'))]).toEqual([2, false]);
  });
});
