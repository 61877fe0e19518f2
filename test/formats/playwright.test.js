import { describe, expect, it } from 'vitest';
import { attempt, playwrightReport, spec, T0 } from '../support/playwright.js';
import { readFiles } from '../support/read.js';

const read = (specs, fields) => readFiles({ 'report.json': playwrightReport(specs, fields) });
const readRun = (specs, fields) => read(specs, fields).runs[0];
const readTest = (...parts) => readRun([spec('adds', ...parts)]).tests[0];
const failedWith = (message) => readTest('unexpected', [attempt('failed', { errors: [{ message }] })]);

describe('recognition', () => {
  it('names the cause for a cut report, and passes over other configuration', () => {
    const { problems } = readFiles({
      'a.json': JSON.stringify(playwrightReport([spec('adds')])).slice(0, -30),
      'b.json': '{"config": {"port": ',
      'c.json': { config: {}, suites: ['unit'] },
    });
    expect(problems).toMatchObject([{ path: expect.stringMatching(/a\.json$/), reason: 'truncated' }]);
  });

  it.each(['> shop@1.0.0 test', '[dotenv] injecting env'])('names a report that follows "%s"', (line) => {
    const text = `${line}\n${JSON.stringify(playwrightReport([spec('adds')]), null, 2)}`;
    expect(readFiles({ 'out.json': text, 'notes.md': `# Notes\n${text}` }).problems).toMatchObject([
      {
        path: expect.stringMatching(/out\.json$/),
        message: expect.stringMatching(/^not valid JSON at line 1,/),
      },
    ]);
  });

  it('keeps the neighbours of a bad test, and does not call the run green', () => {
    const { runs, problems } = read([{ title: 'lost' }, spec('adds')]);
    expect(runs).toMatchObject([{ outcome: 'incomplete', tests: [{ name: 'cart.spec.ts › adds' }] }]);
    expect(problems).toMatchObject([{ reason: 'invalid', message: expect.stringMatching(/^test 1: /) }]);
  });
});

describe('tests', () => {
  it('does not pass a test that is called flaky and never passed', () => {
    const test = readTest('flaky', [attempt('skipped'), attempt('failed'), attempt('skipped')]);
    expect(test).toMatchObject({ outcome: 'failed', flaky: false, attempts: 3 });
  });

  it.each([
    ['TimeoutError: locator.click: Timeout 500ms exceeded.', 'timeout'],
    ['Error: Timed out 5000ms waiting for expect(locator).toBeVisible()', 'assertion'],
    ['TypeError: cart is undefined', 'error'],
  ])('gives "%s" the reason %s', (message, reason) => {
    expect(failedWith(message).reason).toBe(reason);
  });

  it('gives the repeats of a test one id, and a key each', () => {
    const [first, second] = readRun([spec('adds'), spec('adds')]).tests;
    expect([first.id === second.id, first.key === second.key]).toEqual([true, false]);
  });

  it("takes the verdict from the test, and not from its attempt's status", () => {
    const shouldFail = { expectedStatus: 'failed' };
    expect(readTest('expected', [attempt('failed')], shouldFail)).toMatchObject({
      outcome: 'passed',
      reason: undefined,
    });
    expect(readTest('unexpected', [attempt('passed')], shouldFail)).toMatchObject({
      outcome: 'failed',
      reason: 'unexpected_pass',
    });
    expect(readTest('unexpected', [attempt('timedOut')])).toMatchObject({
      outcome: 'failed',
      reason: 'timeout',
    });
  });

  it('folds retries into one test that the deciding attempt describes', () => {
    const retry = attempt('passed', { startTime: new Date(T0 + 5000).toISOString(), duration: 700 });
    expect(readTest('flaky', [attempt('failed'), retry])).toMatchObject({
      outcome: 'passed',
      flaky: true,
      attempts: 2,
      startTime: T0 + 5000,
      durationMs: 700,
      otherAttempts: [{ outcome: 'failed', startTime: T0 + 1000 }],
    });
  });

  it("does not take a serial group's rerun for flakiness, or its skip for the verdict", () => {
    expect(readTest('expected', [attempt('passed'), attempt('passed')]).flaky).toBe(false);
    expect(readTest('unexpected', [attempt('timedOut'), attempt('skipped', { duration: 0 })])).toMatchObject({
      reason: 'timeout',
      durationMs: 2000,
    });
  });

  it('makes a test of each project and repeat, under one id', () => {
    const shared = spec('adds');
    shared.tests.push(shared.tests[0], { ...shared.tests[0], projectName: 'phone' });
    const { tests } = readRun([shared]);
    expect(tests.map(({ platform }) => platform)).toEqual(['desktop', 'desktop', 'phone']);
    expect(new Set(tests.map(({ key }) => key)).size).toBe(3);
    expect(new Set(tests.map(({ id }) => id)).size).toBe(1);
  });

  it('keeps nested steps, and a failed one in a passed test', () => {
    const steps = [
      { title: 'Outer', duration: 9, steps: [{ title: 'Inner', duration: 4, error: { message: 'caught' } }] },
    ];
    expect(readTest('expected', [attempt('passed', { steps })])).toMatchObject({
      outcome: 'passed',
      steps: [
        {
          name: 'Outer',
          outcome: 'passed',
          steps: [{ outcome: 'failed', durationMs: 4, explanation: 'caught' }],
        },
      ],
    });
  });

  it('says why a test was skipped', () => {
    const annotations = [{ type: 'fixme', description: 'needs the new cart' }];
    expect(readTest('skipped', [attempt('skipped')], { annotations })).toMatchObject({
      reason: 'fixme',
      explanation: 'needs the new cart',
    });
  });
});

