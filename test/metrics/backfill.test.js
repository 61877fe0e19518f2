import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openLedger, openLedgerToRead } from '../../src/ledger/index.js';
import { writeHistory } from '../../src/metrics/backfill/index.js';
import { runCommand } from '../support/command.js';
import { filesOf, tempDir } from '../support/files.js';
import { figuresOf, runEnding } from '../support/grafana-runs.js';
import { parseMetrics } from '../support/metrics-text.js';
import { DAY, HOUR, manualClock, MINUTE, startService } from '../support/service.js';

const NOW = Date.parse('2026-06-01T12:34:56Z');
const RUNS = [3, 1, 2].map((days) => runEnding(`run${days}`, NOW - days * DAY, { failed: days - 1 }));
const SCOPE = 'suite="shop",format="testpilot",ref_kind="default"';
const PASSED = `testrun_tests_total{${SCOPE},outcome="passed"}`;

const start = (runs = RUNS, more = {}) =>
  startService({ clock: manualClock(NOW), files: filesOf(runs), ...more });

/** Each series' `[time, value]` pairs, in the order written. */
function seriesOf(text) {
  const series = new Map();
  for (const line of text.split('\n').filter((each) => /^\w/.test(each))) {
    const [, name, value, time] = /^(.*) (\S+) (\S+)$/.exec(line);
    if (!series.has(name)) series.set(name, []);
    series.get(name).push([Math.round(time * 1000), Number(value)]);
  }
  return series;
}

async function backfill({ settings }, options = {}) {
  const ledger = openLedgerToRead(settings.stateDirectory);
  const defaults = {
    since: 0,
    until: NOW,
    stepMs: HOUR,
    everySeries: false,
    labels: {},
    gauges: settings.gauges,
  };
  let text = '';
  for await (const chunk of writeHistory(ledger, { ...defaults, ...options })) text += chunk;
  ledger.close();
  return { text, series: seriesOf(text) };
}

function samplesAt(text, time) {
  const stamp = ` ${(time / 1000).toFixed(3)}`;
  return parseMetrics(
    text
      .split('\n')
      .filter((line) => line.endsWith(stamp))
      .join('\n'),
  );
}

function withoutRepeats(values) {
  return values.filter((value, index) => value !== values[index - 1]);
}

