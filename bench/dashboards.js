/** What the dashboards cost a real Prometheus, with the series of the demo's suites. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { demoConfig, generateHistory, writeDemoFiles } from '../src/demo/index.js';
import { quantile, startExporter } from './measure.js';
import { remoteWrite } from './remote-write.js';

const [SCRAPE, HOUR, DAY] = [15, 3600, 86_400];
const ROUNDS = 3;
const TARGET_SECONDS = 2;
/** A graph with no limit of its own has a point for each pixel. */
const GRAPH_POINTS = 1000;
const FOLDER = new URL('../grafana-dashboards/', import.meta.url);
const TEXTS = readdirSync(FOLDER)
  .filter((name) => name.endsWith('.json'))
  .map((name) => [name.slice(0, -5), readFileSync(new URL(name, FOLDER), 'utf8')]);

/** `[{ labels, value }]` for each series of the demo that some dashboard names. */
async function demoSeries(work) {
  const results = join(work, 'results');
  writeDemoFiles(results, generateHistory({ seed: 1, now: Date.now(), days: 30 }));
  writeFileSync(join(work, 'config.yaml'), JSON.stringify({ ...demoConfig(results), state_dir: 'state' }));
  const exporter = startExporter(['--config', join(work, 'config.yaml')]);
  await exporter.ready;
  const page = Buffer.from(await exporter.scrape()).toString();
  await exporter.stop();
  const named = new Set(TEXTS.flatMap(([, text]) => text.match(/(testrun|process)_\w+/g)));
  return [...page.matchAll(/^(\w+)(?:\{((?:\w+="(?:\\.|[^"\\])*",?)*)\})? (\S+)/gm)]
    .filter(([, name]) => named.has(name))
    .map(([, name, pairs = '', value]) => {
      const own = [...pairs.matchAll(/(\w+)="((?:\\.|[^"\\])*)"/g)].map(([, key, text]) => [key, text]);
      const labels = { __name__: name, job: 'testrun', instance: 'bench', ...Object.fromEntries(own) };
      return { labels, value: Number(value) };
    });
}

/** Runs `use` on a Prometheus that holds each series at every step of some days up to `end`. */
async function withHistory(work, series, { end, days, step }, use) {
  const config = join(work, 'prometheus.yml');
  writeFileSync(config, '{}');
  const child = spawn(
    'prometheus',
    [
      `--config.file=${config}`,
      `--storage.tsdb.path=${join(work, `${days}-days`)}`,
      '--storage.tsdb.retention.time=10y',
      // So that it takes old samples, and does not compact them while it is measured.
      '--storage.tsdb.min-block-duration=200d',
      '--web.listen-address=127.0.0.1:0',
      '--web.enable-remote-write-receiver',
    ],
    { stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const exited = once(child, 'exit');
  try {
    let log = '';
    const url = await new Promise((resolve, reject) => {
      exited.then(() => reject(new Error(`Prometheus exited:\n${log}`)), reject);
      child.stderr.on('data', (text) => {
        const address = /"Listening on" address=(\S+)/.exec((log += text))?.[1];
        if (address && log.includes('ready to receive')) resolve(`http://${address}`);
      });
    });
    const count = (days * DAY) / step;
    await remoteWrite(
      url,
      series,
      Array.from({ length: count }, (_, index) => (end - (count - 1 - index) * step) * 1000),
    );
    return await use(url);
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}

/** The requests that Grafana makes for a dashboard as it first opens. */
function requestsOf({ time, templating, panels }, end) {
  const [, amount, unit] = /^now-(\d+)([hd])$/.exec(time.from);
  const range = amount * (unit === 'd' ? DAY : HOUR);
  return panels.flatMap(({ targets = [], maxDataPoints = GRAPH_POINTS }) => {
    const step = Math.max(SCRAPE, Math.round(range / maxDataPoints));
    const variables = {
      ...Object.fromEntries(
        templating.list.map(({ name, allValue, current }) => [name, allValue ?? current.value]),
      ),
      __range: `${range}s`,
      __range_s: range,
      __interval: `${step}s`,
      __rate_interval: `${Math.max(step + SCRAPE, 4 * SCRAPE)}s`,
    };
    const aligned = (seconds) => seconds - (seconds % step);
    return targets.map(({ expr, instant }) => {
      const query = expr.replace(
        /\$(\w+)|\$\{(\w+):regex\}/g,
        (whole, bare, braced) => variables[bare ?? braced] ?? whole,
      );
      return instant
        ? ['query', { query, time: end }]
        : ['query_range', { query, start: aligned(end - range), end: aligned(end), step }];
    });
  });
}

/** Each dashboard's samples and seconds, by Prometheus's own statistics, with one query at a time. */
async function costsOf(url, end) {
  const costs = {};
  for (const [name, text] of TEXTS) {
    const cost = (costs[name] = { samples: 0, seconds: 0 });
    for (const [path, parameters] of requestsOf(JSON.parse(text), end)) {
      const body = new URLSearchParams({ ...parameters, stats: 'all' });
      const { data, error } = await (await fetch(`${url}/api/v1/${path}`, { method: 'POST', body })).json();
      if (error) throw new Error(`${error}: ${parameters.query}`);
      cost.samples += data.stats.samples.totalQueryableSamples;
      cost.seconds += data.stats.timings.execTotalTime;
    }
  }
  return costs;
}

export async function dashboards(work, report) {
  const series = await demoSeries(work);
  const end = Math.floor(Date.now() / 1000);
  const sparse = (days) =>
    withHistory(work, series, { end, days, step: 3 * HOUR }, (url) => costsOf(url, end));
  const [short, long] = [await sparse(15), await sparse(90)];
  const rounds = await withHistory(work, series, { end, days: 1, step: SCRAPE }, async (url) => {
    const all = [];
    while (all.length < ROUNDS) all.push(await costsOf(url, end));
    return all;
  });
  for (const [name] of TEXTS) {
    const [few, many] = [short, long].map((costs) => costs[name].samples);
    const seconds = quantile(
      rounds.map((costs) => costs[name].seconds),
      0.5,
    );
    report(
      `The ${name} dashboard`,
      `${few} samples with 15 days and ${many} with 90; ${seconds.toFixed(2)} s and ${rounds[0][name].samples} samples with a day of 15 s scrapes`,
      many <= few && seconds < TARGET_SECONDS,
    );
  }
}
