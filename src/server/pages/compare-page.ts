import {
  CASE_LISTS,
  type CaseList,
  type ComparedCase,
  type ComparedResult,
  type ComparedSide,
  type Comparison,
  DIMENSIONS,
  valuesIn,
} from '../../history/compare/index.js';
import type { RunRecord } from '../../ledger/index.js';
import { findRuns } from '../../ledger/queries.js';
import { type CompareQuery, compareQuerySchema, readComparison, runsToChooseFrom } from '../api/compare.js';
import { parseQuery } from '../api/query.js';
import { runRecordOf } from '../api/runs.js';
import type { ServerContext } from '../context.js';
import { figureRows, LIST_TITLES, resultText, scenarioRows, sideText } from './compare-text.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { badge, facts, notice, queryString, table, type Tone, TONES, type View } from './parts.js';
import { commitText, numberText, utcText } from './text.js';

const MOST_ROWS = 500;
const OFFERED_RUNS = 50;
const VERDICT_TONES: Record<Comparison['verdict'], Tone> = {
  better: 'good',
  worse: 'bad',
  indistinguishable: 'quiet',
};

function resultCell({ root }: View, { kind }: ComparedCase, result: ComparedResult | undefined): Content {
  if (!result) return undefined;
  const links = [
    kind === 'case' && html`<a href="${root}tests/${result.key}">details</a>`,
    outsideLink(result.traceLink, 'span'),
  ];
  return html`${badge(TONES[result.outcome], resultText(result))} ${joined(links)}`;
}

function listSection(view: View, list: CaseList, entries: readonly ComparedCase[]): Content {
  const rows = entries
    .slice(0, MOST_ROWS)
    .map((entry) => [
      html`${joined([entry.name, entry.variant])}<span class="small muted">${entry.head?.explanation}</span>`,
      resultCell(view, entry, entry.base),
      resultCell(view, entry, entry.head),
    ]);
  return (
    rows.length > 0 &&
    html`<section>
      <h2>${LIST_TITLES[list]} (${numberText(entries.length)})</h2>
      ${table(['Name', 'Base', 'Head'], rows, 'runs')}
      ${entries.length > MOST_ROWS && html`<p class="muted">These are the first ${MOST_ROWS}. The JSON has all.</p>`}
    </section>`
  );
}

function comparisonView(view: View, query: CompareQuery, comparison: Comparison): Html {
  const { root } = view;
  const sideLink = (side: ComparedSide): Html =>
    html`<a href="${root}runs/${side.runs[0]?.key}">${sideText(side)}</a>`;
  const figures = figureRows(comparison);
  const scenarios = comparison.scenarios.map(
    (scenario) =>
      html`<section>
        <h2>Scenario ${scenario.name}</h2>
        ${table(['Figure', 'Base', 'Head', 'Change'], scenarioRows(scenario), 'runs')}
      </section>`,
  );
  const links = [
    html`<a href="${queryString({ ...query, base: query.head, head: query.base })}">Swap the sides</a>`,
    html`<a href="${root}api/v1/compare${queryString(query)}">JSON</a>`,
  ];
  return html`${notice(VERDICT_TONES[comparison.verdict], comparison.summary)}
    ${comparison.warnings.map((warning) => notice('warn', warning))}
    <div class="card">
      ${facts({ Base: sideLink(comparison.base), Head: sideLink(comparison.head) })}
      <p>${joined(links)}</p>
    </div>
    ${figures.length > 0 && table(['Figure', 'Base', 'Head', 'Change'], figures, 'runs')}
    ${CASE_LISTS.map((list) => listSection(view, list, comparison[list]))}${scenarios}`;
}

/** `options` are values with their labels, newest first. */
function choiceForm(
  noun: string,
  options: [string, string][],
  chosen: Partial<CompareQuery>,
  fixed: Record<string, string> = {},
): Content {
  const head = chosen.head ?? options[0]?.[0];
  const older = options.slice(options.findIndex(([value]) => value === head) + 1);
  const base = chosen.base ?? (older[0] ?? options.find(([value]) => value !== head))?.[0];
  const field = (name: string, label: string, selected: string | undefined): Html =>
    html`<div>
      <label for="${name}-${noun}">${label} ${noun}</label>
      <select id="${name}-${noun}" name="${name}">
        ${options.map(([value, text]) => html`<option value="${value}" ${value === selected && 'selected'}>${text}</option>`)}
      </select>
    </div>`;
  return (
    options.length > 1 &&
    html`<form class="filter">
      ${Object.entries(fixed).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`)}
      ${field('base', 'Base', base)}${field('head', 'Head', head)}
      <button class="button">Compare ${noun}s</button>
    </form>`
  );
}

function formsFor(
  context: ServerContext,
  suite: string,
  chosenRuns: RunRecord[],
  query: CompareQuery,
): Content[] {
  const { ledger } = context;
  const scopeIds = ledger.totals.scopes().flatMap(({ id, labels }) => (labels.suite === suite ? id : []));
  const recent = findRuns(ledger, { scopeIds }, { limit: OFFERED_RUNS, offset: 0 }).items;
  const runs = new Map([...recent, ...chosenRuns].map((run) => [run.key, runLabelOf(run)]));
  const source: Record<string, string> = query.run === undefined ? { suite } : { run: query.run };
  const searched = runsToChooseFrom(context, source).slice(0, OFFERED_RUNS);
  const byValue = DIMENSIONS.map((by) => {
    const values = new Set(searched.flatMap((run) => valuesIn(ledger, run, by)));
    return choiceForm(
      by,
      [...values].map((value) => [value, value]),
      query.by === by ? query : {},
      { by, ...source },
    );
  });
  return [choiceForm('run', [...runs], query.by ? {} : query), ...byValue].filter(Boolean);
}

function runLabelOf({ startTime, branch, commit, header }: RunRecord): string {
  return [utcText(startTime), header.name ?? header.id, branch, commit && commitText(commit)]
    .filter(Boolean)
    .join(' · ');
}

/** With both sides chosen it shows their comparison. With less, it offers what the suite has to compare. */
export async function comparePage(context: ServerContext, view: View): Promise<Page> {
  const { totals } = context.ledger;
  const query = parseQuery(compareQuerySchema, view.query);
  const keys = query.by ? [query.run] : [query.head, query.base, query.run];
  const chosenRuns = keys.flatMap((key) => (key === undefined ? [] : runRecordOf(context, key)));
  const suite = chosenRuns[0] ? totals.scope(chosenRuns[0].scopeId).labels.suite : query.suite;
  const isChosen = query.base !== undefined && query.head !== undefined;
  const comparison = isChosen && comparisonView(view, query, await readComparison(context, query));
  const suites = [...new Set(totals.scopes().map(({ labels }) => labels.suite))].sort();
  const choices =
    suite === undefined
      ? suites.map((name) => html`<p><a href="${queryString({ suite: name })}">${name}</a></p>`)
      : formsFor(context, suite, chosenRuns, query);
  const title = suite === undefined ? 'Compare' : `Compare in ${suite}`;
  const body = html`<h1>${title}</h1>
    ${choices.length > 0 ? html`<div class="card">${choices}</div>` : !isChosen && html`<p class="empty">There is nothing to compare yet.</p>`}
    ${comparison}`;
  return { title, section: 'Runs', body };
}
