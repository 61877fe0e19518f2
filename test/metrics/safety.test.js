import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SAFETY_SECTIONS } from '../../src/metrics/safety/catalogue.js';
import { describeShared, PROJECT } from '../support/files.js';
import { SWEEP, SWEEP_START, sweepFiles } from '../support/halos.js';
import {
  expectedOf,
  HALOS_CORPUS,
  HALOS_TREES,
  isTrusted,
  nameOf,
  plain,
  ratio,
  seconds,
} from '../support/halos-corpus.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';

const NEXT_DAY = { name: 'multi-test-20261103-020000', start: SWEEP_START + DAY };
const SCOPE_LABELS = ['suite', 'format', 'ref_kind', 'scenario'];

/** One scenario's gauges, as `{ 'recall_ratio person': 0.95 }`. */
function gaugesOf(page, scenario) {
  const entries = page.samples
    .filter(({ name, labels }) => name.startsWith('testrun_scenario_') && labels.scenario === scenario)
    .map(({ name, labels, value }) => {
      const own = Object.keys(labels).filter((label) => !SCOPE_LABELS.includes(label));
      return [[name.replace('testrun_scenario_', ''), ...own.map((label) => labels[label])].join(' '), value];
    });
  return Object.fromEntries(entries);
}

const start = (files, now = SWEEP_START + 2 * DAY) => startService({ files, clock: manualClock(now) });

describe('scenario gauges', () => {
  const rich = sweepFiles({ 'fast-5min': [{ over: 90 }, { roi: [[5, null]] }] }, { threeD: true });
  const poor = sweepFiles(
    { 'fast-2min': [{ expectedMute: 0, unmuteLag: 'never', roi: [], exits: [] }] },
    NEXT_DAY,
  );

  it('are all replaced by the newest run, whichever is found first', async () => {
    const alone = gaugesOf(await (await start(poor)).metrics(), 'fast');
    expect(alone).toMatchObject({ unmute_never_reacted_clips: 1, 'info scored_frames 2d': 1 });
    expect(Object.keys(alone).filter((name) => /^mute_(correct|expected)|lag|roi|person/.test(name))).toEqual(
      [],
    );
    for (const [first, second] of [
      [rich, poor],
      [poor, rich],
    ]) {
      const service = await start(first);
      await service.land(second);
      const page = await service.metrics();
      expect(gaugesOf(page, 'fast')).toEqual(alone);
      expect(page.by('verdict', 'clips_total')).toEqual({ pass: 2, near: 1, fail: 0, error: 0 });
    }
  });

  it('say only that a scenario is untrusted where it has had no graded clip', async () => {
    const service = await start(sweepFiles({ 'fast-5min': [{ error: 'no ground truth' }] }, NEXT_DAY));
    const gauges = Object.entries(gaugesOf(await service.metrics(), 'fast'));
    expect(Object.fromEntries(gauges.filter(([name]) => !name.startsWith('trace_info')))).toEqual({
      last_run_timestamp_seconds: (NEXT_DAY.start + 10 * MINUTE) / 1000 + 20,
      trusted: 0,
      'banner analyze_errors': 1,
      'clips pass': 0,
      'clips near': 0,
      'clips fail': 0,
      'clips error': 1,
    });
  });

  it('follow a clip that is scored again, while the counters keep the first verdict', async () => {
    const service = await start(sweepFiles({ 'fast-5min': [{}, {}] }));
    await service.land(sweepFiles({ 'fast-5min': [{ over: 150 }, {}] }));
    const page = await service.metrics();
    expect(gaugesOf(page, 'fast')).toMatchObject({ pass_ratio: 0.5, over_mute_frames: 150, 'clips fail': 1 });
    expect(page.by('verdict', 'clips_total')).toMatchObject({ pass: 2, fail: 0 });
    expect(page.sum('results_revised_total')).toBeGreaterThan(0);
  });

  it('appear with each scenario, before its sweep has closed', async () => {
    const files = sweepFiles({ 'fast-5min': [{}] }, { plan: ['fast-5min', 'slow-5min'] });
    const service = await start(files, SWEEP_START + 11 * MINUTE);
    let page = await service.metrics();
    expect([page.sum('scenario_pass_ratio'), page.sum('runs_total')]).toEqual([1, 0]);
    await service.advance(HOUR);
    page = await service.metrics();
    expect(page.by('outcome', 'runs_total')).toMatchObject({ passed: 0, incomplete: 1 });
  });

  it('point to the span of their scenario, and never name a clip', async () => {
    const service = await start(rich);
    const page = await service.metrics();
    const { traceId, spanId } = service.spans().find(({ name }) => name === 'fast-5min');
    expect(page.all('scenario_trace_info')).toMatchObject([
      { labels: { trace_id: traceId, span_id: spanId } },
    ]);
    expect(page.text).not.toContain('scn_');
  });

  it('do not let a dead rig with all PASS make a green run', async () => {
    const service = await start(sweepFiles({ a: [{}] }, { plan: null, banners: { a: ['feed'] } }));
    await service.advance(MINUTE);
    const page = await service.metrics();
    expect(gaugesOf(page, 'a')).toMatchObject({ 'clips pass': 1, trusted: 0, 'banner psf_feed_dead': 1 });
    expect(page.samples.filter(({ name }) => name.endsWith('pass_ratio'))).toEqual([]);
    expect(page.by('outcome', 'runs_total')).toMatchObject({ passed: 0, blocked: 1 });
  });

  it('wait for a cut summary, which is counted as unreadable only while it stays cut', async () => {
    const path = `${SWEEP}/fast-5min/reports/summary.md`;
    const service = await start({ ...rich, [path]: rich[path].slice(0, 300) });
    await service.advance(MINUTE);
    let page = await service.metrics();
    expect([page.sum('unreadable_files', { reason: 'truncated' }), gaugesOf(page, 'fast')]).toEqual([1, {}]);
    await service.land({ [path]: rich[path] });
    page = await service.metrics();
    expect([page.sum('unreadable_files'), page.sum('clips_total')]).toEqual([0, 2]);
  });

  it('are each mapped to a report figure in the docs', () => {
    const docs = readFileSync(join(PROJECT, 'docs', 'formats', 'halos.md'), 'utf8');
    const names = SAFETY_SECTIONS.flatMap(({ metrics }) => Object.values(metrics)).map(({ name }) =>
      name.replace('testrun_scenario_', '').replace(/^(un)?mute_/, '<direction>_'),
    );
    expect(names.filter((name) => !new RegExp(`\`${name}[\`{]`).test(docs))).toEqual([]);
  });
});

