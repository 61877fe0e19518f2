import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startExporter } from '../support/cli.js';
import { filesOf, tempDir, writeTree } from '../support/files.js';
import { openDashboard } from '../support/grafana.js';
import { loadBackfill, startVictoriaMetrics } from '../support/grafana-backends.js';
import { stopGrafana } from '../support/grafana-page.js';
import { figuresOf, runEnding, shownFigures } from '../support/grafana-runs.js';
import { waitFor } from '../support/processes.js';
import { startPrometheus } from '../support/prometheus.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';

const START = Date.now();
const NO_FIGURES = { runs: 0, tests: 0, failures: 0, tokens: 0 };
const RANGES = [HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY, 365 * DAY];

/** One a day, half a day from the edge of every range. */
function nightly(name, days, tests) {
  return Array.from({ length: days }, (_, day) =>
    runEnding(`shop/${name}${day}`, START - (day + 0.5) * DAY, { tests, failed: day % 3 }),
  );
}

// Both exporters have a suite "shop", so nothing but `instance` tells their series apart.
const runs = { east: nightly('east', 90, 4), west: nightly('west', 10, 5) };
const exporters = {};
const servers = {};
let home;

function serve(name, ...args) {
  const watch = [{ path: 'results', path_pattern: '{suite}/**' }];
  writeTree(join(home, name), { 'config.yaml': { watch, state_dir: 'state' } });
  return startExporter(['--config', join(home, name, 'config.yaml'), ...args], { keep: true });
}

function land(name, ...landed) {
  runs[name].push(...landed);
  writeTree(join(home, name, 'results'), filesOf(landed));
}

const everyRun = () => [...runs.east, ...runs.west];

/** Waits until each server has scraped all that has landed. */
async function scraped() {
  await servers.victoria.flush();
  for (const [name, server] of Object.entries(servers)) {
    const expected = name === 'backfilled' ? runs.east.length : everyRun().length;
    await waitFor(server, async () => {
      await server.flush?.();
      return (await server.value('sum(testrun_runs_total)', Date.now() / 1000)) === expected;
    });
  }
}

function shown(server, options, column) {
  return shownFigures((name) => openDashboard(name, servers[server], options), column);
}

async function expectExactFigures(ranges = RANGES) {
  await scraped();
  for (const rangeMs of ranges) {
    const to = Date.now();
    const label = (server) => `${server}, the last ${rangeMs / HOUR} h`;
    for (const server of ['prometheus', 'victoria'])
      expect(await shown(server, { rangeMs, to }), label(server)).toEqual(
        figuresOf(everyRun(), to - rangeMs),
      );
    expect(await shown('backfilled', { rangeMs, to }), label('backfilled')).toEqual(
      figuresOf(runs.east, to - rangeMs),
    );
  }
}

beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'testrun-'));
  for (const name of ['east', 'west']) {
    writeTree(join(home, name, 'results'), filesOf(runs[name]));
    exporters[name] = await serve(name);
  }
  await loadBackfill(exporters.east, join(home, 'backfilled'), ['--state-dir', join(home, 'east', 'state')]);
  const both = [exporters.east.url, exporters.west.url];
  servers.prometheus = await startPrometheus({ exporters: both, home: join(home, 'prometheus'), keep: true });
  servers.victoria = await startVictoriaMetrics({
    exporters: both,
    home: join(home, 'victoria'),
    keep: true,
  });
  servers.backfilled = await startPrometheus({
    exporters: [exporters.east.url],
    home: join(home, 'backfilled'),
    keep: true,
  });
  await scraped();
});

afterAll(async () => {
  await stopGrafana();
  await Promise.all(
    [...Object.values(servers), ...Object.values(exporters)].map((each) => each.stop('SIGKILL')),
  );
  rmSync(home, { recursive: true, force: true });
});

