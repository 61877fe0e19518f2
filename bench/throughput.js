/** How long it takes to catch up on results that are already on disk. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { check, quantile, runNode, startExporter, sumOf } from './measure.js';
import { startSink } from './sink.js';
import { writeJunitRun, writePilotRuns } from './workloads.js';

const STOCK_SDK = fileURLToPath(new URL('stock-sdk.js', import.meta.url));
const ROUNDS = 5;

const medianOf = (results, figure) =>
  quantile(
    results.map((result) => result[figure]),
    0.5,
  );

async function catchUp(work, folder, { spans, tests }) {
  const state = join(work, 'state');
  const sink = await startSink(spans);
  const exporter = startExporter([folder, '--state-dir', state], { OTEL_EXPORTER_OTLP_ENDPOINT: sink.url });
  await Promise.all([sink.filled, exporter.ready]);
  const result = {
    seconds: exporter.elapsed(),
    cpuSeconds: exporter.cpuSeconds(),
    peakMb: exporter.peakMb(),
  };
  const page = await exporter.scrape();
  check('tests recorded', sumOf(page, 'testrun_tests_total'), tests);
  await exporter.stop();
  check('spans received', sink.spans, spans);
  sink.stop();
  rmSync(state, { recursive: true });
  return { ...result, stateMb: sumOf(page, 'testrun_state_size_bytes') / 1e6 };
}

async function stockSdk(folder, { spans }) {
  const sink = await startSink(spans);
  const result = await runNode([STOCK_SDK, folder], { env: { OTEL_EXPORTER_OTLP_ENDPOINT: sink.url } });
  check('spans received from the baseline', sink.spans, spans);
  sink.stop();
  return result;
}

/** Takes turns, so that a change in the machine's speed falls on every contender. */
async function alternate(contenders) {
  const results = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, run] of contenders.entries()) results[index].push(await run());
  }
  return results;
}

export async function mainWorkload(work, report) {
  const folder = join(work, 'main');
  const workload = writePilotRuns(folder, 300, 50);
  const results = await alternate([
    () => catchUp(work, folder, workload),
    () => stockSdk(folder, workload),
    () => runNode([STOCK_SDK, folder, '--parse-only']),
  ]);
  const [ours, stock, parsing] = results.map((each) => medianOf(each, 'seconds'));
  report(
    `Catch-up on ${Math.round(workload.bytes / 1e6)} MB and ${workload.spans} spans`,
    `${ours.toFixed(2)} s (${medianOf(results[0], 'cpuSeconds').toFixed(1)} s of CPU, ${Math.round(medianOf(results[0], 'stateMb'))} MB of state); ` +
      `${(stock / ours).toFixed(2)}× as fast as the stock SDK's ${stock.toFixed(2)} s; ${(ours / parsing).toFixed(1)}× the ${parsing.toFixed(2)} s of reading and parsing`,
    stock / ours >= 2,
  );
}

export async function tenfold(work, report) {
  const folder = join(work, 'tenfold');
  const first = writePilotRuns(folder, 300, 50);
  const [single] = await alternate([() => catchUp(work, folder, first)]);
  const rest = writePilotRuns(folder, 2700, 50, 300);
  const { seconds, peakMb } = await catchUp(work, folder, {
    spans: first.spans + rest.spans,
    tests: first.tests + rest.tests,
  });
  const ratio = seconds / medianOf(single, 'seconds');
  report(
    'Ten times that',
    `${seconds.toFixed(1)} s, ${ratio.toFixed(1)}× the time; peak ${Math.round(peakMb)} MB`,
    ratio <= 11 && peakMb < 400,
  );
}

async function recordJunit(work, folder, { tests }) {
  const state = join(work, 'state');
  const exporter = startExporter([folder, '--state-dir', state]);
  await exporter.ready;
  const page = await exporter.scrape();
  const result = { seconds: exporter.elapsed(), peakMb: exporter.peakMb() };
  check('cases served', sumOf(page, 'testrun_tests_total'), tests);
  check('runs served', sumOf(page, 'testrun_runs_total'), 1);
  await exporter.stop();
  rmSync(state, { recursive: true });
  return result;
}

async function allureGenerate(work, folder, allure) {
  const output = join(work, 'allure-report');
  const result = await runNode([allure, 'generate', folder, '--output', output], { cwd: work });
  check('Allure wrote its report', existsSync(join(output, 'index.html')), true);
  rmSync(output, { recursive: true });
  return result;
}

export async function junit(work, report) {
  const folder = join(work, 'junit');
  const workload = writeJunitRun(folder, 100, 100);
  const allure = process.env.ALLURE;
  const results = await alternate([
    () => recordJunit(work, folder, workload),
    ...(allure ? [() => allureGenerate(work, folder, allure)] : []),
  ]);
  const [ours, theirs] = results.map((each) => ({
    seconds: medianOf(each, 'seconds'),
    peakMb: medianOf(each, 'peakMb'),
  }));
  const describe = ({ seconds, peakMb }) => `${seconds.toFixed(2)} s in ${Math.round(peakMb)} MB`;
  const against = theirs
    ? `${(theirs.seconds / ours.seconds).toFixed(1)}× as fast as Allure's ${describe(theirs)}`
    : 'set ALLURE to compare';
  report(
    '10,000 JUnit cases',
    `${describe(ours)}; ${against}`,
    theirs && theirs.seconds / ours.seconds >= 6 && ours.peakMb < theirs.peakMb,
  );
}
