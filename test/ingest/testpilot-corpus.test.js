import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startExporter } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { CORPUS, describeShared, tempDir } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { trial } from '../support/trials.js';

describeShared('the TestPilot corpus', () => {
  const root = join(CORPUS, 'testpilot');
  const cases = Object.entries(JSON.parse(readFileSync(join(root, 'expected.json'), 'utf8'))).map(
    ([name, { note, incomplete = 0, ...figures }]) => [name, { incomplete, ...figures }],
  );

  it.each(cases)('gives the figures of %s through inspect', async (name, expected) => {
    const { code, stdout } = await runCommand(['inspect', '--json', join(root, name)]);
    const { runs, problems } = JSON.parse(stdout);
    const tests = runs.flatMap((run) => run.tests);
    const steps = tests.flatMap((test) => test.steps);
    const count = (items, fits) => items.filter(fits).length;
    expect({ code, problems, runs: runs.length }).toEqual({ code: 0, problems: [], runs: 1 });
    expect({
      tests: tests.length,
      ...Object.fromEntries(
        ['passed', 'failed', 'incomplete'].map((each) => [
          each,
          count(tests, ({ outcome }) => outcome === each),
        ]),
      ),
      steps: steps.length,
      actions: steps.flatMap((step) => step.actions ?? []).length,
      cacheEligible: count(steps, ({ cache }) => cache.eligible),
      cached: count(steps, ({ cache }) => cache.eligible && cache.result !== 'unused'),
      fallbacks: count(steps, ({ cache }) => cache.result === 'fallback'),
    }).toEqual(expected);
  });

  it.each(cases)('gives the figures of %s on /metrics', async (name, expected) => {
    const metrics = await (await startService({ dir: join(root, name) })).metrics();
    const abandoned = metrics.sum('tests_not_passed_total', { reason: 'abandoned' }) ?? 0;
    const { passed, failed, incomplete } = metrics.by('outcome', 'tests_total');
    expect({
      tests: metrics.sum('tests_total') - abandoned,
      passed,
      failed,
      incomplete: incomplete - abandoned,
      steps: metrics.sum('steps_total'),
      actions: metrics.sum('actions_total'),
      cacheEligible: metrics.sum('cache_eligible_steps_total'),
      cached: metrics.sum('cache_used_steps_total'),
      fallbacks: metrics.sum('cache_fallback_steps_total'),
    }).toEqual(expected);
    expect(abandoned).toBe(name === 'killed-run' ? 1 : 0);
    // A run that stopped early is in no window.
    expect(metrics.sum('cache_hit_ratio', { window: 'last' })).toBe(
      name === 'killed-run' ? undefined : expected.cached / expected.cacheEligible,
    );
    expect(metrics.sum('runs_total')).toBe(1);
  });

  trial('lets no secret reach any output or the state folder', async () => {
    const receiver = await startReceiver();
    const state = tempDir();
    const exporter = await startExporter([root, '--state-dir', state], {
      env: { ...receiver.env, TESTRUN_LOG_LEVEL: 'debug' },
    });
    await expect.poll(async () => (await exporter.metrics()).sum('spans_pending')).toBe(0);
    const outputs = [
      (await exporter.metrics({ accept: 'application/openmetrics-text' })).text,
      ...readdirSync(state).map((name) => readFileSync(join(state, name), 'latin1')),
      JSON.stringify([receiver.requests, await exporter.stop()]),
      JSON.stringify([await runCommand(['inspect', root]), await runCommand(['inspect', '--json', root])]),
    ];
    expect(receiver.spans.length).toBeGreaterThan(300);
    expect(outputs.filter((output) => output.includes('c4n4ry'))).toEqual([]);
  });
});
