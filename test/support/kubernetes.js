import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir, writeTree } from './files.js';
import { freePorts, startProcess, waitFor, waitForUrl } from './processes.js';
import { program } from './programs.js';

async function startEtcd(home) {
  const [client, peer] = (await freePorts(2)).map((port) => `http://127.0.0.1:${port}`);
  const etcd = startProcess(program('etcd'), [
    `--data-dir=${join(home, 'etcd')}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ]);
  await waitForUrl(etcd, `${client}/health`);
  return client;
}

/** A real API server on loopback, until the test ends. It has no nodes or controllers, so no pod runs. */
export async function startKubernetes() {
  const [port] = await freePorts(1);
  const [home, token, server] = [tempDir(), randomUUID(), `https://127.0.0.1:${port}`];
  const [key, certificate] = [join(home, 'accounts.key'), join(home, 'apiserver.crt')];
  writeTree(home, {
    'accounts.key': generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs1',
      format: 'pem',
    }),
    'tokens.csv': `${token},tester,tester,system:masters\n`,
    'kubeconfig.json': {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': certificate } }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    },
  });
  const apiServer = startProcess(program('kube-apiserver'), [
    `--etcd-servers=${await startEtcd(home)}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    // It would refuse a loopback address for the cluster's own Service.
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    `--cert-dir=${home}`,
    `--token-auth-file=${join(home, 'tokens.csv')}`,
    `--service-account-issuer=${server}`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    '--service-cluster-ip-range=10.0.0.0/24',
  ]);
  /** Gets a path, or posts an object to it. Resolves to the answer's text. */
  const api = async (path, object) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const options = { method: object ? 'POST' : 'GET', headers, ca: readFileSync(certificate) };
    const answer = await new Promise((resolve, reject) =>
      request(server + path, options, resolve)
        .on('error', reject)
        .end(JSON.stringify(object)),
    );
    const body = await text(answer);
    if (answer.statusCode >= 300) throw new Error(`${path}: ${body}`);
    return body;
  };
  await waitFor(apiServer, () => api('/readyz'));
  const env = { HOME: home, KUBECONFIG: join(home, 'kubeconfig.json') };
  return { api, helm: (...args) => startProcess(program('helm'), args, { env }).exited };
}
