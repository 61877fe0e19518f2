import { expect, it } from 'vitest';
import { runFile } from '../metrics/trends-support.js';
import { openDashboard } from '../support/grafana.js';
import { times } from '../support/lists.js';
import { startPrometheus } from '../support/prometheus.js';
import { HOUR, startService } from '../support/service.js';

/** Twenty cases of two trials each. Only those that pass have a score. */
function run(night, model, name, passes) {
  const tests = times(40, (index) => ({
    name: `Case ${index % 20}`,
    usage: [{ costUsd: 0.1 }],
    ...(index % 20 < passes
      ? { outcome: 'passed', scores: [{ name: 'tone', value: 4 }] }
      : { outcome: 'failed' }),
  }));
  return runFile(night, tests, { model, benchmark: { name } });
}

it('shows which configuration wins each benchmark, whichever ran last', async () => {
  const service = await startService({
    files: {
      ...run(0, 'A', 'hard', 8),
      ...run(1, 'B', 'easy', 20),
      ...run(2, 'A', 'easy', 18),
      ...run(3, 'B', 'hard', 12),
    },
  });
  const prometheus = await startPrometheus({ exporters: [service.url] });
  const board = openDashboard('agents', prometheus, { rangeMs: HOUR });
  await expect.poll(() => board.table('Score by benchmark')).toHaveLength(4);
  const rows = await board.table('Score by benchmark');
  const rowOf = (benchmark, model) => rows.find((row) => row.Benchmark === benchmark && row.Model === model);
  expect(rows.filter((row) => row['Behind best'] === 0).map(({ Model }) => Model)).toEqual(['B', 'B']);
  expect(rowOf('hard', 'A')).toMatchObject({
    Score: 0.4,
    Cases: 20,
    'At least': expect.closeTo(0.219, 3),
    'At most': expect.closeTo(0.613, 3),
    'Behind best': expect.closeTo(0.2),
    'Cost a success': expect.closeTo(0.25),
  });
  const others = await board.table('Named scores and trials');
  expect(
    others
      .filter((row) => row.Benchmark === 'hard' && row.Model === 'A')
      .map(({ Score, Mean, Cases }) => [Score, Mean, Cases])
      .sort(),
  ).toEqual([
    ['pass@2', 0.4, 20],
    ['pass^2', 0.4, 20],
    ['tone', 4, 8],
  ]);
  const named = await board.table('Named scores over time');
  expect(named.map((row) => [row.Model, row['Recent scored']]).sort()).toEqual([
    ['A', 0.65],
    ['B', 0.8],
  ]);
});
