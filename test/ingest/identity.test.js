import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fail, pass, runFile, statesOn, story } from '../history/support.js';
import { startCli, startExporter } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite, STAMP_MS } from '../support/junit.js';
import { DAY, HOUR, manualClock, MINUTE, SECOND, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';
import { describeTrial } from '../support/trials.js';

const TOKEN = 'a-token-for-these-tests';
const env = { TESTRUN_PUSH_TOKEN: TOKEN };
const broken = story({ pay: '✓✓✓✗✗' });
const FAILURE = '<failure message="no"/>';

async function push({ url }, file, query = 'suite=shop') {
  const body = JSON.stringify(Object.values(file)[0]);
  return (
    await fetch(`${url}/api/v1/runs?${query}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body,
    })
  ).json();
}

const streaksBy = (metrics, label) => metrics.by(label, 'test_failure_streak', { test: 'pay' });

describe('labels are not identity', () => {
  it('so history continues when a watch entry gains one, and the old set goes quiet', async () => {
    const first = await startService({ files: { ...broken, ...runFile(-1, []) } });
    const service = await first.restart({ watch: { labels: { team: 'a' }, formats: ['testrun'] } });
    expect(streaksBy(await service.metrics(), 'team')).toEqual({ a: 2 });
    await service.land(runFile(5, [fail('pay')]));
    const metrics = await service.metrics();
    expect([streaksBy(metrics, 'team'), metrics.by('team', 'broken_tests')]).toEqual([{ a: 3 }, { a: 1 }]);
    expect([metrics.by('team', 'tests_total'), metrics.sum('runs_total')]).toEqual([
      { undefined: 30, a: 1 },
      7,
    ]);
    expect(streaksBy(await (await service.restart({ watch: {} })).metrics(), 'team')).toEqual({
      undefined: 3,
    });
  });

  it('and when pushes gain one, unless the old set turns out to run beside the new', async () => {
    const service = await startService({ env });
    for (const [name, run] of Object.entries(broken)) await push(service, { [name]: run });
    await push(service, runFile(5, [fail('pay')]), 'suite=shop&label=team=a');
    expect(streaksBy(await service.metrics(), 'team')).toEqual({ a: 3 });
    await push(service, runFile(6, [fail('pay')]));
    expect(streaksBy(await service.metrics(), 'team')).toEqual({ a: 1, undefined: 3 });
  });

  it('but jobs of a matrix are judged apart', async () => {
    const service = await startService({ env });
    for (const hour of [0, 1, 2, 3, 4, 5]) {
      await push(service, runFile(hour, [pass('pay')]), 'suite=shop&label=os=linux');
      await push(
        service,
        runFile(hour + 0.5, [fail('pay')], { commit: `c${hour}` }),
        'suite=shop&label=os=windows',
      );
    }
    const metrics = await service.metrics();
    expect([statesOn(metrics, { os: 'linux' }), statesOn(metrics, { os: 'windows' })]).toEqual([
      { pay: 'passing' },
      { pay: 'failing' },
    ]);
  });

  it('also when they start in the same second, while a copy under other labels counts once', async () => {
    const job = (time, body) =>
      junitReport(junitSuite([junitCase('adds', { time: '0.1' }), junitCase('pays', { time }, body)]), {
        name: 'jest tests',
      });
    const files = {
      'linux/junit.xml': job('0.4', ''),
      'mirror/junit.xml': job('0.4', ''),
      'windows/junit.xml': job('0.9', FAILURE),
    };
    const first = await startService({ files, watch: { path_pattern: '{os}/**' } });
    const service = await first.restart({ watch: { path_pattern: '{os}/**', formats: ['junit'] } });
    const metrics = await service.metrics();
    expect(metrics.by('os', 'tests_total', { outcome: 'failed' })).toEqual({ linux: 0, windows: 1 });
    expect([metrics.by('os', 'tests_total'), metrics.sum('results_revised_total')]).toEqual([
      { linux: 2, windows: 2 },
      0,
    ]);
  });
});

describe('the caps', () => {
  it("count a suite's branches once, and tell the log and the pusher of a fold", async () => {
    const service = await startService({ env, dir: tempDir(), config: { metrics: { label_set_limit: 1 } } });
    await push(service, runFile(0, [pass('pay')]));
    expect(
      (await push(service, runFile(1, [pass('pay')], { branch: 'feature' }))).runs[0].folded,
    ).toBeUndefined();
    expect((await push(service, runFile(2, [pass('pay')]), 'suite=blog')).runs[0].folded).toEqual(['suite']);
    expect((await service.metrics()).by('suite', 'tests_total')).toEqual({ shop: 2, __other__: 1 });
    expect(service.warnings()).toEqual([expect.stringMatching(/label_set_limit .* "blog"/)]);
    const pushed = await runCommand(
      ['push', writeTree(tempDir(), runFile(3, [pass('pay')])), '--to', service.url, '--suite', 'blog'],
      { env },
    );
    expect(pushed.stderr).toContain('counted under suite="__other__"');
  });

  it('free the place of an idle value, whose total goes on if it returns', async () => {
    const service = await startService({
      clock: manualClock(T0 + HOUR),
      config: { metrics: { label_value_limit: 2 } },
    });
    let hour = 0;
    const run = async (...versions) => {
      await service.land(
        runFile(
          (hour += 0.01),
          versions.map((version) => pass(`on ${version}`, { agent: { name: 'support', version } })),
        ),
      );
      return (await service.metrics()).by('agent_version', 'agent_tests_total');
    };
    expect(await run('1', '2', '3')).toEqual({ 1: 1, 2: 1, __other__: 1 });
    await service.advance(31 * DAY);
    expect(await run('4', '2')).toEqual({ 2: 2, 4: 1, __other__: 1 });
    await service.advance(31 * DAY);
    expect(await run('1', '4')).toEqual({ 1: 2, 4: 2, __other__: 1 });
  });
});

it('overlapping watch entries are warned of, unless the outer one ignores the inner', async () => {
  const home = tempDir();
  const start = (ignore) =>
    startService({
      home,
      config: { watch: [{ path: 'results', ignore }, { path: 'results/web' }] },
      files: { 'web/x': '' },
    });
  const service = await start([]);
  expect(service.warnings()).toEqual([expect.stringMatching(/overlap, .* counted twice/)]);
  await service.stop();
  expect((await start(['web'])).warnings()).toEqual([]);
});

describe('a correction', () => {
  const version = (test) => Object.values(runFile(0, [{ ...test, key: 'k' }]))[0];
  const outcomeOn = async (service) => (await service.metrics()).all('last_run_info')[0].labels.outcome;

  it('stands when an old copy is restored beside it, and when all is read again', async () => {
    const service = await startService({ files: { 'report.json': version(pass('pay')) } });
    await service.land({ 'report.json': version(fail('pay')) });
    await service.land({ 'restored.json': version(pass('pay')) });
    expect([await outcomeOn(service), (await service.metrics()).sum('results_revised_total')]).toEqual([
      'failed',
      1,
    ]);
    expect(await outcomeOn(await service.restart({ watch: { formats: ['testrun'] } }))).toBe('failed');
  });

  it('stands against an older file that was never seen, and is taken back only by its own file', async () => {
    const dir = writeTree(tempDir(), {
      'report.json': version(fail('pay')),
      'z-old.json': version(pass('pay')),
    });
    utimesSync(join(dir, 'z-old.json'), T0 / 1000, T0 / 1000);
    const service = await startService({ dir });
    expect(await outcomeOn(service)).toBe('failed');
    await service.land({ 'report.json': version(pass('pay')) });
    await service.land({ 'report.json': version(fail('pay')) });
    expect([await outcomeOn(service), (await service.metrics()).sum('results_revised_total')]).toEqual([
      'failed',
      2,
    ]);
  });
});

it('tests that are still running, and share an id across models, are each recorded', async () => {
  const pendingTests = ['small', 'large', 'huge'].map((model) =>
    pass('refund', { model, outcome: 'incomplete' }),
  );
  const service = await startService({
    files: runFile(0, [pass('refund', { model: 'small' })], { completion: 'partial', pendingTests }),
  });
  expect(
    (await service.metrics()).by('model', 'configuration_tests_total', { outcome: 'incomplete' }),
  ).toEqual({ small: 0, large: 1, huge: 1 });
});

describe('a run with a file for each class', () => {
  const classFile = (name, at, seconds, body) => ({
    [`TEST-${name}.xml`]: junitSuite(junitCase('works', { classname: name, time: seconds }, body), {
      name,
      timestamp: iso(STAMP_MS + at),
      time: seconds,
    }),
  });
  const runsOn = async (service) =>
    Object.entries((await service.metrics()).by('outcome', 'runs_total')).filter(([, count]) => count > 0);

  it('is not counted as passed while a slow class may still fail it', async () => {
    const service = await startService({ clock: manualClock(STAMP_MS + SECOND) });
    await service.land(classFile('FastTest', 0, 1));
    await service.advance(12 * MINUTE);
    await service.land(classFile('SlowTest', SECOND, 720, FAILURE));
    expect(await runsOn(service)).toEqual([]);
    await service.advance(3 * MINUTE);
    expect(await runsOn(service)).toEqual([['failed', 1]]);
  });

  it('is counted as soon as the next one begins', async () => {
    const service = await startService({ clock: manualClock(STAMP_MS + SECOND) });
    await service.land(classFile('FastTest', 0, 1));
    await service.advance(3 * MINUTE);
    await service.land(classFile('FastTest', 3 * MINUTE, 1));
    expect(await runsOn(service)).toEqual([['passed', 1]]);
  });
});

describeTrial('a file that ends the process', () => {
  /** Stands for any reader that runs out of memory: whichever process parses that file is killed. */
  const FATAL = `
    const { parse } = JSON;
    JSON.parse = (text, ...rest) => (String(text).includes('"poison"') ? process.kill(process.pid, 'SIGKILL') : parse(text, ...rest));`;

  it('is named and skipped from the next start on, until it changes', async () => {
    const home = writeTree(tempDir(), { 'fatal.mjs': FATAL });
    const results = writeTree(join(home, 'results'), {
      ...runFile(0, [pass('pay')]),
      ...runFile(1, [pass('poison')]),
      ...runFile(2, [pass('pay')]),
    });
    const args = [results, '--state-dir', join(home, 'state')];
    const options = { env: { NODE_OPTIONS: `--import=${join(home, 'fatal.mjs')}` } };
    expect((await startCli(['serve', ...args, '--port', '0'], options).exited).code).not.toBe(0);
    await (await startExporter(args, options)).stop();

    const exporter = await startExporter(args, options);
    await expect.poll(() => exporter.output.stderr).toMatch(/run-1\.json: reading it ended the exporter/);
    expect((await exporter.metrics()).sum('tests_total')).toBe(2);
    writeTree(results, runFile(1, [pass('mended')]));
    await expect.poll(async () => (await exporter.metrics()).sum('tests_total')).toBe(3);
  });

  it('is not what a kill in the middle of an ordinary file makes of it', async () => {
    const home = writeTree(tempDir(), { 'fatal.mjs': FATAL });
    const args = [
      writeTree(join(home, 'results'), runFile(1, [pass('poison')])),
      '--state-dir',
      join(home, 'state'),
    ];
    await startCli(['serve', ...args, '--port', '0'], {
      env: { NODE_OPTIONS: `--import=${join(home, 'fatal.mjs')}` },
    }).exited;
    expect((await (await startExporter(args)).metrics()).sum('tests_total')).toBe(1);
  });
});
