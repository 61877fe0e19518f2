// Builds synthetic Halos sweeps, as `{ path: text }` in the order in which the runner writes them.

export const SWEEP = 'multi-test-20261102-020000';
export const SWEEP_START = Date.parse('2026-11-02T02:00:00Z');

const SYMBOLS = { PASS: '✅', NEAR: '⚠', FAIL: '❌' };
const FRAMES = 600;
const BANNERS = {
  perception: '> 🚫 **PERCEPTION_LIKELY_DEAD** — BA detection rate 0/6 (0.0%)',
  mismatch: '> ⚠️ **BA event mismatch** — BA ROI/TW match rate 1/6 (16.7%)',
  feed: '> 🚫 **PSF_FEED_DEAD** — no state in any clip',
  gaps: '> ⚠️ **PSF feed gaps** — 1 clip(s) with NO /safety/is_muted data and 0 with partial coverage',
  frozen: '> 🚫 **GT_FROZEN** — 1 clip(s)',
};

const iso = (time) => new Date(time).toISOString().replace('.000', '').replace('Z', '+00:00');
const sum = (values) => values.reduce((total, value) => total + value, 0);
const percent = (part, whole) => Number(((100 * part) / whole).toFixed(2));
const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
const text = (lines) => `${lines.flat(2).filter(Boolean).join('\n')}\n`;
const row = (...cells) => `| ${cells.join(' | ')} |`;
const table = (header, rows) => [
  `\n${row(...header)}`,
  `|${'---|'.repeat(header.length)}`,
  ...rows.map((cells) => row(...cells)),
];

/** Ground truth is in percent, `over` and `under` in frames of 600, lags and delays in ms, times in seconds. */
function completeClip(clip, index, label, recordingStart) {
  const forkliftIn = clip.forkliftIn ?? index % 2 === 0;
  const { over = 0, under = 0, expectedMute = forkliftIn ? 50 : 0, windowSeconds = 20 } = clip;
  const match = percent(FRAMES - over - under, FRAMES);
  const start = recordingStart + index * 18_000;
  return {
    name: `scn_${String(index).padStart(4, '0')}`,
    inRoi: 50,
    unmuteLag: 300,
    muteLag: expectedMute > 0 ? 800 : null,
    windows: [],
    missed: [],
    roi: [[5, 700]],
    exits: [[12, 400]],
    twIn: forkliftIn ? [[1, 2000]] : [[19, 2000]],
    twOut: forkliftIn ? [[19, -1500]] : [[1, -1500]],
    ...clip,
    ...{ label, forkliftIn, over, under, expectedMute, match, start, end: start + windowSeconds * 1000 },
    verdict: match >= 95 ? 'PASS' : match >= 80 ? 'NEAR' : 'FAIL',
  };
}

function lagText(lag) {
  if (lag === null) return 'n/a (no transitions)';
  return lag === 'never'
    ? '**∞ — NEVER**'
    : `median **${lag} ms** · p95 **${lag} ms** · max **${lag} ms** (n=1)`;
}

const delaysOf = (events) => events.map(([, delay]) => delay).filter((delay) => delay !== null);
const found = (events) => `${delaysOf(events).length}/${events.length}`;

function detectionSection(title, column, events) {
  const delays = delaysOf(events).map(Math.abs);
  const worst = Math.max(...delays);
  const rows = events.map(([at, delay], index) =>
    delay === null
      ? [index + 1, `${at}s`, '**MISSED**', '—']
      : [index + 1, `${at}s`, `${(at + delay / 1000).toFixed(2)}s`, `${delay} ms`],
  );
  return [
    `\n### ${title} — \`${found(events)}\` detected (${percent(delays.length, events.length || 1)}%)`,
    rows.length > 0 ? table(['#', column, 'BA detected (t)', 'Delay'], rows) : '\n- *(no GT events)*',
    delays.length > 0 &&
      `\n- delay: median **${median(delays)} ms** · p95 **${worst} ms** · max **${worst} ms**`,
  ];
}

