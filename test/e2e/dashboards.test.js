import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  DEMO_SUITES,
  demoConfig,
  generateHistory,
  generateRound,
  writeDemoFiles,
} from '../../src/demo/index.js';
import { startExporter } from '../support/cli.js';
import { writeTree } from '../support/files.js';
import { DASHBOARDS, linksOf, openDashboard, panelsOf } from '../support/grafana.js';
import { loadBackfill, startVictoriaMetrics } from '../support/grafana-backends.js';
import { grafanaPage, stopGrafana } from '../support/grafana-page.js';
import { startJaeger } from '../support/jaeger.js';
import { freePorts, waitFor } from '../support/processes.js';
import { promtool, startPrometheus } from '../support/prometheus.js';
import { DAY, MINUTE } from '../support/service.js';

const NAMES = Object.keys(DASHBOARDS);
const HISTORY = generateHistory({ seed: 1, now: Date.now() - MINUTE, days: 30 });
const servers = {};
const exporters = {};
let home;
let jaeger;

function serve(name, files, config) {
  const results = join(home, name, 'results');
  writeDemoFiles(results, files);
  writeTree(join(home, name), { 'config.yaml': { ...config(results), state_dir: 'state' } });
  return startExporter(['--config', join(home, name, 'config.yaml')], { keep: true, env: jaeger.env });
}

const open = (name, server = 'backfilled', options = {}) =>
  openDashboard(name, servers[server], { rangeMs: 7 * DAY, ...options });

beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'testrun-'));
  jaeger = await startJaeger({ keep: true });
  const link = `${jaeger.url}/trace/{trace_id}?uiFind={span_id}&from=exporter%20link`;
  exporters.demo = await serve('demo', HISTORY, (results) => ({ ...demoConfig(results), traces: { link } }));
  await loadBackfill(exporters.demo, join(home, 'backfilled'), [
    '-c',
    join(home, 'demo', 'config.yaml'),
    '--step',
    '6h',
  ]);
  const scraping = (name) => ({ exporters: [exporters.demo.url], home: join(home, name), keep: true });
  servers.backfilled = await startPrometheus(scraping('backfilled'));
  servers.fresh = await startPrometheus(scraping('fresh'));
  servers.victoria = await startVictoriaMetrics(scraping('victoria'));
  for (const server of Object.values(servers)) {
    await waitFor(server, async () => {
      await server.flush?.();
      const delivered = 'count_over_time(testrun_ready[1h]) >= 3 and on () (testrun_spans_pending == 0)';
      return (await server.query(delivered, Date.now() / 1000)).length > 0;
    });
  }
});

afterAll(async () => {
  await stopGrafana();
  await Promise.all(
    [jaeger, ...Object.values(servers), ...Object.values(exporters)].map((each) => each?.stop('SIGKILL')),
  );
  rmSync(home, { recursive: true, force: true });
});

/** For each panel, whether each of its queries gave a number. None may give anything else. */
async function answers(board) {
  const found = [];
  for (const { title, targets } of panelsOf(board.dashboard)) {
    const results = [];
    for (const target of targets) results.push(await board.run(target));
    expect(
      results
        .flat()
        .flatMap(({ values }) => values)
        .every(Number.isFinite),
      title,
    ).toBe(true);
    found.push({ title, queries: targets.map(({ refId }, index) => [refId, results[index].length > 0]) });
  }
  return found;
}

/** Their values tell one row from another by their last letters. */
const NAMING_COLUMNS = ['Suite', 'Scenario'];

