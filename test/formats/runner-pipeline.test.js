import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite, surefireClass } from '../support/junit.js';
import { attempt, playwrightReport, reportedRun, spec } from '../support/playwright.js';
import { HOUR, MINUTE, SECOND, startService } from '../support/service.js';
import { pilotReport, pilotTest } from '../support/testpilot.js';

/** The counters that have moved, by outcome or by format. */
async function counted(service, label = 'outcome') {
  const metrics = await service.metrics();
  const moved = (name) =>
    Object.fromEntries(Object.entries(metrics.by(label, name)).filter(([, sum]) => sum > 0));
  return { runs: moved('runs_total'), tests: moved('tests_total') };
}

describe('JUnit files', () => {
  const classes = {
    'TEST-Cart.xml': surefireClass('Cart', { adds: '', totals: '<failure message="off by one"/>' }),
    'TEST-Outer.xml': surefireClass('Outer', {}),
    'TEST-Search.xml': surefireClass('Search'),
  };

  it('are one run and one trace when Surefire writes them one by one', async () => {
    const service = await startService();
    for (const [name, content] of Object.entries(classes)) await service.land({ [name]: content });
    expect((await counted(service)).runs).toEqual({});
    await service.advance(3 * MINUTE);
    expect(await counted(service)).toEqual({ runs: { failed: 1 }, tests: { passed: 2, failed: 1 } });
    expect(new Set([...service.spans()].map(({ traceId }) => traceId)).size).toBe(1);
  });

  it('are a new run when the same bytes are written to the same paths', async () => {
    const service = await startService();
    await service.land(classes);
    await service.advance(3 * MINUTE);
    writeTree(service.dir, classes);
    const now = new Date(service.clock.now());
    for (const name in classes) utimesSync(join(service.dir, name), now, now);
    await service.land({});
    await service.advance(3 * MINUTE);
    expect(await counted(service)).toEqual({ runs: { failed: 2 }, tests: { passed: 4, failed: 2 } });
  });

  it('are two runs when each holds a whole one and they ran minutes apart', async () => {
    const reportAt = (timestamp, testcase) => junitReport(junitSuite(testcase, { timestamp }));
    const service = await startService({
      files: { '1.xml': reportAt('2026-03-02T10:00:00Z', junitCase('adds')) },
    });
    const unloaded = junitCase('cart', {}, '<error message="collection failure"/>');
    await service.land({ '2.xml': reportAt('2026-03-02T10:06:00Z', unloaded) });
    await service.advance(MINUTE);
    expect((await counted(service)).runs).toEqual({ passed: 1, failed: 1 });
  });

  it('stay green beside a class that has no tests of its own', async () => {
    const { 'TEST-Cart.xml': failing, ...files } = classes;
    const service = await startService({ files });
    await service.advance(16 * MINUTE);
    expect((await counted(service)).runs).toEqual({ passed: 1 });
  });

  it('count a new timestamp at one path as a new run, and a copy as nothing', async () => {
    const report = (timestamp) => junitReport(junitSuite(junitCase('adds'), { timestamp }));
    const service = await startService({ files: { 'junit.xml': report('2026-03-02T10:00:00Z') } });
    await service.land({ 'junit.xml': report('2026-03-02T10:00:30Z') });
    await service.land({ 'kept/junit.xml': report('2026-03-02T10:00:30Z') });
    await service.advance(MINUTE);
    expect(await counted(service)).toEqual({ runs: { passed: 2 }, tests: { passed: 2 } });
  });

  it("add nothing to TestPilot's report, even when they come first", async () => {
    const service = await startService();
    writeTree(service.dir, {
      'report.xml': junitReport(
        junitSuite(junitCase('Test a', { classname: undefined }), { timestamp: undefined }),
      ),
    });
    await service.pipeline.sweep();
    await service.land({ 'report.json': pilotReport('r', [pilotTest('a')]) });
    await service.advance(HOUR);
    expect(await counted(service, 'format')).toEqual({ runs: { testpilot: 1 }, tests: { testpilot: 1 } });
  });
});

describe('a Playwright run', () => {
  const once = { runs: { playwright: 1 }, tests: { playwright: 1 } };

  it('is counted once, with its actions, when the report comes minutes after the trace', async () => {
    const service = await startService();
    const { json, junit, ctrf, trace } = reportedRun(service.clock.now() - 3 * SECOND);
    await service.land(trace);
    await service.advance(20 * MINUTE);
    await service.land({ ...junit, ...ctrf, ...json });
    await service.advance(3 * HOUR);
    expect(await counted(service, 'format')).toEqual(once);
    expect((await service.metrics()).sum('actions_total', { action: 'fill' })).toBe(1);
  });

  it.each([
    ['junit', 'ctrf', 'trace', 'json'],
    ['json', 'trace', 'junit', 'ctrf'],
  ])('is counted once when its files come as %s, %s, %s, %s', async (...order) => {
    const service = await startService();
    const files = reportedRun(service.clock.now() - 4 * SECOND);
    for (const kind of order) await service.land(files[kind]);
    await service.advance(3 * HOUR);
    expect(await counted(service, 'format')).toEqual(once);
  });

  it('is counted from its trace when no report comes', async () => {
    const service = await startService();
    await service.land(reportedRun(service.clock.now() - 3 * SECOND).trace);
    await service.advance(HOUR + MINUTE);
    expect((await counted(service, 'format')).tests).toEqual({ 'playwright-trace': 1 });
  });

  it('is one run when its shards lie under one run id', async () => {
    const shard = (current) =>
      playwrightReport([spec(`test ${current}`, 'expected', [attempt('passed')])], {
        config: { shard: { current, total: 2 } },
      });
    const service = await startService({
      watch: { path_pattern: '{run}/**' },
      files: { '41/a.json': shard(1), '41/b.json': shard(2) },
    });
    expect(await counted(service)).toEqual({ runs: { passed: 1 }, tests: { passed: 2 } });
  });
});

describe('a suite that failed to load', () => {
  it.each([
    ['results.json', playwrightReport([], { errors: [{ message: 'Cannot find module' }] })],
    ['junit.xml', junitReport(junitSuite('<error message="Cannot find module"/>'))],
  ])('is a failed run in %s, and its trace says why', async (name, content) => {
    const service = await startService();
    await service.land({ [name]: content });
    await service.advance(MINUTE);
    expect(await counted(service)).toEqual({ runs: { failed: 1 }, tests: {} });
    expect(JSON.stringify([...service.spans()])).toContain('Cannot find module');
  });
});
