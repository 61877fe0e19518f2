import { chmodSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Recorder } from '../../src/ingest/index.js';
import { StateError } from '../../src/ledger/index.js';
import { runCli, startExporter } from '../support/cli.js';
import { filesOf, tempDir, writeTree } from '../support/files.js';
import { DAY, HOUR, SECOND, startService } from '../support/service.js';
import { pilotReport, pilotTest, resultFiles } from '../support/testpilot.js';
import { damage, expectRefusal, ordinaryUser } from './support/conditions.js';
import { expectedTotals, plainRuns, totalsOn } from './support/workload.js';

const early = plainRuns(3, { prefix: 'early' });
const late = plainRuns(30, { prefix: 'late', seed: 2 });
const env = { TESTRUN_PUSH_TOKEN: 'a-token-for-these-tests' };

const stateOf = ({ home }) => join(home, 'state');
const totalsOf = async (service) => totalsOn(await service.metrics());
const isWritable = async (service) => (await service.metrics()).sum('state_writable') === 1;
const serveArgs = (home) => [join(home, 'results'), '--state-dir', join(home, 'state')];
const serve = (home, options) => runCli(['serve', ...serveArgs(home), '--port', '0'], options);

/** SQLite refuses to grow past this limit with the error of a full disk. Returns a function that makes room. */
function fillDisk({ ledger: { db } }) {
  db.connection.pragma('max_page_count = 1');
  return () => db.connection.pragma('max_page_count = 1000000');
}

function push({ url }, count) {
  const tests = Array.from({ length: count }, (_, index) => ({ name: `t${index}`, outcome: 'passed' }));
  return fetch(`${url}/api/v1/runs?suite=pushed`, {
    method: 'POST',
    headers: { authorization: `Bearer ${env.TESTRUN_PUSH_TOKEN}` },
    body: JSON.stringify({ testrun: 1, runs: [{ id: `run-of-${count}`, tests }] }),
  });
}

describe('a full disk', () => {
  it('is logged once, shows no count that was not stored, and loses nothing once there is room', async () => {
    const service = await startService({ files: filesOf(early) });
    const makeRoom = fillDisk(service);
    await service.land(filesOf(late));
    await service.advance(HOUR);
    expect(service.warnings()).toEqual([expect.stringMatching(/^The disk that holds .* is full/)]);
    expect(await isWritable(service)).toBe(false);
    const stored = service.ledger.db.count('results');
    expect((await totalsOf(service)).tests).toBe(stored);

    makeRoom();
    await service.advance(SECOND);
    const expected = expectedTotals([...early, ...late]);
    expect(await totalsOf(service)).toEqual(expected);
    expect(await isWritable(service)).toBe(true);
    expect(service.spans()).toHaveLength(expected.runs + expected.tests + expected.steps + expected.actions);
  });

  it('refuses a push with 503, is not hidden by one that stores nothing, and passes by itself', async () => {
    const service = await startService({ env });
    expect((await push(service, 1)).status).toBe(200);
    const makeRoom = fillDisk(service);
    const refused = await push(service, 2000);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '5']);
    expect((await push(service, 1)).status).toBe(200);
    await service.advance(SECOND);
    expect([await isWritable(service), (await totalsOf(service)).tests]).toEqual([false, 1]);

    makeRoom();
    await service.advance(SECOND);
    expect(await isWritable(service)).toBe(true);
    expect((await push(service, 2000)).status).toBe(200);
    expect((await totalsOf(service)).tests).toBe(2001);
  });
});

describe('a state that turns read-only', () => {
  it('is reported when only housekeeping meets it', async () => {
    const service = await startService({ files: filesOf(early) });
    service.ledger.db.connection.pragma('query_only = ON');
    await service.advance(31 * DAY);
    expect(service.warnings()).toEqual([expect.stringContaining('cannot be written')]);
    expect(await isWritable(service)).toBe(false);
  });
});

