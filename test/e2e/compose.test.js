// There is no container engine here. The files are checked, and the start-up is rehearsed with local programs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { MAIN } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { freePorts, startProcess, waitFor, waitForUrl } from '../support/processes.js';
import { program } from '../support/programs.js';
import { queryApi } from '../support/prometheus.js';

const COMPOSE = join(PROJECT, 'deploy', 'compose');
const DAY_SECONDS = 86_400;

const readYaml = (path) => parse(readFileSync(join(COMPOSE, path), 'utf8'));

function stackOf(files, env = {}) {
  const args = [...files.flatMap((file) => ['--file', join(COMPOSE, file)]), 'config', '--format', 'json'];
  return JSON.parse(execFileSync(program('docker-compose'), args, { env, stdio: 'pipe' }));
}

const demoStack = () => stackOf(['compose.yaml']);
const resultsStack = (folder) =>
  stackOf(['compose.yaml', 'results.yaml'], { RESULTS: folder, SUITE: 'shop' });

/** Runs the services' own commands, each under a folder of its own that has its mounts, and all on loopback. */
async function rehearse({ services }) {
  const home = tempDir();
  const [exporterPort, prometheusPort, alertmanagerPort] = await freePorts(3);
  const local = (text) =>
    text
      .replaceAll('exporter:9464', `127.0.0.1:${exporterPort}`)
      .replaceAll('alertmanager:9093', `127.0.0.1:${alertmanagerPort}`);
  const link = (source, path) => {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(source, path);
  };
  link(MAIN, join(home, 'bin', 'testrun-exporter'));
  link(program('prometheus-alertmanager'), join(home, 'bin', 'alertmanager'));
  for (const name of ['prometheus', 'promtool']) link(program(name), join(home, 'bin', name));
  for (const name of ['exporter', 'history', 'prometheus', 'alertmanager']) {
    for (const { type, source, target } of services[name].volumes) {
      if (type === 'volume') mkdirSync(join(home, 'volumes', source), { recursive: true });
      if (source.endsWith('.yml'))
        writeTree(join(home, name), { [target]: local(readFileSync(source, 'utf8')) });
      else link(type === 'volume' ? join(home, 'volumes', source) : source, join(home, name, target));
    }
  }

  const env = { PATH: [join(home, 'bin'), process.env.PATH].join(delimiter), TESTRUN_PORT: exporterPort };
  const start = (name, imageEntrypoint, ...more) => {
    const { entrypoint, command } = services[name];
    const [file, ...args] = [...(entrypoint ?? [imageEntrypoint]), ...command].map((word) =>
      local(word).replace(/(^|=)\//, `$1${join(home, name)}/`),
    );
    return startProcess(file, [...args, ...more], { env });
  };
  const check = async () => {
    const [, file, ...args] = services.exporter.healthcheck.test.map((word) =>
      word.replace('/app/', `${PROJECT}/deploy/docker/`),
    );
    return (await startProcess(file, args, { env }).exited).code === 0;
  };
  const [prometheusUrl, alertmanagerUrl] = [prometheusPort, alertmanagerPort].map(
    (port) => `http://127.0.0.1:${port}`,
  );
  return {
    ...queryApi(prometheusUrl),
    alertmanagerUrl,
    historyFile: join(home, 'volumes', 'exporter', 'history.om'),
    /** Resolves to `down`. */
    async up() {
      const alertmanager = start(
        'alertmanager',
        'alertmanager',
        `--web.listen-address=127.0.0.1:${alertmanagerPort}`,
      );
      const exporter = start('exporter', 'testrun-exporter');
      await waitFor(exporter, check);
      expect(await start('history').exited).toMatchObject({ code: 0, stderr: '' });
      const prometheus = start('prometheus', undefined, `--web.listen-address=127.0.0.1:${prometheusPort}`);
      await waitForUrl(prometheus, `${prometheusUrl}/-/ready`);
      await waitForUrl(alertmanager, `${alertmanagerUrl}/-/ready`);
      return () => Promise.all([prometheus, alertmanager, exporter].map(({ stop }) => stop()));
    },
  };
}

describe('the compose files', () => {
  it('mount only paths that exist, read-only, and publish only on loopback', () => {
    for (const stack of [demoStack(), resultsStack(tempDir())]) {
      const services = Object.values(stack.services);
      for (const { source, read_only } of services
        .flatMap(({ volumes }) => volumes)
        .filter(({ type }) => type === 'bind'))
        expect([existsSync(source), read_only], source).toEqual([true, true]);
      expect(services.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip))).toEqual(
        Array(5).fill('127.0.0.1'),
      );
      expect(existsSync(join(stack.services.exporter.build.context, 'Dockerfile'))).toBe(true);
    }
  });

  it('start Prometheus after the history, and that after the exporter is ready', () => {
    const { history, prometheus } = demoStack().services;
    expect(history.depends_on.exporter.condition).toBe('service_healthy');
    expect(prometheus.depends_on.history.condition).toBe('service_completed_successfully');
  });

  it("keep your results' volumes apart from the demo's, and ask for the folder", () => {
    const namesOf = ({ volumes }) => Object.values(volumes).map(({ name }) => name);
    expect(new Set([...namesOf(demoStack()), ...namesOf(resultsStack(tempDir()))]).size).toBe(10);
    expect(() => resultsStack('')).toThrow('set RESULTS');
  });

  it("give Jaeger's pages the link patterns of the docs", () => {
    const { config_file } = readYaml('jaeger.yaml').extensions.jaeger_query.ui;
    const { source } = demoStack().services.jaeger.volumes.find(({ target }) => target === config_file);
    expect(readFileSync(join(PROJECT, 'docs', 'traces.md'), 'utf8')).toContain(readFileSync(source, 'utf8'));
  });

  it('point the exporter and Grafana at what the other services offer', () => {
    const { exporter, grafana, prometheus } = demoStack().services;
    const jaeger = readYaml('jaeger.yaml');
    const urlOf = ({ endpoint }) => `http://${endpoint.replace('0.0.0.0', 'jaeger')}`;
    expect(exporter.environment.OTEL_EXPORTER_OTLP_ENDPOINT).toBe(
      urlOf(jaeger.receivers.otlp.protocols.http),
    );
    expect(exporter.environment.TESTRUN_TRACE_LINK).toBe(
      'http://localhost:16686/trace/{trace_id}?uiFind={span_id}',
    );

    const [metrics, traces] = readYaml('grafana/datasources.yaml').datasources;
    expect(metrics.url).toBe(`http://prometheus:${prometheus.ports[0].target}`);
    expect(metrics.jsonData.timeInterval).toBe(readYaml('prometheus.yml').global.scrape_interval);
    expect(metrics.jsonData.exemplarTraceIdDestinations).toEqual([
      { name: 'trace_id', url: '${JAEGER_URL}/trace/$${__value.raw}', urlDisplayLabel: 'Open in Jaeger' },
    ]);
    expect(traces.url).toBe(urlOf(jaeger.extensions.jaeger_query.http));
    const { path } = readYaml('grafana/dashboards.yaml').providers[0].options;
    expect(grafana.volumes.find(({ target }) => target === path).source).toBe(
      join(PROJECT, 'grafana-dashboards'),
    );
  });
});

