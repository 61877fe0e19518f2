import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fail, pass, runFile } from '../history/support.js';
import { runAt, startReading } from '../server/api-client.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { sweepFiles } from '../support/halos.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { freePorts } from '../support/processes.js';
import { startService } from '../support/service.js';

const TOKEN = { TESTRUN_PUSH_TOKEN: 'push-token-1' };
const BRANCH = ['--branch', 'new-form', '--commit', 'feed'];
const KNOWN = {
  'exports a list': 'The export is empty',
  'prints a label': 'No printer was found',
  'sends a mail': 'The relay refused it',
};
const FLAKE = { 'loads a map': 'The tiles came late' };
const NEW = { 'pays by card': 'The card form is missing' };
const NAMES = [
  ...Object.keys({ ...KNOWN, ...FLAKE, ...NEW }),
  ...Array.from('abcdefg', (letter) => `shows ${letter}`),
];

const folderOf = (files) => writeTree(tempDir(), files);
const testsOf = (failures) =>
  NAMES.map((name) => ({ name, outcome: failures[name] ? 'failed' : 'passed', explanation: failures[name] }));
const statusesOf = ({ failures }) => Object.fromEntries(failures.map(({ name, status }) => [name, status]));
const jobOf = (failures, hour = 20) => folderOf({ 'run.json': runAt(hour, testsOf(failures)) });

const MAIN = Object.fromEntries(
  Array.from('✓✗✓✓✗✓✗✗✓✓', (flake, hour) => [
    `${hour}.json`,
    runAt(hour, testsOf({ ...(hour >= 7 && KNOWN), ...(flake === '✗' && FLAKE) }), {
      ci: { branch: 'main', commit: `c${hour}`, onDefaultBranch: true },
    }),
  ]),
);
const EXPECTED = {
  'pays by card': 'new',
  'exports a list': 'known',
  'prints a label': 'known',
  'sends a mail': 'known',
  'loads a map': 'flaky',
};

