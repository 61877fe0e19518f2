import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { promptfooOutput, promptfooRow } from '../formats/support/agents.js';
import { runAt, startReading } from '../server/api-client.js';
import { runCommand } from '../support/command.js';
import { CORPUS, describeShared, tempDir, writeTree } from '../support/files.js';
import { sweepFiles } from '../support/halos.js';
import { FALLBACK, outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

const folderOf = (files) => writeTree(tempDir(), files);
const runOf = (...args) => folderOf({ 'run.json': runAt(...args) });
const namesOf = (entries) => entries.map(({ name }) => name);
const outcomeOf = (passes) => (passes ? 'passed' : 'failed');
const casesOf = (count, passes, fields = {}) =>
  Array.from({ length: count }, (_, at) => ({
    name: `case-${at}`,
    outcome: outcomeOf(passes(at)),
    ...fields,
  }));
const trialsOf = (name, passes) =>
  Array.from({ length: 8 }, (_, trial) => ({ name, trial, outcome: outcomeOf(trial < passes) }));

async function compare(...args) {
  const { code, stdout, stderr } = await runCommand(['compare', '--json', ...args]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

describe('compare', () => {
  it('lists all 45 regressions of 300 cases, each with its span', async () => {
    const base = runOf(0, [...casesOf(300, (at) => at !== 299), { name: 'old', outcome: 'passed' }]);
    const head = runOf(1, [...casesOf(300, (at) => at >= 45), { name: 'fresh', outcome: 'failed' }]);
    const result = await compare(base, head);
    expect(result).toMatchObject({ verdict: 'worse', paired: 300, difference: { value: -44 / 300 } });
    expect(result.summary).toMatch(
      /^Head is worse than base: -14.7 points \(95% interval -18.\d to -10.\d\)/,
    );
    expect(new Set(result.regressed.map((each) => each.head.spanId)).size).toBe(45);
    expect([result.fixed, result.added, result.removed].map(namesOf)).toEqual([
      ['case-299'],
      ['fresh'],
      ['old'],
    ]);
    expect((await compare(head, base)).verdict).toBe('better');
  });

  it('counts a case once, however many trials it had', async () => {
    const base = runOf(0, [...trialsOf('a', 8), ...trialsOf('b', 8), ...trialsOf('c', 4)]);
    const head = runOf(1, [...trialsOf('a', 0), ...trialsOf('b', 1), ...trialsOf('c', 5)]);
    const result = await compare(base, head);
    expect(result).toMatchObject({ verdict: 'indistinguishable', paired: 3, fixed: [] });
    expect(namesOf(result.regressed)).toEqual(['a', 'b']);
    expect(result.shifted).toMatchObject([
      { name: 'c', base: { passes: 4 }, head: { passes: 5, trials: 8 } },
    ]);
  });

  it('calls a failure that is now skipped neither fixed nor better', async () => {
    const result = await compare(
      runOf(
        0,
        casesOf(10, () => false),
      ),
      runOf(
        1,
        casesOf(10, () => true, { outcome: 'skipped' }),
      ),
    );
    expect(result).toMatchObject({ verdict: 'indistinguishable', paired: 0, fixed: [] });
    expect(result.unjudged).toHaveLength(10);
  });

  it('pairs across models by group and name, and keeps platforms apart', async () => {
    const tests = ['Reads', 'Writes'].flatMap((group) =>
      ['web', 'ios'].map((platform) => ({ name: 'x', group, platform, outcome: 'passed' })),
    );
    const changed = tests.with(3, { ...tests[3], outcome: 'failed' }).toReversed();
    const result = await compare(
      runOf(0, tests.with(1, { ...tests[1], outcome: 'failed' }), { model: 'A' }),
      runOf(1, changed, { model: 'B' }),
    );
    expect(result).toMatchObject({ paired: 4, regressed: [{ variant: 'ios' }], fixed: [{ variant: 'ios' }] });
  });

  it("pairs promptfoo's providers, with their repeats, in one file or two", async () => {
    const rowsOf = (provider, failing) =>
      ['greets', 'greets', 'refunds', 'refunds'].map((description, testIdx) =>
        promptfooRow({
          id: `${provider}-${testIdx}`,
          testIdx,
          provider: { id: provider },
          testCase: { description },
          success: description !== failing,
        }),
      );
    const fileOf = (rows) => folderOf({ 'out.json': promptfooOutput(rows) });
    const [first, second] = [rowsOf('openai:small'), rowsOf('openai:large', 'refunds')];
    const expected = {
      paired: 2,
      added: [],
      regressed: [{ name: 'refunds', head: { passes: 0, trials: 2 } }],
    };
    expect(await compare(fileOf(first), fileOf(second))).toMatchObject(expected);
    expect(
      await compare(fileOf([...first, ...second]), '--by', 'configuration', '--head', 'openai:large'),
    ).toMatchObject(expected);
  });

  it('gives the change in figures over the cases that both sides have', async () => {
    const fields = (factor) => ({
      durationMs: 100 * factor,
      usage: [{ inputTokens: 9 * factor, outputTokens: factor, costUsd: factor }],
    });
    const extra = { name: 'extra', outcome: 'passed', ...fields(50) };
    const { changes } = await compare(
      runOf(
        0,
        casesOf(4, () => true, fields(1)),
      ),
      runOf(1, [...casesOf(4, (at) => at < 2, fields(2)), extra]),
    );
    expect(changes).toEqual({
      durationMs: { base: 400, head: 800, ratio: 2, cases: 4 },
      tokens: { base: 40, head: 80, ratio: 2, cases: 4 },
      costUsd: { base: 4, head: 8, ratio: 2, cases: 4 },
      costPerSuccessUsd: { base: 1, head: 4, ratio: 4, cases: 4 },
    });
    const pilot = (steps) =>
      folderOf(outputFolder('.', pilotReport('nightly', [pilotTest('pays', { steps })])));
    expect((await compare(pilot([{}, {}]), pilot([{}, FALLBACK]))).changes.replayRatio).toMatchObject({
      base: 1,
      head: 0.5,
    });
  });

  it('leaves out a run that stopped early, and warns of another environment', async () => {
    const inPlace = (environment) => ({ benchmark: { name: 'inventory', environment } });
    const base = folderOf({
      'whole.json': runAt(
        0,
        casesOf(4, () => true),
        inPlace('staging'),
      ),
      'early.json': runAt(
        1,
        casesOf(2, () => false),
        { stoppedEarly: 'budget', ...inPlace('staging') },
      ),
    });
    expect(
      await compare(
        base,
        runOf(
          2,
          casesOf(4, () => true),
          inPlace('live'),
        ),
      ),
    ).toMatchObject({
      difference: { value: 0 },
      warnings: [
        'Left out 1 unfinished run of base.',
        'The environment differs: staging in base, live in head.',
      ],
    });
  });

  it('judges Halos by scenario, and does not compare what is untrusted or scored differently', async () => {
    const sweep = (clips, settings) => folderOf(sweepFiles({ 'in-roi-5min': clips }, settings));
    const [healthy, slow] = [sweep([{}, {}]), sweep([{}, { unmuteLag: 2500 }])];
    const worse = await compare(healthy, slow);
    expect(worse).toMatchObject({
      verdict: 'worse',
      regressed: [{ name: 'in-roi', kind: 'scenario' }],
      added: [],
    });
    expect(worse.scenarios).toMatchObject([
      {
        base: { commit: expect.any(String), criticalAlerts: [] },
        head: { commit: expect.any(String), criticalAlerts: ['TestrunUnmuteSlow'] },
        changes: [{ figure: 'unmuteWorstLagSeconds', base: 0.3, head: 2.5, health: 'lost' }],
      },
    ]);
    expect((await compare(slow, healthy)).verdict).toBe('better');
    for (const [settings, warning] of [
      [{ banners: { 'in-roi-5min': ['feed'] } }, /untrusted in head/],
      [{ version: 'A' }, /scoring differs/],
    ]) {
      const result = await compare(slow, sweep([{}, {}], settings));
      expect(result).toMatchObject({
        verdict: 'indistinguishable',
        fixed: [],
        warnings: [expect.stringMatching(warning)],
      });
    }
  });

  it('says what is wrong with its input', async () => {
    const models = runOf(
      0,
      ['A', 'B', 'C'].map((model) => ({ name: 'x', model, outcome: 'passed' })),
    );
    for (const [args, code, message] of [
      [[models], 2, 'Give two paths'],
      [[models, '--by', 'model'], 2, 'which has: A, B, C.'],
      [[models, '--by', 'version'], 2, 'names its version'],
      [[models, tempDir()], 1, 'No results were found'],
    ])
      expect(await runCommand(['compare', ...args])).toMatchObject({
        code,
        stdout: '',
        stderr: expect.stringContaining(message),
      });
  });
});

describe('the compare route and page', () => {
  const versionAt = (hour, version, fields) =>
    runAt(
      hour,
      [
        ...casesOf(10, (at) => version === '7' || at > 6, { agent: { name: 'bot', version } }),
        { name: `<b>${version}`, outcome: 'passed' },
      ],
      fields,
    );
  const files = {
    'a.json': versionAt(0, '7'),
    'b.json': versionAt(1, '8'),
    'c.json': versionAt(2, '8', { ci: { branch: 'try', onDefaultBranch: false } }),
  };

  it('answer for two runs as the command does', async () => {
    const { api, page, dir } = await startReading({ files });
    const [, head, base] = (await api('runs')).runs;
    const answer = await api(`compare?base=${base.key}&head=${head.key}`);
    const { summary, difference, regressed } = await compare(join(dir, 'a.json'), join(dir, 'b.json'));
    expect(answer).toMatchObject({ verdict: 'worse', summary, difference });
    expect(namesOf(answer.regressed)).toEqual(namesOf(regressed));
    const execution = await api(`tests/${answer.regressed[0].head.key}`);
    expect(answer.regressed[0].head.traceLink).toBe(execution.traceLink);
    const markup = await page(`/compare?base=${base.key}&head=${head.key}`);
    for (const text of [summary, 'Regressed (7)', '&lt;b&gt;8']) expect(markup).toContain(text);
    expect(await page(`/runs/${head.key}`)).toContain(`compare?head=${head.key}`);
    expect(await page(`/compare?head=${head.key}`)).toMatch(
      new RegExp(`value="${base.key}" selected[^]*Compare versions`),
    );
  });

  it('compare versions on the default branch, and refuse what they cannot find', async () => {
    const { api, call } = await startReading({ files });
    expect(await api('compare?suite=shop&by=version&base=7&head=8')).toMatchObject({
      verdict: 'worse',
      paired: 10,
      head: { name: '8', runs: [{}] },
    });
    const statusOf = async (query) => (await call(`compare?${query}`)).status;
    expect(await statusOf('suite=shop&by=version&base=7&head=9')).toBe(404);
    expect(await statusOf('base=0&head=1')).toBe(404);
    expect(await statusOf('by=version&base=7&head=8')).toBe(400);
    expect(await statusOf('')).toBe(400);
  });
});

describeShared('compare on the corpus', () => {
  const suite = (name) => join(CORPUS, 'evaluations', name);

  it('ab: 7 wins and 5 losses are not distinguishable, and B costs 2.8 times as much for each success', async () => {
    for (const args of [
      [join(suite('ab'), 'A1.json'), join(suite('ab'), 'B1.json')],
      [suite('ab'), '--by', 'model'],
    ]) {
      const { verdict, fixed, regressed, changes } = await compare(...args);
      expect([verdict, fixed.length, regressed.length]).toEqual(['indistinguishable', 7, 5]);
      expect(changes.costPerSuccessUsd.ratio).toBeCloseTo(2.8, 1);
    }
  });

  it('versions: 8 breaks four tests that pass on 7, and nothing is flaky', async () => {
    const { api, text } = await startReading({ dir: suite('versions'), clock: undefined });
    for (const result of [
      await compare(suite('versions'), '--by', 'version'),
      await api('compare?suite=shop&by=version&base=7&head=8'),
    ]) {
      expect(namesOf(result.regressed)).toEqual(['t0', 't1', 't2', 't3']);
      expect(result.regressed[0]).toMatchObject({
        base: { passes: 4, trials: 4 },
        head: { passes: 0, trials: 4 },
      });
      expect(result.shifted).toEqual([]);
    }
    expect(await text('/')).not.toMatch(/flaky/i);
  });

  it('twobench: B wins, with each case paired within its benchmark', async () => {
    expect(await compare(suite('twobench'), '--by', 'model')).toMatchObject({
      verdict: 'better',
      paired: 80,
    });
  });

  it.each(['inspect/epochs-deflate.eval', 'junit/pytest-2020.xml', 'halos/healthy-2d'])(
    'finds no change from %s to itself',
    async (path) => {
      const result = await compare(join(CORPUS, path), join(CORPUS, path));
      expect(result).toMatchObject({
        verdict: 'indistinguishable',
        regressed: [],
        fixed: [],
        added: [],
        removed: [],
      });
      expect(result.paired).toBeGreaterThan(0);
    },
  );
});
