import { cpSync, mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { tempDir } from '../support/files.js';
import { startJaeger } from '../support/jaeger.js';
import { startPrometheus } from '../support/prometheus.js';
import { MINUTE, startService } from '../support/service.js';
import { RULES } from './alerts-support.js';
import { REPOSITORY_URL, startShop } from './shop/repository.js';

/** Playwright puts a commit's message at the head of its report, and this one fills 8 KB. */
const SQUASHED = '* Move the header to the new design system\n'.repeat(200);
const TESTS = ['shows the orders', 'shows the addresses', 'pays by card', 'finds a lamp', 'tracks a parcel'];
const BUTTON = {
  tests: TESTS.slice(0, 2),
  message: "Element not found: getByRole('button', { name: 'Sign in' })",
  since: 2,
  owner: 'accounts',
  failingStep: 'Sign in',
  difference: { step: 'Sign in', kind: 'outcome' },
};
const PAYMENT = {
  tests: ['pays by card'],
  message:
    'POST /api/pay returned 500, then expect(received).toBe(expected) · Expected: "Done" · Received: "Something went wrong" (expectStatus in shop.spec.js)',
  since: 3,
  owner: 'payments',
  failingStep: 'See the receipt',
  difference: { step: 'Place the order', kind: 'event' },
};
const SLOW_COMMIT = 5;

/** A commit each. `states` are those of `TESTS`. The folders are in another order than the runs. */
const STORY = [
  { folder: 'e', subject: 'Open the shop', states: 'passing passing passing passing passing' },
  { folder: 'b', subject: 'Mend a typo', states: 'passing passing passing passing passing' },
  {
    folder: 'g',
    subject: 'Rename the button',
    change: () => ({ signIn: 'Log in' }),
    causes: [BUTTON],
    states: 'newly_broken newly_broken passing passing passing',
  },
  {
    folder: 'a',
    subject: 'Change the payment provider',
    change: () => ({ payStatus: 500 }),
    causes: [BUTTON, PAYMENT],
    states: 'newly_broken newly_broken newly_broken passing passing',
  },
  {
    folder: 'f',
    subject: 'Change nothing, while the carrier drops a request',
    change: () => ({ carrierOutages: 1 }),
    causes: [BUTTON, PAYMENT],
    states: 'newly_broken newly_broken newly_broken passing flaky',
  },
  {
    folder: 'c',
    subject: 'Restore the button, and drop the search index',
    // Far slower than the step has been, however busy the machine was.
    change: () => ({ signIn: 'Sign in', searchMs: 2000 + 3 * Math.max(...runs.map(searchMsOf)) }),
    causes: [PAYMENT],
    states: 'fixed fixed newly_broken passing flaky',
  },
  {
    folder: 'd',
    subject: 'Mend payments and search',
    change: () => ({ payStatus: 200, searchMs: 0 }),
    states: 'fixed fixed fixed passing flaky',
  },
];

const runs = [];
let home;

const titleOf = (name) => name.split(' › ').at(-1);

function searchMsOf({ report }) {
  const { tests } = report.suites[0].specs.find(({ title }) => title === 'finds a lamp');
  return tests[0].results[0].steps.find(({ title }) => title === 'Search').duration;
}

beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'testrun-'));
  const shop = await startShop(join(home, 'checkout'));
  try {
    for (const { folder, subject, change } of STORY)
      runs.push(await shop.release(`${subject}\n\n${SQUASHED}`, change?.(), join(home, 'runs', folder)));
  } finally {
    shop.stop();
  }
}, 30 * MINUTE);

afterAll(() => rmSync(home, { recursive: true, force: true }));

async function serve(jaeger, dir) {
  const service = await startService({ dir, env: { ...jaeger.env, TESTRUN_TRACE_LINK: jaeger.link } });
  const api = async (path) => (await fetch(`${service.url}/api/v1${path}`)).json();
  const spanOf = ({ traceId, spanId }) =>
    vi.waitUntil(
      async () => {
        await service.advance(1000);
        return (await jaeger.trace(traceId)).find((span) => span.spanId === spanId);
      },
      { timeout: 90_000, interval: 100 },
    );
  /** A commit's run, and its executions by title. */
  const runAt = async (at) => {
    const run = (await api('/runs')).runs.find(({ ci }) => ci.commit === runs[at].commit);
    const { tests } = await api(`/runs/${run.key}/tests`);
    const histories = await Promise.all(tests.map(({ key }) => api(`/tests/${key}/history`)));
    const entries = histories.map((history, index) => [
      titleOf(history.name),
      { key: tests[index].key, history },
    ]);
    return { key: run.key, tests: Object.fromEntries(entries) };
  };
  return { ...service, api, spanOf, runAt };
}

function originOf({ since }) {
  const [lastPass, first] = [runs[since - 1].commit, runs[since].commit];
  return { lastPass, first, url: `${REPOSITORY_URL}/compare/${lastPass}...${first}` };
}

