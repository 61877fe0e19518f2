import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { SWEEP, SWEEP_START, sweepFiles } from '../support/halos.js';
import { readFiles, readPath } from '../support/read.js';

function runOf(files) {
  const { runs, problems } = readFiles(files);
  expect(problems).toEqual([]);
  expect(runs).toHaveLength(1);
  return runs[0];
}

const read = (clips, settings) => runOf(sweepFiles({ 'fast-5min': clips }, settings));
const scenarioOf = (clips, settings) => read(clips, settings).groups[0].scenario;
const clipOf = (clip) => read([clip, {}]).tests[0];

describe('a Halos sweep', () => {
  it('is a run with its provenance, whose clips are tests grouped by scenario', () => {
    const run = read([{}, { over: 60 }, { under: 300 }, { error: 'no ground truth' }]);
    expect(run).toMatchObject({
      id: SWEEP,
      completion: 'complete',
      startTime: SWEEP_START,
      ci: { branch: 'main', commit: '5f1c0de' },
      attributes: {
        'host.name': 'rig-1',
        'testrun.sweep.dirty': false,
        'testrun.sweep.image.safety_core.ref': 'safety-core:1.2',
      },
      groups: [
        {
          name: 'fast-5min',
          startTime: SWEEP_START + 600_000,
          durationMs: 74_000,
          scenario: { name: 'fast', trusted: true, clips: { pass: 1, near: 1, fail: 1, error: 1 } },
          attributes: { 'testrun.scenario.recording_seconds': 300, 'testrun.scenario.mode': '2d' },
        },
      ],
    });
    expect(run.tests.map(({ outcome, reason, explanation }) => [outcome, reason, explanation])).toEqual([
      ['passed', undefined, undefined],
      ['near', 'over_mute', 'Match 90%. Over-mute (alarm silenced) in 60 frames.'],
      ['failed', 'under_mute', 'Match 50%. Under-mute (false alarm) in 300 frames.'],
      ['blocked', 'analyze_error', 'no ground truth'],
    ]);
  });

  it('is shown by the example', () => {
    const { runs, problems } = readPath(join(PROJECT, 'examples', 'halos'));
    expect(problems).toEqual([]);
    expect(runs[0].tests.map(({ clip }) => clip.verdict)).toEqual(['pass', 'pass', 'error', 'near', 'fail']);
  });

  it('waits longer than usual for a plan with a long recording', () => {
    expect(read([{}], { plan: ['fast-5min', 'soak-90min'] }).timeoutMs).toBe(130 * 60_000);
  });

  it('gives analysis errors with the same clip name to the right scenarios', () => {
    const run = runOf(
      sweepFiles({
        'c-1min': [{ error: 'c' }, {}],
        'b-1min': [{ error: 'b' }],
        'a-1min': [{ error: 'a' }, {}],
      }),
    );
    const errors = run.tests.filter(({ outcome }) => outcome === 'blocked');
    expect(errors.map(({ id, explanation }) => `${id} ${explanation}`)).toEqual([
      'c-1min/scn_0000 c',
      'b-1min/scn_0000 b',
      'a-1min/scn_0000 a',
    ]);
  });
});

