import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { configSchema } from '../../src/config/schema.js';
import { runCli, startCli, startExporter } from '../support/cli.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';
import { freePorts, startProcess } from '../support/processes.js';
import { program } from '../support/programs.js';

const CHART = 'deploy/helm/testrun-exporter';
const UNIT = 'deploy/systemd/testrun-exporter.service';

const read = (path) => readFileSync(join(PROJECT, path), 'utf8');
const run = (name, args, input) =>
  execFileSync(program(name), args, {
    cwd: PROJECT,
    input,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 26,
  });
const readAll = (folder, suffix) =>
  readdirSync(join(PROJECT, folder))
    .filter((name) => name.endsWith(suffix))
    .map((name) => read(join(folder, name)));

describe('the Helm chart', () => {
  const image = { repository: 'registry.example/testrun-exporter' };
  const enabled = true;
  const everything = {
    image: { ...image, pullSecrets: [{ name: 'registry' }] },
    results: { existingClaim: 'ci-results' },
    env: { OTEL_EXPORTER_OTLP_TIMEOUT: 5000 },
    existingSecret: 'tokens',
    serviceMonitor: { enabled, labels: { release: 'monitoring' } },
    prometheusRule: { enabled },
    dashboards: { enabled },
  };

  function render(values, chart = CHART) {
    const text = run(
      'helm',
      ['template', 'qa', chart, '--namespace', 'ci', '--values', '-'],
      stringify(values),
    );
    const objects = parseAllDocuments(text).map((document) => document.toJS());
    return (kind) => objects.filter((object) => object?.kind === kind);
  }

  it('passes the linter, has the version of the package and asks for an image', () => {
    expect(run('helm', ['lint', '--strict', CHART, '--values', '-'], stringify(everything))).toContain(
      '0 chart(s) failed',
    );
    expect(parse(read(`${CHART}/Chart.yaml`)).appVersion).toBe(JSON.parse(read('package.json')).version);
    expect(() => render({})).toThrow('Set image.repository');
  });

  it('needs no operator by default', () => {
    const all = render({ image });
    expect(
      ['Deployment', 'PersistentVolumeClaim', 'ServiceMonitor', 'PrometheusRule'].map(
        (kind) => all(kind).length,
      ),
    ).toEqual([1, 1, 0, 0]);
  });

  it("holds the project's own rules and dashboards, also once packaged", () => {
    const folder = tempDir();
    run('helm', ['package', CHART, '--destination', folder]);
    for (const chart of [CHART, join(folder, readdirSync(folder)[0])]) {
      const all = render(everything, chart);
      expect(all('PrometheusRule').map(({ spec }) => spec)).toEqual(
        readAll('config/prometheus', '.rules.yml').map((text) => parse(text, { merge: true })),
      );
      const dashboards = all('ConfigMap').filter(({ metadata }) => metadata.labels.grafana_dashboard === '1');
      expect(dashboards.map(({ data }) => JSON.parse(Object.values(data)[0]))).toEqual(
        readAll('grafana-dashboards', '.json').map((text) => JSON.parse(text)),
      );
      // `kubectl apply` keeps a copy in an annotation, which may hold 256 KiB.
      for (const dashboard of dashboards) expect(JSON.stringify(dashboard).length).toBeLessThan(2 ** 18);
    }
  });

  it('joins its monitor, service, pod and volumes', () => {
    const all = render(everything);
    const [[{ spec: monitor }], [service], [deployment]] = ['ServiceMonitor', 'Service', 'Deployment'].map(
      all,
    );
    const { metadata, spec: pod } = deployment.spec.template;
    const [container] = pod.containers;
    const namesOf = (list) => list.map(({ name }) => name);
    expect(service.metadata.labels).toMatchObject(monitor.selector.matchLabels);
    expect(metadata.labels).toMatchObject(service.spec.selector);
    expect(monitor.endpoints[0].port).toBe(service.spec.ports[0].name);
    expect(service.spec.ports[0].targetPort).toBe(container.ports[0].name);
    expect(monitor.endpoints[0].relabelings).toContainEqual({
      action: 'replace',
      targetLabel: 'job',
      replacement: 'testrun',
    });
    expect(namesOf(container.volumeMounts)).toEqual(namesOf(pod.volumes));
    expect(pod.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])).toEqual([
      all('PersistentVolumeClaim')[0].metadata.name,
      'ci-results',
    ]);
    expect(container.env).toEqual([{ name: 'OTEL_EXPORTER_OTLP_TIMEOUT', value: '5000' }]);
    expect(pod.imagePullSecrets).toEqual([{ name: 'registry' }]);
  });

  it('starts the exporter with a config that it takes, and probes routes that it has', async () => {
    const root = tempDir();
    const all = render({ image, config: { watch: [{ path: root, suite: 'shop' }], retention: '7d' } });
    const [container] = all('Deployment')[0].spec.template.spec.containers;
    writeTree(join(root, container.volumeMounts[0].mountPath), all('ConfigMap')[0].data);
    const [command, ...args] = container.args.map((word) => word.replace(/^\//, `${root}/`));
    const { url } = await startExporter(args, { command });
    for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe])
      expect((await fetch(url + httpGet.path)).status).toBe(200);
  });

  it('probes and scrapes over HTTPS when the config turns it on', () => {
    const all = render({
      ...everything,
      config: { server: { tls: { cert_file: '/tls/crt', key_file: '/tls/key' } } },
    });
    expect(all('Deployment')[0].spec.template.spec.containers[0].readinessProbe.httpGet.scheme).toBe('HTTPS');
    expect(all('ServiceMonitor')[0].spec.endpoints[0].scheme).toBe('https');
  });
});

