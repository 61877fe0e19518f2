import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { describe, expect, it } from 'vitest';
import { DASHBOARDS as BUILT } from '../../scripts/dashboards/index.js';
import { METRICS } from '../../src/metrics/index.js';
import { parseDuration } from '../../src/model/index.js';
import { describeShared, PROJECT, SHARED } from '../support/files.js';
import { DASHBOARDS, defaultVariables, linksOf, panelsOf } from '../support/grafana.js';

const EACH = Object.entries(DASHBOARDS);
const UIDS = EACH.map(([, { uid }]) => uid);
const COMMON_LABELS = ['job', 'instance', 'suite', 'format', 'ref_kind'];
/** Grafana's ids. Its schema accepts any text, so a misspelt one would only show as a wrong panel. */
const UNITS = [
  'none',
  'string',
  'locale',
  'short',
  'percentunit',
  's',
  'bytes',
  'lengthm',
  'currencyUSD',
  'dateTimeFromNow',
];

/** A row of these is a sum over runs or tests, and has no one span. */
const OVER_MANY_RUNS = [
  'Tests that cost most',
  'Tests that take longest',
  'Steps that take longest or cost most',
  'What got slower',
  'Lost steps, by step',
];

const expressionsOf = (dashboard) =>
  panelsOf(dashboard).flatMap(({ targets }) => targets.map(({ expr }) => expr));
const propertiesOf = ({ fieldConfig }) => fieldConfig.overrides.flatMap(({ properties }) => properties);

it('commits the JSON that the source builds', () => {
  expect(DASHBOARDS).toEqual(JSON.parse(JSON.stringify(BUILT)));
});

it('has every dashboard that an alert links to', () => {
  const folder = join(PROJECT, 'config', 'prometheus');
  const rules = readdirSync(folder)
    .filter((name) => name.endsWith('.rules.yml'))
    .map((name) => readFileSync(join(folder, name), 'utf8'));
  const linked = rules.flatMap((text) => [...text.matchAll(/\/d\/([\w-]+)/g)].map(([, uid]) => uid));
  expect(new Set(linked)).toEqual(new Set(UIDS));
});

