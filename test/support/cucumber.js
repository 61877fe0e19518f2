const START = Date.parse('2026-11-02T02:00:00Z');
const URI = 'features/cart.feature';

/** Synthetic messages. A scenario has one step, and `statuses` has that step's status in each attempt. */
export function cucumberMessages(scenarios, { from = START, success = true, ci } = {}) {
  let time = from;
  const tick = () => ({ seconds: Math.floor((time += 10) / 1000), nanos: (time % 1000) * 1e6 });
  const children = scenarios.map(({ name }, n) => ({
    scenario: { id: `s${n}`, name, steps: [{ id: `w${n}`, keyword: 'When ' }] },
  }));
  const attemptsOf = ({ statuses = ['PASSED'] }, n) =>
    statuses.flatMap((status, attempt) => {
      const ids = { testCaseStartedId: `a${n}-${attempt}`, testStepId: `t${n}` };
      const willBeRetried = attempt < statuses.length - 1;
      return [
        { testCaseStarted: { id: ids.testCaseStartedId, testCaseId: `c${n}`, attempt, timestamp: tick() } },
        { testStepStarted: { ...ids, timestamp: tick() } },
        { testStepFinished: { ...ids, testStepResult: { status }, timestamp: tick() } },
        { testCaseFinished: { testCaseStartedId: ids.testCaseStartedId, willBeRetried, timestamp: tick() } },
      ];
    });
  return [
    { meta: { protocolVersion: '32.0.0', ci } },
    { gherkinDocument: { uri: URI, feature: { name: 'Cart', children } } },
    ...scenarios.map(({ name, text = 'I pay', argument }, n) => ({
      pickle: {
        id: `p${n}`,
        uri: URI,
        name,
        astNodeIds: [`s${n}`],
        steps: [{ id: `q${n}`, text, argument, astNodeIds: [`w${n}`] }],
      },
    })),
    { testRunStarted: { timestamp: tick() } },
    ...scenarios.map((_, n) => ({
      testCase: { id: `c${n}`, pickleId: `p${n}`, testSteps: [{ id: `t${n}`, pickleStepId: `q${n}` }] },
    })),
    ...scenarios.flatMap(attemptsOf),
    { testRunFinished: { success, timestamp: tick() } },
  ];
}

export function jsonStep(name, status = 'passed', duration = 1_234_567) {
  return { keyword: 'When ', name, result: { status, duration } };
}

export function cucumberJson(elements, feature = { uri: URI }) {
  const steps = [jsonStep('I add a lamp'), jsonStep('I pay')];
  const filled = elements.map((element, n) => ({ type: 'scenario', line: 5 * n + 3, steps, ...element }));
  return [{ keyword: 'Feature', name: 'Cart', elements: filled, ...feature }];
}

export const ndjson = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
