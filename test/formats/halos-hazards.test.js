import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { halos } from '../../src/formats/halos/index.js';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { SourceFile } from '../../src/formats/support/source-file.js';
import { LIMITS } from '../../src/model/index.js';
import { tempDir, writeTree } from '../support/files.js';
import { SWEEP, SWEEP_START, sweepFiles, under } from '../support/halos.js';
import { readFiles, readPath } from '../support/read.js';
import { trial } from '../support/trials.js';

const SCENARIOS = { 'fast-5min': [{ over: 90, windows: [[4, 7, 'over-mute']] }, {}], 'edge-2min': [{}] };
const SUMMARY = `${SWEEP}/fast-5min/reports/summary.md`;
const CLIP = `${SWEEP}/fast-5min/reports/scn_0000.md`;

const namesOf = ({ runs }) => runs.flatMap(({ groups }) => groups.map(({ name }) => name));
const without = (files, pattern) =>
  Object.fromEntries(Object.entries(files).filter(([p]) => !pattern.test(p)));
const problem = (path, reason, message = /./) => ({
  path: expect.stringContaining(path),
  reason,
  message: expect.stringMatching(message),
});

/** Everything but the links, which name the temporary folder. */
const figuresOf = (value) => JSON.stringify(value, (key, field) => (key === 'artifacts' ? undefined : field));

function readWithTimes(files, minutes) {
  const root = writeTree(tempDir(), files);
  for (const [path, minute] of Object.entries(minutes)) {
    const time = new Date(SWEEP_START + minute * 60_000);
    utimesSync(join(root, SWEEP, path), time, time);
  }
  return readPath(root);
}

describe('a report that is being written', () => {
  trial.each([
    ['summary', SUMMARY, {}],
    ['2D clip report', CLIP, {}],
    ['3D clip report', CLIP, { threeD: true }],
    ['clip report without Phase 2', CLIP, { version: 'B' }],
  ])('never gives other figures, wherever a %s is cut', (_, path, settings) => {
    const files = sweepFiles(SCENARIOS, settings);
    const root = writeTree(tempDir(), files);
    const whole = figuresOf(readPath(root));
    const bytes = Buffer.from(files[path]);
    for (let length = 0; length < bytes.length; length++) {
      if (length % 23 !== 0 && bytes[length - 1] !== 10 && length < bytes.length - 30) continue;
      const reading = readPath(writeTree(root, { [path]: bytes.subarray(0, length) }));
      if (figuresOf(reading) === whole) continue;
      expect(namesOf(reading), `at ${length} bytes`).toEqual(['edge-2min']);
      expect(reading.runs[0].completion).toBe('partial');
      expect(reading.problems).toEqual([problem(path, length === 0 ? 'empty' : expect.any(String))]);
    }
  });

  it('is waited for where the summary lists a clip whose report has not arrived', () => {
    const reading = readFiles(without(sweepFiles(SCENARIOS), /fast.*scn_0001/));
    expect(namesOf(reading)).toEqual(['edge-2min']);
    expect(reading.problems).toEqual([problem(SUMMARY, 'truncated', /row 2/)]);
  });

  it('is waited for where it is the list of clips, which is needed to place an analysis error', () => {
    const manifest = `${SWEEP}/slow-1min/scenes/scenes_manifest.csv`;
    const files = sweepFiles({ 'edge-2min': [{}], 'slow-1min': [{}, { error: 'x' }] });
    const reading = readFiles({ ...files, [manifest]: files[manifest].slice(0, -40) });
    expect(namesOf(reading)).toEqual(['edge-2min']);
    expect(reading.problems).toEqual([problem(manifest, 'truncated')]);
  });

  it('is waited for where a clip was scored again and the summary not yet', () => {
    const reading = readFiles({ ...sweepFiles(SCENARIOS), [CLIP]: sweepFiles({ 'fast-5min': [{}] })[CLIP] });
    expect(namesOf(reading)).toEqual(['edge-2min']);
    expect(reading.problems).toEqual([problem(CLIP, 'invalid', /differs/)]);
  });

  it.each(['summary.md', 'failures.json', 'provenance.json'])(
    'costs no scenario and no key where it is the root %s',
    (name) => {
      const files = sweepFiles({ ...SCENARIOS, 'slow-1min': [{}, { error: 'x' }] });
      const keysOf = ({ runs: [run] }) => [run, ...run.groups, ...run.tests].map(({ key }) => key);
      const reading = readFiles({ ...files, [`${SWEEP}/${name}`]: '' });
      expect(keysOf(reading)).toEqual(keysOf(readFiles(files)));
      expect(reading.problems).toEqual([problem(`${SWEEP}/${name}`, 'empty')]);
    },
  );

  it('yields each scenario only as it will finally be, after any write of any pass', () => {
    const all = [
      ['fast-5min', [{ error: 'first' }, { over: 90 }]],
      ['idle-1min', []],
      ['lost-1min', [{ error: 'second' }]],
      ['edge-2min', [{}, { error: 'third' }]],
    ];
    const plan = all.map(([label]) => label);
    const passes = all.map((_, index) => sweepFiles(Object.fromEntries(all.slice(0, index + 1)), { plan }));
    const resultsOf = ({ runs }) =>
      runs
        .flatMap(({ groups, tests }) => [...groups, ...tests])
        .map(({ key, outcome, durationMs, scenario, clip }) =>
          figuresOf([key, outcome, durationMs, scenario, clip]),
        );
    const final = resultsOf(readFiles(passes.at(-1)));
    const root = tempDir();
    const seen = new Set();
    for (const [path, content] of passes.flatMap((files) => Object.entries(files))) {
      for (const written of ['', content]) {
        const reading = readPath(writeTree(root, { [path]: written }));
        for (const result of resultsOf(reading)) seen.add(result);
        if (reading.runs[0]?.completion === 'complete') expect(resultsOf(reading)).toEqual(final);
      }
    }
    expect([...seen].sort()).toEqual(final.sort());
  });
});