describe('a clip', () => {
  it('has a span for each mismatch window, linked to its moment in a video that is not there yet', () => {
    const clip = clipOf({ over: 90, windows: [[4, 7, 'over-mute']] });
    const path = expect.stringMatching(/fast-5min\/videos\/scn_0000\.mp4$/);
    expect(clip.artifacts).toContainEqual({ kind: 'video', path });
    expect(clip.steps).toMatchObject([
      {
        type: 'mismatch_window',
        outcome: 'failed',
        startTime: clip.startTime + 4000,
        durationMs: 3000,
        attributes: { 'testrun.mismatch.direction': 'over_mute', 'testrun.mismatch.ba_missed': false },
        artifacts: [{ kind: 'video', path, offsetMs: 4000 }],
      },
    ]);
  });

  it('links to the video folder of old builds where that is in use', () => {
    const files = { ...sweepFiles({ a: [{}] }), [`${SWEEP}/a/videos/scenes/scn_0000.mp4`]: '' };
    expect(runOf(files).tests[0].artifacts[1].path).toMatch(/videos\/scenes\/scn_0000\.mp4$/);
  });

  it('counts its seconds from the first graded frame where leading frames were trimmed', () => {
    const clip = clipOf({ windowSeconds: 23.97, windows: [[1, 2, 'under-mute']] });
    expect(clip.steps[0].startTime).toBe(clip.startTime + 5000);
    expect(clip.steps[0].artifacts[0].offsetMs).toBe(5000);
  });

  it('allows for the overhang of a window around a whole recording', () => {
    const [clip] = read([
      { windowSeconds: 21.97, twIn: [], twOut: [], windows: [[1, 2, 'under-mute']] },
    ]).tests;
    expect(clip.steps[0].startTime).toBe(clip.startTime + 2000);
  });

  it('has events for missed intervals and for detections, with signed delays', () => {
    const clip = clipOf({ missed: [['UNMUTE', 3, 0.5]], roi: [[5, null]] });
    const timeline = clip.events.map(({ name, kind, time, attributes }) => [
      time - clip.startTime,
      name,
      kind,
      attributes['testrun.ba.delay_seconds'] ?? attributes['testrun.interval.duration_seconds'],
    ]);
    expect(timeline).toEqual([
      [1000, 'ba_detected', 'tw_in', 2],
      [3000, 'missed_interval', 'unmute', 0.5],
      [5000, 'ba_missed', 'roi', undefined],
      [12_000, 'roi_exit', undefined, undefined],
      [19_000, 'ba_detected', 'tw_out', -1.5],
    ]);
  });
});

describe("a scenario's figures", () => {
  it('do not turn "never" into a lag', () => {
    const { unmute, mute } = scenarioOf([{ unmuteLag: 'never' }]);
    expect(unmute).toMatchObject({ neverReactedClips: 1, worstLagSeconds: undefined });
    expect(mute).toMatchObject({ neverReactedClips: 0, worstLagSeconds: 0.8 });
  });

  it('leave out a direction without frames, events that never happened, and Phase 2 of a 2D run', () => {
    const scenario = scenarioOf([{ expectedMute: 0, roi: [], exits: [] }]);
    expect(scenario.mute).not.toHaveProperty('correctRatio');
    expect(Object.keys(scenario.detections)).toEqual(['tw_in', 'tw_out']);
    expect(scenario).toMatchObject({ perception: undefined, roiTrailingMaxSeconds: undefined });
  });

  it.each([
    [[100, 90], false, true],
    [[100, 89.98], true, true],
    [[0, 10], true, false],
    [[0, 10.02], true, true],
  ])('flag the direction that people in the ROI for %j percent leave untested', (shares, mute, unmute) => {
    const scenario = scenarioOf(shares.map((inRoi) => ({ inRoi })));
    expect(scenario.mute).toMatchObject({ targeted: mute, correctRatio: 1 });
    expect(scenario.unmute).toMatchObject({ targeted: unmute, correctRatio: 1 });
  });

  it("leave a 3D clip's detail to an event, so that its span has room for labels", () => {
    const [{ attributes, events }] = read([{}], { threeD: true }).tests;
    expect(attributes).toMatchObject({ 'testrun.clip.perception.boundary.recall': 0.9 });
    expect(events.find(({ name }) => name === 'perception_detail').attributes).toMatchObject({
      'testrun.clip.perception.detector_frames': 200,
      'testrun.clip.perception.boundary.tripwire_x_meters': 9.5,
      'testrun.clip.perception.coverage.area_square_meters': 80,
    });
  });

  it('take from the clips what the summary does not give by class', () => {
    const { perception } = scenarioOf([{ forkliftP95: 0.4, forkliftSwitches: 5 }, {}], { threeD: true });
    expect(perception.classes.forklift).toMatchObject({
      f1: 0.888889,
      positionP95Meters: 0.4,
      idSwitches: 6,
    });
    expect(perception.classes.person).toMatchObject({ positionP95Meters: 0.15, idSwitches: 4 });
  });

  it.each([
    ['perception', 'perception_likely_dead', false],
    ['feed', 'psf_feed_dead', false],
    ['frozen', 'gt_frozen', false],
    ['mismatch', 'ba_event_mismatch', true],
    ['gaps', 'psf_feed_gaps', true],
  ])('raise the %s banner as %s, and are trusted: %s', (key, banner, trusted) => {
    const [group] = read([{}], { banners: { 'fast-5min': [key] } }).groups;
    expect(group.attributes['testrun.scenario.banners']).toEqual([banner]);
    expect(group.scenario.trusted).toBe(trusted);
    expect(group.outcome).toBe(trusted ? undefined : 'blocked');
  });

  it('claim nothing that the oldest reporter does not check', () => {
    const { groups, tests } = read([{ under: 60 }], { version: 'A', plan: null });
    expect(groups[0].scenario).toMatchObject({
      scoring: 'all_frames',
      matchMeanRatio: 0.9,
      rawMatchMeanRatio: undefined,
      missedIntervals: undefined,
    });
    expect(Object.keys(groups[0].scenario.banners)).toEqual([
      'perception_likely_dead',
      'ba_event_mismatch',
      'analyze_errors',
    ]);
    expect(tests[0].attributes).toMatchObject({
      'testrun.clip.ground_truth.forklift_in_trailer_ratio': 0.9,
      'testrun.clip.mismatched_frames': 60,
    });
    expect(tests[0].attributes['testrun.clip.observed.feed_coverage_ratio']).toBeUndefined();
  });
});