describe.each(EACH)('the %s dashboard', (name, dashboard) => {
  const panels = panelsOf(dashboard);

  it('can be imported by hand, with a data source and a suite to choose', () => {
    expect(dashboard.uid).toBe(`testrun-${name}`);
    expect(dashboard.id).toBeUndefined();
    expect(dashboard.templating.list).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          name: 'datasource',
          type: 'datasource',
          query: 'prometheus',
          current: { text: 'default', value: 'default' },
        }),
        expect.objectContaining({ name: 'suite', type: 'query', multi: true, includeAll: true }),
      ]),
    );
    for (const { datasource } of panels.flatMap((panel) => [panel, ...panel.targets]))
      expect(datasource).toEqual({ type: 'prometheus', uid: '${datasource}' });
  });

  it('fills the grid with panels that do not overlap', () => {
    const cells = dashboard.panels.flatMap(({ gridPos: { x, y, w, h } }) => {
      expect([x, y, w, h].every(Number.isInteger) && x + w <= 24).toBe(true);
      return Array.from({ length: w * h }, (_, index) => `${x + (index % w)},${y + Math.floor(index / w)}`);
    });
    expect(new Set(cells).size).toBe(cells.length);
    expect(cells.length).toBe(24 * Math.max(...dashboard.panels.map(({ gridPos }) => gridPos.y + gridPos.h)));
  });

  it('gives each panel its own id and title, a description, a unit and thresholds', () => {
    expect(new Set(dashboard.panels.map(({ id }) => id)).size).toBe(dashboard.panels.length);
    expect(new Set(panels.map(({ title }) => title)).size).toBe(panels.length);
    for (const panel of panels) {
      const { unit, thresholds } = panel.fieldConfig.defaults;
      expect(panel.description, panel.title).toMatch(/\w.*\.$/);
      expect(thresholds.steps[0].value, panel.title).toBeNull();
      const units = [unit, ...propertiesOf(panel).flatMap(({ id, value }) => (id === 'unit' ? [value] : []))];
      expect(UNITS, panel.title).toEqual(expect.arrayContaining(units));
    }
  });

  it('opens with a question, and a line of figures that answer it', () => {
    const [row, ...rest] = dashboard.panels;
    expect(row).toMatchObject({ type: 'row', title: expect.stringMatching(/\?$/), collapsed: false });
    expect(new Set(rest.filter(({ gridPos }) => gridPos.y === 1).map(({ type }) => type))).toEqual(
      new Set(['stat']),
    );
  });

  it('links to each of the others, keeping the time and the variables', () => {
    expect(dashboard.links.map(({ url }) => url).sort()).toEqual(
      UIDS.filter((uid) => uid !== dashboard.uid)
        .map((uid) => `/d/${uid}`)
        .sort(),
    );
    expect(dashboard.links.every(({ keepTime, includeVars }) => keepTime && includeVars)).toBe(true);
  });

  it('names only metrics, labels and label values of the catalogue', () => {
    const selectors = expressionsOf(dashboard).flatMap((expr) => [
      ...expr.matchAll(/\b((?:testrun|process)_\w+)(?:\{((?:`.*?`|[^}])*)\})?/g),
    ]);
    expect(selectors.length).toBe(
      expressionsOf(dashboard)
        .join()
        .match(/\b(testrun|process)_/g).length,
    );
    for (const [, series, matchers = ''] of selectors) {
      const metric = METRICS.get(series) ?? METRICS.get(series.replace(/_(bucket|sum|count)$/, ''));
      expect(metric, series).toBeDefined();
      for (const [, label, wanted] of matchers.matchAll(/(\w+)=~?["`](.*?)["`]/g)) {
        if (COMMON_LABELS.includes(label)) continue;
        const declared = metric.labels.find((each) => each.name === label);
        expect(declared, `${label} of ${series}`).toBeDefined();
        if (declared.values && !wanted.startsWith('$'))
          expect(declared.values).toEqual(expect.arrayContaining(wanted.split('|')));
      }
    }
  });

  it('uses only variables that it has, and hands on only those that the next dashboard has', () => {
    const known = [
      ...Object.keys(defaultVariables(dashboard)),
      '__range',
      '__range_s',
      '__interval',
      '__rate_interval',
    ];
    const used = expressionsOf(dashboard).flatMap((expr) =>
      [...expr.matchAll(/\$\{?([a-z_]+)/g)].map(([, each]) => each),
    );
    expect(known).toEqual(expect.arrayContaining([...new Set(used)]));
    for (const { url } of panels.flatMap(linksOf).filter((link) => link.url.startsWith('/d/'))) {
      const next = DASHBOARDS[/^\/d\/testrun-(\w+)/.exec(url)[1]];
      const handed = [...url.matchAll(/var-(\w+)=|\$\{(\w+):queryparam\}/g)].map(
        ([, set, kept]) => set ?? kept,
      );
      expect(Object.keys(defaultVariables(next))).toEqual(expect.arrayContaining(handed));
    }
  });

  it('links every table about runs, tests, steps or scenarios to their spans', () => {
    for (const panel of panels.filter(
      ({ type, title }) => type === 'table' && !OVER_MANY_RUNS.includes(title),
    )) {
      const { renameByName } = panel.transformations.at(-1).options;
      if (!['commit', 'test', 'step', 'scenario'].some((label) => label in renameByName)) continue;
      expect(
        linksOf(panel).map(({ column }) => column),
        panel.title,
      ).toContain('Trace');
    }
  });

  it('looks back at most 7 days beyond the range, in queries of at most 1,000 characters', () => {
    for (const expr of expressionsOf(dashboard)) {
      expect(expr.length, expr).toBeLessThanOrEqual(1000);
      for (const [, window, offset] of expr
        .replace(/".*?"/g, '')
        .matchAll(/[\w}]\[(.+?)\](?: offset ([^)]+))?/g)) {
        if (!window.startsWith('$'))
          expect(parseDuration(window), expr).toBeLessThanOrEqual(parseDuration('7d'));
        expect([undefined, '$__range', '-$__interval']).toContain(offset);
        expect([window, offset]).not.toEqual(['$__range', '$__range']);
      }
    }
  });

  it('gives every table an order', () => {
    for (const { title, options, transformations } of panels.filter(({ type }) => type === 'table')) {
      const sorted = options.sortBy.map(({ displayName }) => displayName);
      expect(sorted.length, title).toBeGreaterThan(0);
      expect(Object.values(transformations.at(-1).options.renameByName), title).toEqual(
        expect.arrayContaining(sorted),
      );
    }
  });

  it('never counts results with increase() or rate()', () => {
    expect(expressionsOf(dashboard).join()).not.toMatch(/\b(increase|i?rate)\(testrun_(?!exporter_)/);
  });
});

it('gives an outcome the same colour wherever it is drawn or written', () => {
  const colours = EACH.flatMap(([, dashboard]) => panelsOf(dashboard)).flatMap(({ fieldConfig }) =>
    fieldConfig.overrides.flatMap(({ matcher, properties }) =>
      properties.flatMap(({ id, value }) => {
        if (id === 'color' && matcher.options === 'failed') return [value.fixedColor];
        return id === 'mappings' && value[0].options.failed ? [value[0].options.failed.color] : [];
      }),
    ),
  );
  expect(colours.length).toBeGreaterThan(10);
  expect(new Set(colours)).toEqual(new Set(['red']));
});

describeShared("Grafana's schemas", () => {
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });

  function faultsOf(kind, definition, value) {
    if (!ajv.getSchema(kind)) {
      const path = join(SHARED, 'reference', 'grafana-schema', `${kind}.jsonschema.json`);
      const schema = JSON.parse(readFileSync(path, 'utf8'));
      if (kind === 'dashboard') {
        // The schema takes only objects here, where Grafana takes any value.
        schema.definitions.MatcherConfig.properties.options = true;
        schema.definitions.DynamicConfigValue.properties.value = true;
      }
      if (kind === 'table') {
        // The schema does not tell the kinds of cell apart, so a valid one matches several.
        schema.definitions.TableCellOptions = { anyOf: schema.definitions.TableCellOptions.oneOf };
      }
      ajv.addSchema(schema, kind);
    }
    return ajv.validate(`${kind}#/definitions/${definition}`, value) ? [] : ajv.errors;
  }

  it('refuse a misspelt option', () => {
    const [stat] = panelsOf(DASHBOARDS.overview);
    expect(faultsOf('stat', 'Options', { ...stat.options, graphmode: 'none' })).not.toEqual([]);
  });

  it.each(EACH)('accept the %s dashboard, its panels, their overrides and their queries', (_, dashboard) => {
    expect(faultsOf('dashboard', 'Dashboard', dashboard)).toEqual([]);
    for (const panel of panelsOf(dashboard)) {
      const { type, title, options, fieldConfig, targets } = panel;
      expect(faultsOf(type, 'Options', options), title).toEqual([]);
      for (const target of targets) expect(faultsOf('prometheus', 'Dataquery', target), title).toEqual([]);
      if (type === 'stat') continue;
      const { custom } = fieldConfig.defaults;
      expect(faultsOf(type, 'FieldConfig', custom), title).toEqual([]);
      // An override is checked as the default that it would replace.
      for (const { id, value } of propertiesOf(panel).filter((each) => each.id !== 'links')) {
        const faults = id.startsWith('custom.')
          ? faultsOf(type, 'FieldConfig', { ...custom, [id.replace('custom.', '')]: value })
          : faultsOf('dashboard', 'FieldConfig', { [id]: value });
        expect(faults, `${id} in ${title}`).toEqual([]);
      }
    }
  });
});
