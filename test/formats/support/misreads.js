// Synthetic reports in the shapes that pytest 9, gotestsum, Node's runner, Flank and Gradle write.
import { junitCase, junitReport, junitSuite } from '../../support/junit.js';
import { ctrfReport } from '../../support/playwright.js';

export const FAILURE = '<failure message="assert 0"/>';
const BODIES = { '.': '', F: FAILURE, E: '<error message="boom"/>', s: '<skipped/>' };

/** `a:F a:.` is a case that failed and one of the same name that passed. Each takes a little longer. */
export function casesIn(text) {
  return text.split(' ').map((word, at) => {
    const [name, mark] = word.split(':');
    return junitCase(name, { classname: undefined, time: (at + 1) / 10 }, BODIES[mark]);
  });
}

export const pytestReport = (cases, totals) => junitReport(junitSuite(cases, { name: 'pytest', ...totals }));

const GO_VERSION = '<properties><property name="go.version" value="go1.24.1 linux/amd64"/></properties>';
export const goSuite = (text, attributes) => junitSuite([GO_VERSION, ...casesIn(text)], attributes);

const START = 1772445600.25;
export const timed = (name, duration, seconds, start = START) => ({
  name,
  status: 'passed',
  duration,
  start,
  stop: start + seconds,
});

export const MISREADS = {
  'pytest reruns': pytestReport(casesIn('a:. a:. b:. c:. c:F'), { tests: 3, failures: 1 }),
  'pytest interrupted': pytestReport(['<testcase time="0"/>', ...casesIn('a:.')], { tests: 1 }),
  gotestsum: junitReport(goSuite('TestA:F TestB:. TestA:.')),
  gradle: junitSuite(casesIn('a:F b:. a:. a:.')),
  'stray cases': junitSuite([`<group>${junitCase('a', {}, FAILURE)}</group>`, junitCase('a')]),
  'only stray cases': junitSuite(`<group name="cart">${junitCase('a')}</group>`),
  statuses: junitSuite([junitCase('a', { status: 'FAILED' }), junitCase('b', { flaky: true }, FAILURE)]),
  'ctrf seconds': JSON.stringify(ctrfReport([timed('a', 12, 12)])),
  'testrun faults': JSON.stringify({
    testrun: 1,
    tests: [
      { name: 'a', outcome: 'failed', durationMs: '5', startTime: '2026-03-02T09:00:00Z' },
      { name: 'a', outcome: 'passed', trial: 'second', startTime: '2026-03-02T10:00:00Z' },
      { name: 'b', outcome: 'passed', trial: 2 },
      { name: 'b', outcome: 'passed', trial: 1 },
    ],
  }),
};