async function gate(args, env = TOKEN) {
  const { code, stdout, stderr } = await runCommand(['gate', '--json', ...args], { env });
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

async function startCentral(options) {
  const service = await startReading({ files: MAIN, env: TOKEN, ...options });
  const to = ['--to', service.url, '--suite', 'shop'];
  const push = async (...args) =>
    expect((await runCommand(['push', ...args, ...to], { env: TOKEN })).code).toBe(0);
  return { ...service, to, push };
}

describe('a pull request with three known failures, one flake and one new failure', () => {
  const blockedForOne = { code: 3, verdict: 'block', reasons: ['1 new failure: pays by card'] };

  it('is blocked by an exporter for that one alone, before and after it is pushed', async () => {
    const { to, push, ledger, api } = await startCentral();
    const job = jobOf({ ...KNOWN, ...FLAKE, ...NEW });
    const before = await gate([job, ...to, ...BRANCH]);
    expect(ledger.runs.all()).toHaveLength(10);
    await push(job, ...BRANCH);
    const after = await gate([job, ...to, ...BRANCH]);
    for (const answer of [before, after]) {
      expect(answer).toMatchObject(blockedForOne);
      expect(statusesOf(answer)).toEqual(EXPECTED);
    }
    const [{ key, baselineKey, traceLink }] = after.failures;
    expect(await api(`tests/${key}`)).toMatchObject({
      traceLink,
      test: { name: 'pays by card', outcome: 'failed' },
    });
    expect((await api(`tests/${baselineKey}`)).test.outcome).toBe('passed');
    // Failing twice on the branch does not make it known.
    expect(await gate([jobOf(NEW, 21), ...to, ...BRANCH])).toMatchObject(blockedForOne);
    expect(await gate([jobOf({ ...KNOWN, ...FLAKE }, 22), ...to, ...BRANCH])).toMatchObject({
      code: 0,
      verdict: 'pass',
      reasons: [],
    });
  });

  it('is judged the same against a folder, with no token, and gets a report', async () => {
    const summary = join(folderOf({ 'summary.md': 'Earlier\n' }), 'summary.md');
    const args = [jobOf({ ...KNOWN, ...FLAKE, ...NEW }), '--baseline', folderOf(MAIN)];
    const answer = await gate(args, {});
    expect(answer).toMatchObject(blockedForOne);
    expect(statusesOf(answer)).toEqual(EXPECTED);
    const { code, stdout } = await runCommand(['gate', ...args], { env: { GITHUB_STEP_SUMMARY: summary } });
    expect(code).toBe(3);
    const [, documented] = /```markdown\n([^]*?)```/.exec(readFileSync('docs/guides/gate.md', 'utf8'));
    expect(stdout.slice(0, documented.length)).toBe(documented);
    expect(readFileSync(summary, 'utf8')).toBe(`Earlier\n\n${stdout}`);
  });

  it.each(['os', 'suite'])(
    "is judged against its own {%s} in a folder, and not another's failures",
    async (name) => {
      const under = (os, files) => Object.entries(files).map(([name, file]) => [`${os}/${name}`, file]);
      const runs = (test, hours) => Object.assign({}, ...hours.map((hour) => runFile(hour, [test])));
      const home = folderOf({
        'config.yaml': { watch: ['base', 'head'].map((path) => ({ path, path_pattern: `{${name}}/**` })) },
        ...Object.fromEntries([
          ...under('base/linux', runs(pass('pay'), [0, 2, 4, 6])),
          ...under('base/windows', runs(fail('pay'), [1, 3, 5, 7])),
          ...under('head/linux', runs(fail('pay'), [8])),
        ]),
      });
      const args = [join(home, 'head'), '--baseline', join(home, 'base'), '-c', join(home, 'config.yaml')];
      expect(await gate(args, {})).toMatchObject({ code: 3, hasBaseline: true });
    },
  );

  it('has only new failures where there is no baseline', async () => {
    const answer = await gate([jobOf({ ...KNOWN, ...FLAKE, ...NEW })]);
    expect(answer).toMatchObject({ code: 3, hasBaseline: false });
    expect(Object.values(statusesOf(answer))).toEqual(Array(5).fill('new'));
  });
});

describe('gate', () => {
  it.each([
    ['names its branch', ['--branch', 'main', '--commit', 'c20']],
    ['names none', []],
    ['has a new label', ['--label', 'os=linux']],
  ])('does not let a job on the default branch that %s excuse itself by pushing', async (_, flags) => {
    const { to, push } = await startCentral();
    const job = jobOf({ ...KNOWN, ...FLAKE, ...NEW });
    await push(job, ...flags);
    expect(statusesOf(await gate([job, ...to, ...flags]))).toEqual(EXPECTED);
  });

  it('reads JUnit the same way here and at an exporter', async () => {
    const reportOf = (timestamp, message) =>
      junitReport([
        junitSuite(
          [
            junitCase('adds', {}, '<failure message="No stock"/>'),
            junitCase('pays', {}, `<failure message="${message}"/>`),
          ],
          { timestamp },
        ),
      ]);
    const main = folderOf({ 'junit.xml': reportOf('2026-03-02T03:00:00Z', 'No card') });
    const job = folderOf({ 'junit.xml': reportOf('2026-03-02T09:00:00Z', 'The basket is locked') });
    const { to, push } = await startCentral();
    await push(main);
    for (const args of [to, ['--baseline', main]])
      expect((await gate([job, ...args, ...BRANCH])).failures).toMatchObject([
        { name: expect.stringContaining('pays'), status: 'new' },
        { name: expect.stringContaining('adds'), status: 'known' },
      ]);
  });

  it("lays the job's config over the exporter's", async () => {
    const held = (pattern) => [{ pattern, reason: 'A ticket', until: '2999-01-01' }];
    const { to } = await startCentral({
      config: {
        quarantine: held('pays*'),
        gate: { rules: { known_failure: 'block', flaky_failure: 'block' } },
      },
    });
    const config = join(
      folderOf({ 'c.yaml': { quarantine: held('prints*'), gate: { rules: { flaky_failure: 'warn' } } } }),
      'c.yaml',
    );
    const answer = await gate([jobOf({ ...KNOWN, ...FLAKE, ...NEW }), ...to, ...BRANCH, '-c', config]);
    expect(statusesOf(answer)).toEqual({
      ...EXPECTED,
      'pays by card': 'quarantined',
      'prints a label': 'quarantined',
    });
    expect(answer.findings).toMatchObject([
      { rule: 'known_failure', action: 'block', count: 2 },
      { rule: 'flaky_failure', action: 'warn' },
    ]);
  });

  it('judges Halos by scenario and not by clip, here and at an exporter', async () => {
    const { to } = await startCentral();
    const sweep = (clips) => folderOf(sweepFiles({ 'in-roi-5min': clips }));
    expect(await gate([sweep([{ under: 200 }, {}, {}]), ...to])).toMatchObject({
      code: 0,
      failures: [],
      judged: { scenarios: 1 },
    });
    for (const args of [to, []])
      expect(await gate([sweep([{}, { unmuteLag: 2500 }]), ...args])).toMatchObject({
        code: 3,
        reasons: ['The alarm took up to 2.5 s to sound, over 1 s (TestrunUnmuteSlow): in-roi'],
      });
  });

  it('leaves its own files out of a baseline that holds them', async () => {
    const all = folderOf({ ...MAIN, 'job/run.json': runAt(20, testsOf(NEW)) });
    expect(statusesOf(await gate([join(all, 'job'), '--baseline', all]))).toEqual({ 'pays by card': 'new' });
  });

  it('blocks a run that lacks a shard, unless the job is one', async () => {
    const job = folderOf({
      'run.json': runAt(0, testsOf({}), { runId: '7', shard: { name: '1', total: 2 } }),
    });
    expect(await gate([job])).toMatchObject({
      code: 3,
      reasons: [expect.stringContaining('Only 1 of 2 shards')],
    });
    expect((await gate([job, '--run-id', '7', '--shard', '1/2'])).code).toBe(0);
  });

  it('never passes for want of results, a baseline or an answer', async () => {
    const { to } = await startCentral();
    const [closedPort] = await freePorts(1);
    const job = jobOf({});
    const torn = folderOf({
      'run.json': runAt(0, testsOf({})),
      'junit.xml': '<testsuite><testcase name="a"',
    });
    expect(await gate([torn])).toMatchObject({ code: 1, verdict: 'block' });
    for (const [args, env, code, message] of [
      [[tempDir()], {}, 1, 'No results were found'],
      [[job, '--baseline', join(job, 'missing')], {}, 1, 'Cannot read'],
      [
        [job, '--to', `http://127.0.0.1:${closedPort}`, '--suite', 'shop', '--timeout', '1s'],
        TOKEN,
        1,
        'Cannot get a verdict',
      ],
      [[job, ...to], { TESTRUN_PUSH_TOKEN: 'another-token' }, 1, '401'],
      [[job, ...to], {}, 2, '--baseline'],
    ])
      expect(await gate(args, env)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe('the gate route', () => {
  const post = (body, token = TOKEN.TESTRUN_PUSH_TOKEN) => ({
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
  const document = runAt(20, [{ name: 'exports a list', outcome: 'failed', explanation: 'It hangs' }]);

  it('answers as OpenAPI says, with nothing of other results, and changes no series', async () => {
    const { call, metrics } = await startCentral();
    const countsOf = async () =>
      (await metrics()).text.split('\n').filter((line) => /^testrun_(tests|runs)_total/.test(line));
    const before = await countsOf();
    const { body } = await call('gate?suite=shop', post(document));
    expect(body.failures).toMatchObject([{ status: 'new', why: 'fails in the baseline for another cause' }]);
    expect(JSON.stringify(body)).not.toMatch(/export is empty|prints|c9/);
    expect(before).not.toEqual([]);
    expect(await countsOf()).toEqual(before);
    expect((await call('gate?suite=shop', post({ testrun: 1, runs: [] }))).body.verdict).toBe('block');
    expect(
      (await call('gate?suite=shop', post({ ...document, gate: { rules: { typo: 'allow' } } }))).status,
    ).toBe(400);
  });

  it('takes the push token, which opens no comparison', async () => {
    const { url } = await startService({ env: { ...TOKEN, TESTRUN_AUTH_TOKEN: 'read-token-1' } });
    const statusOf = async (path, init) => (await fetch(`${url}/api/v1/${path}`, init)).status;
    expect(await statusOf('gate?suite=shop', post(document))).toBe(200);
    expect(await statusOf('gate?suite=shop', post(document, 'read-token-1'))).toBe(401);
    expect(await statusOf('compare', { headers: post().headers })).toBe(401);
  });
});

describe('a new failure is not excused', () => {
  const runs = (hours, tests, fields) =>
    Object.assign({}, ...hours.map((hour) => runFile(hour, tests, fields)));
  const codeOf = async (job, baseline, ...flags) =>
    (await gate([folderOf(job), '--baseline', folderOf(baseline), ...flags], {})).code;
  const green = runs([0, 1, 2], [pass('pay')]);

  it('by the pass of another version of the agent', async () => {
    const both = (newer) => [
      pass('pay', { agent: { name: 'pilot', version: '7' } }),
      { ...newer, agent: { name: 'pilot', version: '8' } },
    ];
    expect(await codeOf(runFile(3, both(fail('pay'))), runs([0, 1, 2], both(pass('pay'))))).toBe(3);
  });

  it('by a pass in another environment under the same run id', async () => {
    const both = (hour, live) =>
      Object.fromEntries(
        Object.entries({ staging: pass('pay'), live }).map(([environment, test]) => [
          `${environment}-${hour}.json`,
          runAt(hour, [test], { id: `${environment}-${hour}`, benchmark: { name: 'shop', environment } }),
        ]),
      );
    const baseline = { ...both(0, pass('pay')), ...both(1, pass('pay')) };
    expect(await codeOf(both(3, fail('pay')), baseline, '--run-id', '7')).toBe(3);
    expect(await codeOf(both(3, pass('pay')), baseline, '--run-id', '7')).toBe(0);
  });

  it("by its own commit's or its own branch's earlier failure in a folder", async () => {
    expect(
      await codeOf(runs([4], [fail('pay')], { commit: 'c3' }), { ...green, ...runs([3], [fail('pay')]) }),
    ).toBe(3);
    const onBranch = (hour, branch) => runs([hour], [fail('pay')], { branch });
    expect(await codeOf(onBranch(4, 'new-form'), onBranch(3, 'new-form'))).toBe(3);
    expect(await codeOf(onBranch(4, 'new-form'), onBranch(3, 'trunk'))).toBe(0);
  });

  it('by a later commit that failed before its job was run again', async () => {
    const { to } = await startCentral({ files: { ...green, ...runs([3, 4], [fail('pay')]) } });
    expect((await gate([folderOf(runs([5], [fail('pay')], { commit: 'c3' })), ...to])).code).toBe(3);
    expect((await gate([folderOf(runs([5], [fail('pay')])), ...to])).code).toBe(0);
  });
});
