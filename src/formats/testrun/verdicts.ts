// How the agent testers decide a result. A stated outcome can only get worse here, and applying the
// rules to their own result changes nothing.
import {
  allSteps,
  type Check,
  failsTest,
  isOverruled,
  type Outcome,
  type Step,
  type Test,
  worstOutcome,
} from '../../model/index.js';
import type { CheckInput, StepInput } from './schema.js';

type Finding = Pick<Step, 'reason' | 'explanation'>;

/** An unplaced check fails every time that it runs. */
export function decideChecks(checks: CheckInput[] | undefined): Check[] | undefined {
  return checks?.map((check) => ({
    ...check,
    outcome: check.unplaced && check.outcome !== 'skipped' ? 'failed' : (check.outcome ?? 'failed'),
  }));
}

function checkFinding(checks: Check[] | undefined): Finding | undefined {
  const failed = checks?.filter(failsTest) ?? [];
  const check = failed.find(({ priority }) => priority === 'critical') ?? failed[0];
  return (
    check && { reason: check.unplaced ? 'unplaced_check' : 'check_failed', explanation: check.explanation }
  );
}

/** What fails a step and its test, whatever they say of themselves. */
function findingOf(step: Step): Finding | undefined {
  if (step.judge?.verdict !== 'failed') return checkFinding(step.checks);
  return {
    reason: isOverruled(step) ? 'claim_overruled' : 'judge_failed',
    explanation: step.judge.explanation,
  };
}

function firstFinding(steps: Step[]): Finding | undefined {
  return allSteps(steps).map(findingOf).find(Boolean);
}

function fail(node: Step | Test, finding: Finding | undefined): void {
  if (!finding || (node.outcome !== 'passed' && node.outcome !== 'failed')) return;
  node.outcome = 'failed';
  node.reason ??= finding.reason;
  node.explanation ??= finding.explanation;
}

function impliedOutcome(step: StepInput, children: Step[] | undefined): Outcome {
  if (step.ran === false) return 'skipped';
  if (step.judge && step.judge.verdict !== 'no_answer') return step.judge.verdict;
  if (step.events?.some(({ name }) => name === 'loop_stop')) return 'blocked';
  return step.claim?.outcome ?? worstOutcome(children?.map(({ outcome }) => outcome) ?? []) ?? 'passed';
}

export function decideSteps(inputs: StepInput[] | undefined): Step[] | undefined {
  return inputs?.map((input) => {
    const steps = decideSteps(input.steps);
    const outcome = input.outcome ?? impliedOutcome(input, steps);
    const step = { ...input, outcome, steps, checks: decideChecks(input.checks) };
    fail(step, firstFinding([step]));
    return step;
  });
}

/** The steps that went wrong, but for those that a later step of the same name put right. */
function setbacksIn(steps: readonly Step[] = []): Step[] {
  const lastPasses = new Map<string, number>();
  for (const [at, { name, outcome }] of steps.entries()) if (outcome === 'passed') lastPasses.set(name, at);
  return steps.filter(
    ({ name, outcome, ran }, at) =>
      ran !== false && outcome !== 'passed' && outcome !== 'skipped' && at > (lastPasses.get(name) ?? -1),
  );
}

/** What a step, or the one within it that has its outcome, gives as the cause. */
function causeOf(step: Step): Finding {
  const inner = setbacksIn(step.steps).find(({ outcome }) => outcome === step.outcome);
  const cause = inner && causeOf(inner);
  const loop = step.outcome === 'blocked' ? step.events?.find(({ name }) => name === 'loop_stop') : undefined;
  const claim = step.claim?.outcome === step.outcome ? step.claim : undefined;
  return {
    reason: step.reason ?? cause?.reason ?? loop?.name,
    explanation: step.explanation ?? cause?.explanation ?? claim?.explanation ?? loop?.message,
  };
}

/** A test did not pass where one of its steps did not. */
function followSteps(test: Test): void {
  const setbacks = setbacksIn(test.steps);
  if (test.outcome === 'passed')
    test.outcome = worstOutcome(setbacks.map(({ outcome }) => outcome)) ?? 'passed';
  const deciding = setbacks.find(({ outcome }) => outcome === test.outcome);
  if (!deciding) return;
  const { reason, explanation } = causeOf(deciding);
  test.reason ??= reason;
  test.explanation ??= explanation;
}

/** Takes a test whose steps and checks are decided. A blocked or skipped one stays so: it was not judged. */
export function decideTest(test: Test): void {
  fail(test, firstFinding(test.steps ?? []) ?? checkFinding(test.checks));
  followSteps(test);
  if (test.outcome !== 'passed') test.flaky = false;
  const nodes = [test, ...allSteps(test.steps)];
  const checks = nodes.flatMap((node) => node.checks ?? []);
  if (test.outcome === 'skipped') {
    for (const check of checks) if (check.unplaced) check.outcome = 'skipped';
  }
  if (
    test.outcome === 'skipped' ||
    checks.some((check) => check.priority === 'critical' && failsTest(check))
  ) {
    for (const node of nodes) node.scores = undefined;
  }
}