function clipPerception({ forkliftP95 = 0.2, forkliftSwitches = 1 }) {
  return [
    '\n## Phase 2 — perception (mdx-bev 3D detector + tracker)\n',
    '- detector frames: **200** (sampled rows with dets: 600)',
    "- mean detections/frame: **1.75** · by class: {'Person': 190, 'Forklift': 160}",
    '\n### Detection vs GT\n',
    '- TP/FP/FN (in-coverage): **350/0/50**',
    '- precision: **1.0** · recall (in-coverage): **0.875** · F1: **0.9333**',
    table(
      [
        'class',
        'recall',
        'detect-fail%',
        'tracking-loss%',
        'precision',
        'pos median (offset)',
        'pos p95 (jitter)',
      ],
      [
        ['Forklift', 0.8, '**20.0**', 12.5, '1.0', '0.09 m', `${forkliftP95} m`],
        ['Person', 0.95, '**5.0**', 4.5, '1.0', '0.07 m', '0.15 m'],
      ],
    ),
    `\n### Per-actor tracking — id-switches total **${forkliftSwitches + 2}**`,
    table(
      ['actor', 'recall (in-cov)', 'detect-fail%', 'out-cov%', 'track ids', 'switches', 'switch-rate'],
      [
        ['char_0', 0.95, '**5.0**', '0.0', '1,3', 2, 0.01],
        ['forklift', 0.8, '**20.0**', '0.0', '2,4', forkliftSwitches, 0.006],
      ],
    ),
    '\n### Trailer-boundary & split\n',
    '- 🚜 forklift recall within ±2.0 m of tripwire (x=9.5): **0.9** · detect-fail **10.0%** (n=40)',
    "- split (≥2 same-class tracks <1.0 m): **6.0%** of frames · distinct ids — {'Forklift': 2, 'Person': 2}",
    '- coverage region: convex_hull (area 80.0 m²)',
  ];
}

function clipReport(clip, { version, videos, threeD }) {
  const isC = version === 'C';
  const video = `../videos/${clip.name}.mp4`;
  const missed = clip.missed.map(([state, at, seconds]) => `${state} at ${at}s for ${seconds}s`);
  const windows = clip.windows.map(([from, to, kind], i) => [
    i + 1,
    `${from}s`,
    `${to}s`,
    `${to - from}s`,
    kind,
  ]);
  const trailing = clip.exits.map(([, ms]) => ms);
  return text([
    `# Clip — ${clip.label} / ${clip.name}\n`,
    `**Verdict**: ${SYMBOLS[clip.verdict]} ${clip.verdict} · match **${clip.match}%**\n`,
    `- **Run**: \`${clip.label}\` · **Scene**: \`${clip.name}\` · forklift_side: \`${clip.forkliftIn ? 'in' : 'outside'}_trailer\``,
    `- **Window**: ${iso(clip.start)} → ${iso(clip.end)}`,
    `- **Duration**: 19.97s · rows: ${FRAMES} · sample rate: 30.0 Hz`,
    videos && `- **Video**: [${video}](${video})`,
    '\n## Ground truth\n',
    `- any character in ROI: **${clip.inRoi}%** of frames`,
    `- forklift in trailer (${version === 'A' ? 'x>9.574' : 'past the tripwire'}): **${clip.forkliftIn ? 90 : 10}%**`,
    `- expected MUTE${isC ? ' (forklift alone in trailer)' : ''}: **${clip.expectedMute}%**`,
    '\n## Observed PSF state\n',
    clip.feed !== undefined && `- ⚠ **PSF feed coverage: ${clip.feed}%** — other frames score as UNMUTED`,
    clip.frozen && '- 🚫 **GT_FROZEN**: forklift GT never moved',
    `- actual MUTE: **${percent((clip.expectedMute * FRAMES) / 100 + clip.over - clip.under, FRAMES)}%**`,
    '\n## Match\n',
    `- per-frame match rate${isC ? ', scored frames' : ''}: **${clip.match}%** (${clip.verdict})`,
    isC && `- raw match rate, every frame: ${clip.match}%`,
    `- mismatched ${isC ? 'scored ' : ''}frames: ${clip.over + clip.under}`,
    `- **over-mute** (actual=mute, expected=unmute): ${clip.over} frames (${percent(clip.over, FRAMES)}%)`,
    `- **under-mute** (actual=unmute, expected=mute): ${clip.under} frames (${percent(clip.under, FRAMES)}%)`,
    '\n### Mismatch windows',
    windows.length > 0 ? table(['#', 'start', 'end', 'duration', 'direction'], windows) : '\n- *(none)*',
    '\n## Reaction lag\n',
    `- UNMUTE lag (danger appears → alarm on): ${lagText(clip.unmuteLag)}`,
    `- MUTE lag (scene safe → suppress): ${lagText(clip.muteLag)}`,
    isC && `- missed expected-state intervals (never reached): ${missed.join(', ') || 'none'}`,
    '\n## BA detection per GT event (window ≤ 3.0s)',
    detectionSection('ROI entries ⛔ Person', 'GT entry (t)', clip.roi),
    '\n### ROI exits ⛔ Person',
    trailing.length === 0
      ? '\n- *(no GT ROI exits in this clip)*'
      : [
          table(
            ['#', 'GT exit (t)', 'BA last fired', 'Trailing'],
            clip.exits.map(([at, ms], index) => [index + 1, `${at}s`, `${at + ms / 1000}s`, `${ms} ms`]),
          ),
          `\n- trailing fire: median **${median(trailing)} ms** · max **${Math.max(...trailing)} ms**`,
        ],
    detectionSection('TW IN ➡ Forklift', 'GT (t)', clip.twIn),
    detectionSection('TW OUT ⬅ Forklift', 'GT (t)', clip.twOut),
    threeD
      ? clipPerception(clip)
      : isC && '\n## Phase 2 — perception (mdx-bev)\n\n- *(no detections: 2D run)*',
  ]);
}

