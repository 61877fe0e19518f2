/** States that released versions made with scripts/state-fixture.js. Each must open, whole, for good. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { STATE_VERSION } from '../../src/ledger/schema.js';
import { startCli, startExporter } from '../support/cli.js';
import { tempDir, writeTree } from '../support/files.js';
import { parseMetrics } from '../support/metrics-text.js';
import { startReceiver } from '../support/receiver.js';
import { HOUR, manualClock, startService } from '../support/service.js';
import { pilotReport, pilotTest } from '../support/testpilot.js';
import { describeTrial } from '../support/trials.js';

const read = (path) => readFileSync(join(import.meta.dirname, 'fixtures', path));
const { 'config.yaml': configFile, ...results } = unzipSync(read('results.zip'));

const seriesOf = ({ name, labels }) => name + JSON.stringify(labels);
const valuesOf = (samples) => Object.fromEntries(samples.map((sample) => [seriesOf(sample), sample.value]));
const countersOf = (metrics) =>
  valuesOf(metrics.results().filter(({ name }) => /_(total|bucket|sum|count)$/.test(name)));

/** The newest run of this suite stopped early. Version 1 had it in the windows. */
const tookStoppedRun = ({ name, labels }) =>
  labels.suite === 'benchmark' &&
  (name === 'testrun_last_run_partial' ||
    (name === 'testrun_configuration_info' && labels.configuration === 'careful-staging') ||
    ('window' in labels &&
      !('test_id' in labels) &&
      [undefined, 'careful-staging'].includes(labels.configuration)));

describe.each(Array.from({ length: STATE_VERSION }, (_, index) => index + 1))(
  'a state of version %i',
  (version) => {
    const expected = JSON.parse(gunzipSync(read(`version-${version}/expected.json.gz`)));
    const before = parseMetrics(expected.metrics);

    function open(env) {
      const home = writeTree(tempDir(), {
        'state/ledger.db': gunzipSync(read(`version-${version}/ledger.db.gz`)),
      });
      const config = parse(strFromU8(configFile));
      return startService({ home, dir: home, config, env, clock: manualClock(expected.madeAt) });
    }

    it('has every series that it had, with no result file left', async () => {
      const metrics = await (await open()).metrics();
      expect(Object.keys(before.by('format', 'tests_total'))).toHaveLength(9);
      expect(valuesOf(metrics.results())).toMatchObject(
        valuesOf(before.results().filter((sample) => !tookStoppedRun(sample))),
      );
      expect(metrics.by('window', 'pass_ratio', { suite: 'benchmark' })).toEqual({
        last: 0.5,
        recent: 0.625,
      });
    });

    it('sends its spans under the same ids', async () => {
      const receiver = await startReceiver();
      await open(receiver.env);
      await expect
        .poll(() => receiver.spans.map(({ traceId, spanId, name }) => [traceId, spanId, name]).sort())
        .toEqual(expected.spans.toSorted());
    });

    it('knows every result that it was made from', async () => {
      const service = await open();
      await service.land(results);
      await service.advance(24 * HOUR);
      expect(countersOf(await service.metrics())).toMatchObject(countersOf(before));
    });

    it('finishes the run that it left open', async () => {
      const service = await open();
      expect((await service.metrics()).sum('open_runs')).toBe(1);
      await service.land({ 'sharded/7/shard-2/report.json': pilotReport('late', [pilotTest('late')]) });
      const metrics = await service.metrics();
      expect(metrics.by('outcome', 'runs_total', { suite: 'sharded' })).toMatchObject({ passed: 1 });
      expect(metrics.sum('tests_total', { suite: 'sharded' })).toBe(2);
    });
  },
);

describeTrial('an upgrade from version 1', () => {
  const COPIES = 30_000;

  /** The fixture, with so many more executions of one test that an upgrade takes a while. */
  function largeState() {
    const state = writeTree(tempDir(), { 'ledger.db': gunzipSync(read('version-1/ledger.db.gz')) });
    const old = new Sqlite(join(state, 'ledger.db'));
    old.exec(`
      CREATE TEMP TABLE copies AS
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${COPIES})
        SELECT 1000 + n AS copy, tests.*, recorded_at, body
        FROM numbers, (SELECT * FROM tests WHERE outcome = 'passed' AND summary ->> 'steps' IS NULL LIMIT 1) AS tests
          JOIN documents ON documents.id = document_id;
      INSERT INTO documents SELECT copy, recorded_at, json_set(body, '$.key', printf('%032x', copy)) FROM copies;
      INSERT INTO tests SELECT copy, printf('%032x', copy), run_id, part_id, history_key, fingerprint, abandoned, outcome,
        start_time, end_time, trace_id, root, copy, summary FROM copies`);
    const results = old
      .prepare('SELECT (SELECT count(*) FROM tests) + (SELECT count(*) FROM groups)')
      .pluck()
      .get();
    old.close();
    return { state, results, args: [tempDir(), '--state-dir', state] };
  }

  it('shows its progress, and loses nothing to a kill -9 in the middle', async () => {
    const { state, results, args } = largeState();
    const first = startCli(['serve', ...args, '--port', '0']);
    await new Promise((resolve) =>
      first.child.stderr.on('data', () => / 20% of /.test(first.output.stderr) && resolve()),
    );
    await first.stop('SIGKILL');

    const { stderr } = await (await startExporter(args)).stop();
    expect(first.output.stderr + stderr).toMatch(/Upgrading the state from version 1 to 2: 100%/);
    const upgraded = new Sqlite(join(state, 'ledger.db'));
    expect(upgraded.prepare('SELECT count(*) FROM results').pluck().get()).toBe(results);
    upgraded.close();
    expect(readdirSync(state).sort()).toEqual(['ledger.db', 'ledger.lock', 'reading']);
  });
});
