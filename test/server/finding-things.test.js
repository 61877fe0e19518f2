import { describe, expect, it, vi } from 'vitest';
import { tempDir, writeTree } from '../support/files.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, HOUR, manualClock } from '../support/service.js';
import { runAt, startReading } from './api-client.js';

const passing = (name, fields) => ({ name, outcome: 'passed', ...fields });

describe('search', () => {
  it('finds runs and tests by several words, in any case and script', async () => {
    const refused = {
      name: 'Оплата',
      outcome: 'failed',
      steps: [{ name: 's', outcome: 'failed', explanation: 'Straße not found' }],
    };
    const { api } = await startReading({
      files: {
        'a.json': runAt(0, [refused, passing('ΟΔΟΣ'), passing('İptal')]),
        'b.json': runAt(48, [passing('b', { group: 'Überweisung' })]),
      },
    });
    const runs = async (query) => (await api(`runs?${new URLSearchParams(query)}`)).runs.map(({ id }) => id);
    expect(await runs({ q: ' SHOP ' })).toEqual(['build-48', 'build-0']);
    expect(await runs({ q: 'überWEISUNG  shop' })).toEqual(['build-48']);
    expect(await runs({ q: 'found STRASSE' })).toEqual(['build-0']);
    expect(await runs({ q: 'strasse überweisung' })).toEqual([]);
    expect(await runs({ q: '2026-03-04' })).toEqual(['build-48']);
    expect(await runs({ since: '2026-03-03' })).toEqual(['build-48']);
    expect(await runs({ since: '2026-03-02', until: '2026-03-02' })).toEqual(['build-0']);
    const [, { key }] = (await api('runs')).runs;
    for (const [q, name] of [
      ['оПЛАТА straße', 'Оплата'],
      ['οδος', 'ΟΔΟΣ'],
      ['iptal', 'İptal'],
    ]) {
      const { tests } = await api(`runs/${key}/tests?q=${encodeURIComponent(q)}`);
      expect(tests.map(({ test }) => test.name)).toEqual([name]);
    }
  });

  it('keeps the filter and the place when paging', async () => {
    const { page, newest } = await startReading({
      files: {
        'a.json': runAt(
          0,
          ['a1', 'a2'].map((name) => passing(name)),
        ),
      },
    });
    const markup = await page(`/runs/${(await newest()).run.key}?q=a&limit=1`);
    expect(markup).toContain('href="?q=a&amp;limit=1&amp;offset=1#tests"');
    expect(markup).toContain('action="#tests"');
  });
});

describe("a sweep's clips", () => {
  it('sort by each figure, the worst first, with a reaction that never came as the longest lag', async () => {
    const { api, text, newest } = await startReading({
      files: sweepFiles({
        'fast-1min': [{ unmuteLag: 900 }, { over: 300 }, { over: 60, unmuteLag: 'never' }],
      }),
      clock: manualClock(SWEEP_START + DAY),
    });
    const { run } = await newest();
    const order = async (query) =>
      (await api(`runs/${run.key}/clips?${query}`)).clips.map(({ name }) => name.at(-1)).join('');
    expect(await order('sort=match')).toBe('120');
    expect(await order('sort=match&reverse=true')).toBe('021');
    expect(await order('sort=unmuteLag')).toBe('201');
    expect(await text(`/runs/${run.key}?sort=neverReacted`)).toMatch(
      /Under-mute frames fast-1min scn_0002 near 90% 0.8 s unmute 60 0/,
    );
  });
});

describe('the pages', () => {
  it('say that a run is split over several traces', async () => {
    const tests = Array.from({ length: 150 }, (_, index) => passing(`t${index}`));
    const { text, newest } = await startReading({
      files: { 'a.json': runAt(0, tests) },
      config: { traces: { spans_per_trace: 100 } },
    });
    expect(await text(`/runs/${(await newest()).run.key}`)).toContain('This run is split over 2 traces');
  });

  it("give the agent, a check's and an action's type and a call's tokens, with round figures", async () => {
    const test = passing('a', {
      agent: { name: 'Concierge', version: '2.1' },
      scores: [{ name: 'f1', value: 2 / 3 }],
      checks: [{ name: 'Looks up', type: 'tool_called', outcome: 'passed' }],
      actions: [{ name: 'plan', type: 'model_call', usage: { inputTokens: 1200, outputTokens: 80 } }],
    });
    const { text, newest } = await startReading({ files: { 'a.json': runAt(0, [test]) } });
    expect(await text(`/tests/${(await newest()).tests[0].key}`)).toMatch(
      /Agent Concierge Agent version 2\.1.*Looks up · tool called.*Score f1: 0\.6667 .*plan \(model call\) · tokens: 1,200 in, 80 out/,
    );
  });
});

describe('the status', () => {
  it('says what an open run waits for', async () => {
    const shard = runAt(100, [passing('a')], { runId: 'r', shard: { name: '1', total: 3 }, durationMs: 0 });
    const { text } = await startReading({ files: { 'a.json': shard } });
    expect(await text('/status')).toContain('Waits for 2 more of its 3 shards');
  });

  it('says why a folder cannot be read', async () => {
    const home = writeTree(tempDir(), { file: '' });
    const watch = ['file', 'absent'].map((name) => ({ path: `${home}/${name}`, suite: name }));
    const { text } = await startReading({ config: { watch } });
    expect(await text('/status')).toMatch(
      /unreadable This path.*\(ENOTDIR\).*missing There is no such folder/,
    );
  });

  it('says how the metrics destination fares', async () => {
    let status = 401;
    const receiver = await startReceiver({ answer: () => ({ status }) });
    const env = {
      OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: `${receiver.url}/v1/metrics`,
    };
    const { text, clock } = await startReading({ env });
    await vi.waitFor(
      async () => expect(await text('/status')).toMatch(/metrics failing never .*401/),
      10_000,
    );
    status = 200;
    clock.advance(HOUR);
    await vi.waitFor(async () => expect(await text('/status')).toContain('metrics up just now'), 10_000);
  });
});
