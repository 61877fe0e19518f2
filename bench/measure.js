/** Starting programs, and reading their cost from /proc. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const TICKS_PER_SECOND = 100;

export function quantile(values, q) {
  return values.toSorted((a, b) => a - b)[Math.ceil(q * values.length) - 1];
}

/** In megabytes. `field` is VmRSS for now, or VmHWM for the peak. */
function memoryOf(pid, field) {
  const match = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  return (Number(match?.[1] ?? 0) * 1024) / 1e6;
}

function cpuSecondsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** Runs Node on a script to its end. Resolves to its seconds and its peak memory. */
export async function runNode(args, options = {}) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'], ...options });
  let peakMb = 0;
  const sampler = setInterval(() => (peakMb = Math.max(peakMb, memoryOf(child.pid, 'VmHWM'))), 50);
  const [code] = await once(child, 'exit');
  clearInterval(sampler);
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}`);
  return { seconds: (performance.now() - startedAt) / 1000, peakMb };
}

/** `serve` on loopback. `ready` resolves to the seconds from its start until it has caught up. */
export function startExporter(args, env = {}) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [MAIN, 'serve', ...args, '--port', '0'], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const elapsed = () => (performance.now() - startedAt) / 1000;
  const logged = (pattern) =>
    new Promise((resolve) =>
      child.stderr.on('data', (text) => pattern.test(text) && resolve(pattern.exec(text))),
    );
  let lastLines = '';
  child.stderr.on('data', (text) => (lastLines = (lastLines + text).slice(-2000)));
  const exited = once(child, 'exit').then(([code]) => {
    if (code !== 0) throw new Error(`The exporter exited with ${code}:\n${lastLines}`);
  });
  const url = logged(/Serving (http:\/\/[^/]+)/).then((match) => match[1]);
  return {
    url,
    elapsed,
    ready: logged(/"Ready/).then(elapsed),
    scrape: async () =>
      (
        await fetch(`${await url}/metrics`, { headers: { accept: 'application/openmetrics-text' } })
      ).arrayBuffer(),
    residentMb: () => memoryOf(child.pid, 'VmRSS'),
    peakMb: () => memoryOf(child.pid, 'VmHWM'),
    cpuSeconds: () => cpuSecondsOf(child.pid),
    stop: () => child.kill() && exited,
  };
}

/** The sum of one metric's series on a scraped page. */
export function sumOf(page, name) {
  const samples = Buffer.from(page)
    .toString()
    .matchAll(new RegExp(`^${name}(?:\\{.*?\\})? (\\S+)`, 'gm'));
  return [...samples].reduce((sum, [, value]) => sum + Number(value), 0);
}

export function check(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: expected ${expected}, got ${actual}`);
}

export const testsOn = async (exporter) => sumOf(await exporter.scrape(), 'testrun_tests_total');

/** How long each request took, of those made one after another until `isDone`. Both are given the request's number. */
export async function timesOf(request, pauseMs, isDone) {
  const times = [];
  while (!isDone(times.length)) {
    const startedAt = performance.now();
    await request(times.length);
    times.push(performance.now() - startedAt);
    if (pauseMs > 0) await pause(pauseMs);
  }
  return times;
}

export async function readWhole(answer) {
  const response = await answer;
  await response.arrayBuffer();
  check(response.url, response.status, 200);
}
