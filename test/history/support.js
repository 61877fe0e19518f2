import { HOUR } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';

export const REPOSITORY = 'https://github.com/example/shop';

export const pass = (name, fields) => ({ id: name, name, outcome: 'passed', durationMs: 100, ...fields });
export const fail = (name, explanation = `AssertionError: ${name} is wrong`, fields = {}) =>
  pass(name, { outcome: 'failed', explanation, ...fields });

/** The file of the run that started this many hours after T0, by default on main and on a commit of its own. */
export function runFile(hour, tests, { branch = 'main', commit = `c${hour}`, ...fields } = {}) {
  const ci = { branch, commit, repositoryUrl: REPOSITORY, onDefaultBranch: branch === 'main' };
  const run = { testrun: 1, id: `build-${hour}`, startTime: iso(T0 + hour * HOUR), ci, tests, ...fields };
  return { [`run-${hour}.json`]: run };
}

/** Runs from `{ name: marks }`, oldest first, beside five tests that always pass. */
export function story(marksByTest, fieldsOf = () => ({})) {
  const entries = Object.entries(marksByTest).map(([name, marks]) => [name, [...marks]]);
  const steady = ['a', 'b', 'c', 'd', 'e'].map((letter) => pass(`steady ${letter}`));
  const runs = entries[0][1].map((_, hour) => {
    const tests = entries.map(([name, marks]) => (marks[hour] === '✓' ? pass(name) : fail(name)));
    return runFile(hour, [...tests, ...steady], fieldsOf(hour));
  });
  return Object.assign({}, ...runs);
}

/** `{ test: state }` on a page. */
export function statesOn(metrics, labels = { ref_kind: 'default' }) {
  return Object.fromEntries(
    metrics.all('test_info', labels).map((info) => [info.labels.test, info.labels.state]),
  );
}

export function countersOn(metrics) {
  return metrics.results().filter(({ name }) => /_(total|bucket|sum|count)$/.test(name));
}
