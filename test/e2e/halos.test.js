import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeShared } from '../support/files.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { expectedOf, HALOS_CORPUS } from '../support/halos-corpus.js';
import { startJaeger } from '../support/jaeger.js';
import { promtool } from '../support/prometheus.js';
import { manualClock, MINUTE, startService } from '../support/service.js';

/** The runner's order within a pass. Its provenance is written once, before the first. */
const WRITE_ORDER = [
  /provenance\.json$/,
  /min\/pss\.log$/,
  /pss\.log$/,
  /\.csv$/,
  /scn_\d+\.md$/,
  /\d\/summary\.md$/,
  /failures\.json$/,
  /reports\/summary\.md$/,
];

function corpusFiles(tree) {
  const root = join(HALOS_CORPUS, tree);
  const rankOf = (path) => WRITE_ORDER.findIndex((pattern) => pattern.test(path));
  const paths = readdirSync(root, { recursive: true })
    .filter((path) => rankOf(path) >= 0 && statSync(join(root, path)).isFile())
    .sort()
    .sort((a, b) => rankOf(a) - rankOf(b));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

/** Truncates each file, writes half and then all of it, and has the service read it in each state. */
async function replay(service, files) {
  for (const [path, text] of Object.entries(files)) {
    for (const length of [0, text.length >> 1, text.length])
      await service.land({ [path]: text.slice(0, length) });
  }
}

async function startRig(now) {
  const jaeger = await startJaeger();
  const service = await startService({ env: jaeger.env, clock: manualClock(now) });
  /** The spans of the only trace, once that has as many as the service has queued. */
  const delivered = async () => {
    const sizes = async () => {
      service.clock.advance(1000);
      return (await jaeger.traces('shop')).map((spans) => spans.length);
    };
    await expect.poll(sizes).toEqual([service.spans().length]);
    return (await jaeger.traces('shop'))[0];
  };
  return { service, delivered };
}

it('sends a sweep to Jaeger as sweep, scenario, clip and mismatch window', async () => {
  const { service, delivered } = await startRig(SWEEP_START + 15 * MINUTE);
  await replay(
    service,
    sweepFiles({ 'fast-5min': [{ over: 150, windows: [[6, 11, 'over-mute']], roi: [[5, null]] }] }),
  );
  const spans = await delivered();
  const parentOf = (span) => spans.find(({ spanId }) => spanId === span.parentSpanId);
  const window = spans.find(({ name }) => name === 'over-mute');
  const clip = parentOf(window);
  expect(window).toMatchObject({
    startTime: clip.startTime + 6000,
    durationMs: 5000,
    tags: {
      'testrun.mismatch.ba_missed': 'true',
      'testrun.artifact.video.url': expect.stringMatching(/fast-5min\/videos\/scn_0000\.mp4#t=6$/),
    },
  });
  expect(clip).toMatchObject({
    name: 'scn_0000',
    startTime: SWEEP_START + 10 * MINUTE,
    tags: { 'testrun.clip.verdict': 'fail', 'testrun.clip.match_ratio': '0.75' },
  });
  expect(JSON.stringify(clip.events.find(({ time }) => time === clip.startTime + 5000))).toMatch(
    /ba_missed.*roi/,
  );
  expect(parentOf(clip).tags).toMatchObject({
    'testrun.scenario.name': 'fast',
    'testrun.scenario.mode': '2d',
  });
  expect(parentOf(parentOf(clip))).toMatchObject({
    parentSpanId: undefined,
    tags: { 'vcs.ref.head.revision': '5f1c0de', 'host.name': 'rig-1' },
  });
});

it('serves scenario metrics that promtool finds no fault with', async () => {
  const service = await startService({ files: sweepFiles({ 'fast-5min': [{}, {}] }, { threeD: true }) });
  const page = await service.metrics();
  expect(page.sum('scenario_f1_ratio')).toBeGreaterThan(0);
  expect(promtool(['check', 'metrics'], page.text)).toEqual({ status: 0, output: '' });
});

describeShared('replaying the Halos runner', () => {
  it('counts each clip once and gives one trace', async () => {
    const { totals, scenarios } = expectedOf('healthy-2d');
    const clips = Object.values(scenarios).flatMap((scenario) => Object.values(scenario.clips));
    const { service, delivered } = await startRig(Date.parse(clips[0].end));
    await replay(service, corpusFiles('in-progress'));
    let page = await service.metrics();
    expect([page.sum('clips_total'), page.sum('runs_total')]).toEqual([
      expectedOf('in-progress').totals.clips,
      0,
    ]);

    const finished = corpusFiles('healthy-2d');
    await replay(service, finished);
    await replay(
      service,
      Object.fromEntries(Object.entries(finished).filter(([path]) => path.endsWith('.md'))),
    );
    page = await service.metrics();
    expect(page.by('verdict', 'clips_total')).toEqual({
      pass: totals.pass,
      near: totals.near,
      fail: 0,
      error: 0,
    });
    expect([page.sum('runs_total'), page.sum('runs_total', { outcome: 'incomplete' })]).toEqual([1, 0]);
    expect([page.sum('results_revised_total'), page.sum('unreadable_files')]).toEqual([0, 0]);

    const spans = await delivered();
    const windows = clips.flatMap((clip) => clip.mismatch_windows);
    const ids = new Set(spans.map(({ spanId }) => spanId));
    expect([spans.length, ids.size]).toEqual(Array(2).fill(1 + 3 + totals.clips + windows.length));
    expect(spans.filter(({ parentSpanId }) => !ids.has(parentSpanId))).toHaveLength(1);
    expect(
      spans.filter(({ tags }) => tags['testrun.clip.verdict'] && tags['testrun.artifact.video.url']),
    ).toHaveLength(totals.clips);
  });
});