function isBrokenLink(href) {
  const { origin, pathname, searchParams } = new URL(href, 'http://grafana.invalid');
  if (origin === jaeger.url) return !/^\/trace\/\w{32}$/.test(pathname);
  if (origin !== 'http://grafana.invalid') return !href.startsWith('https://');
  const isKnown = Object.values(DASHBOARDS).some(({ uid }) => pathname === `/d/${uid}`);
  return !isKnown || [...searchParams.values()].some((value) => /^$|\$\{|^undefined$/.test(value));
}

/** Draws a dashboard, and lists what a reader would stumble on. */
async function faultsOf(board) {
  const drawn = await board.draw();
  const faults = [];
  for (const panel of panelsOf(board.dashboard)) {
    const { title, type } = panel;
    const { text, hasPlot, columns, overflow } = drawn[title];
    const note = (isFault, what) => isFault && faults.push(`${title}: ${what}`);
    note(/No data|NaN/.test(text) || (type === 'timeseries' && !hasPlot), 'nothing is drawn');
    if (type !== 'table' || !columns) continue;
    note(overflow > 0, 'it scrolls sideways');
    const rows = await board.table(title);
    const { renameByName } = panel.transformations.at(-1).options;
    // A label is there only where the results have it, but every figure has a query.
    for (const [field, heading] of Object.entries(renameByName))
      note(
        /^(Value|link$)/.test(field) && !columns.some((each) => each.heading === heading),
        `${heading} is empty`,
      );
    for (const { heading, isClipped, cells } of columns) {
      note(isClipped, `the heading ${heading} is clipped`);
      note(
        rows.every((row) => (row[heading] ?? '') === ''),
        `${heading} is empty`,
      );
      note(heading.startsWith('Value'), `${heading} has no name`);
      note(
        NAMING_COLUMNS.includes(heading) && cells.some((cell) => cell.isClipped),
        `a ${heading} is clipped`,
      );
      note(heading === 'Trace' && cells.some(({ href }) => !href), 'a row has no link');
    }
    note((await board.links(title)).some(isBrokenLink), 'a link is broken');
  }
  return faults;
}

describe.each(NAMES)('the %s dashboard, over a month of synthetic runs', (name) => {
  it('gets data from every query', async () => {
    const empty = (await answers(open(name, 'backfilled', { rangeMs: 30 * DAY }))).flatMap(
      ({ title, queries }) => queries.flatMap(([refId, hasData]) => (hasData ? [] : [`${title} ${refId}`])),
    );
    expect(empty).toEqual([]);
  });

  it('is drawn with no clipped heading, empty column or broken link', async () => {
    const faults = await faultsOf(open(name, 'backfilled', { rangeMs: 30 * DAY, intervalMs: DAY / 2 }));
    const { page, complaints } = await grafanaPage();
    if (process.env.SCREENSHOTS) {
      const { y, h } = DASHBOARDS[name].panels.at(-1).gridPos;
      await page.setViewportSize({ width: page.viewportSize().width, height: (y + h) * 38 + 8 });
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    }
    expect([...faults, ...complaints.splice(0)]).toEqual([]);
  });

  it.each(['fresh', 'victoria'])('fills every panel for a new user with no backfill (%s)', async (server) => {
    const empty = (await answers(open(name, server))).filter(
      ({ queries }) => !queries.some(([, hasData]) => hasData),
    );
    expect(empty.map(({ title }) => title)).toEqual([]);
  });

  // The exporter's own figures move between two scrapes.
  it.skipIf(name === 'exporter')('has the same tables on VictoriaMetrics as on Prometheus', async () => {
    const labelsOf = (row) =>
      String(
        Object.values(row)
          .filter((value) => typeof value === 'string')
          .sort(),
      );
    const sorted = (rows) => rows.toSorted((a, b) => labelsOf(a).localeCompare(labelsOf(b)));
    // VictoriaMetrics keeps fewer digits.
    const near = (value) => (typeof value === 'number' ? expect.closeTo(value, value > 1e9 ? -2 : 5) : value);
    const loosely = (row) =>
      Object.fromEntries(Object.entries(row).map(([key, value]) => [key, near(value)]));
    const to = Date.now();
    for (const { title, type } of panelsOf(DASHBOARDS[name])) {
      // Ties make the choice of topk arbitrary.
      if (type !== 'table' || /^(Most|Slowest) /.test(title)) continue;
      const [ours, theirs] = await Promise.all(
        ['fresh', 'victoria'].map((server) => open(name, server, { to }).table(title)),
      );
      expect(sorted(theirs), title).toEqual(sorted(ours).map(loosely));
    }
  });

  it('leads from every row about a run, test, step or scenario to its span in Jaeger', async () => {
    const board = open(name);
    const traces = new Map();
    const tables = panelsOf(board.dashboard).filter((panel) =>
      linksOf(panel).some(({ column }) => column === 'Trace'),
    );
    expect(tables.length).toBeGreaterThan(0);
    for (const { title } of tables) {
      const rows = await board.table(title);
      const urls = (await board.links(title))
        .filter((url) => !url.startsWith('/d/') && !rows.some(({ Changes }) => Changes === url))
        .map((url) => new URL(url));
      expect(urls.length, title).toBe(rows.length);
      for (const { origin, pathname, search, searchParams } of urls) {
        expect(origin).toBe(jaeger.url);
        expect(search).toMatch(/&from=exporter%20link$/);
        const id = pathname.replace('/trace/', '');
        if (!traces.has(id))
          traces.set(
            id,
            (await jaeger.trace(id)).map(({ spanId }) => spanId),
          );
        expect(traces.get(id), title).toContain(searchParams.get('uiFind'));
      }
    }
  });
});

describe('the dashboards', () => {
  it('would be caught with a clipped heading, an empty column or a broken link', async () => {
    const panel = structuredClone(panelsOf(DASHBOARDS.safety).find(({ title }) => title === 'Scenarios'));
    const propertyOf = (heading, id) =>
      panel.fieldConfig.overrides
        .find(({ matcher }) => matcher.options === heading)
        .properties.find((each) => each.id === id);
    panel.gridPos.w = 12;
    propertyOf('Unmute correct', 'custom.width').value = 90;
    propertyOf('Trace', 'links').value[0].url = '${__value.raw:percentencode}';
    panel.targets[1].expr = 'testrun_nothing';
    expect(await faultsOf(open({ ...DASHBOARDS.safety, panels: [panel] }))).toEqual([
      'Scenarios: it scrolls sideways',
      'Scenarios: Ended is empty',
      'Scenarios: the heading Unmute correct is clipped',
      'Scenarios: a link is broken',
    ]);
  });

  it('do not take a destination that was never tried for one that is down', async () => {
    const results = join(home, 'untried', 'results');
    mkdirSync(results, { recursive: true });
    const [port] = await freePorts(1);
    const env = { OTEL_EXPORTER_ZIPKIN_ENDPOINT: `http://127.0.0.1:${port}/api/v2/spans` };
    const { url } = await startExporter([results, '--state-dir', join(home, 'untried', 'state')], { env });
    const board = openDashboard('exporter', await startPrometheus({ exporters: [url] }), { rangeMs: DAY });
    const shown = async () => Object.values(await board.stat('Destinations up', 'text'));
    await expect.poll(shown).toEqual(['Not tried']);
    writeTree(results, { 'run.json': { testrun: 1, tests: [{ name: 'Checkout', outcome: 'passed' }] } });
    await expect.poll(shown).toEqual(['No']);
    expect(await open('exporter').stat('Destinations up', 'text')).toEqual({ 'Destinations up': 'Yes' });
  });

  it('draw CPU from samples that are further apart than the rate interval', async () => {
    const to = Math.floor(Date.now() / MINUTE) * MINUTE - 60 * MINUTE;
    const samples = (name, valueAt) =>
      Array.from(
        { length: 10 },
        (_, minute) =>
          `${name}{job="testrun",instance="a"} ${valueAt(minute)} ${(to - (9 - minute) * MINUTE) / 1000}\n`,
      ).join('');
    const folder = writeTree(join(home, 'sparse'), {
      'in.om': `${samples('process_cpu_seconds_total', (minute) => minute * 6)}${samples('testrun_build_info', () => 1)}# EOF\n`,
    });
    promtool(['tsdb', 'create-blocks-from', 'openmetrics', join(folder, 'in.om'), join(folder, 'data')]);
    const options = { to, rangeMs: 5 * MINUTE, intervalMs: 15_000 };
    const [{ values }] = await openDashboard(
      'exporter',
      await startPrometheus({ home: folder }),
      options,
    ).series('CPU');
    expect(values).toEqual(Array(21).fill(0.1));
  });

  it("show the exporter's own timings, by format and destination", async () => {
    const rows = await open('exporter', 'backfilled', { to: Date.now() - 1000 }).table(
      'Durations since the start',
    );
    expect(rows.map(({ Work, Subject }) => `${Work} ${Subject}`.trim())).toEqual(
      expect.arrayContaining(['Reading junit', 'Reading halos', 'Committing', 'Sending zipkin']),
    );
    for (const row of rows) expect(row.Mean * row.Times).toBeCloseTo(row['In all']);
  });

  it('order the rows of scenarios, and tell the suites apart', async () => {
    const [, suites, scenarios] = (await open('safety').draw()).Scenarios.columns;
    const rows = suites.cells.map(({ text }, index) => `${text} ${scenarios.cells[index].text}`);
    expect(rows.length).toBeGreaterThan(2);
    expect(rows).toEqual(rows.toSorted());
  });

  it('offer the suites, tests and scenarios as variables', async () => {
    const choices = async (name, variable) => {
      const board = open(name);
      const { query } = board.dashboard.templating.list.find((each) => each.name === variable);
      const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(await board.interpolate(query));
      return servers.fresh.api(`label/${label}/values`, { 'match[]': selector });
    };
    expect(await choices('overview', 'job')).toEqual(['testrun']);
    expect(await choices('overview', 'instance')).toEqual([new URL(exporters.demo.url).host]);
    expect(await choices('overview', 'suite')).toEqual(DEMO_SUITES.toSorted());
    expect(await choices('tests', 'test')).toContain(storefront.at(-1).tests[0].title);
    expect((await choices('safety', 'scenario')).length).toBeGreaterThan(1);
  });

  it("lead from a test's name to that test alone, with its steps", async () => {
    const title = 'Broken, flaky and fixed tests';
    const links = await open('tests', 'backfilled', { suite: 'demo-storefront' }).links(title);
    const { pathname, searchParams } = new URL(
      links.find((url) => url.startsWith('/d/')),
      'http://grafana.invalid',
    );
    expect(pathname).toBe('/d/testrun-tests');
    const [suite, test] = [searchParams.get('var-suite'), searchParams.get('var-test')];
    const board = open('tests', 'backfilled', { suite, test });
    // It has a row for each platform.
    const chosen = storefront.at(-1).tests.filter((each) => each.title === test);
    expect((await board.table('The chosen tests')).map((row) => row.Test)).toEqual(chosen.map(() => test));
    const variants = (await board.table('The chosen tests')).map((row) => row.Variant);
    expect(new Set(variants).size).toBe(chosen.length);
    expect(await board.table('Steps of the chosen tests')).toHaveLength(
      chosen.flatMap(({ steps }) => steps).length,
    );
  });

  it('take the Jaeger variable for links where the exporter has no template', async () => {
    const files = generateRound(2, 0, Date.now()).filter(({ path }) => path.startsWith('demo-orders-api/'));
    exporters.plain = await serve('plain', files, (results) => ({
      watch: [{ path: results, suite: 'plain' }],
    }));
    const prometheus = await startPrometheus({ exporters: [exporters.plain.url] });
    const board = openDashboard('overview', prometheus, { rangeMs: DAY, jaeger_url: jaeger.url });
    await expect.poll(() => board.links('Recent runs')).toHaveLength(1);
    const [url] = await board.links('Recent runs');
    const [, traceId, spanId] = new RegExp(`^${jaeger.url}/trace/(\\w{32})\\?uiFind=(\\w{16})$`).exec(url);
    await expect.poll(async () => (await jaeger.trace(traceId)).map((span) => span.spanId)).toContain(spanId);
  });

  it('find exemplars for every query that asks for them, and each is a span in Jaeger', async () => {
    for (const name of NAMES) {
      const { interpolate, dashboard } = open(name);
      for (const { expr } of panelsOf(dashboard).flatMap(({ targets }) =>
        targets.filter((each) => each.exemplar),
      )) {
        const found = await servers.fresh.api('query_exemplars', { query: await interpolate(expr) });
        expect(found.length, name).toBeGreaterThan(0);
        const { trace_id, span_id } = found[0].exemplars[0].labels;
        expect((await jaeger.trace(trace_id)).map(({ spanId }) => spanId)).toContain(span_id);
      }
    }
  });
});

const storefront = HISTORY.filter(({ path }) => /^demo-storefront\/.+\/report\.json$/.test(path)).map(
  ({ content }) => JSON.parse(content),
);
