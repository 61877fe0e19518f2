import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CORPUS, describeShared } from '../support/files.js';
import { readFiles, readPath } from '../support/read.js';
import { describeCorpus, promptfooOutput as output, promptfooRow as row } from './support/agents.js';

const testsOf = (...rows) => readFiles({ 'out.json': output(rows) }).runs[0].tests;
const testOf = (fields) => testsOf(row(fields))[0];
const lines = (...rows) => rows.map((one) => `${JSON.stringify(one)}\n`).join('');
const result = (type, pass, rest) => ({
  pass,
  score: Number(pass),
  reason: `${type} says`,
  assertion: { type },
  ...rest,
});

describeCorpus('promptfoo');

describeShared('promptfoo totals', () => {
  const sum = (name, field) =>
    readPath(join(CORPUS, 'promptfoo', name))
      .runs[0].tests.flatMap((test) => test.usage ?? [])
      .reduce((total, usage) => total + (usage[field] ?? 0), 0);

  it("adds up to the file's own figures, with the graders' tokens once", () => {
    expect(sum('current-two-providers.json', 'inputTokens')).toBe(130 + 364);
    expect(sum('current-two-providers.json', 'outputTokens')).toBe(96 + 24);
    expect(sum('v3-2024-cached.json', 'costUsd')).toBe(0);
  });
});

describe('promptfoo rows', () => {
  it.each([
    [{ failureReason: 1, error: 'no match' }, 'failed'],
    [{ failureReason: 2, error: 'timeout', gradingResult: {} }, 'errored'],
    [{ error: 'timeout' }, 'errored'],
    [{ error: 'the assertion threw', gradingResult: { pass: false } }, 'failed'],
    [{}, 'failed'],
  ])('tells a failure from an error: %j', (fields, outcome) => {
    expect(testOf({ success: false, ...fields }).outcome).toBe(outcome);
  });

  it('gives an error no score, and a failure the type of its assertion', () => {
    expect(testOf({ success: false, failureReason: 2, score: 0 }).scores).toBeUndefined();
    const gradingResult = { componentResults: [result('latency', true), result('equals', false)] };
    expect(testOf({ success: false, score: 0.5, namedScores: { tone: 0 }, gradingResult })).toMatchObject({
      reason: 'equals',
      scores: [
        { name: 'score', value: 0.5 },
        { name: 'tone', value: 0 },
      ],
    });
  });

  it('counts the children of a set once, and a failure under a threshold as informational', () => {
    const children = [result('contains', true), result('regex', false)];
    const set = { pass: true, score: 0.5, componentResults: children };
    const { checks } = testOf({
      gradingResult: { componentResults: [set, ...children, result('contains', true)] },
    });
    expect(checks.map(({ type, outcome, priority }) => [type, outcome, priority])).toEqual([
      ['contains', 'passed', undefined],
      ['regex', 'failed', 'informational'],
      ['contains', 'passed', undefined],
    ]);
  });

  it("counts a grader's tokens once, under its own model", () => {
    const tokensUsed = { prompt: 100, completion: 7 };
    const rubric = result('llm-rubric', true, {
      tokensUsed,
      assertion: { type: 'llm-rubric', provider: 'acme:judge' },
    });
    const fields = {
      tokenUsage: { assertions: tokensUsed },
      gradingResult: { tokensUsed, componentResults: [rubric] },
    };
    expect(testOf(fields).usage).toEqual([
      { provider: 'openai', model: 'small', inputTokens: 10, outputTokens: 2, costUsd: 0.002 },
      { provider: 'acme', model: 'judge', inputTokens: 100, outputTokens: 7 },
    ]);
  });

  it('spends nothing on a cached response, and leaves an unknown price open', () => {
    const cached = testOf({ response: { cached: true, tokenUsage: { cached: 12, total: 12 } } });
    expect(cached.usage).toMatchObject([{ inputTokens: 0, outputTokens: 0, costUsd: 0 }]);
    expect(testOf({ cost: 0 }).usage[0].costUsd).toBeUndefined();
  });

  it.each([
    [[{ type: 'function', function: { name: 'find', arguments: '{"q":"hidden words"}' } }]],
    [{ content: '', tool_calls: [{ function: { name: 'find', arguments: '{"q":"hidden words"}' } }] }],
    [[{ functionCall: { name: 'find', args: { q: 'hidden words' } } }]],
    ['Let me look.\n\n{"type":"tool_use","name":"find","input":{"q":"hidden words"}}'],
  ])('finds a tool call and keeps its arguments out (%#)', (given) => {
    const test = testOf({ response: { output: given }, success: false, error: 'Did not want hidden words' });
    expect(test.actions[0].toolCalls).toEqual([{ name: 'find' }]);
    expect(JSON.stringify(test)).not.toContain('hidden words');
  });

  it('keeps prompts, variables, output and keys out of names and messages', () => {
    const long = 'a very long document. '.repeat(400);
    const failing = row({
      success: false,
      testCase: { vars: { text: 'good morning', long, user: { pin: 48213 } } },
      prompt: { raw: '[{"role":"system","content":"Never name the vault"}]' },
      error: `bonjour is not good morning; pin 48213; key plain words; Never name the vault; ${long}`,
    });
    const config = { providers: [{ config: { apiKey: 'plain words' } }] };
    const text = JSON.stringify(readFiles({ 'out.json': output([failing], { config }) }));
    expect(text).not.toMatch(/bonjour|good morning|48213|plain words|vault|long document/);
  });

  it('keeps a variable that is an ordinary word, unless it is named like a secret', () => {
    const testCase = { description: 'offers a refund', vars: { topic: 'refund', password: 'tulip' } };
    const error = 'Expected output to contain "refund". It names no refund, only tulip.';
    expect(testOf({ success: false, testCase, error })).toMatchObject({
      name: 'offers a refund [openai:chat:small]',
      explanation: error.replace('tulip', '[redacted]'),
    });
  });

  it('follows a test by description, prompt and provider, and counts each repeat', () => {
    const first = testsOf(
      row(),
      row({ id: 'row-2', testIdx: 1 }),
      row({ id: 'row-3', provider: { id: 'acme:big', label: 'big' } }),
    );
    expect(first.map(({ id }) => id === first[0].id)).toEqual([true, false, true]);
    expect(new Set(first.map(({ key }) => key)).size).toBe(3);
    expect(first.map(({ name }) => name)).toEqual([
      'greeting [openai:chat:small]',
      'greeting [big]',
      'greeting [openai:chat:small, #2]',
    ]);
    const later = testOf({ id: 'row-9', testIdx: 7, vars: { text: 'other' } });
    expect([later.id === first[0].id, later.key === first[0].key]).toEqual([true, false]);
  });

  it('keeps apart test cases that only share a description', () => {
    const rows = ['a', 'a', 'b', 'b'].map((text, testIdx) =>
      row({ id: `r${testIdx}`, testIdx, testCase: { description: 'greeting', vars: { text } } }),
    );
    const ids = testsOf(...rows).map(({ id }) => id);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 2]);
  });

  it('lays concurrent rows out within the run, as an estimate', () => {
    const rows = Array.from({ length: 10 }, (_, testIdx) => row({ id: `r${testIdx}`, testIdx }));
    const [run] = readFiles({ 'out.json': output(rows) }).runs;
    expect(run.tests.map((test) => test.startTime - run.startTime)).toEqual([
      0, 0, 0, 0, 100, 100, 100, 100, 150, 150,
    ]);
    expect(run.tests.every((test) => test.timeEstimated)).toBe(true);
  });
});

