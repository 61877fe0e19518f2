/** How a running exporter answers: latency, restart and idle cost. The pauses here pace a load or a measurement. */
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { check, quantile, startExporter, testsOn, timesOf } from './measure.js';
import { pilotReport, write, writePilotRuns } from './workloads.js';

const IDLE_SECONDS = 180;

const seriesOn = async (exporter) =>
  Buffer.from(await exporter.scrape())
    .toString()
    .match(/^[^#]/gm).length;

export async function visibility(work, report) {
  const folder = join(work, 'live');
  let { tests } = writePilotRuns(folder, 40, 50);
  const exporter = startExporter([folder, '--state-dir', join(work, 'state')]);
  await exporter.ready;
  const delays = [];
  for (let number = 40; number < 140; number++) {
    write(join(folder, `run-${number}`, 'report.json'), pilotReport(number, 50));
    const finishedAt = performance.now();
    tests += 50;
    while ((await testsOn(exporter)) < tests) await pause(5);
    delays.push(performance.now() - finishedAt);
    await pause(100);
  }
  await exporter.stop();
  const p95 = quantile(delays, 0.95);
  report(
    'Finished file to `/metrics`',
    `p95 ${Math.round(p95)} ms, median ${Math.round(quantile(delays, 0.5))} ms`,
    p95 < 500,
  );
}

const scrapeTimes = (exporter, isDone) => timesOf(() => exporter.scrape(), 10, isDone);

export async function scrapes(work, report) {
  const folder = join(work, 'suites');
  const config = join(work, 'config.yaml');
  write(config, `watch: [{ path: suites, path_pattern: '{suite}/**' }]\nstate_dir: state\n`);
  let { tests } = writePilotRuns(join(folder, 'suite-0'), 5, 50);
  const exporter = startExporter(['--config', config]);
  await exporter.ready;
  let series;
  for (let suite = 1; (series = await seriesOn(exporter)) < 10_000; suite++) {
    tests += writePilotRuns(join(folder, `suite-${suite}`), 5, 50).tests;
    while ((await testsOn(exporter)) < tests) await pause(20);
  }
  const idle = quantile(await scrapeTimes(exporter, (count) => count === 1000), 0.99);

  tests += writePilotRuns(join(work, 'arriving'), 300, 50, 5).tests;
  renameSync(join(work, 'arriving'), join(folder, 'suite-0', 'arrived'));
  let isRecorded = false;
  const busyTimes = scrapeTimes(exporter, () => isRecorded);
  while ((await testsOn(exporter)) < tests) await pause(500);
  isRecorded = true;
  const times = await busyTimes;
  const busy = quantile(times, 0.99);
  await exporter.stop();
  report(
    `\`/metrics\` with ${series} series`,
    `p99 ${idle.toFixed(1)} ms idle; ${busy.toFixed(0)} ms over ${times.length} scrapes while the main workload is ingested`,
    idle < 20 && busy < 100,
  );
}

/** Scraped as Prometheus would. Memory is read over the last two thirds, once a start's garbage is collected. */
async function idleCost(exporter) {
  const before = exporter.cpuSeconds();
  const resident = [];
  for (let second = 0; second < IDLE_SECONDS; second += 15) {
    await pause(15_000);
    await exporter.scrape();
    resident.push(exporter.residentMb());
  }
  const share = (100 * (exporter.cpuSeconds() - before)) / IDLE_SECONDS;
  const most = Math.max(...resident.slice(resident.length / 3));
  return {
    text: `${share.toFixed(2)}% of a core and ${Math.round(most)} MB`,
    isMet: share < 1 && most < 150,
  };
}

export async function manyFolders(work, report) {
  const folder = join(work, 'many');
  const { tests } = writePilotRuns(folder, 15_000, 1);
  const args = [folder, '--state-dir', join(work, 'state')];
  let exporter = startExporter(args);
  const firstStart = await exporter.ready;
  const afterFirstStart = await idleCost(exporter);
  const restarts = [];
  for (let round = 0; round < 3; round++) {
    await exporter.stop();
    exporter = startExporter(args);
    restarts.push(await exporter.ready);
  }
  check('tests after a restart', await testsOn(exporter), tests);
  const restart = quantile(restarts, 0.5);
  report(
    'Restart with 15,000 result folders',
    `ready in ${restart.toFixed(2)} s (the first start took ${firstStart.toFixed(1)} s)`,
    restart < 2,
  );
  const afterRestart = await idleCost(exporter);
  await exporter.stop();
  report(
    'Idle with those folders',
    `${afterRestart.text} after a restart; ${afterFirstStart.text} after the first start`,
    afterRestart.isMet && afterFirstStart.isMet,
  );
}
