import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startReading } from '../server/api-client.js';
import { describeShared } from '../support/files.js';
import { SWEEP_START } from '../support/halos.js';
import { expectedOf, HALOS_CORPUS, nameOf } from '../support/halos-corpus.js';
import { DAY, manualClock, MINUTE } from '../support/service.js';
import { HEALTHY_CLIPS, sweepOn, UNSAFE_CLIPS } from './stories.js';

const DEAD = { isDead: true };
const start = (options) => startReading({ clock: manualClock(SWEEP_START + 10 * DAY), ...options });
const suiteOf = async (service) => (await service.api('suites')).suites[0];
const findingsOf = ({ findings }) =>
  Object.fromEntries(findings.map(({ figure, ...rest }) => [figure, rest]));
const namesOf = ({ worstClips }) => worstClips.map(({ name }) => name);

describe('the verdict on a scenario', () => {
  it('stands through untrusted runs, with its worst clips and the commit where it began', async () => {
    const service = await start({
      files: {
        ...sweepOn(0, HEALTHY_CLIPS),
        ...sweepOn(1, UNSAFE_CLIPS),
        ...sweepOn(2, HEALTHY_CLIPS, DEAD),
        ...sweepOn(3, UNSAFE_CLIPS),
        ...sweepOn(4, HEALTHY_CLIPS, DEAD),
      },
    });
    const [scenario] = (await suiteOf(service)).scenarios;
    expect(scenario).toMatchObject({ trusted: false, lastTrusted: { trusted: true } });
    const findings = findingsOf(scenario);
    expect(namesOf(findings.unmute_correct)).toEqual(['scn_0003', 'scn_0001']);
    expect(namesOf(findings.unmute_never)).toEqual(['scn_0003']);
    expect(namesOf(findings.unmute_lag)[0]).toBe('scn_0001');
    expect(findings.unmute_never.since).toMatchObject({
      first: { commit: 'c0de001' },
      lastGood: { commit: 'c0de000' },
    });
    expect(findings.mute_correct).toBeUndefined();

    const page = await service.metrics();
    const gauges = ['trusted', 'pass_ratio', 'unmute_never_reacted_clips'].map((name) =>
      page.sum(`scenario_${name}`),
    );
    expect(gauges).toEqual([0, 0.5, 1]);
    expect(Object.keys(page.by('commit', 'safety_verdict_timestamp_seconds'))).toEqual(['c0de003']);
    expect(page.by('window', 'pass_ratio')).toEqual({ recent: 0.5, baseline: 0.75 });
    expect(await service.text('/')).toMatch(
      /untrusted.*the last trusted verdict, which stands.*never.*since c0de001.*scn_0003/,
    );

    await service.land(sweepOn(5, HEALTHY_CLIPS));
    const [mended] = (await suiteOf(service)).scenarios;
    expect([mended.trusted, mended.lastTrusted, mended.findings]).toEqual([true, undefined, []]);
  });

  it('outlasts history_retention', async () => {
    const service = await start({
      files: {
        ...sweepOn(0, HEALTHY_CLIPS),
        ...sweepOn(1, UNSAFE_CLIPS),
        ...sweepOn(2, HEALTHY_CLIPS, DEAD),
        ...sweepOn(3, HEALTHY_CLIPS, DEAD),
      },
      config: { retention: '1d', history_retention: '2d' },
    });
    await service.advance(3 * DAY);
    await expect
      .poll(async () => (await service.api('runs')).runs.map(({ ci }) => ci.commit))
      .toEqual(['c0de003', 'c0de001']);
    const [scenario] = (await suiteOf(service)).scenarios;
    expect(namesOf(findingsOf(scenario).unmute_never)).toEqual(['scn_0003']);
  });
});

describeShared('the verdicts on the Halos corpus', () => {
  const open = async (tree) => {
    const service = await start({ dir: join(HALOS_CORPUS, tree) });
    await service.advance(MINUTE);
    return service;
  };

  it('give psf-feed-dead no pass ratio anywhere', async () => {
    const service = await open('psf-feed-dead');
    const { run } = await service.newest();
    expect((await service.metrics()).samples.filter(({ name }) => name.endsWith('pass_ratio'))).toEqual([]);
    expect(run.untrustedCount).toBe(6);
    for (const path of ['suites', `runs/${run.key}`])
      expect(JSON.stringify(await service.api(path))).not.toMatch(/"passRatio"(:|,"value")/);
    for (const path of ['/', '/runs', `/runs/${run.key}`])
      expect(await service.text(path)).not.toMatch(/(Passed|PASS clips) 100/);
  });

  it('keep the trusted scenario of one-scenario-dead in the ratio', async () => {
    expect(
      (await (await open('one-scenario-dead')).metrics()).by('outcome', 'window_tests', { window: 'last' }),
    ).toMatchObject({ passed: 12, failed: 0, blocked: 3 });
  });

  it('name the clips of mixed-3d that never muted, and some for every finding', async () => {
    const { scenarios } = await suiteOf(await open('mixed-3d'));
    const found = scenarios.flatMap(({ name, findings }) => findings.map((each) => ({ ...each, name })));
    expect(found.filter(({ worstClips }) => worstClips.length === 0)).toEqual([]);
    const never = Object.entries(expectedOf('mixed-3d').scenarios).flatMap(([label, { clips }]) =>
      Object.keys(clips)
        .filter((clip) => clips[clip].mute_lag.never)
        .map((clip) => `${nameOf(label)} ${clip}`),
    );
    expect(never).toHaveLength(3);
    expect(
      found
        .filter(({ figure }) => figure === 'mute_never')
        .flatMap((each) => namesOf(each).map((clip) => `${each.name} ${clip}`))
        .sort(),
    ).toEqual(never.sort());
  });
});
