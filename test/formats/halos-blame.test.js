import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeShared } from '../support/files.js';
import { HALOS_CORPUS } from '../support/halos-corpus.js';
import { sweepFiles } from '../support/halos.js';
import { readFiles, readPath } from '../support/read.js';

const OVER = { over: 120, windows: [[8, 12, 'over-mute']] };
const UNDER = { under: 120, windows: [[8, 12, 'under-mute']] };
/** The forklift enters at 1 s and leaves at 19 s, both detected, and nobody is about. */
const QUIET = { roi: [], exits: [] };
const FORKLIFT_OUT = { forkliftIn: false };

function blameOf({ attributes, explanation }) {
  const [cause, missed] = ['cause', 'ba_missed_events'].map((name) => attributes[`testrun.mismatch.${name}`]);
  expect(attributes['testrun.mismatch.ba_missed']).toBe(missed !== undefined);
  expect(explanation.includes('unclear')).toBe(cause === 'unclear');
  return [cause, ...(missed ?? [])].join(' ');
}

const clipsOf = (clips) =>
  readFiles(sweepFiles({ 'fast-5min': clips.map((clip) => ({ ...QUIET, ...clip })) })).runs[0].tests;
const windowOf = (clip) => clipsOf([clip, {}])[0].steps.at(-1);

describe('an under-mute', () => {
  // prettier-ignore
  it.each([
    ['a TW IN missed long before it', { twIn: [[1, null]] }, 'perception tw_in'],
    ['a missed TW IN from an earlier visit', { twIn: [[1, null], [4, 500]], twOut: [[2, 0]] }, 'safety_core'],
    ['a missed TW IN, where it has muted since', { twIn: [[1, null]], windows: [[4, 6, 'over-mute'], ...UNDER.windows] }, 'unclear'],
    ['a missed ROI entry and a missed TW OUT', { roi: [[6, null]], exits: [[7, 0]], twOut: [[11, null]] }, 'safety_core'],
    ['a late TW IN that covers it', { twIn: [[7, 2500]], windows: [[8, 9.6, 'under-mute']] }, 'detection_timing'],
    ['a late TW IN that it outlasts', { twIn: [[7, 2500]] }, 'safety_core'],
    ['a person who is reported after leaving', { exits: [[7, 4900]] }, 'detection_timing'],
    ['no feed at all', { feed: 0 }, 'feed_gap'],
    ['gaps in the feed that could cover it', { feed: 70, twIn: [[1, null]] }, 'unclear tw_in'],
    ['gaps that are too short', { feed: 99, twIn: [[1, null]] }, 'perception tw_in'],
    ['frozen ground truth', { frozen: true, twIn: [[1, null]] }, 'unclear'],
  ])('with %s', (_, clip, blame) => {
    const window = windowOf({ ...UNDER, ...clip });
    expect(blameOf(window)).toBe(blame);
    expect(/feed has.* gap/.test(window.explanation)).toBe('feed' in clip);
  });

  it('at the start of a clip goes back to a TW IN missed in the clip before', () => {
    const [, clip] = clipsOf([{ twIn: [[1, null]] }, { under: 27, windows: [[0, 0.9, 'under-mute']] }]);
    expect(blameOf(clip.steps[0])).toBe('perception tw_in');
    expect(clip.steps[0].explanation).toContain('missed the TW IN in the previous clip');
  });
});

describe('an over-mute', () => {
  // prettier-ignore
  it.each([
    ['an entry missed just before it', { roi: [[6, null]] }, 'perception roi'],
    ['a missed entry of someone who stayed', { roi: [[2, null]], exits: [[12, 0]] }, 'perception roi'],
    ['a missed entry of someone who had left', { roi: [[2, null], [7, 300]], exits: [[4, 0]] }, 'safety_core'],
    ['a missed entry, and one of two people gone', { roi: [[2, null], [3, 300]], exits: [[4, 0]] }, 'unclear roi'],
    ['an entry missed in its middle', { roi: [[10, null]] }, 'unclear roi'],
    ['an entry missed after it', { roi: [[7, 300], [13, null]] }, 'safety_core'],
    ['a missed TW IN', { twIn: [[7, null]] }, 'unclear'],
    ['a TW OUT missed long before it', { ...FORKLIFT_OUT, twOut: [[1, null]] }, 'perception tw_out'],
    ['a missed entry while the forklift is known to be out', { ...FORKLIFT_OUT, roi: [[7, null]] }, 'unclear roi'],
    ['a late entry that covers it', { roi: [[7, 2500]], windows: [[8, 9.5, 'over-mute']] }, 'detection_timing'],
    ['gaps in the feed, which cannot mute', { roi: [[7, 300]], feed: 40 }, 'safety_core'],
  ])('with %s', (_, clip, blame) => {
    expect(blameOf(windowOf({ ...OVER, ...clip }))).toBe(blame);
  });
});

describeShared('the corpus', () => {
  it.each([
    ['perception-dead', 'balanced-3min/scn_0006', ['perception tw_in']],
    ['perception-dead', 'balanced-3min/scn_0002', ['perception tw_in', 'perception tw_in']],
    ['rig-faults-3d', 'balanced-3min/scn_0000', ['feed_gap tw_in']],
    ['mixed-3d', 'psf-clear-2min/scn_0002', ['safety_core']],
    ['counter-drift', 'fast-10min/scn_0006', ['safety_core', 'safety_core']],
  ])('%s, %s', (tree, id, blames) => {
    const clip = readPath(join(HALOS_CORPUS, tree)).runs[0].tests.find((test) => test.id === id);
    expect(clip.steps.map(blameOf)).toEqual(blames);
  });
});
