import { describe, expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { iso, outputFolder, pilotReport, pilotTest, resultFiles, T0 } from '../support/testpilot.js';

const folderOf = (files) => writeTree(tempDir(), files);
const pilotFolder = (name) => folderOf(outputFolder('.', pilotReport(name, [pilotTest(name)])));
const exportTo = (receiver, args, env) =>
  runCommand(['export', ...args], { env: { ...receiver.env, ...env } });
const rootsOf = ({ spans }) => spans.filter(({ attributes }) => attributes['testrun.kind'] === 'run');

function expectOneSoundTrace({ spans }, outsideParent) {
  const ids = new Set(spans.map(({ spanId }) => spanId));
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(ids.size).toBe(spans.length);
  expect(
    spans.filter(({ parentSpanId }) => parentSpanId !== outsideParent && !ids.has(parentSpanId)),
  ).toEqual([]);
}

describe('export', () => {
  it("sends a folder's trace with its labels and CI facts, and prints its link", async () => {
    const receiver = await startReceiver();
    const { code, stdout, stderr } = await exportTo(
      receiver,
      [pilotFolder('a'), '--suite', 'shop', '--label', 'team=cart'],
      {
        TESTRUN_TRACE_LINK: 'http://jaeger.test/trace/{trace_id}',
        GITLAB_CI: 'true',
        CI_COMMIT_REF_NAME: 'main',
        CI_PIPELINE_ID: '77',
        CI_COMMIT_SHA: 'c0ffee',
      },
    );
    const [root] = rootsOf(receiver);
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toBe(
      `shop: passed; 1 test. Trace: http://jaeger.test/trace/${root.traceId}\nSent 10 spans to ${receiver.url}/v1/traces\n`,
    );
    expect(root.attributes).toMatchObject({
      'testrun.label.team': 'cart',
      'vcs.ref.head.revision': 'c0ffee',
      'testrun.run.id': '77',
    });
    expectOneSoundTrace(receiver);
  });

  it('makes one trace of shards in separate processes, with no id twice and no orphan', async () => {
    const receiver = await startReceiver();
    for (const name of ['1', '2']) {
      const test = { name: `test ${name}`, group: 'cart', outcome: 'passed', startTime: iso(T0) };
      const folder = folderOf({
        'run.json': { testrun: 1, groups: [{ name: 'cart', key: 'same' }], tests: [test] },
      });
      await exportTo(receiver, [folder, '--run-id', 'r', '--shard', `${name}/3`]);
    }
    expectOneSoundTrace(receiver);
    expect(
      rootsOf(receiver).map(({ attributes }) => [
        attributes['testrun.run.shard'],
        attributes['testrun.outcome'],
      ]),
    ).toEqual([
      ['1', 'passed'],
      ['2', 'passed'],
    ]);
  });

  it('hangs shards with no number under TRACEPARENT', async () => {
    const receiver = await startReceiver();
    const env = { TRACEPARENT: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01` };
    for (const name of ['a', 'b'])
      await exportTo(receiver, [pilotFolder(name), '--suite', 's', '--run-id', 'r'], env);
    expectOneSoundTrace(receiver, 'cd'.repeat(8));
    expect(receiver.spans[0].traceId).toBe('ab'.repeat(16));
  });

  it('gives a killed run its root, as incomplete and redacted', async () => {
    const receiver = await startReceiver();
    const test = pilotTest('a', { at: Date.now(), title: 'Opens https://shop.test/?session=hunter22' });
    await exportTo(receiver, [folderOf(resultFiles('.', pilotReport('a', [test])))]);
    expect(rootsOf(receiver)[0].attributes['testrun.outcome']).toBe('incomplete');
    expect(JSON.stringify(receiver.requests)).not.toContain('hunter22');
  });

  it('waits out a busy backend', async () => {
    const answers = [{ status: 503 }];
    const receiver = await startReceiver({ answer: () => answers.shift() });
    expect((await exportTo(receiver, [pilotFolder('a')])).code).toBe(0);
    expect(receiver.spans).toHaveLength(10);
  });

  it.each([
    [{ status: 401 }, '1h', 'Sent 0 of 10 spans'],
    [{ status: 503 }, '3s', 'HTTP 503'],
    [
      { body: { partialSuccess: { rejectedSpans: '3', errorMessage: 'too old' } } },
      '1h',
      'Sent 7 of 10 spans',
    ],
  ])('exits with 1 when answered with %j', async (answer, timeout, message) => {
    const receiver = await startReceiver({ answer: () => answer });
    expect(await exportTo(receiver, [pilotFolder('a'), '--timeout', timeout])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });

  it('exits with 1 for a path with no results, and 2 with no destination', async () => {
    expect((await exportTo(await startReceiver(), [`${tempDir()}/absent`])).code).toBe(1);
    expect((await exportTo({}, [pilotFolder('a')])).code).toBe(2);
  });
});