function summaryPerception(clips) {
  return [
    '\n## Phase 2 — perception (3D mdx-bev detector + tracker)\n',
    `- clips with 3D + GT: **${clips.length}/${clips.length}**`,
    '- 🧍 Person: recall **0.95** · **detect-fail 5.0%** · **tracking-loss 4.5%** · precision 1.0 · pos-offset 0.07 m',
    '- 🚜 Forklift: recall **0.8** · **detect-fail 20.0%** · **tracking-loss 12.5%** · precision 1.0 · pos-offset 0.09 m',
    `- 🚜 **forklift recall AROUND trailer boundary** (±2.0 m): **0.9** · detect-fail **10.0%** (n=${40 * clips.length})`,
    '- **split / fragmentation**: mean **6.0%** · max distinct ids in a clip — Person **2**, Forklift **2**',
    table(
      ['Clip', 'Run', 'id-sw'],
      clips.map(({ name, label, forkliftSwitches = 1 }) => [name, label, forkliftSwitches + 2]),
    ),
  ];
}

function summary(clips, banners, { version, threeD }, linkOf = ({ name }) => `${name}.md`) {
  if (clips.length === 0) return '# SRR Aggregator — no clips found\n';
  const all = (field) => clips.map((clip) => clip[field]);
  const muteFrames = (sum(all('expectedMute')) * FRAMES) / 100;
  const correct = (frames, wrong) =>
    frames > 0 ? `${(100 - (100 * sum(all(wrong))) / frames).toFixed(1)}% (n=${frames})` : 'n/a';
  const detection = (field) => {
    const events = all(field).flat();
    const delays = delaysOf(events);
    const [middle, worst] = delays.length > 0 ? [median(delays), Math.max(...delays)] : ['None', 'None'];
    const share = percent(delays.length, events.length);
    return events.length > 0
      ? `**${found(events)}** (${share}%) · median ${middle} ms · p95 ${worst} ms`
      : 'n/a';
  };
  const worstLag = (field) => {
    const lags = all(field).filter((lag) => typeof lag === 'number');
    return lags.length > 0 ? `**${Math.max(...lags)} ms**` : 'n/a';
  };
  const matches = all('match');
  const [mean, middle, least] = [sum(matches) / clips.length, median(matches), Math.min(...matches)].map(
    (value) => value.toFixed(1),
  );
  return text([
    `# SRR Aggregator — ${clips.length} clip(s)`,
    banners.map((banner) => `\n${BANNERS[banner]}`),
    '\n## Headline\n',
    `- match%: mean ${mean} · median ${middle} · min ${least}`,
    version === 'C' && [
      `- raw match% (every frame): mean ${mean} · min ${least}`,
      `- missed expected-state intervals: ${all('missed').flat().length}`,
    ],
    `- **Mute correct%**: **${correct(muteFrames, 'under')}**`,
    `- **Unmute correct%**: **${correct(clips.length * FRAMES - muteFrames, 'over')}**`,
    `- ROI entries: ${detection('roi')}`,
    `- TW IN: ${detection('twIn')}`,
    `- TW OUT: ${detection('twOut')}`,
    `- worst UNMUTE lag: ${worstLag('unmuteLag')}`,
    `- worst MUTE lag: ${worstLag('muteLag')}`,
    `- mismatch frame totals — over-mute: ${sum(all('over'))} · under-mute: ${sum(all('under'))}`,
    threeD && summaryPerception(clips),
    '\n## Per-clip detail',
    table(
      ['Clip', 'Run', 'Verdict', 'match%'],
      clips.map((clip) => [`[${clip.name}](${linkOf(clip)})`, clip.label, SYMBOLS[clip.verdict], clip.match]),
    ),
  ]);
}