describe('a damaged state', () => {
  it.each(['meta', 'series', 'runs', 'files', 'outbox', 'destinations'])(
    'is named at the start when its table of %s is hit',
    async (table) => {
      const service = await startService({ files: filesOf(early) });
      await service.stop();
      damage(stateOf(service), table);
      const error = await service.restart().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(StateError);
      expect(error.message).toMatch(/ledger\.db is damaged/);
    },
  );

  it('ends the command with advice that works', async () => {
    const service = await startService({ files: filesOf(early) });
    await service.stop();
    const path = join(stateOf(service), 'ledger.db');
    writeFileSync(path, readFileSync(path).fill(7, 0, 100));
    await expectRefusal(serve(service.home), /ledger\.db is damaged .* move it away/);
    renameSync(path, `${path}.damaged`);
    expect(await totalsOf(await service.restart())).toEqual(expectedTotals(early));
  });

  it.each(['results', 'runs', 'results and series'])(
    'is logged once while running (%s), and the last true figures stay on the page',
    async (tables) => {
      const service = await startService({ files: filesOf(early) });
      const { connection } = service.ledger.db;
      connection.pragma('wal_checkpoint(TRUNCATE)');
      damage(stateOf(service), ...tables.split(' and '));
      connection.pragma('shrink_memory');
      await service.land(filesOf(late));
      await service.advance(HOUR);
      expect(service.warnings()).toEqual([expect.stringMatching(/ledger\.db is damaged/)]);
      expect([await isWritable(service), await totalsOf(service)]).toEqual([false, expectedTotals(early)]);
    },
  );
});

describe('serve refuses to start', () => {
  it('on a state from a newer version, and leaves it as it was', async () => {
    const service = await startService({ files: filesOf(early) });
    await service.stop();
    const path = join(stateOf(service), 'ledger.db');
    new Sqlite(path).exec('PRAGMA user_version = 999').close();
    const before = readFileSync(path);
    await expectRefusal(serve(service.home), /written by a newer testrun-exporter/);
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  it('on a state or a port that is in use, and the first process goes on', async () => {
    const service = await startService({ files: filesOf(early) });
    await expectRefusal(serve(service.home), /in use by another testrun-exporter/);
    const onSamePort = runCli(['serve', ...serveArgs(tempDir()), '--port', new URL(service.url).port]);
    await expectRefusal(onSamePort, /the port is in use/);
    await service.land(filesOf(late));
    expect(await totalsOf(service)).toEqual(expectedTotals([...early, ...late]));
  });

  it('on a read-only state, and has lost nothing once it is writable', async (context) => {
    const { home, user } = ordinaryUser(context);
    writeTree(join(home, 'results'), filesOf(early));
    await (await startExporter(serveArgs(home), user)).stop();
    const state = join(home, 'state');
    chmodSync(join(state, 'ledger.db'), 0o444);
    await expectRefusal(serve(home, user), /cannot be written .* owner, permissions/);
    for (const name of readdirSync(state)) chmodSync(join(state, name), 0o644);
    writeTree(join(home, 'results'), filesOf(late));
    const exporter = await startExporter(serveArgs(home), user);
    expect(await totalsOf(exporter)).toEqual(expectedTotals([...early, ...late]));
  });
});

describe('a bug in the exporter', () => {
  function breakOn(method, isHit) {
    const real = Recorder.prototype[method];
    const spy = vi.spyOn(Recorder.prototype, method).mockImplementation(function* (subject) {
      const result = yield* real.call(this, subject);
      if (isHit(subject)) throw new TypeError('injected');
      return result;
    });
    onTestFinished(() => spy.mockRestore());
  }

  it('costs only the file that meets it', async () => {
    breakOn('record', ({ run }) => run.id === 'tpreport_bad');
    const files = { ...filesOf(early), 'bad/report.json': pilotReport('bad', [pilotTest('bad')]) };
    const service = await startService({ files });
    expect(await totalsOf(service)).toEqual(expectedTotals(early));
    expect((await service.metrics()).sum('unreadable_files')).toBe(1);
  });

  it('costs only the run that cannot be closed, and is logged once', async () => {
    breakOn('close', ({ header }) => header.id === 'tpreport_bad');
    const unfinished = (name) => resultFiles(name, pilotReport(name, [pilotTest(name)]));
    const service = await startService({ files: { ...unfinished('bad'), ...unfinished('good') } });
    await service.advance(HOUR);
    const metrics = await service.metrics();
    expect(['ready', 'runs_total', 'open_runs'].map((name) => metrics.sum(name))).toEqual([1, 1, 1]);
    expect(service.warnings()).toEqual([expect.stringContaining('A run could not be closed')]);
  });
});
