// A shop's browser tests. A redesign spoils the step cache, one test is flaky, one breaks and one is fixed.
import {
  type DemoFile,
  during,
  inTurn,
  iso,
  jsonFile,
  Random,
  reportFolderOf,
  type Round,
  slug,
  stamp,
  sum,
  totalMs,
} from './round.js';

const STATUS = { succeeded: 2, failed: 3 };
const STEP_TYPE = { action: 1, form: 2, verification: 3 };
const CACHE_USE = {
  replayed: { executionMode: 2, cacheStatus: 1 },
  missed: { executionMode: 1, cacheStatus: 2 },
  fellBack: { executionMode: 3, cacheStatus: 7 },
  retried: { executionMode: 1, cacheStatus: 3 },
  assertion: { executionMode: 1, cacheStatus: 4 },
  usedTools: { executionMode: 1, cacheStatus: 8 },
};

const TARGETS = [
  { platform: 'Linux - Chrome', viewport: { width: 1440, height: 900 } },
  { platform: 'Android - Chrome', viewport: { width: 412, height: 915 } },
];

const OPENING = 'Open the shop; Dismiss the cookie notice; Open the sign-in page; Enter the account details';
const JOURNEYS = {
  'Search the catalogue': 'Enter a search term; Filter by brand; Sort by price; Open the first result',
  'Add to the basket': 'Open the lamps; Choose a colour; Add it to the basket; Open the basket',
  'Pay by card': 'Open the basket; Go to the checkout; Enter the card details; Place the order',
  'Apply a coupon': 'Open the basket; Go to the checkout; Enter the coupon code; Apply the coupon',
  'Track an order': 'Open the account menu; Open the orders; Open the newest order; Open the tracking map',
  'Change the address': 'Open the account menu; Open the addresses; Enter a new address; Save the address',
  'Reset the password': 'Ask for a reset link; Fetch the reset email; Enter a new password; Sign in again',
  'Write a review': 'Open the orders; Open the review form; Enter the review; Send the review',
};

const FLAKY_TEST = 'Track an order';
const BROKEN_TEST = 'Apply a coupon';
const FIXED_TEST = 'Change the address';

/** The act in which a redesign reaches each step, and what its cache does until the tests are recorded afresh. */
const REDESIGNED: Record<string, [act: number, use: keyof typeof CACHE_USE]> = {
  'Dismiss the cookie notice': [-4, 'fellBack'],
  'Open the sign-in page': [-4, 'missed'],
  'Enter the account details': [-4, 'missed'],
  'Open the account menu': [-1, 'missed'],
  'Open the orders': [-1, 'missed'],
};
const LAST_REDESIGNED_ACT = 8;

interface Failure {
  failureReasonCategory: string;
  explanation: string;
}

interface Timed {
  ms: number;
  fields: object;
}

interface PlannedStep extends Timed {
  llmMs: number;
  actions: Timed[];
}

const duration = (ms: number): string => `${ms / 1000}s`;

const timed = ({ ms, fields }: Timed, start: number): object => ({
  ...fields,
  startTime: iso(start),
  duration: duration(ms),
});

function profile(ms: number, llmMs: number, attempts: number): object {
  return {
    totalDuration: duration(ms),
    llmDuration: duration(llmMs),
    toolDuration: duration(ms - llmMs),
    attempts,
  };
}

function failureOf(title: string, round: Round): Failure | undefined {
  const fail = (failureReasonCategory: string, explanation: string): Failure => ({
    failureReasonCategory,
    explanation,
  });
  if (title === BROKEN_TEST && during(round, -2, 8))
    return fail('element_not_found', 'The new checkout has no Apply button beside the coupon field.');
  if (title === FIXED_TEST && during(round, -17, -3))
    return fail('application_error', 'Saving the address answered with "Something went wrong".');
  if (title === FLAKY_TEST && (Math.abs(round.act % 4) === 2 || round.random.chance(0.1)))
    return fail('timeout', 'The tracking map was still loading after 30 seconds.');
  return undefined;
}

function cacheUseOf(step: string, test: string, round: Round): keyof typeof CACHE_USE {
  if (step.startsWith('Verify')) return 'assertion';
  if (step.startsWith('Fetch')) return 'usedTools';
  const [act = Infinity, use = 'missed'] = REDESIGNED[step] ?? [];
  if (during(round, act, LAST_REDESIGNED_ACT)) return use;
  // In a test that fails, a stray miss would be the first difference from its last pass.
  if ([FLAKY_TEST, BROKEN_TEST, FIXED_TEST].includes(test)) return 'replayed';
  if (round.random.chance(0.04)) return round.random.pick(['missed', 'missed', 'fellBack']);
  return round.random.chance(0.01) ? 'retried' : 'replayed';
}

