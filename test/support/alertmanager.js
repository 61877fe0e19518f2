import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { PROJECT, tempDir, writeTree } from './files.js';
import { freePorts, startProcess, waitForUrl } from './processes.js';
import { program } from './programs.js';

const EXAMPLE_WEBHOOK = '127.0.0.1:5001';

async function startWebhook() {
  const [messages, alerts] = [[], []];
  const server = createServer(async (request, response) => {
    const message = await json(request);
    messages.push(message);
    alerts.push(...message.alerts);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { messages, alerts, address: `127.0.0.1:${server.address().port}` };
}

/** Stands in for `group_wait`, whatever the machine's speed: nothing is sent until `count` alerts are firing. */
async function gather(api, count, action) {
  const silence = {
    matchers: [{ name: 'alertname', value: '.+', isRegex: true }],
    startsAt: new Date(),
    endsAt: new Date(Date.now() + 3_600_000),
    createdBy: 'test',
    comment: 'group_wait',
  };
  const headers = { 'content-type': 'application/json' };
  const created = await fetch(`${api}/silences`, { method: 'POST', headers, body: JSON.stringify(silence) });
  const { silenceID } = await created.json();
  const result = await action();
  const grouped = async () =>
    (await (await fetch(`${api}/alerts/groups`)).json()).flatMap(({ alerts }) => alerts);
  await expect.poll(async () => (await grouped()).map(({ labels }) => labels.alertname)).toHaveLength(count);
  expect((await fetch(`${api}/silence/${silenceID}`, { method: 'DELETE' })).status).toBe(200);
  return result;
}

/**
 * Real Alertmanager with the example config, less its waits. `messages` gathers what reaches the webhooks, and
 * `delivered` the alerts in them.
 */
export async function startAlertmanager() {
  const [webhook, [port]] = await Promise.all([startWebhook(), freePorts(1)]);
  const example = readFileSync(join(PROJECT, 'config/prometheus/alertmanager.yml'), 'utf8');
  const config = parse(example.replaceAll(EXAMPLE_WEBHOOK, webhook.address));
  Object.assign(config.route, { group_wait: '0s', group_interval: '1s' });
  const home = writeTree(tempDir(), { 'alertmanager.yml': stringify(config) });
  const address = `127.0.0.1:${port}`;
  const alertmanager = startProcess(program('prometheus-alertmanager'), [
    `--config.file=${join(home, 'alertmanager.yml')}`,
    `--storage.path=${join(home, 'data')}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  await waitForUrl(alertmanager, `http://${address}/-/ready`);
  return {
    ...alertmanager,
    messages: webhook.messages,
    delivered: webhook.alerts,
    gather: (count, action) => gather(`http://${address}/api/v2`, count, action),
    /** For Prometheus's config. */
    alerting: { alertmanagers: [{ static_configs: [{ targets: [address] }] }] },
  };
}
