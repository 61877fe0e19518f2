import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { readTestrunDocument } from '../../src/formats/testrun/index.js';
import { testrunJsonSchema } from '../../src/formats/testrun/json-schema.js';
import { runSchema } from '../../src/model/index.js';
import { PROJECT } from '../support/files.js';
import { readFiles, readPath } from '../support/read.js';
import { inspectLog, inspectSample, promptfooOutput, promptfooRow } from './support/agents.js';

const ORIGIN = { path: '/results/a.json', directory: '/results', mtimeMs: 1 };
const EXAMPLES = ['browser-agent', 'benchmark', 'conversation'].map((name) =>
  join(PROJECT, 'examples', name),
);
const passed = { name: 'Checkout', outcome: 'passed' };
const read = (fields, origin) =>
  readTestrunDocument({ testrun: 1, tests: [passed], ...fields }, { ...ORIGIN, ...origin });
const testOf = (fields) => read({ tests: [{ ...passed, ...fields }] }).runs[0].tests[0];

describe('a testrun document', () => {
  it('needs only a name and an outcome, and passes over nulls and unknown fields', () => {
    const { runs, problems } = readFiles({
      any: { testrun: 1, later: 1, tests: [{ ...passed, reason: null, later: 1 }] },
    });
    expect(problems).toEqual([]);
    expect(runs).toMatchObject([
      { format: 'testrun', completion: 'complete', tests: [{ ...passed, flaky: false }] },
    ]);
  });

  it('keys by its own ids and times, and by the file only where it has neither', () => {
    const keyOf = (fields, mtimeMs) => read(fields, { mtimeMs }).runs[0].tests[0].key;
    const timed = { tests: [{ ...passed, startTime: '2026-11-02T02:00:00Z' }] };
    expect([{ id: 'a' }, timed, {}].map((fields) => keyOf(fields, 1) === keyOf(fields, 2))).toEqual([
      true,
      true,
      false,
    ]);
    expect(keyOf({ id: 'a' })).not.toBe(keyOf({ id: 'b' }));
    expect(keyOf({ id: 'a', startTime: '2026-11-02T02:00:00Z' })).not.toBe(
      keyOf({ id: 'a', startTime: '2026-11-03T02:00:00Z' }),
    );
  });

  it('takes tests of one name for trials, and tells apart configurations and unnamed shards', () => {
    const { tests } = read({ tests: [passed, { ...passed, trial: 2 }, { ...passed, configuration: 'fast' }] })
      .runs[0];
    expect(new Set(tests.map(({ key }) => key)).size).toBe(3);
    expect(tests.map(({ id }) => id === tests[0].id)).toEqual([true, true, false]);
    expect(tests[1]).toMatchObject({ trial: 2, attributes: { 'testrun.test.trial': 2 } });
    const shards = ['a', 'b'].map((name) => read({ runId: '7', tests: [{ ...passed, name }] }).runs[0].key);
    expect(shards[0]).not.toBe(shards[1]);
  });

  it('declares groups, resolves artifacts and sums the usage of actions', () => {
    const call = { name: 'small', type: 'model_call', usage: { inputTokens: 3 } };
    const steps = [{ name: 'Ask', actions: [call, call], artifacts: [{ kind: 'log', path: 'logs/1.txt' }] }];
    const [run] = read({ tests: [{ ...passed, group: 'Cart', steps }] }).runs;
    expect(run.groups).toMatchObject([{ name: 'Cart' }]);
    expect(run.tests[0].steps[0].artifacts).toEqual([{ kind: 'log', path: '/results/logs/1.txt' }]);
    expect(run.tests[0].usage).toEqual([{ model: 'small', inputTokens: 6 }]);
    expect(testOf({ steps, usage: [{ inputTokens: 9 }] }).usage).toEqual([{ inputTokens: 9 }]);
  });

  it('reads the model written as JSON back unchanged, whichever format it came from', () => {
    const others = readFiles({
      'a.json': inspectLog([inspectSample()]),
      'b.json': promptfooOutput([promptfooRow()]),
    });
    const runs = [...EXAMPLES.flatMap((folder) => readPath(folder).runs), ...others.runs];
    const written = runs.map((run) => ({
      ...z.encode(runSchema, run),
      suite: 'shop',
      labels: {},
      traceId: 'f',
    }));
    const document = JSON.parse(JSON.stringify({ testrun: 1, runs: written, problems: [] }));
    expect(readTestrunDocument(document, ORIGIN, { withNotes: true })).toEqual({ runs, problems: [] });
  });

  it('is read from each example on its page without a problem or a note', () => {
    const page = readFileSync(join(PROJECT, 'docs', 'formats', 'testrun.md'), 'utf8');
    const examples = [...page.matchAll(/```json\n([^`]+)```/g)].map(([, text]) => JSON.parse(text));
    expect(examples.length).toBeGreaterThan(4);
    for (const example of examples) {
      const document = example.testrun ? example : { testrun: 1, tests: [{ ...passed, steps: [example] }] };
      expect(readTestrunDocument(document, ORIGIN, { withNotes: true }).problems).toEqual([]);
    }
  });

  it('names each unknown field once, with the nearest known one, where notes are asked for', () => {
    const test = { ...passed, duration: 5, zzz: 1, 'hunter2 !': 1, usage: [{ input_tokens: 1, cost: 1 }] };
    const { problems } = readTestrunDocument({ testrun: 1, branch: 'a', tests: [test, test] }, ORIGIN, {
      withNotes: true,
    });
    expect(problems.every(({ isNote }) => isNote)).toBe(true);
    expect(
      problems.map(({ message }) => message.replace(' is not a known field, and was passed over.', '')),
    ).toEqual([
      'branch Did you mean "ci.branch"?',
      'tests[0].duration Did you mean "durationMs"?',
      'tests[0].zzz',
      'tests[0].(a field)',
      'tests[0].usage[0].input_tokens Did you mean "inputTokens"?',
      'tests[0].usage[0].cost Did you mean "costUsd"?',
    ]);
  });

  it('has a JSON Schema that takes the examples and refuses a test without an outcome', () => {
    const validate = new Ajv({ allowUnionTypes: true }).compile(testrunJsonSchema());
    const examples = EXAMPLES.flatMap((folder) =>
      readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8'))),
    );
    expect(
      [...examples, { testrun: 1, runs: [{ tests: [passed] }] }].filter((one) => !validate(one)),
    ).toEqual([]);
    expect(
      [{ tests: [passed] }, { testrun: 1, tests: [{ name: 'a' }] }].filter((one) => validate(one)),
    ).toEqual([]);
  });
});

describe('how a result is decided', () => {
  const scores = [{ name: 'tone', value: 1 }];

  it.each([
    ['critical', 'failed', undefined],
    ['normal', 'failed', scores],
    [undefined, 'failed', scores],
    ['informational', 'passed', scores],
  ])('after a failed %s check', (priority, outcome, kept) => {
    const test = testOf({
      scores,
      steps: [{ name: 'Turn', scores, checks: [{ type: 'tool_called', priority, outcome: 'failed' }] }],
    });
    expect([test.outcome, test.steps[0].outcome, test.scores, test.steps[0].scores]).toEqual([
      outcome,
      outcome,
      kept,
      kept,
    ]);
  });

  it('fails an unplaced check, but not a test that was never judged', () => {
    const checks = [{ type: 'memory_set', unplaced: true, outcome: 'passed' }];
    expect(testOf({ checks })).toMatchObject({
      outcome: 'failed',
      reason: 'unplaced_check',
      checks: [{ outcome: 'failed' }],
    });
    expect(testOf({ checks, outcome: 'blocked' }).outcome).toBe('blocked');
    expect(testOf({ checks, outcome: 'skipped', scores })).toMatchObject({
      scores: undefined,
      checks: [{ outcome: 'skipped' }],
    });
  });

  it.each([
    ['passed', 'failed', 'failed'],
    ['failed', 'passed', 'passed'],
    ['passed', 'no_answer', 'passed'],
    ['failed', 'no_answer', 'failed'],
  ])('with the claim %s and the verdict %s', (outcome, verdict, expected) => {
    expect(
      testOf({ steps: [{ name: 'Pay', claim: { outcome }, judge: { verdict } }] }).steps[0].outcome,
    ).toBe(expected);
  });

  it('lets the judge fail a step and a test that say they passed', () => {
    const step = {
      ...passed,
      claim: { outcome: 'passed' },
      judge: { verdict: 'failed', explanation: 'No receipt' },
    };
    const failure = { outcome: 'failed', reason: 'claim_overruled', explanation: 'No receipt' };
    expect(testOf({ attempts: 2, steps: [step] })).toMatchObject({
      ...failure,
      flaky: false,
      steps: [failure],
    });
  });

  const captcha = { name: 'Sign in', outcome: 'blocked', reason: 'captcha', explanation: 'A puzzle' };

  it.each([
    ['passed', [captcha], { outcome: 'blocked', reason: 'captcha', explanation: 'A puzzle' }],
    ['blocked', [{ name: 'Start', steps: [captcha] }], { outcome: 'blocked', reason: 'captcha' }],
    ['passed', [passed, { name: 'Save', claim: { outcome: 'failed' } }], { outcome: 'failed' }],
    [
      'passed',
      [{ name: 'Go', events: [{ name: 'loop_stop' }] }],
      { outcome: 'blocked', reason: 'loop_stop' },
    ],
    ['passed', [captcha, { ...captcha, outcome: 'passed' }], { outcome: 'passed' }],
    ['passed', [{ name: 'Tip', outcome: 'skipped' }], { outcome: 'passed' }],
    ['failed', [passed], { outcome: 'failed' }],
    ['skipped', [captcha], { outcome: 'skipped' }],
  ])('by the steps of a test that says %s (%#)', (outcome, steps, expected) => {
    expect(testOf({ outcome, steps })).toMatchObject(expected);
  });

  it('blocks a step that went in circles, and marks a run that stopped early', () => {
    expect(testOf({ steps: [{ name: 'Go', events: [{ name: 'loop_stop' }] }] }).steps[0].outcome).toBe(
      'blocked',
    );
    expect(read({ stoppedEarly: 'unreachable' }).runs[0].outcome).toBe('incomplete');
  });
});

describe('a bad testrun document', () => {
  it('loses only its bad tests, and names their paths without their values', () => {
    let deep = { name: 'step' };
    for (let level = 0; level < 20_000; level++) deep = { name: 'step', steps: [deep] };
    const bad = [
      { outcome: 'hunter2' },
      { name: undefined },
      { secrets: { a: 'hunter2' } },
      { steps: [deep] },
    ];
    const { runs, problems } = read({ tests: [passed, ...bad.map((fields) => ({ ...passed, ...fields }))] });
    expect(runs).toMatchObject([{ outcome: 'incomplete', tests: [passed] }]);
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^tests\[1\] was left out: outcome: expected one of/),
      expect.stringMatching(/^tests\[2\] was left out: name: /),
      expect.stringMatching(/^tests\[3\] was left out: secrets\[0\]: /),
      expect.stringContaining('nests deeper'),
    ]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  it.each([
    [{ durationMs: '1500' }, { durationMs: 1500 }, 'durationMs'],
    [{ id: 7 }, { id: '7' }, 'id'],
    [{ outcome: 'FAILED' }, { outcome: 'failed' }, 'outcome'],
    [{ usage: { inputTokens: 3 } }, { usage: [{ inputTokens: 3 }] }, 'usage'],
    [
      { usage: [{ inputTokens: -1, outputTokens: 2 }] },
      { usage: [{ outputTokens: 2 }] },
      'usage[0].inputTokens',
    ],
    [{ scores: [{ value: 1 }, { name: 'tone' }] }, { scores: [{ name: 'tone' }] }, 'scores[0].name'],
    [{ agent: 'hunter2' }, { agent: undefined }, 'agent'],
    [{ startTime: 'hunter2' }, { startTime: undefined }, 'startTime'],
    [{ attributes: { hunter2: {}, a: 1 } }, { attributes: { a: 1 } }, 'attributes'],
    [{ secrets: 'hunter2' }, { secrets: ['hunter2'] }, 'secrets'],
    [{ steps: [{ name: 'a', outcome: 'hunter2' }] }, { outcome: 'incomplete' }, 'steps[0].outcome'],
    [{ checks: [{ type: 'a' }] }, { outcome: 'incomplete' }, 'checks[0].outcome'],
  ])('keeps a test with %j, and reports the field', (fields, expected, path) => {
    const { runs, problems } = read({ tests: [{ ...passed, ...fields }] });
    expect(runs).toMatchObject([{ tests: [{ ...passed, ...expected }] }]);
    expect(runs[0].outcome).toBeUndefined();
    expect(problems.map(({ message }) => message.split(':')[0])).toEqual([`tests[0].${path}`]);
    expect(problems[0].message).not.toContain('hunter2');
  });

  it('keeps a run with a bad field of its own', () => {
    expect(read({ startTime: 'noon', ci: { pipelineId: 7 } })).toMatchObject({
      runs: [{ ci: { pipelineId: '7' }, tests: [passed] }],
      problems: { length: 2 },
    });
  });

  it('keeps the other runs of a list', () => {
    const { runs, problems } = read({
      tests: undefined,
      runs: [{ tests: 'none' }, { tests: [passed] }],
    });
    expect([runs.length, problems[0].message]).toEqual([
      1,
      expect.stringMatching(/^runs\[0\] was left out: tests/),
    ]);
  });

  it.each([
    [{ testrun: 2, tests: [] }, 'unsupported'],
    [{ testrun: 1 }, 'invalid'],
    [{ testrun: null, tests: [passed] }, 'invalid'],
    ['// nightly\n{"testrun": 1, "tests": []}', 'malformed'],
    ['{"testrun": 1, "tests": [{"na', 'truncated'],
  ])('names the cause for %j', (content, reason) => {
    expect(readFiles({ 'a.json': content }).problems).toMatchObject([{ reason }]);
  });

  it("is silent on another tool's field of the same name", () => {
    const files = {
      'a.json': { testrun: 'jest' },
      'b.json': { testrun: 4711, tests: [] },
      'c.json': '{"testrun": "je',
    };
    expect(readFiles(files)).toEqual({ runs: [], problems: [] });
  });
});

it('keeps the keys of untimed results when a test that began earlier finishes later', () => {
  const skipped = { name: 'a', group: 'g', outcome: 'skipped' };
  const timed = (name, minute) => ({ name, outcome: 'passed', startTime: `2026-11-02T02:0${minute}:00Z` });
  const [early, late] = [[timed('b', 5)], [timed('b', 5), timed('c', 1)]].map(
    (tests) => readFiles({ 'run.json': { testrun: 1, id: 'r', tests: [skipped, ...tests] } }).runs[0],
  );
  expect([late.tests[0].key, late.groups[0].key]).toEqual([early.tests[0].key, early.groups[0].key]);
});
