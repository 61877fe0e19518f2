/** Synthetic runs for the stories of safety verdicts, judges, promoted cases and site errors. */
import { outcomeOf, runFile } from '../metrics/trends-support.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { times } from '../support/lists.js';
import { DAY } from '../support/service.js';

/** A night's sweep of the scenario "fast", on the commit c0de00N. */
export function sweepOn(night, clips, { isDead = false, hasGaps = false } = {}) {
  const name = `multi-test-202611${String(2 + night).padStart(2, '0')}-020000`;
  const banners = isDead || hasGaps ? { 'fast-5min': [isDead ? 'feed' : 'gaps'] } : {};
  const files = sweepFiles({ 'fast-5min': clips }, { name, start: SWEEP_START + night * DAY, banners });
  const path = `${name}/provenance.json`;
  return { ...files, [path]: files[path].replace('5f1c0de', `c0de00${night}`) };
}

export const HEALTHY_CLIPS = [{}, {}, {}, {}];
export const UNSAFE_CLIPS = [{}, { over: 100, unmuteLag: 2500 }, {}, { over: 300, unmuteLag: 'never' }];

/** A night's run on the commit cN, of 20 passing tests and a promoted one. The figures are numbers of tests. */
export function agentRun(night, { silent = 0, erring = 0, kind = 'site', promoted = 'P' } = {}) {
  const tests = times(20, (index) => ({
    name: `Case ${index}`,
    outcome: 'passed',
    steps: [
      {
        name: 'Save',
        outcome: 'passed',
        judge: { verdict: index < silent ? 'no_answer' : 'passed' },
        events: index < erring ? [{ name: 'server_error', kind }] : [],
      },
    ],
  }));
  const trials = [...promoted].map((letter) => ({ name: 'Refund', regression: true, ...outcomeOf(letter) }));
  return runFile(night, [...tests, ...trials], { ci: { branch: 'main', commit: `c${night}` } });
}

export const agentRuns = (nights, from = 0) =>
  Object.assign({}, ...nights.map((each, index) => agentRun(from + index, each)));
