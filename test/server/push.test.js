import { request } from 'node:http';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Baseline } from '../../src/history/gate/baseline.js';
import { tempDir, writeTree } from '../support/files.js';
import { manualClock, MINUTE, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';

const TOKEN = 'push-token-1';
const AUTHORISED = { authorization: `Bearer ${TOKEN}` };

const result = (name, fields) => ({
  name,
  outcome: 'passed',
  startTime: iso(T0),
  durationMs: 900,
  ...fields,
});
const documentOf = (fields) => ({ testrun: 1, suite: 'web', tests: [result('pays')], ...fields });

async function startTaking({ push, config, env = { TESTRUN_PUSH_TOKEN: TOKEN }, ...options } = {}) {
  const clock = manualClock(T0 + MINUTE);
  const service = await startService({ clock, env, config: { server: { push }, ...config }, ...options });
  const post = async (body, { query = '', headers = AUTHORISED } = {}) => {
    const response = await fetch(`${service.url}/api/v1/runs${query}`, {
      method: 'POST',
      headers,
      duplex: 'half',
      body: body.constructor === Object ? JSON.stringify(body) : body,
    });
    return { status: response.status, headers: response.headers, ...(await response.json()) };
  };
  return { ...service, post };
}

describe('a pushed document', () => {
  it('is on the metrics page by the time of the answer, which links to its trace', async () => {
    const service = await startTaking({
      config: { traces: { link: 'http://jaeger.test/trace/{trace_id}' } },
    });
    const { runs } = await service.post(documentOf({ labels: { team: 'cart' } }));
    const { traceId } = service.spans()[0];
    expect(runs).toEqual([
      {
        suite: 'web',
        outcome: 'passed',
        closed: true,
        late: false,
        traceId,
        traceLink: `http://jaeger.test/trace/${traceId}`,
        tests: { added: 1, known: 0, revised: 0 },
      },
    ]);
    expect((await service.metrics()).sum('runs_total', { suite: 'web', team: 'cart' })).toBe(1);
  });

  it('counts once when it has no ids and no times, gzipped or not, across a restart', async () => {
    const body = JSON.stringify(documentOf({ tests: [{ name: 'pays', outcome: 'failed' }] }));
    const first = await startTaking();
    await first.post(body);
    await first.stop();
    const second = await startTaking({ home: first.home });
    await second.advance(MINUTE);
    expect((await second.post(gzipSync(body))).runs[0].tests).toEqual({ added: 0, known: 1, revised: 0 });
    const page = await second.metrics();
    expect([page.sum('runs_total'), page.sum('tests_total')]).toEqual([1, 1]);
  });

  it('takes suite and labels from the query over its own, and drops empty labels', async () => {
    const service = await startTaking();
    await service.post(documentOf({ labels: { team: 'a', os: '' } }), { query: '?suite=api&label=team=b=c' });
    expect(service.ledger.totals.scopes().map(({ labels }) => labels)).toEqual([
      { suite: 'api', team: 'b=c', format: 'testrun', ref_kind: 'default' },
    ]);
  });

  it("is redacted by the server's own settings, and keeps links but no paths", async () => {
    const service = await startTaking({ config: { redaction: { patterns: ['ACCT-\\d+'] } } });
    const test = result('pays as ACCT-77', {
      actions: [{ name: 'type', type: 'type', typedText: 'hunter22' }],
      explanation: 'hunter22 was refused',
      artifacts: [
        { kind: 'video', path: '../local-clip.webm' },
        { kind: 'screenshot', path: 'local-shot.png', url: 'https://ci.test/shot.png' },
      ],
    });
    await service.post(documentOf({ tests: [test] }));
    const stored = JSON.stringify(service.ledger.readRun(service.ledger.runs.all()[0]));
    expect(stored).toContain('https://ci.test/shot.png');
    expect(stored).not.toMatch(/ACCT-77|hunter22|local-/);
  });
});

describe('pushed shards', () => {
  const shard = (name, test, fields) =>
    documentOf({ runId: '41', shard: { name, total: 2 }, tests: [result(test, fields)] });

  it('wait for each other from when they arrive, however old their results', async () => {
    const service = await startTaking({ push: { run_timeout: '30m' } });
    await service.advance(600 * MINUTE);
    await service.post(shard('1', 'pays'));
    await service.advance(29 * MINUTE);
    expect((await service.metrics()).sum('open_runs')).toBe(1);
    await service.advance(2 * MINUTE);
    expect((await service.metrics()).sum('runs_total', { outcome: 'incomplete' })).toBe(1);
    expect((await service.post(shard('2', 'ships'))).runs[0].late).toBe(true);
  });

  it('that are retried become a second attempt, which misses no shard', async () => {
    const service = await startTaking();
    await service.post(shard('1', 'pays'));
    await service.post(shard('2', 'ships', { outcome: 'failed' }));
    const retry = shard('2', 'ships', { startTime: iso(T0 + 30_000) });
    expect((await service.post(retry)).runs[0]).toMatchObject({ runId: '41.2', closed: false });
    expect((await service.post(retry)).runs[0]).toMatchObject({ runId: '41.2', tests: { known: 1 } });
    await service.advance(16 * MINUTE);
    expect(service.ledger.runs.all().map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
  });
});

describe('pushes at the same time', () => {
  const MIB = 1024 * 1024;
  const padded = (id) => JSON.stringify(documentOf({ id })).padEnd(3.9 * MIB);

  it.each([
    ['plain', (body) => body],
    ['in chunks', (body) => Readable.from([body.slice(0, MIB), body.slice(MIB)])],
    ['gzipped', gzipSync],
  ])('are turned away past four full bodies, %s, and taken once there is room', async (_, wrap) => {
    const service = await startTaking({ push: { body_limit: '4MiB' } });
    const submit = service.pipeline.submit.bind(service.pipeline);
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    service.pipeline.submit = (...given) => gate.then(() => submit(...given));
    const answers = [];
    const posts = [...'abcde'].map(async (id) => answers.push(await service.post(wrap(padded(id)))));
    await expect.poll(() => answers.length).toBe(1);
    expect([answers[0].status, answers[0].headers.get('retry-after')]).toEqual([503, '2']);
    open();
    await Promise.all(posts);
    expect(answers.map(({ status }) => status)).toEqual([503, 200, 200, 200, 200]);
    expect((await service.post(wrap(padded('f')))).status).toBe(200);
  });

  it('get back the room of uploads that were abandoned', async () => {
    const service = await startTaking({ push: { body_limit: '4MiB' } });
    const headers = { ...AUTHORISED, 'content-length': 4 * MIB };
    const uploads = Array.from({ length: 4 }, () =>
      request(`${service.url}/api/v1/runs`, { method: 'POST', headers }).on('error', () => {}),
    );
    for (const upload of uploads) upload.write('{');
    const status = async () => (await service.post(documentOf())).status;
    await expect.poll(status).toBe(503);
    for (const upload of uploads) upload.destroy();
    await expect.poll(status).toBe(200);
  });
});

describe('the push route', () => {
  it('is off without a token, and says how to turn it on', async () => {
    const service = await startTaking({ env: {} });
    expect(await service.post(documentOf())).toMatchObject({
      status: 403,
      error: expect.stringContaining('TESTRUN_PUSH_TOKEN'),
    });
  });

  it('takes its token from a file beside the config', async () => {
    const home = writeTree(tempDir(), { token: `\ufeff${TOKEN}\r\n` });
    const service = await startTaking({ home, env: {}, push: { token_file: 'token' } });
    expect((await service.post(documentOf())).status).toBe(200);
  });

  it.each([[{}], [{ authorization: 'Bearer push-token-2' }], [{ authorization: TOKEN }]])(
    'refuses %j without waiting for the body',
    async (headers) => {
      const { url } = await startTaking();
      const response = await new Promise((resolve, reject) => {
        request(
          `${url}/api/v1/runs`,
          { method: 'POST', headers: { ...headers, 'content-length': 500 } },
          resolve,
        )
          .on('error', reject)
          .flushHeaders();
      });
      response.destroy();
      expect(response.statusCode).toBe(401);
    },
  );

  it.each([
    ['as declared', (body) => body],
    ['in chunks', (body) => Readable.from([body.slice(0, 3000), body.slice(3000)])],
    ['once inflated', gzipSync],
  ])('refuses a body that is too large %s', async (_, wrap) => {
    const service = await startTaking({ push: { body_limit: '2KiB' } });
    const answer = await service.post(wrap(JSON.stringify(documentOf({ name: 'x'.repeat(500_000) }))));
    expect(answer).toMatchObject({ status: 413, error: expect.stringContaining('2048 bytes') });
  });

  it.each([
    ['', 'the body is empty'],
    ['{"testrun": 1,\n "tests": [hunter22]}', 'line 2, column 12'],
    [Buffer.from([0x1f, 0x8b, 1, 2]), 'not valid gzip'],
    ['[]', 'testrun: expected 1'],
    [documentOf({ tests: [result('a'), result('b', { outcome: 'hunter22' })] }), 'tests[1]: outcome'],
    [documentOf({ suite: undefined }), 'suite is missing'],
    [documentOf({ suite: 'hunter22\n' }), 'suite: expected text'],
    [documentOf({ labels: { team: 'a', 'hunter22!': 'b' } }), 'label 2: its name'],
    [documentOf({ labels: { job: 'hunter22' } }), 'label 1: its name is reserved'],
    [
      { testrun: 1, runs: [documentOf(), documentOf({ labels: ['hunter22'] })] },
      'labels: expected an object',
    ],
  ])('stores nothing of malformed body %#, and says why without quoting it', async (body, cause) => {
    const service = await startTaking();
    const { status, error } = await service.post(body);
    expect([status, error]).toEqual([400, expect.stringContaining(cause)]);
    expect(error).not.toContain('hunter22');
    expect(service.ledger.runs.all()).toEqual([]);
  });

  it('asks for a retry while the state cannot be written', async () => {
    const service = await startTaking();
    service.ledger.db.connection.pragma('query_only = 1');
    const refused = await service.post(documentOf());
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '5']);
    service.ledger.db.connection.pragma('query_only = 0');
    expect((await service.post(documentOf())).runs[0].tests.added).toBe(1);
  });

  it("keeps an unexpected error's message out of the answer", async () => {
    const service = await startTaking();
    service.pipeline.submit = () => Promise.reject(new Error('at /srv/private'));
    expect(await service.post(documentOf())).toMatchObject({ status: 500, error: 'Internal Server Error.' });
    expect(JSON.stringify(service.logs)).toContain('/srv/private');
  });
});

it('records nothing while a gate judges, so that a run which lands meanwhile is not its own baseline', async () => {
  const service = await startTaking({ files: { 'passed.json': documentOf() } });
  const tests = [result('pays', { outcome: 'failed', startTime: iso(T0 + 1000) })];
  const failing = documentOf({ suite: 'shop', tests });
  let landed;
  const { of } = Baseline;
  const spy = vi.spyOn(Baseline, 'of').mockImplementation(async (...given) => {
    const baseline = await of(...given);
    landed = service.land({ 'failed.json': failing });
    // Turns enough to record it, were that allowed.
    for (let turn = 0; turn < 20; turn++) await fetch(`${service.url}/api/v1/runs`);
    return baseline;
  });
  onTestFinished(() => spy.mockRestore());
  const asked = { method: 'POST', headers: AUTHORISED, body: JSON.stringify(failing) };
  const answer = await (await fetch(`${service.url}/api/v1/gate`, asked)).json();
  expect(answer).toMatchObject({ verdict: 'block', hasBaseline: true, failures: [{ status: 'new' }] });
  await landed;
  expect((await service.metrics()).by('outcome', 'tests_total')).toMatchObject({ passed: 1, failed: 1 });
});
