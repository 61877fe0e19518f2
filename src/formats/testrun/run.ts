import {
  type Action,
  allSteps,
  type Group,
  idOf,
  isFailure,
  keyOf,
  nodesOf,
  type Run,
  type Test,
} from '../../model/index.js';
import { idOfTitles } from '../support/names.js';
import { attemptsOf } from '../support/outline.js';
import { sumUsage } from '../support/usage.js';
import { artifactOf, occurrenceCounter, someOf } from '../support/values.js';
import type { Parsed } from './parse.js';
import type { HeaderInput, TestInput } from './schema.js';
import { decideChecks, decideSteps, decideTest } from './verdicts.js';

export interface Origin {
  path: string;
  /** What the paths of artifacts are relative to. */
  directory: string;
  mtimeMs: number;
}

export interface RunInput {
  header: HeaderInput;
  tests: Parsed<TestInput>[];
  pendingTests: Parsed<TestInput>[];
  /** Its place in the document. */
  index: number;
}

/** A test with a fault moves no other key: state from before such tests were kept must still match. */
function intactOf(tests: Parsed<TestInput>[]): Parsed<TestInput>[] {
  return tests.filter(({ isIntact }) => isIntact);
}

function runKeyOf({ header, index }: RunInput, all: Parsed<TestInput>[], origin: Origin): string {
  const tests = (someOf(intactOf(all)) ?? all).map(({ value }) => value);
  const { id, runId, shard, name, model, configuration } = header;
  const starts = tests.flatMap((test) => test.startTime ?? []);
  const time = header.startTime ?? starts.sort((a, b) => a - b)[0];
  const isAnonymous = (id ?? runId ?? time) === undefined;
  const place = isAnonymous ? [origin.path, origin.mtimeMs, index] : [];
  // Shards that say nothing else of themselves differ only in their tests.
  const isBareShard = runId !== undefined && (id ?? shard?.name) === undefined;
  const firstTest = isBareShard ? tests[0]?.name : undefined;
  return keyOf('testrun', id, runId, shard?.name, name, model, configuration, time, firstTest, ...place);
}

function actionsOf(test: Test): Action[] {
  return attemptsOf(test)
    .flatMap((attempt) => [attempt, ...allSteps(attempt.steps)])
    .flatMap((node) => node.actions ?? []);
}

function resolveArtifacts(run: Run, directory: string): void {
  for (const node of nodesOf(run)) {
    node.artifacts &&= node.artifacts.map(({ path, ...artifact }) => ({
      ...artifactOf(artifact.kind, path, directory),
      ...artifact,
    }));
  }
}

function testMaker(
  header: HeaderInput,
  runKey: string,
  all: Parsed<TestInput>[],
): (parsed: Parsed<TestInput>) => Test {
  const identityOf = ({ id, group, name, model, configuration, platform, viewport }: TestInput): string =>
    idOf(id, group, name, model ?? header.model, configuration ?? header.configuration, platform, viewport);
  const occurrenceOf = occurrenceCounter();
  const numbered = new Map(
    [...intactOf(all), ...all.filter(({ isIntact }) => !isIntact)].map(({ value }) => {
      const identity = identityOf(value);
      return [value, [identity, occurrenceOf(identity)]];
    }),
  );
  return ({ value: input, isInDoubt }) => {
    const { group, name, trial } = input;
    const [model, configuration] = [input.model ?? header.model, input.configuration ?? header.configuration];
    const wasRetried =
      (input.attempts ?? 1) > 1 || input.otherAttempts?.some((other) => isFailure(other.outcome));
    return {
      ...input,
      key:
        input.key ??
        keyOf('testrun', header.id, header.runId, ...(numbered.get(input) ?? []), input.startTime ?? runKey),
      // Repeats are trials, and have the id of the first.
      id: input.id ?? idOf(idOfTitles(group, name, model, configuration), 0),
      ...(isInDoubt && input.outcome === 'passed' && { outcome: 'incomplete', reason: 'invalid_result' }),
      ...(trial !== undefined &&
        (header.format ?? 'testrun') === 'testrun' && {
          attributes: { 'testrun.test.trial': trial, ...input.attributes },
        }),
      flaky: input.flaky ?? (input.outcome === 'passed' && wasRetried === true),
      model,
      configuration,
      steps: decideSteps(input.steps),
      checks: decideChecks(input.checks),
      otherAttempts: input.otherAttempts?.map((other) => ({ ...other, steps: decideSteps(other.steps) })),
    };
  };
}

function completeTest(test: Test): void {
  decideTest(test);
  test.turns ??= test.steps?.filter(({ type }) => type === 'turn').length || undefined;
  test.usage ??= sumUsage(
    actionsOf(test).map(({ usage, type, name }) => {
      return usage && { ...usage, model: usage.model ?? (type === 'model_call' ? name : test.model) };
    }),
  );
}

function groupsOf(header: HeaderInput, tests: Test[], runKey: string): Group[] | undefined {
  const groups = [...(header.groups ?? [])];
  const declared = new Set(groups.map(({ name }) => name));
  for (const name of new Set(tests.map((test) => test.group))) {
    if (name !== undefined && !declared.has(name)) groups.push({ name });
  }
  return someOf(groups.map((group) => ({ ...group, key: group.key ?? keyOf(runKey, group.name) })));
}

/** Fills in what the document left out. */
export function completeRun(input: RunInput, origin: Origin): Run {
  const { model, configuration, format = 'testrun', completion = 'complete', ...header } = input.header;
  const all = [...input.tests, ...input.pendingTests];
  const key = header.key ?? runKeyOf(input, all, origin);
  // A run's first test start can change as tests finish, and must not take its untimed results' keys with it.
  const stableKey = header.key ?? (header.id === undefined ? key : runKeyOf(input, [], origin));
  const makeTest = testMaker(input.header, stableKey, all);
  const [tests, pendingTests] = [input.tests.map(makeTest), input.pendingTests.map(makeTest)];
  const run: Run = {
    ...header,
    format,
    key,
    completion,
    groups: groupsOf(input.header, [...tests, ...pendingTests], stableKey),
    tests,
    pendingTests: someOf(pendingTests),
  };
  // A run that another format read has been decided by that format's rules.
  if (format === 'testrun') {
    for (const test of [...tests, ...pendingTests]) completeTest(test);
    if (run.stoppedEarly !== undefined) run.outcome ??= 'incomplete';
  }
  resolveArtifacts(run, origin.directory);
  return run;
}
