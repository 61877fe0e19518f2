import * as common from '@grafana/grafana-foundation-sdk/common';
import {
  type DataTransformerConfig,
  FieldColorBuilder,
  FieldColorModeId,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import type { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as GraphBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { COUNT, type Look, propertiesOfLook, thresholdsOf } from './looks.js';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

/** Graphs and tables stand side by side, so they have one height. */
export const TALL = 9;

export type Panel = StatBuilder | GraphBuilder | TableBuilder;

export interface Query {
  /** In a graph or in `sums` it may name labels, as in `{{suite}}`. */
  title: string;
  expr: string;
  /** In a table, a second query by which Grafana divides this one. */
  over?: string;
}

export function refIdOf(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

export function target(expr: string, index: number): DataqueryBuilder {
  return new DataqueryBuilder().refId(refIdOf(index)).datasource(DATASOURCE).expr(expr);
}

/** Adds a field that is one field over another. */
export function division(alias: string, left: string, right: string): DataTransformerConfig {
  return { id: 'calculateField', options: { mode: 'binary', binary: { left, operator: '/', right }, alias } };
}

export function describe<Builder extends Panel>(
  panel: Builder,
  title: string,
  description: string,
  look: Look,
): Builder {
  panel.title(title).description(description).datasource(DATASOURCE);
  panel.unit(look.unit).thresholds(thresholdsOf(look));
  if (look.decimals !== undefined) panel.decimals(look.decimals);
  if (look.mappings) panel.mappings(look.mappings);
  return panel;
}

function statOf(title: string, description: string, look: Look, queries: readonly Query[]): StatBuilder {
  return describe(new StatBuilder(), title, description, look)
    .height(4)
    .targets(queries.map((query, index) => target(query.expr, index).instant().legendFormat(query.title)))
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']).values(false))
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Thresholds))
    .wideLayout(false)
    .graphMode(common.BigValueGraphMode.None)
    .textMode(queries.length > 1 ? common.BigValueTextMode.ValueAndName : common.BigValueTextMode.Value);
}

/** One figure, or a few named ones, as of the end of the range. */
export function stat(title: string, description: string, look: Look, figures: string | Query[]): Panel {
  return statOf(title, description, look, typeof figures === 'string' ? [{ title, expr: figures }] : figures);
}

interface Sum {
  title: string;
  /** The series that it adds up, by their names. */
  of: readonly string[];
  /** A second sum, by which the first is divided. */
  over?: readonly string[];
  look?: Look;
}

/** Several figures that Grafana adds up from the same series, so that Prometheus reads each series once. */
export function sums(title: string, description: string, queries: Query[], figures: Sum[]): Panel {
  const panel = statOf(title, description, COUNT, queries);
  const add = (alias: string, include: readonly string[]): void => {
    const options = { mode: 'reduceRow', reduce: { reducer: 'sum', include }, alias };
    panel.withTransformation({ id: 'calculateField', options });
  };
  for (const { title: name, of, over, look } of figures) {
    add(over ? `${name}, part` : name, of);
    if (over) {
      add(`${name}, whole`, over);
      panel.withTransformation(division(name, `${name}, part`, `${name}, whole`));
    }
    if (look) panel.overrideByName(name, propertiesOfLook(look));
  }
  const names = figures.map((figure) => figure.title);
  return panel.withTransformation({ id: 'filterFieldsByName', options: { include: { names } } });
}

interface GraphOptions {
  /** Fixed colours, by series name. */
  colours?: Record<string, string>;
  /** Draws the last query against an axis of its own. */
  rightAxis?: Look;
  exemplars?: boolean;
  /** The axis reaches at least this far. With nothing but zeros, Grafana would draw it up to 100. */
  softMax?: number;
}

function graph(
  title: string,
  description: string,
  look: Look,
  queries: Query[],
  options: GraphOptions,
): GraphBuilder {
  const targets = queries.map(({ expr, title: legend }, index) =>
    target(expr, index)
      .range()
      .legendFormat(legend)
      .exemplar(options.exemplars ?? false),
  );
  const panel = describe(new GraphBuilder(), title, description, look)
    .height(TALL)
    .targets(targets)
    .axisSoftMin(0)
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.PaletteClassic))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder()
        .mode(common.TooltipDisplayMode.Multi)
        .sort(common.SortOrder.Descending),
    );
  if (options.softMax !== undefined) panel.axisSoftMax(options.softMax);
  if (look.thresholds) {
    const style = new common.GraphThresholdsStyleConfigBuilder().mode(common.GraphThresholdsStyleMode.Dashed);
    panel.thresholdsStyle(style);
  }
  for (const [name, fixedColor] of Object.entries(options.colours ?? {}))
    panel.overrideByName(name, [{ id: 'color', value: { mode: FieldColorModeId.Fixed, fixedColor } }]);
  if (options.rightAxis) {
    panel.overrideByQuery(refIdOf(queries.length - 1), [
      { id: 'unit', value: options.rightAxis.unit },
      { id: 'custom.axisPlacement', value: common.AxisPlacement.Right },
      { id: 'custom.lineStyle', value: { fill: 'dash', dash: [10, 10] } },
    ]);
  }
  return panel;
}

/** About half an hour a point over 7 days. Prometheus goes over a day's samples again for each point. */
const LINE_POINTS = 300;

/** Gauges over time. Each holds until the next run, so they are drawn as steps. */
export function lines(
  title: string,
  description: string,
  look: Look,
  queries: Query[],
  options: GraphOptions = {},
): Panel {
  return graph(title, description, look, queries, options)
    .maxDataPoints(LINE_POINTS)
    .lineInterpolation(common.LineInterpolation.StepAfter)
    .lineWidth(2)
    .spanNulls(true);
}

/** Prometheus takes up to 11,000. */
const FINEST = 10_000;

/**
 * A running total, with its exemplars. Grafana rounds the end of their query down to the step, so a graph of wide bars
 * would lack the newest.
 */
export function exemplarGraph(
  title: string,
  description: string,
  query: Query,
  colours: Record<string, string>,
): Panel {
  return lines(title, description, COUNT, [query], { colours, exemplars: true }).maxDataPoints(FINEST);
}

/** Few enough for each interval to hold some runs. */
const INTERVALS = 60;

/** Counts for each interval, stacked. A bar covers the interval that starts at its time. */
export function bars(
  title: string,
  description: string,
  look: Look,
  queries: Query[],
  options: GraphOptions = {},
): Panel {
  return graph(title, description, look, queries, options)
    .maxDataPoints(INTERVALS)
    .interval('1m')
    .drawStyle(common.GraphDrawStyle.Bars)
    .barAlignment(common.BarAlignment.After)
    .fillOpacity(80)
    .lineWidth(0)
    .showPoints(common.VisibilityMode.Never)
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
}
