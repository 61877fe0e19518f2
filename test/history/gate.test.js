import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { reportOn } from '../../src/cli/gate/report.js';
import { DECLINE_THRESHOLDS, FINDING_THRESHOLDS, THRESHOLDS } from '../../src/history/thresholds.js';
import { runAt } from '../server/api-client.js';
import { describeShared, PROJECT, tempDir, writeTree } from '../support/files.js';
import { HALOS_CORPUS, HALOS_TREES } from '../support/halos-corpus.js';
import { promtool } from '../support/prometheus.js';
import { readPath } from '../support/read.js';
import { DAY, manualClock, startService } from '../support/service.js';

const rulesPath = (name) => join(PROJECT, 'config', 'prometheus', `${name}.rules.yml`);
const rulesOf = (name) =>
  parse(readFileSync(rulesPath(name), 'utf8'), { merge: true, maxAliasCount: -1 }).groups.flatMap(
    ({ rules }) => rules,
  );
const MARKS = {
  '✓': { outcome: 'passed' },
  r: { outcome: 'passed', flaky: true },
  A: { outcome: 'failed', explanation: 'The basket is empty' },
  B: { outcome: 'failed', explanation: 'No card was offered' },
  '?': { outcome: 'failed' },
  '-': { outcome: 'skipped' },
};
const onMain = (commit) => ({ ci: { branch: 'main', commit, onDefaultBranch: true } });
const trialsOf = (marks, fields) =>
  Array.from(marks, (mark) => ({ name: 'pays', ...MARKS[mark], ...fields }));

/** An exporter with these runs on its default branch, and a way to ask it for a verdict. */
async function startGate(runs = [], options) {
  const files = Object.fromEntries(
    runs.map((tests, hour) => [`${hour}.json`, runAt(hour, tests, onMain(`c${hour}`))]),
  );
  const service = await startService({ files, env: { TESTRUN_PUSH_TOKEN: 'token-1' }, ...options });
  const judge = async (tests, fields) => {
    const body = JSON.stringify(
      runAt(50, tests, { ci: { branch: 'try', onDefaultBranch: false }, ...fields }),
    );
    const init = { method: 'POST', headers: { authorization: 'Bearer token-1' }, body };
    return (await fetch(`${service.url}/api/v1/gate?suite=shop`, init)).json();
  };
  const blockers = async (...args) =>
    (await judge(...args)).findings.filter(({ action }) => action === 'block').map(({ rule }) => rule);
  return { ...service, judge, blockers };
}

describe("a failure's status", () => {
  it.each([
    ['✓ ✓ A A', 'A', 'known'],
    ['✓ ✓ A A', 'B', 'new'],
    ['✓ ✓ A A', '?', 'new'],
    ['✓ ✓ ? ?', '?', 'known'],
    ['✓ ✓ A A ✓', 'A', 'new'],
    ['✓ A ✓ ✓ A ✓ A A ✓ ✓', 'A', 'flaky'],
    ['✓ A ✓ ✓ A ✓ A A ✓ ✓', 'B', 'new'],
    ['✓ r ✓', 'A', 'flaky'],
    ['✓ ✓ ✓', 'r', 'flaky'],
    ['- -', 'A', 'new'],
    ['✓✓✓✓✓AAA', '✓✓✓✓AAAA', 'flaky'],
    ['✓✓✓✓✓AAA', 'AAAAAAAA', 'new'],
    ['✓✓✓✓✓✓✓✓', '✓✓✓✓✓✓✓A', 'flaky'],
    ['✓✓✓✓✓✓✓✓', '✓AAAAAAA', 'new'],
  ])('after %s, %s is %s', async (history, marks, status) => {
    const { judge } = await startGate(history.split(' ').map((each) => trialsOf(each)));
    expect(await judge(trialsOf(marks))).toMatchObject({
      verdict: status === 'new' ? 'block' : 'pass',
      failures: [{ status }],
    });
  });

  it('goes by the same agent version, where several run side by side', async () => {
    const as = (mark, version) => trialsOf(mark, { agent: { name: 'bot', version } });
    const { blockers } = await startGate([as('✓', '7'), as('A', '8'), as('✓', '7'), as('A', '8')]);
    expect([await blockers(as('A', '7')), await blockers(as('A', '8'))]).toEqual([['new_failure'], []]);
  });

  it('stays new on the commit that brought it, and is known on the next', async () => {
    const { blockers } = await startGate([trialsOf('✓'), trialsOf('✓'), trialsOf('A')]);
    expect(await blockers(trialsOf('A'), onMain('c2'))).toEqual(['new_failure']);
    expect(await blockers(trialsOf('A'), { ...onMain('c1b'), startTime: runAt(1.5).startTime })).toEqual([
      'new_failure',
    ]);
    expect(await blockers(trialsOf('A'), onMain('c3'))).toEqual([]);
  });

  it('is quarantined only until the end date', async () => {
    const config = { quarantine: [{ pattern: 'pa*', reason: 'A ticket', until: '2026-06-01' }] };
    const { judge, clock } = await startGate([], {
      config,
      clock: manualClock(Date.parse('2026-06-01T12:00:00Z')),
    });
    expect(await judge(trialsOf('A', { regression: true }))).toMatchObject({
      verdict: 'pass',
      failures: [{ status: 'quarantined' }],
    });
    clock.advance(DAY);
    expect((await judge(trialsOf('A'))).verdict).toBe('block');
  });
});

