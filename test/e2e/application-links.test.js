import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openTab, startBrowser } from '../support/browser.js';
import { runCli } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { startJaeger } from '../support/jaeger.js';

const STATUSES = { '/api/pay': 500, '/api/coupon': 404 };
const hex = (bytes) => randomBytes(bytes).toString('hex');

/** A shop that makes a span for each call of its API, and names it in Server-Timing unless the caller began the trace. */
async function startShop() {
  const spans = {};
  const server = createServer(({ url, headers, socket }, response) => {
    const [path] = url.split('?');
    if (path === '/api/stock') return void socket.destroy();
    if (!path.startsWith('/api/'))
      return void response.writeHead(200, { 'content-type': 'text/html' }).end('Shop');
    const traceId = headers.traceparent?.split('-')[1] ?? hex(16);
    const span = { traceId, id: hex(8), name: path, timestamp: Date.now() * 1000, duration: 1000 };
    spans[path] = { ...span, localEndpoint: { serviceName: 'shop-api' } };
    if (!headers.traceparent)
      response.setHeader('server-timing', ['db;dur=3', `traceparent;desc="00-${traceId}-${span.id}-01"`]);
    response.writeHead(STATUSES[path] ?? 200, { 'x-request-id': `req-${span.id}` }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, spans };
}

/** With the UI config that the docs give. */
function startDocumentedJaeger() {
  const [, config] = /```json\n(\{\s*"linkPatterns".*?)```/s.exec(
    readFileSync(join(PROJECT, 'docs/traces.md'), 'utf8'),
  );
  return startJaeger({
    flags: [`--query.ui-config=${join(writeTree(tempDir(), { 'ui.json': config }), 'ui.json')}`],
  });
}

it("leads from a real Playwright trace's steps to the application's spans in Jaeger", async () => {
  const [jaeger, shop, browser, folder] = [
    await startDocumentedJaeger(),
    await startShop(),
    await startBrowser(),
    tempDir(),
  ];
  onTestFinished(() => browser.close());
  const { page } = await openTab(browser);
  const { tracing } = page.context();
  await tracing.start({ snapshots: true, title: 'pays' });
  await page.goto(shop.url);
  const step = async (name, path, headers) => {
    await tracing.group(name);
    await page.evaluate(
      ([url, init]) => fetch(url, init).then((answer) => answer.text(), String),
      [path, { method: 'POST', headers }],
    );
    await tracing.groupEnd();
  };
  await step('Open the cart', '/api/cart');
  await step('Check the stock', '/api/stock');
  await step('Apply a coupon', '/api/coupon', { traceparent: `00-${hex(16)}-${hex(8)}-01` });
  await step('Pay', '/api/pay?card=private', { authorization: 'Bearer private' });
  await tracing.stop({ path: join(folder, 'pays.zip') });
  await fetch(jaeger.destination.endpoint, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(Object.values(shop.spans)),
  });

  const env = { ...jaeger.env, TESTRUN_TRACE_LINK: jaeger.link };
  const { stdout } = await runCli(['export', folder, '--suite', 'shop'], { env });
  const sent = Number(/Sent (\d+) spans/.exec(stdout)[1]);
  await expect.poll(async () => (await jaeger.traces('shop'))[0]?.length).toBe(sent);
  const [spans] = await jaeger.traces('shop');
  const stepNamed = (name) => spans.find((span) => span.name === name);
  const servedBy = async (name) =>
    (await jaeger.trace(stepNamed(name).tags['testrun.link.application.trace_id'])).map((span) => span.name);
  expect(await Promise.all(['Open the cart', 'Apply a coupon', 'Pay'].map(servedBy))).toEqual([
    ['/api/cart'],
    ['/api/coupon'],
    ['/api/pay'],
  ]);
  expect(stepNamed('Open the cart').events).toEqual([]);
  expect(stepNamed('Check the stock').events).toMatchObject([{ event: 'request_failed' }]);
  expect(stepNamed('Apply a coupon').events).toMatchObject([{ event: 'client_error' }]);
  const { id } = shop.spans['/api/pay'];
  expect(stepNamed('Pay').events).toMatchObject([
    {
      event: 'server_error',
      'testrun.event.message': 'POST /api/pay returned 500',
      'testrun.request.id': `req-${id}`,
      'testrun.link.application.span_id': id,
    },
  ]);
  expect(JSON.stringify(spans)).not.toContain('private');

  const { page: ui } = await openTab(browser);
  const { traceId, spanId, tags } = stepNamed('Pay');
  await ui.goto(`${jaeger.url}/trace/${traceId}?uiFind=${spanId}`);
  await ui.getByText('Tags').first().click();
  const href = await ui.getByTitle("Open the application's span").getAttribute('href');
  expect(jaeger.url + href).toBe(tags['testrun.link.application.url']);
  await ui.goto(jaeger.url + href);
  await ui.getByText('shop-api').first().waitFor();
});
