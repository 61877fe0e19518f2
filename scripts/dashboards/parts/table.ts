import { TableSortByFieldStateBuilder } from '@grafana/grafana-foundation-sdk/common';
import { PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/table';
import type { Metric } from '../../../src/metrics/index.js';
import {
  headingOf,
  propertiesOfFigure,
  propertiesOfLabel,
  STEP_NUMBER,
  VARIANT,
  VARIANT_LABELS,
} from './columns.js';
import { type Count, inRangeAndEver } from './counts.js';
import { type CellLink, OPEN_TRACE, withTraceLink } from './links.js';
import { COUNT, type Look } from './looks.js';
import { describe, division, type Panel, type Query, refIdOf, TALL, target } from './panels.js';
import type { Match } from './promql.js';

export interface Column extends Query {
  look?: Look;
}

/** The series that make a table's rows, each with `trace_id` and `span_id`. */
export interface Spans {
  expr: string;
  /** Their labels that the columns' series lack, besides those two. */
  labels?: readonly string[];
  /** Shows their value too. */
  column?: Omit<Column, 'expr'>;
}

export interface TableOptions {
  /** Labels to show first, in order. Any that the user configures are shown as well. */
  labels: readonly string[];
  spans?: Spans;
  columns: readonly Column[];
  /** The column whose largest values come first, or several that rise. By default, the labels rise. */
  sortBy?: string | readonly string[];
  links?: Record<string, CellLink[]>;
  hidden?: readonly string[];
}

const SPAN_LABELS = ['trace_id', 'span_id'];
const HIDDEN = [
  'Time',
  '__name__',
  'job',
  'instance',
  'format',
  'ref_kind',
  'test_id',
  'template',
  ...SPAN_LABELS,
];

/** The spans, then the columns for those rows alone, so that no row is without its link. */
function queriesOf({ spans, columns }: TableOptions): (Partial<Column> & { expr: string })[] {
  if (!spans) return [...columns];
  const ignored = [...(spans.labels ?? []), ...SPAN_LABELS].join(', ');
  return [
    { ...spans.column, expr: withTraceLink(spans.expr) },
    ...columns.map((each) => ({
      ...each,
      expr: `(${each.expr})\nand ignoring (${ignored}) (${spans.expr})`,
    })),
  ];
}

/** Joins the labels of a variant, and trims the spaces that absent ones leave. */
function withVariant(expr: string): string {
  const joined = `label_join(${expr}, "${VARIANT}", " ", "${VARIANT_LABELS.join('", "')}")`;
  return `label_replace(${joined}, "${VARIANT}", "$1", "${VARIANT}", " *(.*?) *")`;
}

/** Instant queries, merged into one row for each set of labels. */
export function table(title: string, description: string, options: TableOptions): Panel {
  const hasVariant = options.labels.includes(VARIANT);
  const queries = queriesOf(options).map((query, index) =>
    hasVariant && index === 0 ? { ...query, expr: withVariant(query.expr) } : query,
  );
  const exprs = queries.flatMap(({ expr, over }) => (over === undefined ? [expr] : [expr, over]));
  const fields = exprs.map((_, index) => (exprs.length > 1 ? `Value #${refIdOf(index)}` : 'Value'));
  const fieldOf = (expr: string): string => fields[exprs.indexOf(expr)] ?? '';
  const values = queries.map((query) => ({
    ...query,
    field: query.over === undefined ? fieldOf(query.expr) : `${fieldOf(query.expr)} divided`,
  }));
  const labels = [...(options.spans ? ['link'] : []), ...options.labels];
  const links: TableOptions['links'] = { ...options.links, link: [OPEN_TRACE] };
  const shown = [
    ...labels.map((label) => ({
      field: label,
      heading: headingOf(label),
      properties: propertiesOfLabel(label, options.labels, links[label]),
    })),
    ...values.flatMap(({ field, title: heading, look = COUNT }) =>
      heading === undefined ? [] : [{ field, heading, properties: propertiesOfFigure(heading, look) }],
    ),
  ];
  const hidden = [
    ...HIDDEN,
    ...(hasVariant ? VARIANT_LABELS : []),
    ...(options.hidden ?? []),
    ...fields,
  ].filter((name) => !shown.some(({ field }) => field === name));
  const panel = describe(new PanelBuilder(), title, description, { unit: 'none' })
    .height(TALL)
    .targets(exprs.map((expr, index) => target(expr, index).instant().format(PromQueryFormat.Table)))
    .minWidth(150)
    .filterable(true)
    .withTransformation({ id: 'merge', options: {} });
  for (const { field, expr, over } of values)
    if (over !== undefined) panel.withTransformation(division(field, fieldOf(expr), fieldOf(over)));
  // As text, step 10 would sort before step 2.
  if (labels.includes(STEP_NUMBER)) {
    const conversions = [{ targetField: STEP_NUMBER, destinationType: 'number' }];
    panel.withTransformation({ id: 'convertFieldType', options: { conversions } });
  }
  panel.withTransformation({
    id: 'organize',
    options: {
      excludeByName: Object.fromEntries(hidden.map((name) => [name, true])),
      indexByName: Object.fromEntries(shown.map(({ field }, index) => [field, index])),
      renameByName: Object.fromEntries(shown.map(({ field, heading }) => [field, heading])),
    },
  });
  for (const { heading, properties } of shown) panel.overrideByName(heading, properties);
  const { sortBy = options.labels.map(headingOf) } = options;
  const isFalling = typeof sortBy === 'string';
  return panel.sortBy(
    [sortBy].flat().map((heading) => new TableSortByFieldStateBuilder().displayName(heading).desc(isFalling)),
  );
}

/** A counter by some of its labels, in the range and over all results. Values that never occurred are left out. */
export function breakdown(
  title: string,
  description: string,
  metric: Metric,
  by: readonly string[],
  { match, look }: { match?: Match; look?: Look } = {},
): Panel {
  const figure = (count: Count): string => `(${count(metric, { by, match })}) > 0`;
  const columns = inRangeAndEver(figure).map((each) => ({ ...each, look }));
  return table(title, description, { labels: by, columns, sortBy: 'All recorded' });
}
