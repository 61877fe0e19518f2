// Safety sweeps. In 3D, forklift detection worsens and the newest Safety Core shows counter drift.
import { CLIP_SECONDS, type Clip, clipReport, summaryReport, verdictOf, windowOf } from './halos-reports.js';
import { type DemoFile, during, iso, type Round, stamp } from './round.js';

const SCENARIOS = ['in-roi', 'balanced', 'fast'];
const RECORDING_SECONDS = 120;
const CLIPS = 6;
const OVERLAP_SECONDS = 2;

const labelOf = (scenario: string): string => `${scenario}-${RECORDING_SECONDS / 60}min`;

function clipOf(round: Round, scenario: string, index: number, start: number, is3d: boolean): Clip {
  const { random } = round;
  const isForkliftIn = index % 2 === 0;
  const muteFrames = isForkliftIn && scenario !== 'in-roi' ? 270 : 0;
  const drifts = is3d && scenario === 'fast' && during(round, 0, 5);
  const isBlind = is3d && during(round, -6, 5);
  const lateFrames = random.chance(0.06) ? random.between(31, 45) : random.between(0, 8);
  let overMute = muteFrames > 0 ? random.between(0, 3) : 0;
  if (drifts) overMute = isForkliftIn ? random.between(240, 320) : random.between(12, 24);
  return {
    name: `scn_${String(index).padStart(4, '0')}`,
    label: labelOf(scenario),
    start: start + index * (CLIP_SECONDS - OVERLAP_SECONDS) * 1000,
    isForkliftIn,
    muteFrames,
    overMute,
    underMute: muteFrames > 0 ? lateFrames : 0,
    unmuteLag: random.between(150, 300) + overMute * 33,
    muteLag: random.between(300, 600) + lateFrames * 33,
    delays: {
      roi: random.between(200, 600),
      twIn: random.between(300, 900),
      twOut: random.between(-700, -200),
      trailing: random.between(200, 500),
    },
    missed: is3d
      ? { Person: random.between(2, 6), Forklift: random.between(3, 8) + (isBlind ? 9 : 0) }
      : undefined,
  };
}

function provenanceOf(round: Round, name: string, start: number, is3d: boolean): object {
  const version = during(round, 0, 5) ? '1.3.0' : '1.2.4';
  return {
    git: { branch: 'main', commit: round.commit, dirty: 'false' },
    host: is3d ? 'synthetic-rig-2' : 'synthetic-rig-1',
    images: { safety_core: { ref: `safety-core:${version}` } },
    invocation: { scenarios: SCENARIOS.map((scenario) => `${scenario} ${RECORDING_SECONDS}; `).join('') },
    run_dir: `/runs/${name}`,
    written_at: `${iso(start).slice(0, 19)}+0000`,
  };
}

export function sweepFiles(round: Round, suite: string, is3d: boolean): DemoFile[] {
  const start = round.time - SCENARIOS.length * RECORDING_SECONDS * 1000;
  const name = `multi-test-${stamp(start)}`;
  const file = (path: string, content: string, mtimeMs = round.time): DemoFile => ({
    path: `${suite}/${name}/${path}`,
    content,
    mtimeMs,
  });
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const files = [file('provenance.json', json(provenanceOf(round, name, start, is3d)), start)];
  const all: Clip[] = [];
  for (const [position, scenario] of SCENARIOS.entries()) {
    const recordingStart = start + position * RECORDING_SECONDS * 1000;
    const clips = Array.from({ length: CLIPS }, (_, index) =>
      clipOf(round, scenario, index, recordingStart, is3d),
    );
    const folder = labelOf(scenario);
    const manifest = clips.map((clip) => `${[clip.name, ...windowOf(clip)].join(',')}\n`);
    files.push(
      file(`${folder}/scenes/scenes_manifest.csv`, `scenario_id,iso_start,iso_end\n${manifest.join('')}`),
      ...clips.map((clip) => file(`${folder}/reports/${clip.name}.md`, clipReport(clip))),
      file(
        `${folder}/reports/summary.md`,
        summaryReport(clips, (clip) => `${clip.name}.md`),
      ),
    );
    all.push(...clips);
  }
  const failures = all
    .filter((clip) => verdictOf(clip) === 'FAIL')
    .map((clip) => ({ file: `${clip.name}.parquet`, category: 'low_match_rate', run: clip.label }));
  // Ahead of the scenarios' reports, so that they are there when the last scenario closes the sweep.
  files.splice(
    1,
    0,
    file(
      'summary.md',
      summaryReport(all, (clip) => `${clip.label}/reports/${clip.name}.md`),
    ),
    file('failures.json', json({ total_clips: all.length, failures })),
  );
  return files;
}
