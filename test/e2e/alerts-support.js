import { join } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { writeLabels } from '../../src/metrics/index.js';
import { TRACE_LINK } from '../server/api-client.js';
import { startAlertmanager } from '../support/alertmanager.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { parseMetrics } from '../support/metrics-text.js';
import { promtool, startPrometheus } from '../support/prometheus.js';
import { DAY, manualClock, startService } from '../support/service.js';
import { T0 } from '../support/testpilot.js';

export const RULES = join(PROJECT, 'config/prometheus');

/**
 * The labels of the alerts that the real rules raise, a list for each page of `{ name, labels, value }`. Each page
 * is given to promtool as an exporter of its own. promtool prints a result only when it is not the expected one, so
 * it is told to expect none.
 */
export function alertsOn(pages, files = ['*']) {
  const input_series = pages.flatMap((samples, instance) =>
    samples.map(({ name, labels, value }) => ({
      series: `${name}{${writeLabels({ ...labels, instance: String(instance) })}}`,
      values: `${value} ${value}`,
    })),
  );
  const check = { expr: 'ALERTS{alertstate="firing"}', eval_time: '1m', exp_samples: [] };
  const home = writeTree(tempDir(), {
    'test.yml': stringify({
      rule_files: files.map((name) => join(RULES, `${name}.rules.yml`)),
      tests: [{ interval: '1m', input_series, promql_expr_test: [check] }],
    }),
  });
  const { status, output } = promtool(['test', 'rules', join(home, 'test.yml')]);
  const fired = [...output.matchAll(/\{__name__="ALERTS", ([^}]*)\}/g)].map(
    ([, labels]) => parseMetrics(`ALERTS{${labels}} 1`).samples[0].labels,
  );
  if (status !== 0 && fired.length === 0) throw new Error(output);
  return pages.map((_, instance) => fired.filter((labels) => labels.instance === String(instance)));
}

export async function pageAt(url) {
  const response = await fetch(url);
  expect(response.status, String(url)).toBe(200);
  return response.text();
}

export const spanAt = (service, link) =>
  service.spans().find(({ spanId }) => spanId === new URL(link).searchParams.get('uiFind'));

const nameOf = ({ labels }) => labels.alertname.replace('Testrun', '');

function lineOf({ receiver, alerts }) {
  const parts = alerts.map((alert) => `${alert.status} ${nameOf(alert)}`);
  return `${receiver}: ${parts.sort().join(', ')}`;
}

/** Resolves once every rule has been evaluated on the runs that the service has now. */
async function evaluated(service, prometheus) {
  const runs = (await service.metrics()).sum('runs_total');
  await expect.poll(() => prometheus.value('sum(testrun_runs_total)')).toBe(runs);
  const scraped = Date.now();
  const starts = async () =>
    (await prometheus.api('rules')).groups.map((each) => Date.parse(each.lastEvaluation));
  // A group goes by the time for which it was due, which is up to a second before it starts.
  await expect.poll(async () => Math.min(...(await starts()))).toBeGreaterThan(scraped + 1000);
}

/** The service, real Prometheus with these rule files, and real Alertmanager. `options` are `startService`'s. */
export async function startStory({ rules = ['*'], ...options }) {
  const config = options.config ?? { traces: { link: TRACE_LINK } };
  const [alertmanager, service] = await Promise.all([
    startAlertmanager(),
    startService({ clock: manualClock(T0 + 90 * DAY), ...options, config }),
  ]);
  const prometheus = await startPrometheus({
    exporters: [service.url],
    config: {
      rule_files: rules.map((name) => join(RULES, `${name}.rules.yml`)),
      alerting: alertmanager.alerting,
    },
  });
  await evaluated(service, prometheus);
  let read = 0;
  const story = {
    service,
    prometheus,
    async land(files) {
      await story.service.land(files);
      await evaluated(story.service, prometheus);
    },
    /** For runs that raise `count` alerts within one `group_wait`. */
    landTogether: (count, files) => alertmanager.gather(count, () => story.land(files)),
    /** On the same port, with more in its config. */
    async restart(more) {
      const { port } = new URL(service.url);
      story.service = await story.service.restart({ config: { ...config, ...more }, port });
    },
    /** These messages, and no others, have come since the last call. Those of one call may come in any order. */
    async expectNext(...lines) {
      const unread = () => alertmanager.messages.slice(read).map(lineOf).sort();
      await expect.poll(() => unread().length).toBeGreaterThanOrEqual(lines.length);
      expect(unread()).toEqual(lines.toSorted());
      read += lines.length;
    },
    sent: (name) => alertmanager.delivered.filter((alert) => nameOf(alert) === name),
    /** What the webhook was told of an alert, without repeats. */
    told: (name) =>
      story
        .sent(name)
        .map(({ status }) => status)
        .filter((status, index, all) => status !== all[index - 1]),
    firing: async () =>
      (await prometheus.api('alerts')).alerts
        .filter(({ state }) => state === 'firing')
        .map(nameOf)
        .sort(),
  };
  return story;
}