describe('a report in another shape', () => {
  const files = sweepFiles(SCENARIOS, { threeD: true });

  it.each([
    ['CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['no last newline', (text) => text.trimEnd()],
    ['padded cells', (text) => text.replaceAll(' | ', '   |  ')],
    ['the emoji form of the warning sign', (text) => text.replaceAll('⚠ ', '⚠\ufe0f ')],
    ['a typographic minus', (text) => text.replace(/ -(?=\d)/g, ' −')],
    ['unknown lines', (text) => text.replace(/^- /gm, '- new figure: **12%**\n> a note\n- ')],
    [
      'an unknown section',
      (text) => `${text}\n## Extras\n\n| Clip | mood |\n|---|---|\n| scn_0009 | fine |\n`,
    ],
  ])('reads the same with %s', (_, change) => {
    const changed = Object.entries(files).map(([path, text]) => [
      path,
      /\.md$/.test(path) ? change(text) : text,
    ]);
    expect(figuresOf(readFiles(Object.fromEntries(changed)))).toBe(figuresOf(readFiles(files)));
  });

  it('is a named problem, and no green run, where a whole summary has no clip table', () => {
    const bare = sweepFiles(SCENARIOS, { plan: null });
    bare[SUMMARY] = bare[SUMMARY].replace(/^\|.*\n/gm, '');
    const reading = readFiles(bare);
    expect(reading.problems).toEqual([problem(SUMMARY, 'invalid', /no clip table/)]);
    expect(reading.runs).toMatchObject([{ completion: 'partial' }]);
  });

  it('is a named problem where the only summary found no clips and nothing says why', () => {
    expect(readFiles({ [`${SWEEP}/summary.md`]: '# SRR Aggregator — no clips found\n' })).toEqual({
      runs: [],
      problems: [problem('summary.md', 'invalid', /no clip table/)],
    });
  });

  it('is a named problem where the unmute figure cannot be found or cannot be true', () => {
    const change = (from, to) =>
      readFiles({ ...files, [SUMMARY]: files[SUMMARY].replace(from, to) }).problems;
    expect(change('Unmute correct%', 'Alarm accuracy')).toEqual([problem(SUMMARY, 'invalid', /Unmute/)]);
    expect(change('90.0% (n', '190.0% (n')).toEqual([problem(SUMMARY, 'invalid', /out of range/)]);
  });
});

describe('the end of a sweep', () => {
  const logs = { 'fast-5min/pss.log': 11, 'edge-2min/pss.log': 21 };

  it('has not come while a planned scenario is missing', () => {
    const { runs } = readFiles(sweepFiles(SCENARIOS, { plan: ['fast-5min', 'edge-2min', 'slow-1min'] }));
    expect(runs[0].completion).toBe('partial');
  });

  it.each([
    ['complete', 23],
    ['unknown', 21],
  ])(
    'is %s without a plan, where the root log is from minute %i and the summary from 22',
    (completion, minute) => {
      const files = { ...sweepFiles(SCENARIOS, { plan: null }), [`${SWEEP}/pss.log`]: 'synthetic' };
      const { runs } = readWithTimes(files, { ...logs, 'summary.md': 22, 'pss.log': minute });
      expect(runs[0].completion).toBe(completion);
    },
  );

  it('waits for the root summary to cover the last scenario', () => {
    const stale = sweepFiles({ 'fast-5min': SCENARIOS['fast-5min'] })[`${SWEEP}/summary.md`];
    const { runs } = readFiles({ ...sweepFiles(SCENARIOS), [`${SWEEP}/summary.md`]: stale });
    expect(runs[0].completion).toBe('unknown');
  });

  it('is not taken from a plan that repeats a label', () => {
    const { runs } = readFiles(sweepFiles(SCENARIOS, { plan: ['fast-5min', 'edge-2min', 'fast-5min'] }));
    expect(runs[0].completion).toBe('unknown');
  });
});

describe('a scenario without a graded clip', () => {
  it('is untrusted, and dated after the one planned before it', () => {
    const [first, empty] = readFiles(sweepFiles({ 'a-1min': [{}], 'b-1min': [], 'c-1min': [{}] })).runs[0]
      .groups;
    expect(empty).toMatchObject({
      outcome: 'blocked',
      scenario: { name: 'b', trusted: false },
      startTime: first.startTime + first.durationMs,
      timeEstimated: true,
    });
  });

  it('is not assumed while its clips await analysis, even if an earlier one failed the same way', () => {
    const first = { 'b-1min': [{ error: 'x' }] };
    const files = { ...sweepFiles({ ...first, 'a-1min': [{}] }), ...sweepFiles(first) };
    expect(namesOf(readFiles(without(files, /reports/)))).toEqual(['b-1min']);
  });

  it('is over, when it is the last, only once the logs show the end', () => {
    const files = { ...sweepFiles({ 'a-1min': [{}], 'b-1min': [] }), [`${SWEEP}/pss.log`]: 'synthetic' };
    const logs = { 'a-1min/pss.log': 11, 'b-1min/pss.log': 21 };
    expect(namesOf(readWithTimes(files, { ...logs, 'summary.md': 12, 'pss.log': 21 }))).toEqual(['a-1min']);
    expect(namesOf(readWithTimes(files, { ...logs, 'summary.md': 22, 'pss.log': 23 }))).toHaveLength(2);
  });

  it('is over once a later one was recorded, even if the sweep has no report at all', () => {
    const files = sweepFiles({ 'a-1min': [], 'b-1min': [] });
    expect(namesOf(readWithTimes(files, { 'a-1min/pss.log': 11, 'b-1min/pss.log': 21 }))).toEqual(['a-1min']);
  });

  it('is not assumed from a folder that is still being copied with its original times', () => {
    const files = without(
      sweepFiles({ 'a-1min': [{}], 'b-1min': [{}] }),
      /\d\/summary|a-1min\/(scenes|reports)/,
    );
    expect(namesOf(readWithTimes(files, { 'a-1min/pss.log': 11, 'b-1min/pss.log': 21 }))).toEqual(['b-1min']);
  });

  it('takes its clips from the parquet files where there is no manifest', () => {
    const files = without(sweepFiles({ 'a-1min': [{ error: 'x' }] }), /manifest/);
    expect(readFiles(files).problems).toContainEqual(
      problem('failures.json', 'invalid', /match no ungraded/),
    );
    const { runs } = readFiles({ ...files, [`${SWEEP}/a-1min/scenes/scn_0000.parquet`]: '' });
    expect(runs[0].tests).toMatchObject([{ id: 'a-1min/scn_0000', outcome: 'blocked', explanation: 'x' }]);
  });
});

describe('a label that is recorded twice', () => {
  const first = sweepFiles({ 'a-1min': [{}, {}] });
  const second = sweepFiles({ 'a-1min': [{}, {}, {}] }, { start: SWEEP_START + 600_000 });

  it('does not take the clips of the new recording for errors of the old', () => {
    const { runs } = readFiles({ ...first, ...without(second, /\.md$/) });
    expect(runs[0].tests.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
  });

  it('does not mix the reports of the two', () => {
    expect(readFiles({ ...first, ...without(second, /summary|scn_000[12]/) }).runs).toEqual([]);
  });
});

describe('where reports are found', () => {
  const files = sweepFiles({ 'fast-5min': [{}, { error: 'no ground truth' }] }, { plan: null });
  const scenario = under('mounted', files, `${SWEEP}/fast-5min/`);

  it('reads one scenario that was graded by hand as a complete run, under the name in its reports', () => {
    const reading = readFiles({
      ...scenario,
      'mounted/reports/failures.json': files[`${SWEEP}/failures.json`],
    });
    expect(reading).toMatchObject({
      problems: [],
      runs: [
        { completion: 'complete', tests: [{ id: 'fast-5min/scn_0000' }, { explanation: 'no ground truth' }] },
      ],
    });
  });

  it("takes the errors of a sweep that was graded by hand from each scenario's own file", () => {
    const { runs } = readFiles({
      ...without(files, /\d\/(summary|failures)/),
      [`${SWEEP}/fast-5min/reports/failures.json`]: files[`${SWEEP}/failures.json`],
    });
    expect(runs).toMatchObject([{ id: SWEEP, tests: [{}, { explanation: 'no ground truth' }] }]);
  });

  it('reads an unsplit recording graded into a folder of any name', () => {
    const rename = (text) => text.replaceAll('scn_0000', 'run-20261102-021000');
    const reports = Object.entries(under('out', files, `${SWEEP}/fast-5min/reports/`));
    const { runs } = readFiles(Object.fromEntries(reports.map((entry) => entry.map(rename))));
    expect(runs).toMatchObject([{ tests: [{ name: 'run-20261102-021000', outcome: 'passed' }] }]);
  });

  it('ignores discarded scenarios, stale clip reports and the archive', () => {
    const { runs, problems } = readFiles({
      ...files,
      ...under(`${SWEEP}/_discarded`, scenario),
      [`${SWEEP}/fast-5min/reports/scn_0007.md`]: files[CLIP],
      [`${SWEEP}.zip`]: 'PK\u0003\u0004',
    });
    expect(problems).toEqual([]);
    expect(runs).toMatchObject([{ tests: [{}, {}], groups: [{}] }]);
  });

  it('leaves the files of other tools alone, and opens no log, parquet or video', () => {
    const root = writeTree(tempDir(), {
      ...files,
      [`${SWEEP}/junit.xml`]: '<testsuite/>',
      [`${SWEEP}/pss.log`]: 'synthetic',
      [`${SWEEP}/fast-5min/scenes/scn_0000.parquet`]: 'PAR1',
      [`${SWEEP}/fast-5min/videos/scn_0000.mp4`]: 'synthetic',
      'other/summary.md': '# Release notes\n',
      'other/failures.json': '[]',
    });
    const folder = new DiskFolder(root, LIMITS.fileBytes);
    const read = (path) => halos.read(folder.file(join(root, path)), { folder, options: {} });
    const opened = vi.spyOn(SourceFile.prototype, 'withDescriptor');
    expect(halos.recognise(folder.file(join(root, SWEEP, 'junit.xml')))).toBe('no');
    expect(opened).not.toHaveBeenCalled();
    expect(read(`${SWEEP}/pss.log`).claims).not.toContain(join(root, SWEEP, 'junit.xml'));
    const extensions = new Set(opened.mock.contexts.map(({ name }) => name.split('.').at(-1)));
    opened.mockRestore();
    expect([...extensions].sort()).toEqual(['csv', 'json', 'md']);
    expect([read('other/summary.md'), read('other/failures.json')]).toEqual([undefined, undefined]);
  });
});
