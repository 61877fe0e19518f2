/** Follows docs/guides/connect.md, with its own config files and commands, and every host on loopback. */
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { openTab, startBrowser } from '../support/browser.js';
import { runCli, startExporter } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { DASHBOARDS } from '../support/grafana.js';
import { startJaeger } from '../support/jaeger.js';
import { freePorts, startProcess, waitForUrl } from '../support/processes.js';
import { program } from '../support/programs.js';
import { promtool, startPrometheus } from '../support/prometheus.js';
import { pageAt, RULES } from './alerts-support.js';

const GUIDE = readFileSync(join(PROJECT, 'docs/guides/connect.md'), 'utf8');
const CONFIG = ['--config', 'testrun.yaml'];

/** Stands in for the host of the user's copy of the repository. */
async function serveRunbook() {
  const runbook = readFileSync(join(PROJECT, 'docs/alerts.md'));
  const server = createServer(({ url }, response) =>
    url.endsWith('/docs/alerts.md') ? response.end(runbook) : response.writeHead(404).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function startReader() {
  const home = tempDir();
  const [jaeger, repository, ports] = await Promise.all([startJaeger(), serveRunbook(), freePorts(3)]);
  const [port, alertmanagerPort, webhookPort] = ports.map(String);
  const own = {
    '0.0.0.0': '127.0.0.1',
    'lab:9464': `127.0.0.1:${port}`,
    'http://jaeger:4318': `${jaeger.destination.endpoint}\n      protocol: zipkin`,
    'http://jaeger:16686': jaeger.url,
    'https://git.example.com': repository,
    '127.0.0.1:9093': `127.0.0.1:${alertmanagerPort}`,
    'listen(5001': `listen(${webhookPort}`,
    '127.0.0.1:5001': `127.0.0.1:${webhookPort}`,
    '/srv/': `${home}/`,
    '/tmp/alert-drill': `${home}/alert-drill`,
    '/etc/prometheus': `${home}/prometheus`,
    ': 15s': ': 1s',
    'group_wait: 90s': 'group_wait: 1s',
    'group_interval: 5m': 'group_interval: 1s',
  };
  const adapt = (text) => Object.entries(own).reduce((result, pair) => result.replaceAll(...pair), text);
  const blocks = [...GUIDE.matchAll(/^```\w+\n(.*?)^```$/gms)].map(([, text]) => text);
  const block = (start) => adapt(blocks.find((text) => text.startsWith(start)));
  const shell = (script, PACKAGE = PROJECT) =>
    startProcess('bash', ['-ec', script], { cwd: home, env: { PATH: process.env.PATH, PACKAGE } });
  return { home, jaeger, port, alertmanagerPort, adapt, block, shell };
}

async function loadRules({ home, block, shell }) {
  expect(await shell(block('mkdir -p /etc/prometheus')).exited).toMatchObject({ code: 0 });
  const thresholds = join(home, 'prometheus/testrun/thresholds.rules.yml');
  const rules = parse(readFileSync(thresholds, 'utf8'));
  Object.assign(rules.groups[0].rules[0].labels, parse(block('grafana:')));
  writeFileSync(thresholds, stringify(rules));
  const prometheus = await startPrometheus({
    home: join(home, 'prometheus'),
    config: parse(block('global:')),
  });
  expect(promtool(['check', 'config', join(prometheus.home, 'prometheus.yml')])).toMatchObject({ status: 0 });
  return prometheus;
}

/** Resolves to a function that gives what the webhook has printed. */
async function startNotifying({ alertmanagerPort, adapt, block, shell }) {
  const example = adapt(readFileSync(join(RULES, 'alertmanager.yml'), 'utf8'));
  const command = block('alertmanager ').replace(
    'alertmanager',
    `exec ${program('prometheus-alertmanager')}`,
  );
  const alertmanager = shell(
    command,
    writeTree(tempDir(), { 'config/prometheus/alertmanager.yml': example }),
  );
  const webhook = shell(`exec ${block('node -e')}`);
  await waitForUrl(alertmanager, `http://127.0.0.1:${alertmanagerPort}/-/ready`);
  return () => webhook.output.stdout;
}

async function expectDashboardToOpen(link, prometheus) {
  const { origin, pathname, searchParams } = new URL(link);
  expect(origin).toBe('http://grafana:3000');
  const { templating } = Object.values(DASHBOARDS).find(({ uid }) => pathname === `/d/${uid}`);
  expect([...searchParams]).toContainEqual(['var-suite', 'drill']);
  for (const [parameter, value] of searchParams) {
    const { query } = templating.list.find(({ name }) => parameter === `var-${name}`);
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(query.replace(/\$\w+/g, '.*'));
    expect(await prometheus.api(`label/${label}/values`, { 'match[]': selector })).toContain(value);
  }
}

it('ends with a notification whose links open, and which resolves when the drill ends', async () => {
  const reader = await startReader();
  const { home, jaeger, port, adapt, block, shell } = reader;
  const config = parse(block('watch:'));
  const serve = (...entries) => {
    writeTree(home, { 'testrun.yaml': stringify({ ...config, watch: [...config.watch, ...entries] }) });
    return startExporter([...CONFIG, '--port', port], { cwd: home });
  };
  mkdirSync(config.watch[0].path);
  writeTree(home, { 'testrun.yaml': block('watch:') });
  expect(await runCli(['check', ...CONFIG], { cwd: home, env: { TESTRUN_PORT: port } })).toMatchObject({
    code: 0,
  });
  let exporter = await serve();
  const [prometheus, printed] = await Promise.all([loadRules(reader), startNotifying(reader)]);
  await expect.poll(() => prometheus.value('up{job="testrun"}')).toBe(1);

  expect(await shell(block('mkdir -p /tmp/alert-drill')).exited).toMatchObject({ code: 0 });
  await exporter.stop();
  exporter = await serve(parse(adapt(/Add `- (.*?)` under `watch`/.exec(GUIDE)[1])));
  const notification = () => /^firing TestrunTestNewlyBroken (\{.*?^\})/ms.exec(printed())?.[1];
  await expect.poll(notification).toBeDefined();
  const { description, trace_id: traceId, ...annotations } = JSON.parse(notification());
  expect(description).toContain(/^> (.*)$/m.exec(GUIDE)[1]);
  const links = Object.keys(annotations).filter((name) => name.endsWith('_url') && annotations[name]);
  expect(links.sort()).toEqual([...GUIDE.matchAll(/^\| `(\w+_url)`/gm)].map(([, name]) => name).sort());

  const spanId = new URL(annotations.trace_url).searchParams.get('uiFind');
  await expect
    .poll(async () => (await jaeger.trace(traceId)).find((span) => span.spanId === spanId))
    .toMatchObject({ name: 'Drill', tags: { 'testrun.failure.first_commit': 'drill2' } });
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const { page } = await openTab(browser);
  await page.goto(annotations.trace_url);
  await expect
    .poll(() => page.locator('.is-matching-filter').allInnerTexts())
    .toContainEqual(expect.stringContaining('Drill'));
  await page.goto(annotations.page_url);
  expect(await page.innerText('body')).toMatch(/Drill.*drill2/s);
  const anchors = [...(await pageAt(annotations.runbook_url)).matchAll(/^### (\w+)$/gm)];
  expect(anchors.map(([, heading]) => `#${heading.toLowerCase()}`)).toContain(
    new URL(annotations.runbook_url).hash,
  );
  await expectDashboardToOpen(annotations.dashboard_url, prometheus);

  await exporter.stop();
  await serve();
  const forget = block('testrun-exporter admin').trim().split(' ').slice(1);
  expect(await runCli(forget, { cwd: home })).toMatchObject({ code: 0 });
  await expect.poll(printed).toMatch(/^resolved TestrunTestNewlyBroken/m);
});
