import { describe, expect, it } from 'vitest';
import { startReading } from '../server/api-client.js';
import { fail, pass, REPOSITORY, runFile, story } from './support.js';

const step = (name, fields) => ({ name, outcome: 'passed', durationMs: 200, ...fields });
const MISSING =
  "TimeoutError: locator.click: Timeout 500ms exceeded.\nCall log:\n  - waiting for getByRole('button', { name: 'Pay' })";

function checkout(name, isBroken, signInMs = 200) {
  const steps = [
    step('Sign in', { durationMs: signInMs }),
    step('Pay', isBroken ? { outcome: 'failed', explanation: MISSING } : {}),
  ];
  return isBroken
    ? fail(name, MISSING, { steps })
    : pass(name, { steps, durationMs: signInMs + 200, usage: [{ costUsd: 0.25 }] });
}

/** Named so that the order of the files is the reverse of the order of the runs. */
function backlog() {
  const runs = [0, 1, 2, 3, 4, 5].map((hour) => {
    const tests = [
      checkout('card', hour >= 3),
      checkout('voucher', hour >= 3),
      hour === 5 ? fail('search') : pass('search'),
    ];
    const silent = pass('silent', hour === 5 ? { outcome: 'failed' } : {});
    return [`${9 - hour}.json`, Object.values(runFile(hour, [...tests, silent, pass('home')]))[0]];
  });
  return Object.fromEntries(runs.reverse());
}

async function newestOf(service, name) {
  return (await service.newest()).tests.find(({ test }) => test.name === name);
}

describe('a failure', () => {
  it('has its cause, first commit and first difference on its span, as they were known then', async () => {
    const service = await startReading({
      files: backlog(),
      config: { server: { public_url: 'https://tests.example' } },
    });
    const spans = service.spans().filter(({ name }) => name === 'card');
    expect(spans.map(({ attributes }) => attributes['testrun.failure.first_commit'])).toEqual([
      undefined,
      undefined,
      undefined,
      'c3',
      'c3',
      'c3',
    ]);
    expect(spans[5].attributes).toMatchObject({
      'testrun.test.state': 'newly_broken',
      'testrun.failure.cause': spans[3].attributes['testrun.failure.cause'],
      'testrun.failure.cause_message': expect.stringContaining("name: 'Pay'"),
      'testrun.failure.first_difference': 'Pay',
      'testrun.failure.commits_url': `${REPOSITORY}/compare/c2...c3`,
      'testrun.test.history_url': expect.stringMatching(
        /^https:\/\/tests.example\/suites\/shop\/tests\/[\da-f]{16}$/,
      ),
    });
    expect(spans[5].links).toMatchObject([{ traceId: spans[2].traceId, spanId: spans[2].spanId }]);
  });

  it('has the same in the API, with its history a page at a time', async () => {
    const service = await startReading({ files: backlog() });
    const { key } = await newestOf(service, 'card');
    const history = await service.api(`tests/${key}/history?limit=2&offset=2`);
    expect(history).toMatchObject({
      state: 'newly_broken',
      failureStreak: 3,
      lastPass: { commit: 'c2', outcome: 'passed', name: 'card', branch: 'main' },
      firstFailure: { commit: 'c3' },
      total: 6,
      executions: [{ commit: 'c3' }, { commit: 'c2', costUsd: 0.25 }],
    });
    expect(await service.api(`tests/${history.firstFailure.key}/history`)).toMatchObject({
      failureStreak: 1,
      lastPass: { commit: 'c2' },
    });
    expect(await service.api(`tests/${history.lastPass.key}/history`)).not.toHaveProperty('firstFailure');
    expect(await service.api(`tests/${key}/diff`)).toMatchObject({
      against: { key: history.lastPass.key },
      steps: [{ name: 'Sign in', differences: [] }, { name: 'Pay' }],
      firstDifference: { step: 'Pay', kind: 'outcome' },
    });
  });

  it("is grouped with the run's others of its cause, which says when it was first seen", async () => {
    const service = await startReading({ files: backlog() });
    expect(await service.api(`runs/${(await service.newest()).run.key}/causes`)).toMatchObject({
      causes: [
        {
          count: 2,
          tests: [{ name: 'card' }, { name: 'voucher' }],
          firstSeen: { commit: 'c3' },
          incident: false,
        },
        { count: 1, tests: [{ name: 'search' }], firstSeen: { commit: 'c5' } },
      ],
      withoutCause: { count: 1, tests: [{ name: 'silent' }] },
    });
  });

  it('on a branch is set against the default branch, and no other', async () => {
    const branches = { 3: 'feature', 4: 'unrelated', 5: 'feature' };
    const service = await startReading({
      files: story({ pay: '✓✓✓✗✓✗' }, (hour) => ({ branch: branches[hour] })),
    });
    const history = await service.api(`tests/${(await newestOf(service, 'pay')).key}/history`);
    expect(history).toMatchObject({
      state: 'newly_broken',
      defaultBranchState: 'passing',
      lastPass: { commit: 'c2' },
      firstFailure: { commit: 'c3' },
    });
    expect(history.executions.map(({ commit }) => commit)).toEqual(['c5', 'c3', 'c2', 'c1', 'c0']);
  });

  it('among trials is one entry, and its span says flaky though it came first', async () => {
    const trials = [0, 1, 2, 3].map((trial) =>
      trial === 0 ? fail('pay', 'No', { trial }) : pass('pay', { trial }),
    );
    const service = await startReading({ files: runFile(0, trials) });
    expect(await service.api(`tests/${(await newestOf(service, 'pay')).key}/history`)).toMatchObject({
      state: 'flaky',
      executions: [{ outcome: 'failed', passes: 3, trials: 4 }],
    });
    expect(service.spans()[0].attributes['testrun.test.state']).toBe('flaky');
  });
});

