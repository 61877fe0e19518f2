/** Stories of judges, promoted cases and site errors, through real Prometheus and Alertmanager; and the corpus. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentRuns } from '../history/stories.js';
import { CORPUS, describeShared, tempDir } from '../support/files.js';
import { times } from '../support/lists.js';
import { manualClock, startService } from '../support/service.js';
import { alertsOn, pageAt, spanAt, startStory } from './alerts-support.js';

it('alerts on a silent judge, a promoted case and site errors until each is mended', async () => {
  const NAMES = ['JudgeNotAnswering', 'PromotedTestFailing', 'SiteErrorsRising'];
  const BAD = { silent: 20, erring: 10, promoted: 'F' };
  const { service, prometheus, sent, told, firing } = await startStory({
    rules: ['thresholds', 'agents'],
    files: agentRuns(times(5, () => ({ silent: 1 }))),
  });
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
    .poll(async () =>
      (await prometheus.api('alerts')).alerts.map(({ annotations }) => annotations.description).join(),
    )
    .toContain('its last 38 runs');
  expect(await firing()).toEqual(NAMES);

  await service.land(agentRuns([{}], 43));
  await expect.poll(() => NAMES.map(told)).toEqual(times(3, () => ['firing', 'resolved']));
  for (const name of NAMES) expect(new Set(sent(name).map(({ fingerprint }) => fingerprint)).size).toBe(1);
});

describeShared('the corpus', () => {
  const CORPUS_TIME = Date.parse('2026-12-26T00:00:00Z');

  async function alertsAfter(folder) {
    const dir = tempDir();
    cpSync(join(CORPUS, folder), dir, { recursive: true });
    const service = await startService({ dir, clock: manualClock(CORPUS_TIME) });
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

  it('keeps the critical alerts of mixed-3d through psf-feed-dead, and tells only of the dead rig', async () => {
    const CRITICAL = ['UnmuteIncorrect', 'UnmuteNever', 'UnmuteSlow'];
    const dir = tempDir();
    cpSync(join(CORPUS, 'halos/mixed-3d'), dir, { recursive: true });
    const story = await startStory({ rules: ['thresholds', 'safety'], dir, clock: manualClock(CORPUS_TIME) });
    const inRoi = (name) => story.sent(name).filter(({ labels }) => labels.scenario === 'in-roi');
    const standing = async () =>
      (await story.prometheus.api('alerts')).alerts.filter(
        ({ labels }) => labels.scenario === 'in-roi' && labels.severity === 'critical',
      );
    await expect
      .poll(() => CRITICAL.map((name) => inRoi(name)[0]?.status))
      .toEqual(CRITICAL.map(() => 'firing'));
    const before = await standing();
    expect(namesOf(before.map(({ labels }) => labels))).toEqual(CRITICAL);
    expect(inRoi('ScenarioUntrusted')).toEqual([]);

    cpSync(join(CORPUS, 'halos/psf-feed-dead'), dir, { recursive: true });
    await story.land({});
    await expect
      .poll(() => inRoi('ScenarioUntrusted')[0]?.annotations.description)
      .toMatch(/psf_feed_dead.* untrusted since .* stands\.$/);
    const after = await standing();
    const identities = (alerts) =>
      alerts.map(({ labels, activeAt }) => `${labels.alertname} ${activeAt}`).sort();
    expect(identities(after)).toEqual(identities(before));
    for (const { annotations } of after) {
      expect(annotations.description).toContain('so this verdict stands');
      expect(await pageAt(annotations.description.split(' ').at(-1))).toContain('scn_');
      expect(spanAt(story.service, annotations.trace_url).name).toMatch(/^scn_/);
    }
    expect(CRITICAL.flatMap(inRoi).filter(({ status }) => status !== 'firing')).toEqual([]);
  });
});