describe('counter drift', () => {
  const stuck = { expectedMute: 0, over: 500 };

  it.each([
    ['FAIL with the forklift in and PASS with it out', [{}, {}, stuck, {}, stuck, {}]],
    ['the same with NEAR in between', [stuck, { over: 40 }, stuck]],
  ])('is %s', (_, clips) => {
    const [group] = read(clips).groups;
    expect(group.scenario.counterDrift).toBe(true);
    expect(group.attributes['testrun.scenario.counter_drift']).toBe(true);
    expect(group.explanation).toMatch(/counter drift/);
  });

  const out = { ...stuck, forkliftIn: false };
  const partly = { expectedMute: 20, over: 400 };
  it.each([
    ['one stuck clip', [stuck, { over: 40 }, {}, {}]],
    ['two stuck clips with a good one between', [stuck, {}, {}, {}, stuck]],
    ['an alarm that is always silent', [stuck, out, stuck, out]],
    ['failure while the forklift is out', [{}, out, {}, out, {}]],
    ['false alarms by turns', [{ under: 290 }, { over: 110 }, { under: 290 }, { over: 110 }]],
    ['muting only in clips that called for some', [partly, {}, partly, {}]],
    ['an unmute correct of 90% or more', [stuck, {}, stuck, ...Array(30).fill({})]],
  ])('is not %s', (_, clips) => {
    expect(scenarioOf(clips).counterDrift).toBe(false);
  });
});

describe('keys', () => {
  const files = sweepFiles({ 'fast-5min': [{}, { error: 'x' }], 'idle-1min': [], 'edge-2min': [{}] });
  const keysOf = ({ key, groups, tests }) => [key, ...[...groups, ...tests].map((node) => node.key)];

  it('never change, since they are stored', () => {
    expect(keysOf(runOf(files))).toMatchInlineSnapshot(`
      [
        "e94de64f961ccf776aaf07290540f4e7",
        "3effc5aca12836d9f01ddd509c82060b",
        "d9ceca69031d73f7aa25097ebae7c8e4",
        "154ec15042d969d5b7167e6e43d8857b",
        "055f2b434eecbdac05d2b8d2e90bdc55",
        "7431143b603697e52e4488efdd45da9c",
        "00f11f5064baf1f0cf40ccb044ac3065",
      ]
    `);
  });

  it('are the same wherever the sweep is, and whichever folder is watched', () => {
    const root = writeTree(tempDir(), files);
    const keys = keysOf(runOf(files));
    expect(keysOf(readPath(join(root, SWEEP)).runs[0])).toEqual(keys);
    expect(keys).toEqual(expect.arrayContaining(keysOf(readPath(join(root, SWEEP, 'fast-5min')).runs[0])));
    const renamed = Object.entries(files).map(([path, content]) => [path.replace(SWEEP, 'latest'), content]);
    expect(keysOf(runOf(Object.fromEntries(renamed)))).toEqual(keys);
  });

  it('stay when a clip is scored again, and differ in the next sweep', () => {
    const keys = keysOf(read([{}, { error: 'x' }]));
    expect(keysOf(read([{ over: 300 }, {}]))).toEqual(keys);
    const next = read([{}, {}], { name: 'multi-test-20261103-020000', start: SWEEP_START + 86_400_000 });
    expect(keysOf(next).filter((key) => keys.includes(key))).toEqual([]);
  });
});