describe('time and money', () => {
  it('name a step that got slower, across its tests and with its commit, and what costs most', async () => {
    const runs = [0, 1, 2, 3, 4, 5].map((hour) =>
      runFile(
        hour,
        ['card', 'voucher'].map((name) => checkout(name, false, hour < 4 ? 200 : 3700)),
      ),
    );
    const service = await startReading({ files: Object.assign({}, ...runs) });
    const [{ spending }] = (await service.api('suites')).suites;
    expect(spending.slowerSteps).toMatchObject([
      { step: 'Sign in', tests: 2, beforeMs: 200, nowMs: 3700, sinceCommit: 'c4' },
    ]);
    expect(spending.longestSteps[0]).toMatchObject({
      name: 'Sign in',
      executions: 12,
      totalMs: 2 * (4 * 200 + 2 * 3700),
    });
    expect(spending.dearestTests.map(({ totalCostUsd }) => totalCostUsd)).toEqual([1.5, 1.5]);
    expect((await service.metrics()).sum('slowdown_seconds', { step: 'Sign in', commit: 'c4' })).toBe(3.5);
  });

  it('do not name a step that is sometimes slow', async () => {
    const runs = [200, 3900, 200, 200, 200, 3700].map((ms, hour) =>
      runFile(hour, [checkout('card', false, ms)]),
    );
    const service = await startReading({ files: Object.assign({}, ...runs) });
    expect((await service.metrics()).all('slowdown_seconds')).toEqual([]);
  });
});

it('the API lists tests whatever test_series_limit is', async () => {
  const service = await startReading({
    files: story({ pay: '✓✓✓✗' }),
    config: { metrics: { test_series_limit: 0 } },
  });
  expect((await service.metrics()).all('test_info')).toEqual([]);
  expect((await service.api('suites')).suites[0].newlyBroken).toMatchObject({
    total: 1,
    tests: [{ name: 'pay', failureStreak: 1 }],
  });
});
