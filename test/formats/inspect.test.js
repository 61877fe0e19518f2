import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { inspect } from '../../src/formats/inspect/index.js';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { CORPUS, describeShared, tempDir, writeTree } from '../support/files.js';
import { readFiles, readPath } from '../support/read.js';
import { describeCorpus, inspectLog as log, inspectSample as sample, second } from './support/agents.js';
import { archiveOf } from './support/archive.js';

const runOf = (document, options) => readFiles({ 'log.json': document }, options).runs[0];
const testOf = (fields, options) => runOf(log([sample(fields)]), options).tests[0];
const archive = (members) => archiveOf(Object.entries(members).map(([name, content]) => ({ name, content })));
const start = Date.parse(second(0));

describeCorpus('inspect');

describeShared('real Inspect logs', () => {
  const read = (name) => readPath(join(CORPUS, 'inspect', name)).runs[0];

  it('reads a converted log as the same executions', () => {
    const [whole, chunked] = ['epochs-deflate.eval', 'chunked-zstd.eval'].map(read);
    const sorted = ({ tests }) => tests.toSorted((a, b) => a.key.localeCompare(b.key));
    expect([chunked.key, sorted(chunked)]).toEqual([whole.key, sorted(whole)]);
  });

  it('keeps each model and tool call once, and does not add cached tokens twice', () => {
    const [test] = read('browser-agent-tools.json').tests;
    expect(test.usage).toMatchObject([{ inputTokens: 15235, cachedInputTokens: 9088, outputTokens: 281 }]);
    expect(test.steps.map(({ name }) => name)).toEqual(['use_tools', 'generate', 'includes']);
    expect([test.startTime, test.durationMs]).toEqual([test.steps[0].startTime, 18_517]);
    expect(test.attributes['testrun.inspect.setup_seconds']).toBeCloseTo(1.455);
    expect(test.steps[1].actions.map(({ type }) => type[0]).join('')).toBe('mtmtmtmtm');
  });
});

