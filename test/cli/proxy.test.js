import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { proxyFor } from '../../src/net/proxy.js';
import { runCli } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { playwrightReport, spec } from '../support/playwright.js';
import { program } from '../support/programs.js';
import { startProxy } from '../support/proxy.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { trial } from '../support/trials.js';

const TOKEN = { TESTRUN_PUSH_TOKEN: 'push-token-1' };
const results = () => writeTree(tempDir(), { 'report.json': playwrightReport([spec('pays')]) });
const pushArgs = (url) => ['push', results(), '--to', url, '--suite', 'shop'];
const push = (url, env, ...args) => runCommand([...pushArgs(url), ...args], { env: { ...TOKEN, ...env } });
const exportWith = (env) => runCommand(['export', results()], { env });

function certificateFor(name) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((file) => join(tempDir(), file));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=${name}`;
  execFileSync(program('openssl'), [...request.split(' '), '-out', cert, '-keyout', key], {
    stdio: 'ignore',
  });
  return { cert, key };
}

async function startCentral(tls) {
  const env = tls && { TESTRUN_TLS_CERT_FILE: tls.cert, TESTRUN_TLS_KEY_FILE: tls.key };
  const { url } = await startService({ env: { ...TOKEN, ...env } });
  return { url, port: new URL(url).port };
}

describe('the proxy for a URL', () => {
  const BOTH = { HTTP_PROXY: 'plain.test:1', HTTPS_PROXY: 'http://secure.test:2' };
  it.each([
    ['http://a.test', {}, 'plain.test'],
    ['https://a.test', {}, 'secure.test'],
    ['https://a.test', { https_proxy: 'http://lower.test' }, 'lower.test'],
    ['https://a.test', { HTTPS_PROXY: '' }, undefined],
    ['https://a.test', { NO_PROXY: '*' }, undefined],
    ['https://x.a.test', { no_proxy: 'b.test, A.test' }, undefined],
    ['https://a.test', { NO_PROXY: '.a.test:443' }, undefined],
    ['https://a.test', { NO_PROXY: 'a.test:8443' }, 'secure.test'],
    ['https://data.test', { NO_PROXY: 'a.test' }, 'secure.test'],
    ['http://192.0.2.9', { NO_PROXY: 'a.test,192.0.2.0/24' }, undefined],
    ['http://192.0.2.9', { NO_PROXY: '192.0.2.0/30,192.0.2.0/99,2.9' }, 'plain.test'],
    ['http://[::1]:4318', { NO_PROXY: '::1' }, undefined],
  ])('%s with %j is %s', (url, env, host) => {
    expect(proxyFor(new URL(url), { ...BOTH, ...env })?.hostname).toBe(host);
  });

  it('is refused, without its value, if it is no HTTP proxy', () => {
    expect(() => proxyFor(new URL('http://a.test'), { HTTP_PROXY: 'socks5://ann:pw@p.test' })).toThrow(
      /^HTTP_PROXY must be an http:\/\/ or https:\/\/ URL$/,
    );
  });
});

describe('push', () => {
  it('goes through HTTP_PROXY with its credentials, unless NO_PROXY says otherwise', async () => {
    const { url, port } = await startCentral();
    const proxy = await startProxy(port);
    const env = { HTTP_PROXY: `http://ann:p%40ss@${proxy.host}` };
    expect((await push(url, env)).stdout).toContain('1 test added');
    expect((await push(url, { ...env, NO_PROXY: '127.0.0.1' })).stdout).toContain('1 already known');
    expect(proxy.seen).toEqual([
      { method: 'POST', url: `${url}/api/v1/runs`, auth: `Basic ${btoa('ann:p@ss')}` },
    ]);
  });

  trial.each([
    ['IP:127.0.0.1', 0],
    ['DNS:localhost', 1],
  ])('tunnels to 127.0.0.1, whose certificate for %s gives exit code %i', async (name, code) => {
    const tls = certificateFor(name);
    const { url, port } = await startCentral(tls);
    const proxy = await startProxy(port);
    const env = { ...TOKEN, https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: tls.cert };
    expect(await runCli(pushArgs(url), { env })).toMatchObject({ code });
    expect(proxy.seen).toEqual([{ method: 'CONNECT', url: `127.0.0.1:${port}` }]);
  });

  it.each([
    [407, 'no tunnel was opened: HTTP 407 Proxy Authentication Required'],
    ['hang', 'no answer in time'],
  ])('names a proxy that answers %s, and not its password', async (tunnel, cause) => {
    const { port } = await startCentral();
    const proxy = await startProxy(port, { tunnel });
    const env = { HTTPS_PROXY: `http://ann:tulip@${proxy.host}` };
    const { code, stderr } = await push(`https://127.0.0.1:${port}`, env, '--timeout', '3s');
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`${cause} (through the proxy ${proxy.host})`),
    ]);
    expect(stderr).not.toContain('tulip');
  });
});

describe('spans', () => {
  it('go through HTTP_PROXY, as OTLP and as Zipkin', async () => {
    const receiver = await startReceiver();
    const proxy = await startProxy(receiver.port);
    const env = { ...receiver.env, http_proxy: proxy.url, OTEL_TRACES_EXPORTER: 'otlp,zipkin' };
    expect(
      await exportWith({ ...env, OTEL_EXPORTER_ZIPKIN_ENDPOINT: `${receiver.url}/api/v2/spans` }),
    ).toMatchObject({
      code: 0,
    });
    expect(new Set(proxy.seen.map(({ url }) => url))).toEqual(
      new Set([`${receiver.url}/v1/traces`, `${receiver.url}/api/v2/spans`]),
    );
    expect(receiver.spans).toHaveLength(2);
  });

  it("keep their destination's own authority in a tunnel", async () => {
    const { cert, key } = certificateFor('IP:127.0.0.1');
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) =>
      request.resume().on('end', () => response.end()),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const { port } = server.address();
    const proxy = await startProxy(port);
    const { stdout } = await exportWith({
      HTTPS_PROXY: proxy.url,
      OTEL_EXPORTER_OTLP_ENDPOINT: `https://127.0.0.1:${port}`,
      OTEL_EXPORTER_OTLP_CERTIFICATE: cert,
    });
    expect(stdout).toContain('Sent 2 spans');
    expect(proxy.seen[0]).toEqual({ method: 'CONNECT', url: `127.0.0.1:${port}` });
  });
});