describe('runs', () => {
  it('fails a run that did not load', () => {
    expect(readRun([], { errors: [{ message: '\x1b[31mCannot find module\x1b[39m' }] })).toMatchObject({
      outcome: 'failed',
      explanation: 'Cannot find module',
      tests: [],
    });
  });

  it.each([
    ['Testing stopped early after 1 maximum allowed failures.', 'max_failures'],
    ['Timed out waiting 60s for the test suite to run', 'global_timeout'],
    [undefined, 'interrupted'],
  ])('marks a run that stopped early: %s', (message, stoppedEarly) => {
    const specs = [spec('a', 'skipped', [attempt('interrupted')]), spec('b', 'skipped', [])];
    expect(readRun(specs, { errors: message ? [{ message }] : [] })).toMatchObject({
      outcome: 'incomplete',
      stoppedEarly,
      tests: [
        { outcome: 'skipped', reason: 'interrupted' },
        { outcome: 'skipped', reason: 'not_run' },
      ],
    });
  });

  it('takes its bounds and key from the attempts where there are no stats', () => {
    const [run, again] = [0, 1].map(() =>
      readRun([spec('a', 'skipped', []), spec('b')], { stats: undefined }),
    );
    expect(run).toMatchObject({ startTime: T0 + 1000, durationMs: 2000, key: again.key });
  });

  it('reads the shard and the pipeline', () => {
    const ci = {
      commitHref: 'https://git.example/shop/web/commit/abc',
      commitHash: 'abc',
      buildHref: 'https://git.example/shop/web/actions/runs/42',
      prHref: 'https://git.example/shop/web/pull/7',
    };
    expect(
      readRun([spec('a')], {
        config: { shard: { current: 2, total: 3 }, metadata: { ci, gitCommit: { branch: 'HEAD' } } },
      }),
    ).toMatchObject({
      shard: { name: '2', total: 3 },
      ci: {
        pipelineId: '42',
        commit: 'abc',
        repositoryUrl: 'https://git.example/shop/web',
        onDefaultBranch: false,
      },
    });
  });
});

describe('secrets', () => {
  it.each([
    ['a call log', 'Timeout\n\x1b[2m  - fill("top"secret")\x1b[22m\n  - echoed top"secret', /secret/],
    ['a call log, over several lines', 'Timeout\n  - fill("one\nsecret")', /secret/],
    ['a call log, however short', 'Timeout\n  - elementHandle.type("737")', /737/],
    [
      'quoted source',
      "Timeout\n\n  6 | await field.fill('secret');\n> 7 | await save();\n    |       ^",
      /secret|save/,
    ],
    ['a resolved field', 'Timeout\n  - locator resolved to <input id="a" value="secret"/>', /secret/],
    ['a compared field', 'Timeout toHaveValue\nExpected: "secret"\nReceived: "secre"', /secre/],
    ['request headers', 'Timeout\n  - → GET http://shop.test/a?k=secret\n    - x-session: secret', /secret/],
  ])('removes a value from %s', (_, message, secret) => {
    const { explanation } = failedWith(message);
    expect(explanation).toMatch(/^Timeout/);
    expect(explanation).not.toMatch(secret);
  });

  it.each(['<input type="submit" value="Login"/>', '<input value="Login" type="radio"/>'])(
    'keeps the caption of %s',
    (element) => {
      const message = `Login failed\n  - locator resolved to ${element}`;
      expect(failedWith(message).explanation).toBe(message);
    },
  );

  it('leaves out the command line and captured output', () => {
    const results = [attempt('passed', { stdout: [{ text: 'private' }] })];
    expect(
      JSON.stringify(readRun([spec('a', 'expected', results)], { config: { argv: ['private'] } })),
    ).not.toContain('private');
  });
});