describe('a 90-day backfill, loaded by promtool', () => {
  it("gives a past day's figure to a plain query, at any moment of that day", async () => {
    for (const daysAgo of [89.2, 60.013, 31.77, 1.4]) {
      const time = START - daysAgo * DAY;
      const { runs: runCount, tests, failures } = figuresOf(runs.east, -Infinity, time);
      const value = (query) => servers.backfilled.value(query, time / 1000);
      expect(await value('sum(testrun_runs_total)')).toBe(runCount);
      expect(await value('sum(testrun_tests_total)')).toBe(tests);
      expect(await value('testrun_tests_total{outcome="failed"}')).toBe(failures);
      // A test that passes uses the cache in two steps of three, and one that fails in both of its two.
      const { failed } = runs.east.find(({ end }) => end <= time);
      expect(await value('testrun_cache_hit_ratio{window="last"}')).toBeCloseTo(8 / (12 - failed));
    }
  });

  it('joins every live counter without a step', async () => {
    const names = await servers.backfilled.api('label/__name__/values');
    const counters = names.filter((name) =>
      /^testrun_(?!spans|exporter_).*_(total|bucket|sum|count)$/.test(name),
    );
    expect(counters.length).toBeGreaterThan(20);
    for (const name of counters) {
      const steps = `${name} unless (${name} == last_over_time(${name}[2d] offset 1h))`;
      expect(await servers.backfilled.query(steps), name).toEqual([]);
    }
  });

  it('makes the dashboards exact for ranges in the past', async () => {
    for (const [daysAgo, days] of [
      [80.1, 30],
      [45.3, 1],
      [20.9, 7.3],
      [3.2, 0.5],
      [0.1, 100],
    ]) {
      const [to, rangeMs] = [START - daysAgo * DAY, days * DAY];
      expect(await shown('backfilled', { rangeMs, to })).toEqual(figuresOf(runs.east, to - rangeMs, to));
    }
  });

  it('puts each run in the bar of its own day', async () => {
    const options = { rangeMs: 10 * DAY, intervalMs: DAY, to: Date.now() };
    const bars = await openDashboard('overview', servers.backfilled, options).series('Tests by outcome');
    const failed = bars.find(({ labels }) => labels.outcome === 'failed');
    expect(failed.times.at(-1) + DAY).toBeGreaterThan(options.to);
    expect(failed.values).toEqual(
      failed.times.map((time) => figuresOf(runs.east, time, time + DAY).failures),
    );
  });

  it('draws a ratio from all its terms, though a run changed only some of them', async () => {
    const options = { rangeMs: 10 * DAY, intervalMs: HOUR, to: START - DAY };
    for (const [name, title, figure] of [
      ['overview', 'Pass ratio by suite', ({ failed }) => 1 - failed / 4],
      ['cache', 'Hit and replay ratios', ({ failed }) => 8 / (12 - failed)],
    ]) {
      const [{ times, values }] = await openDashboard(name, servers.backfilled, options).series(title);
      expect(times).toHaveLength(241);
      const expected = times.map((time) => figure(runs.east.find(({ end }) => end <= time + HOUR)));
      expect(values, title).toEqual(expected.map((value) => expect.closeTo(value)));
    }
  });
});

describe('a suite that returns after two months', () => {
  const [old, fresh] = [
    runEnding('old', START - 60 * DAY, { failed: 1 }),
    runEnding('new', START - MINUTE, { failed: 2 }),
  ];

  it.each(['scraped', 'backfilled'])('has its new run counted, and not its old one (%s)', async (how) => {
    const service = await startService({ clock: manualClock(old.end), files: old.files });
    await service.advance(START - old.end - 2 * 1000);
    await service.land(fresh.files);
    const home = tempDir();
    if (how === 'backfilled') await loadBackfill(service, home, ['--state-dir', join(service.home, 'state')]);
    const prometheus = await startPrometheus({ exporters: how === 'scraped' ? [service.url] : [], home });
    const open = (name) => openDashboard(name, prometheus, { rangeMs: 7 * DAY });
    await expect.poll(() => shownFigures(open)).toEqual(figuresOf([fresh]));
    expect(await open('overview').stat('In range')).toMatchObject({ 'Pass ratio': 0.5 });
    expect(await open('tests').table('Step failures by category')).toMatchObject([{ 'In range': 2 }]);
  });
});

describe('a Prometheus that is younger than the exporter', () => {
  it("counts a new category's first failure, and nothing from before its first scrape", async () => {
    const old = runEnding('old', START - 3 * DAY, { failed: 1 });
    const service = await startService({ clock: manualClock(old.end), files: old.files });
    await service.advance(START - old.end);
    const prometheus = await startPrometheus({ exporters: [service.url] });
    const open = (name) => openDashboard(name, prometheus, { rangeMs: DAY });
    await expect.poll(() => prometheus.value('sum(testrun_runs_total)')).toBe(1);
    const fresh = runEnding('new', START, { failed: 2, reason: 'captcha' });
    await service.land(fresh.files);
    await expect.poll(() => shownFigures(open)).toEqual(figuresOf([fresh]));
    for (const [name, title] of [
      ['overview', 'Failures by category'],
      ['tests', 'Step failures by category'],
    ]) {
      const rows = (await open(name).table(title)).filter((row) => row['In range']);
      expect(rows, title).toMatchObject([{ Reason: 'captcha', 'In range': 2 }]);
    }
  });
});