/** What the API and Jaeger say of one commit's failures, which later commits do not change. */
async function expectExplained({ api, spanOf, runAt }, at) {
  const expected = STORY[at].causes ?? [];
  const run = await runAt(at);
  const { causes, withoutCause } = await api(`/runs/${run.key}/causes`);
  expect(withoutCause.count).toBe(0);
  expect(
    causes.map(({ message, tests, firstSeen }) => [
      message,
      tests.map(({ name }) => titleOf(name)),
      firstSeen.commit,
    ]),
  ).toEqual(expected.map(({ message, tests, since }) => [message, tests, runs[since].commit]));
  for (const [index, cause] of expected.entries()) {
    const origin = originOf(cause);
    for (const execution of causes[index].tests) {
      const { history } = run.tests[titleOf(execution.name)];
      expect(history).toMatchObject({
        failureStreak: at - cause.since + 1,
        lastPass: { commit: origin.lastPass },
        firstFailure: { commit: origin.first, cause: { id: causes[index].id } },
        commitsUrl: origin.url,
      });
      expect(await api(`/tests/${execution.key}/diff`)).toMatchObject({
        against: { key: history.lastPass.key },
        firstDifference: cause.difference,
      });
      const { tags } = await spanOf(execution);
      expect(tags).toMatchObject({
        'testrun.test.state': 'newly_broken',
        'testrun.test.owner': cause.owner,
        'testrun.failure.cause': causes[index].id,
        'testrun.failure.cause_message': cause.message,
        'testrun.failure.first_commit': origin.first,
        'testrun.failure.commits_url': origin.url,
        'testrun.failure.first_difference': cause.difference.step,
        'testrun.failure.first_difference_kind': cause.difference.kind,
        'testrun.link.last_pass.trace_id': history.lastPass.traceId,
        'testrun.link.last_pass.span_id': history.lastPass.spanId,
      });
      expect((await spanOf(history.lastPass)).name).toBe(execution.name);
    }
  }
  if (at !== SLOW_COMMIT) return;
  const { steps, firstDifference } = await api(`/tests/${run.tests['finds a lamp'].key}/diff`);
  expect(steps.find(({ name }) => name === 'Search').slower).toBe(true);
  expect(firstDifference).toBeUndefined();
}

/** What the API and the series say while this commit is the newest. */
async function expectCurrent(service, at) {
  const { states, causes = [] } = STORY[at];
  const { tests } = await service.runAt(at);
  expect(TESTS.map((title) => tests[title].history.state).join(' ')).toBe(states);
  const metrics = await service.metrics();
  expect(metrics.sum('tests_in_state', { state: 'flaky' })).toBe(states.split('flaky').length - 1);
  expect(metrics.by('owner', 'broken_tests')).toEqual(
    Object.fromEntries(causes.map((cause) => [cause.owner, cause.tests.length])),
  );
  for (const { owner, message, failingStep, since } of causes) {
    expect(metrics.all('broken_failure_streak', { owner })).toMatchObject([
      { value: at - since + 1, labels: { message, step: failingStep, first_commit: runs[since].commit } },
    ]);
  }
  if (at === SLOW_COMMIT) {
    // That commit alone, unless a busy machine really did add a second to the step before it.
    const fastest = Math.min(...runs.map(searchMsOf));
    const slowed = runs.filter((run) => searchMsOf(run) - fastest > 950).map(({ commit }) => commit);
    expect(metrics.all('slowdown_seconds', { step: 'Search' })).toMatchObject([
      { labels: { commit: expect.toBeOneOf(slowed) } },
    ]);
  }
  expect(service.warnings()).toEqual([]);
}

it('explains each commit as its run lands, and alerts until it is mended', async () => {
  const service = await serve(await startJaeger(), tempDir());
  const prometheus = await startPrometheus({
    exporters: [service.url],
    config: { rule_files: [join(RULES, '*.rules.yml')] },
  });
  const alerts = async () =>
    (await prometheus.api('alerts')).alerts
      .filter(({ labels }) => labels.alertname === 'TestrunTestNewlyBroken')
      .map(({ labels, annotations }) => `${labels.owner}: ${annotations.description}`)
      .sort();
  for (const [at, { folder, causes = [] }] of STORY.entries()) {
    cpSync(join(home, 'runs', folder), join(service.dir, folder), { recursive: true });
    service.clock.advance(MINUTE);
    await service.land({});
    await expectCurrent(service, at);
    await expectExplained(service, at);
    const due = causes.filter(({ since }) => at > since);
    await expect.poll(alerts).toEqual(
      due.map((cause) => {
        const { first, lastPass } = originOf(cause);
        const tests = cause.tests.map((title) => `"shop.spec.js › ${title}"`).join(', ');
        const began = runs[cause.since].report.stats.startTime.slice(0, 16).replace('T', ' ');
        return (
          `${cause.owner}: Broken in suite shop: ${tests}, with ${at - cause.since + 1} failures in a row ` +
          `since commit ${first.slice(0, 12)} (the last pass was on ${lastPass.slice(0, 12)}). ` +
          `It began with the run of ${began} UTC. ` +
          `The failing step is "${cause.failingStep}". The cause: ${cause.message}`
        );
      }),
    );
  }
});

it('says the same of the runs as one backlog, whose names and file times are out of order', async () => {
  const dir = tempDir();
  cpSync(join(home, 'runs'), dir, { recursive: true });
  // Before the first run began, as where the runner's clock is ahead.
  const copiedAt = Date.parse(runs[0].report.stats.startTime) / 1000 - 60;
  for (const [index, path] of readdirSync(dir, { recursive: true }).sort().entries())
    utimesSync(join(dir, path), copiedAt, copiedAt + index / 1000);
  const service = await serve(await startJaeger(), dir);
  await expectCurrent(service, STORY.length - 1);
  for (const at of STORY.keys()) await expectExplained(service, at);
});
