import { allSteps, type Attempt, endOf, type Step, type Test } from '../../model/index.js';
import { someOf } from '../support/values.js';
import { RETRY_ATTRIBUTE } from './tests.js';

/** Playwright's fixture wraps each call in a step of this name, which never fails and may quote what was typed. */
const WRAPPER = /^ai-\w+ - /;

/** An attempt of an agent, with the test that holds it. */
export interface Work {
  test: Test;
  attempt: Attempt;
}

type Holder = Pick<Step, 'steps'>;

export function usesMidscene({ steps, stdout }: Test): boolean {
  return (
    (stdout?.includes('Midscene - report') ?? false) || allSteps(steps).some(({ name }) => WRAPPER.test(name))
  );
}

function dropWrappers(holder: Holder): void {
  holder.steps = someOf(holder.steps?.filter(({ name }) => !WRAPPER.test(name)) ?? []);
  for (const step of holder.steps ?? []) dropWrappers(step);
}

/** Into the innermost step that was running, where a trace tells. */
function insert(call: Step, holder: Holder): void {
  const start = call.startTime ?? NaN;
  const steps = (holder.steps ??= []);
  const around = steps.find(
    (step) => step.type !== 'call' && (step.startTime ?? NaN) <= start && start < endOf(step),
  );
  const next = steps.findIndex((step) => (step.startTime ?? NaN) > start);
  if (around) insert(call, around);
  else steps.splice(next < 0 ? steps.length : next, 0, call);
}

function addCalls(calls: Step[], attempt: Attempt): void {
  const wrappers = allSteps(attempt.steps).filter(({ name }) => WRAPPER.test(name));
  if (wrappers.length === calls.length) {
    for (const [index, wrapper] of wrappers.entries())
      Object.assign(wrapper, { actions: undefined }, calls[index]);
  } else {
    dropWrappers(attempt);
    for (const call of calls) insert(call, attempt);
  }
  const [first] = calls;
  if (first?.startTime !== undefined && (attempt.startTime === undefined || attempt.timeEstimated))
    Object.assign(attempt, { startTime: first.startTime, timeEstimated: true });
}

/** Gives an attempt of a runner's test the calls that agents made in it. The verdict stays the runner's. */
export function adopt(works: Work[], attempt: Attempt, test: Test): void {
  const retryOf = (work: Work): number => Number(work.attempt.attributes?.[RETRY_ATTRIBUTE] ?? 0);
  // JUnit shows all the tries of a test as one, with the outcome of the last.
  const newest = Math.max(...works.map(retryOf));
  const calls = works.filter((work) => retryOf(work) === newest).flatMap((work) => work.attempt.steps ?? []);
  addCalls(
    calls.sort((a, b) => (a.startTime ?? 0) - (b.startTime ?? 0)),
    attempt,
  );
  const sources = [...new Set(works.map((work) => work.test))];
  const typed = works
    .filter((work) => retryOf(work) !== newest)
    .flatMap((work) =>
      allSteps(work.attempt.steps).flatMap(({ actions = [] }) => actions.map((each) => each.typedText)),
    );
  test.secrets = someOf([...typed, ...[test, ...sources].flatMap(({ secrets = [] }) => secrets)]);
  test.privateText = someOf([test, ...sources].flatMap(({ privateText = [] }) => privateText));
  const reports = new Map(
    sources.flatMap(({ artifacts = [] }) => artifacts.map((each) => [each.path, { ...each }])),
  );
  attempt.artifacts = someOf([...(attempt.artifacts ?? []), ...reports.values()]);
}
