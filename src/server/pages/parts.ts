/** The pieces that several pages share. */
import * as z from 'zod';
import {
  artifactLinkOf,
  type Attributes,
  formatDuration,
  type Outcome,
  OUTCOMES,
  type ResultNode,
} from '../../model/index.js';
import type { PageFields } from '../api/fields.js';
import { pageParameters, parseQuery } from '../api/query.js';
import { type ReferringResult, servedTypeOf } from '../artifacts/kinds.js';
import { type Content, type Html, html, outsideLink } from './html.js';
import { agoText, figureText, numberText, utcText } from './text.js';

/** What every template may need besides its data. */
export interface View {
  /** The way from this page to `/`. Links are relative, so that they hold behind a path prefix. */
  root: string;
  /** The page's own query, which its forms and page links carry on. */
  query: Record<string, string>;
  now: number;
  traceLink?: string;
  servesArtifacts: boolean;
}

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet';

export const TONES: Record<Outcome, Tone> = {
  passed: 'good',
  failed: 'bad',
  errored: 'bad',
  incomplete: 'warn',
  near: 'warn',
  blocked: 'info',
  skipped: 'quiet',
};

export function badge(tone: Tone, label: Content): Html {
  return html`<span class="badge ${tone}">${label}</span>`;
}

export function outcomeBadge(outcome: Outcome | undefined): Html {
  return outcome ? badge(TONES[outcome], outcome) : badge('info', 'open');
}

export function notice(tone: Tone, content: Content): Html {
  return html`<p class="notice ${tone}">${content}</p>`;
}

export function ago({ now }: View, time: number): Html {
  const iso = new Date(time).toISOString();
  return html`<time datetime="${iso}" title="${utcText(time)}">${agoText(time, now)}</time>`;
}

export function queryString(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value ? [[name, String(value)] as [string, string]] : [],
  );
  return `?${new URLSearchParams(given).toString()}`;
}

/** The offset that the address gives, or else that of the page on which the item at `index` stands. */
export function offsetOf({ query }: View, index: number, limit: number, parameter = 'offset'): number {
  const given = parseQuery(z.object({ [parameter]: pageParameters.offset }), query)[parameter];
  return query[parameter] && given !== undefined ? given : Math.floor(Math.max(0, index) / limit) * limit;
}

/** Its links lead to the element whose id is `noun`'s first word, so that the reader stays at the list. */
export function pager(
  { query }: View,
  { total, limit, offset }: PageFields,
  noun: string,
  parameter = 'offset',
): Content {
  if (offset === 0 && total <= limit) return undefined;
  const link = (to: number, rel: string, label: string): Html => {
    const href = `${queryString({ ...query, [parameter]: String(to) })}#${noun.replace(/ .*/, '')}`;
    return html`<a class="button" rel="${rel}" href="${href}">${label}</a>`;
  };
  const shown =
    offset < total ? `${numberText(offset + 1)}–${numberText(Math.min(total, offset + limit))}` : 'None';
  return html`<nav class="pager" aria-label="Pages of ${noun}">
    <span>${shown} of ${numberText(total)} ${noun}</span>
    ${offset > 0 && link(Math.max(0, Math.min(offset, total) - limit), 'prev', 'Previous')}
    ${offset + limit < total && link(offset + limit, 'next', 'Next')}
  </nav>`;
}

export function selectField({ query }: View, name: string, label: string, values: readonly string[]): Html {
  const chosen = query[name];
  const options = [...new Set(chosen ? [...values, chosen] : values)].map(
    (value) => html`<option value="${value}" ${value === chosen && 'selected'}>${value}</option>`,
  );
  return html`<div>
    <label for="${name}">${label}</label>
    <select id="${name}" name="${name}">
      <option value="">any</option>
      ${options}
    </select>
  </div>`;
}

/** `anchor` is where the page opens after filtering. `kept` are parameters of other parts of the page. */
export function filterForm(
  view: View,
  hint: string,
  fields: Content,
  anchor: string,
  kept: readonly string[] = [],
): Html {
  const hidden = [...kept, 'limit'].map(
    (name) => view.query[name] && html`<input type="hidden" name="${name}" value="${view.query[name]}" />`,
  );
  return html`<form class="filter" role="search" action="#${anchor}">
    ${hidden}
    <div class="grow">
      <label for="q">Search</label>
      <input id="q" name="q" type="search" maxlength="256" value="${view.query.q}" placeholder="${hint}" />
    </div>
    ${fields}
    <button class="button">Filter</button>
  </form>`;
}

