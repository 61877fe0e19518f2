import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CORPUS, describeShared } from '../../support/files.js';
import { readPath } from '../../support/read.js';

/** Checks each file of a format's corpus against the counts in its `expected.json`. */
export function describeCorpus(format) {
  describeShared(`the ${format} corpus`, () => {
    it('gives the expected counts for every file', () => {
      const expected = JSON.parse(readFileSync(join(CORPUS, format, 'expected.json'), 'utf8'));
      expect(Object.keys(expected).length).toBeGreaterThan(0);
      for (const [name, counts] of Object.entries(expected)) {
        const { runs, problems } = readPath(join(CORPUS, format, name));
        expect([problems, runs.map((run) => run.format)], name).toEqual([[], [format]]);
        const [{ tests }] = runs;
        const found = { tests: new Set(tests.map((test) => test.key)).size };
        for (const outcome of ['passed', 'failed', 'errored', 'skipped']) {
          found[outcome] = tests.filter((test) => test.outcome === outcome).length;
        }
        expect(counts, name).toMatchObject({ ...found, flaky: tests.filter((test) => test.flaky).length });
      }
    });
  });
}

export function promptfooRow(fields = {}) {
  return {
    id: 'row-1',
    testIdx: 0,
    promptIdx: 0,
    promptId: 'abcdef0123',
    provider: { id: 'openai:chat:small', label: '' },
    prompt: { raw: 'Translate: good morning', label: 'Translate: {{text}}' },
    vars: { text: 'good morning' },
    testCase: { description: 'greeting', vars: { text: 'good morning' } },
    response: { output: 'bonjour', tokenUsage: { prompt: 10, completion: 2, total: 12 } },
    success: true,
    score: 1,
    latencyMs: 100,
    cost: 0.002,
    ...fields,
  };
}

export function promptfooOutput(rows, fields = {}) {
  const stats = { successes: 0, failures: 0, durationMs: 250 };
  const results = { version: 3, timestamp: '2026-11-02T02:00:00.000Z', results: rows, stats };
  return { evalId: 'eval-abc', results, config: { description: 'Translation' }, ...fields };
}

export const second = (seconds) => new Date(Date.UTC(2026, 10, 2, 2, 0, 0, seconds * 1000)).toISOString();

export function inspectSample(fields = {}) {
  const span = (event, id, at, rest) => ({ event, id, timestamp: second(at), ...rest });
  const call = (event, spanId, from, to, rest) => ({
    event,
    span_id: spanId,
    timestamp: second(from),
    completed: second(to),
    ...rest,
  });
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return {
    id: 0,
    epoch: 1,
    input: 'What is the capital of Peru?',
    output: { choices: [{ message: { content: 'It is Lima' } }] },
    scores: { match: { value: 'C', explanation: 'It is Lima' } },
    model_usage: { 'acme/small': usage },
    total_time: 5,
    events: [
      span('span_begin', 'a', 0, { type: 'solver', name: 'react' }),
      call('model', 'a', 0, 1, { model: 'acme/small', output: { usage } }),
      span('span_begin', 'b', 1, { type: 'tool', name: 'lookup', parent_id: 'a' }),
      call('tool', 'b', 1, 3, {
        function: 'lookup',
        arguments: { country: 'attachment://x' },
        result: 'Lima',
      }),
      span('span_end', 'b', 3),
      span('span_end', 'a', 4),
      span('span_begin', 'c', 4, { type: 'scorer', name: 'match' }),
      span('span_end', 'c', 5),
    ],
    attachments: { x: 'Republic of Peru' },
    ...fields,
  };
}

export function inspectLog(samples, fields = {}) {
  const spec = {
    run_id: 'r1',
    created: second(0),
    task: 'capitals',
    task_id: 't1',
    model: 'acme/small',
    dataset: { samples: 500 },
  };
  const stats = { started_at: second(0), completed_at: second(6) };
  return { version: 2, status: 'success', eval: spec, plan: {}, stats, samples, ...fields };
}
