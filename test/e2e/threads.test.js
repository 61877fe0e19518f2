/** The built command, which reads on threads of its own. Other tests run the service on one thread. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { startExporter } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { iso, pilotReport, pilotTest, T0 } from '../support/testpilot.js';

const PUSH = { TESTRUN_PUSH_TOKEN: 'token-1' };

function serve(home, config, env) {
  writeTree(home, { 'config.yaml': stringify({ state_dir: 'state', settle_time: '200ms', ...config }) });
  return startExporter(['--config', join(home, 'config.yaml')], { env });
}

const countersOn = ({ samples }) =>
  samples
    .filter(({ name }) =>
      /^testrun_(?!exporter_|spans_|aged_|results_by_age).*_(total|bucket|sum)$/.test(name),
    )
    .map(({ name, labels, value }) => `${name} ${JSON.stringify(labels)} ${value}`)
    .sort();

it('records the examples as one thread does, with path patterns, owners, prices and redaction patterns', async () => {
  const home = tempDir();
  const dir = join(home, 'results');
  cpSync(join(PROJECT, 'examples'), dir, { recursive: true, preserveTimestamps: true });
  const watch = { path: dir, suite: 'shop', path_pattern: '{suite}/**' };
  const config = {
    owners: { rules: [{ test: '*', owner: '@acme/web' }] },
    prices: { default: { input: 3, output: 15 } },
    redaction: { patterns: ['parcel'] },
  };
  const receiver = await startReceiver();
  const threaded = await serve(
    home,
    { watch: [watch], ...config },
    { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url },
  );
  const plain = await startService({ dir, watch, config });
  expect(countersOn(await threaded.metrics())).toEqual(countersOn(await plain.metrics()));
  const outline = (spans) =>
    spans
      .map(({ spanId, name, attributes }) => [spanId, name, attributes['testrun.test.owner']].join())
      .sort();
  await expect.poll(() => outline(receiver.spans)).toEqual(outline(plain.spans()));
  expect(outline(receiver.spans).join()).toMatch(/\[redacted\].*@acme\/web/);
});

it('records a report that crosses in many pieces, and pushes that are too large for the main thread', async () => {
  const tests = Array.from({ length: 1500 }, (_, index) => pilotTest(`t${index}`));
  const home = writeTree(tempDir(), { 'results/run/report.json': pilotReport('large', tests) });
  const exporter = await serve(home, { watch: [{ path: 'results' }] }, PUSH);
  const push = (body) =>
    fetch(`${exporter.url}/api/v1/runs?suite=pushed`, {
      method: 'POST',
      headers: { authorization: 'Bearer token-1' },
      body,
    });
  const pushed = Array.from({ length: 5000 }, (_, index) => ({
    name: `t${index}`,
    outcome: 'passed',
    startTime: iso(T0),
  }));
  const body = JSON.stringify({ testrun: 1, tests: pushed });
  const refusal = await push(body.slice(0, -1));
  expect([refusal.status, (await refusal.json()).error]).toEqual([
    400,
    expect.stringContaining('Nothing was stored'),
  ]);
  expect((await push(body)).status).toBe(200);
  const metrics = await exporter.metrics();
  expect(metrics.by('suite', 'tests_total')).toEqual({ results: 1500, pushed: 5000 });
  expect(metrics.sum('steps_total')).toBe(6000);
  expect(metrics.by('format', 'exporter_read_duration_seconds_count')).toEqual({ testpilot: 1 });
  expect(metrics.sum('exporter_commit_duration_seconds_count')).toBe(2);
});

it('judges a gate body that is too large for the main thread, by its own rules', async () => {
  const exporter = await serve(tempDir(), { watch: [] }, PUSH);
  const tests = Array.from({ length: 5000 }, (_, index) => ({
    name: `t${index}`,
    outcome: [7, 2500, 4999].includes(index) ? 'failed' : 'passed',
  }));
  const judge = async (fields) => {
    const body = JSON.stringify({ testrun: 1, suite: 'shop', tests, ...fields });
    const headers = { authorization: 'Bearer token-1' };
    return (await fetch(`${exporter.url}/api/v1/gate`, { method: 'POST', headers, body })).json();
  };
  expect(await judge({})).toMatchObject({
    verdict: 'block',
    judged: { cases: 5000 },
    failures: [{ name: 't7' }, { name: 't2500' }, { name: 't4999' }],
  });
  expect(await judge({ gate: { rules: { new_failure: 'warn' } } })).toMatchObject({ verdict: 'pass' });
  expect((await judge({ quarantine: 'all' })).error).toMatch(/^quarantine: /);
});

it('names a file on which the reading thread runs out of memory, reads the rest, and reads it once it changes', async () => {
  const report = (name, title = name) => ({
    [`results/${name}/report.json`]: pilotReport(name, [pilotTest(name, { title })]),
  });
  const home = writeTree(tempDir(), {
    ...report('a'),
    ...report('b', 'takes all memory'),
    ...report('c'),
    // Real files that would do this are refused by an estimate first.
    'exhaust.cjs': `const { parse } = JSON;
      JSON.parse = (text) => {
        for (let kept; text.includes('"takes all memory"'); ) globalThis.kept = kept = { kept };
        return parse(text);
      };`,
  });
  // Node ends only the thread if no one step passes the limit by more than 16 MB.
  const env = {
    NODE_OPTIONS: `--max-old-space-size=96 --max-semi-space-size=2 --require=${join(home, 'exhaust.cjs')}`,
  };
  const exporter = await serve(home, { watch: [{ path: 'results' }] }, env);
  const figures = async () => {
    const metrics = await exporter.metrics();
    return [metrics.sum('tests_total'), metrics.sum('unreadable_files', { reason: 'too_large' })];
  };
  await expect.poll(figures).toEqual([2, 1]);
  expect(exporter.output.stderr).toMatch(/Cannot read \S+b\/report.json: reading it ended/);
  writeTree(home, report('b'));
  await expect.poll(figures).toEqual([3, 0]);
});
