import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cachedTests, plainTests, span } from '../history/decline-stories.js';
import { startAlertmanager } from '../support/alertmanager.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/files.js';
import { startPrometheus } from '../support/prometheus.js';
import { startService } from '../support/service.js';
import { RULES } from './alerts-support.js';

const DECLINES = /Decline|Drop|Regression|Surge/;

/** The exporter, Prometheus and Alertmanager, with these changes to thresholds.rules.yml. */
async function startStory(files, thresholds = {}) {
  const rules = tempDir();
  cpSync(RULES, rules, { recursive: true });
  let text = readFileSync(join(rules, 'thresholds.rules.yml'), 'utf8');
  for (const [name, value] of Object.entries(thresholds))
    text = text.replace(new RegExp(`(threshold:${name}\\n +expr: vector\\()[^)]+`), `$1${value}`);
  writeFileSync(join(rules, 'thresholds.rules.yml'), text);
  const env = { TESTRUN_TRACE_LINK: 'http://localhost:16686/trace/{trace_id}?uiFind={span_id}' };
  const [service, alertmanager] = await Promise.all([startService({ files, env }), startAlertmanager()]);
  const prometheus = await startPrometheus({
    exporters: [service.url],
    config: { rule_files: [join(rules, '*.rules.yml')], alerting: alertmanager.alerting },
  });
  const delivered = () => alertmanager.delivered.filter(({ labels }) => DECLINES.test(labels.alertname));

  /** The declines that fire, once the rules have seen the exporter's present page. */
  async function firing() {
    const runs = (await service.metrics()).sum('runs_total');
    await expect.poll(() => prometheus.value('sum(testrun_runs_total)')).toBe(runs);
    // Twice, since the thresholds are a group of their own.
    for (let round = 0; round < 2; round++) {
      const since = Date.now();
      const isEvaluated = async () =>
        (await prometheus.api('rules')).groups.every(
          ({ lastEvaluation }) => Date.parse(lastEvaluation) > since,
        );
      await expect.poll(isEvaluated).toBe(true);
    }
    const { alerts } = await prometheus.api('alerts');
    const declines = alerts.filter(({ labels }) => DECLINES.test(labels.alertname));
    return Object.fromEntries(declines.map(({ labels, annotations }) => [labels.alertname, annotations]));
  }

  /** Each change of an alert's status that reached the webhook. */
  const notifications = () =>
    delivered()
      .map(({ labels, status }) => `${labels.alertname} ${status}`)
      .filter((each, index, all) => each !== all[index - 1]);
  return { service, firing, notifications };
}

it('fires for a cache that falls from 89% to 73% until that is accepted', async () => {
  const low = cachedTests({ lost: ['Sign in'] });
  const { service, firing, notifications } = await startStory(span(0, 10, cachedTests()));
  expect(await firing()).toEqual({});
  await service.land(span(10, 13, low));
  expect(Object.keys(await firing())).toEqual(['TestrunCacheHitDecline']);
  await service.land(span(13, 50, low));
  const { description, page_url, trace_url } = (await firing()).TestrunCacheHitDecline;
  expect(description).toMatch(
    /^Suite shop replayed 73.33% .* down from 89.17%\. It began with run \w+ of .*, at commit c10\. The main loss is step "Sign in", in 19 tests such as "Test \d+"\. The main reason is unused_element_is_missing\./,
  );
  expect(page_url).toBe(`${service.url}/suites/shop`);
  expect((await fetch(page_url)).status).toBe(200);
  expect((await fetch(`${service.url}/runs/${/run (\w+) of/.exec(description)[1]}`)).status).toBe(200);
  const spanId = new URL(trace_url).searchParams.get('uiFind');
  expect(service.spans().find((each) => each.spanId === spanId).name).toContain('Sign in');

  await runCli(['admin', 'accept', 'shop', '--state-dir', service.settings.stateDirectory]);
  await expect
    .poll(notifications)
    .toEqual(['TestrunCacheHitDecline firing', 'TestrunCacheHitDecline resolved']);
});

it.each([
  ['TestrunPassRatioDrop', {}],
  ['TestrunScoreDrop', { model: 'small' }],
])('sends only %s for one drop in a testrun suite, until it recovers', async (name, fields) => {
  const { service, firing, notifications } = await startStory(span(0, 8, plainTests(), fields));
  await service.land(span(8, 45, plainTests({ failing: 12 }), fields));
  expect((await firing())[name].description).toMatch(
    / 70% .* down from 100%\. .* at commit c8\. The main cause is "The basket is empty", as in "Test \d+"\.$/,
  );
  await service.land(span(45, 48, plainTests(), fields));
  await expect.poll(notifications).toEqual([`${name} firing`, `${name} resolved`]);
});

it('holds latency and tokens, and follows edited thresholds both ways', async () => {
  const change = () => ({ durationMs: 5000, usage: [{ inputTokens: 1000 }] });
  const files = { ...span(0, 10, plainTests()), ...span(10, 50, plainTests({ failing: 3, change })) };
  const usual = await (await startStory(files)).firing();
  expect(Object.keys(usual).sort()).toEqual(['TestrunLatencyRegression', 'TestrunTokenSurge']);
  expect(usual.TestrunLatencyRegression.description).toMatch(/took 5s .* up from 2s\. .* at commit c10\./);
  expect(usual.TestrunTokenSurge.description).toMatch(
    /used 40k tokens on average, up from 20k\. .* at commit c10\./,
  );
  const edited = await startStory(files, {
    pass_ratio_drop: 0.05,
    latency_factor: 3,
    token_increase: 30_000,
  });
  expect(Object.keys(await edited.firing())).toEqual(['TestrunPassRatioDrop']);
});