describe('Inspect samples', () => {
  it('gives the epochs of a sample one id, and a key each', () => {
    const [first, later] = runOf(log([sample(), sample({ epoch: 2 })])).tests;
    expect([first.id === later.id, first.key === later.key, later.trial]).toEqual([true, false, 2]);
  });

  it.each([
    ['C', 'passed', [1]],
    ['P', 'failed', [0.5]],
    ['N', 'failed', [0]],
    [true, 'passed', [1]],
    ['1.0', 'passed', [1]],
    [[1, 'I'], 'failed', [0.5]],
    [{ a: 1, b: 'C' }, 'passed', [1, 1]],
    [{ a: 1, b: 0 }, 'failed', [1, 0]],
    ['constructor', 'failed', [undefined]],
  ])('reads the score %j', (value, outcome, values) => {
    const test = testOf({ scores: { match: { value } } });
    expect([test.outcome, test.steps[1].outcome, test.scores.map((score) => score.value)]).toEqual([
      outcome,
      outcome,
      values,
    ]);
  });

  it('reads a bare NaN as no number', () => {
    const [test] = runOf(JSON.stringify(log([sample()])).replace('"C"', 'NaN')).tests;
    expect(test).toMatchObject({
      outcome: 'failed',
      reason: 'unscored',
      scores: [{ name: 'match', value: undefined }],
    });
  });

  it('tells errors, limits and unscored samples apart', () => {
    expect(testOf({ error: { message: 'Sandbox died' } })).toMatchObject({
      outcome: 'errored',
      explanation: 'Sandbox died',
    });
    expect(testOf({ limit: { type: 'token' }, scores: { match: { value: 'I' } } }).reason).toBe(
      'token_limit',
    );
    expect(testOf({ scores: undefined })).toMatchObject({ outcome: 'blocked', reason: 'unscored' });
  });

  it('makes retries attempts', () => {
    expect(testOf({ error_retries: [{ message: 'Overloaded' }] })).toMatchObject({
      flaky: true,
      attempts: 2,
      otherAttempts: [{ outcome: 'errored', explanation: 'Overloaded' }],
    });
  });

  it.each([
    ['outside', { input_tokens: 10, total_tokens: 22 }, 17, 5],
    ['inside', { input_tokens: 10, total_tokens: 15 }, 10, 5],
    ['outside, with no total', { input_tokens: 10 }, 17, 5],
    ['outside, like reasoning', { input_tokens: 10, reasoning_tokens: 20, total_tokens: 42 }, 17, 25],
  ])('counts cached tokens once where they are %s', (_, fields, inputTokens, outputTokens) => {
    const usage = {
      output_tokens: 5,
      input_tokens_cache_read: 4,
      input_tokens_cache_write: 3,
      total_cost: 0.5,
      ...fields,
    };
    expect(testOf({ model_usage: { 'acme/small': usage } }).usage).toMatchObject([
      { provider: 'acme', model: 'small', inputTokens, outputTokens, cachedInputTokens: 4, costUsd: 0.5 },
    ]);
  });

  it('builds steps and calls at their true times, with attachments resolved', () => {
    const test = testOf({}, { raw: true });
    expect(test).toMatchObject({
      name: 'capitals/0',
      startTime: start,
      durationMs: 5000,
      llmMs: 1000,
      toolMs: 2000,
    });
    expect(test.steps[0]).toMatchObject({
      name: 'react',
      type: 'solver',
      durationMs: 4000,
      steps: undefined,
    });
    expect(test.steps[0].actions).toMatchObject([
      { type: 'model_call', name: 'small', usage: { inputTokens: 10 } },
      { type: 'tool_call', name: 'lookup', startTime: start + 1000, input: '{"country":"Republic of Peru"}' },
    ]);
  });

  it('estimates the times of an older log from the events around a call', () => {
    const step = (action, at) => ({
      event: 'step',
      action,
      type: 'solver',
      name: 'generate',
      timestamp: second(at),
    });
    const events = [
      step('begin', 0),
      { event: 'model', model: 'acme/small', timestamp: second(2) },
      step('end', 2),
    ];
    expect(testOf({ events, total_time: undefined })).toMatchObject({
      durationMs: 2000,
      steps: [{ durationMs: 2000, actions: [{ startTime: start, durationMs: 2000, timeEstimated: true }] }],
    });
  });

  it('keeps a sample whose spans nest past the limit', () => {
    const events = Array.from({ length: 500 }, (_, id) => ({
      event: 'span_begin',
      id,
      parent_id: id - 1,
      name: 'agent',
    }));
    expect(testOf({ events }).steps).toMatchObject([{ outcome: 'incomplete' }]);
  });

  it('keeps prompts, output and tool content out of messages', () => {
    const said = 'Asked "What is the capital of Peru?" about Republic of Peru, it said It is Lima';
    const error = {
      message: `RuntimeError('${said}\\nRequest:\\n{"tools": "whole request"}\\n\\nBad request')`,
    };
    const run = runOf(
      log([sample({ error, scores: { judge: { value: 'I', explanation: said } } })], {
        status: 'error',
        error,
      }),
    );
    expect(JSON.stringify(run)).not.toMatch(/Peru|Lima|whole request/);
    expect([run.explanation, run.tests[0].explanation]).toEqual([
      'RuntimeError',
      expect.stringContaining('Bad request'),
    ]);
  });
});