// These go on from one another, as a user's first day does.
describe('counts over a range, with two exporters, on Prometheus and VictoriaMetrics', () => {
  it('does not take the old reports of a first scrape for runs of just now', async () => {
    for (const server of Object.keys(servers)) {
      expect(await shown(server, { rangeMs: HOUR }), server).toEqual(NO_FIGURES);
      const overview = openDashboard('overview', servers[server], { rangeMs: HOUR });
      expect((await overview.stat('In range', 'text'))['Pass ratio'], server).toBe('No tests');
      const bars = await overview.series('Tests by outcome');
      expect(new Set(bars.flatMap(({ values }) => values)), server).toEqual(new Set([0]));
      const statuses = await openDashboard('cache', servers[server], { rangeMs: HOUR }).table(
        'Steps by cache status',
      );
      expect(
        statuses.map((row) => row['In range']),
        server,
      ).toEqual([undefined, undefined, undefined, undefined]);
    }
  });

  it('shows those reports in the ranges that they ran in, with no backfill', async () => {
    await expectExactFigures();
    for (const server of ['prometheus', 'victoria'])
      expect(await shown(server, { rangeMs: HOUR }, 'All recorded')).toEqual(figuresOf(everyRun()));
  });

  it("counts new runs, a new suite's first run and a failure category's first failure", async () => {
    land('east', runEnding('shop/live', Date.now(), { failed: 2, reason: 'captcha' }));
    land(
      'west',
      runEnding('shop/live', Date.now(), { failed: 1 }),
      runEnding('basket/first', Date.now(), { tests: 7 }),
    );
    await expectExactFigures();
    for (const server of ['prometheus', 'victoria']) {
      const open = (name, suite = '.+') => openDashboard(name, servers[server], { rangeMs: HOUR, suite });
      expect((await open('overview', 'basket').stat('In range')).Tests).toBe(7);
      const inRange = (rows, key) => Object.fromEntries(rows.map((row) => [row[key], row['In range']]));
      const expected = { captcha: 2, timeout: 1 };
      expect(inRange(await open('overview').table('Failures by category'), 'Reason')).toEqual(expected);
      // Unlike the tests, the steps are not kept by age.
      expect(inRange(await open('tests').table('Step failures by category'), 'Reason')).toEqual(expected);
      const week = openDashboard('overview', servers[server], { rangeMs: 7 * DAY, suite: 'basket' });
      const bars = (await week.series('Tests by outcome')).flatMap(({ values }) => values);
      expect(bars.filter(Boolean), server).toEqual([7]);
      expect(inRange(await open('tests', 'basket').table('Actions by type'), 'Action')).toEqual({
        click: 28,
      });
    }
  });

  it('works the pass ratio out from the same counts', async () => {
    const { tests, failures } = figuresOf(everyRun(), START);
    const shownRatio = async (rangeMs, suite) =>
      (await openDashboard('overview', servers.prometheus, { rangeMs, suite }).stat('In range', 'text'))[
        'Pass ratio'
      ];
    expect(await shownRatio(HOUR)).toBe(`${(100 - (100 * failures) / tests).toFixed(1)}%`);
    expect(await shownRatio(HOUR, 'basket')).toBe('100.0%');
  });

  it('shows one test whose name has quotes and the signs of a pattern', async () => {
    const test = String.raw`Finds "men's shoes" (size 9+) in C:\shop/[all]`;
    const run = runEnding('names/first', Date.now());
    run.files['names/first/report.json'].tests[0].title = test;
    land('west', run);
    await scraped();
    for (const server of ['prometheus', 'victoria']) {
      const rows = await openDashboard('tests', servers[server], { rangeMs: HOUR, test }).table(
        'The chosen tests',
      );
      expect(
        rows.map((row) => row.Test),
        server,
      ).toEqual([test]);
    }
  });

  it('stays exact while an exporter is down, and counts what ran meanwhile once it is back', async () => {
    const before = figuresOf(everyRun(), START);
    await exporters.east.stop('SIGKILL');
    await expect.poll(() => servers.prometheus.value('min(up)')).toBe(0);
    expect(await shown('prometheus', { rangeMs: HOUR })).toEqual(before);
    land('east', runEnding('shop/meanwhile', Date.now(), { failed: 3 }));
    exporters.east = await serve('east', '--port', new URL(exporters.east.url).port);
    await expectExactFigures();
  });

  it("keeps a new suite's first run in a range that ends hours after the last scrape", async () => {
    const to = Date.now() + 3 * HOUR;
    expect(await shown('prometheus', { rangeMs: 4 * HOUR, to })).toEqual(figuresOf(everyRun(), START));
  });

  it('counts nothing twice in a range that starts after some live runs', async () => {
    const from = Math.ceil(Date.now() / 1000) * 1000;
    await expect.poll(() => Date.now()).toBeGreaterThan(from);
    land('west', runEnding('shop/later', Date.now(), { failed: 1 }));
    await scraped();
    const to = Math.ceil(Date.now() / 1000) * 1000;
    for (const server of ['prometheus', 'victoria'])
      expect(await shown(server, { rangeMs: to - from, to }), server).toEqual(figuresOf(everyRun(), from));
  });

  it('does not take an archive that is copied in later for runs of just now', async () => {
    land(
      'east',
      runEnding('shop/archive', START - 200 * DAY, { failed: 4 }),
      runEnding('shop/delayed', START - 3 * DAY - MINUTE),
    );
    await expectExactFigures();
  });
});
