import { CASE_LISTS, type ComparedCase, type Comparison } from '../history/compare/index.js';
import {
  figureRows,
  LIST_TITLES,
  resultText,
  type Row,
  scenarioRows,
  sideText,
} from '../server/pages/compare-text.js';

const EXPLANATION_LENGTH = 100;

function aligned(rows: readonly Row[]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map(([name, base, head, remark]) =>
    `  ${name.padEnd(widthOf(0))}  ${base.padEnd(widthOf(1))} → ${head.padEnd(widthOf(2))}  ${remark}`.trimEnd(),
  );
}

function entryLine({ name, variant, kind, base, head }: ComparedCase): string {
  const results = [base, head].flatMap((result) => (result ? resultText(result) : [])).join(' → ');
  const shown = head ?? base;
  return [
    `  ${name}${variant === undefined ? '' : ` (${variant})`}${kind === 'case' ? `: ${results}` : ''}`,
    head?.explanation?.split('\n', 1)[0]?.slice(0, EXPLANATION_LENGTH),
    shown?.traceLink ?? `span ${shown?.spanId}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function describeComparison(comparison: Comparison): string[] {
  const { summary, warnings, base, head, scenarios } = comparison;
  const paragraphs = [
    [summary, ...warnings.map((warning) => `Warning: ${warning}`)],
    [`Base: ${sideText(base)}`, `Head: ${sideText(head)}`, ...aligned(figureRows(comparison))],
    ...CASE_LISTS.filter((list) => comparison[list].length > 0).map((list) => [
      `${LIST_TITLES[list]} (${comparison[list].length})`,
      ...comparison[list].map(entryLine),
    ]),
    ...scenarios.map((scenario) => [`Scenario ${scenario.name}`, ...aligned(scenarioRows(scenario))]),
  ];
  return paragraphs.flatMap((lines) => ['', ...lines]).slice(1);
}