describe('promptfoo files', () => {
  const rows = [row({ id: 'row-2', testIdx: 1 }), row()];
  const keysOf = ({ key, tests }) => [key, ...tests.map((test) => test.key)];

  it('gives JSON and JSON Lines of one evaluation the same keys', () => {
    const { runs } = readFiles({ 'a.jsonl': lines(...rows), 'b.json': output(rows) });
    expect(runs.map((run) => run.completion)).toEqual(['complete', 'unknown']);
    expect(keysOf(runs[1])).toEqual(keysOf(runs[0]));
  });

  it('passes over rows without ids that the JSON beside them has', () => {
    const bare = rows.map(({ id, ...rest }) => rest);
    expect(readFiles({ 'a.jsonl': lines(...bare), 'a.json': output(rows) }).runs).toHaveLength(1);
    expect(readFiles({ 'a.jsonl': lines(...bare) }).runs[0].tests).toHaveLength(2);
  });

  it('reads a single line, and the whole lines of a cut file', () => {
    const [whole] = readFiles({ 'a.jsonl': lines(row()) }).runs;
    const { runs, problems } = readFiles({ 'a.jsonl': lines(row(), rows[0]).slice(0, -30) });
    expect(keysOf(runs[0])).toEqual(keysOf(whole));
    expect(problems).toMatchObject([{ reason: 'truncated', message: expect.stringContaining('line 2') }]);
  });

  it.each([
    ['a list', JSON.stringify(rows), 0],
    ['CR line ends', lines(...rows).replaceAll('\n', '\r'), 0],
    ['a stray first line', `# results\n${lines(...rows)}`, 1],
  ])('reads rows with %s', (_, content, problemCount) => {
    const { runs, problems } = readFiles({ 'a.jsonl': content });
    expect([runs[0].tests.length, problems.length]).toEqual([2, problemCount]);
  });

  it('keeps the neighbours of a bad row, and does not call the run passed', () => {
    const { runs, problems } = readFiles({ 'a.json': output([row(), 7]) });
    expect(runs).toMatchObject([{ outcome: 'incomplete', tests: [{ outcome: 'passed' }] }]);
    expect(problems).toMatchObject([{ reason: 'invalid', message: expect.stringContaining('row 2') }]);
  });

  it.each([
    ['current', output(rows)],
    ['old', { version: 1, results: [{ prompt: { raw: 'x'.repeat(200) } }] }],
  ])('names the cause of a cut %s file', (_, document) => {
    expect(readFiles({ 'a.json': JSON.stringify(document).slice(0, 90) }).problems).toMatchObject([
      { reason: 'truncated' },
    ]);
  });

  it('is silent on other files', () => {
    const files = {
      'a.json': { results: [{ success: true }] },
      'b.jsonl': '{"success":true}\n{"succ',
      'c.json': '{"version":2,"results":[{"a',
    };
    expect(readFiles(files)).toEqual({ runs: [], problems: [] });
  });
});
