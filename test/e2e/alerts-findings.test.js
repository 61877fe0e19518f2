/** Stories of safety verdicts, judges, promoted cases and site errors, through real Prometheus and Alertmanager. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentRuns, HEALTHY_CLIPS, sweepOn, times, UNSAFE_CLIPS } from '../history/stories.js';
import { TRACE_LINK } from '../server/api-client.js';
import { startAlertmanager } from '../support/alertmanager.js';
import { CORPUS, describeShared, tempDir } from '../support/files.js';
import { SWEEP_START } from '../support/halos.js';
import { startPrometheus } from '../support/prometheus.js';
import { DAY, manualClock, startService } from '../support/service.js';
import { T0 } from '../support/testpilot.js';
import { alertsOn, RULES } from './alerts-support.js';

async function startStory(files, now) {
  const alertmanager = await startAlertmanager();
  const service = await startService({
    files,
    clock: manualClock(now),
    config: { traces: { link: TRACE_LINK } },
  });
  const rule_files = ['thresholds', 'safety', 'agents'].map((name) => join(RULES, `${name}.rules.yml`));
  const prometheus = await startPrometheus({
    exporters: [service.url],
    config: { rule_files, alerting: alertmanager.alerting },
  });
  const sent = (name) => alertmanager.delivered.filter(({ labels }) => labels.alertname === `Testrun${name}`);
  /** What the webhook was told of an alert, without repeats. */
  const told = (name) =>
    sent(name)
      .map(({ status }) => status)
      .filter((status, index, all) => status !== all[index - 1]);
  const firing = async () => (await prometheus.api('alerts')).alerts;
  return { service, prometheus, sent, told, firing };
}

async function pageAt(url) {
  const response = await fetch(url);
  expect(response.status, url).toBe(200);
  return response.text();
}

const spanAt = (service, link) =>
  service.spans().find(({ spanId }) => spanId === new URL(link).searchParams.get('uiFind'));

it('keeps the critical alerts through a dead rig, and resolves them with a trusted run', async () => {
  const CRITICAL = ['UnmuteIncorrect', 'UnmuteSlow', 'UnmuteNever'];
  const { service, sent, told } = await startStory(
    { ...sweepOn(0, HEALTHY_CLIPS), ...sweepOn(1, UNSAFE_CLIPS) },
    SWEEP_START + 9 * DAY,
  );
  await expect.poll(() => CRITICAL.map(told)).toEqual(times(3, () => ['firing']));
  const [{ labels, annotations }] = sent('UnmuteNever');
  expect(labels).not.toHaveProperty('scenario_figure');
  expect(annotations.description).toMatch(
    /since commit c0de001, .* \(last good: c0de000\)\. The worst clips: \S+$/,
  );
  expect(await pageAt(annotations.description.split(' ').at(-1))).toContain('scn_0003');
  expect(spanAt(service, annotations.trace_url).name).toBe('scn_0003');
  expect(await pageAt(annotations.page_url)).toContain('scn_0003');

  await service.land(sweepOn(2, HEALTHY_CLIPS, { isDead: true }));
  await expect.poll(() => told('ScenarioUntrusted')).toEqual(['firing']);
  expect(sent('ScenarioUntrusted')[0].annotations.description).toContain('on commit c0de001, stands');
  expect(CRITICAL.map(told)).toEqual(times(3, () => ['firing']));

  await service.land(sweepOn(3, HEALTHY_CLIPS));
  await expect
    .poll(() => [...CRITICAL, 'ScenarioUntrusted'].map(told))
    .toEqual(times(4, () => ['firing', 'resolved']));
});

it('alerts on a silent judge, a promoted case and site errors until each is mended', async () => {
  const NAMES = ['JudgeNotAnswering', 'PromotedTestFailing', 'SiteErrorsRising'];
  const BAD = { silent: 20, erring: 10, promoted: 'F' };
  const { service, prometheus, sent, told, firing } = await startStory(
    agentRuns(times(5, () => ({ silent: 1 }))),
    T0 + 90 * DAY,
  );
  await expect.poll(() => prometheus.value('testrun_judge_unanswered_ratio')).toBe(0.05);
  expect(await firing()).toEqual([]);

  await service.land(agentRuns([BAD, BAD], 5));
  await expect.poll(() => NAMES.map(told)).toEqual(times(3, () => ['firing']));
  for (const [name, span] of [
    [NAMES[0], 'Save'],
    [NAMES[1], 'Refund'],
    [NAMES[2], 'Save'],
  ]) {
    const [{ annotations }] = sent(name);
    expect(annotations.description).toMatch(/since commit c5, .* \(last good: c4\)\.$/);
    expect(spanAt(service, annotations.trace_url).name).toContain(span);
    expect(await pageAt(annotations.page_url)).toContain(span);
  }

  await service.land(
    agentRuns(
      times(36, () => BAD),
      7,
    ),
  );
  await expect
    .poll(async () => (await firing()).map(({ annotations }) => annotations.description).join())
    .toContain('its last 38 runs');
  expect(await firing()).toHaveLength(3);

  await service.land(agentRuns([{}], 43));
  await expect.poll(() => NAMES.map(told)).toEqual(times(3, () => ['firing', 'resolved']));
  for (const name of NAMES) expect(new Set(sent(name).map(({ fingerprint }) => fingerprint)).size).toBe(1);
});

describeShared('the corpus', () => {
  async function alertsAfter(...folders) {
    const dir = tempDir();
    for (const folder of folders) cpSync(join(CORPUS, folder), dir, { recursive: true });
    const service = await startService({ dir, clock: manualClock(Date.parse('2026-12-26T00:00:00Z')) });
    return alertsOn([(await service.metrics()).samples], ['thresholds', 'safety', 'agents'])[0];
  }
  const namesOf = (alerts) => alerts.map(({ alertname }) => alertname.replace('Testrun', '')).sort();

  it.each([
    ['judge-down', ['JudgeNotAnswering', 'SiteErrorsRising']],
    ['regress', ['PromotedTestFailing']],
    ['conv', []],
  ])('raises for %s %j', async (name, expected) => {
    expect(namesOf(await alertsAfter(`evaluations/${name}`))).toEqual(expected);
  });

  it('keeps the critical alerts of mixed-3d after psf-feed-dead', async () => {
    const before = await alertsAfter('halos/mixed-3d');
    const after = await alertsAfter('halos/mixed-3d', 'halos/psf-feed-dead');
    const critical = (alerts) =>
      namesOf(alerts.filter(({ severity, scenario }) => severity === 'critical' && scenario === 'in-roi'));
    expect(critical(before)).toEqual(['UnmuteIncorrect', 'UnmuteNever', 'UnmuteSlow']);
    expect(critical(after)).toEqual(critical(before));
    expect(namesOf(after)).toContain('ScenarioUntrusted');
  });
});