describe('the rules', () => {
  it.each([
    ['promoted_case', { regression: true }],
    [
      'critical_check',
      {
        steps: [{ name: 'turn', checks: [{ type: 'tool_called', priority: 'critical', outcome: 'failed' }] }],
      },
    ],
  ])('%s blocks though the failure is known, unless the config says otherwise', async (rule, fields) => {
    const tests = trialsOf('A', fields);
    const { blockers } = await startGate([tests]);
    expect(await blockers(tests)).toEqual([rule]);
    expect(await blockers(tests, { gate: { rules: { [rule]: 'warn' } } })).toEqual([]);
  });

  it('block a run that is cut short, fails by itself or judges nothing', async () => {
    const { blockers } = await startGate();
    for (const fields of [
      { stoppedEarly: 'budget' },
      { completion: 'partial' },
      { outcome: 'errored' },
      { outcome: 'failed' },
    ])
      expect(await blockers(trialsOf('✓'), fields)).toEqual(['cut_short']);
    expect(await blockers(trialsOf('✓'), { groups: [{ name: 'after all', outcome: 'errored' }] })).toEqual([
      'new_failure',
    ]);
    expect(await blockers(trialsOf('--'))).toEqual(['nothing_judged']);
  });

  it('block a significant drop in score that no single case shows', async () => {
    const scored = (marksOf) =>
      Array.from({ length: 40 }, (_, at) => trialsOf(marksOf(at), { name: `case-${at}` })).flat();
    const { judge, blockers } = await startGate([scored(() => '✓✓✓A')]);
    expect((await judge(scored(() => '✓✓AA'))).reasons).toEqual([
      'The score fell from 75% to 50% over 40 cases.',
    ]);
    expect(
      await blockers(
        scored(() => '✓✓AA'),
        { gate: { thresholds: { score_drop: 0.3 } } },
      ),
    ).toEqual([]);
    expect(await blockers(scored((at) => (at % 2 ? '✓✓AA' : '✓✓✓✓')))).toEqual([]);
  });

  it('do not hold a drop that the default branch already has against a change', async () => {
    const broken = (count) =>
      Array.from({ length: 40 }, (_, at) => trialsOf(at < count ? 'A' : '✓', { name: `case-${at}` })).flat();
    const { blockers } = await startGate([broken(0), broken(0), broken(0), broken(0), broken(25)]);
    expect(await blockers(broken(25))).toEqual([]);
  });
});

