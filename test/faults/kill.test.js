import { appendFileSync, mkdirSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { startCli, startExporter } from '../support/cli.js';
import { tempDir, writeTree } from '../support/files.js';
import { scrape } from '../support/metrics-text.js';
import { waitFor } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { expectedTotals, randomRuns, seededRandom, SHARDS, totalsOn } from './support/workload.js';

const KILLS = Number(process.env.FAULT_KILLS ?? 7);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const RUNS_PER_KILL = 3;
/**
 * In turn: before it listens, while files land, while it catches up, with a request unanswered, while its thread reads
 * a file, and together with an admin action.
 */
const MOMENTS = ['start-up', 'landing', 'catch-up', 'delivery', 'reading', 'admin', 'landing'];
/** Those that leave the totals as they are. */
const ADMIN_ACTIONS = [() => ['redact'], (file) => ['backup', file], () => ['accept', 'plain']];

const CONFIG = {
  watch: [{ path: 'plain' }, { path: 'sharded', path_pattern: '{run}/shard-{shard}/**', shards: SHARDS }],
  state_dir: 'state',
  settle_time: '200ms',
};

/** Writes each file in two pieces, as a runner that is not atomic would. The pauses are the workload's pace. */
async function land(home, runs, random) {
  for (const [path, content] of runs.flatMap(({ files }) => Object.entries(files))) {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    const cut = random(text.length);
    writeTree(home, { [path]: text.slice(0, cut) });
    await delay(random(12));
    appendFileSync(join(home, path), text.slice(cut));
  }
}

/** Remembers the highest value of every counter, and each time that one fell or left the page. Timings start anew. */
function counterWatch() {
  const highest = new Map();
  const watch = { scrapes: 0, falls: [] };
  watch.see = ({ samples }) => {
    const counters = samples.filter(({ name }) =>
      /^testrun_(?!exporter_.*_seconds_).*_(total|bucket|count|sum)$/.test(name),
    );
    const values = new Map(counters.map(({ name, labels, value }) => [name + JSON.stringify(labels), value]));
    for (const [series, before] of highest) {
      if (!(values.get(series) >= before)) watch.falls.push({ series, before, after: values.get(series) });
    }
    for (const [series, value] of values) highest.set(series, value);
    watch.scrapes++;
  };
  return watch;
}

/** The reading thread names its file on disk, until the file's results are stored. */
const isReading = (home) => statSync(join(home, 'state', 'reading'), { throwIfNoEntry: false })?.size > 0;

function hasStateOpen({ child }) {
  const folder = `/proc/${child.pid}/fd`;
  try {
    return readdirSync(folder).some((name) => readlinkSync(join(folder, name)).endsWith('ledger.db'));
  } catch {
    return false;
  }
}

/** Resolves as soon as a condition holds, or when `ended` has. */
async function until(holds, ended) {
  let isOver = false;
  void ended.then(() => (isOver = true));
  while (!isOver && !holds()) await delay(1);
}

async function scrapeUntilDead({ child }, url, watch) {
  while (!child.killed) {
    await scrape(url).then(watch.see, () => {});
    await delay(20);
  }
}

it(
  `counts exactly once and delivers every span through ${KILLS} kill -9s (seed ${SEED})`,
  { timeout: 120_000 + KILLS * 30_000 },
  async () => {
    const random = seededRandom(SEED);
    const runs = randomRuns(random, KILLS * RUNS_PER_KILL, Date.now());
    const home = writeTree(tempDir(), { 'config.yaml': stringify(CONFIG) });
    for (const { path } of CONFIG.watch) mkdirSync(join(home, path));
    const receiver = await startReceiver();
    const args = ['--config', join(home, 'config.yaml'), '--port', '0'];
    const watch = counterWatch();
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url };
    const struck = { reading: 0, admin: 0 };
    let startUpMs = 500;

    for (let kill = 0; kill < KILLS; kill++) {
      const moment = MOMENTS[kill % MOMENTS.length];
      const share = random(1000) / 1000;
      const writes = seededRandom(random(2 ** 32));
      const landRuns = () => land(home, runs.slice(kill * RUNS_PER_KILL, (kill + 1) * RUNS_PER_KILL), writes);
      const spawnedAt = performance.now();
      const exporter = startCli(['serve', ...args], { env });
      const logged = (pattern) => waitFor(exporter, async () => pattern.exec(exporter.output.stderr));
      const going = [];
      if (moment === 'start-up' || moment === 'catch-up') going.push(landRuns());
      // Most of a start is Node loading modules; the state is opened in its last part.
      if (moment === 'start-up') await delay(startUpMs * (0.6 + 0.4 * share));
      else {
        const [, url] = await logged(/Serving (http:\/\/[^/]+)/);
        startUpMs = performance.now() - spawnedAt;
        going.push(scrapeUntilDead(exporter, url, watch));
        if (moment !== 'catch-up') await logged(/Ready/).then(() => going.push(landRuns()));
        if (moment === 'delivery') {
          // The backend may or may not have stored what it never acknowledged.
          receiver.answer = () => exporter.stop('SIGKILL').then(() => (share < 0.5 ? 'reset' : undefined));
          await exporter.exited;
          receiver.answer = undefined;
        } else if (moment === 'reading') {
          await until(
            () => isReading(home),
            going.at(-1).then(() => delay(2000)),
          );
          await delay(share * 10);
        } else if (moment === 'admin') {
          const action = ADMIN_ACTIONS[random(ADMIN_ACTIONS.length)](join(home, `backup-${kill}.db`));
          const admin = startCli(['admin', ...action, '--config', join(home, 'config.yaml')]);
          await until(() => hasStateOpen(admin), admin.exited);
          await delay(share * 200);
          going.push(admin.stop('SIGKILL').then(({ signal }) => (struck.admin += signal === 'SIGKILL')));
        } else await delay(share * (moment === 'landing' ? 600 : 400));
      }
      const { signal, stderr } = await exporter.stop('SIGKILL');
      expect(signal, stderr).toBe('SIGKILL');
      expect(stderr).not.toContain('"level":"error"');
      await Promise.all(going);
      struck.reading += isReading(home);
    }

    const exporter = await startExporter(args, { env });
    const expected = expectedTotals(runs);
    await expect.poll(async () => totalsOn(await exporter.metrics())).toEqual(expected);
    await expect.poll(async () => (await exporter.metrics()).sum('spans_pending')).toBe(0);
    const metrics = await exporter.metrics();
    watch.see(metrics);
    expect(watch.falls).toEqual([]);
    expect(metrics.sum('results_revised_total') ?? 0).toBe(0);

    const spans = new Map(receiver.spans.map((span) => [span.traceId + span.spanId, span]));
    const delivered = {};
    for (const { attributes, traceId, parentSpanId } of spans.values()) {
      delivered[attributes['testrun.kind']] = (delivered[attributes['testrun.kind']] ?? 0) + 1;
      if (parentSpanId) expect(spans.has(traceId + parentSpanId)).toBe(true);
    }
    const { runs: run, tests: test, steps: step, actions: action } = expected;
    expect(delivered).toEqual({ run, test, step, action });
    expect(metrics.sum('spans_sent_total')).toBe(spans.size);
    if (process.env.FAULT_KILLS)
      console.log({
        ...expected,
        struck,
        scrapes: watch.scrapes,
        spans: spans.size,
        received: receiver.spans.length,
      });
  },
);
