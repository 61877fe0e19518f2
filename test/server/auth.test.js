import { describe, expect, it } from 'vitest';
import { resolveSettings } from '../../src/config/settings.js';
import { tempDir, writeTree } from '../support/files.js';
import { startService } from '../support/service.js';

const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;
const ENV = {
  TESTRUN_AUTH_PASSWORD: 'pä:ss',
  TESTRUN_AUTH_TOKEN: 'read-token',
  TESTRUN_PUSH_TOKEN: 'push-token',
};

async function statusOf(url, authorization, options) {
  return (await fetch(url, { headers: authorization ? { authorization } : {}, ...options })).status;
}

describe('authentication', () => {
  it('closes every route but the probes, and makes a browser ask', async () => {
    const { url } = await startService({ env: ENV });
    for (const path of [
      '/',
      '/metrics',
      '/api/v1/status',
      '/api/v1/runs',
      '/artifacts/a/b',
      '/healthz/more',
    ]) {
      const { status, headers } = await fetch(url + path);
      expect([path, status, headers.get('www-authenticate')]).toEqual([
        path,
        401,
        expect.stringMatching(/^Basic /),
      ]);
    }
    expect([await statusOf(`${url}/healthz`), await statusOf(`${url}/readyz`)]).toEqual([200, 200]);
  });

  it.each([
    [basic('testrun:pä:ss'), 200],
    ['bearer read-token', 200],
    [basic('testrun:pass'), 401],
    [basic('other:pä:ss'), 401],
    ['Bearer read-toke', 401],
    ['Bearer push-token', 401],
  ])('answers %s with %i', async (authorization, status) => {
    const { url } = await startService({ env: ENV });
    expect(await statusOf(`${url}/metrics`, authorization)).toBe(status);
  });

  it('lets a browser give the read token as its password, where no password is set', async () => {
    const { url } = await startService({ env: { ...ENV, TESTRUN_AUTH_PASSWORD: undefined } });
    expect((await fetch(url)).headers.get('www-authenticate')).toMatch(/^Basic .*Bearer /);
    const pairs = ['me:read-token', ':read-token', 'me:push-token', 'me:', 'read-token'];
    expect(await Promise.all(pairs.map((pair) => statusOf(url, basic(pair))))).toEqual([
      200, 200, 401, 401, 401,
    ]);
  });

  it('lets only the push token push', async () => {
    const { url } = await startService({ env: ENV });
    const options = { method: 'POST', body: '{"testrun": 1, "runs": []}' };
    expect(await statusOf(`${url}/api/v1/runs`, 'Bearer read-token', options)).toBe(401);
    expect(await statusOf(`${url}/api/v1/runs`, 'Bearer push-token', options)).toBe(200);
  });

  it('takes a username and a password file from the config', async () => {
    const home = writeTree(tempDir(), { password: 'open sesame\n' });
    const auth = { username: 'prometheus', password_file: 'password' };
    const { url } = await startService({ home, config: { server: { auth } } });
    expect(await statusOf(`${url}/metrics`, basic('prometheus:open sesame'))).toBe(200);
  });

  it.each([
    [(home) => ({ TESTRUN_AUTH_TOKEN_FILE: `${home}/empty` }), 'is empty'],
    [(home) => ({ TESTRUN_AUTH_PASSWORD_FILE: `${home}/absent` }), 'ENOENT'],
    [(home) => ({ TESTRUN_PUSH_TOKEN_FILE: `${home}/lines` }), 'one line'],
    [() => ({ TESTRUN_AUTH_USERNAME: 'prometheus' }), 'needs a password'],
    [(home) => ({ TESTRUN_TLS_CERT_FILE: `${home}/lines` }), 'needs both'],
    [
      (home) => ({ TESTRUN_TLS_CERT_FILE: `${home}/lines`, TESTRUN_TLS_KEY_FILE: `${home}/lines` }),
      'cannot be used',
    ],
  ])('refuses to start, and does not start open, on half-made settings %#', (envOf, message) => {
    const home = writeTree(tempDir(), { empty: '\n', lines: 'a\nb\n' });
    expect(() => resolveSettings({}, envOf(home))).toThrow(message);
  });
});