describe('Inspect logs', () => {
  const header = log(undefined);
  const { status, stats, ...journal } = header;

  it.each([
    ['success', 'complete', undefined],
    ['cancelled', 'complete', 'incomplete'],
    ['error', 'complete', 'errored'],
    ['started', 'partial', undefined],
  ])(
    'reads the status %s, and no skipped tests from the size of the data set',
    (given, completion, outcome) => {
      expect(runOf(log([sample()], { status: given }))).toMatchObject({
        completion,
        outcome,
        tests: [{ outcome: 'passed' }],
      });
    },
  );

  it('does not end a run, whose times are whole seconds, before its last sample', () => {
    const stats = { started_at: second(0), completed_at: second(5) };
    expect(runOf(log([sample({ total_time: 5.4 })], { stats })).durationMs).toBe(5400);
  });

  it('keeps its keys as an archive grows, and across a retry of the evaluation', () => {
    const early = { '_journal/start.json': journal, 'samples/0_epoch_1.json': sample() };
    const late = { ...early, 'samples/0_epoch_2.json': sample({ epoch: 2 }), 'header.json': header };
    const retry = log([sample()], { eval: { ...header.eval, run_id: 'r2' } });
    const { runs } = readFiles({ 'a.eval': archive(early), 'b.zip': archive(late), 'c.json': retry });
    expect(runs.map((run) => [run.completion, run.key === runs[0].key, run.tests.length])).toEqual([
      ['partial', true, 1],
      ['complete', true, 2],
      ['complete', false, 1],
    ]);
    expect(new Set(runs.flatMap((run) => run.tests.map(({ key }) => key))).size).toBe(2);
  });

  it('joins the chunks of a sample in numeric order', () => {
    const { events, attachments, ...shell } = JSON.parse(JSON.stringify(sample()).replace('://x', '://1'));
    const members = {
      'header.json': header,
      'samples/0_epoch_1/sample.json': shell,
      'samples/0_epoch_1/events/10.json': events.slice(4),
      'samples/0_epoch_1/events/stats.json': {},
      'samples/0_epoch_1/events/2.json': events.slice(0, 4),
      'samples/0_epoch_1/attachments/0.json': ['other', attachments.x],
    };
    expect(readFiles({ 'a.eval': archive(members) }, { raw: true }).runs[0].tests).toEqual([
      testOf({}, { raw: true }),
    ]);
  });

  it('falls back on the summary of a sample that is damaged or past the size limit', () => {
    const summaries = [0, 1, 2].map((id) => ({ id, epoch: 1, scores: { match: { value: 'C' } } }));
    const members = {
      'header.json': header,
      'summaries.json': summaries,
      'samples/0_epoch_1.json': '{"id":',
      'samples/1_epoch_1.json': sample({ id: 1, store: ' '.repeat(100_000) }),
    };
    const root = writeTree(tempDir(), { 'a.eval': archive(members) });
    const { runs, problems } = inspect.read(new DiskFolder(root, 50_000).file(join(root, 'a.eval')));
    expect(runs[0].tests.map(({ outcome }) => outcome)).toEqual(['passed', 'passed', 'passed']);
    expect(problems.map(({ reason }) => reason)).toEqual(['truncated', 'too_large']);
  });

  it('keeps the neighbours of a bad sample', () => {
    const { runs, problems } = readFiles({ 'a.json': log([{}, sample()]) });
    expect(runs).toMatchObject([{ outcome: 'incomplete', tests: [{ outcome: 'passed' }] }]);
    expect(problems).toMatchObject([{ message: 'sample 1 was left out: it has no id' }]);
  });

  it.each([
    ['a.json', JSON.stringify(log([sample()])).slice(0, 300), 'truncated'],
    ['a.zip', archive({ '_journal/start.json': journal }).subarray(0, 80), 'truncated'],
    ['a.eval', archive({ 'header.json': '{]' }), 'malformed'],
    ['a.eval', '', 'empty'],
  ])('names the cause of a broken %s', (name, content, reason) => {
    expect(readFiles({ [name]: content }).problems).toMatchObject([{ reason }]);
  });

  it('is silent on other files', () => {
    const other = archive({ 'header.json': '{]' });
    const files = {
      'a.zip': other,
      'b.zip': other.subarray(0, 50),
      'c.json': { eval: { task: 'x' } },
      'd.eval': 'text',
    };
    expect(readFiles(files)).toEqual({ runs: [], problems: [] });
  });
});

it('reads the single score of an early log', () => {
  expect(testOf({ scores: undefined, score: { value: 'C' } })).toMatchObject({
    outcome: 'passed',
    scores: [{ name: 'score', value: 1 }],
  });
});

it('gives each solver of a task a history of its own', () => {
  const idWith = (solver) => runOf(log([sample()], { eval: { ...log([]).eval, solver } })).tests[0].id;
  expect(idWith('react')).not.toBe(idWith('basic_agent'));
});

it('gives a list of full marks a mean of exactly 1', () => {
  expect(testOf({ scores: { s: { value: { a: [1, 1, 1, 1, 1, 1], b: 0 } } } })).toMatchObject({
    reason: 'incorrect',
    scores: [{ value: 1 }, { value: 0 }],
  });
});
