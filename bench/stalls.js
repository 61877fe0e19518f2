/** How long probes, scrapes and pushes wait while the exporter is at its busiest. The pauses pace the requests. */
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { check, readWhole, startExporter, sumOf, timesOf } from './measure.js';
import { startSink } from './sink.js';
import { largeJunitReport, TESTS } from './state.js';
import { pilotReport, write, writePilotRuns } from './workloads.js';

const TOKEN = 'bench-token';
const TESTS_IN_100_MB = 7100;

/** Each writes its files, and returns how many tests they hold. */
const LOADS = {
  'a 20,000-test run'(folder) {
    write(join(folder, 'junit.xml'), largeJunitReport(49));
    return TESTS;
  },
  'a 100 MB file'(folder) {
    write(join(folder, 'report.json'), pilotReport(0, TESTS_IN_100_MB));
    return TESTS_IN_100_MB;
  },
  'a catch-up': (folder) => writePilotRuns(folder, 300, 50).tests,
};

async function longestOf(request, pauseMs, isDone) {
  return Math.max(0, ...(await timesOf((number) => readWhole(request(number)), pauseMs, isDone)));
}

function post(url, body) {
  return fetch(url, { method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body });
}

function push(url, number) {
  const tests = [
    { name: 'pays', outcome: 'passed', startTime: new Date().toISOString(), durationMs: number },
  ];
  return post(`${url}/api/v1/runs?suite=pushed`, JSON.stringify({ testrun: 1, tests }));
}

async function waitsDuring(home, writeLoad, withPushes) {
  const [folder, arriving] = [join(home, 'results'), join(home, 'arriving')];
  mkdirSync(folder, { recursive: true });
  const tests = writeLoad(arriving);
  const sink = await startSink(Infinity);
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: sink.url, TESTRUN_PUSH_TOKEN: TOKEN };
  const exporter = startExporter([folder, '--state-dir', join(home, 'state')], env);
  await exporter.ready;
  const url = await exporter.url;
  await exporter.scrape();
  let isDone = false;
  const waits = Promise.all([
    longestOf(
      () => fetch(`${url}/healthz`),
      20,
      () => isDone,
    ),
    longestOf(
      () => fetch(`${url}/metrics`),
      100,
      () => isDone,
    ),
    longestOf(
      (number) => push(url, number),
      500,
      () => isDone || !withPushes,
    ),
  ]);
  renameSync(arriving, join(folder, 'arrived'));
  for (; !isDone; await pause(500)) {
    const page = Buffer.from(await exporter.scrape())
      .toString()
      .replace(/^.*suite="pushed".*$/gm, '');
    const isIdle = sumOf(page, 'testrun_spans_pending') + sumOf(page, 'testrun_open_runs') === 0;
    isDone = isIdle && sumOf(page, 'testrun_tests_total') === tests && sumOf(page, 'testrun_runs_total') > 0;
  }
  const [probe, scrape, pushed] = await waits;
  await exporter.stop();
  sink.stop();
  return { longest: Math.max(probe, scrape), pushed };
}

/** A run of 20,000 tests, one in fifty failing, is judged against the one that was pushed before it. */
async function waitDuringGate(home) {
  write(join(home, 'config.yaml'), 'watch: []\nstate_dir: state\n');
  const exporter = startExporter(['--config', join(home, 'config.yaml')], { TESTRUN_PUSH_TOKEN: TOKEN });
  await exporter.ready;
  const url = await exporter.url;
  const bodyOf = (failure) =>
    JSON.stringify({
      testrun: 1,
      tests: Array.from({ length: TESTS }, (_, at) => ({
        name: `t${at}`,
        outcome: at % 50 ? 'passed' : failure,
      })),
    });
  check('push', (await post(`${url}/api/v1/runs?suite=gated`, bodyOf('passed'))).status, 200);
  let verdict;
  const judged = post(`${url}/api/v1/gate?suite=gated`, bodyOf('failed'))
    .then((response) => response.json())
    .then((answer) => (verdict = answer.verdict ?? answer.error));
  const longest = await longestOf(
    () => fetch(`${url}/healthz`),
    20,
    () => verdict !== undefined,
  );
  check('verdict', await judged, 'block');
  await exporter.stop();
  return longest;
}

export async function stalls(work, report) {
  for (const [index, [name, writeLoad]] of Object.entries(LOADS).entries()) {
    const withPushes = name === 'a catch-up';
    const { longest, pushed } = await waitsDuring(join(work, String(index)), writeLoad, withPushes);
    report(
      `Longest wait for \`/healthz\` or \`/metrics\` during ${name}`,
      `${Math.round(longest)} ms`,
      longest < 250,
    );
    if (withPushes) report(`Longest small push during ${name}`, `${Math.round(pushed)} ms`, pushed < 1000);
  }
  const gate = await waitDuringGate(join(work, 'gate'));
  report('Longest wait for `/healthz` while 20,000 tests are gated', `${Math.round(gate)} ms`, gate < 250);
}