it('keeps test text as text in the report', async () => {
  const name = '`<b>x</b>` [a](http://127.0.0.1/)\n# @team ##[error]';
  const artifacts = [
    { kind: 'a](b', url: 'http://127.0.0.1/a(1).png' },
    { kind: 'log', url: 'javascript:void 0' },
  ];
  const { judge } = await startGate();
  const lines = reportOn(
    await judge([{ name, outcome: 'failed', explanation: '</details> **bold**', artifacts }]),
  );
  expect(lines.slice(-2)).toEqual([
    '- `</details> **bold**`',
    '  - `` `<b>x</b>` [a](http://127.0.0.1/) # @team ## [error] `` · not in the baseline · [file](http://127.0.0.1/a%281%29.png)',
  ]);
});

describe('the alerts', () => {
  const recorded = Object.fromEntries(rulesOf('thresholds').map(({ record, expr }) => [record, expr]));
  const blocking = rulesOf('safety').filter(
    ({ alert, labels }) => labels?.severity === 'critical' || alert === 'TestrunScenarioUntrusted',
  );

  it.each(Object.entries({ ...THRESHOLDS, ...DECLINE_THRESHOLDS, ...FINDING_THRESHOLDS }))(
    'have the same %s',
    (name, value) => {
      expect(recorded[`testrun:threshold:${name}`]).toBe(`vector(${value})`);
    },
  );

  /** Real promtool, on the series of these groups, must raise just the alerts that the gate blocks for. */
  async function expectSameAsPrometheus(groups) {
    const { judge, land, metrics } = await startGate();
    await land({ 'run.json': runAt(0, trialsOf('✓'), { groups }) });
    const series = (await metrics()).text.split('\n').filter((line) => line.startsWith('testrun_scenario_'));
    const expected = (await judge([], { groups })).findings.map(({ message, subjects: [scenario] }) => ({
      labels: `{alertname="${/Testrun\w+/.exec(message)?.[0] ?? 'TestrunScenarioUntrusted'}", scenario="${scenario}"}`,
      value: 1,
    }));
    const fired = 'ALERTS{severity="critical"} or ALERTS{alertname="TestrunScenarioUntrusted"}';
    const test = {
      input_series: series.map((line) => ({
        series: line.replace(/ \S+$/, ''),
        values: `${line.split(' ').at(-1)}x5`,
      })),
      promql_expr_test: [
        { expr: `count by (alertname, scenario) (${fired})`, eval_time: '3m', exp_samples: expected },
      ],
    };
    const home = writeTree(tempDir(), {
      'test.yml': stringify({ rule_files: ['thresholds', 'safety'].map(rulesPath), tests: [test] }),
    });
    const { status, output } = promtool(['test', 'rules', join(home, 'test.yml')]);
    expect(status, output).toBe(0);
    expect(series).not.toEqual([]);
    return expected.map(({ labels }) => labels).join();
  }

  it('agree with the gate on each side of every limit', async () => {
    const unmutes = [
      { correctRatio: 0.95, frames: 500, worstLagSeconds: 1, neverReactedClips: 0 },
      { correctRatio: 0.949, frames: 500 },
      { correctRatio: 0.5, frames: 499 },
      { correctRatio: 0.5, frames: 0 },
      { correctRatio: 0.5 },
      { correctRatio: 0.5, frames: 900, targeted: false },
      { worstLagSeconds: 1.001 },
      { worstLagSeconds: 3, neverReactedClips: 1 },
    ];
    const groups = [true, false, undefined].flatMap((trusted) =>
      unmutes.map((unmute, at) => ({
        name: `${trusted}-${at}`,
        scenario: { name: `${trusted}-${at}`, trusted, unmute },
      })),
    );
    const raised = await expectSameAsPrometheus(groups);
    for (const { alert } of blocking) expect(raised).toContain(alert);
  });

  describeShared('on the Halos corpus', () => {
    it.each(HALOS_TREES)('agree with the gate on %s', async (tree) => {
      const groups = readPath(join(HALOS_CORPUS, tree)).runs.flatMap((run) => run.groups);
      await expectSameAsPrometheus(groups.map(({ name, scenario }) => ({ name, scenario })));
    });
  });
});