function isBlank(cell: Content): boolean {
  return Array.isArray(cell) ? cell.every(isBlank) : cell === undefined || cell === false || cell === '';
}

/** A heading that does more than name its column. */
export interface Heading {
  label: string;
  content: Content;
  sort?: 'ascending' | 'descending';
}

/** Columns with nothing in them are left out. */
export function table(
  given: readonly (string | Heading)[],
  rows: readonly (readonly Content[])[],
  kind = '',
): Html {
  const columns = given
    .map((heading, index) => ({
      index,
      ...(typeof heading === 'string' ? { label: heading, content: heading } : heading),
    }))
    .filter(({ index }) => rows.some((row) => !isBlank(row[index])));
  const cellsOf = (row: readonly Content[]): Content =>
    columns.map(({ label, index }) => html`<td data-label="${label}">${row[index]}</td>`);
  const headings = columns.map(
    ({ content, sort }: Heading) =>
      html`<th scope="col" ${sort && html`aria-sort="${sort}"`}>${content}</th>`,
  );
  return html`<table class="${kind}">
    <thead>
      <tr>
        ${headings}
      </tr>
    </thead>
    <tbody>
      ${rows.map(
        (row) =>
          html`<tr>
            ${cellsOf(row)}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

const ROWS_UNFOLDED = 5;

/** The first rows, with the rest a click away. Nothing without rows. */
export function foldedTable(headings: readonly string[], rows: readonly (readonly Content[])[]): Content {
  const rest = rows.slice(ROWS_UNFOLDED);
  return (
    rows.length > 0 &&
    html`<div>
      ${table(headings, rows.slice(0, ROWS_UNFOLDED), 'figures')}
      ${
        rest.length > 0 &&
        html`<details class="rest">
          <summary>${numberText(rest.length)} more</summary>
          ${table(headings, rest, 'figures')}
        </details>`
      }
    </div>`
  );
}

/** Nothing without content. */
export function section(id: string, title: Content, content: Content): Content {
  return (
    !isBlank(content) &&
    html`<section id="${id}">
      <h2>${title}</h2>
      ${content}
    </section>`
  );
}

/** Named values, less those that are absent. */
export function facts(entries: Record<string, Content>, kind = 'facts'): Content {
  const given = Object.entries(entries).filter(([, value]) => value !== undefined && value !== false);
  const items = given.map(
    ([name, value]) =>
      html`<div>
        <dt>${name}</dt>
        <dd>${value}</dd>
      </div>`,
  );
  return items.length > 0 && html`<dl class="${kind}">${items}</dl>`;
}

export function valueText(value: Attributes[string]): string {
  return typeof value === 'number' ? figureText(value) : String(value);
}

export function attributeList(attributes: Attributes = {}): Content {
  const entries = Object.entries(attributes).map(([name, value]) => [name, valueText(value)] as const);
  return (
    entries.length > 0 &&
    html`<details class="more">
      <summary>Attributes</summary>
      ${facts(Object.fromEntries(entries), 'attributes')}
    </details>`
  );
}

export function outcomeCounts(counts: Record<Outcome, number>): [Outcome, number][] {
  return OUTCOMES.toReversed()
    .map((outcome): [Outcome, number] => [outcome, counts[outcome]])
    .filter(([, count]) => count > 0);
}

/** The test, group or run that holds an artifact. */
export interface ArtifactSource extends ReferringResult {
  key: string;
  hasLocalFiles: boolean;
}

/** Links to what can be opened from here. Any other artifact is named by its path. */
export function artifactLinks(view: View, { artifacts = [] }: ResultNode, source: ArtifactSource): Content[] {
  return artifacts.map((artifact) => {
    const { kind, url, path, offsetMs } = artifact;
    const label = offsetMs === undefined ? kind : `${kind} at ${formatDuration(offsetMs)}`;
    if (url === undefined && view.servesArtifacts && source.hasLocalFiles && servedTypeOf(artifact, source))
      return html`<a href="${artifactLinkOf(artifact, `${view.root}artifacts/${source.key}/`)}">${label}</a>`;
    return outsideLink(url && artifactLinkOf(artifact), label) ?? html`${label}: <code>${url ?? path}</code>`;
  });
}
