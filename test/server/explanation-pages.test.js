import { describe, expect, it } from 'vitest';
import { runAt, startReading } from './api-client.js';

const step = (name, fields) => ({ name, outcome: 'passed', durationMs: 200, ...fields });
const commitOf = (hour) => String(hour).repeat(40);
const ciOf = (hour) => ({
  provider: 'github',
  branch: 'main',
  commit: commitOf(hour),
  repositoryUrl: 'https://github.com/acme/shop',
});

/** "Pay" breaks in the fourth of five runs, which is also when "Sign in" slows down. */
function shopAt(hour) {
  const isBroken = hour >= 4;
  const signIn = step('Sign in', { durationMs: isBroken ? 3700 : 200 });
  const pay = isBroken
    ? step('Pay', { outcome: 'failed', explanation: 'No button "Pay now".' })
    : step('Pay');
  const paying = (name) => ({
    name,
    outcome: pay.outcome,
    durationMs: 5000,
    usage: [{ costUsd: 0.25 }],
    steps: [signIn, pay],
  });
  return runAt(hour, [paying('card'), paying('voucher'), { name: 'browse', outcome: 'passed' }], {
    ci: ciOf(hour),
  });
}

async function startShop(options) {
  const files = Object.fromEntries([1, 2, 3, 4, 5].map((hour) => [`${hour}.json`, shopAt(hour)]));
  const service = await startReading({ files, ...options });
  const { run, tests } = await service.newest();
  return { ...service, run, key: tests[0].key };
}

async function startWith(...tests) {
  const service = await startReading({ files: { 'a.json': runAt(0, tests) } });
  const newest = await service.newest();
  return { ...service, runPath: `/runs/${newest.run.key}`, testPath: `/tests/${newest.tests[0].key}` };
}

describe("a test's history", () => {
  it('gives the last pass, the first failure, the commits between and each execution', async () => {
    const { text, page, key } = await startShop();
    const history = await text(`/tests/${key}/history`);
    expect(history).toMatch(
      /card newly broken.*Last pass [^A-Z]*UTC · 33333333 First failure [^A-Z]*UTC · 44444444/,
    );
    expect(history).toContain('first failure failed 44444444 main 5 s $0.25');
    expect(await page(`/tests/${key}/history`)).toContain(
      `https://github.com/acme/shop/compare/${commitOf(3)}...${commitOf(4)}`,
    );
  });

  it.each(['shop', 'team/web #1? 100% ü', 'long'.repeat(30)])(
    'has a lasting address in suite %j',
    async (suite) => {
      const { api, text, page, key, url } = await startShop({ watch: { suite } });
      const { pagePath } = await api(`tests/${key}/history`);
      expect(await text(`/${pagePath}`)).toBe(await text(`/tests/${key}/history`));
      const [, href] = /crumb">\s*<a href="([^"]+)"/.exec(await page(`/${pagePath}`));
      expect(await text(new URL(href, `${url}/${pagePath}`).pathname)).toContain('Broken tests by cause');
    },
  );

  it('has one row for the trials of a run', async () => {
    const trials = [...'ppfpfpfp'].map((mark, trial) => ({
      name: 'a',
      trial,
      outcome: mark === 'p' ? 'passed' : 'failed',
    }));
    const { text, testPath } = await startWith(...trials);
    expect((await text(`${testPath}/history`)).match(/\d of \d passed/g)).toEqual(['5 of 8 passed']);
  });
});

describe('an execution beside its last pass', () => {
  it('marks the first difference and the slower steps', async () => {
    const { text, key } = await startShop();
    const diff = await text(`/tests/${key}/diff`);
    expect(diff).toContain('The first difference is at Pay');
    expect(diff).toContain(
      'Sign in passed 200 ms passed 3.7 s 3.5 s slower Pay passed 200 ms failed 200 ms first difference',
    );
  });

  it('says so where the test never passed', async () => {
    const { text, testPath } = await startWith({ name: 'a', outcome: 'failed' });
    expect(await text(`${testPath}/diff`)).toContain('No pass is recorded');
  });
});

describe("a run's page", () => {
  it('groups failures by cause, and lists the tests of one', async () => {
    const { text, api, run } = await startShop();
    expect(await text(`/runs/${run.key}`)).toMatch(
      /Causes 2 tests .*Pay now.* card · voucher First seen [^A-Z]*UTC · 44444444/,
    );
    const [{ id }] = (await api(`runs/${run.key}/causes`)).causes;
    expect((await api(`runs/${run.key}/tests?cause=${id}`)).total).toBe(2);
    expect((await api(`runs/${run.key}/tests?cause=none`)).total).toBe(0);
  });

  it('opens a failed test at the deciding error, with recovered ones folded', async () => {
    const recovered = { name: 'click', outcome: 'failed', explanation: 'Missed, and tried again.' };
    const steps = Array.from({ length: 44 }, (_, index) => step(`Step ${index}`, { actions: [recovered] }));
    steps.push(step('Submit', { outcome: 'failed', explanation: 'The form was refused.' }));
    const { page, text, runPath, testPath } = await startWith({ name: 'a', outcome: 'failed', steps });
    for (const path of [runPath, testPath]) {
      const unfolded = (await page(path)).replace(/<details class="fold">.*?<\/details>/gs, '');
      expect(unfolded).toMatch(/Submit.*The form was refused/s);
      expect(unfolded).not.toContain('Missed');
      expect(await text(path)).toContain('44 steps: 44 passed, with 44 failed actions');
    }
  });
});

describe("a suite's page", () => {
  it('gives its causes, its time and money, and its tests with the worst first', async () => {
    const { text, api } = await startShop();
    const suite = await text('/suites/shop');
    expect(suite).toMatch(/Broken tests by cause 2 tests .*Pay now.*Commits between 33333333 \.\. 44444444/);
    expect(suite).toMatch(/Sign in A step of 2 tests, worst in \w+ 200 ms 3.7 s \+3.5 s 44444444/);
    expect(suite).toContain('card 5 25 s $1.25');
    const names = async (query) => (await api(`suites/shop/tests${query}`)).tests.map(({ name }) => name);
    expect(await names('')).toEqual(['card', 'voucher', 'browse']);
    expect(await names('?state=passing')).toEqual(['browse']);
    expect(await names('?q=VOUCH')).toEqual(['voucher']);
  });
});

describe('a wrong address', () => {
  it.each([
    ['/nothing/here', 404],
    ['/suites/other', 404],
    ['/suites/shop/tests/0123456789abcdef', 404],
    ['/tests/nothing/diff', 404],
    ['/runs/%zz', 400],
  ])('such as %s gives a page', async (path, status) => {
    const response = await (await startShop()).get(path);
    expect([response.status, response.headers.get('content-type')]).toEqual([
      status,
      'text/html; charset=utf-8',
    ]);
  });
});
