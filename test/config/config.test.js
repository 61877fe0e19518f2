import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/config/file.js';
import { configJsonSchema } from '../../src/config/schema.js';
import { resolveSettings } from '../../src/config/settings.js';
import { compilePathPattern } from '../../src/ingest/index.js';
import { PROJECT, tempDir, writeTree } from '../support/files.js';

const read = (text) => parseConfig(text, 'c.yaml');

function settingsOf(content, flags = {}, env = {}) {
  const home = writeTree(tempDir(), { 'c.yaml': content });
  return { home, ...resolveSettings({ config: join(home, 'c.yaml'), ...flags }, env) };
}

describe('a wrong config', () => {
  it.each([
    [
      'watch:\n  - path: a\n    suiet: shop',
      'c.yaml, line 3: unknown key "suiet" in watch[0]. Did you mean "suite"?',
    ],
    ['\n\nretension: 3d', 'c.yaml, line 3: unknown key "retension". Did you mean "retention"?'],
    ['watch:\n  - path: a\n    lables:', 'line 3: unknown key "lables" in watch[0]'],
    ['tracs:', 'line 1: unknown key "tracs"'],
    ['limits:\n  zzz: 1', 'line 2: unknown key "zzz" in limits. Known keys: file_size.'],
    ['watch:\n  - suite: shop', 'line 2: watch[0].path is missing'],
    ['retention: 30', 'line 1: retention: expected a duration with a unit'],
    [
      'watch:\n  - path: a\n    labels:\n      job: x',
      'line 4: watch[0].labels.job: the label "job" is reserved',
    ],
    ['watch:\n  - path: a\n    labels: { my-team: x }', '"my-team" is not a label name'],
    [
      'watch:\n  - path: a\n    path_pattern: "{outcome}/**"',
      'line 3: watch[0].path_pattern: the label "outcome" is reserved',
    ],
    ['watch:\n  - path: a\n    path_pattern: {suite}/{run}/**', 'needs quotes'],
    ['watch:\n  - path: a\n    formats: [junitt]', 'line 3: watch[0].formats[0]: expected one of'],
    ['watch:\n  - path: a\n    timezone: Mars/Olympus', 'expected a zone'],
    ['traces:\n  link: http://localhost:16686', 'line 2: traces.link: expected a URL that holds {trace_id}'],
    [
      'traces:\n  destinations:\n    - endpoint: http://a\n    - endpoint: http://b',
      'line 4: traces.destinations[1]: another',
    ],
    [
      'redaction:\n  patterns: ["s3cret("]',
      'line 2: redaction.patterns[0]: not a regular expression (Unterminated group)',
    ],
    ['retention: 1d\nretention: 2d', 'line 2: not valid YAML (duplicate key)'],
    ['server:\n\tport: 1', 'line 2: not valid YAML (tab as indent)'],
  ])('%j is refused with its line and cause', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});

describe('a config', () => {
  it('may be empty, or have sections with nothing in them', () => {
    expect(read('# nothing\n')).toEqual(read('traces:\n  # link: x\nserver:\n  port:\n'));
  });

  it('keeps a label that looks like a number as it is written', () => {
    expect(read('watch: [{ path: a, suite: 2026, labels: { release: 1.10 } }]').watch[0]).toMatchObject({
      suite: '2026',
      labels: { release: '1.10' },
    });
  });

  it.each([
    ['CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['lone carriage returns', (text) => `# Note\n${text}`.replaceAll('\n', '\r')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('may be saved with %s', (_name, save) => {
    expect(settingsOf(save('watch:\n  - path: a\n    suite: café\n')).entries[0].suite).toBe('café');
  });

  it("has paths relative to itself, and takes the folder's name as the suite", () => {
    const { home, entries, stateDirectory } = settingsOf('state_dir: s\nwatch: [{ path: out/nightly/ }]');
    expect([entries[0].path, entries[0].suite, stateDirectory]).toEqual([
      join(home, 'out/nightly'),
      'nightly',
      join(home, 's'),
    ]);
  });

  it('gives way to the environment, and that to flags', () => {
    const port = (flags, env) => settingsOf('server: { port: 1 }', flags, env).server.port;
    expect([
      port({}, { TESTRUN_PORT: '' }),
      port({}, { TESTRUN_PORT: '2' }),
      port({ port: '3' }, { TESTRUN_PORT: '2' }),
    ]).toEqual([1, 2, 3]);
  });

  it('has an example that is valid, also with its commented settings switched on, by zod and by the JSON Schema', () => {
    const example = readFileSync(join(PROJECT, 'config/example.yaml'), 'utf8');
    const uncommented = example.replace(/^(\s*)# (?=\s*(- |[a-z_-]+:( |$)))(?!yaml-language)/gm, '$1');
    const validate = new Ajv({ strict: false }).compile(configJsonSchema());
    expect(read(example).watch).toHaveLength(1);
    expect(read(uncommented).traces.destinations.length).toBeGreaterThan(1);
    expect(validate(parse(uncommented)), JSON.stringify(validate.errors)).toBe(true);
    expect(validate({ wach: [] })).toBe(false);
  });

  it('has every key in the manual', () => {
    const manual = ['configuration.md', 'guides/gate.md']
      .map((page) => readFileSync(join(PROJECT, 'docs', page), 'utf8'))
      .join('\n');
    const keysOf = (node = {}) => [
      ...Object.entries(node.properties ?? {}).flatMap(([key, child]) => [key, ...keysOf(child)]),
      ...[node.items, node.additionalProperties].filter(Boolean).flatMap(keysOf),
    ];
    expect(keysOf(configJsonSchema()).filter((key) => !new RegExp(`[\`.]${key}[\`.]`).test(manual))).toEqual(
      [],
    );
  });
});

describe('OTEL_* variables', () => {
  const destinations = (env, file = '') => settingsOf(file, {}, env).destinations;
  const OTLP = 'OTEL_EXPORTER_OTLP_';

  it('send nothing when none is set, or when they say so', () => {
    const endpoint = { [`${OTLP}ENDPOINT`]: 'http://a' };
    for (const env of [
      {},
      { [`${OTLP}ENDPOINT`]: '' },
      { ...endpoint, OTEL_SDK_DISABLED: 'TRUE' },
      { ...endpoint, OTEL_TRACES_EXPORTER: 'none' },
    ]) {
      expect(destinations(env)).toEqual([]);
    }
  });

  it.each([
    [{ [`${OTLP}ENDPOINT`]: 'http://a:4318/base/' }, 'http://a:4318/base/v1/traces'],
    [
      { [`${OTLP}ENDPOINT`]: 'http://a', [`${OTLP}TRACES_ENDPOINT`]: 'http://b/as-given' },
      'http://b/as-given',
    ],
    [
      { [`${OTLP}ENDPOINT`]: 'a:4317', [`${OTLP}PROTOCOL`]: 'grpc', [`${OTLP}INSECURE`]: 'true' },
      'http://a:4317/',
    ],
    [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http://localhost:4318/v1/traces'],
    [
      { OTEL_TRACES_EXPORTER: 'zipkin', [`${OTLP}ENDPOINT`]: 'http://a' },
      'http://localhost:9411/api/v2/spans',
    ],
  ])('%j give the endpoint %s', (env, endpoint) => {
    expect(destinations(env)).toMatchObject([{ endpoint }]);
  });

  it('let each TRACES_ form win', () => {
    const env = {
      [`${OTLP}ENDPOINT`]: 'http://a',
      [`${OTLP}HEADERS`]: 'lost=1',
      [`${OTLP}TRACES_HEADERS`]: 'authorization=Basic%20YQ==, x-team = web',
      [`${OTLP}TIMEOUT`]: '1',
      [`${OTLP}TRACES_TIMEOUT`]: '2500',
      [`${OTLP}TRACES_PROTOCOL`]: 'http/json',
      [`${OTLP}COMPRESSION`]: 'gzip',
    };
    const [{ headers, ...destination }] = destinations(env);
    expect(headers).toEqual({ authorization: 'Basic YQ==', 'x-team': 'web' });
    expect(destination).toMatchObject({ protocol: 'http/json', timeoutMs: 2500, compression: 'gzip' });
  });

  it("change the file's otlp destination, and give its headers to no other", () => {
    const file = `traces: { destinations: [{ endpoint: "http://old" }, { name: b, endpoint: "http://b", headers: { key: "\${KEY}" } }] }`;
    const env = { [`${OTLP}ENDPOINT`]: 'http://new', [`${OTLP}HEADERS`]: 'a=1', KEY: 'k' };
    expect(destinations(env, file).map(({ endpoint, headers }) => [endpoint, headers])).toEqual([
      ['http://new/v1/traces', { a: '1' }],
      ['http://b/v1/traces', { key: 'k' }],
    ]);
  });

  it('let OTEL_SERVICE_NAME beat the resource attributes', () => {
    const env = {
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=loses,deployment.environment.name=lab',
      OTEL_SERVICE_NAME: 'wins',
    };
    expect(settingsOf('', {}, env).spans).toMatchObject({
      serviceName: 'wins',
      resourceAttributes: { 'deployment.environment.name': 'lab' },
    });
  });

  it.each([
    ['PROTOCOL', 'thrift', `${OTLP}PROTOCOL must be one of`],
    ['HEADERS', 'Bearer s3cret', `${OTLP}HEADERS must be a list such as key=value,key=value.`],
    ['TRACES_ENDPOINT', 'localhost:4318', 'must be a URL that starts with http://'],
    ['CERTIFICATE', 'no-such.pem', 'no-such.pem (ENOENT)'],
  ])('refuse a wrong %s at the start', (name, value, message) => {
    expect(() => destinations({ [`${OTLP}ENDPOINT`]: 'http://a', [OTLP + name]: value })).toThrow(message);
  });
});

describe('a path pattern', () => {
  it.each([
    ['{suite}/{run}/**', 'web/42/out/.internal/r/t/results.json', { suite: 'web', run: '42' }],
    ['{suite}/{run}/**', 'web/report.json', undefined],
    ['{run}/shard-{shard}/**', '42/shard-3/report.json', { run: '42', shard: '3' }],
    ['**/{browser}.json', 'a/b/firefox.json', { browser: 'firefox' }],
    ['*/{team}', 'x/web/report.json', { team: 'web' }],
  ])('%s on %s gives %j', (pattern, path, values) => {
    expect(compilePathPattern(pattern).match(path)).toEqual(values);
  });
});
