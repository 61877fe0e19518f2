import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/model/index.js';
import { runCli } from '../support/cli.js';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { readFiles } from '../support/read.js';
import { HOUR, startService } from '../support/service.js';
import { iso, pilotReport, pilotTest, T0 } from '../support/testpilot.js';

const MB = 1_000_000;
const HEAP_MIB = 128;
/** Set FAULT_TEST_NAMES to try more. */
const TEST_NAMES = Number(process.env.FAULT_TEST_NAMES ?? 10_000);

const repeated = (item, bytes) => item.repeat(bytes / item.length);
const pilotWith = (tests) => `{"id":"tpreport_x","tests":[${tests}`;
const nested = (depth) => (depth === 0 ? { name: 'leaf' } : { name: 'step', steps: [nested(depth - 1)] });

describe(`with a heap of ${HEAP_MIB} MiB`, () => {
  it('huge files are refused by name, or passed over if unrelated, and the rest is read', async () => {
    const bareTest = '{"id":"tptest_a","status":2},';
    const ours = {
      'cut.json': [pilotWith(repeated(`${JSON.stringify(pilotTest('a'))},`, 2 * MB)), 'truncated'],
      'cut-and-huge.json': [pilotWith(repeated(bareTest, 100 * MB)), 'too_large'],
      'many-tests.json': [pilotWith(`${repeated(bareTest, 20 * MB)}{}]}`), 'too_large'],
      'many-cases.xml': [junitReport(junitSuite(repeated(junitCase('a'), 20 * MB))), 'too_large'],
      'deep.json': [pilotWith(`${'['.repeat(MB)}${']'.repeat(MB)}]}`), /too_large|invalid/],
      'deep.xml': [`<testsuites>${'<testsuite>'.repeat(MB)}`, 'too_large'],
    };
    const dir = writeTree(tempDir(), {
      ...Object.fromEntries(Object.entries(ours).map(([name, [text]]) => [`${name}.d/${name}`, text])),
      'other/data.json': `[${repeated('{"x":1.5,"y":"z"},', 100 * MB)}0]`,
      'other/objects.json': `[${repeated('{},', 20 * MB)}0]`,
      'other/deep.json': '['.repeat(MB) + ']'.repeat(MB),
      'other/lines.jsonl': repeated('{}\n', 20 * MB),
      'other/comment.xml': `<!--${repeated('é—', 40 * MB)}`,
      'good/report.json': pilotReport('good', [pilotTest('good')]),
    });
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
    const { code, stdout, stderr } = await runCli(['inspect', '--json', dir], { env });
    expect(code, stderr).toBe(1);
    const { runs, problems } = JSON.parse(stdout);
    expect(runs.flatMap(({ tests }) => tests.map(({ name }) => name))).toEqual(['Test good']);
    expect(Object.fromEntries(problems.map(({ path, reason }) => [basename(path), reason]))).toEqual(
      Object.fromEntries(
        Object.entries(ours).map(([name, [, reason]]) => [name, expect.stringMatching(reason)]),
      ),
    );
    const huge = problems.find(({ path }) => basename(path) === 'many-tests.json');
    expect(huge.message).toContain('--max-old-space-size');
  });
});

describe('a limit', () => {
  const read = (tests) => readFiles({ 'run.json': { testrun: 1, id: 'run', tests } });
  const passed = (name, fields) => ({ name, outcome: 'passed', ...fields });

  it.each([
    ['nesting', [nested(LIMITS.nesting - 1)], [nested(LIMITS.nesting)]],
    ['steps', [], Array(LIMITS.spansPerTest).fill({ name: 'step' })],
  ])('on %s costs only the test that passes it', (_name, within, over) => {
    const { runs, problems } = read([passed('within', { steps: within }), passed('over', { steps: over })]);
    expect(runs[0].tests.map(({ name }) => name)).toEqual(['within']);
    expect(problems).toMatchObject([{ reason: 'too_large' }]);
  });

  it('never leaves green a run that lost a test to it', async () => {
    const steps = [{ actions: Array(LIMITS.spansPerTest).fill({ type: 'click' }) }];
    const report = pilotReport('r', [pilotTest('small'), pilotTest('vast', { status: 3, steps })]);
    const service = await startService({ files: { 'report.json': report } });
    expect((await service.metrics()).by('outcome', 'runs_total')).toMatchObject({ passed: 0, incomplete: 1 });
  });

  it('on tests refuses the run', () => {
    const tests = Array(LIMITS.testsPerRun + 1).fill({ id: 'tptest_a', status: 2 });
    const { runs, problems } = readFiles({ 'report.json': pilotReport('r', tests) });
    expect(runs).toEqual([]);
    expect(problems).toMatchObject([
      { reason: 'too_large', message: expect.stringContaining('250000 tests') },
    ]);
  });

  it('on text cuts it, and keeps the test', () => {
    const long = repeated('word ', MB);
    const [{ name, explanation }] = read([passed(long, { explanation: long })]).runs[0].tests;
    expect([name.length, explanation.length]).toEqual([LIMITS.nameLength, LIMITS.textLength]);
  });
});

describe(`${TEST_NAMES} distinct names of tests, steps and actions`, () => {
  it('leave the page bounded and the totals right', { timeout: 60_000 + TEST_NAMES * 5 }, async () => {
    const reportOf = (run) => ({
      testrun: 1,
      startTime: iso(T0 + run * HOUR),
      tests: Array.from({ length: TEST_NAMES / 10 }, (_, index) => {
        const name = `n${run}_${index}`;
        const step = { name, type: name, durationMs: 5, actions: [{ name, type: name, durationMs: 5 }] };
        return { name, outcome: index % 4 === 0 ? 'failed' : 'passed', reason: name, steps: [step] };
      }),
    });
    const service = await startService();
    const sizes = [];
    for (let run = 0; run < 10; run++) {
      await service.land({ [`${run}.json`]: reportOf(run) });
      sizes.push((await service.metrics()).results().length);
    }
    const metrics = await service.metrics();
    for (const name of ['tests_total', 'steps_total', 'actions_total'])
      expect(metrics.sum(name)).toBe(TEST_NAMES);
    expect(metrics.sum('tests_total', { outcome: 'failed' })).toBe(TEST_NAMES / 4);
    expect(metrics.sum('actions_total', { action: '__other__' })).toBeGreaterThan(0);
    expect(sizes.at(-1)).toBeLessThan(sizes[0] * 1.1);
    if (process.env.FAULT_TEST_NAMES) console.log({ sizes, bytes: metrics.text.length });
  });
});