describe('the start-up, rehearsed', () => {
  it('gives Prometheus a month of demo history that the scrapes continue, and loads it only once', async () => {
    const stack = await rehearse(demoStack());
    const runs = 'testrun_runs_total{suite="demo-storefront"}';
    const tenAndAHalfDaysAgo = Date.now() / 1000 - 10.5 * DAY_SECONDS;
    const pastRuns = () => stack.value(`sum(last_over_time(${runs}[2d]))`, tenAndAHalfDaysAgo);

    const down = await stack.up();
    expect(await pastRuns()).toBe(20);
    await expect.poll(() => stack.value('up{job="testrun"}')).toBe(1);
    const seriesOver = (range) => stack.value(`count(last_over_time(${runs}[${range}]))`);
    expect(await seriesOver('31d')).toBe(await seriesOver('1m'));

    const ruleFiles = readdirSync(join(PROJECT, 'config', 'prometheus')).filter((name) =>
      name.endsWith('.rules.yml'),
    );
    const loaded = (await stack.api('rules')).groups.map(({ file }) => file.split('/').at(-1));
    expect([...new Set(loaded)].sort()).toEqual(ruleFiles);
    const alerts = async () => (await fetch(`${stack.alertmanagerUrl}/api/v2/alerts`)).json();
    await expect
      .poll(async () => (await alerts()).map(({ labels }) => labels.suite))
      .toContain('demo-storefront');

    await down();
    await stack.up();
    expect(existsSync(stack.historyFile)).toBe(false);
    expect(await pastRuns()).toBe(20);
  });

  it('starts on a folder that has no results yet, and counts those that land', async () => {
    const folder = tempDir();
    const stack = await rehearse(resultsStack(folder));
    await stack.up();
    writeTree(folder, { 'run.json': { testrun: 1, tests: [{ name: 'Checkout', outcome: 'passed' }] } });
    await expect.poll(() => stack.value('testrun_tests_total{suite="shop",outcome="passed"}')).toBe(1);
  });
});
