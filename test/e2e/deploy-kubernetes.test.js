import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { startKubernetes } from '../support/kubernetes.js';

const CHART = join(PROJECT, 'deploy', 'helm', 'testrun-exporter');
const OPERATOR = 'monitoring.coreos.com';
const VALUES = [
  'image.repository=registry.example/testrun-exporter',
  'results.existingClaim=ci-results',
  'existingSecret=tokens',
  'serviceMonitor.enabled=true',
  'prometheusRule.enabled=true',
  'dashboards.enabled=true',
].flatMap((value) => ['--set', value]);

/** Stands in for one of the Prometheus Operator's definitions, and takes any fields. */
function definitionOf(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return {
    metadata: { name: `${plural}.${OPERATOR}` },
    spec: { group: OPERATOR, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

it('installs, upgrades and removes the Helm chart on a real API server', async () => {
  const { api, helm } = await startKubernetes();
  const list = async (group, plural) => JSON.parse(await api(`/${group}/namespaces/ci/${plural}`)).items;
  await api('/api/v1/namespaces', {
    metadata: { name: 'ci', labels: { 'pod-security.kubernetes.io/warn': 'restricted' } },
  });
  for (const kind of ['ServiceMonitor', 'PrometheusRule'])
    await api('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definitionOf(kind));
  await expect.poll(async () => JSON.parse(await api(`/apis/${OPERATOR}/v1`)).resources).toHaveLength(2);
  const apply = (chart, ...more) =>
    helm('upgrade', '--install', 'qa', chart, '--namespace=ci', ...VALUES, ...more);

  const installed = await apply(CHART);
  expect(installed).toMatchObject({ code: 0, stderr: expect.not.stringContaining('PodSecurity') });
  const count = (folder, ending) =>
    readdirSync(join(PROJECT, folder)).filter((name) => name.endsWith(ending)).length;
  expect(await list(`apis/${OPERATOR}/v1`, 'prometheusrules')).toHaveLength(
    count('config/prometheus', '.rules.yml'),
  );
  expect(await list('api/v1', 'configmaps?labelSelector=grafana_dashboard')).toHaveLength(
    count('grafana-dashboards', '.json'),
  );

  const checksum = async () =>
    (await list('apis/apps/v1', 'deployments'))[0].spec.template.metadata.annotations['checksum/config'];
  const before = await checksum();
  expect(await apply(CHART, '--set', 'config.retention=7d')).toMatchObject({ code: 0 });
  expect(await checksum()).not.toBe(before);

  // The linter passes a misspelt field.
  const misspelt = tempDir();
  cpSync(CHART, misspelt, { recursive: true, filter: (path) => !/\/(rules|dashboards)$/.test(path) });
  const deployment = readFileSync(join(CHART, 'templates', 'deployment.yaml'), 'utf8');
  writeTree(misspelt, {
    'templates/deployment.yaml': deployment.replace('livenessProbe', 'livelinessProbe'),
  });
  expect(
    await apply(misspelt, '--set', 'prometheusRule.enabled=false,dashboards.enabled=false'),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('livelinessProbe'),
  });

  expect(await helm('uninstall', 'qa', '--namespace=ci')).toMatchObject({ code: 0 });
  expect(await list('apis/apps/v1', 'deployments')).toEqual([]);
  expect(await list('api/v1', 'persistentvolumeclaims')).toHaveLength(1);
});
