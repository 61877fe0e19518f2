import type { BenchmarkScore } from '../api/scores.js';
import type { Suite } from '../api/suites.js';
import { type Content, html, joined } from './html.js';
import { foldedTable, type View } from './parts.js';
import { costText, counted, figureText, percentText } from './text.js';

type Estimate = NonNullable<BenchmarkScore['passRatio']>;

function estimateText({ value, low, high, cases }: Estimate, text: (value: number) => string): Content {
  const interval = low !== undefined && high !== undefined && `${text(low)} to ${text(high)}`;
  return html`${text(value)}
    <span class="muted small">${joined([interval, counted(cases, 'case')], ', ')}</span>`;
}

function benchmarkText({ benchmark }: BenchmarkScore): string {
  const { name, suite, environment, instance } = benchmark ?? {};
  return [name, suite, environment, instance].filter(Boolean).join(' · ');
}

function otherScores({ overTrials, namedScores }: BenchmarkScore): Content {
  const most = overTrials.slice(-1);
  return [
    most.map(({ k, anyPass }) => html`<div>pass@${k} ${estimateText(anyPass, percentText)}</div>`),
    most.map(({ k, allPass }) => html`<div>pass^${k} ${estimateText(allPass, percentText)}</div>`),
    namedScores.map((score) => html`<div>${score.name} ${estimateText(score, figureText)}</div>`),
  ];
}

/** Each benchmark's configurations together, the best first. */
export function scoreView({ root }: View, { scores }: Suite): Content {
  const rows = scores
    .toSorted(
      (a, b) =>
        benchmarkText(a).localeCompare(benchmarkText(b)) ||
        (b.passRatio?.value ?? -1) - (a.passRatio?.value ?? -1),
    )
    .map((score) => {
      const { model, configuration, runKey, passRatio, costPerSuccessUsd } = score;
      const name = [model, configuration].filter(Boolean).join(' · ') || 'Last full run';
      return [
        benchmarkText(score),
        html`<a href="${root}runs/${runKey}">${name}</a>`,
        passRatio && estimateText(passRatio, percentText),
        costPerSuccessUsd !== undefined && costText(costPerSuccessUsd),
        otherScores(score),
      ];
    });
  const headings = [
    'Benchmark',
    'Configuration',
    'Passed, with 95% interval',
    'Cost a success',
    'Other scores',
  ];
  return rows.length > 0 && foldedTable(headings, rows);
}
