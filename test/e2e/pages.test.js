/* global document, getComputedStyle */
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { runAt, startReading } from '../server/api-client.js';
import { openTab, PHONE, startBrowser } from '../support/browser.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { DAY, HOUR, manualClock } from '../support/service.js';
import { outputFolder, pilotReport, pilotTest } from '../support/testpilot.js';

const MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script>';
const LONG = 'unbroken'.repeat(25);
const PIXEL = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');

/** A run with `text` wherever a report can put it. It is the newest. */
function runSaying(text) {
  const artifacts = [
    { kind: text, url: 'javascript:alert(3)' },
    { kind: 'log', url: 'https://ci.example/log' },
    { kind: 'screenshot', path: 'shot.gif' },
  ];
  const said = { name: text, explanation: text, attributes: { [text]: text }, artifacts };
  const step = { ...said, outcome: 'failed', events: [{ name: text, message: text }], actions: [said] };
  const test = { ...said, outcome: 'failed', platform: text, durationMs: 900, steps: [step] };
  const startTime = new Date(SWEEP_START + HOUR).toISOString();
  const ci = { branch: text, pipelineName: text, jobUrl: 'javascript:alert(4)' };
  return runAt(0, [test, { name: 'fine', outcome: 'passed' }], { ...said, startTime, ci });
}

async function startSite(text = 'Pay by card') {
  const service = await startReading({
    clock: manualClock(SWEEP_START + DAY),
    config: { server: { serve_artifacts: true } },
    watch: { suite: text },
    files: {
      'a.json': runSaying(text),
      'shot.gif': PIXEL,
      ...outputFolder('pilot', pilotReport('r', [pilotTest('a')])),
      ...sweepFiles({ 'fast-1min': [{ over: 200 }, {}] }),
    },
  });
  await service.land({ [`${text.replaceAll('/', '')}/report.json`]: '{"id": "tpreport_1", "tests": [' });
  await service.advance(HOUR);
  const { runs } = await service.api('runs');
  const { tests } = await service.newest();
  const testPaths = ['', '/history', '/diff'].map((view) => `/tests/${tests[0].key}${view}`);
  const paths = [
    '/',
    '/runs',
    '/status',
    `/suites/${encodeURIComponent(text)}`,
    ...testPaths,
    ...runs.map(({ key }) => `/runs/${key}`),
  ];
  return { ...service, paths };
}

/** Passes on what is below `/exporter/`, without that prefix. */
async function startProxy(target) {
  const proxy = createServer(({ url }, response) => {
    if (!url.startsWith('/exporter/')) return response.writeHead(404).end();
    request(target + url.slice('/exporter'.length), (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/exporter/`;
}

/** Runs in the page: the lowest WCAG contrast of any text against what is behind it. */
function lowestContrast() {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminanceOf = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  const hasText = ({ childNodes }) => [...childNodes].some((node) => node.nodeValue?.trim());
  const ratios = [...document.querySelectorAll('body *')]
    .filter(hasText)
    .map((element) => luminanceOf(getComputedStyle(element).color) / luminanceOf(behind(element)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}

describe('the pages in Chromium', () => {
  let browser;
  beforeAll(async () => (browser = await startBrowser()));
  afterAll(() => browser.close());

  it("keep a report's markup as text, and link only to http(s)", async () => {
    const { url, paths } = await startSite(MARKUP);
    const { page, complaints } = await openTab(browser);
    for (const path of [
      ...paths,
      `/runs?q=${encodeURIComponent(MARKUP)}&suite=${encodeURIComponent(MARKUP)}`,
    ]) {
      await page.goto(url + path);
      expect(await page.textContent('main'), path).toContain(MARKUP);
      expect(await page.locator('script, main img').count(), path).toBe(0);
      const links = await page.$$eval('a', (all) =>
        all.map((a) => new URL(a.getAttribute('href'), a.baseURI).protocol),
      );
      expect(links.filter((protocol) => !/^https?:$/.test(protocol))).toEqual([]);
    }
    expect(complaints).toEqual([]);
  });

  it('fit a phone and a tablet without sideways scrolling', async () => {
    const { url, paths } = await startSite(LONG);
    for (const viewport of [PHONE, { width: 768, height: 1024 }]) {
      const { page } = await openTab(browser, { viewport });
      for (const path of paths) {
        await page.goto(url + path);
        await page.$$eval('details', (all) => all.forEach((details) => (details.open = true)));
        expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(viewport.width);
      }
    }
  });

  it('follow the colour scheme, with text that can be read in both', async () => {
    const { url, paths } = await startSite();
    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark']) {
      const { page } = await openTab(browser, { colorScheme });
      for (const path of paths) {
        await page.goto(url + path);
        expect(await page.evaluate(lowestContrast), `${colorScheme} ${path}`).toBeGreaterThanOrEqual(4.5);
      }
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    expect(backgrounds.size).toBe(2);
  });

  it('lead by keyboard alone from the overview to a screenshot, behind a path prefix', async () => {
    const base = await startProxy((await startSite()).url);
    const { page, complaints } = await openTab(browser);
    const tabTo = async (locator) => {
      for (
        let presses = 0;
        !(await locator.evaluate((element) => element.matches(':focus-visible')));
        presses++
      ) {
        expect(presses).toBeLessThan(60);
        await page.keyboard.press('Tab');
      }
    };
    const enter = (url) => Promise.all([page.waitForURL(url), page.keyboard.press('Enter')]);
    const link = (name) => page.getByRole('link', { name, exact: true }).first();

    await page.goto(base);
    await tabTo(link('Runs'));
    await enter(`${base}runs`);
    await tabTo(page.getByLabel('Search'));
    await page.keyboard.type('by card build');
    await enter(/q=by\+card/);
    expect(await page.locator('tbody tr').count()).toBe(1);
    await tabTo(link('Pay by card'));
    await enter(/runs\/\w+$/);
    await tabTo(page.locator('summary', { hasText: 'fine' }));
    await page.keyboard.press('Enter');
    await tabTo(page.getByRole('link', { name: 'All details' }).last());
    await page.goto(page.url());
    await tabTo(page.locator('.nodes').getByRole('link', { name: 'screenshot' }).first());
    expect(complaints).toEqual([]);
    await enter(/\/exporter\/artifacts\/\w+\/shot\.gif$/);
    expect(await page.$eval('img', (image) => image.naturalWidth)).toBe(1);
  });
});
