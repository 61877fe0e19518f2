import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { differenceOf } from '../../src/history/explain/difference.js';
import { allSteps } from '../../src/model/index.js';
import { PROJECT } from '../support/files.js';
import {
  AGENT_START,
  dumpOf,
  execution,
  FROM_CACHE,
  FROM_MODEL,
  reportOf,
  tap,
  task,
} from '../support/midscene/dumps.js';
import { call, ctrfReport, playwrightReport, reportedRun, runnerTrace, spec } from '../support/playwright.js';
import { readFiles } from '../support/read.js';
import { manualClock, MINUTE, SECOND, startService } from '../support/service.js';

// Real Midscene wrote these, from the scripts in test/support/midscene/project.
const golden = (name) => readFileSync(join(PROJECT, 'test/golden/fixtures/midscene/input', name), 'utf8');
const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures/midscene', name), 'utf8');

const testsIn = (text) => readFiles({ 'report.html': text }).runs[0].tests;
const testOf = (...executions) => testsIn(reportOf([dumpOf(executions)]))[0];
const cacheOf = ({ steps }) =>
  allSteps(steps).flatMap(({ name, cache }) =>
    cache && cache.eligible !== false ? `${name}: ${cache.status ?? cache.result}` : [],
  );
const failed = (errorMessage) => ({ status: 'failed', errorMessage });
const refuted = (thought) =>
  execution('Assert - it is paid', [task('Insight', 'Assert', { output: false, thought })], 5);

describe('the cache', () => {
  const [fresh, replayed, changed] = [
    fixture('checkout-fresh.html'),
    golden('checkout-replayed.html'),
    fixture('checkout-changed.html'),
  ];

  it('is missed at first, then replayed, and lost where the page changed', () => {
    const [password, signIn, plan, add] = [
      'Locate - the password field',
      'Locate - the Sign in button',
      'Plan - Press the Add to cart button',
      'Locate - the Add to cart button',
    ];
    expect([fresh, replayed, changed].map((text) => cacheOf(testsIn(text)[0]))).toEqual([
      [`${password}: miss`, `${signIn}: miss`, `${plan}: miss`],
      [`${password}: replayed`, `${signIn}: replayed`, `${plan}: replayed`, `${add}: replayed`],
      [`${password}: replayed`, `${signIn}: miss`, `${plan}: replayed`, `${add}: miss`],
    ]);
  });

  it('changes the tokens of a test, and neither its id nor its calls', () => {
    const [[first], [second]] = [testsIn(fresh), testsIn(replayed)];
    expect(first.usage).toMatchObject([{ model: 'stand-in-vl', inputTokens: 5000, outputTokens: 100 }]);
    expect(second.usage).toMatchObject([{ inputTokens: 1000 }]);
    expect([second.id, second.steps.map(({ name }) => name)]).toEqual([
      first.id,
      first.steps.map(({ name }) => name),
    ]);
  });

  it('is the first difference, where a step lost it', () => {
    const { firstDifference } = differenceOf(testsIn(changed)[0], testsIn(replayed)[0]);
    expect(firstDifference).toMatchObject({ step: 'Locate - the Sign in button', kind: 'cache' });
  });

  it('falls back where a cached plan fails and a fresh one succeeds', () => {
    const yamlString = 'tasks:\n- flow:\n  - aiTap: ""\n  - aiTap: ""\n';
    const test = testOf(
      execution('Act - pay', [task('Planning', 'LoadYaml', { ...FROM_CACHE, output: { yamlString } })]),
      tap('Pay', { at: 1, ...failed('Element not found : Pay') }),
      execution('Act - pay', [task('Planning', 'Plan', FROM_MODEL), task('Action Space', 'Tap')], 3),
      tap('Close', { at: 5, ...FROM_CACHE }),
    );
    expect(test.outcome).toBe('passed');
    expect(cacheOf(test)).toEqual(['Plan - pay: fallback', 'Locate - Pay: miss', 'Locate - Close: replayed']);
  });
});

