/* eslint-disable @typescript-eslint/no-deprecated -- Older releases of Grafana cannot import the SDK's newer model. */
import {
  CustomVariableBuilder,
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  TextBoxVariableBuilder,
  VariableRefresh,
  VariableSort,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { HEALTH } from '../../../src/metrics/index.js';
import { RUNS } from '../../../src/metrics/results/catalogue.js';
import { type BoardName, BOARDS, linkToBoard, uidOf } from './links.js';
import { DATASOURCE, type Panel } from './panels.js';
import { own } from './promql.js';

const GRID_WIDTH = 24;
const REF_KINDS = ['default', 'other'];
const JAEGER = 'http://localhost:16686';
/** Grafana migrates an older schema as it loads it, which keeps these usable on releases before the SDK's. */
const SCHEMA_VERSION = 39;

/** A choice of any number of a label's values, which starts at all of them. */
export function labelVariable(label: string, title: string, selector: string): QueryVariableBuilder {
  const query = `label_values(${selector}, ${label})`;
  return new QueryVariableBuilder(label)
    .label(title)
    .datasource(DATASOURCE)
    .query(query)
    .definition(query)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalCaseInsensitiveAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.+')
    .current({ text: 'All', value: '$__all' });
}

interface BoardOptions {
  description: string;
  /** Each titled row holds lines of panels, which share their line's width evenly. */
  rows: Record<string, Panel[][]>;
  variables?: QueryVariableBuilder[];
  from?: string;
}

export function board(
  name: BoardName,
  { description, rows, variables = [], from = 'now-7d' }: BoardOptions,
): Dashboard {
  const dashboard = new DashboardBuilder(`Test runs / ${BOARDS[name]}`)
    .uid(uidOf(name))
    .description(description)
    .tags(['testrun'])
    .readonly()
    .tooltip(DashboardCursorSync.Crosshair)
    .time({ from, to: 'now' })
    .refresh('1m')
    .links((Object.keys(BOARDS) as BoardName[]).filter((other) => other !== name).map(linkToBoard))
    .variables([
      new DatasourceVariableBuilder('datasource')
        .label('Data source')
        .type('prometheus')
        .current({ text: 'default', value: 'default' }),
      labelVariable('job', 'Job', HEALTH.build.name),
      labelVariable('instance', 'Instance', `${HEALTH.build.name}{job=~"$job"}`),
      labelVariable('suite', 'Suite', own(RUNS.runs)),
      new CustomVariableBuilder('ref_kind')
        .label('Branch')
        .description('Runs on the default branch, or those that CI or a path pattern places on another.')
        .values(REF_KINDS.join(','))
        .options(REF_KINDS.map((value) => ({ text: value, value, selected: value === 'default' })))
        .current({ text: 'default', value: 'default' }),
      ...variables,
      new TextBoxVariableBuilder('jaeger_url')
        .label('Jaeger')
        .description('Where trace links lead, unless the exporter has traces.link set.')
        .defaultValue(JAEGER)
        .current({ text: JAEGER, value: JAEGER }),
    ]);
  let id = 0;
  for (const [title, lines] of Object.entries(rows)) {
    dashboard.withRow(new RowBuilder(title).id(++id));
    for (const line of lines)
      for (const panel of line) dashboard.withPanel(panel.id(++id).span(GRID_WIDTH / line.length));
  }
  return { ...dashboard.build(), schemaVersion: SCHEMA_VERSION };
}
