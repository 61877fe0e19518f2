// A shop's Playwright tests, a commit a run: a 500 that was fixed, a flake, a slower step and a renamed button.
import { type DemoFile, during, inTurn, iso, jsonFile, type Round, stamp, totalMs } from './round.js';

const REPOSITORY = 'https://github.example/acme/shop';
const FILE = 'shop.spec.ts';

const TESTS = [
  { title: 'lists the orders', owner: 'accounts', steps: 'Sign in; Open the orders' },
  { title: 'saves an address', owner: 'accounts', steps: 'Sign in; Enter an address; Save the address' },
  { title: 'signs out', owner: 'accounts', steps: 'Sign in; Sign out' },
  { title: 'pays by card', owner: 'payments', steps: 'Fill the basket; Enter the card; Place the order' },
  { title: 'pays by voucher', owner: 'payments', steps: 'Fill the basket; Enter the code; Place the order' },
  { title: 'finds a lamp', owner: 'catalogue', steps: 'Search; Open the first result' },
  { title: 'filters by brand', owner: 'catalogue', steps: 'Search; Choose a brand' },
  { title: 'tracks a parcel', owner: 'delivery', steps: 'Enter the parcel number; See the map' },
];

interface Fault {
  ms: number;
  message: string;
}

interface Attempt {
  ms: number;
  error?: { message: string };
  steps: object[];
}

const RENAMED_BUTTON: Fault = {
  ms: 5000,
  message: `TimeoutError: locator.click: Timeout 5000ms exceeded.
Call log:
  - waiting for getByRole('button', { name: 'Sign in' })`,
};
const SERVER_ERROR: Fault = {
  ms: 300,
  message: `Error: expect(response).toBeOK() failed
Call log:
  - → POST https://shop.example/api/pay
  - ← 500 Internal Server Error`,
};
const LATE_MAP: Fault = {
  ms: 5000,
  message: `Error: expect(locator).toBeVisible() failed

Locator: getByTestId('map')
Expected: visible
Received: hidden
Timeout: 5000ms`,
};

function faultOf(step: string, round: Round, retry: number): Fault | undefined {
  if (step === 'Sign in' && during(round, -2, 2)) return RENAMED_BUTTON;
  if (step === 'Place the order' && during(round, -8, -6)) return SERVER_ERROR;
  if (step === 'See the map' && retry === 0 && Math.abs(round.act % 5) === 1) return LATE_MAP;
  return undefined;
}

function attemptOf(titles: string[], round: Round, retry: number): Attempt {
  const attempt: Attempt = { ms: 0, steps: [] };
  for (const title of titles) {
    const fault = faultOf(title, round, retry);
    const slowdown = title === 'Search' && during(round, -4, 4) ? 3500 : 0;
    const duration = fault?.ms ?? round.random.between(300, 700) + slowdown;
    attempt.error = fault && { message: fault.message };
    attempt.steps.push({ title, duration, error: attempt.error });
    attempt.ms += duration;
    if (fault) break;
  }
  return attempt;
}

function statusOf(attempts: Attempt[]): string {
  if (attempts.at(-1)?.error) return 'unexpected';
  return attempts.length > 1 ? 'flaky' : 'expected';
}

export function checkoutFiles(round: Round, suite: string): DemoFile[] {
  const tests = TESTS.map(({ steps, ...test }) => {
    const titles = `Open the shop; ${steps}`.split('; ');
    const first = attemptOf(titles, round, 0);
    const attempts = first.error ? [first, attemptOf(titles, round, 1)] : [first];
    return { ...test, attempts, ms: totalMs(attempts) };
  });
  const duration = totalMs(tests);
  const specs = inTurn(tests, round.time - duration).map(([{ title, owner, attempts }, testStart]) => {
    const results = inTurn(attempts, testStart).map(([{ ms, error, steps }, start], retry) => ({
      ...{ retry, error, steps },
      status: error ? 'failed' : 'passed',
      startTime: iso(start),
      duration: ms,
      errors: error ? [error] : [],
    }));
    const test = { projectName: 'chromium', expectedStatus: 'passed', status: statusOf(attempts), results };
    return { title, file: FILE, tags: [`owner:${owner}`], tests: [test] };
  });
  const ci = { branch: 'main', commitHash: round.commit, commitHref: `${REPOSITORY}/commit/${round.commit}` };
  const report = {
    config: { forbidOnly: true, metadata: { ci } },
    suites: [{ title: FILE, specs }],
    errors: [],
    stats: { startTime: iso(round.time - duration), duration },
  };
  return [jsonFile(`${suite}/${stamp(round.time)}/results.json`, report, round.time)];
}