describe('the verdict', () => {
  const wait = (output) => task('Insight', 'WaitFor', { output });
  const plan = task('Planning', 'Plan');
  it.each([
    ['an assertion is false', [refuted('No.')], 'failed', 'assertion'],
    [
      'a call failed, though the script went on',
      [tap('Pay', failed('Element not found : Pay')), tap('Close', { at: 2 })],
      'failed',
      'element_not_found',
    ],
    [
      'the model did not answer',
      [tap('Pay', failed('failed to call AI model service (vl): 429'))],
      'errored',
      'model_error',
    ],
    [
      'a plan recovered',
      [execution('Act - pay', [plan, task('Action Space', 'Tap', failed('No')), plan])],
      'passed',
    ],
    ['a wait came true', [execution('WaitFor - x', [wait(false), wait(true)])], 'passed'],
    [
      'a wait never ended',
      [execution('WaitFor - x', [wait(false), task('Action Space', 'Sleep')])],
      'incomplete',
    ],
    ['a task never ended', [execution('Act - pay', [{ ...plan, status: 'running' }])], 'incomplete'],
    ['nothing ran', [], 'incomplete'],
  ])('where %s', (_, executions, outcome, reason) => {
    const test = testOf(...executions);
    expect([test.outcome, test.reason]).toEqual([outcome, reason]);
  });

  it("is Playwright's in a merged report, with its retries", () => {
    expect(
      testsIn(golden('playwright-merged.html')).map(({ name, outcome, flaky, attempts }) => [
        name,
        outcome,
        flaky,
        attempts,
      ]),
    ).toEqual([
      ['shop.spec.mjs › the cart › takes an item', 'passed', false, undefined],
      ['shop.spec.mjs › the cart › is paid for', 'passed', true, 2],
      ['shop.spec.mjs › shows a receipt', 'failed', false, 2],
    ]);
  });

  it("is each case's in a YAML script", () => {
    const tests = testsIn(golden('yaml.html'));
    expect(tests.map(({ name, outcome, steps }) => [name, outcome, steps?.map((step) => step.name)])).toEqual(
      [
        ['signs in', 'passed', ['Input - the password field', 'Tap - the Sign in button']],
        ['pays', 'failed', ['Tap - the Pay button', 'javascript']],
        ['leaves', 'skipped', undefined],
      ],
    );
    expect(tests[1].explanation).toMatch(/^page.evaluate: Error: no total/);
  });
});

it('gives one cause to a failure however the model words it, and another to another element', () => {
  const lost = (name, words) => tap(name, failed(`failed to locate element: \n${words}`));
  const ids = [
    refuted('It is not.'),
    refuted('I see a cart.'),
    lost('Pay', 'I see none.'),
    lost('Pay', 'It is gone.'),
    lost('Help', 'It is gone.'),
  ].map((each) => causeOf(testOf(each), 'midscene').id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 2, 4]);
});

it('exports no typed text, no context and no result of a query', () => {
  const context = 'The account of this shop is kept under porcupine';
  const test = testOf(
    execution('Act - sign in with swordfish', [
      task('Planning', 'Plan', { param: { aiActContext: context } }),
      task('Action Space', 'Input', { param: { value: 'swordfish' } }),
    ]),
    execution('Query - the name', [task('Insight', 'Query', { output: 'marmalade' })], 2),
    refuted(`swordfish was refused. ${context}`),
  );
  expect(JSON.stringify(test)).not.toMatch(/swordfish|porcupine|marmalade/);
  expect(test.explanation).toMatch(/^Assertion failed: it is paid/);
});

