import { describe, expect, it } from 'vitest';
import { formatDuration } from '../../src/model/index.js';
import { html, outsideLink } from '../../src/server/pages/html.js';
import { percentText } from '../../src/server/pages/text.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { junitReport, surefireClass } from '../support/junit.js';
import { DAY, HOUR, manualClock } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';
import { runAt, startReading } from './api-client.js';

describe('templates', () => {
  it('escape every value that is not itself a template', () => {
    const text = `<b>"&'`;
    expect(html`<p title="${text}">${[text, html`<br />`, false, undefined, 0]}</p>`.text).toBe(
      '<p title="&lt;b&gt;&quot;&amp;&#39;">&lt;b&gt;&quot;&amp;&#39;<br />0</p>',
    );
  });

  it.each([
    'javascript:alert(1)',
    ' http://a.example',
    '//a.example',
    'data:text/html,x',
    'file:///x',
    'http://',
  ])('make no link of %j', (url) => expect(outsideLink(url, 'here')).toBeUndefined());

  it('never round a ratio to all or nothing', () => {
    expect([0, 0.00001, 0.5, 0.99999, 1].map((ratio) => percentText(ratio))).toEqual([
      '0%',
      '0.1%',
      '50%',
      '99.9%',
      '100%',
    ]);
  });

  it('carry a rounded duration into the next unit', () => {
    expect([0.25, 999.6, 59_990, 3_599_900].map(formatDuration)).toEqual([
      '0.25 ms',
      '1 s',
      '1 min 0 s',
      '1 h 0 min',
    ]);
  });
});

describe('the pages', () => {
  it('say what to do before there is any run', async () => {
    const { text } = await startReading();
    expect(await text('/')).toContain('No runs yet');
    expect(await text('/runs')).toContain('No run matches');
  });

  it('explain a wrong address, and pass over parameters that are not theirs', async () => {
    const { get } = await startReading();
    const [missing, wrong] = [await get('/runs/nothing'), await get('/runs?outcome=<b>')];
    expect([missing.status, wrong.status, (await get('/runs?from=now-1h')).status]).toEqual([404, 400, 200]);
    expect(await wrong.text()).toContain('expected one of skipped, passed');
    expect(missing.headers.get('content-security-policy')).toContain("default-src 'none'");
  });

  it('lead from the root of the API to its description, and from an unknown route too', async () => {
    const { get, openApi } = await startReading();
    for (const path of ['/api/v1', '/api/v1/']) expect(await (await get(path)).json()).toEqual(openApi);
    const response = await get('/api/v1/nothing');
    expect([response.status, await response.json()]).toEqual([
      404,
      { error: expect.stringContaining('openapi.json') },
    ]);
  });

  it('date the last run by its end, as /metrics does', async () => {
    const run = runAt(90, [{ name: 'a', outcome: 'passed' }], { durationMs: 7 * HOUR });
    const { text } = await startReading({ files: { 'a.json': run } });
    expect(await text('/')).toContain('Last run 3 h ago');
  });

  it("put a scenario outside its ranges first, and give the figures of a clip's events", async () => {
    const { text, newest } = await startReading({
      files: sweepFiles({ 'balanced-1min': [{}], 'fast-1min': [{ over: 200, roi: [[5, 400]] }] }),
      clock: manualClock(SWEEP_START + DAY),
    });
    const { run, tests } = await newest();
    expect(await text('/')).toMatch(/ fast .* balanced /);
    expect(await text(`/runs/${run.key}`)).toMatch(/Scenarios fast-1min /);
    expect(await text(`/tests/${tests[0].key}`)).toContain(
      'BA detected · ROI · at 5 s · missed: false; delay seconds: 0.4',
    );
  });

  it('link to exactly the spans that are sent', async () => {
    const service = await startReading({
      files: outputFolder('out', pilotReport('r', [pilotTest('a'), pilotTest('b')])),
    });
    const page = await service.page(`/runs/${(await service.newest()).run.key}`);
    const linked = [...page.matchAll(/trace\/(\w+)\?uiFind=(\w+)/g)].map(([, trace, span]) => trace + span);
    expect(linked.sort()).toEqual(
      service
        .spans()
        .map(({ traceId, spanId }) => traceId + spanId)
        .sort(),
    );
  });

  it('show the failing step of a very long test, and page through the rest', async () => {
    const steps = Array.from({ length: 700 }, (_, index) => ({ name: `Step ${index}.`, outcome: 'passed' }));
    steps[650] = { name: 'Pay', outcome: 'failed', explanation: 'The card was refused.' };
    const service = await startReading({
      files: { 'a.json': runAt(0, [{ name: 'long', outcome: 'failed', steps }]) },
    });
    const { run, tests } = await service.newest();
    expect(await service.text(`/runs/${run.key}`)).toMatch(
      /failed Pay .*The card was refused.*with 640 more steps/,
    );
    const second = await service.text(`/tests/${tests[0].key}?offset=500`);
    expect(second).toMatch(/Step 500\..*Step 699\..*501–700 of 700/);
    expect(second).not.toContain('Step 499.');
  });

  it('mark times that are estimated', async () => {
    const service = await startReading({
      files: { 'TEST-a.xml': junitReport([surefireClass('A')]) },
      clock: manualClock(),
    });
    const text = await service.text(`/runs/${(await service.newest()).run.key}`);
    expect(text).toMatch(/UTC \(estimated\).*start estimated.*A hollow bar has an estimated start/);
  });
});
