// From Prometheus's answers to what a panel shows, by Grafana's own code. This runs in the browser.
import {
  applyFieldOverrides,
  cacheFieldDisplayNames,
  createDataFrame,
  createTheme,
  dateTime,
  FieldConfigOptionsRegistry,
  getFieldDisplayValues,
  identityOverrideProcessor,
  standardTransformers,
  standardTransformersRegistry,
  transformDataFrame,
} from '@grafana/data';
import {
  CustomVariable,
  EmbeddedScene,
  SceneCanvasText,
  sceneGraph,
  SceneTimeRange,
  SceneVariableSet,
} from '@grafana/scenes';
import { lastValueFrom } from 'rxjs';

export const theme = createTheme({ colors: { mode: 'dark' } });

standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(standardTransformers))].map((transformer) => ({
    id: transformer.id,
    name: transformer.name,
    transformation: async () => transformer,
  })),
);

/** Expands variables, as a dashboard with these values of them does. */
export function interpolatorOf({ variables, builtIn, from, to }) {
  const scene = new EmbeddedScene({
    body: new SceneCanvasText({ text: '' }),
    $timeRange: new SceneTimeRange({ from: dateTime(from).toISOString(), to: dateTime(to).toISOString() }),
    $variables: new SceneVariableSet({ variables: variables.map((state) => new CustomVariable(state)) }),
  });
  const scoped = Object.fromEntries(Object.entries(builtIn).map(([name, value]) => [name, { value }]));
  return (text, more, format) => sceneGraph.interpolate(scene, text, { ...scoped, ...more }, format);
}

// Grafana's Prometheus data source is under the AGPL, so these two imitate it.
function tableFrame({ refId }, results, isAlone) {
  const labels = [...new Set(results.flatMap((each) => Object.keys(each.labels)))].sort();
  const field = (name, type, read) => ({ name, type, values: results.map(read) });
  const fields = [
    field('Time', 'time', ({ times }) => times[0]),
    ...labels.map((name) => field(name, 'string', (each) => each.labels[name] ?? '')),
    field(isAlone ? 'Value' : `Value #${refId}`, 'number', ({ values }) => values[0]),
  ];
  return createDataFrame({ refId, fields });
}

function seriesFrame({ refId, legendFormat }, { labels, times, values }) {
  const displayNameFromDS = legendFormat.replace(/\{\{(\w+)\}\}/g, (_, name) => labels[name] ?? '');
  const fields = [
    { name: 'Time', type: 'time', values: times },
    { name: 'Value', type: 'number', values, labels, config: { displayNameFromDS } },
  ];
  return createDataFrame({ refId, fields });
}

function framesOf({ targets }, answers) {
  return targets.flatMap((target, index) => {
    const results = answers[index];
    if (target.format !== 'table') return results.map((each) => seriesFrame(target, each));
    return results.length > 0 ? [tableFrame(target, results, targets.length === 1)] : [];
  });
}

/** The panel plugins that declare these properties are not published. */
function registryOf({ defaults: { custom = {}, ...standard }, overrides }) {
  const ids = new Set([
    ...Object.keys(standard),
    ...Object.keys(custom).map((name) => `custom.${name}`),
    ...overrides.flatMap(({ properties }) => properties.map(({ id }) => id)),
  ]);
  return new FieldConfigOptionsRegistry(() =>
    [...ids].map((id) => ({
      id,
      name: id,
      path: id.replace('custom.', ''),
      isCustom: id.startsWith('custom.'),
      process: identityOverrideProcessor,
      shouldApply: ({ type }) => id !== 'unit' || type !== 'time',
    })),
  );
}

/** A panel's frames, after its transformations and overrides. `answers` has the results of each query. */
export async function dataOf(panel, answers, view) {
  const replaceVariables = interpolatorOf(view);
  const { fieldConfig, transformations = [] } = panel;
  for (const { id } of transformations) standardTransformersRegistry.get(id);
  const data = await lastValueFrom(
    transformDataFrame(transformations, framesOf(panel, answers), { interpolate: replaceVariables }),
  );
  const fieldConfigRegistry = registryOf(fieldConfig);
  const frames = applyFieldOverrides({
    data,
    fieldConfig,
    fieldConfigRegistry,
    replaceVariables,
    theme,
    timeZone: 'utc',
  });
  cacheFieldDisplayNames(frames);
  return frames;
}

export function figuresOf({ fieldConfig, options: { reduceOptions } }, data) {
  return getFieldDisplayValues({ data, fieldConfig, reduceOptions, theme, replaceVariables: (text) => text });
}