describe("beside a test runner's report", () => {
  const merged = { 'midscene_run/report/merged.html': golden('playwright-merged.html') };

  it.each([
    ['playwright', ['results.json']],
    ['playwright', ['test-results/results.json', 'test-results/junit.xml']],
    ['junit', ['junit.xml']],
  ])('a test counts once, as %s, and keeps its steps: %s', (format, names) => {
    const reports = Object.fromEntries(names.map((name) => [name, fixture(name.split('/').at(-1))]));
    const { runs, problems } = readFiles({ ...merged, ...reports });
    expect([runs.map((run) => run.format), problems]).toEqual([[format], []]);
    const named = (title) => runs[0].tests.find(({ name }) => name.endsWith(title));
    expect(cacheOf(named('takes an item'))).toEqual([
      'Locate - the password field: miss',
      'Plan - Press the Add to cart button: miss',
    ]);
    expect(cacheOf(named('is paid for'))).toEqual(['Locate - the Pay button: replayed']);
    expect(named('is paid for').usage).toMatchObject([{ inputTokens: 1000 }]);
    expect(named('has a title').steps).toBeUndefined();
    expect(JSON.stringify(runs)).not.toContain('plum-Tree-42');
    const keysOf = ([run]) => run.tests.map(({ key }) => key);
    expect(keysOf(runs)).toEqual(keysOf(readFiles(reports).runs));
  });

  it('a test counts once, as CTRF, with the calls of each try and no typed text', () => {
    const specsIn = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsIn)];
    const report = JSON.parse(fixture('results.json'));
    // As Playwright's CTRF reporter gives them: the start in seconds, and earlier tries without one.
    const tests = specsIn(report).map(({ title, tests: [{ results }] }) => ({
      name: title,
      status: results.at(-1).status,
      duration: results.at(-1).duration,
      start: Math.floor(Date.parse(results.at(-1).startTime) / 1000),
      filePath: '/ci/shop.spec.mjs',
      retries: results.length - 1,
      retryAttempts: results
        .slice(0, -1)
        .map(({ status, duration }, at) => ({ attempt: at + 1, status, duration })),
    }));
    const start = Date.parse(report.stats.startTime);
    const summary = { start, stop: start + Math.round(report.stats.duration) };
    const ctrf = {
      'ctrf/ctrf-report.json': ctrfReport(tests, { results: { tool: { name: 'playwright' }, summary } }),
    };

    const { runs, problems } = readFiles({ ...merged, ...ctrf });
    expect([runs.map(({ format }) => format), problems]).toEqual([['ctrf'], []]);
    const verdictsOf = ([run]) => run.tests.map(({ key, outcome }) => [key, outcome]);
    expect(verdictsOf(runs)).toEqual(verdictsOf(readFiles(ctrf).runs));
    const named = (title) => runs[0].tests.find(({ name }) => name.endsWith(title));
    expect(cacheOf(named('takes an item'))).toEqual([
      'Locate - the password field: miss',
      'Plan - Press the Add to cart button: miss',
    ]);
    const paid = named('is paid for');
    expect([...paid.otherAttempts, paid].map(cacheOf)).toEqual([
      ['Locate - the Pay button: miss'],
      ['Locate - the Pay button: replayed'],
    ]);
    expect(paid.usage).toMatchObject([{ inputTokens: 1000 }]);
    expect(named('has a title').steps).toBeUndefined();
    expect(JSON.stringify(runs)).not.toContain('plum-Tree-42');
  });

  describe.each(['json', 'ctrf'])('with a trace and a %s report', (kind) => {
    // The trace's step "Enter the password" runs from 400 ms before the agent starts until 1.4 s after.
    const start = AGENT_START - 1500;
    const { trace, [kind]: report } = reportedRun(start);
    const agent = {
      'midscene_run/report/a.html': reportOf([dumpOf([tap('Pay', FROM_MODEL)], { groupName: 'signs in' })]),
    };
    const outline = (steps = []) =>
      steps.map(({ name, steps }) => (steps ? { [name]: outline(steps) } : name));
    const read = (traced) => {
      const { runs, problems } = readFiles({ ...report, ...traced, ...agent });
      expect([runs.length, runs[0].tests.length, problems]).toEqual([1, 1, []]);
      expect(runs[0].tests[0].usage).toMatchObject([{ inputTokens: 100 }]);
      expect(JSON.stringify(runs)).not.toContain('hunter-two');
      return runs[0].tests[0];
    };

    it('a call joins the step that was running, which keeps its own actions', () => {
      const { steps, key } = read(trace);
      expect(outline(steps)).toEqual([{ 'Enter the password': [{ 'Tap - Pay': ['Locate - Pay', 'Tap'] }] }]);
      const [alone] = readFiles({ ...report, ...trace }).runs[0].tests;
      expect(alone.steps[0].actions).toHaveLength(1);
      expect([key, steps[0].actions]).toEqual([alone.key, alone.steps[0].actions]);
    });

    it("a call takes the place of the fixture's step around it", () => {
      const lines = [call('w', 480, 1520, { method: 'test.step', title: 'ai-aiTap - "Pay"', parentId: 's' })];
      const { steps } = read({ [Object.keys(trace)[0]]: runnerTrace({ start: start + 1000, lines }) });
      expect(outline(steps)).toEqual([{ 'Enter the password': [{ 'Tap - Pay': ['Locate - Pay', 'Tap'] }] }]);
    });
  });

  it('a report of another run stays its own', () => {
    const { runs } = readFiles({ ...merged, 'results.json': playwrightReport([spec('takes an item')]) });
    expect(runs.map(({ format }) => format).sort()).toEqual(['midscene', 'playwright']);
  });
});

