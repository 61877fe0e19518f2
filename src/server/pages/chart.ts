import type { RatioFields } from '../api/runs.js';
import type { Suite } from '../api/suites.js';
import { type Content, type Html, html, joined } from './html.js';
import type { View } from './parts.js';
import { counted, percentText, utcText } from './text.js';

export interface Series {
  ratio: keyof RatioFields;
  label: string;
  /** The class that colours it. */
  style: string;
}

interface Point {
  x: string;
  y: string;
  value: number;
  run: Suite['trend'][number];
}

/** Runs are spaced evenly, as the windows count runs and not time. */
function pointsOf(trend: Suite['trend'], { ratio }: Series): Point[] {
  return trend.flatMap((run, index) => {
    const value = run[ratio];
    if (value === undefined) return [];
    const x = trend.length === 1 ? 50 : (100 * index) / (trend.length - 1);
    return [{ x: x.toFixed(1), y: (100 - 100 * value).toFixed(1), value, run }];
  });
}

function drawSeries({ root }: View, trend: Suite['trend'], series: Series): Html {
  const points = pointsOf(trend, series);
  const line = points.filter(({ run }) => !run.partial).map(({ x, y }) => `${x},${y}`);
  const dots = points.map(({ x, y, value, run }) => {
    const title = `${series.label} ${percentText(value)}, ${utcText(run.startTime)}${run.partial ? ', a partial run' : ''}`;
    // The list of runs is the keyboard's way to them; thirty stops a chart would be in its way.
    return html`<a href="${root}runs/${run.runKey}" tabindex="-1">
      <title>${title}</title>
      <circle class="${run.partial ? 'partial' : 'dot'}" cx="${x}%" cy="${y}%" r="2.5" />
    </a>`;
  });
  return html`<g class="${series.style}">
    <svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="${line.join(' ')}" /></svg>
    ${dots}
  </g>`;
}

function headline({ windows: { recent, baseline } }: Suite, { ratio, label, style }: Series): Html {
  const [now, before] = [recent?.[ratio], baseline?.[ratio]];
  return html`<div class="headline ${style}">
    <span class="key">${label}</span>
    <strong>${now === undefined ? '–' : percentText(now)}</strong>
    ${before !== undefined && html`<span class="muted">was ${percentText(before)}</span>`}
  </div>`;
}

/** Ratios of a suite's last runs on a fixed scale, under the figures of its windows. Nothing without data. */
export function trendChart(view: View, suite: Suite, all: readonly Series[]): Content {
  const { trend } = suite;
  const shown = all.filter((series) => pointsOf(trend, series).length > 0);
  const described = shown.map((series) => {
    const values = pointsOf(trend, series).map(({ value }) => percentText(value, 0));
    return `${series.label}, oldest run first: ${values.join(', ')}.`;
  });
  const grid = [0, 50, 100].map(
    (y) => html`<line x2="100%" y1="${y}%" y2="${y}%" /><text x="-8" y="${y}%">${100 - y}%</text>`,
  );
  return (
    shown.length > 0 &&
    html`<figure>
      <figcaption>${shown.map((series) => headline(suite, series))}</figcaption>
      <svg class="chart" role="img" aria-label="${described.join(' ')}">
        ${grid}${shown.toReversed().map((series) => drawSeries(view, trend, series))}
      </svg>
    </figure>`
  );
}

export function trendNote({ trend, windows: { recent, baseline } }: Suite): Content {
  return joined([
    trend.length > 0 && `${counted(trend.length, 'run')} drawn`,
    recent &&
      `figures cover the last ${recent.runs === 1 ? 'full run' : `${recent.runs} full runs`}${baseline ? `, against the ${baseline.runs} before` : ''}`,
    trend.some(({ partial }) => partial) && 'a ring is a partial run',
  ]);
}
