/** Allure writes a file an attempt, so its cost must grow with the number of files and no faster. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { check, startExporter, testsOn } from './measure.js';

const SIZES = [5000, 20_000];
const FILES_PER_SECOND = 500;
const BURST = 25;
const RETRY_EVERY = 50;
/** How much more a file may cost in the larger folder. */
const TOLERANCE = 1.5;

/** One synthetic attempt. Every fiftieth fails, and the next file is its retry. */
function writeResult(directory, number, start) {
  const test = number % RETRY_EVERY === 1 ? number - 1 : number;
  const isFailed = number % RETRY_EVERY === 0;
  const step = (name, steps = []) => ({ name, status: 'passed', start, stop: start + 1, steps });
  const result = {
    uuid: randomUUID(),
    historyId: `history-${test}`,
    ...step(`test ${test}`, [step('open'), step('act', [step('click'), step('wait')]), step('check')]),
    ...(isFailed && { status: 'failed', statusDetails: { message: 'AssertionError: 41 is not 42' } }),
    labels: [{ name: 'suite', value: `suite ${test % 100}` }],
  };
  writeFileSync(join(directory, `${result.uuid}-result.json`), JSON.stringify(result));
}

function start(work, name, fill = () => undefined) {
  const directory = join(work, name);
  mkdirSync(directory);
  fill(directory);
  return { directory, exporter: startExporter([directory, '--state-dir', join(work, `${name}-state`)]) };
}

const testsIn = (files) => files - files / RETRY_EVERY;

async function backlog(work, files) {
  const from = Date.now() - 24 * 3_600_000;
  const { exporter } = start(work, `backlog-${files}`, (directory) => {
    for (let number = 0; number < files; number++) writeResult(directory, number, from + 2 * number);
  });
  const seconds = await exporter.ready;
  const cpuSeconds = exporter.cpuSeconds();
  check('tests', await testsOn(exporter), testsIn(files));
  await exporter.stop();
  return { cpuSeconds, note: `ready in ${seconds.toFixed(1)} s` };
}

async function landing(work, files) {
  const { directory, exporter } = start(work, `landing-${files}`);
  await exporter.ready;
  const idleSeconds = exporter.cpuSeconds();
  let time = 0;
  for (let number = 0; number < files; number++) {
    // A retry follows its failure at once, however this process is held up.
    time = number % RETRY_EVERY === 1 ? time + 1 : Math.max(time + 1, Date.now() - BURST);
    writeResult(directory, number, time);
    if (number % BURST === BURST - 1) await sleep((1000 * BURST) / FILES_PER_SECOND);
  }
  const landedAt = exporter.elapsed();
  while ((await testsOn(exporter)) < testsIn(files) && exporter.elapsed() < landedAt + 300) await sleep(250);
  const note = `all counted ${(exporter.elapsed() - landedAt).toFixed(1)} s after the last`;
  const cpuSeconds = exporter.cpuSeconds() - idleSeconds;
  check('tests', await testsOn(exporter), testsIn(files));
  await exporter.stop();
  return { cpuSeconds, note };
}

export async function allure(work, report) {
  for (const [title, measure] of [
    ['there at the start', backlog],
    [`landing at up to ${FILES_PER_SECOND} a second`, landing],
  ]) {
    let smallest;
    for (const files of SIZES) {
      const { cpuSeconds, note } = await measure(work, files);
      const perFileMs = (1000 * cpuSeconds) / files;
      const result = `${cpuSeconds.toFixed(1)} s of CPU, ${perFileMs.toFixed(2)} ms a file; ${note}`;
      report(`${files} Allure files, ${title}`, result, smallest && perFileMs <= smallest * TOLERANCE);
      smallest ??= perFileMs;
    }
  }
}