describe('a report', () => {
  const whole = dumpOf([tap('Pay')]);

  it('counts once with its dump, and with the executions that lie beside it', () => {
    const { runs } = readFiles({
      'report/a.html': reportOf([whole]),
      'report/1.execution.json': whole,
      'dump/a.json': whole,
    });
    expect(runs).toHaveLength(2);
    expect(runs[0].tests[0].key).toBe(runs[1].tests[0].key);
  });

  it('is read the same wherever its pieces are cut, past its viewer and its screenshots', () => {
    const text = reportOf([whole]);
    const dump = dumpOf([tap('Pay', { uiContext: `data:image/png;base64,${'A'.repeat(70_000)}` })]);
    const before = 65_536 - text.indexOf('<script type') - 60;
    for (let pad = 0; pad < 130; pad += 7) {
      const viewer = `'<script type="midscene_web_dump">'`.padEnd(before + pad);
      expect(testsIn(reportOf([dump], { viewer }))[0].steps).toEqual(testsIn(text)[0].steps);
    }
  });

  it.each([
    ['truncated', reportOf([whole]).slice(0, 250)],
    ['truncated', reportOf([], { isDestroyed: false })],
    ['truncated', golden('playwright-merged.html').replace('</html>', '')],
    ['malformed', reportOf(['{"executions": [}]}'])],
    ['invalid', reportOf([{ groupName: 'a' }])],
  ])('that is %s is named', (reason, text) => {
    expect(readFiles({ 'a.html': text })).toMatchObject({ runs: [], problems: [{ reason }] });
  });

  it('with a bad dump among good ones is not passed', () => {
    const { runs, problems } = readFiles({ 'a.html': reportOf([whole, '{oops}']) });
    expect([runs[0].tests[0].outcome, problems.length]).toEqual(['incomplete', 1]);
  });

  it('that is still growing is not taken for a pass', async () => {
    const service = await startService({
      clock: manualClock(AGENT_START + SECOND),
      files: { 'page.html': '<html>Midscene</html>' },
    });
    const running = dumpOf([tap('Pay', { status: 'running' })]);
    await service.land({ 'a.html': reportOf([running, whole], { isDestroyed: false }) });
    await service.advance(20 * SECOND);
    await service.land({
      'a.html': reportOf([running, whole, dumpOf([refuted('No.')])], { isDestroyed: false }),
    });
    await service.advance(5 * MINUTE);
    expect((await service.metrics()).by('outcome', 'tests_total')).toMatchObject({ passed: 0, failed: 1 });
    expect(service.warnings()).toEqual([]);
  });
});