function actionsOf(title: string, isReplayed: boolean, random: Random): Timed[] {
  const action = (type: string, name: string, low: number, high: number, fields = {}): Timed => ({
    ms: random.between(low, high),
    fields: { type, name, ...fields },
  });
  const spot = { xCoordinate: random.between(20, 400), yCoordinate: random.between(80, 860) };
  const click = (): Timed => action('click', 'left click', 250, 900, spot);
  const look = action('screenshot', 'screenshot', 150, 400);
  if (title.startsWith('Verify')) return [look];
  if (title.startsWith('Fetch'))
    return [action('tool_call', 'call tool', 900, 2500, { toolCalls: [{ name: 'read_inbox' }] })];
  const work = title.startsWith('Enter')
    ? [click(), action('type', 'type', 500, 1400, { text: 'synthetic input' })]
    : [click()];
  if (isReplayed) return work;
  // The agent goes about a step in the same way each time.
  const habit = new Random(title);
  const wait = habit.chance(0.4) ? [action('wait', 'wait', 1000, 3000)] : [];
  return [look, ...wait, ...(habit.chance(0.25) ? [click()] : []), ...work];
}

function planStep(title: string, test: string, round: Round, failure?: Failure): PlannedStep {
  const use = failure ? 'fellBack' : cacheUseOf(title, test, round);
  const actions = actionsOf(title, use === 'replayed', round.random);
  if (failure?.failureReasonCategory === 'timeout')
    actions.push({ ms: 30_000, fields: { type: 'wait', name: 'wait' } });
  const attempts = use === 'retried' ? 2 : 1;
  const llmMs = use === 'replayed' ? 0 : attempts * round.random.between(2500, 7000);
  const ms = llmMs + totalMs(actions);
  const actionType = title.startsWith('Enter') ? STEP_TYPE.form : STEP_TYPE.action;
  const fields = {
    title,
    status: failure ? STATUS.failed : STATUS.succeeded,
    stepType: use === 'assertion' ? STEP_TYPE.verification : actionType,
    profilingMetrics: profile(ms, llmMs, attempts),
    ...CACHE_USE[use],
    ...failure,
  };
  return { ms, llmMs, actions, fields };
}

function planTest(title: string, journey: string, round: Round): Timed & { steps: PlannedStep[] } {
  const failure = failureOf(title, round);
  const steps = `${OPENING}; ${journey}`
    .split('; ')
    .map((step, index, all) => planStep(step, title, round, index === all.length - 1 ? failure : undefined));
  if (!failure) steps.push(planStep('Verify that the page confirms it', title, round));
  const [ms, llmMs] = [totalMs(steps), sum(steps.map((step) => step.llmMs))];
  const id = `tptest_${slug(title)}`;
  const fields = {
    id,
    testCaseId: slug(title),
    title,
    status: failure ? STATUS.failed : STATUS.succeeded,
    explanation: failure?.explanation,
    cacheSourceId: journey.startsWith('Open the basket') ? 'tptest_add-to-the-basket' : undefined,
    platformConfig: { url: 'https://shop.example/' },
    profilingMetrics: profile(
      ms,
      llmMs,
      !failure && title === FLAKY_TEST && round.random.chance(0.2) ? 2 : 1,
    ),
    llmMetrics: {
      promptTokens: Math.round(llmMs * 1.4),
      anthropicCachedInputTokens: Math.round(llmMs * 0.6),
      completionTokens: Math.round(llmMs / 25),
    },
  };
  return { ms, fields, steps };
}

export function storefrontFiles(round: Round, suite: string): DemoFile[] {
  // Each target runs its tests in turn, side by side with the other.
  const lanes = TARGETS.map((target) =>
    Object.entries(JOURNEYS).map(([title, journey]) => ({ ...planTest(title, journey, round), target })),
  );
  const ms = Math.max(...lanes.map(totalMs));
  const tests = lanes
    .flatMap((lane) => inTurn(lane, round.time - ms))
    .map(([test, testStart]) => ({
      ...timed(test, testStart),
      ...test.target,
      steps: inTurn(test.steps, testStart).map(([step, stepStart]) => ({
        ...timed(step, stepStart),
        actions: inTurn(step.actions, stepStart + step.llmMs).map(([action, start]) => timed(action, start)),
      })),
    }));
  const fields = { id: `tpreport_${stamp(round.time)}`, title: 'Synthetic storefront', tests };
  return [
    jsonFile(
      `${reportFolderOf(suite, round)}/report.json`,
      timed({ ms, fields }, round.time - ms),
      round.time,
    ),
  ];
}
