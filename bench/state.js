/** What the state takes on disk, and how fast it answers with a long history. */
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { check, quantile, readWhole, startExporter, sumOf, timesOf } from './measure.js';
import { write } from './workloads.js';

export const TESTS = 20_000;
const CLASSES = 200;
const SIZED_RUNS = 34;
const RUNS = 50;
const FIRST_RUN = Date.UTC(2026, 0, 1);
const REQUESTS = 20;

/** One test in a thousand fails in each of the later runs, and 400 more for one cause in the last five. */
function failureOf(run, test) {
  if (run >= RUNS - 5 && test % 50 === 0) return 'java.net.ConnectException: Connection refused: ledger:5432';
  if (run >= SIZED_RUNS && (test * 31 + run) % 1000 === 0)
    return `AssertionError: rule_${test} was not applied`;
  return undefined;
}

export function largeJunitReport(run) {
  const timestamp = new Date(FIRST_RUN + run * 3_600_000).toISOString();
  const suites = Array.from({ length: CLASSES }, (_, number) => {
    const name = `com.example.shop.module${number % 20}.Feature${number}Test`;
    const cases = Array.from({ length: TESTS / CLASSES }, (_, index) => {
      const test = number * (TESTS / CLASSES) + index;
      const failure = failureOf(run, test);
      const time = ((test * 7919 + run * 104_729) % 900) / 1000;
      return `<testcase classname="${name}" name="handles case ${index} as agreed" time="${time}">${failure ? `<failure message="${failure}"/>` : ''}</testcase>`;
    });
    return `<testsuite name="${name}" timestamp="${timestamp}">${cases.join('\n')}</testsuite>`;
  });
  return `<testsuites>${suites.join('\n')}</testsuites>`;
}

async function p95Of(url) {
  const times = await timesOf(
    () => readWhole(fetch(url)),
    0,
    (number) => number === REQUESTS,
  );
  return quantile(times, 0.95);
}

export async function state(work, report) {
  const [results, directory] = [join(work, 'results'), join(work, 'state')];
  mkdirSync(results);
  async function record(from, to) {
    for (let run = from; run < to; run++)
      write(join(results, `run-${run}`, 'junit.xml'), largeJunitReport(run));
    const exporter = startExporter([results, '--state-dir', directory]);
    await exporter.ready;
    // After a restart, a run waits until its files have been quiet.
    while (sumOf(await exporter.scrape(), 'testrun_runs_total') < to)
      await new Promise((go) => setTimeout(go, 200));
    check('tests', sumOf(await exporter.scrape(), 'testrun_tests_total'), to * TESTS);
    return exporter;
  }
  await (await record(0, SIZED_RUNS)).stop();
  const bytes = readdirSync(directory).reduce((sum, name) => sum + statSync(join(directory, name)).size, 0);
  const each = bytes / (SIZED_RUNS * TESTS);
  report(
    `State after ${SIZED_RUNS} runs of ${TESTS} tests`,
    `${(bytes / 1e6).toFixed(0)} MB, ${each.toFixed(0)} bytes an execution`,
    each <= 200,
  );

  const restarts = [];
  for (let round = 0; round < 3; round++) {
    const restarted = startExporter([results, '--state-dir', directory]);
    restarts.push(await restarted.ready);
    check('tests with a state', sumOf(await restarted.scrape(), 'testrun_tests_in_state'), TESTS);
    await restarted.stop();
  }
  const restart = quantile(restarts, 0.5);
  report('Restart with that state', `ready in ${restart.toFixed(2)} s`, restart < 2);

  const exporter = await record(SIZED_RUNS, RUNS);
  const api = `${await exporter.url}/api/v1`;
  const [run] = (await (await fetch(`${api}/runs?limit=1`)).json()).runs;
  const [largest] = (await (await fetch(`${api}/runs/${run.key}/causes`)).json()).causes;
  check('the largest cause', largest.count, TESTS / 50);
  const history = await p95Of(`${api}/tests/${largest.tests[0].key}/history`);
  const causes = await p95Of(`${api}/runs/${run.key}/causes`);
  await exporter.stop();
  report(
    'History and causes, with a million executions',
    `p95 ${history.toFixed(0)} ms and ${causes.toFixed(0)} ms`,
    Math.max(history, causes) < 100,
  );
}