describe('the image', () => {
  const check = (port, ...args) =>
    startProcess(process.execPath, [join(PROJECT, 'deploy/docker/healthcheck.js'), ...args], {
      env: { TESTRUN_PORT: port },
    }).exited;

  it('copies only files that exist and that .dockerignore lets in', () => {
    const sources = [...read('Dockerfile').matchAll(/^COPY (?!--from)(.+) \S+$/gm)].flatMap(([, list]) =>
      list.split(' '),
    );
    const admitted = read('.dockerignore').match(/(?<=^!).+/gm);
    expect(sources).toContain('src');
    for (const source of sources) {
      expect(existsSync(join(PROJECT, source)), source).toBe(true);
      expect(
        admitted.some((path) => `${source}/`.startsWith(`${path}/`)),
        source,
      ).toBe(true);
    }
    expect(configSchema.parse(parse(read('deploy/docker/config.yaml'))).watch[0].path).toBe('/results');
  });

  it('is unhealthy when nothing answers', async () => {
    expect(await check(...(await freePorts(1)))).toMatchObject({ code: 1, stdout: '/healthz: no answer\n' });
  });

  it('is healthy behind TLS and authentication', async () => {
    const cwd = tempDir();
    const [key, cert] = [join(cwd, 'key.pem'), join(cwd, 'cert.pem')];
    run('openssl', [
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-subj',
      '/CN=exporter.example',
      '-keyout',
      key,
      '-out',
      cert,
    ]);
    const [port] = await freePorts(1);
    const env = {
      TESTRUN_TLS_KEY_FILE: key,
      TESTRUN_TLS_CERT_FILE: cert,
      TESTRUN_AUTH_TOKEN: 'a-read-token',
    };
    startCli(['serve', tempDir(), '--port', port], { cwd, env });
    await expect.poll(async () => (await check(port)).code).toBe(0);
    expect(await check(port, '/metrics')).toMatchObject({ code: 1, stdout: '/metrics: 401\n' });
  });
});

describe('the systemd unit', () => {
  it('is valid, and has little exposure', () => {
    expect(run('systemd-analyze', ['verify', '--recursive-errors=no', `./${UNIT}`])).toBe('');
    expect(run('systemd-analyze', ['security', '--offline=true', '--threshold=20', `./${UNIT}`])).toContain(
      'OK',
    );
  });

  it('is not restarted on the status that a wrong config gives', async () => {
    const root = writeTree(tempDir(), { 'etc/testrun-exporter/config.yaml': 'wacth: []\n' });
    const args = /^ExecStart=.* testrun-exporter (.+)/m
      .exec(read(UNIT))[1]
      .replaceAll(' /', ` ${root}/`)
      .split(' ');
    const { code, stderr } = await runCli(args);
    expect(stderr).toContain('wacth');
    expect(read(UNIT)).toContain(`RestartPreventExitStatus=${code}\n`);
  });
});

it('uses every part of the Collector config, and none that it lacks', () => {
  const { service, ...parts } = parse(read('deploy/collector/config.yaml'));
  const pipelines = Object.values(service.pipelines);
  for (const kind of ['receivers', 'processors', 'exporters'])
    expect([...new Set(pipelines.flatMap((pipeline) => pipeline[kind]))]).toEqual(Object.keys(parts[kind]));
});

it('has a Collector that takes no span before its backend has, and names a tenant', () => {
  const { exporters, service } = parse(read('deploy/collector/config.yaml'));
  expect(exporters.otlp_http).toMatchObject({
    sending_queue: { enabled: false },
    retry_on_failure: { enabled: false },
  });
  expect(service.pipelines.traces.processors).not.toContain('batch');
  for (const { headers } of Object.values(exporters)) expect(headers).toHaveProperty('X-Scope-OrgID');
});

it('has a workflow that passes actionlint', () => {
  expect(run('actionlint', ['.github/workflows/ci.yml'])).toBe('');
});