function expectedDirection(direction, { totals, intent, clips }) {
  return {
    [`${direction}_correct_ratio`]: ratio(totals[`${direction}_correct_pct`]),
    [`${direction}_expected_frames`]: totals[`${direction}_n`] || undefined,
    [`${direction}_targeted`]: Number(intent === null || intent === `${direction}-test`),
    [`${direction}_worst_lag_seconds`]: seconds(totals[`worst_${direction}_lag_ms`]),
    [`${direction}_never_reacted_clips`]: Object.values(clips).filter(
      (clip) => clip[`${direction}_lag`].never,
    ).length,
  };
}

function expectedClass(name, { totals, clips }) {
  const figures = totals.phase2?.classes[name] ?? {};
  const p95s = Object.values(clips).flatMap((clip) => clip.phase2?.classes[name].pos_p95_m ?? []);
  const label = name.toLowerCase();
  return {
    [`detect_fail_ratio ${label}`]: ratio(figures.detect_fail_pct),
    [`tracking_loss_ratio ${label}`]: ratio(figures.tracking_loss_pct),
    [`precision_ratio ${label}`]: plain(figures.precision),
    [`recall_ratio ${label}`]: plain(figures.recall),
    [`position_median_meters ${label}`]: plain(figures.pos_offset_m),
    [`position_p95_meters ${label}`]: p95s.length > 0 ? Math.max(...p95s) : undefined,
  };
}

