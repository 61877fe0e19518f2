import {
  type DashboardLink,
  DashboardLinkBuilder,
  DashboardLinkType,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { HEALTH } from '../../../src/metrics/index.js';
import { own } from './promql.js';

export const BOARDS = {
  overview: 'Overview',
  cache: 'Cache and LLM cost',
  tests: 'Tests and flakiness',
  safety: 'Safety clips',
  agents: 'Agent evaluations',
  exporter: 'Exporter health',
};
export type BoardName = keyof typeof BOARDS;

export const uidOf = (name: BoardName): string => `testrun-${name}`;

export function linkToBoard(name: BoardName): { build: () => DashboardLink } {
  const link = new DashboardLinkBuilder(BOARDS[name])
    .type(DashboardLinkType.Link)
    .icon('dashboard')
    .url(`/d/${uidOf(name)}`)
    .includeVars(true)
    .keepTime(true);
  // The SDK's default placement would hide the link in a menu.
  return { build: () => ({ ...link.build(), placement: undefined }) };
}

export interface CellLink {
  title: string;
  url: string;
  targetBlank?: boolean;
}

const KEPT_VARIABLES = ['datasource', 'job', 'instance', 'ref_kind', 'jaeger_url'];

/** Opens a dashboard with these labels of the row as its variables. */
export function drillDown(name: BoardName, ...labels: string[]): CellLink {
  const parameters = [
    ...labels.map((label) => `var-${label}=\${__data.fields.${label}:percentencode}`),
    ...KEPT_VARIABLES.map((variable) => `\${${variable}:queryparam}`),
    '${__url_time_range}',
  ];
  return { title: BOARDS[name], url: `/d/${uidOf(name)}?${parameters.join('&')}` };
}

/** The cell holds a whole URL, which must not be encoded again. */
export const OPEN_TRACE: CellLink = { title: 'Open the span', url: '${__value.raw:raw}', targetBlank: true };

export const OPEN_COMMITS: CellLink = { ...OPEN_TRACE, title: 'See the commits since the last pass' };

const TEMPLATE = `topk(1, max by (template) (${own(HEALTH.traceLink)}))
    or on () label_replace(vector(1), "template", "$jaeger_url/trace/{trace_id}?uiFind={span_id}", "", "")`;

/** Each pattern and its replacement rewrite "TEMPLATE TRACE SPAN": two fill in an id, and the last drops both. */
const REWRITES = [
  ['(.*)[{]trace_id[}](.*) (.+) (.+)', '$1$3$2 $3 $4'],
  ['(.*)[{]span_id[}](.*) (.+) (.+)', '$1$4$2 $3 $4'],
  ['(.*) .+ .+', '$1'],
] as const;

/** Gives series with `trace_id` and `span_id` a `link` label. Grafana cannot fill in a template, so PromQL does. */
export function withTraceLink(spans: string): string {
  const joined = `label_join(\n  (${spans}) * on () group_left (template) (\n    ${TEMPLATE}\n  ),\n  "link", " ", "template", "trace_id", "span_id")`;
  return REWRITES.reduce(
    (inner, [pattern, replacement]) =>
      `label_replace(${inner},\n  "link", "${replacement}", "link", "${pattern}")`,
    joined,
  );
}