describe('the history', () => {
  it('keeps each family and each series together, with times rising', async () => {
    const { text, series } = await backfill(await start());
    expect(text.endsWith('\n# EOF\n')).toBe(true);
    const families = [...text.matchAll(/^# TYPE (\w+) \w+\n((?:\w.*\n)+)/gm)];
    expect(new Set(families.map(([, name]) => name)).size).toBe(text.match(/^# TYPE/gm).length);
    for (const [, name, lines] of families) {
      const samples = lines.trimEnd().split('\n');
      expect(samples.every((line) => line.startsWith(name))).toBe(true);
      const labelSets = withoutRepeats(
        samples.map((line) => /\{(.*?)(,le="[^"]+")?\} \S+ \S+$/.exec(line)[1]),
      );
      expect(new Set(labelSets).size, name).toBe(labelSets.length);
    }
    for (const [name, points] of series)
      expect(
        points.every(([time], index) => index === 0 || time > points[index - 1][0]),
        name,
      ).toBe(true);
  });

  it('starts every counter at zero, and raises it when its runs ended, whatever order they were found in', async () => {
    const { series } = await backfill(await start());
    for (const [name, points] of series) {
      if (!/^\w+_(total|bucket|sum|count)\{/.test(name)) continue;
      const values = points.map(([, value]) => value);
      expect(values[0], name).toBe(0);
      expect(values, name).toEqual(values.toSorted((a, b) => a - b));
    }
    for (const [time, value] of series.get(PASSED)) {
      const { tests, failures } = figuresOf(RUNS, -Infinity, time);
      expect(value).toBe(tests - failures);
    }
    expect(series.get(PASSED)).toContainEqual([NOW - 2 * DAY, 5]);
  });

  it('ends with exactly the samples of the live page', async () => {
    const service = await start();
    const { text } = await backfill(service);
    const written = (samples) => samples.map((sample) => JSON.stringify(sample)).sort();
    expect(written(samplesAt(text, NOW).samples)).toEqual(written((await service.metrics()).results()));
  });

  it('has the gauges as they stood then, and ends those that have gone', async () => {
    const { series } = await backfill(await start());
    const values = (name) => withoutRepeats(series.get(name).map(([, value]) => value));
    expect(values(`testrun_pass_ratio{${SCOPE},window="last"}`)).toEqual([0.5, 0.75, 1]);
    const lastRuns = [...series].filter(([name]) => name.startsWith('testrun_last_run_info'));
    const spans = lastRuns.map(([, points]) => [points[0][0], points.at(-1)[0]]).sort(([a], [b]) => a - b);
    expect(spans.map(([from]) => from)).toEqual([NOW - 3 * DAY, NOW - 2 * DAY, NOW - DAY]);
    expect(spans[0][1]).toBeLessThan(spans[1][0]);
  });

  it('repeats the headlines at each step, and other series only daily unless asked', async () => {
    const service = await start();
    const longestGap = ({ series }, name) => {
      const times = series.get(name).map(([time]) => time);
      return Math.max(...times.slice(1).map((time, index) => time - times[index]));
    };
    const detail = `testrun_waits_total{${SCOPE}}`;
    const usual = await backfill(service, { stepMs: 5 * MINUTE });
    expect(longestGap(usual, PASSED)).toBe(5 * MINUTE);
    expect(longestGap(usual, detail)).toBe(DAY);
    expect(longestGap(await backfill(service, { stepMs: 6 * HOUR, everySeries: true }), detail)).toBe(
      6 * HOUR,
    );
  });

  it('writes one change a step, however many runs ended in it', async () => {
    const runs = [1, 2, 3, 4].map((minutes) => runEnding(`run${minutes}`, NOW - minutes * MINUTE));
    const { series } = await backfill(await start(runs));
    expect(series.get(PASSED).map(([, value]) => value)).toEqual([0, 16, 16]);
  });

  it('holds only the time from since to until, with the totals of what came before', async () => {
    const [since, until] = [NOW - 2.5 * DAY, NOW - 1.5 * DAY];
    const { text, series } = await backfill(await start(), { since, until });
    const times = [...series.values()].flat().map(([time]) => time);
    expect([Math.min(...times), Math.max(...times)]).toEqual([since, until]);
    expect(samplesAt(text, since).sum('runs_total')).toBe(1);
    expect(samplesAt(text, since).sum('pass_ratio', { window: 'last' })).toBe(0.5);
    expect(samplesAt(text, until).sum('runs_total')).toBe(2);
  });

  it('does not fill the years after a stray old report', async () => {
    const stray = runEnding('stray', Date.parse('1999-01-01T00:00:30Z'));
    const { series } = await backfill(await start([stray, ...RUNS]));
    expect(series.get(PASSED).length).toBeLessThan(35 * 24);
    expect(series.get(PASSED).at(-1)).toEqual([NOW, 13]);
  });

  it('does not bring back a suite that has left the page', async () => {
    const until = NOW + 40 * DAY;
    expect(samplesAt((await backfill(await start(), { until })).text, until).samples).toEqual([]);
  });

  it('is only an end mark where nothing was recorded', async () => {
    expect((await backfill(await start([]))).text).toBe('# EOF\n');
  });
});

describe('the backfill command', () => {
  const command = ({ settings }, ...args) =>
    runCommand(['backfill', '--state-dir', settings.stateDirectory, ...args]);

  it('prints history beside a running exporter, with the given labels on every series', async () => {
    const labels = ['--label', 'job=testrun', '--label', 'instance=a="b":9464'];
    const { code, stdout, stderr } = await command(
      await start(),
      ...labels,
      '--until',
      '2026-05-31',
      '--step',
      '6h',
    );
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    const targets = parseMetrics(stdout).samples.map(({ labels: { job, instance } }) => `${job} ${instance}`);
    expect(new Set(targets)).toEqual(new Set(['testrun a="b":9464']));
    expect(samplesAt(stdout, Date.parse('2026-05-31T00:00:00Z')).sum('runs_total')).toBe(2);
  });

  it('never writes a sample in the future, and warns when the labels of a scrape are missing', async () => {
    const service = await startService({ files: runEnding('run', Date.now() - HOUR).files });
    const { stdout, stderr } = await command(service, '--since', '2h', '--until', '2199-01-01T00:00:00Z');
    expect(seriesOf(stdout).get(PASSED).at(-1)[0]).toBeLessThanOrEqual(Date.now());
    expect(stderr).toContain('job and instance');
  });

  it.each([
    [['--label', 'job'], 'NAME=VALUE'],
    [['--label', 'suite=x'], 'reserved'],
    [['--label', 'team=x'], 'already has "team"'],
    [['--until', 'yesterday'], '--until needs a time'],
    [['--since', '1h', '--until', '2h'], 'later than --since'],
    [['--step', '5'], '--step needs a duration'],
  ])('refuses %j with exit code 2', async (args, message) => {
    const result = await command(await start(RUNS, { watch: { labels: { team: 'web' } } }), ...args);
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  it("reads the default state where none is named, and the examples' only if there is no other", async () => {
    const cwd = tempDir();
    const run = async () => (await runCommand(['backfill'], { cwd })).stderr;
    expect(await run()).toContain(join('.testrun-exporter', 'ledger.db'));
    openLedger(join(cwd, '.testrun-exporter-examples')).close();
    expect(await run()).toContain('/readyz');
    const { settings, stop } = await start();
    await stop();
    cpSync(settings.stateDirectory, join(cwd, '.testrun-exporter'), { recursive: true });
    expect((await runCommand(['backfill'], { cwd })).stdout).toContain('testrun_tests_total');
  });

  it('fails where there is no state, or the first catch-up has not ended', async () => {
    const directory = join(tempDir(), 'state');
    const run = () => runCommand(['backfill', '--state-dir', directory]);
    expect(await run()).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('no readable state'),
    });
    openLedger(directory).close();
    expect(await run()).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('/readyz') });
  });
});