function expectedGauges(scenario) {
  const { totals, banners, clips } = scenario;
  const gauges = {
    trusted: Number(isTrusted(scenario)),
    'banner analyze_errors': Number(totals.analyze_errors > 0),
    'clips error': totals.analyze_errors,
    pass_ratio: isTrusted(scenario) ? totals.pass / totals.clips : undefined,
    match_mean_ratio: ratio(totals.match_mean),
    match_median_ratio: ratio(totals.match_median),
    match_min_ratio: ratio(totals.match_min),
    raw_match_mean_ratio: ratio(totals.raw_match_mean),
    over_mute_frames: totals.over_mute_frames,
    under_mute_frames: totals.under_mute_frames,
    missed_intervals: plain(totals.missed_intervals),
    ...expectedClass('Person', scenario),
    ...expectedClass('Forklift', scenario),
  };
  for (const verdict of ['pass', 'near', 'fail']) gauges[`clips ${verdict}`] = totals[verdict] ?? 0;
  if (totals.clips === 0) return gauges;
  for (const banner of [
    'PERCEPTION_LIKELY_DEAD',
    'BA_EVENT_MISMATCH',
    'PSF_FEED_DEAD',
    'PSF_FEED_GAPS',
    'GT_FROZEN',
  ]) {
    gauges[`banner ${banner.toLowerCase()}`] = Number(banners.includes(banner));
  }
  for (const [event, [detected, total]] of Object.entries(totals.ba)) {
    gauges[`ba_detection_ratio ${event}`] = total > 0 ? detected / total : undefined;
    gauges[`ba_expected_events ${event}`] = total || undefined;
    if (detected === 0) gauges[`ba_delay_median_seconds ${event}`] = undefined;
  }
  const end = Math.max(...Object.values(clips).map((clip) => Date.parse(clip.end)));
  return {
    ...gauges,
    ...expectedDirection('mute', scenario),
    ...expectedDirection('unmute', scenario),
    last_run_timestamp_seconds: expect.closeTo(end / 1000, 2),
  };
}

describe('split frames by class', () => {
  const sweep = sweepFiles({ 'fast-5min': [{}, {}] }, { threeD: true });
  const reported = Number(/split \(.*\*\*([\d.]+)%/.exec(sweep[`${SWEEP}/fast-5min/reports/scn_0000.md`])[1]);
  const log = (clip, Person, all = reported) => ({
    [`${SWEEP}/fast-5min/clip_logs/${clip}/manifest.json`]: {
      phase2_metrics: { split: { frames_with_split_pct: all, by_class_split_pct: { Person, Forklift: 0 } } },
    },
  });

  it('are there only while every clip has a log that agrees with its report', async () => {
    const service = await start(sweep);
    const after = async (files) => {
      await service.land(files);
      return (await service.metrics()).by('class', 'scenario_class_split_frames_ratio');
    };
    expect(await after(log('scn_0000', 2))).toEqual({});
    expect(await after(log('scn_0001', 3, reported + 0.01))).toEqual({});
    expect(await after(log('scn_0001', 3))).toEqual({ person: 0.025, forklift: 0 });
    expect((await service.metrics()).sum('clips_total')).toBe(2);
  });
});

describeShared('the metrics of the Halos corpus', () => {
  it('give split frames by class within the blended figure', async () => {
    const page = await (await startService({ dir: join(HALOS_CORPUS, 'mixed-3d') })).metrics();
    const blended = page.by('scenario', 'scenario_split_frames_ratio');
    expect(Object.keys(blended)).toHaveLength(4);
    for (const [scenario, ratio] of Object.entries(blended)) {
      const { person, forklift } = page.by('class', 'scenario_class_split_frames_ratio', { scenario });
      expect(Math.max(person, forklift)).toBeLessThanOrEqual(ratio + 0.001);
      expect(person + forklift).toBeGreaterThanOrEqual(ratio - 0.001);
    }
  });

  it.each(HALOS_TREES)('match what is expected of %s', async (tree) => {
    const service = await startService({ dir: join(HALOS_CORPUS, tree) });
    await service.advance(MINUTE);
    const page = await service.metrics();
    expect([service.warnings(), page.sum('runs_total')]).toEqual([[], 1]);
    for (const [label, scenario] of Object.entries(expectedOf(tree).scenarios)) {
      const labels = { scenario: nameOf(label) };
      const [actual, expected] = [gaugesOf(page, labels.scenario), expectedGauges(scenario)];
      expect(Object.fromEntries(Object.keys(expected).map((name) => [name, actual[name]])), label).toEqual(
        expected,
      );
      for (const [verdict, count] of Object.entries(page.by('verdict', 'scenario_clips', labels))) {
        expect(page.sum('clips_total', { ...labels, verdict }) ?? 0).toBe(count);
      }
      expect(page.sum('scenario_id_switches', labels)).toBe(scenario.totals.phase2?.id_switches);
    }
    expect(page.sum('scenario_drift_signature') ?? 0).toBe(tree === 'counter-drift' ? 1 : 0);
  });
});