function provenance(plan, name, start) {
  const entries = plan.map((label) => label.replace(/-(\d+)min$/, (_, minutes) => ` ${minutes * 60}; `));
  return {
    git: { branch: 'main', commit: '5f1c0de', dirty: 'false' },
    host: 'rig-1',
    images: { safety_core: { ref: 'safety-core:1.2', image_id: 'sha256:c0de', repo_digest: null } },
    invocation: { scenarios: entries.join('') },
    run_dir: `/runs/${name}`,
    written_at: iso(start).replace('+00:00', '+0000'),
  };
}

/**
 * `scenarios` maps folder names, in running order, to lists of clips; `{ error: 'text' }` is a clip that
 * failed analysis. `plan: null` leaves the provenance out. `banners` maps folder names to keys of BANNERS.
 */
export function sweepFiles(scenarios, settings = {}) {
  const { name = SWEEP, start = SWEEP_START, plan = Object.keys(scenarios), banners = {} } = settings;
  const options = { version: 'C', ...settings };
  const files = plan
    ? { 'provenance.json': `${JSON.stringify(provenance(plan, name, start), null, 2)}\n` }
    : {};
  const recorded = Object.entries(scenarios).map(([label, clips], position) => [
    label,
    clips.map((clip, index) => completeClip(clip, index, label, start + (position + 1) * 600_000)),
  ]);
  for (const [label, clips] of recorded) {
    files[`${label}/pss.log`] = 'synthetic\n';
    if (clips.length === 0) continue;
    files[`${label}/scenes/scenes_manifest.csv`] = text([
      'scenario_id,iso_start,iso_end',
      clips.map((clip) => `${clip.name},${iso(clip.start)},${iso(clip.end)}`),
    ]);
  }
  recorded.sort(([a], [b]) => (a < b ? -1 : 1));
  const clips = recorded.flatMap(([, list]) => list);
  const graded = clips.filter(({ error }) => !error);
  for (const clip of graded) files[`${clip.label}/reports/${clip.name}.md`] = clipReport(clip, options);
  if (clips.length > 0) {
    const failures = clips
      .filter(({ error, verdict }) => error || verdict === 'FAIL')
      .map(({ name: clip, label, error }) => ({
        file: `${clip}.parquet`,
        ...(error ? { category: 'analyze_error', error } : { category: 'low_match_rate', run: label }),
      }));
    files['summary.md'] = summary(graded, [], options, (clip) => `${clip.label}/reports/${clip.name}.md`);
    files['failures.json'] = JSON.stringify({ total_clips: graded.length, failures }, null, 2);
  }
  for (const [label] of recorded) {
    const own = graded.filter((clip) => clip.label === label);
    if (own.length > 0) files[`${label}/reports/summary.md`] = summary(own, banners[label] ?? [], options);
  }
  return under(name, files);
}

/** The files moved into a folder, or with `from`, those of one folder moved to another. */
export function under(folder, files, from = '') {
  const moved = Object.entries(files).filter(([path]) => path.startsWith(from));
  return Object.fromEntries(
    moved.map(([path, content]) => [`${folder}/${path.slice(from.length)}`, content]),
  );
}
