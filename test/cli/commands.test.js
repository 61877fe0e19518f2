import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli, startExporter } from '../support/cli.js';
import { inspectJson, runCommand } from '../support/command.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { freePorts, startProcess, waitFor } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';
import { trial } from '../support/trials.js';

const failing = pilotTest('b', { status: 3, steps: [{ status: 3, explanation: 'No basket.' }] });
const files = outputFolder('shop/out', pilotReport('r', [pilotTest('a'), failing]));
const project = (more) => writeTree(tempDir(), { ...files, ...more });
const messagesOf = (stderr) =>
  stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).msg);

describe('serve', () => {
  it('says what it watches, where it serves and where traces go, and stops cleanly on SIGTERM', async () => {
    const [cwd, receiver] = [project(), await startReceiver()];
    const endpoint = receiver.url.replace('//', '//ann:s3cret@');
    const exporter = await startExporter(['shop'], {
      cwd,
      env: { ...receiver.env, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
    });
    writeTree(cwd, { 'shop/next/report.json': pilotReport('next', [pilotTest('c')]) });
    await expect.poll(async () => (await exporter.metrics()).sum('tests_total', { suite: 'shop' })).toBe(3);
    expect((await fetch(`${exporter.url}/healthz`)).status).toBe(200);

    const { code, stdout, stderr } = await exporter.stop();
    expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
    expect(messagesOf(stderr)).toEqual(
      expect.arrayContaining([
        `Watching ${join(cwd, 'shop')} as suite "shop"`,
        `Serving ${exporter.url}/ and ${exporter.url}/metrics`,
        `Sending traces to ${receiver.url}/v1/traces (http/json)`,
        'Stopping on SIGTERM',
      ]),
    );
  });

  trial(
    'watches the examples when it is given nothing, says so, and keeps them out of the real state',
    async () => {
      const cwd = tempDir();
      const exporter = await startExporter([], { cwd, env: { TESTRUN_LOG_FORMAT: 'pretty' } });
      const metrics = await exporter.metrics();
      expect(metrics.sum('tests_total', { format: 'testpilot' })).toBeGreaterThan(0);
      expect(metrics.sum('unreadable_files')).toBe(0);
      expect(exporter.output.stderr).toMatch(/^\[[\d:]+\] INFO: No folder and no config were given/m);
      expect(readdirSync(cwd)).toEqual(['.testrun-exporter-examples']);
    },
  );

  trial('runs through npm start, with a folder relative to where that was typed', async () => {
    const cwd = project();
    const npm = startProcess('npm', ['--prefix', PROJECT, 'start', '--', 'shop', '--port', '0'], { cwd });
    await waitFor(npm, async () => npm.output.stderr.includes('Ready'));
    expect(await npm.stop()).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`Watching ${join(cwd, 'shop')}`),
    });
  });
});

describe('inspect', () => {
  it('shows each run with its failures and totals, and leaves no state', async () => {
    const cwd = project();
    const { code, stdout } = await runCli(['inspect', 'shop'], { cwd });
    expect(code).toBe(0);
    for (const text of [
      'testpilot run (tpreport_r): failed',
      'Open the basket: No basket.',
      'Tests: 2 (1 passed, 1 failed)',
      'hit ratio 75.0% (3/4)',
    ]) {
      expect(stdout).toContain(text);
    }
    expect(readdirSync(cwd)).toEqual(['shop']);
  });

  it('prints JSON that reads back as the same results', async () => {
    const cwd = project();
    const first = await inspectJson(join(cwd, 'shop/out/report.json'));
    expect(first).toMatchObject({
      runs: [
        {
          format: 'testpilot',
          tests: [{ name: 'Test a', outcome: 'passed', flaky: false }, { outcome: 'failed' }],
        },
      ],
      problems: [],
    });
    const second = await inspectJson(writeTree(tempDir(), { 'saved.json': first }));
    expect(second.runs[0].tests).toEqual(first.runs[0].tests);
  });

  it('exits with 1 for input that it cannot read, and still shows the rest', async () => {
    const cwd = project({ 'shop/bad/report.json': '{"id": "tpreport_x", ' });
    const { code, stdout } = await runCommand(['inspect', '--json', 'shop', 'nowhere'], { cwd });
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      runs: [{}],
      problems: [
        { path: join(cwd, 'nowhere'), reason: 'io_error', message: 'there is no such file or folder' },
        { path: join(cwd, 'shop/bad/report.json'), reason: 'truncated' },
      ],
    });
  });
});

it('inspect shows a cost that comes without input tokens', async () => {
  const test = { name: 'a', outcome: 'passed', usage: [{ outputTokens: 5, costUsd: 1.5 }] };
  const folder = writeTree(tempDir(), { 'run.json': { testrun: 1, tests: [test] } });
  expect((await runCommand(['inspect', folder])).stdout).toContain('Tokens: 0 in, 5 out, $1.5000');
});

describe('check', () => {
  it('passes a working setup, and sends no span', async () => {
    const receiver = await startReceiver();
    const cwd = project({ 'c.yaml': 'watch: [{ path: shop }]' });
    const { code, stdout } = await runCommand(['check', '--config', 'c.yaml'], { cwd, env: receiver.env });
    expect(code).toBe(0);
    expect(stdout).toMatch(/holds results: testpilot[^]*accepts traces/);
    expect([receiver.requests.length, receiver.spans]).toEqual([1, []]);
  });

  it('says all that there is to mend', async () => {
    const [receiver, [port]] = [await startReceiver({ answer: () => ({ status: 401 }) }), await freePorts(1)];
    const cwd = project({
      'c.yaml': 'watch: [{ path: gone }]\nstate_dir: s',
      's/ledger.db': 'not a database, though long enough to be taken for one',
    });
    const env = { ...receiver.env, OTEL_EXPORTER_ZIPKIN_ENDPOINT: `http://127.0.0.1:${port}` };
    const { code, stdout } = await runCommand(['check', '--config', 'c.yaml'], { cwd, env });
    expect(code).toBe(1);
    expect(stdout.split('\n').filter((line) => line.startsWith('FAIL'))).toEqual(
      ['gone does not exist', 'is damaged', 'check the credentials', 'ECONNREFUSED'].map((text) =>
        expect.stringContaining(text),
      ),
    );
  });
});

describe('wrong usage', () => {
  it.each([
    [['nonsense'], 'unknown command'],
    [['inspect'], 'missing required argument'],
    [['serve', '--prot', '1'], 'unknown option'],
    [['serve', '--port', 'http'], '--port must be a port number'],
    [['check', '--config', 'missing.yaml'], 'missing.yaml (ENOENT)'],
    [['serve', '--config', 'c.yaml'], 'c.yaml, line 2: unknown key "prot" in server'],
  ])('%j exits with 2', async (args, message) => {
    const cwd = project({ 'c.yaml': 'server:\n  prot: 1' });
    expect(await runCommand(args, { cwd })).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});
